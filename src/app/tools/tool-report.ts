import type { Effect } from "../../model/access.js";
import type { ToolListing } from "../../plan/listing.js";
import { listToolOperations } from "../../plan/steps.js";
import type { RegisteredTool, ToolRegistry } from "../../runtime/index.js";
import { GATEWAY_CALL_TOOLS } from "../../runtime/index.js";

const GATEWAY_TOOLSET = "gateway";

export interface ToolReport extends ToolListing {
  effect: Effect;
  toolset: string;
  listed: boolean;
  operations: string[];
}

export function getReportedOperations(tool: RegisteredTool): string[] {
  return "steps" in tool ? (tool.operationLabels ?? listToolOperations(tool)) : [];
}

/** Returns the permitted tools in rank order, followed by the search and call tools. */
export function createToolReports(registry: ToolRegistry): ToolReport[] {
  const listedTools = new Set(registry.listedTools);
  return [
    ...registry.permittedTools.map((tool) => ({
      ...registry.getListing(tool),
      effect: tool.effect,
      toolset: tool.toolset,
      listed: listedTools.has(tool),
      operations: getReportedOperations(tool),
    })),
    ...registry.gatewayTools.map((listing) => ({
      ...listing,
      effect: getGatewayEffect(listing),
      toolset: GATEWAY_TOOLSET,
      listed: true,
      operations: [],
    })),
  ];
}

function getGatewayEffect({ name }: ToolListing): Effect {
  const { level = "read" } = GATEWAY_CALL_TOOLS.find((tool) => tool.name === name) ?? {};
  return level === "all" ? "destructive" : level;
}
