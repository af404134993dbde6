import type { Review } from "../review.js";
import { getBehavior } from "../summaries.js";
import { getReviewCounts } from "./counts.js";

export function createJsonReport(review: Review): object {
  return {
    passes: review.isPassing(),
    access: review.access,
    counts: getReviewCounts(review),
    findings: review.getServerFindings(),
    tools: review.exposedItems.map((item) => ({
      name: item.tool.name,
      toolset: item.tool.toolset,
      effect: item.tool.effect,
      status: review.getStatus(item),
      ...getBehavior(item.entries),
      changes: review.getChanges(item),
      findings: review.getFindings(item),
    })),
  };
}
