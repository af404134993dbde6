import anyAscii from "any-ascii";

const NON_LATIN_WORD_PATTERN = /(?:[^\P{L}\p{Script=Latin}]\p{M}*)+/gu;

/** Transliterates the non-Latin words in `name`, because tool and argument names must be ASCII. */
export function romanizeName(name: string): string {
  return name.replace(NON_LATIN_WORD_PATTERN, (word) => `_${anyAscii(word).replace(/\W/g, "").toLowerCase()}_`);
}
