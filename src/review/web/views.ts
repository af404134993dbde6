import type { ToolConfig } from "../../config/schema.js";
import { InputError } from "../../errors/input-error.js";
import { getOwnProperty } from "../../json/values.js";
import type { Access } from "../../model/access.js";
import type { ToolMetadata } from "../../model/tool.js";
import type { ToolListing } from "../../plan/listing.js";
import { buildInstructions, estimateMaxTokens } from "../../runtime/index.js";
import { getEntryText, getMemberEntries } from "../../snapshot/entries.js";
import type { Endpoint, Entry } from "../../snapshot/types.js";
import { type DiffSegment, diffWords } from "../changes.js";
import { describeGrouping } from "../grouping.js";
import { type DescriptionSection, getDescriptionOverrides, type ReviewItem } from "../item.js";
import type { Finding, LintSeverity } from "../lint/rule.js";
import type { ApprovalStatus, Review } from "../review.js";
import { getBehavior, type ResultSummary, summarizeResults, type ToolBehavior } from "../summaries.js";
import {
  getEditableSections,
  listEditableArguments,
  previewEdit,
  requireGeneratedTool,
  type ToolEdit,
} from "../tool-edit.js";

export interface ToolRowData extends Pick<ToolMetadata, "name" | "toolset" | "effect" | "tokens"> {
  key: string;
  fingerprint: string;
  description: string;
  operations: string[];
  status: ApprovalStatus;
  maxSeverity?: LintSeverity;
  isListed: boolean;
}

export interface ReviewOverview {
  title: string;
  access: Access;
  projectAccess: Access;
  budget: { tools: number; tokens: number };
  /** The number and token cost of the search and call tools in tools/list. */
  gateway: { tools: number; tokens: number };
  instructions: string;
  findings: Finding[];
  toolsets: Record<string, string>;
  rows: ToolRowData[];
  stateHash: string;
  staleReason?: string;
}

export interface ToolDetail extends ToolRowData, ToolBehavior {
  listing: ToolListing;
  findings: Finding[];
  changes: { path: string; segments: DiffSegment[] }[];
  endpoints: Endpoint[];
  grouping: string[];
  results: ResultSummary[];
  /** The `avoid` texts for callers that cannot access the tool named in the first warning. */
  fallbackWarnings: string[];
  /** The full schemas of abridged arguments, which search_tools returns. */
  unabridgedArguments: string[];
  /** Undefined for a custom tool. */
  editableFields?: {
    sections: Record<DescriptionSection, string>;
    overriddenSections: DescriptionSection[];
    arguments: Record<string, string>;
    baseConfig?: ToolConfig;
  };
  canExclude: boolean;
}

interface EditPreview {
  listing: ToolListing;
  findings: Finding[];
  tokens: { before: number; after: number };
}

export function buildOverview(review: Review, stateHash: string, staleReason?: string): ReviewOverview {
  const { profile, registry, access } = review;
  const rows = review.exposedItems.map((item) => buildToolRow(item, review));
  return {
    title: profile.title,
    access,
    projectAccess: profile.access,
    budget: profile.budget,
    gateway: {
      tools: registry.gatewayTools.length,
      tokens: registry.gatewayTools.reduce((sum, tool) => sum + estimateMaxTokens(tool), 0),
    },
    instructions: buildInstructions(profile, registry),
    findings: review.getServerFindings(),
    toolsets: Object.fromEntries(
      rows.map(({ toolset }) => [toolset, getOwnProperty(profile.toolsets, toolset)?.description ?? ""]),
    ),
    rows,
    stateHash,
    staleReason,
  };
}

export function buildToolDetail(review: Review, key: string): ToolDetail {
  const item = review.getItem(key);
  const { tool, entries, endpoints, config } = item;
  const sections = getEditableSections(item, review);
  const isCustom = "custom" in tool;
  const formatEntryTree = (label: string, entry: Entry | undefined, depth = 0): string[] => {
    if (!entry && depth === 0) return [];
    const members = Object.entries((depth < 3 && getMemberEntries(entry, review.schemaTable)) || {});
    const line = `${"  ".repeat(depth)}${label}: ${getEntryText(entry)}`;
    return [line, ...members.flatMap(([name, member]) => formatEntryTree(name, member, depth + 1))];
  };
  return {
    ...buildToolRow(item, review),
    listing: review.registry.getListing(tool),
    findings: review.getFindings(item),
    changes: review.getChanges(item).map((change) => ({ path: change.what, segments: diffWords(change) })),
    ...getBehavior(entries),
    endpoints,
    grouping: describeGrouping(item),
    results: summarizeResults(entries, review.schemaTable),
    fallbackWarnings: tool.description.avoid.map(({ text }) => text).filter((text) => text && text !== sections.avoid),
    unabridgedArguments: (isCustom ? [] : (tool.abridged ?? [])).flatMap((name) =>
      formatEntryTree(name, entries[`upstream argument ${name}`]),
    ),
    editableFields: isCustom
      ? undefined
      : {
          sections,
          overriddenSections: Object.keys(getDescriptionOverrides(item)) as DescriptionSection[],
          arguments: Object.fromEntries(
            listEditableArguments(item).map((name) => [name, tool.inputSchema.properties[name]?.description ?? ""]),
          ),
          baseConfig: config,
        },
    canExclude: !isCustom && !item.compositionKind,
  };
}

export async function buildEditPreview(review: Review, key: string, edit: ToolEdit): Promise<EditPreview> {
  const item = review.getItem(key);
  const tool = requireGeneratedTool(item);
  if (edit.name !== undefined && (review.registry.findTool(edit.name) ?? tool) !== tool)
    throw new InputError("invalid_option", `Duplicate tool name ${edit.name}: another tool already uses it.`);
  const { countJsonTokens } = await import("../../text/token-count.js");
  const editedReview = previewEdit(review, { ...item, tool }, edit);
  const editedItem = editedReview.getItem(key);
  const listing = editedReview.registry.getListing(editedItem.tool);
  editedItem.tool.tokens = tool.tokens + countJsonTokens(listing) - countJsonTokens(review.registry.getListing(tool));
  const tokens = { before: tool.tokens, after: editedItem.tool.tokens };
  return { listing, findings: editedReview.getFindings(editedItem), tokens };
}

function buildToolRow(item: ReviewItem, review: Review): ToolRowData {
  const { key, fingerprint, tool, endpoints } = item;
  const { name, toolset, effect, description, tokens } = tool;
  return {
    key,
    fingerprint,
    name,
    toolset,
    effect,
    description: description.does,
    operations: endpoints.map(({ id }) => id),
    status: review.getStatus(item),
    maxSeverity: review.getFindings(item)[0]?.severity,
    isListed: review.registry.listedTools.includes(tool),
    tokens,
  };
}
