import { getOwnProperty } from "../json/values.js";
import type { LockedOperation, LockState } from "../model/lock-state.js";

export const EMPTY_LOCK_STATE: LockState = { tools: {}, operations: {}, retired: {} };

export function findLockedOperation(lockState: LockState, source: string, id: string): LockedOperation | undefined {
  return getOwnProperty(getOwnProperty(lockState.operations, source), id);
}
