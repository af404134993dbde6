import { InputError } from "../../errors/input-error.js";
import { deduplicate } from "../../json/values.js";
import type { ReviewItem } from "../../review/item.js";
import type { Review } from "../../review/review.js";
import type { ReviewStore } from "../../review/review-store.js";
import { formatSuggestion } from "../../text/suggestion.js";

export interface ApprovalResult {
  approvedCount: number;
  alreadyApprovedCount: number;
  /** The items that were not approved because they have lint errors. */
  itemsWithErrors: ReviewItem[];
  /** The number of tools that remain unapproved because the access level does not expose them. */
  unexposedCount?: number;
}

/** A tool name matches at any access level. A toolset name matches only items in `toolsetCandidates`. */
export function findItemsByName(
  review: Review,
  names: string[],
  toolsetCandidates = review.exposedItems,
): ReviewItem[] {
  return deduplicate(
    names.flatMap((name) => {
      const toolMatches = review.allItems.filter(({ tool }) => tool.name === name);
      const matchedItems =
        toolMatches.length > 0 ? toolMatches : toolsetCandidates.filter(({ tool }) => tool.toolset === name);
      if (matchedItems.length > 0) return matchedItems;
      const knownNames = review.allItems.flatMap(({ tool }) => [tool.name, tool.toolset]);
      if (!knownNames.includes(name))
        throw new InputError("invalid_option", `Unknown tool or toolset ${name}.${formatSuggestion(name, knownNames)}`);
      const message = `${review.access} access exposes no tool of the toolset ${name}.`;
      throw new InputError("invalid_option", message, { action: "raiseAccess" });
    }),
  );
}

/** Approves the `items` without lint errors. */
export async function approveItems(store: ReviewStore, review: Review, items: ReviewItem[]): Promise<ApprovalResult> {
  const pendingItems = items.filter((item) => !review.isReady(item));
  const itemsWithErrors = await store.approveTools(review, pendingItems);
  const approvedCount = pendingItems.length - itemsWithErrors.length;
  return { approvedCount, alreadyApprovedCount: items.length - pendingItems.length, itemsWithErrors };
}

/** Approves every exposed tool in addition to `namedItems`. */
export async function approveAllItems(
  store: ReviewStore,
  review: Review,
  namedItems: ReviewItem[],
): Promise<ApprovalResult> {
  const result = await approveItems(store, review, deduplicate([...review.exposedItems, ...namedItems]));
  const unexposedItems = review.allItems.filter(
    (item) => !review.exposedItems.includes(item) && review.getStatus(item) !== "approved",
  );
  return { ...result, unexposedCount: unexposedItems.length };
}

/** Returns the number of revoked approvals. */
export async function revokeItems(store: ReviewStore, review: Review, names: string[]): Promise<number> {
  const items = findItemsByName(review, names, review.allItems).filter((item) => review.getStatus(item) !== "new");
  await store.revokeApprovals(review, items);
  return items.length;
}
