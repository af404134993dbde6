import {
  CHANGE_COUNT_PATTERN,
  DELETION_FLAG_PATTERN,
  DELETION_TIMESTAMP_PATTERN,
  TOMBSTONE_TABLE_PATTERN,
} from "../../../language/column-names.js";
import { type Column, isDateColumn, SENTINEL_TIME_PREFIXES } from "../../../runtime/backends/sql/index.js";
import type { IntrospectedTable } from "../schema.js";
import { getSnakeCaseName, matchesName } from "./column-names.js";

/** BINARY and VARBINARY columns often store text, so they get `kind: "text"` with `isBytes` set. */
export function markByteStringColumns(table: IntrospectedTable): IntrospectedTable {
  const markColumn = (column: Column): Column =>
    column.kind === "binary" && /^(var)?binary\b/.test(column.type)
      ? { ...column, kind: "text", isBytes: true }
      : column;
  return { ...table, columns: table.columns.map(markColumn) };
}

/** Returns the soft-delete column: a timestamp that is unset by default, or a flag that defaults to false. */
export function findDeletionMarker({ name, columns, isView }: IntrospectedTable): string | undefined {
  if (isView || TOMBSTONE_TABLE_PATTERN.test(name)) return undefined;
  const hasChangeCounts = columns.some(
    (column) => column.kind === "integer" && matchesName(column, CHANGE_COUNT_PATTERN),
  );
  const isDeletionMarker = (column: Column): boolean => {
    const { kind, isArray, isNullable, default: defaultValue } = column;
    const columnName = getSnakeCaseName(column);
    if (isArray) return false;
    if (kind === "boolean" || (kind === "integer" && !(hasChangeCounts && columnName === "deleted"))) {
      const isFalseByDefault = defaultValue === undefined || /^\(?b?'?(0|f|false)'?\)?(::\w+)?$/i.test(defaultValue);
      const isTimestamp =
        DELETION_TIMESTAMP_PATTERN.test(columnName) && (isNullable === true || defaultValue !== undefined);
      return isFalseByDefault && (DELETION_FLAG_PATTERN.test(columnName) || isTimestamp);
    }
    if (kind === "text" && DELETION_FLAG_PATTERN.test(columnName))
      return /^\(?'?(0|n|no|f|false)'?\)?(::[\w ]+)?$/i.test(defaultValue ?? "");
    const isTimestamp = isDateColumn(column) || (/^(text|any)$/.test(kind) && columnName !== "deleted");
    const isUnsetByDefault =
      defaultValue === undefined
        ? isNullable === true
        : isDateColumn(column) && SENTINEL_TIME_PREFIXES.some((prefix) => defaultValue.includes(`'${prefix}`));
    return isTimestamp && DELETION_TIMESTAMP_PATTERN.test(columnName) && isUnsetByDefault;
  };
  return columns.find(isDeletionMarker)?.name;
}

export function isRequiredColumn({ isNullable, default: defaultValue, isSerial, isGenerated }: Column): boolean {
  return !isNullable && defaultValue === undefined && !isSerial && !isGenerated;
}
