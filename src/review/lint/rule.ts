import type { Access } from "../../model/access.js";
import type { ServerProfile } from "../../model/plan.js";
import type { ToolRegistry, ToolSearch } from "../../runtime/index.js";
import type { ReviewItem } from "../item.js";

/** An `error` blocks approval. A `note` appears only in the tool's detail view. */
export const LINT_SEVERITIES = ["error", "warning", "note"] as const;
export type LintSeverity = (typeof LINT_SEVERITIES)[number];

export interface RuleViolation {
  severity: LintSeverity;
  reason: string;
  fix: string;
}

export interface Finding extends RuleViolation {
  rule: string;
}

/** The server at the access level under review. */
export interface LintContext {
  profile: ServerProfile;
  access: Access;
  registry: ToolRegistry;
  search: ToolSearch;
  exposedItems: ReviewItem[];
}

/** A rule implements `checkTool` for each tool, `checkText` for each text fragment, or both. */
export interface LintRule {
  id: string;
  /** The rule's short description in SARIF reports. */
  title: string;
  checkTool?(item: ReviewItem, context: LintContext): Iterable<RuleViolation>;
  checkText?(fragment: TextFragment): Iterable<RuleViolation>;
}

/** A unit of text that lint rules check. */
export interface TextFragment {
  text: string;
  /** A noun phrase for messages, for example "the tool description". */
  location: string;
  /** A sentence that explains how to change the text. */
  fix: string;
  /** True if the text comes from mcpgen.yaml or src/custom. */
  isUserDefined?: boolean;
  /** True if the text is in the spec but is never sent to a model. */
  isUpstreamOnly?: boolean;
}

/** For example, `formatSettingLocation(item, "name")` returns `tools.get_pet.name in mcpgen.yaml`. */
export function formatSettingLocation({ key, tool }: ReviewItem, setting: string): string {
  return "custom" in tool
    ? `the tool's ${setting.split(".")[0]} in src/custom`
    : `tools.${key}.${setting} in mcpgen.yaml`;
}

/** Quotes `text` on one line, truncated to 90 characters. */
export function quoteExcerpt(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return `"${line.length > 90 ? `${line.slice(0, 90)}…` : line}"`;
}
