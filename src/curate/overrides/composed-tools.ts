import type { CurationConfig } from "../../config/schema.js";
import { ConfigError } from "../../errors/input-error.js";
import type { LockState } from "../../model/lock-state.js";
import type { Action } from "../analysis/action.js";
import { createLockedCandidate } from "../build-candidates.js";
import type { ToolCandidate } from "../candidate.js";
import { planInjectedInputs } from "../injected-inputs.js";
import { LockedTools } from "../lock/locked-tools.js";
import { createGroupCandidate } from "./group.js";
import { type ConfigPath, resolveOperation } from "./selection.js";
import type { ConfiguredSource } from "./sources.js";
import { createWorkflowCandidate } from "./workflow.js";

/** Builds the configured groups and workflows. Throws if a member is in `excludedActions`. */
export function buildComposedCandidates(
  sources: ConfiguredSource[],
  { groups = {}, workflows = {} }: CurationConfig,
  lockState: LockState,
  excludedActions: Set<Action>,
): ToolCandidate[] {
  function createMember({ analysis, config }: ConfiguredSource, name: string, path: ConfigPath): ToolCandidate {
    const { id } = resolveOperation(analysis.catalog, lockState, name, path);
    const action = analysis.actions.find(({ operation }) => operation.id === id) as Action;
    if (excludedActions.has(action))
      throw new ConfigError(path, `${id} is excluded by include or exclude, or is not yet listed under admit.`);
    const { claims = [], idempotencyKey = [] } = planInjectedInputs(
      action,
      analysis.catalog.definitions,
      config.caller,
    );
    const filledPaths = [idempotencyKey, ...claims.map((claim) => claim.path)];
    const filledInputKeys = filledPaths.filter(({ length }) => length === 1).flat();
    return { ...createLockedCandidate(action, analysis, new LockedTools(lockState, analysis)), filledInputKeys };
  }

  const workflowCandidates = Object.entries(workflows).map(([name, workflow]) =>
    createWorkflowCandidate(name, workflow, (step, path) => {
      const sourcePath = step.source === undefined ? ["workflows", name] : path;
      const source = resolveSource(sources, step.source ?? workflow.source, sourcePath);
      return createMember(source, step.operation, [...path, "operation"]);
    }),
  );
  const groupCandidates = Object.entries(groups).map(([name, group]) => {
    const source = resolveSource(sources, group.source, ["groups", name]);
    return createGroupCandidate(name, group, (operation, path) => createMember(source, operation, path));
  });
  return [...workflowCandidates, ...groupCandidates];
}

function resolveSource(sources: ConfiguredSource[], name: string | undefined, path: ConfigPath): ConfiguredSource {
  const sourceNames = sources.map(({ analysis }) => analysis.catalog.name);
  const source = name === undefined && sources.length === 1 ? sources[0] : sources[sourceNames.indexOf(name ?? "")];
  if (!source)
    throw new ConfigError([...path, "source"], `Missing or unknown source: expected one of ${sourceNames.join(", ")}.`);
  return source;
}
