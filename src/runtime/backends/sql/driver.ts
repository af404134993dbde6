import type { Json } from "../../../json/values.js";
import type { CallerRules } from "../../../model/identity.js";
import type { Caller } from "../../caller.js";
import type { Period } from "./bindings.js";
import type { DialectInfo } from "./dialect-info.js";
import type { Fragment, SqlTerm, Statement } from "./fragment.js";
import type { Column, QualifiedName, Table } from "./schema.js";

/** The maximum size of one statement's result in memory. */
export const MAX_RESULT_BYTES = 32 * 1024 * 1024;
export const CONNECT_TIMEOUT_MS = 5000;
/** Added to the database-side timeout, which is a fallback in case this process is killed before its timer fires. */
export const SERVER_TIMEOUT_MARGIN_MS = 1000;

export interface QueryResult {
  columns: string[];
  /** Values are lossless: numbers that a double cannot represent are strings, and bytes are base64. */
  rows: Json[][];
  /** The auto-increment value of the inserted row, if the dialect has no RETURNING. */
  insertId?: string;
  /** The number of rows matched by an UPDATE or DELETE. */
  changedRowCount?: number;
  /** Set if the statement has rows beyond `maxRows` that will not be read. */
  hasMore?: boolean;
}

export type RunStatement = (statement: Fragment, maxRows?: number) => Promise<QueryResult>;

/** A database connection. It runs one statement at a time and throws only `DatabaseError`. */
export interface Session {
  runStatement(statement: Statement): Promise<QueryResult>;
  /** Closes the connection and cancels any running statement. */
  close(): Promise<void>;
  readonly isOpen: boolean;
  /** True behind a connection pooler, which may switch backends between transactions and so loses session settings. */
  readonly isPooled?: boolean;
  /** An idle session does not keep the process alive. */
  setIdle(isIdle: boolean): void;
}

export interface SessionOptions {
  url: string;
  timeoutMs: number;
  /** The directory against which a relative path in `url` is resolved. */
  baseDirectory?: string;
  canWrite?: boolean;
}

export type DatabaseErrorKind =
  | "unreachable"
  | "configuration"
  | "lost"
  | "timeout"
  | "too_large"
  | "conflict"
  | "denied"
  | "read_only"
  | "unique"
  | "foreign_key"
  | "not_null"
  | "check"
  | "value"
  | "statement";

/** A database or driver error, normalized to a dialect-independent `kind`. */
export class DatabaseError extends Error {
  constructor(
    readonly kind: DatabaseErrorKind,
    message: string,
    /** The database's native error number. */
    readonly errno?: number,
    /** The driver's code for a connection error. */
    readonly code?: string,
  ) {
    super(message);
  }
}

/** The objects that the database account can access, regardless of which tools are exposed. */
export interface AccountPrivileges {
  /** Describes a privilege that bypasses grants, such as superuser. */
  privilege?: string;
  /** True if the engine enforces a per-query deny list, so that the account's grants are irrelevant. */
  hasAuthorizer?: boolean;
  /** The readable columns, with partitions listed under their root table. `schema` is null for the default schema. */
  columns: [schema: string | null, table: string, column: string, isText: boolean][];
  /** The SECURITY DEFINER functions that the account can execute. */
  definers: [schema: string | null, name: string][];
  /** The names of views, partitions and functions that can read other tables. */
  indirect: string[];
  /** The names of engine-internal tables that may contain copies of hidden values. */
  internalTables?: string[];
}

/** The dialect-specific runtime behavior of a database. */
export interface Driver extends DialectInfo {
  connect(options: SessionOptions): Promise<Session>;
  /** Returns the absolute path in `url`. Defined only for a database file. */
  resolveFile?(url: string, baseDirectory?: string): string;
  /** Runs caller-supplied SQL after the database has verified that it is a single query. */
  runQuery(session: Session, query: Statement & { maxRows: number }): Promise<QueryResult>;
  /** Returns true if `query` may read any of `columns` without naming it. If omitted, the use of `*` decides. */
  canReadUnnamedColumns?(session: Session, query: string, table: Table, columns: Column[]): Promise<boolean>;
  /** The SQL expression for the default schema. */
  currentSchemaSql: string;
  /** True if a nested WITH clause can reference the common table expressions of the enclosing query. */
  canReferenceOuterCtes: boolean;
  getPrivileges(session: Session): Promise<AccountPrivileges>;
  /** Returns the statements that begin a transaction. An empty list means that the session is already read-only. */
  getBeginStatements(mode: "read" | "write", timeoutMs: number): string[];
  /** Applies the identity of `caller` to the open transaction, for databases with row-level security. */
  assumeIdentity?(rules: CallerRules, caller: Caller | undefined, scope: IdentityScope): Promise<void>;
  /** Returns true if row-level security may hide rows of `table` from the account. */
  hasRowSecurity?(table: QualifiedName & Pick<Table, "isView">, runStatement: RunStatement): Promise<boolean>;
  /** Builds a count of the rows of `table` that the session has updated or deleted, including cascades. */
  buildChangedRowCounter?(table: QualifiedName): Fragment;
  /** Returns a note if aggregating or comparing `column` in the caller-supplied `query` may give a misleading result. */
  getColumnCaveat?(table: TableReader, column: Column, query: string): Promise<string | undefined>;

