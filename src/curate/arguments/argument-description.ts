import { memoize } from "../../cache/memoize.js";
import { ALLOWED_VALUES_PATTERN } from "../../language/documentation-text.js";
import { ARGUMENT_STOP_WORD_PATTERN } from "../../language/function-words.js";
import { containsNonLatinLetters } from "../../language/non-latin.js";
import { singularizeWord, splitNormalizedWords } from "../../language/nouns.js";
import { extractSentences, joinSentencesToLimit } from "../../language/sentences.js";
import { getBaseVerb } from "../../language/verbs.js";

type ArgumentContext = { name: string; context: string };

/** Shortens `text` to about `maxChars`, omitting sentences that only repeat `argument.name` and `argument.context`. */
export function summarizeDescription(text: string, maxChars: number, argument?: ArgumentContext): string | undefined {
  const [firstSentence, ...otherSentences] = extractSentences(text).filter(
    (sentence) => !argument || isInformative(sentence, argument),
  );
  if (firstSentence === undefined) return undefined;
  // Allow the first sentence to exceed `maxChars` rather than drop it.
  const leadText =
    joinSentencesToLimit([firstSentence], maxChars) || joinSentencesToLimit([firstSentence], maxChars * 1.6);
  const valueSentences = otherSentences.filter((sentence) => ALLOWED_VALUES_PATTERN.test(sentence));
  const valuesText = joinSentencesToLimit(valueSentences.slice(0, 1), maxChars * 2);
  if (!leadText) return valuesText || undefined;
  const remainingChars = maxChars - leadText.length;
  const shortSentences = otherSentences.slice(0, 2).filter((sentence) => sentence.length < remainingChars);
  const suffix = valuesText || joinSentencesToLimit(shortSentences, remainingChars);
  return suffix ? `${leadText} ${suffix}` : leadText;
}

const splitSingularWords = memoize((text) => splitNormalizedWords(text).map(singularizeWord));

function isInformative(sentence: string, { name, context }: ArgumentContext): boolean {
  const [nameWords, contextWords] = [splitSingularWords(name), splitSingularWords(context)];
  const isInNameOrContext = (word: string): boolean =>
    nameWords.includes(word) ||
    contextWords.includes(word) ||
    (word === "id" && nameWords.some((nameWord) => nameWord.endsWith("id")));
  const words = splitSingularWords(sentence);
  const isRedundant = (word: string, index: number): boolean =>
    isInNameOrContext(word) ||
    ARGUMENT_STOP_WORD_PATTERN.test(word) ||
    (words[index - 1] === "to" && getBaseVerb(word) !== undefined);
  return !words.every(isRedundant) || containsNonLatinLetters(sentence);
}
