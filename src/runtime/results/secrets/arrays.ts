import { isJsonObject, type Json, type JsonObject } from "../../../json/values.js";
import { COLUMNS_KEY_PATTERN } from "../../../language/secret-context.js";
import { isSecretName } from "../../../secrets/field-names.js";

const PAIR_COLUMN_NAMES = ["name", "value"];

function parseColumnNames(value: Json | undefined): string[] | undefined {
  if (!Array.isArray(value)) return undefined;
  const names = value.map((column) => (isJsonObject(column) ? column.name : column));
  return names.every((name) => typeof name === "string") ? names : undefined;
}

/** Returns the column names in an object such as `{columns: ["id"], rows: [[1]]}`, or an empty array. */
export function findColumnNames(object: JsonObject): string[] {
  const key = Object.keys(object).find((candidate) => COLUMNS_KEY_PATTERN.test(candidate));
  return (key === undefined ? undefined : parseColumnNames(object[key])) ?? [];
}

/**
 * For an array of rows, returns a function that maps a row index to its cell names, taken from `columnNames` or a
 * header row. Two-cell rows default to name-value pairs, as in a list of HTTP headers.
 */
export function createRowNameResolver(
  array: Json[],
  columnNames: string[] = [],
): ((index: number) => string[] | undefined) | undefined {
  const [firstRow] = array;
  if (!Array.isArray(firstRow)) return undefined;
  if (columnNames.length === firstRow.length) return () => columnNames;
  const header = parseColumnNames(firstRow);
  const isHeader = header?.every((name) => /^[A-Za-z][A-Za-z _-]*$/.test(name));
  if (firstRow.length !== 2) return header && ((index) => (index > 0 ? header : undefined));
  const hasSecretColumn = isHeader && header?.some(isSecretName) && !isSecretName(header[0] as string);
  return (index) => (hasSecretColumn ? (index > 0 ? header : undefined) : PAIR_COLUMN_NAMES);
}
