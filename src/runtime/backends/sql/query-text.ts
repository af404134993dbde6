import { type Fragment, sql } from "./fragment.js";

// These checks skip tokenizing and also match inside strings and comments, so no quoting rule can hide a name.

/** PostgreSQL truncates identifiers to this length. */
const MAX_IDENTIFIER_BYTES = 63;

/** Returns true if `name` occurs in `query` as a whole word, regardless of case and quoting. */
export function containsName(query: string, name: string): boolean {
  // Allow a preceding digit, such as the version in a MySQL conditional comment.
  return new RegExp(`(?<![a-z_])${createNamePattern(name)}`, "i").test(query);
}

/** Returns true if `name` may follow a schema qualifier. A comment after a dot counts, because it could hide `name`. */
export function containsQualifiedName(query: string, name: string): boolean {
  return new RegExp(`\\.\\s*(/\\*|\\*/|--|#|["'\`[]?${createNamePattern(name)})`, "i").test(query);
}

/** Replaces `schema.name` with `name` in `text`, except inside string literals. */
export function removeSchema(text: string, schema: string, name: string): string {
  const qualifier = `(?<![\\w.])["\`]?${createNamePattern(schema)}["\`]?\\.(?=["\`]?${createNamePattern(name)})`;
  return text.replace(new RegExp(`('[^']*')|${qualifier}`, "gi"), "$1");
}

/** Returns true if `query` may select columns without naming them. Whole-row references are not detected. */
export function canExpandColumns(query: string): boolean {
  return /\*(?!\s*[()\d])/.test(query) || containsName(query, "natural") || containsName(query, "table");
}

/** Returns true if WITH may occur after the start of `query`. */
export function containsNestedCte(query: string): boolean {
  return /(?<![a-z_])with(?![\w$]|\s+(rollup|ties|ordinality)\s*(\)|$|\s(order|limit|having)\b)|\s+time\s+zone\b)/i.test(
    removeLeadingComments(query).replace(/^with\b/i, ""),
  );
}

/** Splits `text` into the EXPLAIN keyword with its options, and the query. `explainPrefix` is empty without EXPLAIN. */
export function splitExplain(text: string): { explainPrefix: string; query: string } {
  const statement = removeLeadingComments(text);
  const [explainPrefix = ""] =
    /^explain\b(\s*\((?!\s*(select|with|values|table)\b)[\w\s,]+\)|\s+(query\s+plan|analy[sz]e|verbose|extended|partitions|format\s*=\s*\w+)\b)*/i.exec(
      statement,
    ) ?? [];
  return { explainPrefix, query: explainPrefix ? statement.slice(explainPrefix.length) : text };
}

/** Inserts `ctes` as the first common table expressions of the query. */
export function prependCtes(ctes: Fragment, [firstSegment, ...remainingSegments]: Fragment): Fragment {
  const text = removeLeadingComments(String(firstSegment));
  const [withKeyword] = /^with\b(\s+recursive\b)?/i.exec(text) ?? [];
  return withKeyword
    ? sql`${withKeyword} ${ctes}, ${text.slice(withKeyword.length)}${remainingSegments}`
    : sql`WITH ${ctes} ${text}${remainingSegments}`;
}

function removeLeadingComments(text: string): string {
  return text.replace(/^(?:\s|--[^\n]*\n|\/\*[\s\S]*?\*\/)*/, "");
}

function createNamePattern(name: string): string {
  const escapedName = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/["'`]/g, "$&+");
  return Buffer.byteLength(name) > MAX_IDENTIFIER_BYTES - 4 ? escapedName : `${escapedName}(?!\\w)`;
}

export function removeTerminator(text: string): string {
  return text.trimEnd().replace(/;(\s*--[^\n'"`]*)?$/, "");
}
