import type { Diagnostic } from "../../model/diagnostic.js";
import {
  type Column,
  initializeSession,
  type QualifiedName,
  type Session,
  type Statement,
  type Table,
} from "../../runtime/backends/sql/index.js";

export interface IntrospectedColumn extends Column {
  /** Identifiers referenced by a generated column's expression. */
  mentions?: string[];
}

export interface IntrospectedTable extends Omit<Table, "columns"> {
  columns: IntrospectedColumn[];
  /** Identifiers referenced by a view's query. Undefined if the account may not read the view definition. */
  mentions?: string[];
  partitions?: QualifiedName[];
  /** True if the storage engine does not support rollback. */
  lacksTransactions?: boolean;
}

export interface StoredFunction extends QualifiedName {
  comment?: string;
  parameters: Column[];
  /** Result column names. Empty for a scalar function. */
  results: string[];
  /** Identifiers referenced by the function body. Undefined if the body is unreadable. */
  mentions?: string[];
}

/** The introspected schema, stored in a project's sources/ directory. It contains no row data and no connection URL. */
export interface DatabaseSchema {
  dialect: string;
  /** `hasData` is true for a script from which the project's database is created. */
  source: { name: string; form: "url" | "file" | "script"; hasData: boolean };
  tables: IntrospectedTable[];
  functions: StoredFunction[];
  /** Maps the SQL text of each configured query to its result column names, or to its validation error message. */
  results: Record<string, string[] | string>;
  diagnostics: Diagnostic[];
}

/** An open database connection or a loaded script, with its introspected schema. */
export interface DatabaseHandle extends Pick<DatabaseSchema, "tables" | "functions" | "diagnostics"> {
  /** Validates `query` without fetching rows. Throws if it is invalid. */
  getResultColumns(query: Statement): Promise<string[]>;
  close(): Promise<void>;
}

export type Introspection = Omit<DatabaseHandle, "close">;

/** Applies to each statement separately. */
export const INTROSPECTION_TIMEOUT_MS = 60_000;

/** Returns the ID used in mcpgen.yaml and in tools. The default `public` schema is omitted. */
export function formatObjectId({ schema, name }: QualifiedName): string {
  return schema === undefined || schema === "public" ? name : `${schema}.${name}`;
}

export function groupRows<Row>(rows: Row[], getKey: (row: Row) => unknown): Row[][] {
  return [...Map.groupBy(rows, getKey).values()];
}

export function sortUniqueBy<T>(items: readonly T[], getKey: (item: T) => string): T[] {
  const itemsByKey = new Map(items.map((item) => [getKey(item), item]));
  return [...itemsByKey.keys()].sort().map((key) => itemsByKey.get(key) as T);
}

export function createDatabaseHandle(
  session: Session,
  introspect: () => Promise<Introspection>,
): Promise<DatabaseHandle> {
  return initializeSession(session, async () => ({ ...(await introspect()), close: () => session.close() }));
}
