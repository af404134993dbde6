import type { Json } from "../../../json/values.js";
import type { OperationBinding } from "../../../model/source.js";
import type { Column, QualifiedName } from "./schema.js";

export const COMPARISONS = ["eq", "ne", "gt", "gte", "lt", "lte", "in", "not_in", "contains"] as const;
export const AGGREGATE_FUNCTIONS = ["sum", "avg", "min", "max"] as const;
export const PERIODS = ["year", "month", "day"] as const;
/** Input names shared by all tables. Filters cannot use these names. */
export const RESERVED_INPUTS = ["query", "where", "sort", "descending", "group_by", "named", "after", "size"];
/** The result field that holds the name of a row matched by the `named` input. */
export const MATCHED_NAME_FIELD = "matched_name";

export type Comparison = (typeof COMPARISONS)[number];
export type Period = (typeof PERIODS)[number];

/** An incoming foreign key: `columns` of `table` hold the values of this table's `references`. */
export interface ReverseForeignKey {
  table: string;
  columns: string[];
  references: string[];
}

export interface Filter {
  column: string;
  comparison: Comparison;
  /** Set if `column` belongs to a join table. */
  through?: ReverseForeignKey;
}

export interface RowSelection {
  table: string;
  /** Keyed by input name. */
  filters: Record<string, Filter>;
  /** The columns that the `query` input is matched against. */
  searched: string[];
}

export interface StatementInput extends Pick<Column, "kind" | "isArray"> {
  input: string;
  /** The value bound if the input is omitted. Default: null. */
  default?: Json;
}

/** `added` and `removed` map body fields to the related tables whose rows they hold. */
export interface WriteAction {
  action: "insert" | "update";
  table: string;
  added: Record<string, ReverseForeignKey>;
  removed: Record<string, ReverseForeignKey>;
}

/** A foreign key that blocks a deletion, with the qualified name of its table, which may be hidden. */
export type Dependent = ReverseForeignKey & QualifiedName;

/** SQL text interleaved with inputs. */
export type StatementSegments = (string | StatementInput)[];

export type SqlAction =
  | { action: "get"; table: string }
  | ({ action: "search"; nameColumns?: string[] } & RowSelection)
  | ({ action: "count" } & RowSelection)
  | WriteAction
  | { action: "delete"; table: string; dependents: Dependent[] }
  | { action: "describe" }
  | { action: "query" }
  | { action: "statement"; parts: StatementSegments };

export type SqlBinding = OperationBinding & SqlAction;
