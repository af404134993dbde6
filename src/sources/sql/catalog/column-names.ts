import { KEY_SUFFIX_WORD_PATTERN, NON_ID_WORD_PATTERN } from "../../../language/column-names.js";
import { splitNormalizedWords } from "../../../language/nouns.js";
import { splitWords } from "../../../language/words.js";
import type { Column } from "../../../runtime/backends/sql/index.js";
import { romanizeName } from "../../../text/romanize.js";
import type { IntrospectedTable } from "../schema.js";

const MIN_PREFIXED_COLUMN_COUNT = 3;
const MIN_PREFIXED_COLUMN_RATIO = 0.5;

export function getSnakeCaseName({ name }: Pick<Column, "name">): string {
  return splitWords(name).join("_");
}

/** Returns true if any of `patterns` matches the snake_case name of `column`. */
export function matchesName(column: Column, ...patterns: RegExp[]): boolean {
  const name = getSnakeCaseName(column);
  return patterns.some((pattern) => pattern.test(name));
}

/** Also splits an attached "id" suffix: `hostid` becomes ["host", "id"]. */
function splitColumnName(columnName: string): string[] {
  return splitNormalizedWords(romanizeName(columnName)).flatMap((word) =>
    /^[a-z0-9]{3,}id$/.test(word) && !NON_ID_WORD_PATTERN.test(word) ? [word.slice(0, -2), "id"] : word,
  );
}

export function hasIdSuffix({ name }: Column): boolean {
  return splitColumnName(name).at(-1) === "id";
}

/** Returns the words of `columnName` without a key suffix: `original_language_id` becomes ["original", "language"]. */
export function getColumnStem(columnName: string): string[] {
  const words = splitColumnName(columnName);
  return KEY_SUFFIX_WORD_PATTERN.test(words.at(-1) ?? "") ? words.slice(0, -1) : words;
}

/** Removes the first of `words` if most of the table's columns share it, as in `rev_id` and `rev_page`. */
export function stripColumnPrefix(words: string[], { columns }: IntrospectedTable): string[] {
  if (words.length < 2) return words;
  const matchCount = columns.filter(({ name }) => splitNormalizedWords(name)[0] === words[0]).length;
  const isPrefix = matchCount >= MIN_PREFIXED_COLUMN_COUNT && matchCount > MIN_PREFIXED_COLUMN_RATIO * columns.length;
  return isPrefix ? words.slice(1) : words;
}
