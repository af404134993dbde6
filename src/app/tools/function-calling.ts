import { InputError } from "../../errors/input-error.js";
import { isEmpty, mapValues } from "../../json/values.js";
import { createToolListing, SEARCH_HINT, type ToolListing } from "../../plan/listing.js";
import { type ClientViolation, findClientViolations, listSchemaNodes } from "../../review/client-limits.js";
import type { ToolRegistry } from "../../runtime/index.js";
import type { Logger } from "../logger.js";

interface VendorFormat {
  client: ClientViolation["client"];
  /** The maximum number of tools per request. */
  maxToolCount?: number;
  createDeclarations(tools: ToolListing[]): object;
}

/** The function-calling format of each vendor. */
const EXPORT_FORMATS = {
  openai: {
    client: "OpenAI",
    maxToolCount: 128,
    createDeclarations: (tools) =>
      tools.map(({ name, description, inputSchema: parameters }) => ({
        type: "function",
        function: { name, description, parameters },
      })),
  },
  anthropic: {
    client: "Anthropic",
    createDeclarations: (tools) =>
      tools.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema })),
  },
  gemini: {
    client: "Gemini",
    maxToolCount: 512,
    createDeclarations: (tools) => ({ functionDeclarations: tools.map(createGeminiDeclaration) }),
  },
} satisfies Record<string, VendorFormat>;

const FUNCTION_NAME_PATTERN = /^[A-Za-z_][\w-]{0,63}$/;
const GEMINI_NAME_PATTERN = /^[A-Za-z_]\w{0,63}$/;
/** The keywords that have the same semantics in Gemini's schema format and in JSON Schema. */
const GEMINI_KEYWORD_PATTERN = /^(type|description|enum|properties|required|items|minimum|maximum)$/;

/**
 * Exports the permitted tools, listed or not, up to the vendor's limit unless `shouldExportAll` is set. Omits the
 * search and call tools, which only a server implements.
 */
export function exportTools(
  { permittedTools }: ToolRegistry,
  { format, shouldExportAll }: { format: keyof typeof EXPORT_FORMATS; shouldExportAll?: boolean },
  logger: Logger,
): object {
  const { client, maxToolCount = Infinity, createDeclarations }: VendorFormat = EXPORT_FORMATS[format];
  const exportedTools = shouldExportAll ? permittedTools : permittedTools.slice(0, maxToolCount);
  const names = new Set(exportedTools.flatMap(({ name, aliases = [] }) => [name, ...aliases]));
  const tools = exportedTools.map((tool) => removeSearchHints(createToolListing(tool, (name) => names.has(name))));
  for (const { name, inputSchema } of tools) {
    // Gemini accepts an otherwise unsupported schema through `parametersJsonSchema`.
    const violation = findClientViolations(inputSchema).find(
      (candidate) => candidate.client === client && client !== "Gemini",
    );
    const reason = FUNCTION_NAME_PATTERN.test(name)
      ? violation?.reason
      : "the name must consist of at most 64 letters, digits, - and _";
    if (reason)
      throw new InputError("invalid_input", `${client} would reject ${name}: ${reason}. Fix or exclude the tool.`);
  }
  if (tools.length < permittedTools.length) {
    const message = `${client} accepts at most ${maxToolCount} tools per request. Exported the top-ranked ${maxToolCount} of ${permittedTools.length}.`;
    logger.warn({ message, hint: { action: "exportAll" } });
  }
  return createDeclarations(tools);
}

function removeSearchHints(tool: ToolListing): ToolListing {
  const properties = mapValues(tool.inputSchema.properties, (schema) =>
    schema.description ? { ...schema, description: schema.description.replace(SEARCH_HINT, "") } : schema,
  );
  return { ...tool, inputSchema: { ...tool.inputSchema, properties } };
}

/** Gemini's `parameters` field rejects objects without properties, and most JSON Schema keywords. */
function createGeminiDeclaration({ name, description, inputSchema }: ToolListing): object {
  if (isEmpty(inputSchema.properties)) return { name, description };
  const isNativeSchema =
    findClientViolations(inputSchema).length === 0 &&
    listSchemaNodes(inputSchema).every(
      ([, node]) =>
        Object.keys(node).every((keyword) => GEMINI_KEYWORD_PATTERN.test(keyword)) &&
        Object.keys(node.properties ?? {}).every((key) => GEMINI_NAME_PATTERN.test(key)) &&
        (node.type !== "object" || !isEmpty(node.properties)),
    );
  return { name, description, [isNativeSchema ? "parameters" : "parametersJsonSchema"]: inputSchema };
}
