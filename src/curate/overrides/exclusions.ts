import { ConfigError } from "../../errors/input-error.js";
import type { LockedOperation, LockState } from "../../model/lock-state.js";
import { findLockedOperation } from "../../plan/lock-state.js";
import type { Action } from "../analysis/action.js";
import { type AliasResolver, OperationSelector } from "./selection.js";
import type { ConfiguredSource } from "./sources.js";

/** Returns the operations that no tool may call. Admitting an operation clears its `waiting` flag in `lockState`. */
export function listExcludedActions(
  { analysis, config }: ConfiguredSource,
  lockState: LockState,
  getAliases: AliasResolver,
): Action[] {
  const { actions, catalog } = analysis;
  const path = ["sources", catalog.name];
  const selectActions = (key: "include" | "exclude" | "admit"): Set<Action> | undefined =>
    config[key]?.length
      ? new OperationSelector(actions, getAliases).selectActions(config[key], [...path, key])
      : undefined;
  const [includedActions, excludedActions] = [selectActions("include"), selectActions("exclude")];
  const isFiltered = (action: Action): boolean =>
    excludedActions?.has(action) || includedActions?.has(action) === false;
  if (actions.length > 0 && actions.every(isFiltered))
    throw new ConfigError([...path, "exclude"], "The include and exclude patterns remove every operation.");
  const getLockEntry = ({ operation }: Action): LockedOperation =>
    findLockedOperation(lockState, catalog.name, operation.id) as LockedOperation;
  for (const action of selectActions("admit") ?? []) delete getLockEntry(action).waiting;
  const canBypassCaller = ({ operation }: Action): boolean =>
    Boolean(config.caller && operation.hints?.canBypassCallerRules);
  return actions.filter((action) => isFiltered(action) || getLockEntry(action).waiting || canBypassCaller(action));
}
