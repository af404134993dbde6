import { ARTICLE_PATTERN, CONJUNCTION_PATTERN, DETERMINER_PATTERN } from "./function-words.js";
import { isPlural, singularizeWord, splitNormalizedWords } from "./nouns.js";
import {
  CLAUSE_START_PATTERN,
  COORDINATED_VERB_PATTERN,
  FILLER_NOUN_PATTERN,
  FILLER_WORD_PATTERN,
  HEADING_VERB_PATTERN,
  INDICATION_PHRASE_PATTERN,
  NON_VERB_PATTERN,
  NOUN_FOLLOWER_PATTERN,
  PERFORMED_SEARCH_PATTERN,
  PHRASAL_VERB_PATTERN,
  PHRASE_BOUNDARY_PATTERN,
  PREAMBLE_PATTERN,
  RELATIVE_CLAUSE_PATTERN,
  WRAPPER_ADJECTIVE_PATTERN,
  WRAPPER_NOUN_PATTERN,
  WRAPPER_PREPOSITION_PATTERN,
} from "./phrase-words.js";
import { detectCjkVerb, getBaseVerb, getVerbKind, hasNounSense } from "./verbs.js";

const MAX_HEADING_WORDS = 5;

/** The verb and object parsed from a summary or an operationId. */
export interface Phrase {
  verb?: string;
  /** The second verb in a phrase such as "get or create". */
  secondaryVerb?: string;
  object: string[];
  /** `verb` cannot be a noun here: it has no noun sense, or a determiner follows it. */
  isCertain: boolean;
  words: string[];
}

export function parseSentence(sentence: string | undefined): Phrase {
  if (!sentence) return { object: [], isCertain: false, words: [] };
  const text = removePreamble(sentence);
  const clause = extractMainClause(text);
  const [firstWord = "", secondWord = "", thirdWord = ""] = clause;
  const words = splitNormalizedWords(sentence);
  const verb = detectOpeningVerb(firstWord, secondWord);
  const cjkVerb = verb ? undefined : detectCjkVerb(sentence);
  if (cjkVerb) return { verb: cjkVerb, object: [], isCertain: true, words };
  if (!verb || isNounPhrase(clause, verb)) return { object: extractObjectWords(clause), isCertain: false, words };
  const hasConjunction = CONJUNCTION_PATTERN.test(secondWord);
  const secondaryVerb = hasConjunction ? getBaseVerb(thirdWord) : findLaterWriteVerb(text);
  const object = extractObjectWords(clause.slice(hasConjunction && secondaryVerb ? 3 : 1));
  return { verb, secondaryVerb, object, isCertain: !hasNounSense(verb) || DETERMINER_PATTERN.test(secondWord), words };
}

function removePreamble(sentence: string): string {
  return sentence
    .replace(/^\W*(\[[^\]]*\]|\([^)]*\))\s*/, "")
    .replace(/^[\w ]{3,20}? [-–—] (?=(\w+) )/, (prefix, nextWord: string) =>
      getBaseVerb(nextWord.toLowerCase()) ? "" : prefix,
    )
    .replace(PREAMBLE_PATTERN, "")
    .replace(PREAMBLE_PATTERN, "");
}

