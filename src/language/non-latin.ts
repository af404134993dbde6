const NON_LATIN_LETTERS_PATTERN = /[^\p{Script=Latin}\P{L}]+/gu;

/** The English-language heuristics do not apply to such `text`. */
export function containsNonLatinLetters(text: string): boolean {
  return text.search(NON_LATIN_LETTERS_PATTERN) >= 0;
}

export function findNonLatinRuns(text: string): string[] {
  return text.match(NON_LATIN_LETTERS_PATTERN) ?? [];
}
