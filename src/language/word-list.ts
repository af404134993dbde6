/**
 * A word list is a whitespace-separated string, so one list can be interpolated into another. In a list that is
 * compiled to a pattern, an entry can use regular expression syntax, and `~` is the space inside a phrase.
 */
export function parseWordList(wordList: string): string[] {
  return wordList
    .trim()
    .split(/\s+/)
    .map((entry) => entry.replaceAll("~", " "));
}

/** Parses a word list whose entries have the form `key:value`. */
export function parseWordMap(wordList: string): Map<string, string> {
  return new Map(parseWordList(wordList).map((entry) => entry.split(":") as [string, string]));
}

/** Joins `wordList` into one entry, to embed it in another list: `${groupWords("api access")}keys?`. */
export function groupWords(wordList: string): string {
  return `(${wordList.trim().split(/\s+/).join("|")})`;
}

function createCompiler(prefix: string, suffix: string): (wordList: string, flags?: "i") => RegExp {
  return (wordList, flags) => new RegExp(`${prefix}(${parseWordList(wordList).join("|")})${suffix}`, flags);
}

export const matchWholeText = createCompiler("^", "$");
export const matchSuffix = createCompiler("", "$");
export const matchSubstring = createCompiler("", "");
export const matchAnyWord = createCompiler("\\b", "\\b");
/** For space-separated words. */
export const matchLastWord = createCompiler("(^| )", "$");
/** For snake_case names. */
export const matchLastSegment = createCompiler("(^|_)", "$");

/** A missing word is tested as the empty string. */
export function hasMatch(words: readonly (string | undefined)[], pattern: RegExp): boolean {
  return words.some((word) => pattern.test(word ?? ""));
}
