import {
  AMOUNT_NAME_PATTERN,
  BOOLEAN_COLUMN_PREFIX_PATTERN,
  BOOLEAN_COLUMN_SUFFIX_PATTERN,
  NON_ADDITIVE_NAME_PATTERN,
} from "../../../language/column-names.js";
import { type Column, isNumericColumn } from "../../../runtime/backends/sql/index.js";
import type { IntrospectedTable } from "../schema.js";
import { hasIdSuffix, matchesName } from "./column-names.js";

/** A table's numeric columns, grouped by the aggregates that are meaningful for them. */
interface NumericColumns {
  /** Columns whose name or type indicates an additive quantity. */
  amountColumns: Column[];
  /** `amountColumns`, followed by the columns that could not be classified by name. */
  summableColumns: Column[];
  /** All numeric columns except IDs and foreign keys. */
  nonIdColumns: Column[];
}

/** Matches a column comment that enumerates codes, such as "0: draft, 1: sent". */
const ENUM_COMMENT_PATTERN = /(^|\D)[01]\s*(->|[-:=：])\s*[^\d\s].*\d\s*(->|[-:=：])\s*[^\d\s]/s;

export function classifyNumericColumns({ columns, key: primaryKey, foreignKeys }: IntrospectedTable): NumericColumns {
  const foreignKeyColumns = foreignKeys.flatMap((foreignKey) => foreignKey.columns);
  const isId = (column: Column): boolean =>
    String(primaryKey) === column.name || foreignKeyColumns.includes(column.name) || hasIdSuffix(column);
  const nonIdColumns = columns.filter((column) => (isNumericColumn(column) || column.kind === "any") && !isId(column));
  const candidateColumns = nonIdColumns.filter(
    (column) =>
      !matchesName(column, NON_ADDITIVE_NAME_PATTERN, BOOLEAN_COLUMN_PREFIX_PATTERN) &&
      !(column.kind === "integer" && ENUM_COMMENT_PATTERN.test(column.comment ?? "")),
  );
  const amountColumns = candidateColumns.filter(
    (column) => column.kind === "decimal" || column.kind === "float" || matchesName(column, AMOUNT_NAME_PATTERN),
  );
  const unclassifiedColumns = candidateColumns.filter(
    (column) => !amountColumns.includes(column) && !matchesName(column, BOOLEAN_COLUMN_SUFFIX_PATTERN),
  );
  return { amountColumns, summableColumns: [...amountColumns, ...unclassifiedColumns], nonIdColumns };
}
