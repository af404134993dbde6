import type { ApprovalResult } from "../../app/review/approve.js";
import { createSarifLocator } from "../../app/review/sarif.js";
import { readPackageManifest } from "../../installation.js";
import { createJsonReport } from "../../review/reports/json.js";
import { formatMarkdownReport } from "../../review/reports/markdown.js";
import { createSarifReport } from "../../review/reports/sarif.js";
import { formatTextReport } from "../../review/reports/text.js";
import type { Review } from "../../review/review.js";
import { formatCount } from "../../text/format-count.js";
import { escapeInvisibleCharacters } from "../../text/invisible-characters.js";
import { printJson, printLines } from "../output.js";

type ReportFormat = "text" | "markdown" | "json" | "sarif";

export function printReviewReport(
  review: Review,
  directory: string,
  format: ReportFormat,
  shouldListAll: boolean,
): void {
  if (format === "json") printJson(createJsonReport(review));
  else if (format === "sarif")
    printJson(createSarifReport(review, { ...readPackageManifest(), getLocation: createSarifLocator(directory) }));
  else if (format === "markdown") printLines(formatMarkdownReport(review, shouldListAll));
  else printReviewLines(formatTextReport(review, shouldListAll));
}

/** Escapes invisible characters, so that the reviewer sees all of the text being approved. */
export function printReviewLines(lines: string[]): void {
  printLines(lines.map(escapeInvisibleCharacters));
}

export function formatApprovalResult(result: ApprovalResult, review: Review): string[] {
  const { approvedCount, alreadyApprovedCount, itemsWithErrors, unexposedCount } = result;
  return [
    `Approved ${formatCount(approvedCount, "tool")}${alreadyApprovedCount > 0 ? `; ${alreadyApprovedCount} already approved` : ""}.`,
    ...(itemsWithErrors.length > 0 ? [`Skipped ${formatCount(itemsWithErrors.length, "tool")} with errors:`] : []),
    ...itemsWithErrors.flatMap((item) =>
      review
        .getErrors(item)
        .flatMap(({ rule, reason, fix }) => [`  ${item.tool.name} [${rule}]: ${reason}`, `    Fix: ${fix}`]),
    ),
    ...(unexposedCount
      ? [
          `Not approved: ${formatCount(unexposedCount, "tool")} above ${review.access} access. Pass --access all to include them.`,
        ]
      : []),
  ];
}
