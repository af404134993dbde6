import type { JsonObject } from "../../../json/values.js";
import { FALSE_COLUMN_VALUES } from "../../../language/flag-values.js";
import { type Fragment, sql } from "./fragment.js";
import { type Column, isDateColumn, SENTINEL_TIME_PREFIXES } from "./schema.js";
import type { TableClient } from "./table-client.js";

export function getDeletionMarker(table: TableClient): Column | undefined {
  const { deletionMarker } = table.definition;
  return deletionMarker === undefined ? undefined : table.getColumn(deletionMarker);
}

export function buildNotDeletedCondition(table: TableClient, marker: Column): Fragment {
  const reference = table.formatReference(marker);
  const text = table.driver.castToText(reference);
  const buildNullOrIn = (operand: Fragment, constants: string[]): Fragment =>
    sql`(${reference} IS NULL OR ${operand} IN ('${constants.join("', '")}'))`;
  if (hasSentinelTime(marker)) return buildNullOrIn(sql`SUBSTR(${text}, 1, 5)`, ["", "0", ...SENTINEL_TIME_PREFIXES]);
  if (marker.kind === "text") return buildNullOrIn(sql`LOWER(${text})`, FALSE_COLUMN_VALUES);
  if (table.driver.dynamicTypes) return [`(${reference} IS NULL OR ${reference} IN (0, '', '0', 'f', 'false'))`];
  if (marker.kind === "boolean") return [`${reference} IS NOT TRUE`];
  return [marker.kind === "integer" ? `COALESCE(${reference}, 0) = 0` : `${reference} IS NULL`];
}

function hasSentinelTime(marker: Column): boolean {
  return isDateColumn(marker) && marker.default !== undefined;
}

/** Returns the `where` value that selects soft-deleted rows. */
function getDeletedCondition(marker: Column): unknown {
  if (hasSentinelTime(marker)) return { gte: "1971-01-01", lt: "9998-01-01" };
  if (marker.kind === "boolean") return true;
  if (marker.kind === "integer") return { not_in: [0, null] };
  return marker.default === undefined ? { ne: null } : { not_in: [/\w+/.exec(marker.default)?.[0], null] };
}

export function describeExclusion(marker: Column, rowCount?: number): string {
  const { name } = marker;
  const condition = getDeletedCondition(marker);
  const rowsLabel = rowCount === undefined ? "Rows" : rowCount === 1 ? "1 row" : `${rowCount} rows`;
  return `${rowsLabel} marked as deleted by ${name} ${rowCount === 1 ? "is" : "are"} excluded. To select them, pass where: ${JSON.stringify({ [name]: condition })}.`;
}

/** Returns a note if `row`, which was read or updated by key, is soft-deleted. */
export function listDeletionNotes(table: TableClient, row: JsonObject): string[] {
  const marker = getDeletionMarker(table);
  if (!marker) return [];
  const text = String(row[marker.name] ?? "").toLowerCase();
  const isActive =
    FALSE_COLUMN_VALUES.includes(text) ||
    (hasSentinelTime(marker) && SENTINEL_TIME_PREFIXES.includes(text.slice(0, 5)));
  return isActive ? [] : [`This row is marked as deleted by ${marker.name}.`];
}
