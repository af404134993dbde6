import { getOwnProperty, type JsonObject } from "../../../json/values.js";
import type { OperationInputs, OperationResponse } from "../../backend.js";
import { ToolError } from "../../errors.js";
import type { StatementInput, StatementSegments } from "./bindings.js";
import { type AccountPrivileges, DatabaseError, type QueryResult, type Session } from "./driver.js";
import { bindParameter, compileStatement, type Fragment } from "./fragment.js";
import { listReadableHiddenColumns } from "./privileges.js";
import { findMasks, listMaskNotes, shadowTables } from "./query-masks.js";
import { canExpandColumns, containsName, removeTerminator, splitExplain } from "./query-text.js";
import type { Column, DatabaseContents } from "./schema.js";
import { findSecretCandidates } from "./secret-candidates.js";
import { findSimpleQueryOperands } from "./simple-query.js";
import type { QueryScope, TableClient } from "./table-client.js";
import type { ValueMasks } from "./value-masks.js";
import { parseInputValue } from "./values.js";

const MAX_QUERY_ROWS = 200;
const MAX_STATEMENT_ROWS = 5000;

interface QueryContext {
  session: Session;
  scope: QueryScope;
  privileges: AccountPrivileges;
  contents: DatabaseContents;
}

/** Runs a caller-supplied SELECT or EXPLAIN statement. */
export async function runCallerQuery(text: string, context: QueryContext): Promise<OperationResponse> {
  const { session, scope, privileges, contents } = context;
  const { driver } = scope;
  const { explainPrefix, query } = splitExplain(removeTerminator(text));
  const hiddenObjects = [...contents.hidden, ...listReadableHiddenColumns(privileges, contents)];
  const internalTable =
    hiddenObjects.length > 0 ? privileges.internalTables?.find((name) => containsName(query, name)) : undefined;
  if (internalTable)
    throw new ToolError(
      `Access to ${internalTable} is denied because it could expose hidden values. Query the tables that describe_tables lists.`,
    );
  const tables = listReferencedTables(query, scope).filter(
    (table) => listReadableColumns(table, table.definition.columns, privileges).length > 0,
  );
  const tableMasks = await findQueryMasks(query, tables, context);
  // A query plan can include stored values from rows that the planner has read.
  if (explainPrefix && tableMasks[0])
    throw new ToolError(`EXPLAIN is denied: the query reads hidden values of ${tableMasks[0].table.id}.`);
  const statement = compileStatement(await shadowTables([query], tableMasks, scope), driver.formatPlaceholder);
  const maxRows = MAX_QUERY_ROWS + 1;
  const notes = [...listMaskNotes(tableMasks), ...(explainPrefix ? [] : await listQueryNotes(query, tables))];
  try {
    let result = await driver.runQuery(session, { ...statement, hiddenObjects, maxRows: explainPrefix ? 0 : maxRows });
    if (explainPrefix)
      result = await session.runStatement({ text: `${explainPrefix} ${query}`, values: [], hiddenObjects, maxRows });
    const records = convertToRecords(result, MAX_QUERY_ROWS);
    const payload = { row_count: records.payload.length, rows: records.payload };
    return { status: 200, payload, paging: {}, notes: [...records.notes, ...notes] };
  } catch (error) {
    if (!(error instanceof DatabaseError) || !/^(statement|value|denied)$/.test(error.kind)) throw error;
    const hint =
      error.kind === "denied"
        ? "It reads a hidden or unauthorized table or column. Select only the columns that describe_tables lists."
        : "Send a single SELECT that uses the names from describe_tables.";
    throw new ToolError(`The database rejected the query. ${hint}`, { database_says: error.message });
  }
}

/** Runs a named query from mcpgen.yaml or a stored function call. */
export async function runConfiguredQuery(
  segments: StatementSegments,
  inputs: OperationInputs,
  scope: QueryScope,
): Promise<OperationResponse> {
  const text = segments.filter((segment) => typeof segment === "string").join(" ");
  const tables = listReferencedTables(text, scope);
  const getColumns = (_: TableClient, candidates: Column[]): Column[] =>
    candidates.filter(({ name }) => canExpandColumns(text) || containsName(text, name));
  const tableMasks = await findMasks(tables, getColumns);
  const notes = listMaskNotes(tableMasks);
  for (const table of tables) notes.push(...(await table.listRowSecurityNotes()));
  const bindInput = ({ input: name, kind, isArray, default: defaultValue }: StatementInput): Fragment => {
    const column = { name, kind, isArray, type: "" };
    const value = getOwnProperty(inputs, name) ?? defaultValue ?? null;
    return value === null ? bindParameter(null) : scope.driver.bindValue(column, parseInputValue(column, value, name));
  };
  const query = segments.flatMap((segment) => (typeof segment === "string" ? [segment] : bindInput(segment)));
  const result = await scope.runStatement(await shadowTables(query, tableMasks, scope), MAX_STATEMENT_ROWS + 1);
  const records = convertToRecords(result, MAX_STATEMENT_ROWS);
  return { status: 200, paging: {}, payload: records.payload, notes: [...records.notes, ...notes] };
}

