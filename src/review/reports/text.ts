import { formatTruncatedList } from "../../language/words.js";
import type { Schema } from "../../model/schema.js";
import type { SnapshotChange } from "../changes.js";
import { describeGrouping } from "../grouping.js";
import type { ReviewItem } from "../item.js";
import type { Finding } from "../lint/rule.js";
import type { Review } from "../review.js";
import { getBehavior, summarizeResults } from "../summaries.js";
import { formatReviewSummary } from "./counts.js";
import { summarizePendingItems, type ToolFinding } from "./pending-summary.js";

const DEFAULT_LIST_LIMITS = { warnings: 15, changes: 6, names: 8 };

/** Formats the pending items. Unless `isComplete`, long lists are truncated, except errors and changed tool names. */
export function formatTextReport(review: Review, isComplete: boolean): string[] {
  const { errors, changedTools, warnings, unapprovedToolsets } = summarizePendingItems(review);
  const limits = isComplete ? { warnings: Infinity, changes: Infinity, names: Infinity } : DEFAULT_LIST_LIMITS;
  const formatToolFinding = (finding: ToolFinding): string[] => formatFinding(finding.tool, finding);
  return [
    ...formatSections({
      Errors: errors.flatMap(formatToolFinding),
      "Changed since approval": changedTools.flatMap(({ tool, changes }) => [
        tool,
        ...indentLines(formatLimitedItems(changes, limits.changes, formatChange)),
      ]),
      Warnings: formatLimitedItems(warnings, limits.warnings, formatToolFinding),
      "Not yet approved": unapprovedToolsets.map(
        ({ toolset, tools }) => `${toolset}: ${formatTruncatedList(tools, limits.names)}`,
      ),
    }),
    formatReviewSummary(review),
  ];
}

/** Formats a tool's listing, operations, behavior, changes and findings. */
export function formatToolDetails(item: ReviewItem, review: Review): string[] {
  const { tool, endpoints } = item;
  const { name, description, inputSchema } = review.registry.getListing(tool);
  const { tables, settings } = getBehavior(item.entries);
  const formatEntries = (entries: Record<string, string>): string[] =>
    Object.entries(entries).map(([label, text]) => `${label}: ${text}`);
  const listingStatus = review.registry.listedTools.includes(tool) ? "listed" : "not listed";
  return [
    `${name} (${[review.getStatus(item), tool.effect, tool.toolset, listingStatus, `${tool.tokens} tokens`].join(", ")})`,
    `  ${description}`,
    "",
    ...formatSections({
      Arguments: formatArguments(inputSchema),
      "Result fields": summarizeResults(item.entries, review.schemaTable).map(
        ({ operation, type, fields }) => `${operation}: ${formatTruncatedList(fields, 25) || type}`,
      ),
      Operations: [
        ...endpoints.map(({ id, target, role }) => [id, target, role].filter(Boolean).join("  ")),
        ...describeGrouping(item),
      ],
      Tables: formatEntries(tables),
      Settings: formatEntries(settings),
      "Changed since approval": review.getChanges(item).flatMap(formatChange),
      Findings: review.getFindings(item).flatMap((finding) => formatFinding(finding.severity, finding)),
    }),
  ];
}

function formatFinding(label: string, { rule, reason, fix }: Finding): string[] {
  return [`${label} [${rule}]: ${reason}`, `  Fix: ${fix}`];
}

function formatArguments({ properties = {}, required = [] }: Schema): string[] {
  return Object.entries(properties).flatMap(([name, schema]) => {
    const valueSchema = schema.items ?? schema;
    const type = `${valueSchema.enum?.join(" | ") ?? valueSchema.type}${schema.items ? " (array)" : ""}`;
    const description = [schema.description, schema.items?.description].filter(Boolean).join(" ");
    return [
      `${name}${required.includes(name) ? "" : "?"}: ${type}  ${description}`.trimEnd(),
      ...indentLines(formatArguments(valueSchema)),
    ];
  });
}

function formatChange({ what, before, after }: SnapshotChange): string[] {
  return [what, ...(before === undefined ? [] : [`  - ${before}`]), ...(after === undefined ? [] : [`  + ${after}`])];
}

function formatLimitedItems<T>(items: T[], maxCount: number, formatItem: (item: T) => string[]): string[] {
  const overflowLines = items.length > maxCount ? [`and ${items.length - maxCount} more (use --all to list them)`] : [];
  return [...items.slice(0, maxCount).flatMap(formatItem), ...overflowLines];
}

function formatSections(sections: Record<string, string[]>): string[] {
  return Object.entries(sections).flatMap(([title, lines]) => (lines.length ? [title, ...indentLines(lines), ""] : []));
}

function indentLines(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
