import { BASE64_PREFIX } from "../bytes.js";
import type { DynamicTypes, TableReader, TypedOperand } from "../driver.js";
import { bindParameter, type Fragment, sql } from "../fragment.js";
import { type Column, isDateColumn, isNumericColumn } from "../schema.js";

export const dynamicTypes: DynamicTypes = {
  findTypedOperand,
  hasMixedTimeFormats,
  formatStorageClass: (reference) => `typeof(${reference})`,
  // The first character of an encoded cell identifies its storage class.
  encodePosition(cells, storageClasses) {
    if (cells.some((cell) => /[\0\ufffd]/.test(String(cell)))) return undefined;
    return cells.map((cell, index) => (cell === null ? null : `${String(storageClasses[index]).charAt(0)}${cell}`));
  },
  bindPositionCell(cell) {
    const text = cell.slice(1);
    if (/^i-?\d{1,19}$/.test(cell)) return bindParameter(BigInt.asIntN(64, BigInt(text)));
    if (cell.startsWith("r")) return bindParameter(Number(text));
    return bindParameter(cell.startsWith("b") ? Buffer.from(text.replace(BASE64_PREFIX, ""), "base64") : text);
  },
};

/** SQLite sorts text after all numbers and sums it as zero. */
async function findTypedOperand(table: TableReader, column: Column): Promise<TypedOperand | undefined> {
  const isTime = isDateColumn(column);
  if (column.isSerial || !(isTime || isNumericColumn(column) || column.kind === "any")) return undefined;
  const reference = table.formatReference(column);
  // The comparison succeeds only for numbers and numeric text.
  const castToNumber = (value: Fragment): Fragment =>
    sql`CASE WHEN ${value} = CAST(${value} AS NUMERIC) THEN CAST(${value} AS NUMERIC) END`;
  const convertValue = (value: Fragment): Fragment =>
    isTime ? table.normalizeOperand(column, value) : castToNumber(value);
  const selectBound = (aggregate: string): Fragment => sql`(${table.buildSelect(`${aggregate}(${reference})`)})`;
  // Values of another type sort first or last, so MIN and MAX detect them with an index.
  const mixedCondition = isTime
    ? sql`low IS NOT NULL AND (${convertValue(["low"])} IS NULL OR ${convertValue(["high"])} IS NULL)`
    : sql`typeof(high) IN ('text', 'blob')`;
  const typedValueQuery = table.buildSelect("1", [sql`${convertValue([reference])} IS NOT NULL`]);
  const boundsQuery = sql`SELECT ${isTime ? selectBound("MIN") : "NULL"} AS low, ${selectBound("MAX")} AS high LIMIT 1`;
  const statement = sql`SELECT EXISTS (${typedValueQuery}) FROM (${boundsQuery}) WHERE ${mixedCondition}`;
  const hasTypedValue = (await table.scope.runStatement(statement)).rows[0]?.[0];
  if (hasTypedValue === undefined || (!hasTypedValue && column.kind === "any")) return undefined;
  const qualifiedName = `${table.id}.${column.name}`;
  if (isTime && !hasTypedValue) {
    const note = `${qualifiedName} has a time format that SQLite cannot parse, so ranges and periods match no row.`;
    return { expression: sql`NULLIF(${reference}, '')`, note };
  }
  return {
    expression: isTime ? sql`iif(${convertValue([reference])} IS NULL, NULL, ${reference})` : castToNumber([reference]),
    note: `Values of ${qualifiedName} that are not ${isTime ? "times" : "numbers"}, such as empty strings, are treated as NULL in ranges, sorting and aggregates.`,
  };
}

async function hasMixedTimeFormats(table: TableReader, column: Column): Promise<boolean> {
  if (!isDateColumn(column)) return false;
  const reference = table.formatReference(column);
  const zoneSql = `iif(${reference} GLOB '*[+-][0-9][0-9]:[0-9][0-9]', substr(${reference}, -6), '')`;
  // Ignore date-only values, which sort correctly against any text format.
  const formatSql = `iif(typeof(${reference}) = 'text', NULLIF(substr(${reference}, 11, 1) || ${zoneSql}, ''), abs(${reference}) > 99999999999)`;
  return table.hasRows([sql`${formatSql} <> (${table.buildSelect(formatSql, [`${formatSql} IS NOT NULL`])} LIMIT 1)`]);
}
