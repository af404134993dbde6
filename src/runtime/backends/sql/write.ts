import { randomUUID } from "node:crypto";
import { getOwnProperty, type Json, type JsonObject } from "../../../json/values.js";
import { createArgumentError } from "../../arguments/argument-error.js";
import type { OperationInputs } from "../../backend.js";
import { ToolError } from "../../errors.js";
import type { Dependent, ReverseForeignKey, WriteAction } from "./bindings.js";
import { BASE64_PREFIX, isPrintable, parseBase64 } from "./bytes.js";
import { RejectedWriteError, type RowWrite } from "./constraints.js";
import { DatabaseError, type QueryResult } from "./driver.js";
import { type Fragment, joinFragments, quoteQualifiedName, sql } from "./fragment.js";
import { assertStillHidden, restoreHiddenValues } from "./hidden-values.js";
import { assertWritable, enforceRowOwnership } from "./row-ownership.js";
import { shouldGenerateUuid } from "./schema.js";
import type { ColumnValues, QueryScope, TableClient } from "./table-client.js";

// Each write operation runs in a single transaction, which is rolled back on any error.

export async function executeInsert(
  table: TableClient,
  action: WriteAction,
  inputs: OperationInputs,
): Promise<JsonObject> {
  const body = (inputs.body ?? {}) as OperationInputs;
  const row = await insertRow({ table, values: bindFieldInputs(table, body), argumentPrefix: "" });
  return { ...row, ...(await writeRelatedRows(action, body, row, table.scope)) };
}

export async function executeUpdate(
  table: TableClient,
  action: WriteAction,
  inputs: OperationInputs,
): Promise<JsonObject> {
  const body = (inputs.body ?? {}) as OperationInputs;
  if (Object.keys(body).length === 0) throw createArgumentError("", "must include at least one field to update");
  const { quoteIdentifier, conflictClause } = table.driver;
  const key = table.bindKey(inputs);
  const previousRow = await table.fetchRow(key, { shouldLock: true });
  const fields = restoreHiddenValues(table, body, previousRow);
  const values = bindFieldInputs(table, fields);
  assertNotMistakenForBase64(table, fields, previousRow);
  // Check before writing, because some storage engines cannot roll back.
  assertStillHidden(table, previousRow, { ...previousRow, ...(fields as JsonObject) });
  await enforceRowOwnership(table, values, previousRow);
  if (values.size > 0) {
    const assignments = [...values].map(([{ name }, value]) => sql`${quoteIdentifier(name)} = ${value}`);
    const statement = sql`UPDATE${conflictClause} ${table.quotedName} SET ${joinFragments(assignments, ", ")}${table.buildWhere(table.buildEqualities(key))}`;
    const { changedRowCount } = await runWriteStatement(statement, { table, values, previousRow, argumentPrefix: "" });
    if (changedRowCount === 0)
      throw new ToolError(`A policy or trigger of ${table.id} skipped the update. Nothing was changed.`);
  }
  const changedRows = await writeRelatedRows(action, body, previousRow, table.scope);
  return { ...(await table.fetchRow(key)), ...changedRows };
}

/** Fails if other rows reference the row, even if the foreign key has an ON DELETE action. */
export async function executeDelete(
  table: TableClient,
  dependents: Dependent[],
  inputs: OperationInputs,
): Promise<JsonObject> {
  const key = table.bindKey(inputs);
  assertWritable(table);
  const row = await table.fetchRow(key, { shouldLock: true });
  await assertUnreferenced(table, key, dependents);
  const counters = await listCascadeCounters(table, dependents);
  const statement = sql`SELECT ${joinFragments(counters, " + ")}`;
  const countChanges = async (): Promise<number> =>
    counters.length > 0 ? Number((await table.scope.runStatement(statement)).rows[0]?.[0] ?? 0) : 0;
  const expectedChangeCount = (await countChanges()) + Number(dependents.some(({ table: id }) => id === table.id));
  await deleteRow(table, key);
  if ((await countChanges()) > expectedChangeCount)
    throw new ToolError(`Rows hidden by row-level security reference this row of ${table.id}. Nothing was deleted.`);
  return { deleted: row };
}

async function assertUnreferenced(table: TableClient, key: ColumnValues, dependents: Dependent[]): Promise<void> {
  const { id, definition, driver, scope } = table;
  const buildJoinConditions = (columns: string[], references: string[]): string[] =>
    table
      .formatReferences(references)
      .map((reference, index) => `d.${driver.quoteIdentifier(columns[index] as string)} = ${reference}`);
  const referrers: JsonObject[] = [];
  for (const dependent of dependents) {
    const conditions = [...table.buildEqualities(key), ...buildJoinConditions(dependent.columns, dependent.references)];
    // A self-reference does not block the deletion.
    if (dependent.table === id)
      conditions.push(`NOT (${buildJoinConditions(definition.key, definition.key).join(" AND ")})`);
    const fromList = `${table.quotedName}, ${quoteQualifiedName(dependent, driver.quoteIdentifier)} d`;
    const { rows } = await scope.runStatement(sql`SELECT COUNT(*) FROM ${fromList}${table.buildWhere(conditions)}`);
    const rowCount = rows[0]?.[0] ?? 0;
    if (Number(rowCount) > 0) referrers.push({ table: dependent.table, columns: dependent.columns, rows: rowCount });
  }
  if (referrers.length === 0) return;
  const hint = "Delete or update the rows in referred_to_by first. Nothing was deleted.";
  throw new ToolError(`Other rows reference this row of ${id}. ${hint}`, { referred_to_by: referrers });
}