/** Returns the words of the first clause, with the verb first and phrasal verbs joined into one word. */
function extractMainClause(text: string): string[] {
  const clause = text.split(/[,;:(.](?:\s|$)|\s[-–—(]/)[0] ?? "";
  const normalizedClause = clause
    .replace(PHRASAL_VERB_PATTERN, "$1$2")
    .replace(INDICATION_PHRASE_PATTERN, "check if")
    .replace(/^looks? up/i, "lookup")
    .replace(PERFORMED_SEARCH_PATTERN, "$2 $1")
    .replace(/^re-/i, "re");
  // A possessive names the parent resource, not the object.
  const words = splitNormalizedWords(
    normalizedClause.replace(/^(\S+(?: (?:or|and) \S+)?) (?:\S+ ){0,3}?\S+(?:['’]s|s['’]|-level) /, "$1 the "),
  );
  if (isInvertedHeading(words) && /[A-Z]\w+\.?$/.test(clause)) words.unshift(words.pop() as string);
  return words;
}

/** Matches headings that end in their verb, such as "Tag Delete". */
function isInvertedHeading(words: string[]): boolean {
  const isHeading =
    words.length > 1 &&
    words.length <= MAX_HEADING_WORDS &&
    !words.some((word) => PHRASE_BOUNDARY_PATTERN.test(word) || DETERMINER_PATTERN.test(word));
  if (!isHeading || !HEADING_VERB_PATTERN.test(words.at(-1) ?? "")) return false;
  const leadingVerb = getBaseVerb(words[0] ?? "");
  return (!leadingVerb || hasNounSense(leadingVerb)) && getVerbKind(words[0]) !== "read";
}

/** Whether the leading `verb` is used as a noun, as in "Order history", or as an adjective. */
function isNounPhrase(words: string[], verb: string): boolean {
  if (getVerbKind(verb) === "read" || verb === "check") return false;
  const [firstWord = "", secondWord = ""] = words;
  const isNoun =
    hasNounSense(verb) && (NOUN_FOLLOWER_PATTERN.test(secondWord) || (secondWord === "" && isPlural(firstWord)));
  // "Starting lineups" is a noun phrase, whereas "Starting a job" is an action.
  const isParticiple = firstWord.endsWith("ing") && firstWord !== verb && getVerbKind(verb) === "change";
  return isNoun || (isParticiple && words.slice(0, 3).some(isPlural) && !DETERMINER_PATTERN.test(secondWord));
}

export function hasSingularObject({ object }: Phrase): boolean {
  return object.length > 0 && !object.some(isPlural);
}

/** An unlisted `firstWord` is a verb if `secondWord` is an article, as in "Wash a car". */
export function detectOpeningVerb(firstWord: string, secondWord: string): string | undefined {
  const isUnknownVerb =
    /^[a-z]{3,}$/.test(firstWord) &&
    ARTICLE_PATTERN.test(secondWord) &&
    !PHRASE_BOUNDARY_PATTERN.test(firstWord) &&
    !NON_VERB_PATTERN.test(firstWord);
  return getBaseVerb(firstWord) ?? (isUnknownVerb ? singularizeWord(firstWord) : undefined);
}

/** Returns "cancel" for "Find the job and cancel it". */
function findLaterWriteVerb(text: string): string | undefined {
  // Text after "which" or "can" describes the records, not the operation.
  const [mainClause = ""] = text.toLowerCase().split(RELATIVE_CLAUSE_PATTERN);
  const verbs = [...mainClause.matchAll(COORDINATED_VERB_PATTERN)].map(([, word]) => getBaseVerb(word ?? ""));
  // Also matches a verb series such as "retrieves, inserts and deletes".
  const verbSeries =
    /^\w+(?:(?:, |\/)(?!and |or )\w+)+(?:,? (?:and|or) \w+)?/.exec(text.toLowerCase())?.[0].match(/\w+/g) ?? [];
  verbs.push(...verbSeries.slice(1).map(getBaseVerb));
  return verbs.find((verb) => getVerbKind(verb) === "destroy") ?? verbs.find((verb) => getVerbKind(verb) === "change");
}

export function extractObjectWords(words: string[]): string[] {
  const startIndex = words.findIndex((word) => !FILLER_WORD_PATTERN.test(word));
  const remainingWords = startIndex === -1 ? [] : words.slice(startIndex);
  // In "the projects a task is in", the article starts a relative clause.
  const endIndex = remainingWords.findIndex((word) => PHRASE_BOUNDARY_PATTERN.test(word) || ARTICLE_PATTERN.test(word));
  const object = (endIndex === -1 ? remainingWords : remainingWords.slice(0, endIndex)).filter(
    (word) => !FILLER_WORD_PATTERN.test(word),
  );
  while (object.length > 1 && CLAUSE_START_PATTERN.test(object.at(-1) as string)) object.pop();
  const isWrapper =
    WRAPPER_NOUN_PATTERN.test(object.at(-1) ?? "") &&
    WRAPPER_PREPOSITION_PATTERN.test(remainingWords[endIndex] ?? "") &&
    (object.length === 1 || (object.length === 2 && WRAPPER_ADJECTIVE_PATTERN.test(object[0] ?? "")));
  if (isWrapper) return extractObjectWords(remainingWords.slice(endIndex + 1));
  const hasFillerNoun = FILLER_NOUN_PATTERN.test(object.at(-1) ?? "");
  return hasFillerNoun && (object.length > 1 || object[0]?.startsWith("detail")) ? object.slice(0, -1) : object;
}
