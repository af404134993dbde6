import { InputError } from "../errors/input-error.js";
import { getOwnProperty } from "../json/values.js";
import type { Access } from "../model/access.js";
import type { ServerProfile } from "../model/plan.js";
import { isEffectAllowed } from "../plan/access.js";
import type { CustomTool, RegisteredTool } from "../runtime/index.js";
import { computeCustomToolFingerprint, ToolRegistry, ToolSearch } from "../runtime/index.js";
import { collectReferencedSchemas } from "../snapshot/entries.js";
import { SchemaEntryWriter } from "../snapshot/schema-entries.js";
import { createMetadataEntries } from "../snapshot/tool-entries.js";
import type { Approvals, SchemaTable, ServerSnapshot } from "../snapshot/types.js";
import { listChanges, type SnapshotChange } from "./changes.js";
import type { ReviewItem } from "./item.js";
import { lintServer, lintTool } from "./lint/index.js";
import type { Finding } from "./lint/rule.js";

export type ApprovalStatus = "approved" | "changed" | "new";

/** The tools that one access level exposes, with their approval status and lint findings. */
export class Review {
  readonly profile: ServerProfile;
  readonly registry: ToolRegistry;
  readonly search: ToolSearch;
  readonly schemaTable: SchemaTable;
  /** The tools of all access levels. */
  readonly allItems: ReviewItem[];
  /** The tools that `access` allows, in rank order. */
  readonly exposedItems: ReviewItem[];
  private readonly itemsByKey: Map<string, ReviewItem>;
  private readonly findingsCache = new Map<ReviewItem, Finding[]>();

  constructor(
    readonly snapshot: ServerSnapshot,
    readonly customTools: CustomTool[],
    public approvalState: Approvals,
    readonly access: Access = snapshot.profile.access,
  ) {
    this.profile = snapshot.profile;
    this.schemaTable = { ...snapshot.schemaTable };
    const generatedItems = Object.entries(snapshot.tools).map(([key, record]) => ({ key, ...record }));
    const definition = { ...snapshot.profile, sources: {}, tools: generatedItems.map(({ tool }) => tool) };
    this.registry = new ToolRegistry(definition, customTools, { access });
    this.search = new ToolSearch(definition, this.registry);
    const customItems = customTools.map((customTool) => this.createCustomItem(customTool));
    this.allItems = [...customItems, ...generatedItems].sort((a, b) => a.tool.rank - b.tool.rank);
    this.exposedItems = this.allItems.filter(({ tool }) => isEffectAllowed(access, tool.effect));
    this.itemsByKey = new Map(this.allItems.map((item) => [item.key, item]));
  }

  getItem(key: string): ReviewItem {
    const item = this.itemsByKey.get(key);
    if (!item) throw new InputError("conflict", `Tool ${key} no longer exists in the project.`);
    return item;
  }

  getStatus({ key, fingerprint }: ReviewItem): ApprovalStatus {
    const approval = getOwnProperty(this.approvalState.approvals, key);
    return approval === undefined ? "new" : approval.fingerprint === fingerprint ? "approved" : "changed";
  }

  getChanges(item: ReviewItem): SnapshotChange[] {
    const approval = getOwnProperty(this.approvalState.approvals, item.key);
    if (!approval || approval.fingerprint === item.fingerprint) return [];
    Object.assign(this.schemaTable, collectReferencedSchemas([approval.entries], this.approvalState.approvedSchemas));
    return listChanges(approval.entries, item.entries, this.schemaTable);
  }

  /** Returns the lint findings of `item`, most severe first. */
  getFindings(item: ReviewItem): Finding[] {
    return this.findingsCache.getOrInsertComputed(item, () => lintTool(item, this, this.schemaTable));
  }

  getErrors(item: ReviewItem): Finding[] {
    return this.getFindings(item).filter(({ severity }) => severity === "error");
  }

  /** Lints server-level text, such as the instructions, resources and prompts. */
  getServerFindings(): Finding[] {
    return lintServer(this.profile);
  }

  /** Returns the exposed tools that fail `--check`, ordered by errors, then changes, then warnings. */
  listPendingItems(): ReviewItem[] {
    const getPriority = (item: ReviewItem): number => {
      const maxSeverity = this.getFindings(item)[0]?.severity;
      return maxSeverity === "error" ? 0 : this.getStatus(item) === "changed" ? 1 : maxSeverity === "warning" ? 2 : 3;
    };
    return this.exposedItems.filter((item) => !this.isReady(item)).sort((a, b) => getPriority(a) - getPriority(b));
  }

  isReady(item: ReviewItem): boolean {
    return this.getStatus(item) === "approved" && this.getErrors(item).length === 0;
  }

  isPassing(): boolean {
    if (this.listPendingItems().length > 0) return false;
    return this.getServerFindings().every(({ severity }) => severity !== "error");
  }

  private createCustomItem(customTool: CustomTool): ReviewItem {
    const tool = this.registry.findTool(customTool.name) as RegisteredTool;
    const entries = createMetadataEntries(tool, new SchemaEntryWriter(this.schemaTable, {}, "documented"));
    return {
      key: `custom:${customTool.name}`,
      tool,
      // A custom `inputSchema` is sent to the model verbatim, so the entries include every keyword.
      entries: { ...entries, schema: JSON.stringify(tool.inputSchema) },
      fingerprint: computeCustomToolFingerprint(customTool),
      endpoints: [],
      undocumentedArguments: Object.keys(customTool.inputSchema.properties ?? {}),
    };
  }
}
