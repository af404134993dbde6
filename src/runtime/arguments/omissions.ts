import { BODY_INPUT_KEY } from "../../http/body.js";
import { getOwnProperty, isEmpty, isObject } from "../../json/values.js";
import { formatTruncatedList } from "../../language/words.js";
import type { PlannedOperation } from "../../model/plan.js";
import type { Binding, Step } from "../../model/tool.js";
import { getRequestFormat } from "../../plan/operations.js";
import { flattenBindings } from "../../plan/steps.js";
import { FileArgument, type OperationInputs } from "../backend.js";
import { ToolError } from "../errors.js";
import { createArgumentError } from "./argument-error.js";
import { evaluateBinding, isProvided, type StepResults, type ToolArguments } from "./bindings.js";
import { parseJsonText } from "./coerce.js";

const MAX_LISTED_FIELDS = 10;

/**
 * Returns notes on the values that `step` received but its request omits. Throws if a write omits a query parameter,
 * since an unfiltered write could modify more records than intended.
 */
export function listOmissionNotes(
  step: Step,
  operation: PlannedOperation,
  inputs: OperationInputs,
  args: ToolArguments,
  stepResults: StepResults,
): string[] {
  const request = getRequestFormat(operation.binding);
  if (!request) return [];
  const notes: string[] = [];
  const readOnlyFields = new Set<string>();
  for (const [key, binding] of Object.entries(step.input)) {
    const sentValue = getOwnProperty(inputs, key);
    const boundValue = evaluateBinding(binding, args, stepResults);
    collectDroppedFields(boundValue, sentValue, key === BODY_INPUT_KEY ? [] : [key], readOnlyFields);
    const parameter = getOwnProperty(request.parameters, key);
    const isQuery = parameter?.in === "query";
    const isEmptyCollection = isQuery && !parameter.mediaType && typeof sentValue === "object" && isEmpty(sentValue);
    const reasons = listMissingResults(binding, [key], args, stepResults);
    if (isEmptyCollection) reasons.unshift(`${key} is empty and cannot be encoded in a query string`);
    if (reasons.length > 0 && isQuery && operation.effect !== "read")
      throw new ToolError(`${reasons[0]}. ${step.operation} was not sent, since it would run without that parameter.`);
    notes.push(...reasons.map((reason) => `${reason}, so ${step.operation} was sent without it.`));
  }
  if (readOnlyFields.size > 0)
    notes.push(`These read-only fields were not sent: ${formatTruncatedList([...readOnlyFields], MAX_LISTED_FIELDS)}.`);
  return notes;
}

/** A template has no value unless all its arguments are provided, so a partial set would be dropped silently. */
export function assertCompleteTemplates(step: Step, args: ToolArguments): void {
  for (const binding of flattenBindings({ fields: step.input })) {
    if (typeof binding === "string" || !("join" in binding)) continue;
    const argumentNames = binding.join.filter((child) => typeof child === "string");
    const providedName = argumentNames.find((name) => isProvided(args, name));
    const missingName = argumentNames.find((name) => !isProvided(args, name));
    if (providedName !== undefined && missingName !== undefined)
      throw createArgumentError(missingName, `is required with ${providedName}`);
  }
}

function collectDroppedFields(boundValue: unknown, sentValue: unknown, path: string[], fieldPaths: Set<string>): void {
  if (typeof sentValue !== "object" || sentValue === null || sentValue instanceof FileArgument) return;
  const providedValue = typeof boundValue === "string" ? parseJsonText(boundValue) : boundValue;
  if (Array.isArray(providedValue) && Array.isArray(sentValue))
    for (const [index, item] of providedValue.entries()) collectDroppedFields(item, sentValue[index], path, fieldPaths);
  if (!isObject(providedValue) || !isObject(sentValue)) return;
  for (const [name, member] of Object.entries(providedValue)) {
    if (Object.hasOwn(sentValue, name)) collectDroppedFields(member, sentValue[name], [...path, name], fieldPaths);
    else if (member !== undefined) fieldPaths.add([...path, name].join("."));
  }
}

/** Returns a message for each input that is bound to a field missing from an earlier step's result. */
function listMissingResults(binding: Binding, path: string[], args: ToolArguments, stepResults: StepResults): string[] {
  if (typeof binding === "string") return [];
  if ("fields" in binding)
    return Object.entries(binding.fields).flatMap(([name, member]) =>
      listMissingResults(member, [...path, name], args, stepResults),
    );
  const children = "join" in binding ? binding.join : "items" in binding ? binding.items : [binding];
  return children.flatMap((child) => {
    if (typeof child === "string" || !("path" in child) || !stepResults.has(child.step)) return [];
    const value = evaluateBinding(child, args, stepResults);
    // A parameter cannot be null.
    const isMissing = value === undefined || (value === null && path[0] !== BODY_INPUT_KEY);
    return isMissing ? [`Step "${child.step}" returned no value for ${path.join(".")}`] : [];
  });
}
