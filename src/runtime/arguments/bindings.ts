import {
  getOwnProperty,
  getValueAtPath,
  isEmpty,
  isObject,
  type Json,
  mapValues,
  omitUndefined,
} from "../../json/values.js";
import type { Binding } from "../../model/tool.js";
import type { OperationResponse } from "../backend.js";
import { createArgumentError } from "./argument-error.js";
import { parseJsonText } from "./coerce.js";

export type ToolArguments = Record<string, unknown>;

/** The result of each completed step. Skipped and pending steps are absent. */
export type StepResults = ReadonlyMap<string, { value?: Json; response?: OperationResponse }>;

/** Clients that must send every argument use null for an omitted value. */
export function isProvided(args: ToolArguments, name: string): boolean {
  return (getOwnProperty(args, name) ?? null) !== null;
}

export function evaluateBinding(binding: Binding, args: ToolArguments, stepResults: StepResults): unknown {
  if (typeof binding === "string") return getOwnProperty(args, binding);
  if ("value" in binding) return binding.value;
  if ("location" in binding) {
    const location = String(stepResults.get(binding.step)?.response?.metadata?.location ?? "");
    const [, parentSegment, id] = /(?:^|([^/]*)\/)([\w.~-]+)\/?(?:\?.*)?$/.exec(location) ?? [];
    return binding.location === true || binding.location === parentSegment ? id : undefined;
  }
  if ("step" in binding) return getValueAtPath(stepResults.get(binding.step)?.value, binding.path);
  if ("base64" in binding) {
    if (!isProvided(args, binding.base64)) return undefined;
    const text = args[binding.base64];
    return Buffer.from(typeof text === "string" ? text : JSON.stringify(text)).toString("base64");
  }
  const evaluateChild = (childBinding: Binding): unknown => evaluateBinding(childBinding, args, stepResults);
  if ("first" in binding) return binding.first.map(evaluateChild).find((value) => (value ?? null) !== null);
  if ("items" in binding) return binding.items.map(evaluateChild).filter((value) => value !== undefined);
  if ("join" in binding) {
    const segments = binding.join.map(evaluateChild);
    if (segments.includes(undefined)) return undefined;
    return segments.map((segment) => (isObject(segment) ? JSON.stringify(segment) : segment)).join("");
  }
  const additionalFields = binding.rest === undefined ? undefined : coerceToObject(getOwnProperty(args, binding.rest));
  const boundFields = omitUndefined(mapValues(binding.fields, evaluateChild));
  for (const name of Object.keys(additionalFields ?? {})) {
    const fieldBinding = getOwnProperty(binding.fields, name);
    // mcpgen.yaml may fix or hide a field, so `additionalFields` can supply only a field whose argument was omitted.
    if (fieldBinding !== undefined && (typeof fieldBinding !== "string" || Object.hasOwn(boundFields, name)))
      throw createArgumentError(
        `${binding.rest}.${name}`,
        "is not allowed: the field has a dedicated argument or a configured value",
      );
  }
  const mergedFields = omitUndefined({ ...additionalFields, ...boundFields });
  return binding.always || !isEmpty(mergedFields) ? mergedFields : undefined;
}

export function coerceToObject(value: unknown): ToolArguments | undefined {
  const parsedValue = typeof value === "string" ? parseJsonText(value) : value;
  return isObject(parsedValue) ? parsedValue : undefined;
}

/** Returns the binding for `path` in an operation's inputs, and the remaining path within that binding. */
export function findBindingAtPath(root: Binding, path: string[]): { binding: Binding; remainingPath: string[] } {
  const [key, ...nestedPath] = path;
  if (key === undefined || typeof root === "string" || !("fields" in root))
    return { binding: root, remainingPath: path };
  const field = getOwnProperty(root.fields, key);
  return field === undefined
    ? { binding: root.rest ?? root, remainingPath: path }
    : findBindingAtPath(field, nestedPath);
}
