import { getNounKey, hasMatchingNoun, parseNounKey, splitNormalizedWords } from "../../language/nouns.js";
import {
  ADMINISTRATIVE_NOUN_PATTERN,
  CONTENT_NOUN_PATTERN,
  FIELD_QUALIFIER_PATTERN,
} from "../../language/ranking-words.js";
import { type Action, getAncestorResources, type Resource } from "../analysis/action.js";
import type { Analysis } from "../analysis/index.js";

/** The coefficients of a resource's weight. Those of counts apply to their logarithm. */
const WEIGHTS = {
  referrerCount: 0.7,
  fieldCount: 0.5,
  filterCount: 0.3,
  parentOperationCount: 0.25,
  searchable: 1.5,
  tag: 1,
  overviewMention: 0.5,
  contentNoun: 1.8,
  ancestor: -0.3,
  administrative: -4,
};
/** A resource with a qualified title shares its noun with a more important resource. */
const QUALIFIED_TITLE_FACTOR = 0.4;
const MAX_OVERVIEW_CHARS = 600;
/** Caps the size term, because a resource with more operations is mostly a container for other resources. */
const MAX_WEIGHTED_OPERATION_COUNT = 30;

export function isAdministrative(resource: Resource): boolean {
  return [resource, ...getAncestorResources(resource)].some(({ segment }) =>
    hasMatchingNoun(segment.words, ADMINISTRATIVE_NOUN_PATTERN),
  );
}

/** Computes a non-negative importance weight per resource. */
export function computeResourceWeights({ catalog, resources, actions }: Analysis): Map<Resource, number> {
  const referrers = indexReferrersByNoun(actions);
  const tagNouns = new Set(actions.flatMap(({ operation }) => operation.groups.map(parseNounKey)));
  const overview = `${catalog.title} ${catalog.description?.slice(0, MAX_OVERVIEW_CHARS) ?? ""}`;
  const overviewText = ` ${parseNounKey(overview)} `;
  const searches = actions.filter(({ verb }) => verb === "search");
  const searchableNouns = new Set(searches.map(({ resource }) => getNounKey(resource.noun)));

  const computeWeight = (resource: Resource): number => {
    const noun = getNounKey(resource.noun);
    const maxFieldCount = Math.max(0, ...resource.actions.map(({ output }) => Object.keys(output.fields).length));
    const filterCounts = resource.actions
      .filter(({ isList }) => isList)
      .map(({ operation }) => operation.inputs.filter(({ role }) => role === "option").length);
    const hasQualifiedTitle = getNounKey(resource.title) !== noun;
    const nounWeight =
      WEIGHTS.referrerCount * Math.log2(1 + (referrers.get(noun)?.size ?? 0)) +
      (searchableNouns.has(noun) ? WEIGHTS.searchable : 0) +
      (tagNouns.has(noun) || tagNouns.has(getNounKey(resource.segment.words)) ? WEIGHTS.tag : 0) +
      (overviewText.includes(` ${noun} `) ? WEIGHTS.overviewMention : 0);
    return Math.max(
      0,
      getSizeWeight(resource) +
        (CONTENT_NOUN_PATTERN.test(resource.noun.at(-1) ?? "") ? WEIGHTS.contentNoun : 0) +
        WEIGHTS.fieldCount * Math.log2(1 + maxFieldCount) +
        WEIGHTS.filterCount * Math.log2(1 + Math.max(0, ...filterCounts)) +
        nounWeight * (hasQualifiedTitle ? QUALIFIED_TITLE_FACTOR : 1) +
        WEIGHTS.ancestor * getAncestorResources(resource).length +
        (isAdministrative(resource) ? WEIGHTS.administrative : 0) +
        WEIGHTS.parentOperationCount * getSizeWeight(resource.parent?.hasItems ? resource.parent : resource),
    );
  };
  return new Map(resources.map((resource) => [resource, computeWeight(resource)]));
}

function getSizeWeight({ operationCount }: Resource): number {
  return Math.log2(1 + Math.min(operationCount, MAX_WEIGHTED_OPERATION_COUNT));
}

/** Maps each noun to the other resources that have a field or an option named after it. */
function indexReferrersByNoun(actions: Action[]): Map<string, Set<string>> {
  const referrers = new Map<string, Set<string>>();
  for (const [resourceNoun, resourceActions] of Map.groupBy(actions, ({ resource }) => getNounKey(resource.noun))) {
    const fields = resourceActions.flatMap(({ output, operation }) => [
      ...Object.keys(output.fields),
      // A resource that other operations accept as an option is likely to be looked up.
      ...operation.inputs.filter(({ role }) => role === "option").map(({ name }) => name),
    ]);
    for (const field of new Set(fields)) {
      const noun = getNounKey(splitNormalizedWords(field).filter((word) => !FIELD_QUALIFIER_PATTERN.test(word)));
      if (noun !== resourceNoun) referrers.getOrInsert(noun, new Set()).add(resourceNoun);
    }
  }
  return referrers;
}
