import { memoizeByObject } from "../../cache/memoize.js";
import type { CurationConfig } from "../../config/schema.js";
import { mapValues, omitIfEmpty, omitUndefined } from "../../json/values.js";
import type { LockConflict, LockedOperation, LockedTool, LockState } from "../../model/lock-state.js";
import { EFFECTS } from "../../plan/access.js";
import type { Action } from "../analysis/action.js";
import type { Analysis } from "../analysis/index.js";
import { rankTools } from "../budget/rank.js";
import { buildCandidates, createLockedCandidate } from "../build-candidates.js";
import { getLookupArgument, indexToolNamesByAction, type ToolCandidate } from "../candidate.js";
import { assignToolNames, type NamingOptions } from "../descriptions/names.js";
import type { ConfiguredSource } from "../overrides/sources.js";
import { indexArgumentNames } from "./argument-names.js";
import { createReferenceMatcher } from "./config-references.js";
import { LockedTools, type NamedLockedTool } from "./locked-tools.js";

/** The tools of all operations, before exclusions are applied. */
export interface LockResult {
  names: Map<ToolCandidate, string>;
  lockState: LockState;
  lockConflicts: LockConflict[];
}

/** Builds, names and ranks the candidates of all operations, preserving `previousLock`. New tools rank last. */
export function applyLock(
  sources: ConfiguredSource[],
  config: CurationConfig,
  previousLock: LockState,
  namingOptions: Omit<NamingOptions, "fixedNames" | "reservedNames">,
): LockResult {
  const getLockedTools = memoizeByObject((source: Analysis) => new LockedTools(previousLock, source));
  const candidates = sources.flatMap(({ analysis, getOperationConfig }) => {
    const isSeparate = (action: Action): boolean => getOperationConfig(action).separate === true;
    return buildCandidates(analysis, analysis.actions, isSeparate, getLockedTools(analysis));
  });
  const successors = findSuccessors(candidates, getLockedTools, namingOptions.maxLength);
  const inheritedLocks = new Map([...successors].map(([tool, candidate]) => [candidate, tool]));
  const retiredNames = new Map(Object.entries(previousLock.retired).map(([name, key]) => [key, name]));
  const fixedNames = new Map<Action, string>();
  for (const candidate of candidates) {
    const [action] = candidate.actions;
    const retiredKey = formatRetiredKey(candidate.source.catalog.name, action.operation.id);
    const name = inheritedLocks.get(candidate)?.name ?? retiredNames.get(retiredKey);
    if (name !== undefined) fixedNames.set(action, name);
  }
  const reservedNames = [...Object.keys(previousLock.tools), ...Object.keys(previousLock.retired)];
  const names = assignToolNames(candidates, { ...namingOptions, fixedNames, reservedNames });

  const resolveToolset = createToolsetResolver(sources, inheritedLocks, namingOptions.getQualifier);
  let nextRank = Math.max(-1, ...Object.values(previousLock.tools).map(({ rank }) => rank)) + 1;
  const tools = rankTools(candidates).map((candidate): [string, LockedTool] => {
    const lockedTool = inheritedLocks.get(candidate);
    const lockEntry = omitUndefined({
      ...getComposition(candidate),
      toolset: lockedTool?.toolset ?? resolveToolset(candidate),
      rank: lockedTool?.rank ?? nextRank++,
      sibling: lockedTool?.sibling,
    });
    return [names.get(candidate) as string, lockEntry];
  });
  const isReferenced = createReferenceMatcher(config);
  const toolNames = indexToolNamesByAction(names);
  const operations = sources.map((source) => [
    source.analysis.catalog.name,
    lockOperations(source, getLockedTools(source.analysis), previousLock, isReferenced, toolNames),
  ]);
  const lockState: LockState = {
    tools: Object.fromEntries(tools),
    operations: Object.fromEntries(operations),
    retired: collectRetiredNames(previousLock, new Set(names.values())),
  };
  const lockConflicts = candidates.flatMap((candidate) =>
    listLockConflicts(candidate, getLockedTools(candidate.source), successors, names),
  );
  return { names, lockState, lockConflicts };
}

/** Maps each locked tool to the candidate that inherits its name: after a split, the one with the weakest effect. */
function findSuccessors(
  candidates: ToolCandidate[],
  getLockedTools: (source: Analysis) => LockedTools,
  maxLength: number,
): Map<NamedLockedTool, ToolCandidate> {
  const successors = new Map<NamedLockedTool, ToolCandidate>();
  for (const candidate of candidates.toSorted((a, b) => EFFECTS.indexOf(a.effect) - EFFECTS.indexOf(b.effect))) {
    const tool = getLockedTools(candidate.source).getLockedTool(candidate.actions[0]);
    if (tool && !successors.has(tool) && tool.name.length <= maxLength) successors.set(tool, candidate);
  }
  return successors;
}

