import {
  getNounKey,
  isPlural,
  isSameNoun,
  joinWords,
  pluralizePhrase,
  singularizeLastWord,
  singularizePhrase,
  splitNormalizedWords,
} from "../../language/nouns.js";
import { PLURAL_QUALIFIER_PATTERN, SINGLETON_NAMESPACE_PATTERN } from "../../language/resource-words.js";
import { getAncestorResources, getBaseResource, type Resource } from "./action.js";
import type { ResourceSegment } from "./route.js";

/** When titles collide, the resource with the highest sum keeps the base title. */
const PRIORITY_WEIGHTS = { current: 1e9, rootOperation: 1e4, ancestor: -0.1 };
const MAX_WEIGHTED_OPERATION_COUNT = 999;
/** A resource with this share of the operations is a container even if it has few children. */
const DOMINANT_OPERATION_RATIO = 0.9;
const MIN_DOMINANT_CHILD_COUNT = 4;
/** A resource with at least this fraction of the API's operations is a container, and is omitted from tool names. */
const MIN_CONTAINER_OPERATION_RATIO = 0.12;
/** Counts only the children that have items or at least `MIN_CHILD_SIZE` operations. */
const MIN_CONTAINER_CHILD_COUNT = 6;
const MIN_CHILD_SIZE = 3;
/** A resource under a collection that is this many times larger is not a container. */
const MAX_ANCESTOR_SIZE_RATIO = 2;
const MAX_ITERATIONS = 3;
/** A longer title is not qualified with its owning resource. */
const MAX_QUALIFIABLE_TITLE_WORDS = 3;

/**
 * Resolves title collisions: the primary resource keeps the base title. The others and their descendants get a
 * qualifier from their route, so no tool name implies the wrong scope.
 */
export function assignTitles(resources: Resource[], operationCount: number): void {
  const childrenByParent = Map.groupBy(resources, (resource) => resource.parent);
  const isContainer = (resource: Resource): boolean => {
    const size = resource.operationCount;
    const children = childrenByParent.get(resource) ?? [];
    if (size >= DOMINANT_OPERATION_RATIO * operationCount && children.length >= MIN_DOMINANT_CHILD_COUNT) return true;
    const largeChildren = children.filter((child) => child.hasItems || child.operationCount >= MIN_CHILD_SIZE);
    const collections = getAncestorResources(resource).filter(({ hasItems }) => hasItems);
    return (
      size >= MIN_CONTAINER_OPERATION_RATIO * operationCount &&
      collections.every((ancestor) => ancestor.operationCount <= MAX_ANCESTOR_SIZE_RATIO * size) &&
      largeChildren.length >= MIN_CONTAINER_CHILD_COUNT
    );
  };
  const scopes = new Map<Resource, string[]>();
  for (const resource of resources) {
    resource.title = getBaseTitle(resource, isContainer);
    // Resources under `admin` always keep that qualifier.
    if (getAncestorResources(resource).some(({ segment }) => segment.words.join() === "admin"))
      scopes.set(resource, ["admin"]);
  }
  const getScope = (resource: Resource | undefined): string[] =>
    resource ? joinWords(getScope(resource.parent), scopes.get(resource) ?? []) : [];
  const getScopedTitle = (resource: Resource): string[] => joinWords(getScope(resource), resource.title);

  // A top-level list or search only aggregates records of other resources.
  const candidates = resources.filter(({ actions, parent, hasItems }) => actions.length > 0 && (parent || hasItems));
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    for (const group of Map.groupBy(candidates, (resource) => getNounKey(getScopedTitle(resource))).values()) {
      group.sort((a, b) => getTitlePriority(b) - getTitlePriority(a));
      const primaryResource = group[0] as Resource;
      const primaryQualifiers = getAncestorResources(primaryResource).map(({ noun, segment }) =>
        segment.isSelf ? "my" : getNounKey(noun),
      );
      for (const resource of group) {
        // `/issues/comments` and `/issues/{id}/comments` are two routes to the same resource type.
        if (resource.key.replaceAll("/*", "") === primaryResource.key.replaceAll("/*", "")) continue;
        const title = getScopedTitle(resource);
        const qualifiers = getAncestorResources(resource)
          .filter(({ noun }) => noun.join() !== "parent")
          .reverse()
          .map(getQualifier);
        const distinctQualifier = qualifiers.find(
          (words) => !primaryQualifiers.includes(getNounKey(words)) && joinWords(words, title).length > title.length,
        );
        if (distinctQualifier && isSameNoun(title, getScopedTitle(primaryResource)))
          scopes.set(resource, joinWords(scopes.get(resource) ?? [], distinctQualifier));
      }
    }
  }
  for (const resource of resources) resource.title = getScopedTitle(resource);
}

