import {
  FILLER_PREFIX_PATTERN,
  PLURAL_QUANTIFIER_PATTERN,
  QUERY_BOUNDARY_PATTERN,
  QUESTION_WORD_PATTERN,
  SECONDARY_CLAUSE_PATTERN,
  TRAILING_FILLER_NOUN_PATTERN,
  VERB_OR_NOUN_PATTERN,
  VERB_WITH_OBJECT_PATTERN,
  WRAPPER_PHRASE_PATTERN,
} from "../../language/query-words.js";
import { type ActionKind, getActionKinds, getSynonyms } from "./synonyms.js";
import { extractTerms, getHeadNoun } from "./terms.js";

/** A parsed tool search query. */
export interface SearchQuery {
  termWeights: Map<string, number>;
  /** The first word of the query. `verb` is its stem. */
  firstWord: string;
  verb?: string;
  actionKinds: ActionKind[];
  /** The head noun of the verb's object. */
  objectNoun?: string;
  /** The terms for the resource that the object is added to or removed from. */
  targetTerms: string[];
  isPlural?: boolean;
  isQuestion: boolean;
  /** Whether the query starts with a verb and its object. The verb may be unrecognized. */
  isCommand: boolean;
  /** Uppercase words, which may be acronyms of the words in a tool name. */
  acronyms: string[];
}

const MAX_QUERY_CHARS = 600;
/** Quoted strings, URLs, email addresses and numbers are argument values, and do not identify a tool. */
const LITERAL_VALUE_PATTERN =
  /"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)|<[^<>]*>|\S+:\/\/\S+|\S+@\S+|\S*\d\S*\w|\d|[#@]\w\S*|(?<=\b(?:in|of|on|to|from) (?:the )?)\w+\/\w\S*/g;
const TERM_WEIGHTS = { secondaryClause: 0.35, mainClause: 1, object: 1.6, recognizedVerb: 0.4, glossary: 1 };
const SYNONYM_WEIGHT = 0.55;

export function parseSearchQuery(query: string, glossary: Record<string, string> = {}): SearchQuery {
  const truncatedQuery = query.slice(0, MAX_QUERY_CHARS);
  const textWithoutLiterals = truncatedQuery
    .replace(/\bwho ?am ?i\b/i, "get current user")
    .replace(LITERAL_VALUE_PATTERN, " ");
  const text = (extractTerms(textWithoutLiterals).length > 1 ? textWithoutLiterals : truncatedQuery)
    .trimStart()
    .replace(FILLER_PREFIX_PATTERN, "");
  const [firstWord = ""] = /\w+/.exec(text) ?? [];
  const [verb] = extractTerms(firstWord);
  const isQuestion = QUESTION_WORD_PATTERN.test(firstWord) && !/^give (?!me)/i.test(text);
  // "File" is a verb in "file a report", but a noun in "file size".
  const hasObject = VERB_WITH_OBJECT_PATTERN.test(text);
  const canBeNoun = VERB_OR_NOUN_PATTERN.test(firstWord);
  const actionKinds = verb === undefined || isQuestion || (canBeNoun && !hasObject) ? [] : getActionKinds(verb);
  const [mainClause = ""] = text.split(SECONDARY_CLAUSE_PATTERN);
  const wrapperMatch = WRAPPER_PHRASE_PATTERN.exec(mainClause);
  const leadingWrapper = wrapperMatch && wrapperMatch.index <= firstWord.length + 1 ? wrapperMatch : undefined;
  const verbLength = actionKinds.length > 0 || (hasObject && !isQuestion) ? firstWord.length : 0;
  const objectIndex = leadingWrapper ? leadingWrapper.index + leadingWrapper[0].length : verbLength;
  const textAfterVerb = mainClause.slice(objectIndex).trim();
  const [objectPhrase = ""] = textAfterVerb.replace(/^(up to|for) /i, "").split(QUERY_BOUNDARY_PATTERN);
  const objectTerms = isQuestion ? [] : extractTerms(objectPhrase);

  const termWeights = new Map<string, number>();
  const assignWeight = (terms: string[], weight: number): void => {
    for (const term of terms) termWeights.set(term, Math.max(termWeights.get(term) ?? 0, weight));
  };
  assignWeight(extractTerms(text), TERM_WEIGHTS.secondaryClause);
  assignWeight(extractTerms(textAfterVerb), TERM_WEIGHTS.mainClause);
  assignWeight(objectTerms, TERM_WEIGHTS.object);
  const isAddOrDelete = actionKinds.includes("add") || actionKinds.includes("delete");
  const targetTerms = extractTerms(
    (isAddOrDelete && / (?:to|from) (.*)/i.exec(textAfterVerb)?.[1]?.split(QUERY_BOUNDARY_PATTERN)[0]) || "",
  );
  // The action kind is scored separately, so a recognized verb has a low term weight.
  if (verb !== undefined && !isQuestion) {
    if (actionKinds.length > 0 && !canBeNoun) termWeights.set(verb, TERM_WEIGHTS.recognizedVerb);
    else assignWeight([verb], TERM_WEIGHTS.mainClause);
  }
  for (const [term, weight] of [...termWeights]) assignWeight(getSynonyms(term), weight * SYNONYM_WEIGHT);
  for (const [term, definition] of Object.entries(glossary)) {
    const glossaryTerms = extractTerms(term);
    if (glossaryTerms.length > 0 && glossaryTerms.every((word) => termWeights.has(word)))
      assignWeight(extractTerms(definition), TERM_WEIGHTS.glossary);
  }
  const isPlural =
    /[^su]s$|\bpeople$/i.test(objectPhrase.trim()) ||
    PLURAL_QUANTIFIER_PATTERN.test(objectPhrase) ||
    /list/i.test(leadingWrapper?.[0] ?? "");
  const objectNoun = isQuestion ? undefined : getHeadNoun(objectPhrase.replace(TRAILING_FILLER_NOUN_PATTERN, ""));
  return {
    termWeights,
    verb,
    actionKinds,
    firstWord: firstWord.toLowerCase(),
    objectNoun,
    targetTerms,
    isCommand: hasObject && !isQuestion,
    acronyms: (text.match(/\b[A-Z]{2,3}(?=s?\b)/g) ?? [])
      .map((word) => word.toLowerCase())
      .filter((word) => word !== "id"),
    isQuestion,
    isPlural: objectTerms.length > 0 && objectNoun !== "list" ? isPlural : undefined,
  };
}