function getComposition(candidate: ToolCandidate): Pick<LockedTool, "source" | "members" | "parts" | "lookup"> {
  const includeSteps = candidate.steps.filter((step) => step.include !== undefined && step.each === undefined);
  return {
    source: candidate.source.catalog.name,
    members: candidate.members ?? [{ operation: candidate.actions[0].operation.id }],
    parts: omitIfEmpty(Object.fromEntries(includeSteps.map(({ include, operation }) => [include, operation]))),
    lookup: getLookupArgument(candidate),
  };
}

function collectRetiredNames(previousLock: LockState, currentNames: Set<string>): LockState["retired"] {
  const entries = [previousLock.retired, mapValues(previousLock.tools, getRetiredKey)].flatMap(Object.entries);
  return Object.fromEntries(entries.filter(([name]) => !currentNames.has(name)));
}

export function getRetiredKey({ source, members }: LockedTool): string {
  return formatRetiredKey(source, members[0]?.operation ?? "");
}

function formatRetiredKey(source: string, operation: string): string {
  return `${source}: ${operation}`;
}

/** A new tool joins the locked toolset of the tools with the same tag, even if that tag was renamed. */
function createToolsetResolver(
  sources: ConfiguredSource[],
  inheritedLocks: Map<ToolCandidate, NamedLockedTool>,
  getQualifier: NamingOptions["getQualifier"],
): (candidate: ToolCandidate) => string {
  const getDefaultToolset = (candidate: ToolCandidate): string => {
    const source = sources.find(({ analysis }) => analysis === candidate.source);
    // A tool with several scopes uses the toolset of the widest scope, which need not be the first.
    const widestAction = candidate.actions.reduce((a, b) => (b.resourcePath.length < a.resourcePath.length ? b : a));
    return [...getQualifier(candidate), source?.toolsets.get(widestAction)].join("_");
  };
  const entriesByDefault = Map.groupBy(inheritedLocks, ([candidate]) => getDefaultToolset(candidate));
  return (candidate) => {
    const defaultToolset = getDefaultToolset(candidate);
    const entriesByToolset = Map.groupBy(entriesByDefault.get(defaultToolset) ?? [], ([, { toolset }]) => toolset);
    return [...entriesByToolset].sort((a, b) => b[1].length - a[1].length)[0]?.[0] ?? defaultToolset;
  };
}

function lockOperations(
  { analysis, config }: ConfiguredSource,
  lockedTools: LockedTools,
  previousLock: LockState,
  isReferenced: (name: string) => boolean,
  toolNames: Map<Action, string>,
): Record<string, LockedOperation> {
  // On a source's first generation all operations are new, so admission is not required.
  const needsAdmission =
    config.newOperations === "wait" && Object.hasOwn(previousLock.operations, analysis.catalog.name);
  const entries = analysis.actions.map((action) => {
    const { id, label, groups } = action.operation;
    const previousEntry = lockedTools.getLockedOperation(action);
    const names = indexArgumentNames(createLockedCandidate(action, analysis, lockedTools));
    const oldNames = previousEntry?.formerly?.filter((name) => name !== toolNames.get(action) && isReferenced(name));
    const isUnadmitted = previousEntry === undefined || (previousEntry.waiting ?? previousEntry.isNew);
    const lockEntry: LockedOperation = omitUndefined({
      label,
      groups: omitIfEmpty(groups),
      arguments: omitIfEmpty(names),
      formerly: omitIfEmpty(oldNames),
      waiting: (needsAdmission && isUnadmitted) || undefined,
    });
    return [id, lockEntry] as const;
  });
  return Object.fromEntries(entries);
}

function listLockConflicts(
  candidate: ToolCandidate,
  lockedTools: LockedTools,
  successors: Map<NamedLockedTool, ToolCandidate>,
  names: Map<ToolCandidate, string>,
): LockConflict[] {
  return candidate.actions.flatMap((action: Action) => {
    const tool = lockedTools.getLockedTool(action);
    const successor = tool && successors.get(tool);
    if (!tool || successor?.effect === candidate.effect) return [];
    const name = names.get(candidate);
    const reason = successor
      ? `${action.operation.id} now has the effect "${candidate.effect}", so it moved to ${name} despite the lock.`
      : `The combined server and tool name exceeds the client length limit, so the tool was renamed to ${name} despite the lock.`;
    return [{ tool: tool.name, reason }];
  });
}
