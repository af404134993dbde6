import { getOwnProperty, omitUndefined } from "../../../../json/values.js";
import type { Column, QualifiedName } from "../../../../runtime/backends/sql/index.js";
import type { IntrospectedColumn } from "../../schema.js";
import { getKeyword, isIdentifier, listReferencedNames, type Token } from "../../script/tokens.js";
import { MYSQL_SYNTAX } from "../syntax.js";
import { createColumnFromType, isNonTransactionalEngine } from "../types.js";
import { SqlParseError, type TokenCursor } from "./token-cursor.js";

export type ConstraintKind = "primary" | "unique" | "index" | "foreign" | "check";

/** A key, index or check. `name` identifies it in later DROP and RENAME clauses. */
export interface TableConstraint {
  kind: ConstraintKind;
  name: string;
  columns: string[];
  parent?: QualifiedName;
  references?: string[];
  cascades?: boolean;
  text?: string;
}

/** The mutable state of a table or view during parsing. */
export interface TableDefinition extends QualifiedName {
  columns: IntrospectedColumn[];
  constraints: TableConstraint[];
  comment?: string;
  lacksTransactions?: boolean;
  /** A view's query and its optional column aliases. */
  view?: { query: string; names?: string[] };
}

const TYPE_ALIASES: Record<string, string> = {
  bool: "tinyint(1)",
  boolean: "tinyint(1)",
  integer: "int",
  int1: "tinyint",
  int2: "smallint",
  int3: "mediumint",
  int4: "int",
  int8: "bigint",
  serial: "bigint unsigned",
  dec: "decimal",
  fixed: "decimal",
  numeric: "decimal",
  real: "double",
  float4: "float",
  float8: "double",
  character: "char",
  nchar: "char",
  nvarchar: "varchar",
  long: "mediumtext",
};
const SUPPORTED_TYPE_PATTERN =
  /^((tiny|small|medium|big)?int|decimal|float|double|bit|(var)?(char|binary)|(tiny|medium|long)?(text|blob)|enum|set|date|time|datetime|timestamp|year|json|uuid|inet[46]|vector|geometry|(multi)?(point|linestring|polygon)|geom(etry)?collection)\b/;
const CONSTRAINT_KEYWORDS = "CONSTRAINT|PRIMARY|UNIQUE|KEY|INDEX|FULLTEXT|SPATIAL|FOREIGN|CHECK";
/** Column attributes that do not affect the schema. Unlike `IGNORED_COLUMN_OPTIONS`, they take no value. */
const IGNORED_COLUMN_ATTRIBUTES = [
  "BINARY|ASCII|UNICODE|VISIBLE|INVISIBLE|VIRTUAL|STORED|PERSISTENT|ENFORCED|COMPRESSED",
  "NOT ENFORCED|SECONDARY",
  "GENERATED ALWAYS",
  "WITH|WITHOUT SYSTEM VERSIONING",
];
const IGNORED_COLUMN_OPTIONS =
  "COLLATE|SRID|REF_SYSTEM_ID|COLUMN_FORMAT|STORAGE|ENGINE_ATTRIBUTE|SECONDARY_ENGINE_ATTRIBUTE";

/** MySQL's limit on columns per table, also applied here to constraints. */
const MAX_TABLE_ELEMENTS = 4096;

export function assertElementCount(count: number, elementLabel: string): void {
  if (count > MAX_TABLE_ELEMENTS)
    throw new SqlParseError(`The number of ${elementLabel} (${count}) exceeds the limit of ${MAX_TABLE_ELEMENTS}`);
}

export function cloneTable(table: TableDefinition): TableDefinition {
  const constraints = table.constraints.map((constraint) => ({ ...constraint }));
  return { ...table, columns: table.columns.map((column) => ({ ...column })), constraints };
}

export function isSameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function hasColumn({ columns }: TableDefinition, name: string): boolean {
  return columns.some((column) => isSameName(column.name, name));
}

export function getColumnIndex(table: TableDefinition, name: string): number {
  const index = table.columns.findIndex((column) => isSameName(column.name, name));
  if (index < 0) throw new SqlParseError(`Unknown column ${name} in table ${table.name}`);
  return index;
}

/** Parses a column or constraint definition from CREATE TABLE or ALTER TABLE … ADD. */
export function addTableElement(table: TableDefinition, cursor: TokenCursor): void {
  if (cursor.matches("PERIOD FOR")) return;
  if (cursor.matches(CONSTRAINT_KEYWORDS)) {
    parseConstraint(table, cursor);
    return;
  }
  const hasIfNotExists = cursor.accept("IF NOT EXISTS");
  const name = cursor.readName();
  if (!hasColumn(table, name)) defineColumn(table, name, cursor, table.columns.length);
  else if (!hasIfNotExists) throw new SqlParseError(`Duplicate column ${name} in table ${table.name}`);
}

