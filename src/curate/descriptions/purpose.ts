import { memoize, memoizeByObject } from "../../cache/memoize.js";
import { deduplicate } from "../../json/values.js";
import { POSSESSIVE_VERB_PATTERN } from "../../language/action-verbs.js";
import {
  BACK_REFERENCE_PATTERN,
  CAVEAT_PATTERN,
  HTTP_DETAIL_PATTERN,
  PARTIAL_FIELDS_TEXT_PATTERN,
  PREAMBLE_START_PATTERN,
  REQUEST_INSTRUCTION_PATTERN,
} from "../../language/documentation-text.js";
import {
  DEFINITE_MODIFIER_PATTERN,
  DEFINITE_PHRASE_PATTERN,
  PURPOSE_STOP_WORD_PATTERN,
} from "../../language/function-words.js";
import { PRESENTATION_INPUT_PATTERN } from "../../language/input-names.js";
import { containsNonLatinLetters } from "../../language/non-latin.js";
import {
  addIndefiniteArticle,
  formatEnumeration,
  singularizeWord,
  splitNormalizedWords,
} from "../../language/nouns.js";
import { detectOpeningVerb } from "../../language/phrase.js";
import { PREAMBLE_PATTERN } from "../../language/phrase-words.js";
import { ACCOUNT_HOLDER_NOUN_PATTERN } from "../../language/resource-words.js";
import { capitalizeText, extractSentences, joinSentencesToLimit } from "../../language/sentences.js";
import { getBaseVerb, getCanonicalVerb } from "../../language/verbs.js";
import { describeSingleRecord, findOwnerResource, isCollectionList } from "../analysis/action.js";
import type { Analysis } from "../analysis/index.js";
import { type Argument, filterArgumentsByRole, rankArgumentNames } from "../arguments/argument.js";
import { getCommonOptionNames } from "../arguments/common-options.js";
import type { ToolCandidate } from "../candidate.js";

const MAX_LEAD_CHARS = 200;
/** The limits for the sentences that follow the lead, and for the comment of an operation with hints. */
const MAX_DETAIL_CHARS = { small: 360, large: 200 };
const MAX_COMMENT_CHARS = { small: 300, large: 120 };
const MAX_COMMENT_SENTENCES = 2;
/** The lead may be a truncated sentence, so only a prefix of this length is compared. */
const LEAD_PREFIX_CHARS = 30;
const STEM_LENGTH = 5;
/** Title case leaves shorter words, such as prepositions, in lower case. */
const MIN_CAPITALIZED_WORD_LENGTH = 4;
const MAX_LISTED_ARGUMENTS = 3;
/** A sentence is boilerplate if it occurs in more than `ratio` of the operations, clamped to `min` and `max`. */
const BOILERPLATE_THRESHOLD = { ratio: 0.15, min: 4, max: 12 };

