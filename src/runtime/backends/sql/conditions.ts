import { isObject } from "../../../json/values.js";
import { createArgumentError } from "../../arguments/argument-error.js";
import type { OperationInputs } from "../../backend.js";
import { COMPARISONS, type Comparison, type Filter, type RowSelection } from "./bindings.js";
import { type Fragment, joinWithOr, sql } from "./fragment.js";
import { type Column, isDateColumn, isSortableColumn } from "./schema.js";
import type { TableClient } from "./table-client.js";
import { getNextDay, isCalendarDate } from "./values.js";

const MAX_IN_VALUES = 200;
const OPERATORS = { eq: "=", gt: ">", gte: ">=", lt: "<", lte: "<=" };

/** A row condition, which is satisfied if it is true for any of `columns`. */
export interface Predicate extends Pick<Filter, "comparison" | "through"> {
  columns: Column[];
  value: unknown;
  argument: string;
}

/** Returns the expression that replaces `column` in a comparison, or undefined to compare the stored value. */
export type GetOperand = (column: Column, comparison: Comparison, value: unknown) => Fragment | undefined;

/** Collects predicates from the filter arguments, the terms in `query` and the entries of `where`. */
export function listPredicates(
  table: TableClient,
  { filters, searched }: RowSelection,
  inputs: OperationInputs,
): Predicate[] {
  const activeFilters = Object.entries(filters).filter(([input]) => Object.hasOwn(inputs, input));
  const searchTerms = String(inputs.query ?? "").match(/\S+/g) ?? [];
  const searchColumns = table.getColumns(searched);
  return [
    ...activeFilters.map(([argument, { column, comparison, through: junction }]) => {
      const columns = [table.scope.getTable(junction?.table ?? table.id).getColumn(column)];
      return { columns, comparison, through: junction, value: inputs[argument], argument };
    }),
    ...searchTerms.map(
      (value): Predicate => ({ columns: searchColumns, comparison: "contains", value, argument: "query" }),
    ),
    ...Object.entries(inputs.where ?? {}).flatMap(([name, filterValue]) => parseWhereEntry(table, name, filterValue)),
  ];
}

export function buildPredicateCondition(table: TableClient, predicate: Predicate, getOperand: GetOperand): Fragment {
  const { columns, comparison, value, argument, through: junction } = predicate;
  if (argument === "query") {
    const operands = columns.map((column) => getOperand(column, comparison, value) ?? table.formatReference(column));
    return joinWithOr(operands.map((operand) => table.driver.buildTextMatch(operand, String(value), false)));
  }
  if (!junction) return buildColumnCondition(table, predicate, getOperand);
  const joinTable = table.scope.getTable(junction.table);
  const condition = buildColumnCondition(joinTable, predicate, getOperand);
  const subquery = joinTable.buildSelect(joinTable.formatSelectList(joinTable.getColumns(junction.columns)), [
    condition,
  ]);
  return sql`(${table.formatReferences(junction.references).join(", ")}) IN (${subquery})`;
}

export function isRange(comparison: Comparison): boolean {
  return /^[gl]te?$/.test(comparison);
}

/** Parses a `where` entry: a value, a list of values, null, or an object keyed by comparison. */
function parseWhereEntry(table: TableClient, name: string, filterValue: unknown): Predicate[] {
  const argument = `where.${name}`;
  const columns = [table.getColumn(name, argument)];
  const isComparisonObject = isObject(filterValue) && !filterValue.isLosslessNumber;
  const operands = isComparisonObject ? filterValue : { [Array.isArray(filterValue) ? "in" : "eq"]: filterValue };
  const comparisons = Object.keys(operands) as Comparison[];
  if (comparisons.length === 0 || !comparisons.every((comparison) => COMPARISONS.includes(comparison)))
    throw createArgumentError(argument, `supports only these comparisons: ${COMPARISONS.join(", ")}`);
  return comparisons.map((comparison) => ({ columns, comparison, value: operands[comparison], argument }));
}

function buildColumnCondition(table: TableClient, predicate: Predicate, getOperand: GetOperand): Fragment {
  const { comparison, value, argument } = predicate;
  const column = predicate.columns[0] as Column;
  const rejectValue = (reason: string): never => {
    throw createArgumentError(argument, reason);
  };
  const buildSubcondition = (subComparison: Comparison, subValue: unknown): Fragment =>
    buildColumnCondition(table, { ...predicate, comparison: subComparison, value: subValue }, getOperand);
  const reference = table.formatReference(column);
  // `IS NOT TRUE` also matches NULL values, which `<>` and `NOT IN` would exclude.
  if (comparison === "ne" || comparison === "not_in")
    return sql`(${buildSubcondition(comparison === "ne" ? "eq" : "in", value)}) IS NOT TRUE`;
  if (comparison === "in") {
    if (!Array.isArray(value) || value.length > MAX_IN_VALUES)
      return rejectValue(`must be an array of at most ${MAX_IN_VALUES} values`);
    return joinWithOr(value.map((item) => buildSubcondition("eq", item)));
  }
  if (value === null && comparison === "eq") return [`${reference} IS NULL`];
  if (value === null) return rejectValue(`does not support the comparison ${comparison} with null`);
  if (column.kind === "json") return rejectValue("is JSON, which can only be compared with null");
  const operand = getOperand(column, comparison, value);
  if (column.isArray) {
    if (comparison !== "eq" && comparison !== "contains")
      return rejectValue("is an array column: pass a single element to match");
    return sql`${table.bindInput({ ...column, isArray: false }, value, argument)} = ANY (${operand ?? reference})`;
  }
  if (comparison === "contains") {
    if (typeof value === "object" || column.kind === "binary") return rejectValue("supports contains only with text");
    return table.driver.buildTextMatch(operand ?? table.formatSelectExpression(column), String(value), false);
  }
  if (comparison !== "eq" && !isSortableColumn(column))
    return rejectValue(`is not sortable, so it does not support the comparison ${comparison}`);
  // A date without a time matches the entire day.
  if (isDateColumn(column) && typeof value === "string" && isCalendarDate(value) && value < "9999") {
    if (comparison === "eq") return sql`(${buildSubcondition("gte", value)} AND ${buildSubcondition("lte", value)})`;
    if (comparison === "lte" || comparison === "gt")
      return buildSubcondition(comparison === "lte" ? "lt" : "gte", getNextDay(value));
  }
  return table.buildComparison(column, OPERATORS[comparison], table.bindInput(column, value, argument), operand);
}
