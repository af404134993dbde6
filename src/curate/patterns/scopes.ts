import { deduplicate } from "../../json/values.js";
import { BARE_IDENTIFIER_PATTERN } from "../../language/input-names.js";
import {
  formatEnumeration,
  getNounKey,
  isModifier,
  isSameNoun,
  pluralizePhrase,
  splitNormalizedWords,
} from "../../language/nouns.js";
import type { Definitions } from "../../model/schema.js";
import { isIdField } from "../../schema/summary-fields.js";
import {
  type Action,
  describeSingleRecord,
  findOwnerResource,
  getResourcesBelowOwner,
  isCollectionList,
} from "../analysis/action.js";
import { isSameRecordType } from "../analysis/output.js";
import {
  addConditionToSteps,
  filterArgumentsByRole,
  getIdentifierNames,
  renameArguments,
} from "../arguments/argument.js";
import { isAdministrative } from "../budget/importance.js";
import { applyMerges, hasSingleStep, type Merge, type ToolCandidate } from "../candidate.js";
import { canCallWithIdentifiersOnly, canMerge, mergeCandidates } from "./merge.js";
import type { Pattern, PatternContext } from "./pattern.js";

const MAX_SCOPES = 5;

/** `/orgs/{org}/repos`, `/users/{name}/repos` and `/user/repos` become `list_repositories(org?, name?)`. */
export const scopesPattern: Pattern = { kind: "merge", order: 30, transformCandidates: mergeScopedLists };

function mergeScopedLists(candidates: ToolCandidate[], { definitions }: PatternContext): ToolCandidate[] {
  const listCandidates = candidates.filter(isMergeableList);
  const groups = Map.groupBy(listCandidates, ({ actions }) => getRelativeRouteWords(actions[0]).join("/"));
  const merges = [...groups.values()].flatMap((group) => findMerges(group, definitions));
  return applyMerges(candidates, merges);
}

function findMerges(group: ToolCandidate[], definitions: Definitions): Merge[] {
  if (!hasIdentifiableItems(group) || hasParentFilter(group)) return [];
  const mergesByName = new Map<string, Merge>();
  // The largest resource comes first, because the first member determines the name.
  let queue = group.toSorted((a, b) => b.actions[0].resource.operationCount - a.actions[0].resource.operationCount);
  while (queue.length > 1) {
    const members: ToolCandidate[] = [];
    for (const candidate of queue) if (canJoin(candidate, members, definitions)) members.push(candidate);
    queue = queue.filter((candidate) => !members.includes(candidate));
    if (members.length === 1) continue;
    const mergedCandidate = mergeScopes(members.map(qualifyIdentifiers));
    // A second merge with the same name could be disambiguated only by a scope, which would be misleading.
    mergesByName.getOrInsert(getNounKey(mergedCandidate.object), { members, mergedCandidate });
  }
  return [...mergesByName.values()];
}

function isMergeableList(candidate: ToolCandidate): boolean {
  const [action] = candidate.actions;
  const parentResource = findOwnerResource(action);
  const isList = isCollectionList(action) && candidate.verb === "list" && !action.resource.isView;
  const isAdminList = parentResource && isAdministrative(parentResource);
  return isList && !isAdminList && hasSingleStep(candidate) && canCallWithIdentifiersOnly(candidate);
}

/** Items without an ID, such as the images of a film and of a person, do not form one collection. */
function hasIdentifiableItems(group: ToolCandidate[]): boolean {
  return group.some(
    ({ actions: [{ resource, output }] }) => resource.hasItems || Object.keys(output.fields).some(isIdField),
  );
}

/** An option that filters by parent would duplicate a scope identifier. */
function hasParentFilter(group: ToolCandidate[]): boolean {
  const parentNouns = group
    .flatMap(({ actions }) => findOwnerResource(actions[0]) ?? [])
    .map(({ noun }) => getNounKey(noun));
  const unscopedMembers = group.filter((member) => getIdentifierNames(member).length === 0);
  return unscopedMembers
    .flatMap((member) => filterArgumentsByRole(member, "option"))
    .some(({ name }) => parentNouns.includes(getNounKey(splitNormalizedWords(name).filter((word) => word !== "id"))));
}

/** Returns the route words that follow the parent resource. */
function getRelativeRouteWords(action: Action): string[] {
  return getResourcesBelowOwner(action)
    .filter((resource) => resource === action.resource || !resource.hasItems)
    .map(({ segment }) => getNounKey(segment.words));
}

