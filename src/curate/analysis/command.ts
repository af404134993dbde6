import {
  BASIC_CRUD_VERB_PATTERN,
  COMMON_COMMAND_VERB_PATTERN,
  IMPLIED_VERBS,
  INSPECTION_VERB_PATTERN,
  VERB_IN_PATH_PATTERN,
  VERB_SUFFIX_PATTERN,
} from "../../language/action-verbs.js";
import { CONDITION_WORD_PATTERN, NOUN_MARKER_PATTERN, PREPOSITION_PATTERN } from "../../language/function-words.js";
import { isModifier, isPlural, singularizeWord } from "../../language/nouns.js";
import { BATCH_WORD_PATTERN } from "../../language/resource-words.js";
import { getBaseVerb, getCanonicalVerb, getVerbKind, hasNounSense } from "../../language/verbs.js";
import { type Command, getCollectionKey, getRouteKey, type ParsedRoute, type ResourceSegment } from "./route.js";

interface RouteIndex {
  methodKindsByKey: Map<string, Set<string>>;
  /** The keys of routes that are followed by an identifier. */
  collectionKeys: Set<string>;
}

/** The last segment of a route, with the signals that determine whether it contains a verb. */
interface FinalSegment extends ResourceSegment {
  route: ParsedRoute;
  isFetch: boolean;
  /** The verbs of the summary and the operationId. */
  documentedVerbs: (string | undefined)[];
  isDocumentedAsRead: boolean;
  hasOtherMethods: boolean;
  hasGetMethod: boolean;
  isCollection: boolean;
}

/** Moves the last command segment of each route from `segments` to `command`. */
export function extractCommands(routes: ParsedRoute[]): void {
  const routeIndex: RouteIndex = { methodKindsByKey: new Map(), collectionKeys: new Set() };
  for (const { segments, operation } of routes) {
    const key = getRouteKey(segments);
    routeIndex.methodKindsByKey.getOrInsert(key, new Set()).add(operation.form);
    for (const [index, { ids }] of segments.entries()) {
      if (ids.length > 0) routeIndex.collectionKeys.add(getCollectionKey(segments, index));
    }
  }
  for (const route of routes) {
    const lastIndex = route.segments.length - 1;
    for (let index = lastIndex; index >= 0 && !route.command; index--) {
      const command =
        index === lastIndex ? parseFinalCommand(getFinalSegment(route, routeIndex)) : parseInnerCommand(route, index);
      if (command) extractCommand(route, index, command);
    }
  }
}

function extractCommand(route: ParsedRoute, index: number, { verb, trailingWords }: Command): void {
  const { segments } = route;
  const [{ ids }] = segments.splice(index, 1) as [ResourceSegment];
  const previousSegment = segments[index - 1];
  previousSegment?.ids.push(...ids);
  // If no segment precedes the command, the words after the verb name the resource: `/getUser/{id}`.
  const prepositionIndex = trailingWords.findIndex((word) => PREPOSITION_PATTERN.test(word));
  const resourceWords = prepositionIndex === -1 ? trailingWords : trailingWords.slice(0, prepositionIndex);
  const isResourceName = segments.every(({ words }) => words.length === 0) && resourceWords.length > 0;
  if (isResourceName) segments.push({ words: resourceWords, ids: previousSegment ? [] : ids });
  else if (!previousSegment && ids.length > 0) segments.unshift({ words: [], ids });
  route.command = { verb, trailingWords: isResourceName ? trailingWords.slice(resourceWords.length) : trailingWords };
}

