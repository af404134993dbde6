/** Scopes a source to the authenticated caller. Values outside `shared` and `exchange` are claim names. */
export interface CallerConfig {
  /** Maps an input or column name to the claim that supplies its value. */
  bind?: Record<string, string>;
  /** The operations and tables that `bind` does not cover, but that all callers may use. */
  shared?: string[];
  headers?: Record<string, string>;
  exchange?: TokenExchange;
  /** PostgreSQL: the claim that holds the role for each transaction. */
  role?: string;
  /** PostgreSQL: maps each transaction setting to the claim that supplies its value. */
  settings?: Record<string, string>;
}

/** OAuth 2.0 token exchange (RFC 8693). */
export interface TokenExchange {
  tokenUrl: string;
  audience?: string;
  resource?: string;
  scope?: string;
}

/** The caller config as a backend uses it at runtime. */
export interface CallerRules extends Omit<CallerConfig, "shared"> {
  /** For a database with `bind`: the row ownership rule of each table. */
  owners?: Record<string, RowOwner>;
}

/** With neither `columns` nor `parents`, the table is read-only for all callers. */
export interface RowOwner {
  /** Maps each column to the claim that it must equal. */
  columns?: Record<string, string>;
  /** The caller owns a row if it owns every row that these foreign keys reference. */
  parents?: { columns: string[]; table: string; references: string[] }[];
}

/** The inputs that the server supplies, identified by path. */
export interface InjectedInputs {
  claims?: { path: string[]; claim: string }[];
  /** For an API: an input or field with one of these names, at any depth, must equal the mapped claim. */
  bound?: Record<string, string>;
  idempotencyKey?: string[];
}
