import { deduplicate } from "../../json/values.js";
import type { Tool } from "../../model/tool.js";

/** The first line is the `ToolIndex`. Each subsequent line contains the details of one tool. */
export const TOOLS_FILE = "tools.jsonl";

/** The fields that determine whether a tool is permitted and listed. Many tools share the same values. */
const SHARED_KEYS = ["source", "toolset", "effect", "aliases", "isWorkflow", "confirm", "deprecated", "isGuarded"];

type IndexRow = [name: string, kindIndex: number, rank: number, tokens: number, fingerprint: string, bytes: number];

interface ToolIndex {
  /** Each distinct combination of `SHARED_KEYS` values. */
  kinds: Partial<Tool>[];
  detailKeys: string[];
  rows: IndexRow[];
}

export function serializeTools(tools: Tool[]): Buffer {
  const kindIndexes = new Map<string, number>();
  const serializedTools = tools
    .toSorted((a, b) => a.rank - b.rank)
    .map(({ name, rank, tokens, fingerprint = "", ...otherFields }) => {
      const kind = JSON.stringify(otherFields, SHARED_KEYS);
      if (!kindIndexes.has(kind)) kindIndexes.set(kind, kindIndexes.size);
      const details = Object.entries(otherFields).filter(([key]) => !SHARED_KEYS.includes(key));
      const line = Buffer.from(`${JSON.stringify(Object.fromEntries(details))}\n`);
      const row: IndexRow = [name, kindIndexes.get(kind) as number, rank, tokens, fingerprint, line.length];
      return { row, line, keys: details.map(([key]) => key) };
    });
  const index: ToolIndex = {
    kinds: [...kindIndexes.keys()].map((kind) => JSON.parse(kind)),
    detailKeys: deduplicate(serializedTools.flatMap(({ keys }) => keys)),
    rows: serializedTools.map(({ row }) => row),
  };
  return Buffer.concat([Buffer.from(`${JSON.stringify(index)}\n`), ...serializedTools.map(({ line }) => line)]);
}

/**
 * Tool details are parsed lazily, so that startup is as fast with 1,000 tools as with 40. The details are prototype
 * getters, which object spread does not copy.
 */
export function parseTools(bytes: Buffer): Tool[] {
  let endOffset = bytes.indexOf("\n") + 1;
  const { kinds, detailKeys, rows } = JSON.parse(bytes.toString("utf8", 0, endOffset)) as ToolIndex;

  class StoredTool {
    details?: Record<string, unknown>;
    constructor(
      readonly name: string,
      readonly kind: Record<string, unknown>,
      readonly rank: number,
      readonly tokens: number,
      readonly fingerprint: string,
      readonly startOffset: number,
      readonly endOffset: number,
    ) {}
  }
  const defineGetter = (key: string, getValue: (this: StoredTool) => unknown): unknown =>
    Object.defineProperty(StoredTool.prototype, key, { get: getValue });
  for (const key of SHARED_KEYS)
    defineGetter(key, function () {
      return this.kind[key];
    });
  for (const key of detailKeys)
    defineGetter(key, function () {
      this.details ??= JSON.parse(bytes.toString("utf8", this.startOffset, this.endOffset));
      return this.details?.[key];
    });

  return rows.map((row) => {
    const startOffset = endOffset;
    endOffset += row[5];
    const tool = new StoredTool(row[0], kinds[row[1]] ?? {}, row[2], row[3], row[4], startOffset, endOffset);
    return tool as unknown as Tool;
  });
}
