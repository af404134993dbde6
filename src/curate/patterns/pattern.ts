import type { Definitions } from "../../model/schema.js";
import type { Action } from "../analysis/action.js";
import type { ToolCandidate } from "../candidate.js";
import type { LockedTools } from "../lock/locked-tools.js";

/** A rule that combines several operations into one tool. */
export interface Pattern {
  /** A merge combines tools and is recorded in the lockfile. An addition adds steps to a tool, after all merges. */
  kind: "merge" | "addition";
  /** Patterns of the same `kind` run in ascending order. */
  order: number;
  /** True for a pattern of sources with operation hints, such as databases. Other patterns skip those sources. */
  requiresHints?: boolean;
  /** Returns the complete new list, including unchanged candidates. */
  transformCandidates(candidates: ToolCandidate[], context: PatternContext): ToolCandidate[];
}

export interface PatternContext {
  /** All operations of the source, including excluded and separate operations. */
  actions: Action[];
  definitions: Definitions;
  /** Returns the single-operation candidate of `action`, or undefined if the operation cannot be combined. */
  getSingleCandidate(action: Action): ToolCandidate | undefined;
  lockedTools: LockedTools;
}
