import { deduplicate } from "../json/values.js";
import type { Binding, Step, Tool } from "../model/tool.js";

/** Whether `step` performs the tool's primary operation, as opposed to an `include` or a name lookup. */
export function isMainStep(step: Step): boolean {
  return step.include === undefined && step.match === undefined;
}

/** Returns `binding` and all its descendants. */
export function flattenBindings(binding: Binding): Binding[] {
  if (typeof binding === "string" || "value" in binding || "step" in binding) return [binding];
  if ("base64" in binding) return [binding, binding.base64];
  if ("fields" in binding)
    return [binding, ...Object.values(binding.fields).flatMap(flattenBindings)].concat(binding.rest || []);
  const childBindings = "first" in binding ? binding.first : "join" in binding ? binding.join : binding.items;
  return [binding, ...childBindings.flatMap(flattenBindings)];
}

export function listBoundArguments(binding: Binding): string[] {
  return flattenBindings(binding).filter((child) => typeof child === "string");
}

export function listBoundSteps(binding: Binding): string[] {
  return flattenBindings(binding).flatMap((child) => (typeof child === "object" && "step" in child ? child.step : []));
}

/** Returns the arguments referenced by the step's `input`, `match` and `criteria`. */
export function listStepArguments(step: Step): string[] {
  const criteriaBindings = step.criteria?.flatMap(({ values = {} }) => Object.values(values)) ?? [];
  const argumentNames = listBoundArguments({ items: [{ fields: step.input }, ...criteriaBindings] });
  return deduplicate(step.match ? [...argumentNames, step.match.argument] : argumentNames);
}

export function listStepDependencies(step: Step): string[] {
  return deduplicate([...listBoundSteps({ fields: step.input }), ...(step.after ?? [])]);
}

export function hasJsonPathCriteria({ steps }: Pick<Tool, "steps">): boolean {
  return steps.some(({ criteria }) => criteria?.some(({ type }) => type === "jsonpath"));
}

export function listToolOperations({ steps }: Pick<Tool, "steps">): string[] {
  return deduplicate(steps.map((step) => step.operation));
}

/** Returns each argument in `binding` with the input path that it is bound to. */
export function listArgumentPaths(binding: Binding, path: string[] = []): [argument: string, path: string[]][] {
  if (typeof binding === "string") return [[binding, path]];
  if ("first" in binding) return binding.first.flatMap((option) => listArgumentPaths(option, path));
  if (!("fields" in binding)) return [];
  return Object.entries(binding.fields).flatMap(([key, member]) => listArgumentPaths(member, [...path, key]));
}

/** Returns false for the binding of a hidden argument, whose `first` list is empty. */
export function canHaveValue(binding: Binding | undefined): binding is Binding {
  return typeof binding === "object" && "first" in binding ? binding.first.some(canHaveValue) : binding !== undefined;
}
