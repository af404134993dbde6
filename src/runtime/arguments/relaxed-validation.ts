import { getOwnProperty, getValueAtPath, isObject, type JsonObject } from "../../json/values.js";
import type { PlannedOperation } from "../../model/plan.js";
import type { Definitions } from "../../model/schema.js";
import { getInputUsage } from "../../plan/input-usage.js";
import { canValidateLeniently } from "../../plan/lenient-inputs.js";
import { getRequestFormat } from "../../plan/operations.js";
import type { OperationInputs } from "../backend.js";
import type { ValidationIssue } from "./coerce.js";

export const LENIENT_VALIDATION_HINT =
  "If the API accepts this, the spec is inaccurate: the user can set `validation: lenient` for the operation in mcpgen.yaml.";

/** Whether `issue` is ignored, either under `validation: lenient` or as a missing field in a partial update. */
export function isIssueIgnored(issue: ValidationIssue, operation: PlannedOperation, inputs: OperationInputs): boolean {
  const { path, keyword } = issue;
  const { isLenient, isPartial } = getInputUsage(operation, path);
  const getValueAtDepth = (depth: number): unknown => getValueAtPath(inputs as JsonObject, path.slice(0, depth));
  if (isLenient && isRelaxable(issue, operation, getValueAtDepth(path.length))) return true;
  // A partial update replaces an array entirely, so `required` still applies to its items.
  const hasOnlyObjectAncestors = (): boolean => path.slice(1).every((_, index) => isObject(getValueAtDepth(index + 1)));
  return isPartial === true && keyword === "required" && path.length > 1 && hasOnlyObjectAncestors();
}

/** Whether `issue` violates a constraint that specs often get wrong and that `validation: lenient` would ignore. */
export function shouldSuggestLenient(
  issue: ValidationIssue,
  operation: PlannedOperation,
  definitions: Definitions,
): boolean {
  const { binding, input } = operation;
  const request = getRequestFormat(binding);
  const [key = ""] = issue.path;
  const schema = getOwnProperty(input.properties, key);
  if (!request || !schema || /^(type|required|anyOf)$/.test(issue.keyword ?? "")) return false;
  return (
    isRelaxable(issue, operation, "") &&
    getInputUsage({ binding, lenientInputs: [key] }, issue.path).isLenient === true &&
    canValidateLeniently(request, { key, schema, required: input.required?.includes(key) ?? false }, definitions)
  );
}

function isRelaxable({ path, keyword }: ValidationIssue, operation: PlannedOperation, value: unknown): boolean {
  const { binding, injectedInputs } = operation;
  // A value that fails coercion cannot be encoded, and `not` prevents a path value from matching another operation.
  if (keyword === undefined || keyword === "not") return false;
  const parameter = getOwnProperty(binding.parameters, path[0] ?? "");
  if (parameter?.in === "path") return typeof value === "string" || typeof value === "number";
  if (!/^(type|anyOf)$/.test(keyword) || parameter) return true;
  // A form body must be an object, and a value of another type would bypass the fields bound to the caller's claims.
  return !injectedInputs?.claims && !injectedInputs?.bound && (path.length > 1 || binding.body?.format === "json");
}
