import { hash } from "node:crypto";
import { getOwnProperty } from "../json/values.js";
import type { Tool } from "../model/tool.js";
import { computeFingerprint } from "../runtime/index.js";
import type { Entries, Entry, SchemaTable, ServerSnapshot } from "./types.js";

export const RESULT_PREFIX = "result of ";
export const SETTING_PREFIX = "setting ";
export const TABLE_PREFIX = "table ";

export function getEntryText(entry: Entry | undefined): string | undefined {
  return Array.isArray(entry) ? entry[0] : entry;
}

export function getMemberEntries(entry: Entry | undefined, schemaTable: SchemaTable): Entries | undefined {
  return Array.isArray(entry) ? getOwnProperty(schemaTable, entry[1]) : undefined;
}

export function hashEntries(entries: Entries): string {
  return computeFingerprint(JSON.stringify(Object.entries(entries).sort(([a], [b]) => (a < b ? -1 : 1))));
}

/** Returns the tools with their fingerprints, which a server compares with the approvals in mcpgen.lock. */
export function listFingerprintedTools({ tools }: ServerSnapshot): Tool[] {
  return Object.values(tools).map(({ tool, fingerprint }) => ({ ...tool, fingerprint }));
}

/** Returns a short hash that is independent of the order of `texts`, or undefined if there are none. */
export function hashTexts(texts: string[]): string | undefined {
  return texts.length > 0 ? hash("sha256", texts.toSorted().join("\n")).slice(0, 12) : undefined;
}

/** Returns the part of `schemaTable` that is reachable from `roots`. */
export function collectReferencedSchemas(roots: Entries[], schemaTable: SchemaTable): SchemaTable {
  const referencedSchemas: SchemaTable = {};
  const queue = [...roots];
  for (const entries of queue) {
    for (const entry of Object.values(entries)) {
      const members = getMemberEntries(entry, schemaTable);
      if (!members || Object.hasOwn(referencedSchemas, entry[1])) continue;
      referencedSchemas[entry[1]] = members;
      queue.push(members);
    }
  }
  return referencedSchemas;
}
