import type { Plan } from "../../model/plan.js";
import type { Action } from "../analysis/action.js";
import type { Analysis } from "../analysis/index.js";
import type { ToolCandidate } from "../candidate.js";
import { applyArgumentOverrides } from "./argument-overrides.js";

/** Tracks resources whose read operations are all excluded, so that no other operation or argument exposes them. */
export class UnreadableResources {
  private readonly resourceKeys = new Set<string>();
  readonly skippedOperations: Plan["skipped"] = [];

  /** Adds the operations that depend on an unreadable resource to `excludedActions`. */
  constructor({ resources, actions }: Analysis, excludedActions: Set<Action>) {
    for (let previousCount = 0; previousCount !== excludedActions.size;) {
      previousCount = excludedActions.size;
      const isUnreadable = (action: Action): boolean => action.effect !== "read" || excludedActions.has(action);
      for (const resource of resources) if (resource.actions.every(isUnreadable)) this.resourceKeys.add(resource.key);
      for (const action of actions) {
        const { id, hints } = action.operation;
        const key = this.findUnreadableKey(hints?.requiredResources);
        if (key === undefined || excludedActions.has(action)) continue;
        excludedActions.add(action);
        this.skippedOperations.push({ operation: id, reason: `The operation could expose ${key}, which is excluded.` });
      }
    }
  }

  removeDependentArguments(candidate: ToolCandidate): ToolCandidate {
    const overrides = candidate.args
      .filter(({ hints }) => this.findUnreadableKey(hints?.requiredResources) !== undefined)
      .map(({ name }) => [name, { hide: true }]);
    return applyArgumentOverrides(candidate, Object.fromEntries(overrides), []);
  }

  private findUnreadableKey(requiredKeys: string[] = []): string | undefined {
    return requiredKeys.find((key) => this.resourceKeys.has(key));
  }
}