export function parseColumnType(name: string, cursor: TokenCursor): Column {
  cursor.accept("NATIONAL");
  const typeName = cursor.readName().toLowerCase();
  cursor.accept("PRECISION");
  const baseType = cursor.accept("VARYING") ? "varchar" : (getOwnProperty(TYPE_ALIASES, typeName) ?? typeName);
  if (!SUPPORTED_TYPE_PATTERN.test(baseType)) throw new SqlParseError(`Unknown type ${typeName} for ${name}`);
  const defaultSize = /^(bit|char)$/.test(baseType) ? "(1)" : "";
  const sizeTokens = cursor.isAtGroup ? cursor.readGroup().items : undefined;
  const sizeSuffix = sizeTokens ? `(${sizeTokens.map(({ text }) => text).join("")})` : defaultSize;
  let signSuffix = "";
  while (cursor.matches("UNSIGNED|SIGNED|ZEROFILL"))
    if (getKeyword(cursor.readToken()) !== "SIGNED") signSuffix = " unsigned";
  const isBinaryCharset =
    (cursor.accept("CHARACTER SET") || cursor.accept("CHARSET")) && isSameName(cursor.readOptionValue(), "binary");
  const type = isBinaryCharset ? baseType.replace("char", "binary").replace("text", "blob") : baseType;
  return createColumnFromType(name, type + sizeSuffix + signSuffix);
}

/** Inserts the column at `position`, unless its definition has FIRST or AFTER. */
export function defineColumn(table: TableDefinition, name: string, cursor: TokenCursor, position: number): void {
  assertElementCount(table.columns.length + 1, "columns");
  const isSerial = cursor.matches("SERIAL");
  const column: IntrospectedColumn = { ...parseColumnType(name, cursor), isNullable: !isSerial, isSerial };
  const addColumnIndex = (kind: ConstraintKind): void => addConstraint(table, { kind, name: "", columns: [name] });
  let insertIndex = position;
  if (isSerial) addColumnIndex("unique");
  while (!cursor.isAtEnd) {
    if (cursor.accept("NOT NULL")) column.isNullable = false;
    else if (cursor.accept("NULL")) column.isNullable = true;
    else if (cursor.accept("DEFAULT")) column.default = parseDefaultValue(cursor);
    else if (cursor.accept("ON UPDATE")) parseDefaultValue(cursor);
    else if (cursor.accept("AUTO_INCREMENT")) Object.assign(column, { isSerial: true, isNullable: false });
    else if (cursor.accept("COMMENT")) column.comment = cursor.readOptionValue() || undefined;
    else if (cursor.accept("UNIQUE KEY") || cursor.accept("UNIQUE")) addColumnIndex("unique");
    else if (cursor.accept("PRIMARY KEY") || cursor.accept("KEY")) addColumnIndex("primary");
    else if (cursor.accept("AS ROW START|END")) column.isGenerated = true;
    else if (cursor.accept("AS"))
      Object.assign(column, {
        isGenerated: true,
        mentions: listReferencedNames(cursor.readGroup().text, MYSQL_SYNTAX),
      });
    else if (cursor.matches("CONSTRAINT|CHECK|REFERENCES")) parseConstraint(table, cursor, name);
    else if (cursor.accept("FIRST")) insertIndex = 0;
    else if (cursor.accept("AFTER")) insertIndex = getColumnIndex(table, cursor.readName()) + 1;
    else if (cursor.accept(IGNORED_COLUMN_OPTIONS) || cursor.accept("CHARACTER SET")) cursor.readOptionValue();
    else if (!IGNORED_COLUMN_ATTRIBUTES.some((pattern) => cursor.accept(pattern)))
      cursor.throwUnexpectedToken(`an attribute of column ${name}`);
  }
  const flags = { isNullable: column.isNullable || undefined, isSerial: column.isSerial || undefined };
  table.columns.splice(insertIndex, 0, omitUndefined({ ...column, ...flags }));
}

