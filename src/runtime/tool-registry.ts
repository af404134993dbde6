import { getOwnProperty } from "../json/values.js";
import type { Access, Effect } from "../model/access.js";
import type { Plan, ServerProfile } from "../model/plan.js";
import type { Role } from "../model/team-config.js";
import type { Tool } from "../model/tool.js";
import { getRequiredAccess, isEffectAllowed } from "../plan/access.js";
import { createToolListing, type ToolListing } from "../plan/listing.js";
import { formatSuggestion } from "../text/suggestion.js";
import { getOperationRef, type OperationRef } from "./backend.js";
import type { CustomTool } from "./definition.js";
import { SettingError } from "./errors.js";
import { type GatewayCallTool, getGatewayCallTools, SEARCH_TOOL } from "./gateway-tools.js";
import { OperationToolIndex } from "./operation-tool-index.js";
import { isCustomTool, type RegisteredTool } from "./registered-tool.js";
import { canAccessSource, canUseTool, isUnrestrictedRole } from "./roles.js";

export interface AccessPolicy {
  access: Access;
  toolsets?: string[];
  /** Maps each guarded tool that its backend disabled to the reason. */
  disabledReasons?: ReadonlyMap<string, string>;
  /** If set, the caller can use only the tools that one of these roles grants. */
  roles?: Role[];
  /** Defined if the server exposes only approved tools. */
  isApproved?: (tool: RegisteredTool) => boolean;
}

/** A server's tools under one access policy. Listing, search and calls all check permissions here. */
export class ToolRegistry {
  readonly tools: RegisteredTool[];
  /** Sorted by rank. */
  readonly permittedTools: RegisteredTool[];
  readonly listedTools: RegisteredTool[];
  /** Empty if every permitted tool is listed. */
  readonly callTools: GatewayCallTool[] = [];
  private readonly toolsByName = new Map<string, RegisteredTool>();
  private readonly sourceAccess: ServerProfile["sourceAccess"];
  private readonly hasConfirmableTools: boolean;
  private readonly operationToolIndex: OperationToolIndex;

  constructor(
    profile: Pick<ServerProfile, "budget" | "toolsets" | "sourceAccess"> & { tools: Tool[] },
    customTools: CustomTool[],
    readonly policy: AccessPolicy,
  ) {
    this.tools = [...customTools.map(createRegisteredTool), ...profile.tools];
    this.operationToolIndex = new OperationToolIndex(profile.tools);
    this.hasConfirmableTools = this.tools.some(({ confirm }) => confirm);
    this.sourceAccess = profile.sourceAccess;
    for (const tool of this.tools) {
      if (this.toolsByName.has(tool.name))
        throw new SettingError(`Duplicate tool name ${tool.name}. Rename the custom tool in src/custom.`);
      this.toolsByName.set(tool.name, tool);
    }
    for (const tool of this.tools)
      for (const alias of tool.aliases ?? []) if (!this.toolsByName.has(alias)) this.toolsByName.set(alias, tool);
    const unknownToolset = policy.toolsets?.find(
      (name) => !getOwnProperty(profile.toolsets, name) && !this.tools.some((tool) => tool.toolset === name),
    );
    if (unknownToolset !== undefined) {
      const toolsetNames = Object.keys(profile.toolsets);
      throw new SettingError(
        `MCP_TOOLSETS: unknown toolset "${unknownToolset}".${formatSuggestion(unknownToolset, toolsetNames)} Available toolsets: ${toolsetNames.join(", ")}.`,
        "MCP_TOOLSETS",
      );
    }
    this.permittedTools = this.tools
      .filter((tool) => this.getDenialReason(tool) === undefined)
      .sort((a, b) => a.rank - b.rank);

    const activeTools = this.permittedTools.filter((tool) => !tool.deprecated);
    if (selectWithinBudget(activeTools, profile.budget, []).length < this.permittedTools.length) {
      // If the budget cannot hold every call tool, keep the highest access levels, which also run lower-level tools.
      this.callTools = getGatewayCallTools(policy.access).slice(1 - profile.budget.tools);
    }
    this.listedTools = selectWithinBudget(activeTools, profile.budget, this.gatewayTools);
  }

  get gatewayTools(): ToolListing[] {
    return this.callTools.length > 0 ? [SEARCH_TOOL, ...this.callTools.map(({ level: _, ...listing }) => listing)] : [];
  }

  getListings(): ToolListing[] {
    return [...this.listedTools.map((tool) => this.getListing(tool)), ...this.gatewayTools];
  }

  getListing(tool: RegisteredTool): ToolListing {
    return createToolListing(tool, (name) => this.isPermitted(name));
  }

  findTool(name: string): RegisteredTool | undefined {
    return this.toolsByName.get(name);
  }

  isPermitted(name: string): boolean {
    const tool = this.toolsByName.get(name);
    return tool !== undefined && this.getDenialReason(tool) === undefined;
  }

