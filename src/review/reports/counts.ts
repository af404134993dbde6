import type { LintSeverity } from "../lint/rule.js";
import type { ApprovalStatus, Review } from "../review.js";

type ReviewCounts = Record<ApprovalStatus | LintSeverity, number>;

/** Counts exposed tools by status and findings by severity. */
export function getReviewCounts(review: Review): ReviewCounts {
  const counts: ReviewCounts = { approved: 0, changed: 0, new: 0, error: 0, warning: 0, note: 0 };
  for (const item of review.exposedItems) counts[review.getStatus(item)]++;
  const findings = [...review.getServerFindings(), ...review.exposedItems.flatMap((item) => review.getFindings(item))];
  for (const { severity } of findings) counts[severity]++;
  return counts;
}

export function formatReviewSummary(review: Review): string {
  const counts = getReviewCounts(review);
  const approvals = `${counts.approved} of ${review.exposedItems.length} tools at ${review.access} access are approved`;
  return `${approvals}; ${counts.changed} changed, ${counts.new} new. Errors: ${counts.error}. Warnings: ${counts.warning}.`;
}
