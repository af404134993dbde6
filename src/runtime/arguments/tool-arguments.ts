import { memoizeByObject } from "../../cache/memoize.js";
import { deduplicate, getOwnProperty } from "../../json/values.js";
import type { Definitions, ObjectSchema } from "../../model/schema.js";
import type { Condition, Step, Tool } from "../../model/tool.js";
import { flattenBindings, isMainStep, listStepArguments } from "../../plan/steps.js";
import { findClosestName } from "../../text/suggestion.js";
import { type ArgumentIssue, createArgumentError, createValidationError } from "./argument-error.js";
import { coerceToObject, isProvided, type ToolArguments } from "./bindings.js";
import { findSchemaAtPath, validateValue } from "./validate.js";

interface ArgumentLayout {
  /** The arguments that each step sends. They are validated against the operation's exact schema. */
  argumentsByStep: Map<Step, string[]>;
  acceptedNames: Set<string>;
  /** The arguments that select steps or shape the result. They are validated against the tool's input schema. */
  controlNames: string[];
  restNames: string[];
}

const NO_DEFINITIONS: Definitions = {};
const NO_ARGUMENTS_LABEL = "none of these arguments";

const getArgumentLayout = memoizeByObject(({ steps, inputSchema, controls = {} }: Tool): ArgumentLayout => {
  const argumentsByStep = new Map(steps.map((step) => [step, listStepArguments(step)]));
  const boundNames = new Set([...argumentsByStep.values()].flat());
  const declaredNames = Object.keys(inputSchema.properties);
  const restNames = steps
    .flatMap((step) => flattenBindings({ fields: step.input }))
    .flatMap((binding) => (typeof binding === "object" && "fields" in binding && binding.rest) || []);
  return {
    argumentsByStep,
    acceptedNames: new Set([...declaredNames, ...boundNames]),
    controlNames: declaredNames.filter((name) => !boundNames.has(name) || Object.values(controls).includes(name)),
    restNames: deduplicate(restNames),
  };
});

/** Validates `rawArguments` at the tool level, and selects the steps to run. */
export function selectSteps(tool: Tool, rawArguments: ToolArguments): { args: ToolArguments; steps: Step[] } {
  const { argumentsByStep, acceptedNames, controlNames, restNames } = getArgumentLayout(tool);
  const { properties, required: requiredNames = [] } = tool.inputSchema;
  const args = flattenSpreadArguments(tool, rawArguments, acceptedNames);
  const issues = findUnknownArguments(args, acceptedNames, tool.inputSchema);
  for (const argument of requiredNames)
    if (getOwnProperty(args, argument) === undefined)
      issues.push({ argument, message: "is required", expected: getOwnProperty(properties, argument) });
  for (const argument of restNames)
    if (isProvided(args, argument) && !coerceToObject(args[argument]))
      issues.push({ argument, message: "must be an object" });
  for (const name of controlNames) {
    const schema = getOwnProperty(properties, name);
    if (!isProvided(args, name) || !schema) continue;
    const validation = validateValue(args[name], schema, NO_DEFINITIONS);
    args[name] = validation.value;
    issues.push(...validation.issues.map(({ message }) => ({ argument: name, message, expected: schema })));
  }
  if (issues.length > 0) throw createValidationError(issues);

  const steps = tool.steps.filter((step) => matchesCondition(step.when, args));
  if (!steps.some(isMainStep)) throw createArgumentError("", `must have ${describeValidCombinations(tool)}`);
  const usedNames = new Set([...controlNames, ...steps.flatMap((step) => argumentsByStep.get(step) ?? [])]);
  // Ignoring an argument would present an unfiltered result as filtered.
  const unusedNames = Object.keys(args).filter((name) => isProvided(args, name) && !usedNames.has(name));
  if (unusedNames.length > 0) throw createValidationError(unusedNames.map((name) => createUnusedIssue(name, tool)));
  return { args, steps };
}

/** Validates `args` for a tool whose input schema is exact. */
export function validateArguments(args: ToolArguments, schema: ObjectSchema): ToolArguments {
  const declaredNames = new Set(Object.keys(schema.properties));
  const issues = schema.additionalProperties ? [] : findUnknownArguments(args, declaredNames, schema);
  const validation = validateValue(args, schema, NO_DEFINITIONS);
  for (const { path, message } of validation.issues)
    issues.push({ argument: path.join("."), message, expected: findSchemaAtPath(schema, path, NO_DEFINITIONS) });
  if (issues.length > 0) throw createValidationError(issues);
  return validation.value;
}

function flattenSpreadArguments(tool: Tool, rawArguments: ToolArguments, acceptedNames: Set<string>): ToolArguments {
  let args = { ...rawArguments };
  for (const name of tool.spread ?? []) {
    if (!Object.hasOwn(args, name)) continue;
    const { [name]: value, ...otherArguments } = args;
    const members = value === null ? {} : coerceToObject(value);
    if (!members) throw createArgumentError(name, acceptedNames.has(name) ? "must be an object" : "is not an argument");
    args = { ...members, ...otherArguments };
  }
  return args;
}

function findUnknownArguments(args: ToolArguments, acceptedNames: Set<string>, schema: ObjectSchema): ArgumentIssue[] {
  const unknownNames = Object.keys(args).filter((name) => !acceptedNames.has(name));
  return unknownNames.map((argument) => {
    const closestName = findClosestName(argument, acceptedNames);
    const nameList = Object.keys(schema.properties).join(", ") || "none";
    const hint = closestName ? `did you mean ${closestName}?` : `valid arguments: ${nameList}`;
    return { argument, message: `is not an argument of this tool (${hint})` };
  });
}

function matchesCondition(condition: Condition | undefined, args: ToolArguments): boolean {
  if (!condition) return true;
  const hasValue = (name: string): boolean => isProvided(args, name);
  const selector = condition.chosen;
  return (
    (condition.given?.every(hasValue) ?? true) &&
    !condition.absent?.some(hasValue) &&
    (condition.either?.some(hasValue) ?? true) &&
    (!selector || [getOwnProperty(args, selector.argument)].flat().includes(selector.value))
  );
}

function describeValidCombinations(tool: Tool): string {
  const options = tool.steps
    .filter(isMainStep)
    .flatMap((step) => step.when?.either ?? (describeCondition(step.when) || NO_ARGUMENTS_LABEL))
    .sort((a, b) => Number(a === NO_ARGUMENTS_LABEL) - Number(b === NO_ARGUMENTS_LABEL));
  return `exactly one of: ${deduplicate(options).join("; ")}`;
}

function describeCondition({ given: requiredNames = [], chosen: selector }: Condition = {}): string {
  return [...requiredNames, ...(selector ? [`${selector.argument}=${selector.value}`] : [])].join(" and ");
}

function createUnusedIssue(argument: string, tool: Tool): ArgumentIssue {
  const steps = tool.steps.filter((step) => listStepArguments(step).includes(argument));
  const conditions = steps.map(({ when: condition = {} }) => {
    const otherNames = condition.given?.filter((name) => name !== argument);
    const requirement = describeCondition({ ...condition, given: otherNames });
    return requirement ? `with ${requirement}` : `without ${condition.absent?.join(" and ")}`;
  });
  return { argument, message: `applies only ${deduplicate(conditions).join(", or ")}` };
}
