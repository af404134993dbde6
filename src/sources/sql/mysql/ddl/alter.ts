import { deduplicate } from "../../../../json/values.js";
import type { QualifiedName } from "../../../../runtime/backends/sql/index.js";
import { MYSQL_INFO } from "../../../../runtime/backends/sql/mysql/info.js";
import type { IntrospectedColumn } from "../../schema.js";
import { getTokenEnd, isIdentifier, tokenizeSql, unquoteToken } from "../../script/tokens.js";
import { MYSQL_SYNTAX } from "../syntax.js";
import {
  addTableElement,
  type ConstraintKind,
  defineColumn,
  getColumnIndex,
  hasColumn,
  isSameName,
  parseDefaultValue,
  parseTableOptions,
  type TableDefinition,
} from "./table.js";
import { SqlParseError, type TokenCursor } from "./token-cursor.js";

/** The renames of one ALTER TABLE, which must be propagated to foreign keys in other tables. */
export interface TableRenames {
  table?: QualifiedName;
  columns: [oldName: string, newName: string][];
}

export function applyAlterClause(table: TableDefinition, cursor: TokenCursor, renames: TableRenames): void {
  if (cursor.matches("ADD|DROP PARTITION|SYSTEM|PERIOD") || cursor.matches("ALTER INDEX|CHECK|CONSTRAINT")) return;
  if (cursor.accept("ADD")) {
    cursor.accept("COLUMN");
    for (const elementCursor of cursor.isAtGroup ? cursor.readList() : [cursor]) addTableElement(table, elementCursor);
  } else if (cursor.accept("DROP")) applyDropClause(table, cursor);
  else if (cursor.matches("MODIFY|CHANGE")) applyModifyClause(table, cursor, renames);
  else if (cursor.accept("RENAME")) applyRenameClause(table, cursor, renames);
  else if (cursor.accept("ALTER")) {
    cursor.accept("COLUMN");
    const column = table.columns[getColumnIndex(table, cursor.readName())] as IntrospectedColumn;
    if (cursor.accept("DROP DEFAULT")) delete column.default;
    else if (cursor.accept("SET DEFAULT")) column.default = parseDefaultValue(cursor);
  } else parseTableOptions(table, cursor);
}

export function dropConstraint(table: TableDefinition, name: string, kinds: ConstraintKind[]): boolean {
  const index = table.constraints.findIndex((entry) => kinds.includes(entry.kind) && isSameName(entry.name, name));
  return index >= 0 && table.constraints.splice(index, 1).length > 0;
}

export const INDEX_KINDS: ConstraintKind[] = ["primary", "unique", "index"];

function applyDropClause(table: TableDefinition, cursor: TokenCursor): void {
  if (cursor.accept("PRIMARY KEY")) {
    dropConstraint(table, "PRIMARY", ["primary"]);
    return;
  }
  const isForeignKey = cursor.accept("FOREIGN KEY");
  const isIndex = cursor.accept("INDEX|KEY");
  const isConstraint = isForeignKey || isIndex || cursor.accept("CONSTRAINT|CHECK");
  cursor.accept("COLUMN");
  const hasIfExists = cursor.accept("IF EXISTS");
  const name = cursor.readName();
  if (isConstraint) {
    const kinds: ConstraintKind[] = isForeignKey ? ["foreign"] : isIndex ? INDEX_KINDS : ["foreign", "check", "unique"];
    // A missing index is not an error, because the implicit index of a foreign key is not tracked.
    if (!dropConstraint(table, name, kinds) && !hasIfExists && !isIndex)
      throw new SqlParseError(`Unknown constraint ${name} in table ${table.name}`);
    return;
  }
  if (hasIfExists && !hasColumn(table, name)) return;
  table.columns.splice(getColumnIndex(table, name), 1);
  table.constraints = table.constraints.flatMap((constraint) => {
    const columns = constraint.columns.filter((columnName) => !isSameName(columnName, name));
    return columns.length === 0 && constraint.columns.length > 0 ? [] : [{ ...constraint, columns }];
  });
}

function applyModifyClause(table: TableDefinition, cursor: TokenCursor, renames: TableRenames): void {
  const isRenaming = cursor.accept("CHANGE") || !cursor.accept("MODIFY");
  cursor.accept("COLUMN");
  const hasIfExists = cursor.accept("IF EXISTS");
  const oldName = cursor.readName();
  if (hasIfExists && !hasColumn(table, oldName)) return;
  const newName = isRenaming ? cursor.readName() : oldName;
  const columnPosition = getColumnIndex(table, oldName);
  table.columns.splice(columnPosition, 1);
  renameColumnReferences(table, oldName, newName, renames);
  defineColumn(table, newName, cursor, columnPosition);
}

function applyRenameClause(table: TableDefinition, cursor: TokenCursor, renames: TableRenames): void {
  const isColumn = cursor.accept("COLUMN");
  if (!isColumn && !cursor.accept("INDEX|KEY")) {
    cursor.accept("TO|AS");
    renames.table = cursor.readQualifiedName();
    return;
  }
  const oldName = cursor.readName();
  cursor.expect("TO");
  const newName = cursor.readName();
  const renameTarget = isColumn
    ? table.columns[getColumnIndex(table, oldName)]
    : table.constraints.find(({ kind, name }) => INDEX_KINDS.includes(kind) && isSameName(name, oldName));
  if (renameTarget) renameTarget.name = newName;
  if (isColumn) renameColumnReferences(table, oldName, newName, renames);
}

function renameColumnReferences(table: TableDefinition, oldName: string, newName: string, renames: TableRenames): void {
  if (oldName === newName) return;
  renames.columns.push([oldName, newName]);
  for (const column of table.columns)
    if (column.mentions?.includes(oldName.toLowerCase()))
      column.mentions = deduplicate([...column.mentions, newName.toLowerCase()]);
  for (const constraint of table.constraints) {
    constraint.columns = constraint.columns.map((name) => (isSameName(name, oldName) ? newName : name));
    constraint.text &&= replaceIdentifier(constraint.text, oldName, newName);
  }
}

function replaceIdentifier(expression: string, oldName: string, newName: string): string {
  let [text, offset] = ["", 0];
  for (const token of tokenizeSql(expression, MYSQL_SYNTAX)) {
    if (!isIdentifier(token) || !isSameName(unquoteToken(token), oldName)) continue;
    text += expression.slice(offset, token.start) + MYSQL_INFO.quoteIdentifier(newName);
    offset = getTokenEnd(token);
  }
  return text + expression.slice(offset);
}
