import { deduplicate, type Json, type JsonObject } from "../../../json/values.js";
import { createArgumentError } from "../../arguments/argument-error.js";
import type { OperationInputs, OperationResponse } from "../../backend.js";
import type { RowSelection } from "./bindings.js";
import { type Fragment, joinFragments, joinWithOr, type SqlTerm, sql } from "./fragment.js";
import { findRowsByName } from "./name-lookup.js";
import { PageWindow, type RowMapper } from "./page-window.js";
import { RowFilter } from "./row-filter.js";
import { type Column, isListedColumn, isSortableColumn } from "./schema.js";
import { describeExclusion } from "./soft-deletion.js";
import type { TableClient } from "./table-client.js";

/** The number of times a page is fetched with updated masks before all matching rows are scanned for hidden values. */
const MAX_MASKING_ATTEMPTS = 4;

/** Returns one page of matching rows. The primary key is the final sort term, so that the order is deterministic. */
export async function searchRows(
  table: TableClient,
  binding: RowSelection & { nameColumns?: string[] },
  inputs: OperationInputs,
): Promise<OperationResponse> {
  const { driver, keyColumns } = table;
  const { dynamicTypes } = driver;
  const columns = table.definition.columns.filter((column) => isListedColumn(column, table.definition));
  if (typeof inputs.named === "string") return findRowsByName(table, columns, binding.nameColumns ?? [], inputs);

  const pageWindow = new PageWindow(inputs);
  const { lastPosition, offset, size } = pageWindow;
  const sortColumn = inputs.sort === undefined ? undefined : table.getColumn(String(inputs.sort), "sort");
  if (sortColumn && !isSortableColumn(sortColumn))
    throw createArgumentError("sort", `must be a sortable column, got ${sortColumn.name}`);
  const filter = await RowFilter.create(table, binding, inputs, { orderedColumns: sortColumn ? [sortColumn] : [] });
  const { masks } = filter;
  const hasMixedTimes = sortColumn && (await dynamicTypes?.hasMixedTimeFormats(table, sortColumn));
  const getSortOperand = (): Fragment | undefined =>
    sortColumn &&
    (filter.getOrderedOperand(sortColumn) ?? (hasMixedTimes ? [table.formatReference(sortColumn)] : undefined));
  const hasKey = await hasUsableKey(table);
  const orderColumns = deduplicate([
    ...(sortColumn ? [sortColumn] : []),
    ...keyColumns,
    ...(hasKey ? [] : columns.filter(isSortableColumn)),
  ]);
  const direction = inputs.descending ? " DESC" : "";
  const buildOrderTerms = (sortColumns: Column[]): string[] =>
    sortColumns.map((column) => table.formatReference(column) + direction);
  const storageClasses =
    dynamicTypes && hasKey
      ? orderColumns.map((column) => dynamicTypes.formatStorageClass(table.formatReference(column)))
      : [];
  const selectList = [table.formatSelectList(columns), ...storageClasses].join(", ");
  const fetchRows = (conditions: SqlTerm[], orderTerms: SqlTerm[], limitClause: string): Promise<Json[][]> => {
    const orderByClause = orderTerms.length > 0 ? sql` ORDER BY ${joinFragments(orderTerms, ", ")}` : "";
    return table.selectRows(
      selectList,
      [...filter.getConditions(), ...conditions],
      sql`${orderByClause}${limitClause}`,
    );
  };
  const formatRow = (row: Json[]): JsonObject => table.createRecord(columns, row);
  const nullableReference =
    sortColumn && (sortColumn.isNullable || !hasKey) ? table.formatReference(sortColumn) : undefined;
  const isSeekable = (): boolean =>
    hasKey && !getSortOperand() && orderColumns.every((column) => driver.isSeekable?.(column) ?? true);
  const shouldUseOffset = (): boolean => !isSeekable() || (offset > 0 && lastPosition?.length !== orderColumns.length);

  function fetchByOffset(): Promise<Json[][]> {
    const operand = getSortOperand();
    const isMasked = sortColumn !== undefined && masks.maskedColumns.includes(sortColumn);
    // Without a key, rows that differ only in an unsortable column could move between pages.
    const unsortableColumns = hasKey ? [] : columns.filter((column) => !orderColumns.includes(column));
    const terms = [
      ...(sortColumn && operand
        ? [sql`${operand} IS NULL`, sql`${table.normalizeOperand(sortColumn, operand)}${direction}`]
        : []),
      ...(nullableReference && !isMasked ? [`${nullableReference} IS NULL`] : []),
      ...buildOrderTerms(isMasked && !keyColumns.includes(sortColumn) ? orderColumns.slice(1) : orderColumns),
      ...unsortableColumns.map((column) => driver.castToText(table.formatSelectExpression(column))),
    ];
    return fetchRows([], terms, pageWindow.limitClause);
  }

  /** NULLs sort last in both directions. They are fetched separately, so that each query can use an index. */
  async function fetchByKeyset(): Promise<Json[][]> {
    const fetchRange = (conditions: SqlTerm[], sortColumns: Column[], limit: number, position?: Json[]) => {
      const seekConditions = position ? [buildSeekCondition(table, sortColumns, position, direction ? "<" : ">")] : [];
      return fetchRows([...conditions, ...seekConditions], buildOrderTerms(sortColumns), ` LIMIT ${limit}`);
    };
    if (!nullableReference) return fetchRange([], orderColumns, size + 1, lastPosition);
    const nullConditions = [`${nullableReference} IS NULL`];
    if (lastPosition?.[0] === null) return fetchRange(nullConditions, keyColumns, size + 1, lastPosition.slice(1));
    const rows = await fetchRange([`${nullableReference} IS NOT NULL`], orderColumns, size + 1, lastPosition);
    return rows.length > size
      ? rows
      : [...rows, ...(await fetchRange(nullConditions, keyColumns, size + 1 - rows.length))];
  }

  /** Masking cannot change a page without hidden values in its filter and sort columns, so most pages need no scan. */
  async function fetchMaskedPage(): Promise<Json[][]> {
    const isSortMaskable = sortColumn !== undefined && masks.candidateColumns.includes(sortColumn);
    for (let attempt = 0; attempt < MAX_MASKING_ATTEMPTS && filter.isMonotonic && !shouldUseOffset(); attempt++) {
      const rows = await fetchByKeyset();
      const records = rows.map(formatRow);
      if (masks.addRows(records)) continue;
      // Rows with a hidden sort value sort last with the NULLs, so the final page requires a full scan.
      if (isSortMaskable && (records[size]?.[sortColumn.name] ?? null) === null) break;
      return rows;
    }
    await filter.scanForSecrets();
    return shouldUseOffset() ? fetchByOffset() : fetchByKeyset();
  }

  const rows = await fetchMaskedPage();
  const mapper: RowMapper = {
    formatRow,
    identifyRow(row) {
      const visibleRecord = table.redactRow(formatRow(row));
      return hasKey ? keyColumns.map(({ name }) => visibleRecord[name] ?? null) : visibleRecord;
    },
    getPosition(row) {
      const [record, cells] = [formatRow(row), orderColumns.map((column) => row[columns.indexOf(column)] ?? null)];
      const visibleRecord = table.redactRow(record);
      const isVisible = orderColumns.every(({ name }) => visibleRecord[name] === record[name]);
      if (!isSeekable() || !isVisible) return undefined;
      return dynamicTypes ? dynamicTypes.encodePosition(cells, row.slice(columns.length)) : cells;
    },
  };
  const deletionNotes = filter.deletionMarker ? [describeExclusion(filter.deletionMarker)] : [];
  const notes = [...filter.notes, ...deletionNotes, ...(await table.listRowSecurityNotes())];
  return pageWindow.createResponse(rows, mapper, notes);
}

/** Returns true if the primary key identifies every row. With dynamic types, any number of rows can have a NULL key. */
async function hasUsableKey(table: TableClient): Promise<boolean> {
  const { driver, definition, keyColumns } = table;
  if (keyColumns.length === 0) return false;
  if (!driver.dynamicTypes || keyColumns[0]?.isSerial) return true;
  const nullConditions = table.formatReferences(definition.key).map((reference) => `${reference} IS NULL`);
  return !(await table.hasRows([joinWithOr(nullConditions)]));
}

/** Selects the rows after a keyset position, in a form that every planner executes as an index range scan. */
function buildSeekCondition(table: TableClient, columns: Column[], cells: Json[], operator: "<" | ">"): Fragment {
  const [column, cell] = [columns[0] as Column, cells[0] ?? null];
  const reference = table.formatReference(column);
  const value = table.driver.dynamicTypes?.bindPositionCell(String(cell)) ?? table.bindCell(column, cell);
  const strictCondition = sql`${reference} ${operator} ${value}`;
  if (columns.length === 1) return strictCondition;
  const tieCondition = buildSeekCondition(table, columns.slice(1), cells.slice(1), operator);
  return sql`${reference} ${operator}= ${value} AND (${strictCondition} OR (${tieCondition}))`;
}
