import type { ArgumentConfig, CurationConfig } from "../../config/schema.js";
import { getOwnProperty, isEmpty } from "../../json/values.js";
import type { LockState } from "../../model/lock-state.js";
import type { Binding, Step } from "../../model/tool.js";
import { isMainStep, listArgumentPaths } from "../../plan/steps.js";
import type { Action } from "../analysis/action.js";
import type { Analysis } from "../analysis/index.js";
import { EMPTY_BINDING, isEmptyBinding } from "../arguments/argument.js";
import { createLockedCandidate } from "../build-candidates.js";
import type { NamedCandidate } from "../candidate.js";
import { LockedTools } from "../lock/locked-tools.js";

interface FixedInput {
  path: string[];
  binding: Binding;
}

/**
 * Applies configured `value` and `hide` overrides to every other step that calls the operation: lookups, `include`
 * steps, child creation steps and workflow steps.
 */
export function propagateFixedInputs(
  tools: NamedCandidate[],
  sources: Analysis[],
  config: CurationConfig,
  lockState: LockState,
): NamedCandidate[] {
  const resolversBySource = new Map(
    sources.map((source) => [source.catalog.name, createInputResolver(source, tools, config, lockState)]),
  );
  return tools.map((tool) => {
    const { candidate } = tool;
    const { source, isWorkflow = false } = candidate;
    const steps = candidate.steps.map((step) => {
      if (isMainStep(step) && !isWorkflow) return step;
      const resolveInputs = resolversBySource.get(step.source ?? source.catalog.name);
      const inputs = resolveInputs?.(step.operation, !isWorkflow) ?? [];
      return inputs.reduce((boundStep, input) => applyFixedInput(boundStep, input, isWorkflow), step);
    });
    return { ...tool, candidate: { ...candidate, steps } };
  });
}

function createInputResolver(
  source: Analysis,
  tools: NamedCandidate[],
  config: CurationConfig,
  lockState: LockState,
): (operation: string, shouldUseToolConfig: boolean) => FixedInput[] {
  const sourceOverrides = getOwnProperty(config.sources, source.catalog.name)?.arguments;
  const toolOverrides = new Map<Action, Record<string, ArgumentConfig>>();
  for (const { candidate, config: toolConfig } of tools)
    if (candidate.source === source && toolConfig.arguments)
      for (const action of candidate.actions) toolOverrides.set(action, toolConfig.arguments);
  if (isEmpty(sourceOverrides) && toolOverrides.size === 0) return () => [];
  const lockedTools = new LockedTools(lockState, source);
  return (operation, shouldUseToolConfig) => {
    const action = lockedTools.getAction({ operation }) as Action;
    const { args, steps } = createLockedCandidate(action, source, lockedTools);
    return listArgumentPaths({ fields: (steps[0] as Step).input }).flatMap(([name, path]) => {
      // An identifier that is fixed for one tool selects that tool's record, so it does not propagate to other tools.
      const isIdentifier = args.some((argument) => argument.name === name && argument.role === "identifier");
      const override: ArgumentConfig | undefined =
        (shouldUseToolConfig && !isIdentifier ? getOwnProperty(toolOverrides.get(action), name) : undefined) ??
        getOwnProperty(sourceOverrides, name);
      if (override?.value !== undefined) return [{ path, binding: { value: override.value } }];
      return override?.hide ? [{ path, binding: EMPTY_BINDING }] : [];
    });
  };
}

/** If `isWorkflowStep`, an explicit value in the step takes precedence over `binding`. */
function applyFixedInput(step: Step, { path, binding }: FixedInput, isWorkflowStep: boolean): Step {
  const setBinding = (target: Binding | undefined, [key, ...remainingPath]: string[]): Binding => {
    if (key === undefined) return isWorkflowStep && target !== undefined && !isEmptyBinding(target) ? target : binding;
    // An argument that holds the whole object still supplies every field except `key`.
    const parent = typeof target === "string" ? { fields: {}, rest: target } : (target ?? { fields: {} });
    if (!("fields" in parent)) return parent;
    const field = setBinding(getOwnProperty(parent.fields, key), remainingPath);
    return { ...parent, fields: { ...parent.fields, [key]: field } };
  };
  const { fields } = setBinding({ fields: step.input }, path) as { fields: Step["input"] };
  return { ...step, input: fields };
}
