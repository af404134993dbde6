import { getOwnProperty, mapValues } from "../json/values.js";
import type { ObjectSchema } from "../model/schema.js";
import type { Description, ToolMetadata } from "../model/tool.js";

/** A tool as returned by tools/list. */
export interface ToolListing {
  name: string;
  description: string;
  inputSchema: ObjectSchema;
  annotations: { readOnlyHint: boolean; destructiveHint?: boolean; idempotentHint?: boolean };
}

type ListedTool = Omit<ToolMetadata, "rank" | "tokens">;

/** Whether the caller may use `toolName`. Descriptions never refer to a tool that the caller cannot use. */
type ToolPredicate = (toolName: string) => boolean;

/** Returns `inputSchema` with the supplying tool appended to each identifier's description. */
export function addSupplierHints(
  tool: Pick<ListedTool, "inputSchema" | "suppliers">,
  canUseTool: ToolPredicate,
): ObjectSchema {
  const properties = mapValues(tool.inputSchema.properties, (schema, name) => {
    const supplier = getOwnProperty(tool.suppliers, name);
    if (!supplier || !canUseTool(supplier.tool)) return schema;
    const supplierHint = supplier.field ? `The ${supplier.field} from ${supplier.tool}.` : `From ${supplier.tool}.`;
    return { ...schema, description: schema.description ? `${schema.description} ${supplierHint}` : supplierHint };
  });
  return { ...tool.inputSchema, properties };
}

export function createToolListing(tool: ListedTool, canUseTool: ToolPredicate): ToolListing {
  return {
    name: tool.name,
    description: renderDescription(tool.description, canUseTool),
    inputSchema: addSupplierHints(tool, canUseTool),
    annotations: createAnnotations(tool),
  };
}

/** MCP defines the other two hints only for writes. `destructiveHint: false` means "only additive updates". */
function createAnnotations(tool: ListedTool): ToolListing["annotations"] {
  if (tool.effect === "read") return { readOnlyHint: true };
  return { readOnlyHint: false, destructiveHint: !tool.isAdditive, idempotentHint: tool.idempotent ?? false };
}

export function renderDescription(description: Description, canUseTool: ToolPredicate): string {
  const warning = description.avoid.find((entry) => entry.instead === undefined || canUseTool(entry.instead));
  return [description.does, description.when, warning?.text, description.returns].filter(Boolean).join(" ");
}

/** Follows the count of abridged arguments in a description. An export without the search tool removes it. */
export const SEARCH_HINT = "; search_tools shows them";
