import { deduplicate } from "../../json/values.js";
import { CRUD_VERB_PATTERN } from "../../language/action-verbs.js";
import {
  getNounKey,
  isModifier,
  isPlural,
  singularizeLastWord,
  singularizePhrase,
  singularizeWord,
} from "../../language/nouns.js";
import { GENERIC_NOUN_PATTERN } from "../../language/resource-words.js";
import { getCanonicalVerb } from "../../language/verbs.js";
import { getAncestorResources, type Resource } from "./action.js";
import { isSameRecordType, type OutputShape } from "./output.js";

const MAX_NOUN_WORDS = 3;

/** Sets each resource's `noun` from the documentation where the route abbreviates or omits it. */
export function refineNouns(resources: Resource[]): void {
  const baseResources = resources.filter(({ isView, segment }) => !isView && !segment.isSelf);
  const documentedNouns = new Map(baseResources.map((resource) => [resource, inferDocumentedNoun(resource)]));
  for (const [resource, noun] of documentedNouns) resource.noun = noun ?? resource.noun;
  propagateExpandedNouns(baseResources, documentedNouns);
  completeModifiers(baseResources);
}

/** Copies an expanded noun ("pull request" for "pull") to smaller resources with the same name and record type. */
function propagateExpandedNouns(baseResources: Resource[], documentedNouns: Map<Resource, string[] | undefined>): void {
  for (const [word, sameNameResources] of Map.groupBy(baseResources, ({ segment }) => getNounKey(segment.words))) {
    const hasRouteNoun = ({ noun }: Resource): boolean => getNounKey(noun) === word;
    const expandedResources = sameNameResources.filter((resource) => !hasRouteNoun(resource) && resource.hasItems);
    for (const resource of sameNameResources.filter(hasRouteNoun)) {
      const referenceResources = expandedResources.filter(
        (candidate) => candidate.operationCount >= resource.operationCount && hasSameRecordType(candidate, resource),
      );
      const nouns = deduplicate(referenceResources.map(({ noun }) => noun.join(" "))).filter(
        (noun) => (noun.startsWith(`${word} `) && !documentedNouns.get(resource)) || noun.endsWith(word),
      );
      if (nouns.length === 1 && !nouns[0]?.endsWith(` ${word}`))
        resource.noun = referenceResources[0]?.noun ?? resource.noun;
    }
  }
}

/** Appends the noun of a matching collection to a resource named only by a modifier, such as `/starred`. */
function completeModifiers(baseResources: Resource[]): void {
  const collections = baseResources
    .filter(({ hasItems, noun }) => hasItems && !noun.every(isModifier))
    .sort((a, b) => b.operationCount - a.operationCount);
  for (const resource of baseResources.filter(({ noun, actions }) => noun.every(isModifier) && actions.length > 0)) {
    const headNouns = resource.actions.map(({ summary }) => singularizeLastWord(summary.object));
    const referenceResource =
      collections.find((candidate) => hasSameRecordType(candidate, resource)) ??
      collections.find(({ noun }) => headNouns.includes(noun.join(" ")));
    if (referenceResource) resource.noun = [...resource.noun, ...referenceResource.noun];
  }
}

function hasSameRecordType(a: Resource, b: Resource): boolean {
  const listOutputs = ({ actions }: Resource): OutputShape[] =>
    actions.filter(({ operation, command }) => operation.form === "fetch" && !command).map(({ output }) => output);
  return listOutputs(a).some((outputA) => listOutputs(b).some((outputB) => isSameRecordType(outputA, outputB)));
}

function inferDocumentedNoun(resource: Resource): string[] | undefined {
  const routeWords = resource.segment.words.map(singularizeWord);
  const headNoun = routeWords.at(-1) ?? "";
  const ancestorWords = getAncestorResources(resource).flatMap(({ segment }) => segment.words.map(singularizeWord));
  const crudActions = resource.actions.filter(
    ({ command, isDuplicate }) =>
      !isDuplicate &&
      (!command || (command.trailingWords.length === 0 && CRUD_VERB_PATTERN.test(getCanonicalVerb(command.verb)))),
  );
  const phrases = crudActions.flatMap((action) => {
    const phrase = action.summary.object.length > 0 && action.summary.verb ? action.summary : action.label;
    if (!CRUD_VERB_PATTERN.test(getCanonicalVerb(phrase.verb ?? ""))) return [];
    const objectWords = phrase.object.map(singularizeWord);
    const startIndex = objectWords.findIndex((word) => !ancestorWords.includes(word) || routeWords.includes(word));
    const words = singularizePhrase(startIndex === -1 ? [] : phrase.object.slice(startIndex));
    const isShort = words.length <= Math.max(MAX_NOUN_WORDS, routeWords.length);
    const isGeneric =
      words.every(isModifier) || (GENERIC_NOUN_PATTERN.test(words.at(-1) as string) && words.at(-1) !== headNoun);
    return isShort && !isGeneric ? [words] : [];
  });
  const [largestGroup = []] = [...Map.groupBy(phrases, (words) => words.join(" ")).values()].sort(
    (a, b) => b.length - a.length || (a[0]?.length ?? 0) - (b[0]?.length ?? 0),
  );
  const [noun] = largestGroup;
  if (!noun) return undefined;
  const nounWords = noun.map(singularizeWord);
  const hasAllRouteWords = routeWords.every((word) => nounWords.some((nounWord) => nounWord.endsWith(word)));
  if (isModifier(headNoun) && noun.length <= 2 && !hasAllRouteWords) return [...routeWords, ...noun];
  if (isModifier(headNoun) && hasAllRouteWords && noun.at(-1) === headNoun) return [headNoun, ...noun.slice(0, -1)];
  const hasMajority = largestGroup.length >= 2 && largestGroup.length * 2 >= crudActions.length;
  if (hasAllRouteWords) {
    const isHeadExpansion = noun[0] === headNoun && noun.length === 2 && !isPlural(resource.segment.words.at(-1));
    const isUnanimous =
      largestGroup.length === crudActions.length || (isHeadExpansion && largestGroup.length === phrases.length);
    return hasMajority || isUnanimous ? noun : undefined;
  }
  const mentioningActions = crudActions.filter(({ summary }) => summary.words.map(singularizeWord).includes(headNoun));
  const isHeadInUse = mentioningActions.length * 2 >= crudActions.length;
  const isDistinct = !noun.some((word) => ancestorWords.includes(word)) && !routeWords.includes(noun.at(-1) as string);
  return hasMajority && !isHeadInUse && isDistinct ? noun : undefined;
}
