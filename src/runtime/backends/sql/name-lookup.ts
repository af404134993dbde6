import type { Json } from "../../../json/values.js";
import type { OperationInputs, OperationResponse } from "../../backend.js";
import { MATCHED_NAME_FIELD } from "./bindings.js";
import { PageWindow } from "./page-window.js";
import type { Column } from "./schema.js";
import { buildNotDeletedCondition, getDeletionMarker } from "./soft-deletion.js";
import type { TableClient } from "./table-client.js";

const MAX_CANDIDATES = 10;

/** Returns the rows whose name equals `inputs.named`, ignoring case, or else some whose name contains it. */
export async function findRowsByName(
  table: TableClient,
  columns: Column[],
  nameColumns: string[],
  inputs: OperationInputs,
): Promise<OperationResponse> {
  const pageWindow = new PageWindow(inputs);
  const nameExpression = `TRIM(CONCAT_WS(' ', ${table.formatReferences(nameColumns).join(", ")}))`;
  const selectList = `${table.formatSelectList(columns)}, ${nameExpression}`;
  const orderList = table.formatReferences(table.definition.key).join(", ");
  const deletionMarker = getDeletionMarker(table);
  const hasVisibleName = (row: Json[]): boolean => {
    const record = table.createRecord(columns, row);
    const visibleRecord = table.redactRow(record);
    return nameColumns.every((name) => visibleRecord[name] === record[name]);
  };
  const fetchMatches = async (isExact: boolean, limitClause: string): Promise<Json[][]> => {
    const conditions = [table.driver.buildTextMatch(nameExpression, String(inputs.named).trim(), isExact)];
    if (deletionMarker) conditions.push(buildNotDeletedCondition(table, deletionMarker));
    return (await table.selectRows(selectList, conditions, ` ORDER BY ${orderList}${limitClause}`)).filter(
      hasVisibleName,
    );
  };
  const exactMatches = await fetchMatches(true, pageWindow.limitClause);
  const rows = exactMatches.length > 0 ? exactMatches : await fetchMatches(false, ` LIMIT ${MAX_CANDIDATES}`);
  return pageWindow.createResponse(rows, {
    formatRow: (row) => ({ ...table.createRecord(columns, row), [MATCHED_NAME_FIELD]: row.at(-1) ?? null }),
    identifyRow: (row) => row.at(-1) ?? null,
  });
}
