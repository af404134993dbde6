import type { Scalar } from "../json/values.js";
/** Splits an identifier of any casing style into lower-case words: `getHTTPStatus_v2` returns get, http, status, v2. */
export function splitWords(text: string): string[] {
  return (
    text
      .replace(/(\p{Ll}|\d)(\p{Lu})/gu, "$1 $2")
      .replace(/(\p{Lu})(\p{Lu}(?!s(?!\p{Ll}))\p{Ll})/gu, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

export function formatTruncatedList(items: readonly Scalar[], maxCount: number): string {
  return items.slice(0, maxCount).join(", ") + (items.length > maxCount ? ` and ${items.length - maxCount} more` : "");
}

export function joinAsCamelCase(words: readonly string[]): string {
  return words.join(" ").replace(/ (.)/g, (_, letter: string) => letter.toUpperCase());
}