/** Describes the tool's purpose, limits and side effects, using the source's text if it adds information to `name`. */
export function describePurpose(candidate: ToolCandidate, name: string, isLargeSource: boolean): string {
  const [{ operation }] = candidate.actions;
  const sourceSize = isLargeSource ? "large" : "small";
  if (operation.hints && candidate.name === undefined) {
    const sentences = extractSentences(operation.description).slice(0, MAX_COMMENT_SENTENCES);
    const comment = joinSentencesToLimit(sentences, MAX_COMMENT_CHARS[sourceSize]);
    return `${operation.hints.description.does} ${comment}`.trim();
  }
  const boilerplate = getBoilerplateSentences(candidate.source);
  const summarySentences = extractSentences(operation.summary).filter(
    (sentence) => !/^\w+([A-Z_]\w+)+\.$/.test(sentence),
  );
  const descriptionSentences = extractSentences(operation.description).map(removeHttpDetails);
  const isUseful = (sentence: string): boolean => !boilerplate.has(sentence) && !HTTP_DETAIL_PATTERN.test(sentence);
  const firstSentences = [summarySentences[0], descriptionSentences[0]]
    .filter((sentence) => sentence !== undefined)
    .filter(isUseful);
  const purposeSentences = firstSentences
    .flatMap((sentence) => joinSentencesToLimit([sentence], MAX_LEAD_CHARS) || [])
    .filter((sentence) => isPurposeStatement(sentence, candidate));
  const informativeSentences = purposeSentences.filter((sentence) => hasAdditionalWords(sentence, name));
  const leadSentence =
    candidate.descriptionOverrides?.does ??
    informativeSentences.find((sentence) => !isTitleCase(sentence)) ??
    informativeSentences[0] ??
    composePurpose(candidate, purposeSentences[0]);

  const usefulSentences =
    candidate.actions.length > 1 ? [] : deduplicate([...summarySentences, ...descriptionSentences]).filter(isUseful);
  const isCoveredByLead = (sentence: string): boolean =>
    firstSentences.includes(sentence) &&
    isPurposeStatement(sentence, candidate) &&
    (isLargeSource || leadSentence.startsWith(sentence.slice(0, LEAD_PREFIX_CHARS)));
  const additionalSentences = usefulSentences.filter(
    (sentence) => !isCoveredByLead(sentence) && hasAdditionalWords(sentence, `${name} ${leadSentence}`),
  );
  const selectedSentences: string[] = [];
  for (const [index, sentence] of additionalSentences.entries()) {
    // A first sentence without a verb, such as "The balance in cents", still describes the result.
    const isRelevant =
      CAVEAT_PATTERN.test(sentence) ||
      (index === 0 && (!isLargeSource || (informativeSentences.length === 0 && firstSentences.includes(sentence))));
    const previousSentence = descriptionSentences[descriptionSentences.indexOf(sentence) - 1];
    const hasAntecedent =
      previousSentence === undefined ||
      selectedSentences.includes(previousSentence) ||
      firstSentences.includes(previousSentence);
    const isRedundant = leadSentence.endsWith("only the fields given.") && PARTIAL_FIELDS_TEXT_PATTERN.test(sentence);
    if (isRelevant && !isRedundant && (hasAntecedent || !BACK_REFERENCE_PATTERN.test(sentence)))
      selectedSentences.push(sentence);
  }
  const details = joinSentencesToLimit(selectedSentences, MAX_DETAIL_CHARS[sourceSize]);
  return [leadSentence, details, ...candidate.descriptionNotes].filter(Boolean).join(" ");
}

/** Whether `sentence` starts with a verb and refers to the tool's resource. Non-Latin text is always accepted. */
function isPurposeStatement(sentence: string, { object, actions: [{ resourcePath }] }: ToolCandidate): boolean {
  if (containsNonLatinLetters(sentence)) return true;
  const resourceWords = [...object, ...resourcePath.flatMap(({ noun }) => noun)];
  const resourceStems = resourceWords.map((word) => singularizeWord(word).slice(0, STEM_LENGTH));
  const words = splitNormalizedWords(sentence).slice(1).map(singularizeWord);
  const isAboutResource =
    words.some((word) => resourceStems.includes(word.slice(0, STEM_LENGTH))) ||
    words.filter((word) => !PURPOSE_STOP_WORD_PATTERN.test(word)).length >= 2;
  return startsWithVerb(sentence) && isAboutResource && !/^\w+ only\b/.test(sentence);
}

export function isTitleCase(sentence: string): boolean {
  const [, ...laterWords] = sentence.split(" ");
  const words = laterWords.filter((word) => word.length >= MIN_CAPITALIZED_WORD_LENGTH);
  return words.filter((word) => /^[A-Z][a-z]/.test(word)).length * 2 > words.length;
}

/** Reduces "To delete a volume, send a DELETE request to …" to "Delete a volume." */
function removeHttpDetails(sentence: string): string {
  const purposeMatch = REQUEST_INSTRUCTION_PATTERN.exec(sentence);
  if (purposeMatch) return `${purposeMatch[1]?.toUpperCase()}${purposeMatch[2]}.`;
  const mainClause = PREAMBLE_START_PATTERN.test(sentence) ? sentence.replace(PREAMBLE_PATTERN, "") : sentence;
  return mainClause !== sentence && startsWithVerb(mainClause) ? capitalizeText(mainClause) : sentence;
}

function startsWithVerb(sentence: string): boolean {
  const [, firstWord = "", secondWord] = /^(\w+)\S* (\S+)/.exec(sentence.toLowerCase()) ?? [];
  return secondWord !== undefined && detectOpeningVerb(firstWord, secondWord) !== undefined;
}

const getStem = memoize((word) => singularizeWord(getCanonicalVerb(getBaseVerb(word) ?? word)));

