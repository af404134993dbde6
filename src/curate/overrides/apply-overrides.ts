import type { CurationConfig, ToolConfig } from "../../config/schema.js";
import { getOwnProperty } from "../../json/values.js";
import { splitNormalizedWords } from "../../language/nouns.js";
import type { LockedTool, LockState } from "../../model/lock-state.js";
import type { Plan } from "../../model/plan.js";
import { findLockedOperation } from "../../plan/lock-state.js";
import type { Action } from "../analysis/action.js";
import { type Analysis, setEffect } from "../analysis/index.js";
import { hasArgument } from "../arguments/argument.js";
import { buildCandidates } from "../build-candidates.js";
import { indexToolNamesByAction, type NamedCandidate, type ToolCandidate } from "../candidate.js";
import { assignToolNames } from "../descriptions/names.js";
import { removeInjectedArguments } from "../injected-inputs.js";
import { applyLock, type LockResult } from "../lock/apply-lock.js";
import { LockedTools } from "../lock/locked-tools.js";
import { applyUpdateStyle } from "../updates.js";
import { applyArgumentOverrides } from "./argument-overrides.js";
import { buildComposedCandidates } from "./composed-tools.js";
import { listExcludedActions } from "./exclusions.js";
import { propagateFixedInputs } from "./fixed-inputs.js";
import { removeSecretFlags } from "./secret-flags.js";
import { type AliasResolver, OperationSelector } from "./selection.js";
import type { ConfiguredSource } from "./sources.js";
import { UnreadableResources } from "./unreadable-resources.js";
import { assertArgumentsExist, assertToolsExist, assertValidToolNames } from "./validation.js";

/** Claude allows 64 characters for `mcp__SERVER__TOOL`. */
const MAX_SERVER_AND_TOOL_NAME_CHARS = 57;
const MIN_TOOL_NAME_LIMIT = 32;
/** Pinned tools, groups and workflows rank before generated tools. Custom tools have rank -1. */
const PINNED_RANK = -3;
const COMPOSED_RANK = -2;

interface OverrideResult extends Omit<LockResult, "names"> {
  /** Sorted by rank. */
  tools: NamedCandidate[];
  /** Operations that were removed because they depend on an excluded resource. */
  skippedOperations: Plan["skipped"];
}

/**
 * Builds the tools in two passes. The first uses all operations and determines the names that mcpgen.yaml refers to.
 * The second uses only the operations that remain after `config` is applied.
 */
export function applyOverrides(
  sources: ConfiguredSource[],
  config: CurationConfig,
  previousLock: LockState,
  serverName: string,
): OverrideResult {
  const namingOptions = {
    maxLength: Math.max(MIN_TOOL_NAME_LIMIT, MAX_SERVER_AND_TOOL_NAME_CHARS - serverName.length),
    getQualifier: ({ source }: ToolCandidate): string[] =>
      sources.length > 1 ? splitNormalizedWords(source.catalog.name) : [],
  };
  const { names: baselineNames, lockState, lockConflicts } = applyLock(sources, config, previousLock, namingOptions);
  const { getLockedTool, getAliases, toolsets } = indexBaseline(baselineNames, lockState, config);
  const { fixedNames, separateActions, hasChanges } = applyEffectAndSplitOverrides(sources, baselineNames, config);
  const excludedActions = new Set(sources.flatMap((source) => listExcludedActions(source, lockState, getAliases)));
  const analyses = sources.map(({ analysis }) => analysis);
  const unreadableResources = new Map(
    analyses.map((source) => [source, new UnreadableResources(source, excludedActions)]),
  );
  const composedCandidates = buildComposedCandidates(sources, config, lockState, excludedActions);
  const groupedActions = new Set(composedCandidates.flatMap(({ isWorkflow, actions }) => (isWorkflow ? [] : actions)));
  const removedActions = excludedActions.union(groupedActions);
  const rebuildCandidates = (source: Analysis): ToolCandidate[] => {
    const actions = source.actions.filter((action) => !removedActions.has(action));
    const lockedTools = new LockedTools(lockState, source);
    return buildCandidates(source, actions, (action) => separateActions.has(action), lockedTools);
  };
  const candidates = hasChanges || removedActions.size > 0 ? analyses.flatMap(rebuildCandidates) : baselineNames.keys();
  const reservedNames = Object.keys(lockState.retired);
  const allCandidates = [...composedCandidates, ...candidates];
  const names = assignToolNames(allCandidates, { ...namingOptions, fixedNames, reservedNames });
  assertToolsExist(config, [...baselineNames.values(), ...names.values()], lockState);

  const tools = [...names].map(([candidate, key]): NamedCandidate => {
    const toolConfig = getOwnProperty(config.tools, key) ?? {};
    const [action] = candidate.actions;
    const toolset =
      toolConfig.toolset ?? getOwnProperty(config.workflows, key)?.toolset ?? (toolsets.get(action) as string);
    const resources = unreadableResources.get(candidate.source) as UnreadableResources;
    const restrictedCandidate = resources.removeDependentArguments(candidate);
    const defaultRank = candidate.name === undefined ? getLockedTool(action).rank : COMPOSED_RANK;
    return {
      candidate: removeSecretFlags(applyArgumentConfig(restrictedCandidate, key, toolConfig, config)),
      key,
      name: toolConfig.name ?? key,
      toolset,
      rank: toolConfig.pin ? PINNED_RANK : defaultRank,
      config: toolConfig,
    };
  });
  assertArgumentsExist(sources, [...baselineNames.keys()]);
  assertValidToolNames(tools, namingOptions.maxLength, config);
  return {
    tools: propagateFixedInputs(tools, analyses, config, lockState)
      .map(applyUpdateStyle)
      .sort((a, b) => a.rank - b.rank),
    lockState,
    lockConflicts,
    skippedOperations: [...unreadableResources.values()].flatMap(({ skippedOperations }) => skippedOperations),
  };
}