function listReferencedTables(query: string, scope: QueryScope): TableClient[] {
  return Object.entries(scope.tables).flatMap(([tableId, { name }]) =>
    containsName(query, name) ? scope.getTable(tableId) : [],
  );
}

/** With an authorizer, `privileges.columns` omits views, all of which are readable. */
function listReadableColumns({ definition }: TableClient, columns: Column[], privileges: AccountPrivileges): Column[] {
  if (privileges.hasAuthorizer && definition.isView) return columns;
  const grants = privileges.columns.filter(([, name]) => name.toLowerCase() === definition.name.toLowerCase());
  return columns.filter(({ name }) => grants.some(([, , column]) => column.toLowerCase() === name.toLowerCase()));
}

async function findQueryMasks(query: string, tables: TableClient[], context: QueryContext): Promise<ValueMasks[]> {
  const { session, scope, privileges, contents } = context;
  const hiddenTables = contents.hidden.filter(({ columns }) => !columns);
  const knownNames = [...Object.values(contents.tables), ...contents.functions, ...hiddenTables].map(
    ({ name }) => name,
  );
  const indirectReference = /u&"/i.test(query)
    ? "A name with Unicode escapes"
    : privileges.indirect.find((name) => !knownNames.includes(name) && containsName(query, name));
  if (indirectReference !== undefined) {
    const allTables = Object.keys(scope.tables).map(scope.getTable);
    const [masks] = await findMasks(allTables, (table, columns) => listReadableColumns(table, columns, privileges));
    if (!masks) return [];
    throw new ToolError(
      `${indirectReference} could read the hidden values of ${masks.table.id}. Use only the tables that describe_tables lists.`,
    );
  }
  return findMasks(tables, async (table, candidates) => {
    const operands = findSimpleQueryOperands(query, table.definition);
    // A column that is only selected is redacted in the result, so it requires no table scan.
    const shouldMask = (column: Column): boolean =>
      !operands ||
      operands.includes(column.name.toLowerCase()) ||
      !findSecretCandidates(table, column)?.isSelfContained;
    const readableColumns = listReadableColumns(table, candidates, privileges).filter(shouldMask);
    const unnamedColumns = readableColumns.filter(({ name }) => !containsName(query, name));
    const canReadUnnamed =
      unnamedColumns.length > 0 &&
      ((await scope.driver.canReadUnnamedColumns?.(session, query, table.definition, unnamedColumns)) ??
        (canExpandColumns(query) || table.definition.isView || table.definition.columns.length === 1));
    return canReadUnnamed ? readableColumns : readableColumns.filter((column) => !unnamedColumns.includes(column));
  });
}

/** Lists caveats that can make the result misleading. */
async function listQueryNotes(query: string, tables: TableClient[]): Promise<string[]> {
  const notes: string[] = [];
  const hasAggregateOrRange = /\b(sum|avg|min|max|total|between)\b|[<>]/i.test(query);
  for (const table of tables) {
    const { deletionMarker, columns, isView } = table.definition;
    if (deletionMarker !== undefined && !containsName(query, deletionMarker))
      notes.push(`The result includes the rows of ${table.id} that ${deletionMarker} marks as deleted.`);
    for (const column of hasAggregateOrRange && !isView ? columns : []) {
      const caveat = containsName(query, column.name) && (await table.driver.getColumnCaveat?.(table, column, query));
      if (caveat) notes.push(caveat);
    }
    notes.push(...(await table.listRowSecurityNotes()));
  }
  return notes;
}

/** Converts rows to objects keyed by column name. Duplicate names get a numeric suffix. */
function convertToRecords({ columns, rows }: QueryResult, maxRows: number): { payload: JsonObject[]; notes: string[] } {
  const names = new Set<string>();
  for (const column of columns) {
    let name = column;
    for (let suffix = 2; names.has(name); suffix++) name = `${column}_${suffix}`;
    names.add(name);
  }
  const payload = rows
    .slice(0, maxRows)
    .map((row) => Object.fromEntries([...names].map((name, index) => [name, row[index] ?? null])));
  const notes =
    rows.length > maxRows ? [`The result was truncated to ${maxRows} rows. Filter or aggregate the query.`] : [];
  return { payload, notes };
}
