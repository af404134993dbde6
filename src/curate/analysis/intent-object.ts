import { LISTING_VERB_PATTERN, RECORD_PRODUCING_VERB_PATTERN } from "../../language/action-verbs.js";
import {
  QUALIFIER_START_PATTERN,
  QUANTIFIER_PATTERN,
  SCOPE_PREPOSITION_PATTERN,
} from "../../language/function-words.js";
import {
  isModifier,
  isPlural,
  isSameNoun,
  joinWords,
  pluralizePhrase,
  singularizeLastWord,
  singularizePhrase,
  singularizeWord,
} from "../../language/nouns.js";
import { hasSingularObject, type Phrase } from "../../language/phrase.js";
import { UTILITY_RESOURCE_PATTERN } from "../../language/resource-words.js";
import { getVerbKind, hasNounSense } from "../../language/verbs.js";
import { hasMatch } from "../../language/word-list.js";
import type { Definitions } from "../../model/schema.js";
import { getPrimaryVariant } from "../../schema/variants.js";
import { type Action, findOwnerResource, getPayloadInput, isCollectionList } from "./action.js";
import { hasPluralLastSegment } from "./route.js";

const VERB_STEM_LENGTH = 6;
const MAX_OBJECT_WORDS = 3;

/** Returns "task followers" for `/tasks/{id}/addFollowers`. */
export function getCommandObject(
  action: Action,
  verb: string,
  trailingWords: string[],
  definitions: Definitions,
): string[] {
  const { title } = action.resource;
  const objectWords = trailingWords.filter((word) => !QUANTIFIER_PATTERN.test(word) || verb !== "list");
  const isTitleWord = (word: string): boolean => title.map(singularizeWord).includes(singularizeWord(word));
  if (objectWords.every(isTitleWord)) return inflectResourceTitle(action, verb, definitions, objectWords.at(-1));
  if (QUALIFIER_START_PATTERN.test(objectWords[0] ?? ""))
    return [...inflectResourceTitle(action, verb, definitions), ...objectWords];
  // A generic namespace, as in `util/createUser`, is omitted from the name.
  const isGenericNamespace = !action.resource.hasItems && UTILITY_RESOURCE_PATTERN.test(title.join(" "));
  const object = joinWords(action.resource.segment.isSelf ? ["my"] : isGenericNamespace ? [] : title, objectWords);
  return verb === "list" && !hasMatch(objectWords, SCOPE_PREPOSITION_PATTERN) ? pluralizePhrase(object) : object;
}

/** If the route only repeats `verb`, as `/forks` for "Fork a repository", uses `phrase.object` or an ancestor. */
export function getDomainVerbObject(
  action: Action,
  verb: string,
  phrase: Phrase,
  isRead: boolean,
): string[] | undefined {
  const { resource, resourcePath } = action;
  const { object } = phrase;
  const stem = verb.replace(/^un/, "").replace(/e$/, "").slice(0, VERB_STEM_LENGTH);
  const isVerbInRoute = resource.segment.words.some((word) => word.replace(/^un/, "").startsWith(stem));
  const headNoun = singularizeLastWord(object);
  const matchedResource = resourcePath.findLast(
    ({ noun }) =>
      noun.at(-1) === headNoun && (noun.length === 1 || object.length === 1 || object.at(-2) === noun.at(-2)),
  );
  if (matchedResource === resource) return isVerbInRoute && !resource.hasItems ? object : undefined;
  if (matchedResource && !matchedResource.segment.isSelf && (isVerbInRoute || !isRead))
    return (isPlural(object.at(-1)) ? pluralizePhrase : singularizePhrase)(matchedResource.title);

  const isUsable = object.length > 0 && object.length <= MAX_OBJECT_WORDS && !object.every(isModifier);
  const isSummaryWriteVerb = !isRead && !hasNounSense(verb) && phrase === action.summary && !resource.hasItems;
  if (isUsable && (isVerbInRoute || isSummaryWriteVerb)) return object;
  return isVerbInRoute ? findOwnerResource(action)?.title : undefined;
}

/** Returns the resource title in singular or plural. `commandNoun` is the command's word for the resource, if any. */
export function inflectResourceTitle(
  action: Action,
  verb: string,
  definitions: Definitions,
  commandNoun?: string,
): string[] {
  const { isItem, resource } = action;
  const isListing = LISTING_VERB_PATTERN.test(verb) || (isCollectionList(action) && verb !== "get");
  const shouldPluralize = isListing
    ? isCountableList(action, verb, commandNoun)
    : !isItem && (hasArrayPayload(action, definitions) || isMultiRecordAction(action, verb, commandNoun));
  return shouldPluralize ? pluralizePhrase(resource.title) : resource.title;
}

function hasPluralNoun(action: Action, commandNoun: string | undefined): boolean {
  return commandNoun === undefined ? hasPluralLastSegment(action) : isPlural(commandNoun);
}

function isCountableList(action: Action, verb: string, commandNoun: string | undefined): boolean {
  const { resource, command, summary } = action;
  if (resource.hasItems || hasPluralNoun(action, commandNoun)) return true;
  const isMassNoun = !command && !resource.isView && isSameNoun(resource.noun, resource.segment.words);
  return !isMassNoun && !(verb === "search" && hasSingularObject(summary));
}

function hasArrayPayload(action: Action, definitions: Definitions): boolean {
  return getPrimaryVariant(getPayloadInput(action)?.schema, definitions).type === "array";
}

function isMultiRecordAction(action: Action, verb: string, commandNoun: string | undefined): boolean {
  const { operation, resource, command, summary, label } = action;
  const documentedNoun = [summary, label]
    .map(({ object }) => object.at(-1))
    .find((word) => word && singularizeWord(word) === resource.noun.at(-1));
  const isItemCreation = verb === "create" && (resource.hasItems || command !== undefined);
  if (documentedNoun && !isItemCreation) return isPlural(documentedNoun);
  const isCreationVerb = RECORD_PRODUCING_VERB_PATTERN.test(verb);
  const hasSingleRecordInput =
    command !== undefined &&
    commandNoun === undefined &&
    (getVerbKind(verb) !== "read" || verb === "get") &&
    operation.inputs.length > 0;
  return hasPluralNoun(action, commandNoun) && !isCreationVerb && !hasSingleRecordInput;
}
