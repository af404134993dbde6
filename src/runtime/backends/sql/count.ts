import { deduplicate } from "../../../json/values.js";
import { createArgumentError } from "../../arguments/argument-error.js";
import type { OperationInputs, OperationResponse } from "../../backend.js";
import { AGGREGATE_FUNCTIONS, PERIODS, type Period, type RowSelection } from "./bindings.js";
import { type Fragment, joinFragments, sql } from "./fragment.js";
import { PageWindow, type RowMapper } from "./page-window.js";
import { RowFilter } from "./row-filter.js";
import { type Column, findColumnByName, isDateColumn, isNumericColumn, isSortableColumn } from "./schema.js";
import { buildNotDeletedCondition, describeExclusion } from "./soft-deletion.js";
import type { TableClient } from "./table-client.js";
import { ValueMasks } from "./value-masks.js";

/** A result field: column metadata plus the `expression` that is selected for it. */
type ResultField = Column & { expression: Fragment; isPeriod?: boolean };
type Group = { column: Column; period?: Period };
type Measure = { column: Column; measure: (typeof AGGREGATE_FUNCTIONS)[number] };

/** Counts and aggregates the matching rows, in total or per `group_by` group. */
export async function countRows(
  table: TableClient,
  selection: RowSelection,
  inputs: OperationInputs,
): Promise<OperationResponse> {
  const pageWindow = new PageWindow(inputs);
  const getColumnNames = (argumentName: string): string[] => deduplicate((inputs[argumentName] ?? []) as string[]);
  const groupings = getColumnNames("group_by").map((name) => parseGroup(table, name));
  const measurements = AGGREGATE_FUNCTIONS.flatMap((measure) =>
    getColumnNames(measure).map((name) => parseMeasure(table, measure, name)),
  );
  const measuredColumns = measurements.map(({ column }) => column);
  const filter = await RowFilter.create(table, selection, inputs, {
    orderedColumns: [...measuredColumns, ...groupings.flatMap(({ column, period }) => (period ? [column] : []))],
    groupedColumns: groupings.map(({ column }) => column),
  });
  await filter.scanForSecrets();
  const groups = groupings.map((group) => createGroupField(table, group, filter));
  const measures = measurements.map((measurement) => createMeasureField(table, measurement, filter));
  const countFieldName = groups.some((group) => group.name === "count") ? "row_count" : "count";
  const countField: ResultField = { name: countFieldName, kind: "integer", type: "", expression: ["COUNT(*)"] };
  const fields = [...groups, countField, ...measures];

  const defaultSortField =
    inputs.sort === undefined ? (groups.find(({ isPeriod }) => isPeriod) ?? measures[0] ?? countField) : undefined;
  const sortField = defaultSortField ?? fields.find((field) => field.name === inputs.sort);
  if (!sortField) {
    const reason = `must be a field of the result: ${fields.map((field) => field.name).join(", ")}`;
    throw createArgumentError("sort", reason);
  }
  const getOrdinal = (field: ResultField): number => fields.indexOf(field) + 1;
  const isDescending = inputs.descending ?? !groups.includes(sortField);
  // Order by ordinals, with the NULL test as an extra selected column: ordinals are not portable inside expressions,
  // and MySQL rejects grouped expressions there.
  const orderTerms = [
    `${fields.length + 1}`,
    `${getOrdinal(sortField)}${isDescending ? " DESC" : ""}`,
    ...groups.map(getOrdinal),
  ];
  const nullSortTerm = groups.includes(sortField)
    ? sql`MIN(CASE WHEN ${sortField.expression} IS NULL THEN 1 ELSE 0 END)`
    : sql`${sortField.expression} IS NULL`;
  const groupByClause =
    groups.length > 0 ? ` GROUP BY ${groups.map(getOrdinal).join(", ")} ORDER BY ${orderTerms.join(", ")}` : "";
  const expressions = [...fields.map(({ expression }) => expression), ...(groupByClause ? [nullSortTerm] : [])];
  const clauses = groupByClause + pageWindow.limitClause;
  const rows = await table.selectRows(joinFragments(expressions, ", "), filter.getConditions(), clauses);
  // Scans all rows, because a note that depended on the call's filters would leak information about hidden values.
  const { maskedColumns } = await ValueMasks.scan(table, measuredColumns);
  const notes = [
    ...filter.notes,
    ...maskedColumns.map(({ name }) => `Hidden values of ${table.id}.${name} are excluded from aggregates.`),
    ...(await listDeletedRowNotes(table, filter)),
    ...(await table.listRowSecurityNotes()),
  ];
  const mapper: RowMapper = {
    formatRow: (row) => table.createRecord(fields, row),
    identifyRow: (row) => row.slice(0, groups.length),
  };
  return pageWindow.createResponse(rows, mapper, notes);
}

async function listDeletedRowNotes(table: TableClient, filter: RowFilter): Promise<string[]> {
  const { deletionMarker } = filter;
  if (!deletionMarker) return [];
  const deletedCondition = sql`NOT (${buildNotDeletedCondition(table, deletionMarker)})`;
  const [row] = await table.selectRows("COUNT(*)", [...filter.buildPredicateConditions(), deletedCondition]);
  const rowCount = Number(row?.[0]);
  return rowCount > 0 ? [describeExclusion(deletionMarker, rowCount)] : [];
}

/** Parses a `group_by` entry: a column name with an optional period, such as `paid_at:month`. */
function parseGroup(table: TableClient, name: string): Group {
  const period = PERIODS.find((unit) => name.endsWith(`:${unit}`) && !findColumnByName(table.definition, name));
  const column = table.getColumn(period ? name.slice(0, -period.length - 1) : name, "group_by");
  if (period ? !isDateColumn(column) : !isSortableColumn(column))
    throw createArgumentError("group_by", `does not support ${name}, which has type ${column.type}`);
  return { column, period };
}

function createGroupField(table: TableClient, { column, period }: Group, { masks }: RowFilter): ResultField {
  if (!period)
    return { ...column, expression: masks.getOperand(column, "display") ?? [table.formatSelectExpression(column)] };
  const expression = [table.driver.formatPeriod(table.formatReference(column), period)];
  return { name: `${column.name}_${period}`, kind: "text", type: "", expression, isPeriod: true };
}

function parseMeasure(table: TableClient, measure: Measure["measure"], name: string): Measure {
  const column = table.getColumn(name, measure);
  const isMinOrMax = measure === "min" || measure === "max";
  if (!isNumericColumn(column) && column.kind !== "any" && !(isMinOrMax && isDateColumn(column)))
    throw createArgumentError(measure, `does not support ${name}, which has type ${column.type}`);
  return { column, measure };
}

function createMeasureField(table: TableClient, { column, measure }: Measure, filter: RowFilter): ResultField {
  const operand = filter.getOrderedOperand(column) ?? [table.formatSelectExpression(column)];
  const functionName = measure.toUpperCase();
  const expression = table.driver.buildAggregate?.(functionName, column, operand) ?? sql`${functionName}(${operand})`;
  return { ...column, name: `${measure}_${column.name}`, expression };
}