/** Parses a verb in a non-final segment, as in `/search/movies` and `/users/delete/batch`. */
function parseInnerCommand({ operation, summary, label, segments }: ParsedRoute, index: number): Command | undefined {
  const { words, ids } = segments[index] as ResourceSegment;
  const [verb = ""] = words;
  if (words.length > 1 || !getVerbKind(verb) || (ids.length > 0 && index === 0)) return undefined;
  const isDocumented = [summary.verb, label.verb].includes(verb);
  const isCommonVerb = COMMON_COMMAND_VERB_PATTERN.test(verb);
  const matchesMethod = getVerbKind(verb) === "read" || operation.form !== "fetch" || !summary.verb;
  const isStatusCheck =
    operation.form === "fetch" &&
    getVerbKind(verb) !== "read" &&
    INSPECTION_VERB_PATTERN.test(getCanonicalVerb(summary.verb ?? ""));
  const isCommand = (isCommonVerb && matchesMethod) || (isDocumented && ids.length === 0 && !isStatusCheck);
  return isCommand ? { verb, trailingWords: [] } : undefined;
}

function getFinalSegment(route: ParsedRoute, { methodKindsByKey, collectionKeys }: RouteIndex): FinalSegment {
  const { operation, summary, label, segments } = route;
  const key = getRouteKey(segments);
  const documentedVerbs = [summary.verb, label.verb];
  return {
    ...(segments.at(-1) as ResourceSegment),
    route,
    isFetch: operation.form === "fetch" || operation.form === "probe",
    documentedVerbs,
    isDocumentedAsRead: documentedVerbs.some((verb) => getVerbKind(verb) === "read"),
    hasOtherMethods: (methodKindsByKey.get(key)?.size ?? 0) > 1,
    hasGetMethod: methodKindsByKey.get(key)?.has("fetch") ?? false,
    isCollection: collectionKeys.has(key),
  };
}

function parseFinalCommand(segment: FinalSegment): Command | undefined {
  if (segment.isSelf || segment.words.length === 0) return undefined;
  return (
    parseImpliedVerb(segment) ?? parseVerbPrefix(segment) ?? parseVerbSuffix(segment) ?? parseCustomMethod(segment)
  );
}

function parseImpliedVerb({ route, words, isFetch, hasOtherMethods }: FinalSegment): Command | undefined {
  const verb = route.segments.length > 1 ? IMPLIED_VERBS.get(words.join()) : undefined;
  return verb && (verb === "create" ? !isFetch : !hasOtherMethods) ? { verb, trailingWords: [] } : undefined;
}

/** Parses segments such as `addFollowers` and `batchDelete`. */
function parseVerbPrefix(segment: FinalSegment): Command | undefined {
  const { words } = segment;
  const verbIndex = BATCH_WORD_PATTERN.test(words[0] ?? "") && words.length > 1 ? 1 : 0;
  const [verb = "", ...trailingWords] = words.slice(verbIndex);
  if (!isVerb(verb, true, segment)) return undefined;
  return { verb, trailingWords: [...trailingWords, ...words.slice(0, verbIndex)] };
}

/** Parses segments such as `user_delete`. */
function parseVerbSuffix(segment: FinalSegment): Command | undefined {
  const { route, words, hasOtherMethods, isCollection } = segment;
  if (words.length < 2) return undefined;
  const [precedingWord = "", verb = ""] = words.slice(-2);
  // "Task list" is a resource name if the route has an identifier or other methods, or the summary contains it.
  const isResourceName =
    verb === "list" &&
    (hasOtherMethods || isCollection || route.summary.words.slice(1).join(" ").includes(`${precedingWord} ${verb}`));
  const hasNounSuffix = isModifier(precedingWord) || NOUN_MARKER_PATTERN.test(precedingWord);
  if (isResourceName || hasNounSuffix || !isVerb(verb, false, segment)) return undefined;
  return { verb, trailingWords: words.slice(0, -1) };
}

/** Parses custom methods such as `/servers/{id}:activating`. */
function parseCustomMethod({ words, isCall, isFetch }: FinalSegment): Command | undefined {
  const [firstWord = "", ...trailingWords] = words;
  const verb = isCall && !isFetch && !isPlural(firstWord) ? getBaseVerb(firstWord) : undefined;
  return verb ? { verb, trailingWords } : undefined;
}

