import type { Table } from "./schema.js";

// A restricted grammar that all dialects parse identically: no comments, escapes, functions, expressions, subqueries or
// column aliases.
const NAME_PATTERN = '(?:[a-z_]\\w*|"\\w+"|`\\w+`)';
const COLUMN_PATTERN = `(?:${NAME_PATTERN}\\.)?${NAME_PATTERN}`;
const LITERAL_PATTERN = String.raw`(?:-?\d+(?:\.\d+)?|'[^'\\]*'|true|false)`;
const COMPARISON_PATTERN = String.raw`(?:\s*(?:[<>!]?=|<>?|>)\s*|\s+(?:not\s+)?i?like\s+)${LITERAL_PATTERN}`;
const IN_LIST_PATTERN = String.raw`\s+(?:not\s+)?in\s*\(\s*${LITERAL_PATTERN}(?:\s*,\s*${LITERAL_PATTERN})*\s*\)`;
const PREDICATE_PATTERN = String.raw`${COMPARISON_PATTERN}|${IN_LIST_PATTERN}|\s+is\s+(?:not\s+)?null|\s+between\s+${LITERAL_PATTERN}\s+and\s+${LITERAL_PATTERN}`;
const CONDITION_PATTERN = `${COLUMN_PATTERN}(?:${PREDICATE_PATTERN})`;
const SELECT_ITEM_PATTERN = String.raw`(?:${NAME_PATTERN}\.)?(?:${NAME_PATTERN}|\*)`;
const ORDER_TERM_PATTERN = String.raw`${COLUMN_PATTERN}(?:\s+(?:asc|desc))?`;
const SIMPLE_QUERY_PATTERN = new RegExp(
  [
    String.raw`^\s*select\s+${SELECT_ITEM_PATTERN}(?:\s*,\s*${SELECT_ITEM_PATTERN})*`,
    String.raw`\s+from\s+(?<source>${NAME_PATTERN})(?:\s+(?:as\s+)?(?<alias>${NAME_PATTERN}))??`,
    String.raw`(?<clauses>(?:\s+where\s+${CONDITION_PATTERN}(?:\s+(?:and|or)\s+${CONDITION_PATTERN})*)?`,
    String.raw`(?:\s+order\s+by\s+${ORDER_TERM_PATTERN}(?:\s*,\s*${ORDER_TERM_PATTERN})*)?)`,
    String.raw`(?:\s+limit\s+\d+(?:\s+offset\s+\d+)?)?\s*$`,
  ].join(""),
  "i",
);
const KEYWORD_PATTERN = /^(where|and|or|not|i?like|in|is|null|between|true|false|order|by|asc|desc)$/;
const CLAUSE_TOKEN_PATTERN = new RegExp(
  String.raw`'[^']*'|\b\d+|${NAME_PATTERN}\.\*|(?:${NAME_PATTERN}\.)?(${NAME_PATTERN})`,
  "gi",
);

/**
 * Returns the lowercase names of the columns in WHERE and ORDER BY if `query` selects only unmodified columns of
 * `table`. Returns undefined for any other query.
 */
export function findSimpleQueryOperands(query: string, table: Table): string[] | undefined {
  const { source, alias, clauses = "" } = SIMPLE_QUERY_PATTERN.exec(query)?.groups ?? {};
  if (source === undefined || unquoteName(source) !== table.name.toLowerCase()) return undefined;
  const columnNames = table.columns.map(({ name }) => name.toLowerCase());
  const listNames = (text: string): string[] =>
    [...text.matchAll(CLAUSE_TOKEN_PATTERN)].flatMap(([, name]) => (name ? unquoteName(name) : []));
  const selectedNames = listNames(query.slice(0, query.search(/\sfrom\s/i))).slice(1);
  const operands = listNames(clauses).filter((name) => columnNames.includes(name) || !KEYWORD_PATTERN.test(name));
  // In PostgreSQL, a name that is not a column may refer to the entire row or to a function applied to it.
  const rowNames = [source, alias ?? source].map(unquoteName);
  const isColumn = (name: string): boolean => columnNames.includes(name) && !rowNames.includes(name);
  return [...selectedNames, ...operands].every(isColumn) ? operands : undefined;
}

function unquoteName(name: string): string {
  return name.replace(/["`]/g, "").toLowerCase();
}
