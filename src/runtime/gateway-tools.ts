import type { Access } from "../model/access.js";
import type { ObjectSchema } from "../model/schema.js";
import { isEffectAllowed } from "../plan/access.js";
import type { ToolListing } from "../plan/listing.js";

export const SEARCH_TOOL: ToolListing = {
  name: "search_tools",
  description:
    "Search the unlisted tools by task. Use when no listed tool supports the requested action, or with a tool's exact name for its full schema. Do not use to search the API's data: it finds tools only. Returns the name, description and inputSchema of each.",
  inputSchema: {
    type: "object",
    properties: {
      query: { type: "string", description: "A short task description or a tool's name." },
      limit: { type: "integer", description: "Default 5.", minimum: 1, maximum: 25 },
    },
    required: ["query"],
  },
  annotations: { readOnlyHint: true },
};

const CALL_INPUT_SCHEMA: ObjectSchema = {
  type: "object",
  properties: { name: { type: "string" }, arguments: { type: "object" } },
  required: ["name"],
};

export interface GatewayCallTool extends ToolListing {
  /** The highest access level of the tools that this gateway can run. */
  level: Access;
}

/** One tool per access level, so a client can auto-approve reads and still confirm writes. */
export const GATEWAY_CALL_TOOLS: GatewayCallTool[] = [
  {
    level: "read",
    name: "call_read_tool",
    description:
      "Run a read-only tool from search_tools. Do not use for a tool that modifies data: the call is rejected.",
    inputSchema: CALL_INPUT_SCHEMA,
    annotations: { readOnlyHint: true },
  },
  {
    level: "write",
    name: "call_write_tool",
    description:
      "Run a tool from search_tools that creates or updates data. Do not use for read-only tools: use call_read_tool.",
    inputSchema: CALL_INPUT_SCHEMA,
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false },
  },
  {
    level: "all",
    name: "call_destructive_tool",
    description:
      "Run a tool from search_tools that deletes data or returns a credential. Do not use to create or update data: use call_write_tool.",
    inputSchema: CALL_INPUT_SCHEMA,
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false },
  },
];

export function getGatewayCallTools(access: Access): GatewayCallTool[] {
  return GATEWAY_CALL_TOOLS.filter(({ level }) => isEffectAllowed(access, level === "all" ? "destructive" : level));
}
