import { isCollectionList } from "../analysis/action.js";
import { addConditionToSteps, filterArgumentsByRole, findQueryArgument, hasArgument } from "../arguments/argument.js";
import { applyMerges, hasSingleStep, type ToolCandidate } from "../candidate.js";
import {
  alignIdentifiers,
  canCallWithIdentifiersOnly,
  canMerge,
  hasSameScopeAndRecordType,
  mergeCandidates,
} from "./merge.js";
import type { Pattern, PatternContext } from "./pattern.js";

/** Merges the list and search operations of a resource into `search_RESOURCE(query?, filters)`. */
export const searchPattern: Pattern = { kind: "merge", order: 20, transformCandidates: mergeListAndSearch };

function mergeListAndSearch(candidates: ToolCandidate[], { definitions }: PatternContext): ToolCandidate[] {
  const lists = candidates.filter((candidate) => hasSingleStep(candidate) && isCollectionList(candidate.actions[0]));
  const merges = [...Map.groupBy(lists, ({ actions }) => actions[0].resource).values()].flatMap((group) => {
    const list = group.find(({ verb }) => verb === "list");
    const unalignedSearch = group.find(({ verb }) => verb === "search");
    if (!list || !unalignedSearch || !canCallWithIdentifiersOnly(list) || findQueryArgument(list, definitions))
      return [];
    const search = alignIdentifiers(unalignedSearch, list);
    const query = findQueryArgument(search, definitions);
    if (!query || !hasSameScopeAndRecordType(list, search) || !canMerge([search, list], definitions)) return [];

    // If `query` is optional, any search-only filter selects the search operation.
    const filterNames = filterArgumentsByRole(search, "option", "field").map(({ name }) => name);
    const triggerNames = query.required ? [query.name] : filterNames.filter((name) => !hasArgument(list, name));
    const members = [
      addConditionToSteps(search, { either: triggerNames }),
      addConditionToSteps(list, { absent: triggerNames }),
    ];
    const mergedCandidate = mergeCandidates(members, [`with ${query.name}`, `without ${query.name}`]);
    for (const argument of mergedCandidate.args) if (triggerNames.includes(argument.name)) argument.note = undefined;
    mergedCandidate.descriptionNotes.push(`Without ${query.name} it lists them all.`);
    return { members: [list, unalignedSearch], mergedCandidate };
  });
  return applyMerges(candidates, merges);
}
