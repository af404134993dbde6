import { BODY_INPUT_KEY } from "../../http/body.js";
import { getOwnProperty, getValueAtPath, type JsonObject, omitUndefined } from "../../json/values.js";
import type { PlannedOperation } from "../../model/plan.js";
import type { Definitions } from "../../model/schema.js";
import type { Binding, Step } from "../../model/tool.js";
import { getInputUsage } from "../../plan/input-usage.js";
import { findIfMatchInput, getRequestFormat } from "../../plan/operations.js";
import { listBoundArguments, listBoundSteps } from "../../plan/steps.js";
import type { OperationInputs } from "../backend.js";
import type { Caller } from "../caller.js";
import { ToolError } from "../errors.js";
import { type ArgumentIssue, createValidationError } from "./argument-error.js";
import { evaluateBinding, findBindingAtPath, type StepResults, type ToolArguments } from "./bindings.js";
import type { ValidationIssue } from "./coerce.js";
import { assertClaimValues, injectInputs } from "./injected-inputs.js";
import { isIssueIgnored, LENIENT_VALIDATION_HINT, shouldSuggestLenient } from "./relaxed-validation.js";
import { findSecretFlags } from "./secret-flags.js";
import { findSchemaAtPath, validateValue } from "./validate.js";

interface StepScope {
  operation: PlannedOperation;
  definitions: Definitions;
  args: ToolArguments;
  caller?: Caller;
  results: StepResults;
  /** The steps that have not run yet. Inputs bound to their results cannot be validated. */
  pendingStepIds: ReadonlySet<string>;
}

/** Binds and validates the inputs of `step`. Each issue is reported under the name of the argument that caused it. */
export function buildStepInputs(step: Step, scope: StepScope): OperationInputs {
  const { operation, definitions, args, caller, results, pendingStepIds } = scope;
  const rootBinding: Binding = { fields: step.input, always: true };
  const boundInputs = evaluateBinding(rootBinding, args, results) as OperationInputs;
  const { value, issues } = validateInputs(injectInputs(boundInputs, operation, caller), operation, definitions);
  // Paging inputs are set and validated later.
  const reportableIssues = issues.filter(
    ({ path, keyword }) =>
      !(keyword === "required" && isFilledByMerge(step, operation, path)) &&
      !isMemberRemoval(step, value, path) &&
      !findPagingControl(operation, path) &&
      !listBoundSteps(findBindingAtPath(rootBinding, path).binding).some((id) => pendingStepIds.has(id)),
  );
  if (reportableIssues.length === 0) return value;
  const argumentIssues = reportableIssues.map(({ path, message }): ArgumentIssue => {
    const { binding, remainingPath } = findBindingAtPath(rootBinding, path);
    const names = listBoundArguments(binding);
    const [stepId] = listBoundSteps(binding);
    if (stepId !== undefined && results.has(stepId) && names.every((name) => getOwnProperty(args, name) === undefined))
      throw new ToolError(`Step "${stepId}" returned an invalid value: ${path.join(".")} ${message}.`);
    const prefix = typeof binding === "object" && "fields" in binding ? [] : [names.join(" or ") || path.join(".")];
    const argument = [...prefix, ...remainingPath].join(".");
    const schema =
      findSchemaAtPath(operation.input, path, definitions) ??
      findSchemaAtPath(operation.input, path.slice(0, -1), definitions);
    return { argument, message, expected: schema, usage: getInputUsage(operation, path) };
  });
  const canRelax = reportableIssues.every((issue) => shouldSuggestLenient(issue, operation, definitions));
  throw createValidationError(argumentIssues, definitions, canRelax ? LENIENT_VALIDATION_HINT : "");
}

/** Injects the caller's claims and validates the inputs of a direct call. Issues are reported by input path. */
export function prepareInputs(
  rawInputs: OperationInputs,
  operation: PlannedOperation,
  definitions: Definitions,
  caller: Caller | undefined,
): OperationInputs {
  const { value: inputs, issues } = validateInputs(injectInputs(rawInputs, operation, caller), operation, definitions);
  if (issues.length > 0)
    throw createValidationError(issues.map(({ path, message }) => ({ argument: path.join("."), message })));
  assertClaimValues(inputs, operation, caller);
  return inputs;
}

export function validateInputs(
  rawInputs: OperationInputs,
  operation: PlannedOperation,
  definitions: Definitions,
): { value: OperationInputs; issues: ValidationIssue[] } {
  const inputs = { ...rawInputs };
  // Clients that must send every argument use null for an omitted value. Outside a body, null has no other meaning.
  const request = getRequestFormat(operation.binding);
  for (const key in request ? request.parameters : rawInputs) if (inputs[key] === null) inputs[key] = undefined;
  const { value, issues } = validateValue(omitUndefined(inputs), operation.input, definitions);
  const enforcedIssues = issues.filter((issue) => !isIssueIgnored(issue, operation, value));
  return { value, issues: [...findSecretFlags(value, operation), ...enforcedIssues] };
}

/** Returns the paging control that sets the input at `path`, if any. */
export function findPagingControl({ list }: PlannedOperation, path: string[]): "limit" | "cursor" | undefined {
  const matchesPath = (controlPath?: string[]): boolean => controlPath?.join("\n") === path.join("\n");
  return matchesPath(list?.paging?.size) ? "limit" : matchesPath(list?.paging?.position) ? "cursor" : undefined;
}

/** The stored record supplies the remaining body fields, and its ETag supplies the `If-Match` header. */
function isFilledByMerge({ merge }: Step, operation: PlannedOperation, [key, ...nestedPath]: string[]): boolean {
  if (merge?.keeps !== "all") return false;
  const isRecordKey = Object.values(merge.input).some((path) => path.join() === [key, ...nestedPath].join());
  const isInArray = nestedPath.some((segment) => /^\d+$/.test(segment));
  return key === BODY_INPUT_KEY ? !isRecordKey && !isInArray : key === findIfMatchInput(operation);
}

/** In a merge, null inside an object removes that member, regardless of its type. */
function isMemberRemoval({ merge }: Step, inputs: OperationInputs, path: string[]): boolean {
  const isNested = path[0] === BODY_INPUT_KEY && path.length > 2 + (merge?.path?.length ?? 0);
  return merge?.keeps === "all" && isNested && getValueAtPath(inputs as JsonObject, path) === null;
}