  /** Binds a validated `value` as the type of `column`. */
  bindValue(column: Column, value: string | Buffer): Fragment;
  /** Returns the select-list expression for `column`. Defaults to `reference`. */
  formatSelectExpression?(column: Column, reference: string): string;
  /** Wraps `expression` so that it compares correctly if the native comparison for the type of `column` does not. */
  normalizeOperand?(column: Column, expression: Fragment): Fragment;
  /** Returns false if keyset pagination cannot seek on a returned value of `column`. Defaults to true. */
  isSeekable?(column: Column): boolean;
  castToText(expression: SqlTerm): Fragment;
  /** Builds a case-insensitive match of `text`: equality if `isExact`, and otherwise a substring match. */
  buildTextMatch(expression: SqlTerm, text: string, isExact: boolean): Fragment;
  /** Builds a test of the lowercased `expression` against the regular expression `pattern`. */
  buildPatternMatch(expression: string, pattern: string): Fragment;
  /** Tests the lowercased `expression` for any of `words`. Defined only if faster than `buildPatternMatch`. */
  buildContainsAny?(expression: string, words: string[]): Fragment;
  /** Returns a replacement for an aggregate function that would be inexact for `column`. */
  buildAggregate?(functionName: string, column: Column, operand: Fragment): Fragment | undefined;
  /** Formats `expression` as `2024`, `2024-05` or `2024-05-17`, depending on `period`. */
  formatPeriod(expression: string, period: Period): string;
  /** Appended to a SELECT to lock its rows until the commit. */
  lockingClause: string;
  /** Follows the INSERT or UPDATE keyword. */
  conflictClause: string;
  /** Follows the table name in an INSERT without values. */
  defaultValuesClause: string;
  hasReturning: boolean;
  /** True if booleans and JSON are returned decoded rather than as numbers and text. */
  hasTypedResults: boolean;
  /** Defined if any column can store a value of any type, and a primary key can be NULL. */
  dynamicTypes?: DynamicTypes;
}

export interface IdentityScope {
  tables: Record<string, Table>;
  runStatement: RunStatement;
}

/** The members of `TableClient` that a driver uses to inspect stored values. */
export interface TableReader {
  id: string;
  scope: { runStatement: RunStatement };
  formatReference(column: Column): string;
  normalizeOperand(column: Column, expression?: Fragment): Fragment;
  buildSelect(selectList: SqlTerm, conditions?: SqlTerm[]): Fragment;
  hasRows(conditions: SqlTerm[]): Promise<boolean>;
}

export interface DynamicTypes {
  /** Returns undefined if all values of `column` match its type. */
  findTypedOperand(table: TableReader, column: Column): Promise<TypedOperand | undefined>;
  /** Returns true if `column` mixes time formats or zones, so that its stored order is not chronological. */
  hasMixedTimeFormats(table: TableReader, column: Column): Promise<boolean>;
  /** Values sort by storage class first, so a keyset position must include the class of each column. */
  formatStorageClass(reference: string): string;
  /** Returns undefined if one of `cells` cannot be rebound losslessly. */
  encodePosition(cells: Json[], storageClasses: Json[]): Json[] | undefined;
  /** Binds one element of the result of `encodePosition`. */
  bindPositionCell(cell: string): Fragment;
}

/** The operand for sorting and aggregating a column in which some values do not match the declared type. */
export interface TypedOperand {
  /** Evaluates to the value, or to NULL if the value has another type. */
  expression: Fragment;
  note: string;
}
