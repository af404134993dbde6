import { memoize } from "../../cache/memoize.js";
import { deduplicate } from "../../json/values.js";
import {
  CREATION_VERB_PATTERN,
  DELETE_FAMILY_VERB_PATTERN,
  GET_FAMILY_VERB_PATTERN,
  LIST_FAMILY_VERB_PATTERN,
  UPDATE_FAMILY_VERB_PATTERN,
} from "../../language/action-verbs.js";
import { singularizeWord } from "../../language/nouns.js";
import { isInverseVerb } from "../../language/verbs.js";
import { getRequiredAccess, isEffectAllowed } from "../../plan/access.js";
import { getMethodAndPath } from "../../plan/operations.js";
import { hasTrailingWords } from "../analysis/route.js";
import { isAuxiliary, isDeprecated, type ToolCandidate } from "../candidate.js";

/** Tools with a lower similarity score are unlikely to be confused. */
const MIN_SIBLING_SCORE = 3;
/** A word in more tool names is not distinctive, and comparing all of those tools would take quadratic time. */
const MAX_TOOLS_PER_WORD = 150;

type VerbFamily = "list" | "get" | "create" | "update" | "delete" | "other";

const VERB_FAMILIES: [family: VerbFamily, verbPattern: RegExp][] = [
  ["list", LIST_FAMILY_VERB_PATTERN],
  ["get", GET_FAMILY_VERB_PATTERN],
  ["create", CREATION_VERB_PATTERN],
  ["update", UPDATE_FAMILY_VERB_PATTERN],
  ["delete", DELETE_FAMILY_VERB_PATTERN],
];
/** How likely a model is to confuse tools of two verb families on the same resource. */
const CONFUSION_SCORES: Record<string, number> = {
  "list list": 4,
  "get get": 2.5,
  "list get": 2.5,
  "get list": 3,
  "create create": 3,
  "create update": 2.5,
  "update create": 2,
  "update update": 4,
  "delete delete": 3,
  "delete update": 2.5,
  "other update": 1.5,
  "other other": 1,
  "delete other": 1.5,
};
const WEIGHTS = {
  oppositeVerbs: 3,
  wordOverlap: 2.5,
  sameResource: 2.2,
  sameNoun: 1,
  successor: 3,
  readWritePair: -1.5,
  resourceSize: 0.1,
  higherAccess: -0.8,
};
/** The proximity at which the confusion score applies in full. */
const FULL_CONFUSION_PROXIMITY = 2;
/** Less than 1 to allow for rounding errors. */
const FULL_OVERLAP = 0.99;
const WORD_FREQUENCY_OFFSET = 3;
/** A shorter operationId or path can occur in a description by chance. */
const MIN_MENTION_LENGTH = 9;

const classifyVerb = memoize(
  (verb): VerbFamily => VERB_FAMILIES.find(([, verbPattern]) => verbPattern.test(verb))?.[0] ?? "other",
);

export function getVerbFamily({ verb, actions }: ToolCandidate): VerbFamily {
  const isToggle = verb === "set" && actions.length > 1;
  return isToggle ? "other" : classifyVerb(verb);
}

/** The verbs of the family "other" are unrelated, so they never match. */
export function hasSameVerbFamily(a: ToolCandidate, b: ToolCandidate): boolean {
  return getVerbFamily(a) !== "other" && getVerbFamily(a) === getVerbFamily(b);
}

export function hasCommonResource(a: ToolCandidate, b: ToolCandidate): boolean {
  return a.actions.some((action) => b.actions.some(({ resource }) => resource === action.resource));
}

/** Whether `candidate` is deprecated, and `successor` has the same action kind and is mentioned or has its object. */
export function isSuccessor(successor: ToolCandidate, candidate: ToolCandidate): boolean {
  const [{ operation }] = candidate.actions;
  if (!operation.deprecated) return false;
  const successorOperation = successor.actions[0].operation;
  const isMentioned = [successorOperation.label ?? "", getMethodAndPath(successorOperation).path].some(
    (name) =>
      name.length >= MIN_MENTION_LENGTH && !operation.id.includes(name) && operation.description?.includes(name),
  );
  const [shorterWords = [], longerWords = []] = [candidate.object, successor.object]
    .map((words) => words.map(singularizeWord))
    .sort((a, b) => a.length - b.length);
  const hasSameObject =
    shorterWords.at(-1) === longerWords.at(-1) && shorterWords.every((word) => longerWords.includes(word));
  return (
    (successor.verb === candidate.verb || hasSameVerbFamily(candidate, successor)) && (isMentioned || hasSameObject)
  );
}