function getTitlePriority(resource: Resource): number {
  const isCurrent = resource.actions.some(({ operation }) => !operation.deprecated);
  const root = getAncestorResources(resource).at(-1);
  const rootSize = root
    ? Math.min(root.operationCount, MAX_WEIGHTED_OPERATION_COUNT)
    : MAX_WEIGHTED_OPERATION_COUNT + 1;
  return (
    Number(isCurrent) * PRIORITY_WEIGHTS.current +
    rootSize * PRIORITY_WEIGHTS.rootOperation +
    Math.min(resource.operationCount, MAX_WEIGHTED_OPERATION_COUNT) +
    getAncestorResources(resource).length * PRIORITY_WEIGHTS.ancestor
  );
}

/** Returns the noun of `resource`, prefixed with its nearest ancestor's noun unless that ancestor is a container. */
function getBaseTitle(resource: Resource, isContainer: (resource: Resource) => boolean): string[] {
  const { segment } = resource;
  if (segment.isSelf) return ["current", ...resource.noun];
  const baseResource = getBaseResource(resource);
  const title = resource.isView ? getViewTitle(segment, resource.hasItems, baseResource.noun) : resource.noun;
  const parent = getAncestorResources(baseResource).find((ancestor) => !ancestor.segment.isImplied);
  if (!parent) return title;
  const isNamespace = !parent.hasItems && !parent.segment.isSelf;
  if (isNamespace && !resource.isView && isNamespaceQualifier(resource, parent))
    return joinWords(segment.words, pluralizePhrase(parent.noun));
  const isEntity =
    (baseResource.hasItems && baseResource.actions.length > 1) ||
    (parent.hasItems && !baseResource.key.startsWith(`${parent.key}/*`));
  const shouldOmitQualifier =
    isEntity &&
    !parent.segment.isSelf &&
    (isContainer(parent) || (isNamespace && baseResource.noun.length > 1 && baseResource.noun.at(-1) !== "key"));
  if (shouldOmitQualifier) return title;
  const qualifiedTitle = joinWords(getQualifier(parent), title);
  // A namespace nested in a record or in the current user does not identify the owning resource.
  if (!isNamespace || qualifiedTitle.length > MAX_QUALIFIABLE_TITLE_WORDS) return qualifiedTitle;
  const owner = getAncestorResources(parent).find(
    (ancestor) => (ancestor.hasItems && !ancestor.segment.isImplied) || ancestor.segment.isSelf,
  );
  const shouldQualify = owner && (owner.segment.isSelf || !isContainer(owner));
  return shouldQualify ? joinWords(getQualifier(owner), qualifiedTitle) : qualifiedTitle;
}

/** An English noun used as a modifier is singular, with few exceptions. */
function getQualifier({ noun, segment, hasItems }: Resource): string[] {
  if (segment.isSelf) return ["my"];
  return !hasItems && PLURAL_QUALIFIER_PATTERN.test(segment.words.at(-1) ?? "") ? segment.words : noun;
}

/** In `/settings/mail` and `/genre/movie`, the last segment qualifies the namespace: mail settings, movie genres. */
function isNamespaceQualifier(resource: Resource, namespace: Resource): boolean {
  const namespaceNoun = namespace.noun.at(-1) ?? "";
  const hasNamespaceItems = resource.actions.some(
    ({ output }) => singularizeLastWord(splitNormalizedWords(output.items?.at(-1) ?? "")) === namespaceNoun,
  );
  return (
    !resource.hasItems &&
    !isPlural(resource.segment.words.at(-1)) &&
    (hasNamespaceItems || SINGLETON_NAMESPACE_PATTERN.test(namespaceNoun))
  );
}

function getViewTitle({ words }: ResourceSegment, hasItems: boolean, noun: string[]): string[] {
  if (words[0] === "by") return [...noun, ...words];
  return hasItems ? [...noun, "by", ...singularizePhrase(words)] : joinWords(words, noun);
}
