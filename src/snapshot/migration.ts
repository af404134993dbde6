import { getOwnProperty, mapValues } from "../json/values.js";
import { type BehaviorContext, describeBehavior } from "./behavior.js";
import { hashEntries } from "./entries.js";
import type { Approvals, ServerSnapshot } from "./types.js";

/**
 * Adds behavior entries to approvals from lockfile format 1. `snapshot` and `context` describe the server that the
 * approvals were valid for, so only a tool whose behavior has changed since then loses its approval.
 */
export function migrateApprovals(
  approvals: Approvals["approvals"],
  snapshot: ServerSnapshot,
  context: BehaviorContext,
): Approvals["approvals"] {
  return mapValues(approvals, (approval, key) => {
    const record = getOwnProperty(snapshot.tools, key);
    if (record?.fingerprint !== approval.fingerprint) return approval;
    const { tool } = record;
    if (!tool.steps.every(({ source = tool.source }) => getOwnProperty(context.sources, source))) return approval;
    // Servers generated with format 1 annotated every write as additive.
    const entries = { ...record.entries, ...describeBehavior({ ...tool, isAdditive: true }, context) };
    return { fingerprint: hashEntries(entries), entries };
  });
}