/** Maps each tool to the tools that a model may confuse with it, most likely first. */
export function findSiblings(
  candidates: ToolCandidate[],
  getToolset: (candidate: ToolCandidate) => string,
  getLockedSibling: (candidate: ToolCandidate) => ToolCandidate | undefined,
): Map<ToolCandidate, ToolCandidate[]> {
  const eligibleCandidates = candidates.filter((candidate) => !isDeprecated(candidate) && !isAuxiliary(candidate));
  const wordsByCandidate = new Map(
    candidates.map((candidate) => [candidate, deduplicate(candidate.object.map(singularizeWord))]),
  );
  const getIndexKeys = (candidate: ToolCandidate): string[] => [
    ...(wordsByCandidate.get(candidate) ?? []),
    ...candidate.actions.map(({ resource }) => `/${resource.key}`),
  ];
  const index = Map.groupBy(
    eligibleCandidates.flatMap((candidate) => getIndexKeys(candidate).map((key) => ({ key, candidate }))),
    ({ key }) => key,
  );
  const getWordWeight = (word: string): number => 1 / Math.log2(WORD_FREQUENCY_OFFSET + (index.get(word)?.length ?? 0));
  const sumWordWeights = (words: string[]): number => words.reduce((sum, word) => sum + getWordWeight(word), 0);
  const totalWeights = new Map([...wordsByCandidate].map(([candidate, words]) => [candidate, sumWordWeights(words)]));

  function computeSimilarity(a: ToolCandidate, b: ToolCandidate): number {
    const [wordsA, wordsB] = [wordsByCandidate.get(a) ?? [], wordsByCandidate.get(b) ?? []];
    const sharedWeight = sumWordWeights(wordsA.filter((word) => wordsB.includes(word)));
    const overlap = sharedWeight / ((totalWeights.get(a) ?? 0) + (totalWeights.get(b) ?? 0) - sharedWeight || 1);
    const hasSameNoun = wordsA.at(-1) === wordsB.at(-1);
    const hasCommandObject = hasTrailingWords(a.actions[0]) || hasTrailingWords(b.actions[0]);
    const isSameResource = (hasSameNoun || !hasCommandObject) && hasCommonResource(a, b);
    const isOpposite =
      isInverseVerb(a.verb, b.verb) ||
      isInverseVerb(b.verb, a.verb) ||
      (overlap > FULL_OVERLAP && [a.verb, b.verb].sort().join() === "add,remove");
    const confusionScore = isOpposite
      ? WEIGHTS.oppositeVerbs
      : (CONFUSION_SCORES[`${getVerbFamily(a)} ${getVerbFamily(b)}`] ?? 0);
    const proximity =
      WEIGHTS.wordOverlap * overlap +
      (isSameResource ? WEIGHTS.sameResource : 0) +
      (hasSameNoun ? WEIGHTS.sameNoun : 0);
    return (
      proximity +
      confusionScore * Math.min(1, proximity / FULL_CONFUSION_PROXIMITY) +
      (isSuccessor(b, a) ? WEIGHTS.successor : 0) +
      ((a.effect === "read") !== (b.effect === "read") ? WEIGHTS.readWritePair : 0) +
      WEIGHTS.resourceSize * Math.log2(1 + b.actions[0].resource.operationCount) +
      (isEffectAllowed(getRequiredAccess(a.effect), b.effect) ? 0 : WEIGHTS.higherAccess)
    );
  }

  function selectSiblings(candidate: ToolCandidate): ToolCandidate[] {
    const buckets = getIndexKeys(candidate).map((key) => index.get(key) ?? []);
    const entries = buckets.filter(({ length }) => length <= MAX_TOOLS_PER_WORD).flat();
    const siblings = deduplicate(entries.map((entry) => entry.candidate))
      .filter((sibling) => sibling !== candidate && sibling.source === candidate.source)
      .map((sibling) => ({ sibling, score: computeSimilarity(candidate, sibling) }))
      .filter(({ score }) => score >= MIN_SIBLING_SCORE)
      .sort((a, b) => b.score - a.score)
      .map(({ sibling }) => sibling);
    // Ignore the locked sibling if either tool is deprecated. A deprecated tool refers to its successor instead.
    const lockedSibling = getLockedSibling(candidate);
    if (lockedSibling && !isDeprecated(lockedSibling) && !isDeprecated(candidate)) siblings.unshift(lockedSibling);
    // The second sibling is a fallback for callers who have access to this tool but not to the first sibling.
    const access = getRequiredAccess(candidate.effect);
    const fallbackSibling = siblings.find(
      (sibling) => getToolset(sibling) === getToolset(candidate) && isEffectAllowed(access, sibling.effect),
    );
    return deduplicate([siblings[0], fallbackSibling]).filter((sibling) => sibling !== undefined);
  }

  return new Map(candidates.map((candidate) => [candidate, selectSiblings(candidate)]));
}
