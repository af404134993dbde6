import type { CurationConfig } from "../config/schema.js";
import type { ConfigError } from "../errors/input-error.js";
import { copyWithValueAtPath, deduplicate, getValueAtPath, isObject, type Json } from "../json/values.js";
import { listConfigKeys } from "../sources/registry.js";
import { computeHash } from "./lock.js";
import { stringifyStableJson } from "./stable-json.js";

export const IGNORED_ENTRY_MESSAGE = "The entry is ignored, and remains in mcpgen.yaml.";

type KeyPath = ConfigError["path"];

/** The key paths of config entries that reference a source element, most specific first. `*` matches any key. */
const ENTRY_PATH_PATTERNS = [
  "tools.*.arguments.*",
  "tools.*",
  "sources.*.include.*",
  "sources.*.exclude.*",
  "sources.*.admit.*",
  "sources.*.hide.*",
  "sources.*.operations.*",
  "sources.*.arguments.*",
  ...listConfigKeys("entries").map((key) => `sources.*.${key}.*`),
  "sources.*.show.*",
  "toolsets.*.include.*",
  "workflows.*",
  "groups.*",
  "resources.*",
].map((pattern) => pattern.split("."));

/**
 * Returns a hash of each entry that matches `ENTRY_PATH_PATTERNS`. If an entry with a hash from the last generation
 * fails now, its target was removed from the source, so the entry is stale rather than invalid.
 */
export function hashConfigEntries(config: CurationConfig): string[] {
  const expandPattern = (value: unknown, [key, ...remainingKeys]: string[]): string[][] => {
    if (key === undefined) return [[]];
    const members = Object.entries(typeof value === "object" ? (value ?? {}) : {}).filter(
      ([name]) => key === "*" || key === name,
    );
    return members.flatMap(([name, member]) =>
      expandPattern(member, remainingKeys).map((subpath) => [name, ...subpath]),
    );
  };
  const keyPaths = ENTRY_PATH_PATTERNS.flatMap((pattern) => expandPattern(config, pattern));
  return deduplicate(keyPaths.map((keyPath) => hashConfigEntry(config, keyPath))).sort();
}

interface StaleConfigEntry {
  /** The config with the entry removed. */
  remainingConfig: CurationConfig;
  /** Whether ignoring the entry would give a model more access than the config allows. */
  canWidenAccess: boolean;
  /** Whether the entry restricted a target, which may still exist under another name. */
  hasRestriction: boolean;
  /** The path in the original config. Removing an array item shifts the indexes in `remainingConfig`. */
  path: KeyPath;
}

/** Returns the entry that contains `errorPath`, if that entry was valid at the last generation. */
export function findStaleEntry(
  config: CurationConfig,
  originalConfig: CurationConfig,
  errorPath: KeyPath,
  configEntryHashes: string[],
): StaleConfigEntry | undefined {
  const pattern = ENTRY_PATH_PATTERNS.find(
    (keys) => keys.length <= errorPath.length && keys.every((key, index) => key === "*" || key === errorPath[index]),
  );
  const keyPath = errorPath.slice(0, pattern?.length).map(String);
  if (!pattern || !configEntryHashes.includes(hashConfigEntry(keyPath.length === 2 ? originalConfig : config, keyPath)))
    return undefined;
  const [entry, parent] = [getConfigValue(config, keyPath), getConfigValue(config, keyPath.slice(0, -1))];
  const updatedParent = Array.isArray(parent)
    ? parent.filter((item) => item !== entry)
    : copyWithValueAtPath(parent, keyPath.slice(-1), undefined);
  const isFixedArgument =
    keyPath.at(-2) === "arguments" && isObject(entry) && (entry.value !== undefined || entry.hide === true);
  const isLastInclude =
    keyPath[0] === "sources" && keyPath[2] === "include" && Array.isArray(updatedParent) && updatedParent.length === 0;
  const originalParent = getConfigValue(originalConfig, keyPath.slice(0, -1));
  return {
    remainingConfig: copyWithValueAtPath(config, keyPath.slice(0, -1), updatedParent),
    canWidenAccess: isFixedArgument || isLastInclude,
    hasRestriction:
      keyPath[2] === "exclude" ||
      (/^(tools|sources)$/.test(keyPath[0] ?? "") && /"(value|hide|effect|confirm)":/.test(JSON.stringify(entry))),
    path: Array.isArray(originalParent) ? [...keyPath.slice(0, -1), originalParent.indexOf(entry ?? null)] : errorPath,
  };
}

function hashConfigEntry(config: CurationConfig, keyPath: string[]): string {
  const isArrayItem = Array.isArray(getConfigValue(config, keyPath.slice(0, -1)));
  return computeHash(
    stringifyStableJson([isArrayItem ? keyPath.slice(0, -1) : keyPath, getConfigValue(config, keyPath)], () => false),
  ).slice(0, 12);
}

function getConfigValue(config: CurationConfig, keyPath: string[]): Json | undefined {
  return getValueAtPath(config as unknown as Json, keyPath);
}
