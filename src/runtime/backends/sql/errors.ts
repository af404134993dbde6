import { ToolError } from "../../errors.js";
import { type DatabaseError, type DatabaseErrorKind, MAX_RESULT_BYTES } from "./driver.js";

/** `read`: the call made no writes. `undone`: its writes were rolled back. `unknown`: its COMMIT got no response. */
export type TransactionOutcome = "read" | "undone" | "unknown";

const MESSAGES_BY_KIND: Record<DatabaseErrorKind, string> = {
  unreachable: "The database is unreachable. Retry later, or ask the server operator to check the database URL.",
  configuration: "Invalid database URL or credentials. The server operator must correct them.",
  lost: "The connection to the database was lost. Retry the call.",
  timeout: "The query exceeded the timeout and was cancelled. Add a filter, preferably on an indexed column.",
  too_large: `The result exceeds the limit of ${MAX_RESULT_BYTES / 2 ** 20} MB. Request fewer rows or smaller columns.`,
  conflict: "Lock conflict with a concurrent transaction. Retry the call.",
  denied: "Permission denied for the database account. Only the server operator can grant it.",
  read_only: "Write rejected: the database connection is read-only.",
  unique: "Unique constraint violation: another row has the same value. Use a different value.",
  foreign_key:
    "Foreign key violation: a referenced row does not exist, or other rows reference this row. Check the IDs.",
  not_null: "NOT NULL constraint violation: provide a value for the required column.",
  check: "A check constraint or trigger rejected the values. Correct them and retry.",
  value: "A value is invalid for its column type. Correct it and retry.",
  statement:
    "The database rejected the statement. If the schema has changed, the server operator must regenerate the server.",
};

const OUTCOME_NOTES: Record<TransactionOutcome, string> = {
  read: "",
  undone: " Nothing was changed.",
  unknown: " The write may have been applied: read the row before retrying.",
};

export function convertDatabaseError({ kind, message }: DatabaseError, outcome: TransactionOutcome): ToolError {
  return new ToolError(MESSAGES_BY_KIND[kind] + OUTCOME_NOTES[outcome], { database_says: message });
}
