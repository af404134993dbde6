import { VERB_PREFIX_PATTERN } from "./inflection-words.js";
import { isSameNoun, singularizeWord } from "./nouns.js";
import { getVerbKind } from "./verbs.js";

const MIN_COMPOUND_LENGTH = 7;
const MAX_COMPOUND_WORDS = 5;
/** The minimum length of a component. Words that are not adjacent in a phrase are weaker evidence. */
const MIN_ADJACENT_LENGTH = 3;
const MIN_MENTIONED_LENGTH = 4;

/** Splits a concatenated `word`, using `phrases` from the operation's documentation as the dictionary. */
export function splitCompoundWord(word: string, phrases: string[][]): string[] {
  if (word.length < MIN_COMPOUND_LENGTH || getVerbKind(word)) return [word];
  const [, verb, noun] = VERB_PREFIX_PATTERN.exec(word) ?? [];
  if (verb && noun) return [verb, ...splitCompoundWord(noun, phrases)];
  return splitByAdjacentWords(word, phrases) ?? splitByMentionedWords(word, phrases) ?? [word];
}

/** Splits `kernelspecs` if `phrases` contains "kernel specs". */
function splitByAdjacentWords(word: string, phrases: string[][]): string[] | undefined {
  for (const words of phrases) {
    for (const [startIndex, firstWord] of words.entries()) {
      const isPrefix = firstWord.length >= MIN_ADJACENT_LENGTH && firstWord !== word && word.startsWith(firstWord);
      // In "get the stop watch", "stop" is not a verb, and splitting would make it parse as one.
      if (!isPrefix || (startIndex > 0 && getVerbKind(firstWord) === "change")) continue;
      let prefix = firstWord;
      for (const [offset, lastWord] of words.slice(startIndex + 1, startIndex + MAX_COMPOUND_WORDS).entries()) {
        const suffix = word.slice(prefix.length);
        if (word.startsWith(prefix) && suffix.length >= MIN_ADJACENT_LENGTH && isSameNoun([suffix], [lastWord]))
          return [...words.slice(startIndex, startIndex + offset + 1), suffix];
        prefix += lastWord;
      }
    }
  }
  return undefined;
}

/** Splits `invoiceitems` if `phrases` contains both "invoice" and "item". */
function splitByMentionedWords(word: string, phrases: string[][]): string[] | undefined {
  const mentionedWords = new Set(phrases.flat().map(singularizeWord));
  if (mentionedWords.has(singularizeWord(word))) return undefined;
  for (let index = MIN_MENTIONED_LENGTH; index <= word.length - MIN_MENTIONED_LENGTH; index++) {
    const [prefix, suffix] = [word.slice(0, index), word.slice(index)];
    if (mentionedWords.has(prefix) && mentionedWords.has(singularizeWord(suffix)) && !getVerbKind(prefix))
      return [prefix, suffix];
  }
  return undefined;
}