  /** Returns undefined if the caller is permitted to use `tool`. */
  getDenialReason(tool: RegisteredTool): string | undefined {
    const { name, effect, toolset } = tool;
    const { access, toolsets, roles, disabledReasons, isApproved } = this.policy;
    if (roles && !roles.some((role) => canUseTool(role, tool)))
      return `Access denied: none of your roles grants ${name}.`;
    if (isApproved && !isApproved(tool)) return `${name} is not approved, and this server exposes only approved tools.`;
    if (disabledReasons?.has(name)) return `${name} is disabled: ${disabledReasons.get(name)}`;
    if (!isEffectAllowed(access, effect))
      return `${name} requires MCP_ACCESS=${getRequiredAccess(effect)}, but the access level is ${access}. Only the server operator can change it.`;
    if (toolsets && !toolsets.includes(toolset))
      return `${name} is in the toolset ${toolset}, which is not in MCP_TOOLSETS.`;
    if (isCustomTool(tool)) return undefined;
    if (!tool.isWorkflow) return this.getSourceDenialReason(name, tool.source, effect);
    return tool.steps
      .map((step) => this.getStepDenialReason(name, getOperationRef(tool, step), step.effect ?? effect))
      .find((reason) => reason !== undefined);
  }

  /**
   * Returns the reason why `toolName` cannot run `operationRef` for this caller. This prevents a workflow, include or
   * name lookup from reaching an operation whose own tool the caller's roles deny.
   */
  getStepDenialReason(toolName: string, operationRef: OperationRef, effect: Effect): string | undefined {
    const { roles } = this.policy;
    const grantingTools = roles && this.operationToolIndex.getGrantingTools(operationRef, toolName);
    const isGranted = (role: Role): boolean =>
      grantingTools
        ? grantingTools.some((tool) => canUseTool(role, tool))
        : canAccessSource(role, operationRef.source, effect);
    return roles && !roles.some(isGranted)
      ? `Access denied: ${toolName} requires ${grantingTools?.[0]?.name ?? operationRef.operation}, which none of your roles grants.`
      : this.getSourceDenialReason(toolName, operationRef.source, effect);
  }

  /** A workflow requires confirmation if any of its steps belongs to a tool that requires it. */
  shouldConfirm(tool: RegisteredTool): boolean {
    if (tool.confirm || isCustomTool(tool) || !tool.isWorkflow) return tool.confirm === true;
    return tool.steps.some((step) => this.findConfirmableTool(tool.name, getOperationRef(tool, step)));
  }

  /** Finds a tool that requires confirmation for `operationRef`, unless that is a main operation of `toolName`. */
  findConfirmableTool(toolName: string, operationRef: OperationRef): Tool | undefined {
    const operationTools = this.hasConfirmableTools ? this.operationToolIndex.getTools(operationRef) : undefined;
    return operationTools?.some((tool) => tool.name === toolName)
      ? undefined
      : operationTools?.find(({ confirm }) => confirm);
  }

  /** Checks role access to prompts and documents that are not associated with a tool. */
  isGranted(isGrantedByRole: (role: Role) => boolean | undefined): boolean {
    return this.policy.roles?.some((role) => isGrantedByRole(role) ?? isUnrestrictedRole(role)) ?? true;
  }

  private getSourceDenialReason(toolName: string, source: string, effect: Effect): string | undefined {
    const maxAccess = getOwnProperty(this.sourceAccess, source) ?? "all";
    return isEffectAllowed(maxAccess, effect)
      ? undefined
      : `${toolName} requires ${getRequiredAccess(effect)} access to ${source}, which mcpgen.yaml limits to ${maxAccess}.`;
  }
}

/** Returns a function that lists the roles that are each sufficient to use a tool. */
export function createToolRoleLookup(plan: Plan): (toolName: string) => string[] {
  const registries = Object.entries(plan.team?.roles ?? {}).map(
    ([name, role]) =>
      [name, new ToolRegistry({ ...plan, sourceAccess: {} }, [], { access: "all", roles: [role] })] as const,
  );
  return (toolName) => registries.flatMap(([name, registry]) => (registry.isPermitted(toolName) ? [name] : [])).sort();
}

function selectWithinBudget(
  rankedTools: RegisteredTool[],
  budget: ServerProfile["budget"],
  reservedListings: ToolListing[],
): RegisteredTool[] {
  let tokenCount = reservedListings.reduce((sum, listing) => sum + estimateMaxTokens(listing), 0);
  const endIndex = rankedTools.findIndex((tool, index) => {
    tokenCount += tool.tokens;
    return tokenCount > budget.tokens || index + reservedListings.length >= budget.tools;
  });
  return endIndex === -1 ? rankedTools : rankedTools.slice(0, endIndex);
}

/** An upper bound, since servers bundle no tokenizer. English JSON averages 4 bytes per token and is rarely below 3. */
export function estimateMaxTokens(listing: object): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(listing)) / 3);
}

function createRegisteredTool(customTool: CustomTool): RegisteredTool {
  const { name, effect, confirm, inputSchema, toolset = "custom" } = customTool;
  const metadata = { name, effect, inputSchema, toolset, description: { does: customTool.description, avoid: [] } };
  return { ...metadata, confirm, custom: customTool, rank: -1, tokens: estimateMaxTokens(metadata) };
}