/** Whether `sentence` contains a significant word that is not in `name`. */
export function hasAdditionalWords(sentence: string, name: string): boolean {
  if (containsNonLatinLetters(sentence)) return true;
  const nameStems = splitNormalizedWords(name).map(getStem);
  const words = splitNormalizedWords(sentence).slice(startsWithVerb(sentence) ? 1 : 0);
  return words.map(getStem).some((stem) => !nameStems.includes(stem) && !PURPOSE_STOP_WORD_PATTERN.test(stem));
}

/** Builds a purpose from the route and arguments, for operations whose text only repeats the tool name. */
function composePurpose(candidate: ToolCandidate, sourceSentence: string | undefined): string {
  const [action] = candidate.actions;
  const leadPhrase =
    sourceSentence && !isTitleCase(sourceSentence)
      ? sourceSentence.replace(/\.$/, "")
      : capitalizeText(formatActionPhrase(candidate));
  const scopeClause = formatScopeClause(candidate, leadPhrase);
  const formatNames = (args: Argument[]): string => {
    const { definitions } = candidate.source.catalog;
    const names = args[0]?.role === "identifier" ? args.map(({ name }) => name) : rankArgumentNames(args, definitions);
    return formatEnumeration(
      args.length > MAX_LISTED_ARGUMENTS ? [...names.slice(0, MAX_LISTED_ARGUMENTS), "more"] : names,
    );
  };
  const fields = filterArgumentsByRole(candidate, "field").filter(({ name }) => name !== "body");
  const filters = filterArgumentsByRole(candidate, "option").filter(
    ({ name }) => !getCommonOptionNames(candidate.source).has(name) && !PRESENTATION_INPUT_PATTERN.test(name),
  );
  const identifiers = filterArgumentsByRole(candidate, "identifier").slice(-(action.segments.at(-1)?.ids.length ?? 1));
  if (candidate.verb === "update" && action.operation.form === "patch")
    return `${leadPhrase}${scopeClause}, changing only the fields given.`;
  if (scopeClause || / by /.test(leadPhrase) || /'s /.test(leadPhrase)) return `${leadPhrase}${scopeClause}.`;
  if (isCollectionList(action))
    return filters.length > 0 ? `${leadPhrase}, narrowed by ${formatNames(filters)}.` : `${leadPhrase}, unfiltered.`;
  if (action.isItem && identifiers.length > 0) return `${leadPhrase} by ${formatNames(identifiers)}.`;
  return fields.length > 0 && candidate.effect !== "read"
    ? `${leadPhrase} with ${formatNames(fields)}.`
    : `${leadPhrase}.`;
}

/** Returns a clause such as " of a project", or "" if `leadPhrase` already mentions the parent resource. */
function formatScopeClause({ verb, actions: [action] }: ToolCandidate, leadPhrase: string): string {
  const parentResource = findOwnerResource(action);
  if (!parentResource || parentResource.segment.isSelf) return "";
  const leadWords = splitNormalizedWords(leadPhrase).map(singularizeWord);
  if (parentResource.noun.some((word) => leadWords.includes(word))) return "";
  if (POSSESSIVE_VERB_PATTERN.test(verb)) return ` of ${describeSingleRecord(parentResource)}`;
  const isPerson = ACCOUNT_HOLDER_NOUN_PATTERN.test(parentResource.noun.at(-1) ?? "");
  return ` ${isPerson ? "for" : "in"} ${describeSingleRecord(parentResource)}`;
}

/** Formats the tool's verb and object as a phrase, such as "get the current user's settings". */
export function formatActionPhrase({ verb, object }: ToolCandidate): string {
  const objectPhrase = object
    .join(" ")
    .replace(/^my /, "the current user's ")
    .replace(DEFINITE_MODIFIER_PATTERN, "the $1 ");
  return `${verb} ${DEFINITE_PHRASE_PATTERN.test(`${objectPhrase} `) ? objectPhrase : addIndefiniteArticle(objectPhrase)}`;
}

/** Sentences that many operations share do not distinguish tools. */
const getBoilerplateSentences = memoizeByObject(({ actions }: Analysis): Set<string> => {
  const sentences = actions.flatMap(({ operation }) => deduplicate(extractSentences(operation.description)));
  const { ratio, min, max } = BOILERPLATE_THRESHOLD;
  const maxCount = Math.max(min, Math.min(max, actions.length * ratio));
  const groups = [...Map.groupBy(sentences, String).values()];
  return new Set(groups.filter(({ length }) => length > maxCount).flat());
});