/** Returns counters that detect cascades to rows that row-level security hides from the reference count. */
async function listCascadeCounters({ id, driver, scope }: TableClient, dependents: Dependent[]): Promise<Fragment[]> {
  if (!driver.buildChangedRowCounter) return [];
  const counters: Fragment[] = [];
  for (const [tableId, dependent] of new Map(dependents.map((dependent) => [dependent.table, dependent])))
    if (tableId === id || (await driver.hasRowSecurity?.(dependent, scope.runStatement)))
      counters.push(driver.buildChangedRowCounter(dependent));
  return counters;
}

/** A policy or trigger can skip the row without raising an error. */
async function deleteRow(table: TableClient, key: ColumnValues): Promise<void> {
  const statement = sql`DELETE FROM ${table.quotedName}${table.buildWhere(table.buildEqualities(key))}`;
  const { changedRowCount } = await table.scope.runStatement(statement);
  if (changedRowCount === 0)
    throw new ToolError(`A policy or trigger of ${table.id} skipped the deletion. Nothing was deleted.`);
}

/** A word such as "Home" is also valid base64, and would overwrite the text in a BLOB with three unrelated bytes. */
function assertNotMistakenForBase64({ definition }: TableClient, fields: OperationInputs, storedRow: JsonObject): void {
  for (const { name, kind } of definition.columns) {
    const [input, storedValue] = [getOwnProperty(fields, name), storedRow[name]];
    if (kind !== "binary" || typeof input !== "string" || typeof storedValue !== "string" || storedValue === "")
      continue;
    const bytes = /^[A-Za-z]+\d*$/.test(input) ? parseBase64(input) : undefined;
    if (bytes && !isPrintable(bytes) && isPrintable(parseBase64(storedValue) ?? Buffer.from(storedValue)))
      throw createArgumentError(
        name,
        `contains text but expects base64. Encode the text, or prefix binary data with ${BASE64_PREFIX} to confirm`,
      );
  }
}

function bindFieldInputs(table: TableClient, fields: OperationInputs, argumentPrefix = ""): ColumnValues {
  const inputColumns = table.definition.columns.filter(({ name }) => getOwnProperty(fields, name) !== undefined);
  return new Map(
    inputColumns.map((column) => [column, table.bindInput(column, fields[column.name], argumentPrefix + column.name)]),
  );
}

async function insertRow(rowWrite: RowWrite): Promise<JsonObject> {
  const { table, values } = rowWrite;
  const { quoteIdentifier, conflictClause, defaultValuesClause, hasReturning } = table.driver;
  await enforceRowOwnership(table, values);
  for (const column of table.keyColumns) {
    if (!values.has(column) && shouldGenerateUuid(column, table.definition))
      values.set(column, table.bindInput(column, randomUUID()));
  }
  const columnList = [...values.keys()].map(({ name }) => quoteIdentifier(name)).join(", ");
  const valuesClause =
    values.size > 0 ? sql`(${columnList}) VALUES (${joinFragments([...values.values()], ", ")})` : defaultValuesClause;
  const keyList = table.definition.key.map(quoteIdentifier).join(", ");
  const returningClause = hasReturning && keyList ? ` RETURNING ${keyList}` : "";
  const statement = sql`INSERT${conflictClause} INTO ${table.quotedName} ${valuesClause}${returningClause}`;
  const { rows, insertId = null } = await runWriteStatement(statement, rowWrite);
  if (table.keyColumns.length === 0) return { inserted: true };
  // Fetch the row again to include values set by defaults and triggers.
  const key = table.keyColumns.map((column, index) => {
    const insertedValue = rows[0] || column.isSerial ? undefined : values.get(column);
    return [column, insertedValue ?? table.bindCell(column, rows[0]?.[index] ?? insertId)] as const;
  });
  return table.fetchRow(new Map(key));
}

/** Inserts the child and junction rows that `body` adds, and deletes the junction rows that it removes. */
async function writeRelatedRows(
  action: WriteAction,
  body: OperationInputs,
  parent: JsonObject,
  scope: QueryScope,
): Promise<JsonObject> {
  const changedRows: Record<string, Json[]> = {};
  async function writeRelations(fields: Record<string, ReverseForeignKey>, writeRow: typeof insertRow): Promise<void> {
    for (const [field, { table: tableId, columns, references }] of Object.entries(fields)) {
      for (const [index, element] of ((getOwnProperty(body, field) ?? []) as OperationInputs[]).entries()) {
        const table = scope.getTable(tableId);
        const argumentPrefix = `${field}.${index}.`;
        const fieldValues = bindFieldInputs(table, element, argumentPrefix);
        const values = new Map([...fieldValues, ...table.bindRow(columns, parent, references)]);
        changedRows[field] ??= [];
        changedRows[field].push(await writeRow({ table, values, argumentPrefix, inheritedColumns: columns }));
      }
    }
  }
  await writeRelations(action.removed, deleteLinkRow);
  await writeRelations(action.added, insertRow);
  return changedRows;
}

async function deleteLinkRow({ table, values: linkKey }: RowWrite): Promise<JsonObject> {
  assertWritable(table);
  const row = await table.fetchRow(linkKey, { shouldLock: true });
  await deleteRow(table, linkKey);
  return row;
}

function runWriteStatement(statement: Fragment, rowWrite: RowWrite): Promise<QueryResult> {
  return rowWrite.table.scope.runStatement(statement).catch((error) => {
    const isRejected = error instanceof DatabaseError && /^(unique|foreign_key|not_null|check|value)$/.test(error.kind);
    throw isRejected ? new RejectedWriteError(error, rowWrite) : error;
  });
}
