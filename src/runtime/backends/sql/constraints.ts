import { type JsonObject, omitIfEmpty, omitUndefined } from "../../../json/values.js";
import { ToolError } from "../../errors.js";
import type { DatabaseError } from "./driver.js";
import { convertDatabaseError } from "./errors.js";
import { isNull, joinFragments, sql } from "./fragment.js";
import type { ColumnValues, TableClient } from "./table-client.js";

const ROLLBACK_NOTE = "Nothing was changed.";

export interface RowWrite {
  table: TableClient;
  values: ColumnValues;
  /** The prefix of this row's argument paths, such as `lines.0.`. */
  argumentPrefix: string;
  /** Set for updates only. */
  previousRow?: JsonObject;
  /** The foreign key columns that a child row inherits from its parent. */
  inheritedColumns?: string[];
}

/** Thrown when the database rejects a row because of a constraint or an invalid value. */
export class RejectedWriteError extends Error {
  constructor(
    readonly databaseError: DatabaseError,
    readonly rowWrite: RowWrite,
  ) {
    super(databaseError.message);
  }
}

/** Queries after the rollback for the values that violated a constraint, because database errors often omit them. */
export async function explainRejection({ databaseError, rowWrite }: RejectedWriteError): Promise<ToolError> {
  const { kind } = databaseError;
  const explainError = kind === "unique" ? explainDuplicate : kind === "foreign_key" ? explainMissingParent : undefined;
  const explainedError = await explainError?.(rowWrite);
  if (explainedError) return explainedError;
  const { message, details } = convertDatabaseError(databaseError, "undone");
  const row = rowWrite.argumentPrefix.slice(0, -1) || undefined;
  const rules = kind === "check" ? omitIfEmpty(rowWrite.table.definition.checks) : undefined;
  return new ToolError(message, omitUndefined({ ...details, row, rules }) as JsonObject);
}

async function explainDuplicate(rowWrite: RowWrite): Promise<ToolError | undefined> {
  const { table, argumentPrefix, previousRow } = rowWrite;
  const { key, uniqueKeys } = table.definition;
  if (key.length === 0) return undefined;
  for (const columnNames of [key, ...uniqueKeys]) {
    const keyValues = getWrittenValues(rowWrite, columnNames);
    if (!keyValues) continue;
    const conditions = table.buildEqualities(keyValues);
    if (previousRow)
      conditions.push(sql`NOT (${joinFragments(table.buildEqualities(table.bindRow(key, previousRow)), " AND ")})`);
    const [row] = await table.selectRows(table.formatSelectList(table.keyColumns), conditions, " LIMIT 1");
    if (!row) continue;
    const locationSuffix = argumentPrefix ? ` in ${argumentPrefix.slice(0, -1)}` : "";
    const cause = `Duplicate ${columnNames.join(" and ")}${locationSuffix}: another row of ${table.id} has the same value.`;
    const hint = "Use a different value, or the row identified by the existing field.";
    return new ToolError(`${cause} ${hint} ${ROLLBACK_NOTE}`, { existing: table.createRecord(table.keyColumns, row) });
  }
  return undefined;
}

async function explainMissingParent(rowWrite: RowWrite): Promise<ToolError | undefined> {
  const { table, argumentPrefix, inheritedColumns } = rowWrite;
  for (const foreignKey of table.definition.foreignKeys) {
    const { columns, references, origin } = foreignKey;
    const values = origin ? undefined : getWrittenValues(rowWrite, columns);
    if (!values || (await table.hasParentRow(foreignKey, [...values.values()]))) continue;
    // The rollback also removed a newly inserted parent row, so its absence is not the cause.
    if (columns.every((name) => inheritedColumns?.includes(name))) continue;
    const cause = `${columns.map((name) => argumentPrefix + name).join(" and ")} matches no row of ${foreignKey.table}.`;
    const hint = `Look up a valid ${references.join(" and ")} in that table, or create that row first.`;
    return new ToolError(`${cause} ${hint} ${ROLLBACK_NOTE}`);
  }
  return undefined;
}

/** Returns undefined if the write sets none of `columnNames`, or if any of their values is NULL or unknown. */
function getWrittenValues({ table, values, previousRow }: RowWrite, columnNames: string[]): ColumnValues | undefined {
  const previousValues = previousRow && table.bindRow(columnNames, previousRow);
  const columns = table.getColumns(columnNames);
  const entries = columns.flatMap((column) => {
    const value = values.get(column) ?? previousValues?.get(column);
    return value && !isNull(value) ? [[column, value] as const] : [];
  });
  const isModified = columns.some((column) => values.has(column));
  return isModified && entries.length === columnNames.length ? new Map(entries) : undefined;
}
