import { isEmpty, type JsonObject } from "../../../json/values.js";
import type { RowOwner } from "../../../model/identity.js";
import { createClaimMismatchError } from "../../arguments/injected-inputs.js";
import { type Caller, requireClaim } from "../../caller.js";
import { CallRejectedError, ToolError } from "../../errors.js";
import { bindParameter, type Fragment, getParameters, isNull, sql } from "./fragment.js";
import type { ColumnValues, RowOwnership, TableClient } from "./table-client.js";

export function createRowOwnership(table: TableClient, ownerRule: RowOwner, caller: Caller | undefined): RowOwnership {
  const values: ColumnValues = new Map(
    Object.entries(ownerRule.columns ?? {}).map(([name, claim]) => {
      const column = table.getColumn(name);
      return [column, table.bindInput(column, requireClaim(caller, claim), `Your claim ${claim}`)];
    }),
  );
  const parentConditions = (ownerRule.parents ?? []).map(({ columns, table: parentId, references }) => {
    const parent = table.scope.getTable(parentId);
    const subquery = parent.buildSelect(parent.formatReferences(references).join(", "));
    return sql`(${table.formatReferences(columns).join(", ")}) IN (${subquery})`;
  });
  return { values, parents: ownerRule.parents, conditions: [...table.buildEqualities(values), ...parentConditions] };
}

export function assertWritable({ id: tableId, ownership }: TableClient): void {
  if (ownership?.conditions.length === 0)
    throw new CallRejectedError("denied", `${tableId} is shared by all callers and is read-only.`);
}

/** Adds the caller's claims to `values`, and rejects a write that would create or reference another caller's row. */
export async function enforceRowOwnership(
  table: TableClient,
  values: ColumnValues,
  previousRow?: JsonObject,
): Promise<void> {
  if (!table.ownership) return;
  assertWritable(table);
  for (const [column, value] of table.ownership.values) {
    const inputValue = values.get(column);
    if (inputValue && !isSameValue(inputValue, value)) throw createClaimMismatchError(column.name);
    if (!previousRow) values.set(column, value);
  }
  for (const foreignKey of table.definition.foreignKeys.filter(({ origin }) => origin !== "inferred")) {
    const { columns, table: parentId } = foreignKey;
    const parent = table.scope.getTable(parentId);
    const foreignKeyColumns = table.getColumns(columns);
    const isParent = table.ownership.parents?.some(
      (key) => key.table === parentId && `${key.columns}` === `${columns}`,
    );
    const isWritten = foreignKeyColumns.some((column) => values.has(column)) || (isParent && !previousRow);
    if (!isWritten || isEmpty(parent.ownership?.conditions)) continue;
    const previousValues = previousRow && table.bindRow(columns, previousRow);
    const foreignKeyValues = foreignKeyColumns.map(
      (column) => values.get(column) ?? previousValues?.get(column) ?? bindParameter(null),
    );
    if (!isParent && foreignKeyValues.some(isNull)) continue;
    // Use the same error as for a nonexistent row, to avoid revealing that another caller's row exists.
    if (!(await table.hasParentRow(foreignKey, foreignKeyValues)))
      throw new ToolError(`${columns.join(" and ")} matches no row of ${parentId}. Nothing was changed.`);
  }
}

function isSameValue(a: Fragment, b: Fragment): boolean {
  const serializeValue = (value: Fragment): string =>
    JSON.stringify(getParameters(value).map((parameter) => (parameter === null ? null : String(parameter))));
  return serializeValue(a) === serializeValue(b);
}
