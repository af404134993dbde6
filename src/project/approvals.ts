import { InputError } from "../errors/input-error.js";
import { collectReferencedSchemas } from "../snapshot/entries.js";
import type { Approvals, Entries, SchemaTable } from "../snapshot/types.js";
import { formatLock, readLock } from "./lock.js";
import { LOCK_FILE } from "./project-directory.js";
import { commitFiles } from "./transaction.js";

interface ReviewDecisions {
  approvedItems: { key: string; fingerprint: string; entries: Entries }[];
  revokedItems: { key: string }[];
  /** Contains the schemas that `approvedItems` reference. */
  schemaTable: SchemaTable;
}

/** Rereads mcpgen.lock before updating it, to preserve concurrent changes. Call it within `runWithProjectLock`. */
export function saveReviewDecisions(
  directory: string,
  { approvedItems, revokedItems, schemaTable }: ReviewDecisions,
): Approvals {
  const lock = readLock(directory);
  if (!lock)
    throw new InputError("invalid_project", `${directory}: ${LOCK_FILE} is missing. Restore it from version control.`);
  const approvals = { ...lock.approvals };
  for (const { key, fingerprint, entries } of approvedItems) approvals[key] = { fingerprint, entries };
  for (const { key } of revokedItems) delete approvals[key];
  const approvedEntries = Object.values(approvals).map(({ entries }) => entries);
  const approvalState = {
    approvals,
    approvedSchemas: collectReferencedSchemas(approvedEntries, { ...lock.approvedSchemas, ...schemaTable }),
  };
  commitFiles(directory, { writes: new Map([[LOCK_FILE, formatLock({ ...lock, ...approvalState })]]), removals: [] });
  return approvalState;
}
