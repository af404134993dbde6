import { getOwnProperty } from "../json/values.js";
import type { LockConflict, LockState } from "../model/lock-state.js";
import { isEffectAllowed } from "../plan/access.js";
import type { ServerSnapshot, ToolSnapshot } from "../snapshot/types.js";
import { findLikelySuccessor } from "../text/suggestion.js";
import { CHANGE_KINDS, createChange, type ToolChange } from "./change.js";
import { getUpstreamText } from "./description-changes.js";
import type { OperationIdMap } from "./operation-matching.js";
import { SchemaDiff } from "./schema-diff.js";
import { diffTeamConfig } from "./team-changes.js";
import { diffBehavior, diffTool, type ToolComparison } from "./tool-changes.js";

export interface DiffContext {
  operationIdMap: OperationIdMap;
  lockConflicts: LockConflict[];
  /** New operations that are not admitted yet, each with its future tool name. */
  pendingOperations: { tool: string; operation: string }[];
  lockState: LockState;
  /** False for a baseline of lockfile format 1, which records no settings or table access. */
  hasBehaviorEntries: boolean;
}

/** Returns the caller-visible changes from `baseline` to `snapshot`, most severe first. */
export function diffSnapshots(
  baseline: Omit<ServerSnapshot, "schemaTable">,
  snapshot: ServerSnapshot,
  { operationIdMap, lockConflicts, pendingOperations, lockState, hasBehaviorEntries }: DiffContext,
): ToolChange[] {
  const toolsByName = new Map(Object.values(snapshot.tools).map((newTool) => [newTool.tool.name, newTool]));
  const pairs = Object.entries(baseline.tools).map(([key, oldTool]) => ({
    key,
    oldTool,
    newTool: toolsByName.get(oldTool.tool.name) ?? getOwnProperty(snapshot.tools, key),
  }));
  const addedTools = [...new Set(toolsByName.values()).difference(new Set(pairs.map(({ newTool }) => newTool)))];
  const schemaDiffsBySource = new Map<string, Pick<ToolComparison, "inputs" | "outputs">>();

  const changes = pairs.flatMap(({ key, oldTool, newTool }) => {
    const { name, source, effect } = oldTool.tool;
    const remapOperationId = (id: string): string | undefined => {
      // The ID of a workflow step in another source is prefixed with that source's name.
      const [prefix = "", stepSource = source] = /^([\w-]+): /.exec(id) ?? [];
      const currentId = getOwnProperty(operationIdMap, stepSource)?.get(id.slice(prefix.length));
      return currentId && prefix + currentId;
    };
    if (!newTool) {
      const isLocked = getOwnProperty(lockState.tools, key) || getOwnProperty(lockState.retired, key);
      if (isLocked || !Object.keys(oldTool.results).every(remapOperationId))
        return createRemovalChange(oldTool, toolsByName, addedTools, remapOperationId);
      return createChange(
        name,
        "toolRemoved",
        "Removed: its mcpgen.yaml entry changed or no longer matches the source.",
      );
    }
    const createSchemaDiff = (side: "inputDefinitions" | "outputDefinitions"): SchemaDiff => {
      const newDefinitions = getOwnProperty(snapshot[side], newTool.tool.source) ?? {};
      return new SchemaDiff(getOwnProperty(baseline[side], source) ?? {}, newDefinitions, side === "inputDefinitions");
    };
    const schemaDiffs = schemaDiffsBySource.getOrInsertComputed(source, () => ({
      inputs: createSchemaDiff("inputDefinitions"),
      outputs: createSchemaDiff("outputDefinitions"),
    }));
    const comparison = { name: newTool.tool.name, oldTool, newTool, remapOperationId, ...schemaDiffs };
    const toolChanges = diffTool(comparison);
    // Another change of the tool usually causes the difference in its entries.
    if (toolChanges.length === 0 && hasBehaviorEntries) toolChanges.push(...diffBehavior(comparison));
    const { access } = snapshot.profile;
    if (!isEffectAllowed(access, effect) || isEffectAllowed(baseline.profile.access, effect)) return toolChanges;
    const summary = `The default access level is now ${access}, which allows the tool.`;
    return [...toolChanges, createChange(newTool.tool.name, "access", summary)];
  });
  const kindOrder = Object.keys(CHANGE_KINDS);
  return [
    ...changes,
    ...diffTeamConfig(baseline.profile.team, snapshot.profile.team),
    ...addedTools.map(({ tool: { name, effect, description } }) =>
      createChange(name, "toolAdded", `New ${effect} tool: ${description.does}`, [effect]),
    ),
    ...lockConflicts.map(({ tool, reason }) => createChange(tool, "lockConflict", reason)),
    ...pendingOperations.map(({ tool, operation }) =>
      createChange(tool, "operationPending", `${operation} is new and is excluded until it is admitted.`),
    ),
  ].sort((a, b) => kindOrder.indexOf(a.kind) - kindOrder.indexOf(b.kind) || (a.tool < b.tool ? -1 : 1));
}

function createRemovalChange(
  oldTool: ToolSnapshot,
  toolsByName: Map<string, ToolSnapshot>,
  addedTools: ToolSnapshot[],
  remapOperationId: ToolComparison["remapOperationId"],
): ToolChange {
  const [oldId = ""] = Object.keys(oldTool.results);
  const newId = remapOperationId(oldId);
  const containingTool = newId && toolsByName.values().find(({ results }) => getOwnProperty(results, newId))?.tool.name;
  const successor = containingTool || findSuccessor(oldTool, toolsByName, addedTools);
  const removalReason = `${newId} ${containingTool ? "moved to another tool" : "is excluded"}`;
  const cause = newId === undefined ? `${oldId} is no longer in the source` : removalReason;
  const summary = `Removed: ${cause}.${successor ? ` Likely replacement: ${successor}.` : ""}`;
  return createChange(oldTool.tool.name, "toolRemoved", summary, successor ? [] : [oldTool.tool.toolset]);
}

/** Returns a deprecated tool's alternative, or else a new tool with the same upstream description or a similar name. */
function findSuccessor(
  oldTool: ToolSnapshot,
  toolsByName: Map<string, ToolSnapshot>,
  addedTools: ToolSnapshot[],
): string | undefined {
  const { name, effect, deprecated, description } = oldTool.tool;
  const alternativeName = deprecated && description.avoid[0]?.instead;
  if (alternativeName && toolsByName.has(alternativeName)) return alternativeName;
  const candidates = addedTools.filter(({ tool }) => tool.effect === effect);
  const upstreamText = getUpstreamText(oldTool);
  const sameTextTool = candidates.find((candidate) => upstreamText && getUpstreamText(candidate) === upstreamText);
  const candidateNames = candidates.map(({ tool }) => tool.name);
  return sameTextTool?.tool.name ?? findLikelySuccessor(name, candidateNames);
}
