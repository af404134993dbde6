import { isDeepStrictEqual } from "node:util";
import type { ToolConfig } from "../config/schema.js";
import { InputError } from "../errors/input-error.js";
import { getOwnProperty, getValueAtPath, isEmpty, type Json } from "../json/values.js";
import type { ConfigFile } from "./config-file.js";

/** `baseConfig` is the tool's entry when the edit began. Throws if the entry in mcpgen.yaml has changed since then. */
export function applyToolEdit(
  configFile: ConfigFile,
  toolKey: string,
  baseConfig: ToolConfig | undefined,
  updates: [path: string[], value: Json | undefined][],
): void {
  if (!isDeepStrictEqual(getOwnProperty(configFile.storedConfig.tools, toolKey) ?? {}, baseConfig ?? {}))
    throw new InputError(
      "conflict",
      `tools.${toolKey} in mcpgen.yaml was modified concurrently. The edit was not saved. Reload the tool and retry.`,
    );
  if (configFile.hasAnchorOrAlias(["tools", toolKey]))
    throw new InputError(
      "conflict",
      `tools.${toolKey} in mcpgen.yaml uses a YAML anchor or alias. Edit the file manually.`,
    );
  for (const [path, value] of updates) {
    const keyPath = ["tools", toolKey, ...path];
    if (value !== undefined) configFile.setOption(keyPath, value);
    else configFile.removeKey(keyPath);
    // Removes parent entries that became empty.
    for (let parentPath = keyPath.slice(0, -1); parentPath.length > 0; parentPath = parentPath.slice(0, -1))
      if (isEmpty(getValueAtPath(configFile.getConfig() as unknown as Json, parentPath)))
        configFile.removeKey(parentPath);
  }
}

export function addExclusion(configFile: ConfigFile, sourceName: string, toolKey: string): void {
  const keyPath = ["sources", sourceName, "exclude"];
  if (configFile.hasAnchorOrAlias(keyPath))
    throw new InputError(
      "conflict",
      `${keyPath.join(".")} in mcpgen.yaml uses a YAML anchor or alias. Edit the file manually.`,
    );
  if (!getOwnProperty(configFile.storedConfig.sources, sourceName)?.exclude?.includes(toolKey))
    configFile.appendItem(keyPath, toolKey);
}
