import { deduplicate, getOwnProperty, type JsonObject } from "../../json/values.js";
import { isEffectAllowed } from "../../plan/access.js";
import type { ToolListing } from "../../plan/listing.js";
import type { ToolArguments } from "../arguments/bindings.js";
import { validateArguments } from "../arguments/tool-arguments.js";
import { SEARCH_TOOL } from "../gateway-tools.js";
import { isCustomTool, type RegisteredTool } from "../registered-tool.js";
import { createToolResult, type ToolResult } from "../results/result.js";
import type { ServerDefinition } from "../server-definition.js";
import type { ToolRegistry } from "../tool-registry.js";
import { expandInputSchema } from "./full-schema.js";
import { parseSearchQuery } from "./query.js";
import { ToolRanker } from "./ranking.js";

const MIN_LIMIT_WITH_SUPPLIER = 3;
const RESULT_OVERHEAD_CHARS = 200;
const MAX_NOTE_TOOLSETS = 40;
const DEFAULT_RESULT_LIMIT = 5;
/** The characters reserved for the description and the JSON keys around a schema. */
const RESERVED_CHARS = 1300;

/** Searches the tools that the caller is permitted to use. */
export class ToolSearch {
  private ranker?: ToolRanker;

  constructor(
    private readonly definition: ServerDefinition,
    private readonly registry: ToolRegistry,
  ) {}

  /** Returns the top `limit` tools. The last is replaced by the tool that supplies a required ID for the first. */
  findTools(query: string, limit = DEFAULT_RESULT_LIMIT): RegisteredTool[] {
    this.ranker ??= new ToolRanker(this.registry.permittedTools);
    const matchedTools = this.ranker.rankTools(parseSearchQuery(query, this.definition.glossary), limit);
    const [topTool] = matchedTools;
    const supplierNames =
      topTool?.inputSchema.required?.flatMap((name) => getOwnProperty(topTool.suppliers, name)?.tool ?? []) ?? [];
    const supplierName = supplierNames.findLast((name) => this.registry.isPermitted(name));
    const supplierTool =
      supplierName === undefined || limit < MIN_LIMIT_WITH_SUPPLIER ? undefined : this.registry.findTool(supplierName);
    return supplierTool && !matchedTools.includes(supplierTool)
      ? deduplicate([...matchedTools.slice(0, limit - 1), supplierTool])
      : matchedTools;
  }

  async handleSearchCall(rawArguments: ToolArguments, maxChars: number): Promise<ToolResult> {
    const args = validateArguments(rawArguments, SEARCH_TOOL.inputSchema);
    const query = String(args.query).trim();
    const exactMatch = this.registry.isPermitted(query) ? this.registry.findTool(query) : undefined;
    if (exactMatch) {
      const listing = await this.getFullListing(exactMatch, maxChars);
      return createToolResult({ tools: [this.formatToolResult(exactMatch, listing)] });
    }

    const matchedTools = this.findTools(query, Number(args.limit ?? DEFAULT_RESULT_LIMIT)).map((tool) =>
      this.formatToolResult(tool, this.registry.getListing(tool)),
    );
    let charCount = RESULT_OVERHEAD_CHARS;
    const tools = matchedTools.filter((tool, index) => {
      charCount += JSON.stringify(tool).length + 1;
      return index === 0 || charCount <= maxChars;
    });
    if (matchedTools.length === 0) return createToolResult({ tools, notes: [this.formatNoMatchNote()] });
    if (tools.length === matchedTools.length) return createToolResult({ tools });
    return createToolResult({ tools, notes: ["Results exceed the size limit. Narrow the query."] });
  }

  private async getFullListing(tool: RegisteredTool, maxChars: number): Promise<ToolListing> {
    const listing = this.registry.getListing(tool);
    if (isCustomTool(tool) || !tool.abridged) return listing;
    const source = getOwnProperty(this.definition.sources, tool.source);
    if (!source) return listing;
    const contents = await source.loadContents();
    const inputSchema = expandInputSchema(tool, listing.inputSchema, contents, maxChars - RESERVED_CHARS);
    return { ...listing, inputSchema };
  }

  private formatToolResult({ effect }: RegisteredTool, { name, description, inputSchema }: ToolListing): JsonObject {
    const callTool = this.registry.callTools.find(({ level }) => isEffectAllowed(level, effect));
    return { name, description, inputSchema, ...(callTool && { run_with: callTool.name }) } as unknown as JsonObject;
  }

  private formatNoMatchNote(): string {
    const toolsets = deduplicate(this.registry.permittedTools.map(({ toolset }) => toolset));
    const toolsetList = toolsets.slice(0, MAX_NOTE_TOOLSETS).join(", ");
    return `No tool matches the query. Specify a resource and an action. Toolsets: ${toolsetList}.`;
  }
}
