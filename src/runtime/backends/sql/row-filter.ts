import { isDeepStrictEqual } from "node:util";
import { deduplicate, type Json, type JsonObject } from "../../../json/values.js";
import type { OperationInputs } from "../../backend.js";
import type { RowSelection } from "./bindings.js";
import { buildPredicateCondition, type GetOperand, isRange, listPredicates, type Predicate } from "./conditions.js";
import type { TypedOperand } from "./driver.js";
import type { Fragment } from "./fragment.js";
import type { Column } from "./schema.js";
import { findSecretCandidates } from "./secret-candidates.js";
import { buildNotDeletedCondition, getDeletionMarker } from "./soft-deletion.js";
import type { TableClient } from "./table-client.js";
import { assertNoTransformedSecret, ValueMasks } from "./value-masks.js";

/** The columns that a search or count uses outside its WHERE clause. */
interface ColumnUsage {
  /** Columns that are sorted or aggregated. */
  orderedColumns: Column[];
  groupedColumns?: Column[];
}

/** Builds the WHERE conditions of a search or count, evaluated only on values that are visible to the caller. */
export class RowFilter {
  readonly masks: ValueMasks;
  /** Set if soft-deleted rows are excluded, which is the default unless the call references the marker column. */
  readonly deletionMarker?: Column;
  private readonly typedOperands = new Map<Column, TypedOperand>();

  static async create(
    table: TableClient,
    selection: RowSelection,
    inputs: OperationInputs,
    usage: ColumnUsage,
  ): Promise<RowFilter> {
    const predicates = listPredicates(table, selection, inputs);
    const filter = new RowFilter(table, predicates, usage);
    // Validate the arguments before any statement runs.
    filter.getConditions();
    await assertNoTransformedSecret(table);
    const rangeColumns = predicates.flatMap(({ columns, comparison }) => (isRange(comparison) ? columns : []));
    for (const column of deduplicate([...rangeColumns, ...usage.orderedColumns])) {
      const operand = await table.driver.dynamicTypes?.findTypedOperand(table, column);
      if (operand) filter.typedOperands.set(column, operand);
    }
    return filter;
  }

  private constructor(
    private readonly table: TableClient,
    private readonly predicates: Predicate[],
    { orderedColumns, groupedColumns = [] }: ColumnUsage,
  ) {
    const directPredicates = predicates.filter(({ through: junction }) => !junction);
    const sensitiveColumns = directPredicates.flatMap(({ columns, comparison, value }) => {
      if (isRange(comparison) || comparison === "contains") return columns;
      // An equality test against a value that would never be redacted reveals nothing about hidden values.
      const values = [value].flat().filter((item) => item !== null);
      return columns.filter((column) => canHideAny(table, column, values as Json[]));
    });
    this.masks = new ValueMasks(table, [...sensitiveColumns, ...orderedColumns, ...groupedColumns]);
    const deletionMarker = getDeletionMarker(table);
    const filteredColumns = directPredicates.flatMap(({ columns, argument }) => (argument === "query" ? [] : columns));
    const explicitColumns = [...filteredColumns, ...orderedColumns, ...groupedColumns];
    this.deletionMarker = deletionMarker && !explicitColumns.includes(deletionMarker) ? deletionMarker : undefined;
  }

  /** True if masking can only remove rows from the result. A negated predicate on a masked column can also add rows. */
  get isMonotonic(): boolean {
    const negatedColumns = this.predicates.filter(isNegation).flatMap(({ columns }) => columns);
    return !negatedColumns.some((column) => this.masks.candidateColumns.includes(column));
  }

  get notes(): string[] {
    return [...this.masks.notes, ...[...this.typedOperands.values()].map(({ note }) => note)];
  }

  /** Unlike `getConditions`, does not exclude soft-deleted rows. */
  buildPredicateConditions(predicates = this.predicates): Fragment[] {
    return predicates.map((predicate) => buildPredicateCondition(this.table, predicate, this.getOperand));
  }

  getConditions(): Fragment[] {
    const conditions = this.buildPredicateConditions();
    return this.deletionMarker
      ? [...conditions, buildNotDeletedCondition(this.table, this.deletionMarker)]
      : conditions;
  }

  /** Masks the hidden values of every row that the result could include. */
  scanForSecrets(): Promise<void> {
    return this.masks.scanRows(
      this.buildPredicateConditions(this.predicates.filter((predicate) => !isNegation(predicate))),
    );
  }

  /** Returns the expression for sorting or aggregating `column`, or undefined to use the stored value. */
  getOrderedOperand(column: Column): Fragment | undefined {
    return this.masks.getOperand(column, "order") ?? this.typedOperands.get(column)?.expression;
  }

  private readonly getOperand: GetOperand = (column, comparison, value) => {
    if (!isRange(comparison)) return this.masks.getOperand(column, "match");
    const isTextRange = column.kind === "any" && Number.isNaN(Number(String(value)));
    return isTextRange ? this.masks.getOperand(column, "order") : this.getOrderedOperand(column);
  };
}

function isNegation({ comparison }: Predicate): boolean {
  return comparison === "ne" || comparison === "not_in";
}

/** Returns true if one of `values` could be redacted in `column` for some row. */
function canHideAny(table: TableClient, column: Column, values: Json[]): boolean {
  const candidates = findSecretCandidates(table, column);
  const isRedacted = (row: JsonObject): boolean => !isDeepStrictEqual(table.redactRow(row), row);
  return (
    candidates !== undefined &&
    values.some((value) => candidates.siblings.length > 0 || isRedacted({ [column.name]: value }))
  );
}
