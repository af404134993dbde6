import type { SnapshotChange } from "../changes.js";
import type { Finding } from "../lint/rule.js";
import type { Review } from "../review.js";

export const SERVER_LABEL = "(server)";

export interface ToolFinding extends Finding {
  tool: string;
}

/** The review items that need action, in report order. */
interface PendingSummary {
  errors: ToolFinding[];
  changedTools: { tool: string; changes: SnapshotChange[] }[];
  /** Excludes the warnings of approved tools. */
  warnings: ToolFinding[];
  unapprovedToolsets: { toolset: string; tools: string[] }[];
}

export function summarizePendingItems(review: Review): PendingSummary {
  const items = review.listPendingItems();
  const findings = [
    ...review.getServerFindings().map((finding) => ({ ...finding, tool: SERVER_LABEL })),
    ...items.flatMap((item) => review.getFindings(item).map((finding) => ({ ...finding, tool: item.tool.name }))),
  ];
  const newTools = review.exposedItems.filter((item) => review.getStatus(item) === "new").map(({ tool }) => tool);
  return {
    errors: findings.filter(({ severity }) => severity === "error"),
    changedTools: items
      .filter((item) => review.getStatus(item) === "changed")
      .map((item) => ({ tool: item.tool.name, changes: review.getChanges(item) })),
    warnings: findings.filter(({ severity }) => severity === "warning"),
    unapprovedToolsets: [...Map.groupBy(newTools, ({ toolset }) => toolset)].map(([toolset, tools]) => ({
      toolset,
      tools: tools.map(({ name }) => name),
    })),
  };
}
