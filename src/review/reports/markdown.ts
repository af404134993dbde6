import { formatTruncatedList } from "../../language/words.js";
import { escapeMarkdown } from "../../text/markdown.js";
import { diffWords, type SnapshotChange } from "../changes.js";
import type { Review } from "../review.js";
import { formatReviewSummary } from "./counts.js";
import { summarizePendingItems, type ToolFinding } from "./pending-summary.js";

/** GitHub limits a comment to 65,536 characters. */
const MAX_REPORT_CHARS = 60_000;

/** Formats `review` as a pull request comment. Unless `isComplete`, it is truncated at `MAX_REPORT_CHARS`. */
export function formatMarkdownReport(review: Review, isComplete: boolean): string[] {
  const { errors, changedTools, warnings, unapprovedToolsets } = summarizePendingItems(review);
  const formatFinding = ({ tool, rule, reason, fix }: ToolFinding): string =>
    `- **${escapeMarkdown(tool)}** (${rule}): ${escapeMarkdown(reason)} Fix: ${escapeMarkdown(fix)}`;
  const sections = {
    Errors: errors.map(formatFinding),
    "Changed since approval": changedTools.flatMap(({ tool, changes }) => [
      `- **${escapeMarkdown(tool)}**`,
      ...changes.map(formatChange),
    ]),
    Warnings: warnings.map(formatFinding),
    "Not yet approved": unapprovedToolsets.map(
      ({ toolset, tools }) =>
        `- **${escapeMarkdown(toolset)}**: ${escapeMarkdown(formatTruncatedList(tools, isComplete ? Infinity : 40))}`,
    ),
  };
  const lines = [
    `## Tool review: ${review.isPassing() ? "passed" : "failed"}`,
    "",
    formatReviewSummary(review),
    ...Object.entries(sections).flatMap(([title, items]) => (items.length ? ["", `### ${title}`, "", ...items] : [])),
  ];
  let charCount = 0;
  const includedLines = lines.filter((line) => {
    charCount += line.length + 1;
    return isComplete || charCount < MAX_REPORT_CHARS;
  });
  if (includedLines.length === lines.length) return lines;
  return [...includedLines, "", `Truncated to ${MAX_REPORT_CHARS} characters. Use \`--all\` for the full report.`];
}

function formatChange(snapshotChange: SnapshotChange): string {
  const segments = diffWords(snapshotChange).map(({ text, change }) => {
    const tag = change === "added" ? "ins" : "del";
    return change ? `<${tag}>${escapeMarkdown(text)}</${tag}>` : escapeMarkdown(text);
  });
  return `  - ${escapeMarkdown(snapshotChange.what)}: ${segments.join("")}`;
}
