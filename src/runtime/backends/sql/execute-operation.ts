import type { Json, JsonObject } from "../../../json/values.js";
import type { OperationInputs, OperationResponse } from "../../backend.js";
import type { SqlAction } from "./bindings.js";
import { countRows } from "./count.js";
import { runConfiguredQuery } from "./raw-query.js";
import { searchRows } from "./search.js";
import { listDeletionNotes } from "./soft-deletion.js";
import type { QueryScope } from "./table-client.js";
import { executeDelete, executeInsert, executeUpdate } from "./write.js";
/** Runs the statements for `binding` in the current transaction of `scope`. */
export async function executeOperation(
  binding: Exclude<SqlAction, { action: "describe" | "query" }>,
  inputs: OperationInputs,
  scope: QueryScope,
): Promise<OperationResponse> {
  if (binding.action === "statement") return runConfiguredQuery(binding.parts, inputs, scope);
  const table = scope.getTable(binding.table);
  const createRowResponse = (row: JsonObject): OperationResponse => createResponse(row, listDeletionNotes(table, row));
  switch (binding.action) {
    case "get":
      return createRowResponse(await table.fetchRow(table.bindKey(inputs)));
    case "search":
      return searchRows(table, binding, inputs);
    case "count":
      return countRows(table, binding, inputs);
    case "insert":
      return createResponse(await executeInsert(table, binding, inputs));
    case "update":
      return createRowResponse(await executeUpdate(table, binding, inputs));
    case "delete":
      return createResponse(await executeDelete(table, binding.dependents, inputs));
  }
}

export function createResponse(payload: Json, notes?: string[]): OperationResponse {
  return { status: 200, payload, paging: {}, notes };
}
