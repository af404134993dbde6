import { isModifier, pluralizePhrase } from "../../language/nouns.js";
import { isCollectionList } from "../analysis/action.js";
import { addConditionToSteps, findUnusedName } from "../arguments/argument.js";
import { applyMerges, type ToolCandidate } from "../candidate.js";
import {
  alignIdentifiers,
  canCallWithIdentifiersOnly,
  canMerge,
  hasSameScopeAndRecordType,
  mergeCandidates,
} from "./merge.js";
import type { Pattern, PatternContext } from "./pattern.js";

/** `/movie/popular` and `/movie/upcoming` become `list_movies(category)`. */
export const variantsPattern: Pattern = { kind: "merge", order: 10, transformCandidates: mergeListVariants };

function mergeListVariants(candidates: ToolCandidate[], { definitions }: PatternContext): ToolCandidate[] {
  const lists = candidates.filter(({ actions: [action] }) => isCollectionList(action) && action.verb === "list");
  const variants = lists.filter((list) => isCollectionVariant(list) && canCallWithIdentifiersOnly(list));
  const variantsByParent = Map.groupBy(variants, ({ actions: [{ resource }] }) => resource.parent);

  const merges = [...variantsByParent].flatMap(([parent, group]) => {
    const reference = group.find(
      ({ actions: [{ resource }] }) => resource.isView || resource.segment.words.some(isModifier),
    );
    if (!parent || !reference) return [];
    const categoryLists = group.filter((list) => hasSameScopeAndRecordType(list, reference));
    const baseList = lists.find(
      (list) => list.actions[0].resource === parent && hasSameScopeAndRecordType(list, reference),
    );
    const members = baseList ? [baseList, ...categoryLists] : categoryLists;
    const alignedMembers = members.map((member) => alignIdentifiers(member, reference));
    if (categoryLists.length < 2 || !canMerge(alignedMembers, definitions)) return [];

    const name = findUnusedName({ args: alignedMembers.flatMap(({ args }) => args) }, "category", "which");
    const categories = categoryLists.map(({ actions: [{ resource }] }) => resource.segment.words.join("_"));
    const values = baseList ? [undefined, ...categories] : categories;
    const conditionalMembers = alignedMembers.map((member, index) => {
      const value = values[index];
      const condition = value === undefined ? { absent: [name] } : { chosen: { argument: name, value } };
      return addConditionToSteps(member, condition);
    });
    const labels = values.map((value) => (value ? `for ${value}` : `without ${name}`));
    const candidate = mergeCandidates(conditionalMembers, labels);
    candidate.args.unshift({
      name,
      schema: { type: "string", enum: categories },
      required: !baseList,
      role: "dispatch",
    });
    const object = pluralizePhrase(parent.title);
    const categoryText = categories.join(", ").replaceAll("_", " ");
    const does = `List ${object.join(" ")}${baseList ? ", all or" : ""} by ${name}: ${categoryText}.`;
    return { members, mergedCandidate: { ...candidate, object, descriptionOverrides: { does } } };
  });
  return applyMerges(candidates, merges);
}

/** Whether the last route segment filters the parent collection, as opposed to naming a sub-resource of one item. */
function isCollectionVariant({ actions: [{ segments, resource, command }] }: ToolCandidate): boolean {
  const parentSegment = segments.at(-2);
  return !command && parentSegment?.ids.length === 0 && !parentSegment.isSelf && !resource.hasItems;
}
