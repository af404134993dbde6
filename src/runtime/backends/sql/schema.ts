import type { Connection } from "../../../model/source.js";

/**
 * Determines how values are validated, compared and returned. A `datetime` has no time zone and an `instant` has one.
 * `any` is an untyped SQLite column, and `other` is any type that is handled as text.
 */
export type ValueKind =
  | "integer"
  | "decimal"
  | "float"
  | "boolean"
  | "text"
  | "uuid"
  | "date"
  | "time"
  | "datetime"
  | "instant"
  | "json"
  | "binary"
  | "any"
  | "other";

export interface Column {
  name: string;
  /** For an array column, the kind of each element. */
  kind: ValueKind;
  /** The type name as declared in the database. */
  type: string;
  isArray?: boolean;
  isNullable?: boolean;
  /** An SQL expression. */
  default?: string;
  /** The database assigns an auto-increment value if none is supplied. */
  isSerial?: boolean;
  /** The database computes the value, so the column is not writable. */
  isGenerated?: boolean;
  /** The allowed values. */
  values?: string[];
  maxLength?: number;
  /** A MySQL BINARY or VARBINARY column that stores text. Its `kind` is `text`. */
  isBytes?: boolean;
  /** The config lists the column under `show`, so it is never redacted. */
  isShown?: boolean;
  comment?: string;
}

export interface QualifiedName {
  schema?: string;
  name: string;
}

export interface ForeignKey {
  columns: string[];
  /** The id of the referenced table. */
  table: string;
  references: string[];
  /** Deleting the referenced row deletes or updates this row. */
  cascades?: boolean;
  /** Set for a key that the database does not declare: `inferred` from names and types, or `stated` in mcpgen.yaml. */
  origin?: "inferred" | "stated";
}

export interface Table extends QualifiedName {
  isView?: boolean;
  comment?: string;
  columns: Column[];
  /** The columns that uniquely identify a row. Empty if the table has no key. */
  key: string[];
  uniqueKeys: string[][];
  indexes: string[][];
  foreignKeys: ForeignKey[];
  checks: string[];
  /** The column that marks a row as soft-deleted. */
  deletionMarker?: string;
  /** Text columns, by table id, that a view may truncate or encode, which defeats secret detection. */
  transformedColumns?: Record<string, string[]>;
}

export interface SqlConnection extends Connection {
  dialect: string;
  urlVariable: string;
  /** A database file relative to the project directory, used if `urlVariable` is not set. */
  file?: string;
}

/** The hidden `columns` of a table, or the entire table if `columns` is omitted. */
export type HiddenRelation = QualifiedName & { columns?: string[] };

/** The schema available to a server. `tables` excludes hidden tables and columns, so no statement references them. */
export interface DatabaseContents {
  tables: Record<string, Table>;
  /** Caller-supplied SQL is enabled only if the database account cannot read any of these. */
  hidden: HiddenRelation[];
  /** The stored functions enabled in mcpgen.yaml. */
  functions: (QualifiedName & { signature: string })[];
}

/** The first five characters of sentinel timestamps that mean "never" in a non-nullable column. */
export const SENTINEL_TIME_PREFIXES = ["0000-", "0001-", "1000-", "1900-", "1969-", "1970-", "9999-", "infin", "-infi"];

export function isNumericColumn({ kind, isArray }: Column): boolean {
  return !isArray && (kind === "integer" || kind === "decimal" || kind === "float");
}

export function isDateColumn({ kind, isArray }: Column): boolean {
  return !isArray && (kind === "date" || kind === "datetime" || kind === "instant");
}

/** Returns true if a value of the column can contain arbitrary text. */
export function canHoldText({ kind }: Column): boolean {
  return kind === "text" || kind === "json" || kind === "any";
}

export function isSortableColumn({ kind, isArray }: Column): boolean {
  return !isArray && kind !== "json" && kind !== "binary" && kind !== "other";
}

/** Lists omit binary and vector columns, which are large and unreadable, unless they are part of `key`. */
export function isListedColumn({ kind, name, type }: Column, { key }: Table): boolean {
  return key.includes(name) || (kind !== "binary" && !/^(tsvector|vector)\b/.test(type));
}

export function findColumnByName({ columns }: Pick<Table, "columns">, name: string): Column | undefined {
  return columns.find((column) => column.name === name);
}

/** An application normally generates a UUID key that has no default. A model cannot do that, so the server does. */
export function shouldGenerateUuid(column: Column, { key, foreignKeys }: Table): boolean {
  const isStandaloneKey =
    key.length === 1 && key[0] === column.name && foreignKeys.every(({ columns }) => !columns.includes(column.name));
  return isStandaloneKey && column.kind === "uuid" && column.default === undefined;
}
