import { getOwnProperty } from "../json/values.js";
import type { ServerProfile } from "../model/plan.js";
import type { Schema } from "../model/schema.js";
import type { Tool, ToolMetadata } from "../model/tool.js";
import { getRequiredAccess } from "../plan/access.js";
import { createToolListing } from "../plan/listing.js";
import { listToolOperations } from "../plan/steps.js";
import { renderTemplate } from "./templates.js";

export const TOOL_REFERENCE_FILE = "TOOLS.md";

/** Renders `tools` as Markdown, with the descriptions that a model receives. */
export function renderToolReference({ title, toolsets }: ServerProfile, tools: (Tool | ToolMetadata)[]): string {
  const toolNames = new Set(tools.map(({ name }) => name));
  const createEntry = (tool: Tool | ToolMetadata): object => {
    const { name, description, inputSchema } = createToolListing(tool, (toolName) => toolNames.has(toolName));
    const args = Object.entries(inputSchema.properties).map(([argument, schema]) => ({
      name: argument,
      type: formatType(schema) + (inputSchema.required?.includes(argument) ? ", required" : ""),
      description: schema.description ?? "",
    }));
    const operations = "steps" in tool ? (tool.operationLabels ?? listToolOperations(tool)).join(", ") : "";
    return { name, description, args, operations, access: getRequiredAccess(tool.effect) };
  };
  const sections = [...Map.groupBy(tools, ({ toolset }) => toolset)].map(([name, members]) => ({
    name,
    description: getOwnProperty(toolsets, name)?.description ?? "",
    tools: members.map(createEntry),
  }));
  return renderTemplate(TOOL_REFERENCE_FILE, { title, sections });
}

function formatType({ type = "string", items, enum: enumValues }: Schema): string {
  return items ? `array of ${formatType(items)}` : enumValues ? enumValues.join(" / ") : [type].flat().join(" or ");
}
