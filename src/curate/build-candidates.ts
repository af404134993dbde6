import type { Action } from "./analysis/action.js";
import type { Analysis } from "./analysis/index.js";
import { hasArgument, renameArguments } from "./arguments/argument.js";
import { createSingleCandidate, getLookupArgument, type ToolCandidate } from "./candidate.js";
import { applyLockedArgumentNames } from "./lock/argument-names.js";
import { applyLockedGrouping, getLockedMembers } from "./lock/grouping.js";
import type { LockedTools } from "./lock/locked-tools.js";
import * as patterns from "./patterns/index.js";
import type { Pattern, PatternContext } from "./patterns/pattern.js";

const ORDERED_PATTERNS: Pattern[] = Object.values(patterns).sort((a, b) => a.order - b.order);

/**
 * Builds tool candidates from `actions` only. An operation gets its own tool if `isSeparate` returns true, or if it is
 * deprecated and not locked into a composed tool.
 */
export function buildCandidates(
  source: Analysis,
  actions: Action[],
  isSeparate: (action: Action) => boolean,
  lockedTools: LockedTools,
): ToolCandidate[] {
  const isStandalone = (action: Action): boolean =>
    isSeparate(action) || (action.operation.deprecated === true && !lockedTools.isComposed(action));
  const createCandidate = (action: Action): ToolCandidate => createLockedCandidate(action, source, lockedTools);
  const mergeableActions = actions.filter((action) => !isStandalone(action));
  const singleCandidates = new Map(mergeableActions.map((action) => [action, createCandidate(action)]));
  const context: PatternContext = {
    actions: source.actions,
    definitions: source.catalog.definitions,
    getSingleCandidate: (action) => singleCandidates.get(action),
    lockedTools,
  };
  const applicablePatterns = ORDERED_PATTERNS.filter(({ requiresHints = false }) => requiresHints === source.hasHints);
  const applyPatterns = (kind: Pattern["kind"], candidates: ToolCandidate[]): ToolCandidate[] =>
    applicablePatterns
      .filter((pattern) => pattern.kind === kind)
      .reduce((result, pattern) => pattern.transformCandidates(result, context), candidates);
  const groupedCandidates = applyLockedGrouping(
    [...singleCandidates.values()],
    (candidates) => applyPatterns("merge", candidates),
    lockedTools,
  ).map((candidate) => ({ ...candidate, members: getLockedMembers(candidate) }));
  const actionIndexes = new Map(actions.map((action, index) => [action, index]));
  const getIndex = (candidate: ToolCandidate): number => actionIndexes.get(candidate.actions[0]) ?? 0;
  return applyPatterns("addition", groupedCandidates)
    .map((candidate) => applyLockedLookupName(candidate, lockedTools))
    .sort((a, b) => getIndex(a) - getIndex(b))
    .concat(actions.filter(isStandalone).map(createCandidate));
}

export function createLockedCandidate(action: Action, source: Analysis, lockedTools: LockedTools): ToolCandidate {
  return applyLockedArgumentNames(createSingleCandidate(action, source), lockedTools.getLockedOperation(action));
}

function applyLockedLookupName(candidate: ToolCandidate, lockedTools: LockedTools): ToolCandidate {
  const name = getLookupArgument(candidate);
  const lockedName = lockedTools.getLockedTool(candidate.actions[0])?.lookup;
  return name && lockedName && !candidate.source.hasHints && !hasArgument(candidate, lockedName)
    ? renameArguments(candidate, new Map([[name, lockedName]]))
    : candidate;
}
