import { stemmer } from "stemmer";
import { memoize } from "../../cache/memoize.js";
import { STOP_WORDS } from "../../language/query-words.js";
import { splitWords } from "../../language/words.js";

const getStem = memoize(stemmer);
const CJK_PATTERN = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]+/gu;

/** Splits `text` into stemmed search terms. CJK text has no word separators, so it becomes overlapping bigrams. */
export function extractTerms(text: string): string[] {
  const bigrams = (text.match(CJK_PATTERN) ?? []).flatMap((sequence) => {
    const characters = [...sequence];
    return characters.length === 1
      ? characters
      : characters.slice(1).map((character, index) => characters[index] + character);
  });
  const words = splitWords(text.normalize("NFKD").replace(CJK_PATTERN, " ").replace(/\p{M}/gu, ""));
  return [...words.filter((word) => !STOP_WORDS.has(word)).map(getStem), ...bigrams];
}

/** Returns the singular of the last word of `text`. A stem is too coarse: "dependents" and "dependencies" share one. */
export function getHeadNoun(text: string): string | undefined {
  return splitWords(text)
    .findLast((word) => !STOP_WORDS.has(word))
    ?.replace(/(?<=ss|us|ch|sh|x)es$|(?<![su])s$/, "")
    .replace(/ie$/, "y");
}