function canJoin(candidate: ToolCandidate, members: ToolCandidate[], definitions: Definitions): boolean {
  const [firstMember] = members;
  if (!firstMember) return true;
  const [a, b] = [firstMember.actions[0], candidate.actions[0]];
  if (members.length >= MAX_SCOPES || !isSameRecordType(a.output, b.output)) return false;
  const isSameKind =
    isSameNoun(a.resource.noun, b.resource.noun) ||
    ((a.output.recordSchema?.$ref ?? 0) === b.output.recordSchema?.$ref &&
      ![...a.resource.noun, ...b.resource.noun].some(isModifier));
  if (!isSameKind || !members.every(({ actions }) => hasCompatibleParents(actions[0], b))) return false;
  const allMembers = [...members, candidate].map(qualifyIdentifiers);
  const identifiers = allMembers.flatMap((member) => filterArgumentsByRole(member, "identifier"));
  const hasUnambiguousIdentifiers = [...Map.groupBy(identifiers, ({ name }) => name).values()].every(
    (group) => deduplicate(group.flatMap(({ link }) => (link ? getNounKey(link.resource.noun) : []))).length <= 1,
  );
  const isDistinct =
    deduplicate(allMembers.map((member) => getIdentifierNames(member).toSorted().join())).length === allMembers.length;
  return isDistinct && hasUnambiguousIdentifiers && canMerge(allMembers, definitions);
}

/** `/issues/comments` aggregates issue comments, so it merges only with the comment list of a single issue. */
function hasCompatibleParents(a: Action, b: Action): boolean {
  const matchesParent = (action: Action, { resource }: Action): boolean => {
    const { parent } = action.resource;
    return (
      !parent?.hasItems || parent === findOwnerResource(action) || isSameNoun(parent.noun, resource.parent?.noun ?? [])
    );
  };
  return matchesParent(a, b) && matchesParent(b, a);
}

/** Prefixes generic names such as `id` with their resource, so that they are unambiguous across scopes. */
function qualifyIdentifiers(candidate: ToolCandidate): ToolCandidate {
  const renames = new Map<string, string>();
  for (const { name, link } of filterArgumentsByRole(candidate, "identifier"))
    if (link && BARE_IDENTIFIER_PATTERN.test(name)) renames.set(name, [...link.resource.noun, name].join("_"));
  return renameArguments(candidate, renames);
}

function mergeScopes(members: ToolCandidate[]): ToolCandidate {
  const identifiers = members.map(getIdentifierNames);
  const isScopeName = (name: string): boolean => !identifiers.every((names) => names.includes(name));
  const scopeIdentifiers = identifiers.map((names) => names.filter(isScopeName));
  const conditionalMembers = members.map((member, index) => {
    const names = scopeIdentifiers[index] as string[];
    const absent = deduplicate(scopeIdentifiers.flat()).filter((name) => !names.includes(name));
    return addConditionToSteps(member, { given: names, absent });
  });
  const unscopedLabel = `without ${deduplicate(scopeIdentifiers.flatMap((names) => names.slice(-1))).join(" or ")}`;
  const labels = scopeIdentifiers.map((names) => (names.length > 0 ? `with ${names.at(-1)}` : unscopedLabel));
  const candidate = mergeCandidates(conditionalMembers, labels);
  candidate.object = pluralizePhrase(getSharedTitle(members));

  const describeScope = ({ actions }: ToolCandidate): string | undefined => {
    const parentResource = findOwnerResource(actions[0]);
    return parentResource && describeSingleRecord(parentResource);
  };
  const scopeLabels = members.flatMap((member, index) =>
    scopeIdentifiers[index]?.length ? `${describeScope(member)} (${scopeIdentifiers[index].join(", ")})` : [],
  );
  const unscopedMember = members.find((_, index) => scopeIdentifiers[index]?.length === 0);
  const defaultScope = unscopedMember && describeScope(unscopedMember);
  const fallbackClause = unscopedMember ? `; otherwise ${defaultScope ? `those of ${defaultScope}` : "all"}` : "";
  const does = `List the ${candidate.object.join(" ")} of ${formatEnumeration(scopeLabels, "or")}${fallbackClause}.`;
  return { ...candidate, descriptionOverrides: { does } };
}

/** Returns the first member's title without the outermost parent and the parents that only some members have. */
function getSharedTitle(members: ToolCandidate[]): string[] {
  const actions = members.map(({ actions: [action] }) => action);
  const ancestorWords = actions.map(({ resourcePath, resource }) =>
    resourcePath
      .filter((ancestor) => ancestor !== resource && (ancestor.hasItems || ancestor.segment.isSelf))
      .flatMap(({ noun, segment }) => (segment.isSelf ? ["my"] : noun)),
  );
  const isPartial = (word: string): boolean =>
    ancestorWords.some((words) => words.includes(word)) && !ancestorWords.every((words) => words.lastIndexOf(word) > 0);
  const title = actions[0]?.resource.title ?? [];
  return title.filter((word, index) => index === title.length - 1 || !isPartial(word));
}
