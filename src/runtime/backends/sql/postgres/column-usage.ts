import { DatabaseError, type Session } from "../driver.js";
import { quoteQualifiedName } from "../fragment.js";
import { canExpandColumns, containsQualifiedName, prependCtes } from "../query-text.js";
import type { Column, Table } from "../schema.js";
import { POSTGRES_INFO } from "./info.js";

const { quoteIdentifier } = POSTGRES_INFO;
/** If a query contains none of these constructs, `TOKEN_PATTERN` tokenizes it as PostgreSQL does. */
const COMPLEX_SYNTAX_PATTERN = /[\\$]|--|\/\*|u&|\w{60}|\P{ASCII}{15}/iu;
const TOKEN_PATTERN = /'[^']*'|"(?:[^"]|"")*"|[\w\P{ASCII}]+|\S/gu;
/** Reserved words and punctuation that can follow a table name and cannot be an alias. */
const TABLE_TERMINATOR_PATTERN =
  /^(where|join|inner|left|right|full|cross|on|using|group|order|having|limit|offset|fetch|union|except|intersect|[,)]|)$/;

/**
 * Uses the planner, because whole-row references and column alias lists can read a column without naming it. Each of
 * `columns` is replaced with an expression that fails during planning, which happens only if `query` uses it.
 */
export async function canReadUnnamedColumns(
  session: Session,
  query: string,
  table: Table,
  columns: Column[],
): Promise<boolean> {
  if (hasOnlyExplicitColumns(query, table)) return false;
  if (containsQualifiedName(query, table.name)) return true;
  const selectExpressions = table.columns.map((column) => {
    const name = quoteIdentifier(column.name);
    return columns.includes(column) ? `CASE WHEN 1 / 0 = 0 THEN ${name} END AS ${name}` : name;
  });
  const cte = `${quoteIdentifier(table.name)} AS NOT MATERIALIZED (SELECT ${selectExpressions.join(", ")} FROM ${quoteQualifiedName(table, quoteIdentifier)})`;
  await session.runStatement({ text: "SAVEPOINT planning" });
  try {
    await session.runStatement({ text: `EXPLAIN ${prependCtes([cte], [query]).join("")}`, values: [] });
    return false;
  } catch (error) {
    if (!(error instanceof DatabaseError)) throw error;
    await session.runStatement({ text: "ROLLBACK TO planning" });
    return true;
  }
}

/**
 * Returns true if the table and its aliases occur only after FROM or JOIN, or as column qualifiers. This also covers
 * queries that the planner check cannot handle: schema-qualified names and GROUP BY on a primary key.
 */
export function hasOnlyExplicitColumns(query: string, { name, columns }: Pick<Table, "name" | "columns">): boolean {
  if (COMPLEX_SYNTAX_PATTERN.test(query) || canExpandColumns(query)) return false;
  const tokens = query.toLowerCase().match(TOKEN_PATTERN) ?? [];
  const getName = (index: number): string => tokens[index]?.replace(/^"|"$/g, "").replaceAll('""', '"') ?? "";
  const rowNames = new Set([name.toLowerCase()]);
  const declarationIndexes = new Set<number>();
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    // A parenthesized join can have its own alias.
    if (token === "join" && depth > 0) return false;
    const keywordIndex = index - (tokens[index - 1] === "." ? 3 : 1);
    const isAfterFrom = /^(from|join)$/.test(tokens[keywordIndex] ?? "") && tokens[keywordIndex - 1] !== "distinct";
    if (getName(index) !== name.toLowerCase() || !isAfterFrom || tokens[index + 1] === ".") continue;
    declarationIndexes.add(index);
    if (TABLE_TERMINATOR_PATTERN.test(tokens[index + 1] ?? "")) continue;
    const aliasIndex = index + (tokens[index + 1] === "as" ? 2 : 1);
    if (!/^["\w]/.test(tokens[aliasIndex] ?? "") || !TABLE_TERMINATOR_PATTERN.test(tokens[aliasIndex + 1] ?? ""))
      return false;
    declarationIndexes.add(aliasIndex);
    rowNames.add(getName(aliasIndex));
  }
  // `row.f` can also call the function `f` on the entire row, so the name after the dot must be a column.
  const isColumnQualifier = (index: number): boolean =>
    tokens[index + 1] === "." && columns.some((column) => column.name.toLowerCase() === getName(index + 2));
  return tokens.every(
    (_, index) => !rowNames.has(getName(index)) || declarationIndexes.has(index) || isColumnQualifier(index),
  );
}