/** Accepts a literal with an optional sign or character set introducer, a function call or a parenthesized group. */
export function parseDefaultValue(cursor: TokenCursor): string | undefined {
  const sign = cursor.matches("-|+") ? cursor.readToken().text : "";
  const firstToken = cursor.readToken();
  const hasSecondToken =
    firstToken.text === "." || (firstToken.kind === "word" && (cursor.isAtGroup || cursor.peek()?.kind === "string"));
  const text = sign + firstToken.text + (hasSecondToken ? cursor.readToken().text : "");
  return /^null$/i.test(text) ? undefined : text.replace(/^(_\w+|n)(?=')/i, "");
}

/** `columnName` is set for a column-level constraint. */
function parseConstraint(table: TableDefinition, cursor: TokenCursor, columnName?: string): void {
  const constraintName =
    cursor.accept("CONSTRAINT") && !cursor.matches("PRIMARY|UNIQUE|FOREIGN|CHECK|REFERENCES") ? cursor.readName() : "";
  if (cursor.accept("CHECK")) {
    const columns = columnName === undefined ? [] : [columnName];
    addConstraint(table, { kind: "check", name: constraintName, columns, text: `CHECK ${cursor.readGroup().text}` });
    return;
  }
  const kind = parseKeyKind(cursor, Boolean(columnName));
  cursor.accept("FULLTEXT|SPATIAL");
  cursor.accept("KEY|INDEX");
  cursor.accept("IF NOT EXISTS");
  const indexName = columnName || cursor.isAtGroup || cursor.matches("USING") ? "" : cursor.readName();
  const columns = columnName ? [columnName] : parseKeyColumns(cursor);
  const name = kind === "foreign" ? constraintName || indexName : indexName || constraintName;
  addConstraint(table, { kind, name, columns, ...(kind === "foreign" && parseReferencesClause(cursor)) });
}

function parseKeyKind(cursor: TokenCursor, isColumnConstraint: boolean): ConstraintKind {
  if (cursor.accept("PRIMARY")) return "primary";
  if (cursor.accept("UNIQUE")) return "unique";
  return cursor.accept("FOREIGN") || isColumnConstraint ? "foreign" : "index";
}

/** An expression key part yields an empty name. */
export function parseKeyColumns(cursor: TokenCursor): string[] {
  if (cursor.accept("USING")) cursor.readToken();
  const isName = (token?: Token): boolean => token?.kind === "string" || isIdentifier(token);
  return cursor.readList().map((itemCursor) => (isName(itemCursor.peek()) ? itemCursor.readName() : ""));
}

function parseReferencesClause(cursor: TokenCursor): Partial<TableConstraint> {
  cursor.expect("REFERENCES");
  const parentTable = cursor.readQualifiedName();
  const references = cursor.isAtGroup ? parseKeyColumns(cursor) : [];
  let isCascading = false;
  if (cursor.accept("MATCH")) cursor.readToken();
  while (cursor.matches("ON DELETE|UPDATE CASCADE|RESTRICT|SET|NO")) {
    isCascading ||= cursor.matches("ON DELETE CASCADE|SET");
    if (!cursor.accept("ON DELETE|UPDATE SET|NO NULL|DEFAULT|ACTION"))
      cursor.expect("ON DELETE|UPDATE CASCADE|RESTRICT");
  }
  return { parent: parentTable, references, cascades: isCascading };
}

/** An unnamed constraint gets the default name that MySQL would generate. */
export function addConstraint(table: TableDefinition, constraint: TableConstraint): void {
  const { kind, columns } = constraint;
  const formatDefaultName = (sequenceNumber: number): string => {
    if (kind === "foreign" || kind === "check")
      return `${table.name}_${kind === "check" ? "chk" : "ibfk"}_${sequenceNumber}`;
    return sequenceNumber === 1 ? `${columns[0]}` : `${columns[0]}_${sequenceNumber}`;
  };
  assertElementCount(table.constraints.length + 1, "constraints");
  const usedNames = new Set(constraint.name ? [] : table.constraints.map(({ name }) => name.toLowerCase()));
  let sequenceNumber = 1;
  while (usedNames.has(formatDefaultName(sequenceNumber).toLowerCase())) sequenceNumber++;
  const name = kind === "primary" ? "PRIMARY" : constraint.name || formatDefaultName(sequenceNumber);
  table.constraints.push({ ...constraint, name });
}

/** Only COMMENT and ENGINE affect the schema. Other options and partition definitions are skipped. */
export function parseTableOptions(table: TableDefinition, cursor: TokenCursor): void {
  while (!cursor.isAtEnd && !cursor.matches("SELECT|AS")) {
    if (cursor.matches("CREATE|ALTER|INSERT")) cursor.throwUnexpectedToken("a semicolon");
    if (cursor.accept("COMMENT")) table.comment = cursor.readOptionValue() || undefined;
    else if (cursor.accept("ENGINE")) table.lacksTransactions = isNonTransactionalEngine(cursor.readOptionValue());
    else cursor.readToken();
  }
}
