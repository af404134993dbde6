import { deduplicate } from "../../json/values.js";
import { NAME_STOP_WORD_PATTERN } from "../../language/function-words.js";
import { isModifier, joinWords, singularizeWord, splitNormalizedWords } from "../../language/nouns.js";
import { getCanonicalVerb, getVerbKind } from "../../language/verbs.js";
import { getMethodAndPath } from "../../plan/operations.js";
import { type Action, getAncestorResources, getIdentifierKeys, hasSamePath } from "../analysis/action.js";
import { getIdentifierNames } from "../arguments/argument.js";
import type { ToolCandidate } from "../candidate.js";

/** The number of distinguishing words that a name takes from each source. */
const MAX_ADDED_WORDS = { path: 2, identifier: 3, summary: 2 };

/** Yields an endless sequence of names that distinguish `candidate` from `conflict`, in order of preference. */
export function* generateAlternativeNames(candidate: ToolCandidate, conflict?: ToolCandidate): Generator<string[]> {
  const { verb, object, actions } = candidate;
  const [action] = actions;
  const { operation } = action;
  const otherAction = conflict?.actions[0];
  if (operation.form === "replace" && verb === "update" && otherAction?.operation.form !== "replace")
    yield ["replace", ...object];
  if (operation.deprecated && !otherAction?.operation.deprecated) yield [verb, ...object, "deprecated"];
  if (otherAction?.resource === action.resource && actions.length === 1)
    yield* generateVerbNames(candidate, otherAction);
  yield* generateRouteNames(candidate, otherAction);
  if (!otherAction || !hasSamePath(action, otherAction)) yield* generateIdentifierNames(candidate, conflict);
  yield* generateSummaryNames(candidate, otherAction);
  if (getIdentifierKeys(action).length === 0 && otherAction && getIdentifierKeys(otherAction).length > 0)
    yield [verb, action.isList ? "all" : "current", ...object];
  yield* generateMethodAndPathNames(candidate, otherAction);
  // No word distinguishes operations such as `/a` and `/a/`.
  yield [verb, ...object, "alternative"];
  for (let index = 2; ; index++) yield [verb, ...object, `alternative${index}`];
}

function* generateVerbNames(candidate: ToolCandidate, otherAction: Action): Generator<string[]> {
  const { verb, object, effect } = candidate;
  const [action] = candidate.actions;
  const usedVerbs = [verb, otherAction.summary.verb ?? "", otherAction.label.verb ?? ""].map(getCanonicalVerb);
  const declaredVerbs = [action.summary.verb, hasSamePath(action, otherAction) ? action.label.verb : undefined];
  for (const declaredVerb of declaredVerbs.filter((word) => word !== undefined).map(getCanonicalVerb)) {
    if (!usedVerbs.includes(declaredVerb) && (getVerbKind(declaredVerb) === "read") === (effect === "read"))
      yield [declaredVerb, ...object];
  }
  if (action.command && !otherAction.command && action.command.verb !== verb) yield [action.command.verb, ...object];
}

function* generateRouteNames(candidate: ToolCandidate, otherAction?: Action): Generator<string[]> {
  const { verb, object } = candidate;
  const [action] = candidate.actions;
  const ancestors = otherAction?.resource === action.resource ? [] : getAncestorResources(action.resource);
  for (const { noun, segment, hasItems } of ancestors.filter(
    (ancestor) => !otherAction?.resourcePath.includes(ancestor),
  ))
    yield [verb, ...joinWords(segment.isSelf ? ["my"] : hasItems ? noun : segment.words, object)];
  const pathWords = filterDistinctWords(getPathWords(action), candidate, otherAction && getPathWords(otherAction));
  if (pathWords.length > 0) yield [verb, ...object, ...pathWords.slice(-MAX_ADDED_WORDS.path)];
}

function* generateIdentifierNames(candidate: ToolCandidate, conflict?: ToolCandidate): Generator<string[]> {
  const sharedNames = conflict ? getIdentifierNames(conflict) : [];
  const names = getIdentifierNames(candidate).filter((name) => !sharedNames.includes(name));
  const allWords = deduplicate(names.flatMap(splitNormalizedWords));
  const descriptiveWords = candidate.actions[0].isItem ? [] : allWords.filter((word) => !/^(g|uu|s)?id$/.test(word));
  const words = [descriptiveWords, filterDistinctWords(allWords, candidate), allWords].find(({ length }) => length > 0);
  if (words) yield [candidate.verb, ...candidate.object, "by", ...words.slice(-MAX_ADDED_WORDS.identifier)];
}

function* generateSummaryNames(candidate: ToolCandidate, otherAction?: Action): Generator<string[]> {
  const { verb, object, actions } = candidate;
  for (const phraseKey of ["summary", "label"] as const) {
    const phraseWords = deduplicate(actions[0][phraseKey].words.slice(1)).filter((word) => !/^\d+$/.test(word));
    const distinctWords = filterDistinctWords(phraseWords, candidate, otherAction?.[phraseKey].words);
    const [firstWord = ""] = distinctWords;
    if (isModifier(firstWord)) yield [verb, firstWord, ...object];
    if (distinctWords.length > 0) yield [verb, ...object, ...distinctWords.slice(0, MAX_ADDED_WORDS.summary)];
  }
}

/** Appends the HTTP method and increasingly long suffixes of the path. */
function* generateMethodAndPathNames(candidate: ToolCandidate, otherAction?: Action): Generator<string[]> {
  const { verb, object } = candidate;
  const [{ operation }] = candidate.actions;
  const methodSuffix = ["via", getMethodAndPath(operation).method.toLowerCase().replace(/\W/g, "")];
  if (otherAction?.operation.form !== operation.form) yield [verb, ...object, ...methodSuffix];
  const pathWords = splitNormalizedWords(operation.id.replace(/^\S+/, "").replace(/\{/g, "{by "));
  for (let wordCount = 1; wordCount <= pathWords.length; wordCount++) {
    const words = filterDistinctWords(pathWords.slice(-wordCount), candidate);
    yield [verb, ...object, ...words];
    yield [verb, ...object, ...words, ...methodSuffix];
  }
}

/** Removes stop words, words of the default name and `otherWords`. */
function filterDistinctWords(words: string[], { verb, object }: ToolCandidate, otherWords: string[] = []): string[] {
  const usedWords = [verb, ...object, ...otherWords].map(singularizeWord);
  return words.filter((word) => !NAME_STOP_WORD_PATTERN.test(word) && !usedWords.includes(singularizeWord(word)));
}

/** Returns the words of the literal path, including versions and format suffixes. */
function getPathWords({ operation }: Action): string[] {
  return splitNormalizedWords(operation.id.replace(/^\S+/, "").replace(/\{[^}]*\}/g, " "));
}
