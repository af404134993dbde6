import type { CurationConfig } from "../../config/schema.js";
import { ConfigError } from "../../errors/input-error.js";
import { deduplicate, getOwnProperty } from "../../json/values.js";
import type { LockState } from "../../model/lock-state.js";
import { findLikelySuccessor, formatSuggestion } from "../../text/suggestion.js";
import type { NamedCandidate, ToolCandidate } from "../candidate.js";
import { GATEWAY_TOOL_NAMES } from "../descriptions/names.js";
import { getRetiredKey } from "../lock/apply-lock.js";
import type { ConfigPath } from "./selection.js";
import type { ConfiguredSource } from "./sources.js";

export function assertToolsExist({ tools = {} }: CurationConfig, names: string[], lockState: LockState): void {
  const unknownName = Object.keys(tools).find((name) => !names.includes(name));
  if (unknownName === undefined) return;
  const path = ["tools", unknownName];
  const retiredKey = getOwnProperty(lockState.retired, unknownName);
  if (retiredKey === undefined)
    throw new ConfigError(path, `Unknown tool ${unknownName}.${formatSuggestion(unknownName, names)}`);
  const [lockedName] = Object.entries(lockState.tools).findLast(([, tool]) => getRetiredKey(tool) === retiredKey) ?? [];
  const successor = lockedName ?? findLikelySuccessor(unknownName, names);
  const hint = successor ? ` Likely replacement: ${successor}.` : "";
  throw new ConfigError(path, `${unknownName} no longer exists.${hint}`);
}

export function assertArgumentsExist(sources: ConfiguredSource[], candidates: ToolCandidate[]): void {
  for (const { analysis, config } of sources.filter((source) => source.config.arguments)) {
    const sourceCandidates = candidates.filter(({ source }) => source === analysis);
    const names = deduplicate(sourceCandidates.flatMap(({ args }) => args.map(({ name }) => name)));
    const unknownName = Object.keys(config.arguments ?? {}).find((name) => !names.includes(name));
    if (unknownName === undefined) continue;
    const path = ["sources", analysis.catalog.name, "arguments", unknownName];
    throw new ConfigError(path, `No tool has an argument ${unknownName}.${formatSuggestion(unknownName, names)}`);
  }
}

export function assertValidToolNames(tools: NamedCandidate[], maxLength: number, config: CurationConfig): void {
  for (const tool of tools) {
    const assertValidName = (name: string, path: ConfigPath): void => {
      if (!/^[a-z][a-z0-9_]*$/.test(name) || name.length > maxLength) {
        const requirement = `some clients require snake_case of at most ${maxLength} characters`;
        throw new ConfigError(path, `Invalid tool name "${name}": ${requirement}.`);
      }
      const hasName = (otherTool: NamedCandidate): boolean =>
        otherTool !== tool && [otherTool.name, ...(otherTool.config.aliases ?? [])].includes(name);
      if (tools.some(hasName) || GATEWAY_TOOL_NAMES.includes(name))
        throw new ConfigError(path, `Duplicate tool name ${name}.`);
    };
    const { aliases = [], name } = tool.config;
    for (const [index, alias] of aliases.entries()) assertValidName(alias, ["tools", tool.key, "aliases", index]);
    if (name !== undefined) assertValidName(name, ["tools", tool.key, "name"]);
    const composedName = tool.candidate.name;
    if (composedName === undefined) continue;
    const section = getOwnProperty(config.groups, composedName) ? "groups" : "workflows";
    assertValidName(composedName, [section, composedName]);
  }
}
