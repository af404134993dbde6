import type { CurationConfig } from "../config/schema.js";
import { getOwnProperty, isObject } from "../json/values.js";
import type { LockState } from "../model/lock-state.js";
import type { Plan } from "../model/plan.js";
import { removeParameterNames } from "../snapshot/path-template.js";
import type { ToolChange } from "./change.js";
import type { OperationIdMap } from "./operation-matching.js";

interface GenerationComparison {
  oldLockState: LockState;
  newLockState: LockState;
  plan: Plan;
  operationIdMap: OperationIdMap;
  changes: ToolChange[];
  /** True if a restriction in mcpgen.yaml refers to an operation that no longer exists. */
  hasUnmatchedRestrictions: boolean;
}

/**
 * Returns a warning for each restricted operation, argument or field that appears to have been renamed. The match is
 * uncertain, so the restriction is not transferred. The warning clears when the user restricts the new name or removes
 * the old restriction.
 */
export function findRestrictionGaps(
  config: CurationConfig,
  { oldLockState, newLockState, plan, operationIdMap, changes, hasUnmatchedRestrictions }: GenerationComparison,
): string[] {
  const sourceGaps = Object.entries(oldLockState.operations).flatMap(([source, oldOperations]) => {
    const currentIds = getOwnProperty(operationIdMap, source);
    const newOperations = getOwnProperty(newLockState.operations, source) ?? {};
    const retainedIds = new Set(currentIds?.values());
    const steps = plan.tools.flatMap((tool) => tool.steps.filter((step) => (step.source ?? tool.source) === source));
    const exposedIds = new Set(steps.map(({ operation }) => operation));
    const addedIds = Object.keys(newOperations).filter((id) => !retainedIds.has(id) && exposedIds.has(id));
    const restrictedNames = Object.entries(getOwnProperty(config.sources, source)?.arguments ?? {})
      .filter(([, { value, hide }]) => value !== undefined || hide)
      .map(([name]) => name);
    return Object.entries(oldOperations).flatMap(([id, oldOperation]) => {
      const currentId = currentIds?.get(id);
      if (currentId === undefined) {
        const similarId =
          hasUnmatchedRestrictions && addedIds.find((addedId) => getRouteSuffix(addedId) === getRouteSuffix(id));
        if (!similarId) return [];
        return `${id} was removed, and the restrictions in mcpgen.yaml do not apply to its likely replacement ${similarId}.`;
      }
      const oldNames = Object.values(oldOperation.arguments ?? {});
      const newNames = Object.values(getOwnProperty(newOperations, currentId)?.arguments ?? {});
      const addedNames = newNames.filter((name) => !oldNames.includes(name) && !restrictedNames.includes(name));
      const removedNames = restrictedNames.filter((name) => oldNames.includes(name) && !newNames.includes(name));
      if (removedNames.length === 0 || addedNames.length === 0) return [];
      return `${currentId} no longer accepts ${removedNames.join(", ")} (fixed or hidden in mcpgen.yaml) and now accepts ${addedNames.join(", ")}.`;
    });
  });
  const hideEntries = new Set(listHideEntries(config));
  const fieldGaps = changes
    .filter(({ hideEntry }) => hideEntry !== undefined && hideEntries.has(hideEntry))
    .map(({ tool, summary }) => `${tool}: ${summary}`);
  return [...sourceGaps, ...fieldGaps];
}

function listHideEntries(value: unknown): unknown[] {
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, member]) =>
    key === "hide" && Array.isArray(member) ? member : listHideEntries(member),
  );
}

/** Returns the method and the path from its last literal segment. */
function getRouteSuffix(id: string): string {
  return removeParameterNames(id).replace(/ .*\/(?=[^{/][^/]*(\/\{\})*$)/, " ");
}