interface BaselineIndex {
  getLockedTool(action: Action): LockedTool;
  getAliases: AliasResolver;
  /** Includes the configured toolsets. */
  toolsets: Map<Action, string>;
}

/** Indexes each operation's tool and toolset before exclusions, because mcpgen.yaml refers to these names. */
function indexBaseline(names: Map<ToolCandidate, string>, lockState: LockState, config: CurationConfig): BaselineIndex {
  // An included operation without a dedicated tool maps to the tool that includes it.
  const toolNamesByOperation = new Map([
    ...[...names].flatMap(([candidate, name]) => candidate.includedActions.map((action) => [action, name] as const)),
    ...indexToolNamesByAction(names),
  ]);
  const getLockedTool = (action: Action): LockedTool =>
    getOwnProperty(lockState.tools, toolNamesByOperation.get(action) ?? "") as LockedTool;
  const toolsets = new Map([...toolNamesByOperation.keys()].map((action) => [action, getLockedTool(action).toolset]));
  const getAliases: AliasResolver = (action) => {
    const name = toolNamesByOperation.get(action) ?? "";
    const { name: configuredName, toolset } = getOwnProperty(config.tools, name) ?? {};
    const previousNames = findLockedOperation(lockState, getLockedTool(action).source, action.operation.id)?.formerly;
    const aliases = [name, toolset ?? toolsets.get(action), configuredName, ...(previousNames ?? [])];
    return aliases.filter((alias) => alias !== undefined);
  };
  const selector = new OperationSelector([...toolNamesByOperation.keys()], getAliases);
  for (const [name, { include }] of Object.entries(config.toolsets ?? {}).toReversed()) {
    for (const action of selector.selectActions(include, ["toolsets", name, "include"])) toolsets.set(action, name);
  }
  return { getLockedTool, getAliases, toolsets };
}

/** Applies each tool's configured `effect` and `split`. `fixedNames` are the baseline names of the unsplit tools. */
function applyEffectAndSplitOverrides(
  sources: ConfiguredSource[],
  names: Map<ToolCandidate, string>,
  config: CurationConfig,
): { fixedNames: Map<Action, string>; separateActions: Set<Action>; hasChanges: boolean } {
  const fixedNames = indexToolNamesByAction(names);
  const separateActions = new Set(
    sources.flatMap(({ analysis, getOperationConfig }) =>
      analysis.actions.filter((action) => getOperationConfig(action).separate),
    ),
  );
  let hasChanges = false;
  for (const [{ actions }, name] of names) {
    const { effect, split: shouldSplit } = getOwnProperty(config.tools, name) ?? {};
    for (const action of actions) {
      if (effect) setEffect(action, effect);
      if (shouldSplit) separateActions.add(action);
      if (shouldSplit && actions.length > 1) fixedNames.delete(action);
    }
    hasChanges ||= Boolean(effect || shouldSplit);
  }
  return { fixedNames, separateActions, hasChanges };
}

function applyArgumentConfig(
  originalCandidate: ToolCandidate,
  name: string,
  toolConfig: ToolConfig,
  config: CurationConfig,
): ToolCandidate {
  const source = originalCandidate.source.catalog.name;
  const sourceConfig = getOwnProperty(config.sources, source);
  let candidate = removeInjectedArguments(originalCandidate, sourceConfig?.caller);
  const sourceOverrides = Object.entries(sourceConfig?.arguments ?? {}).filter(
    ([argument]) => hasArgument(candidate, argument) && !getOwnProperty(toolConfig.arguments, argument),
  );
  candidate = applyArgumentOverrides(candidate, Object.fromEntries(sourceOverrides), ["sources", source, "arguments"]);
  return applyArgumentOverrides(candidate, toolConfig.arguments ?? {}, ["tools", name, "arguments"]);
}
