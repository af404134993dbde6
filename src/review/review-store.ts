import type { ToolConfig } from "../config/schema.js";
import type { Access } from "../model/access.js";
import type { ReviewItem } from "./item.js";
import type { Review } from "./review.js";
import type { ToolEdit } from "./tool-edit.js";

/** Identifies the version of a tool that the user was shown. */
export type DisplayedTool = Pick<ReviewItem, "key" | "fingerprint">;

/** The project operations that the web and terminal reviews share. */
export interface ReviewStore {
  /** Loads the review from the files on disk. */
  loadReview(access?: Access): Promise<Review>;
  /** Like `loadReview`, but throws if the review is stale. */
  loadCurrentReview(access?: Access): Promise<Review>;
  /** Returns a hash that changes whenever a project file changes. */
  getStateHash(): string;
  /** Returns why the review is out of date with mcpgen.yaml or src/generated, or undefined if it is current. */
  getStaleReason(): string | undefined;
  /** Throws if the review is stale or a tool was removed or changed. Returns the tools skipped for lint errors. */
  approveTools(review: Review, displayedTools: DisplayedTool[]): Promise<ReviewItem[]>;
  revokeApprovals(review: Review, items: ReviewItem[]): Promise<void>;
  /** `baseConfig` is the tool's mcpgen.yaml entry when the edit began, used to detect concurrent changes. */
  editTool(item: ReviewItem, edit: ToolEdit, baseConfig: ToolConfig | undefined): Promise<RegenerationResult>;
  excludeTool(item: ReviewItem): Promise<RegenerationResult>;
  regenerateProject(): Promise<RegenerationResult>;
}

export interface RegenerationResult {
  /** The compatibility warnings that `mcpgen generate` reports for settings and custom code. */
  warnings: string[];
}