function isVerb(word: string, isFirstWord: boolean, segment: FinalSegment): boolean {
  const { route, words, ids, isCall, documentedVerbs, hasOtherMethods, hasGetMethod, isCollection } = segment;
  const { form } = route.operation;
  if (!getVerbKind(word)) return isFirstWord && isUnknownVerb(word, segment);
  if (isFetchedResourceName(word, segment)) return false;
  if (form === "remove" && getVerbKind(word) !== "destroy" && !documentedVerbs.includes(word)) return false;
  if (documentedVerbs.includes(word) || (isCall && isFirstWord)) {
    const isCollectionInsert = hasNounSense(word) && isCollection && form === "submit" && isPlural(words.at(-1));
    return !isCollectionInsert;
  }
  const isResource =
    hasOtherMethods && hasGetMethod && documentedVerbs.some(Boolean) && !isCall && words.length + ids.length > 1;
  if (isResource) return false;
  return hasNounSense(word) ? isNounUsedAsVerb(word, isFirstWord, segment) : !isCollection || ids.length > 0;
}

/** An unlisted `word` is a verb if it starts the summary, has a verb suffix, or is an entire custom method name. */
function isUnknownVerb(word: string, { route, words, ids, isCall, isFetch, hasOtherMethods }: FinalSegment): boolean {
  if (isFetch || hasOtherMethods || ids.length > 0 || isPlural(word)) return false;
  return route.summary.verb === word || VERB_SUFFIX_PATTERN.test(word) || (isCall === true && words.length === 1);
}

function isFetchedResourceName(word: string, segment: FinalSegment): boolean {
  const { route, words, isCall, isFetch, documentedVerbs, isDocumentedAsRead, hasOtherMethods } = segment;
  const kind = getVerbKind(word);
  if (!isFetch || kind === "read") return false;
  if (isDocumentedAsRead && (hasOtherMethods || hasNounSense(word) || kind === "neutral")) return true;
  // In "read resize of the pod", `word` is the grammatical object.
  if (route.summary.verb === "read" && !route.summary.secondaryVerb && route.summary.object.includes(word)) return true;
  // "Check whether an update is available" queries the state of a resource.
  const isStatusQuery = route.summary.verb === "check" && CONDITION_WORD_PATTERN.test(route.summary.words[1] ?? "");
  if (isStatusQuery && kind === "change" && hasNounSense(word) && words.length === 1) return true;
  // In "list the stops of a trip", the route's "stop" is the listed resource.
  const isDocumentedAsNoun =
    (isDocumentedAsRead || route.summary.verb === "view") &&
    !documentedVerbs.includes(word) &&
    route.summary.words.some((summaryWord) => singularizeWord(summaryWord) === word);
  return kind === "change" && !isCall && words.length === 1 && isDocumentedAsNoun;
}

function isNounUsedAsVerb(word: string, isFirstWord: boolean, segment: FinalSegment): boolean {
  const { route, words, ids, isFetch, documentedVerbs, isDocumentedAsRead, hasOtherMethods, isCollection } = segment;
  if (isCollection) return false;
  // The summary "Read orders" at `/orders/filter` marks "filter" as a verb.
  if (word === "filter" && words.length === 1 && !hasOtherMethods && !isFetch && documentedVerbs.includes("read"))
    return true;
  const isUsuallyVerb = VERB_IN_PATH_PATTERN.test(word) && (isFirstWord || word === "list");
  if (isUsuallyVerb && !hasOtherMethods) return !isFetch || getVerbKind(word) === "read" || !isDocumentedAsRead;
  const isCrud = documentedVerbs.some((verb) => verb && BASIC_CRUD_VERB_PATTERN.test(getCanonicalVerb(verb)));
  const isImperative = words.length === 1 || (isFirstWord && word === "mark");
  return !isFetch && isImperative && ids.length === 0 && route.segments.length > 1 && !isCrud;
}
