import {
  getOwnProperty,
  type Json,
  type JsonObject,
  mapValues,
  omitIfEmpty,
  omitUndefined,
} from "../../../json/values.js";
import { formatSuggestion } from "../../../text/suggestion.js";
import { createArgumentError } from "../../arguments/argument-error.js";
import type { OperationInputs } from "../../backend.js";
import type { Column, DatabaseContents, Table } from "./schema.js";

/** Describes the tables in `inputs.tables` in detail. Without that argument, summarizes every table. */
export function describeTables({ tables }: DatabaseContents, inputs: OperationInputs): Json[] {
  const requestedNames = (inputs.tables ?? []) as string[];
  const tableIds = Object.keys(tables);
  if (requestedNames.length === 0)
    return Object.entries(tables).map(([tableId, table]) => summarizeTable(tableId, table));
  return requestedNames.map((name) => {
    const tableId = getOwnProperty(tables, name)
      ? name
      : tableIds.find((candidateId) => candidateId.toLowerCase() === name.toLowerCase());
    if (tableId !== undefined) return describeTable(tableId, tables[tableId] as Table);
    const reason = `contains the unknown table ${name.slice(0, 100)}.${formatSuggestion(name, tableIds)}`;
    throw createArgumentError("tables", reason.replace(/[.?]$/, ""));
  });
}

function summarizeTable(tableId: string, { isView, comment, columns, foreignKeys, deletionMarker }: Table): JsonObject {
  return omitEmptyFields({
    table: tableId,
    is_view: isView,
    comment,
    soft_deleted_by: deletionMarker,
    columns: columns.map(({ name }) => name),
    references: foreignKeys.map(({ columns: sourceColumns, table, references, origin }) => {
      return `${sourceColumns.join(", ")} -> ${table}(${references.join(", ")})${origin === "inferred" ? ", inferred from names" : ""}`;
    }),
  });
}

function describeTable(tableId: string, table: Table): JsonObject {
  const { columns, key, uniqueKeys, indexes, checks } = table;
  const details = { columns: columns.map(formatColumnDefinition), key, unique: uniqueKeys, indexes, checks };
  return omitEmptyFields({ ...summarizeTable(tableId, table), ...details });
}

function formatColumnDefinition(column: Column): string {
  const clauses = [
    `${column.name} ${column.type}`,
    !column.isNullable && "NOT NULL",
    column.default !== undefined && `DEFAULT ${column.default}`,
    (column.isGenerated || column.isSerial) && "GENERATED",
    column.values && !column.type.startsWith("enum(") && `IN (${column.values.join(", ")})`,
    column.comment && `-- ${column.comment}`,
  ];
  return clauses.filter(Boolean).join(" ");
}

function omitEmptyFields(fields: Record<string, Json | undefined>): JsonObject {
  return omitUndefined(mapValues(fields, omitIfEmpty)) as JsonObject;
}
