import type { Tool, ToolMetadata } from "../model/tool.js";
import type { CustomTool } from "./definition.js";

type RegisteredCustomTool = ToolMetadata & { custom: CustomTool };

/** A generated or custom tool. */
export type RegisteredTool = Tool | RegisteredCustomTool;

export function isCustomTool(tool: RegisteredTool): tool is RegisteredCustomTool {
  return !("source" in tool);
}
