import type { Workflow, WorkflowStep } from "../../config/schema.js";
import { ConfigError } from "../../errors/input-error.js";
import { getOwnProperty, isJsonObject, type Json, mapValues, omitIfEmpty, omitUndefined } from "../../json/values.js";
import type { Binding, Step } from "../../model/tool.js";
import { getStrongestEffect } from "../../plan/access.js";
import { listStepArguments } from "../../plan/steps.js";
import { type Argument, EMPTY_BINDING, isEmptyBinding, rebindStep, removeEmptyInputs } from "../arguments/argument.js";
import type { ToolCandidate } from "../candidate.js";
import { assertValidArgumentName } from "./argument-overrides.js";
import { assertKnownName, type ConfigPath } from "./selection.js";

const EXPRESSION_PATTERN = /\$(?:inputs|steps)\.[\w.-]+/;
const EMBEDDED_EXPRESSION_PATTERN = new RegExp(`\\{(${EXPRESSION_PATTERN.source})\\}`);

interface ExpressionScope {
  inputs: string[];
  steps: string[];
}

/** Builds one tool that runs the steps of `workflow` sequentially. */
export function createWorkflowCandidate(
  name: string,
  workflow: Workflow,
  createMember: (step: WorkflowStep, path: ConfigPath) => ToolCandidate,
): ToolCandidate {
  const path = ["workflows", name];
  const args = Object.entries(workflow.arguments ?? {}).map(([key, { required = false, ...schema }]): Argument => {
    assertValidArgumentName(key, [...path, "arguments", key]);
    return { name: key, schema, required, role: "field" };
  });
  const scope: ExpressionScope = { inputs: args.map((argument) => argument.name), steps: [] };
  const members: ToolCandidate[] = [];
  // The API has no default for a workflow argument, so the binding applies it.
  const bindWithDefault = (argument: string): Binding => {
    const value = getOwnProperty(workflow.arguments, argument)?.default;
    return value === undefined ? argument : { first: [argument, { value }] };
  };
  const steps = workflow.steps.map((stepConfig, index): Step => {
    const stepPath = [...path, "steps", index];
    const member = createMember(stepConfig, stepPath);
    const id = stepConfig.id ?? `step${index + 1}`;
    if (scope.steps.includes(id)) throw new ConfigError([...stepPath, "id"], `Duplicate step id ${id}.`);
    const values = mapValues(stepConfig.with ?? {}, (value, key) =>
      parseBinding(value, scope, [...stepPath, "with", key]),
    );
    const step: Step = { ...bindStepInputs(member, values, stepPath), id, after: omitIfEmpty([...scope.steps]) };
    if (stepConfig.if !== undefined) {
      const argument = stepConfig.if.replace(/^\$inputs\./, "");
      assertKnownName(argument, scope.inputs, "argument", [...stepPath, "if"]);
      step.when = { given: [argument] };
    }
    members.push(member);
    scope.steps.push(id);
    // A criterion may reference the outputs of its own step.
    const parseOperand = (value: Json): Binding => parseBinding(value, scope, stepPath);
    const criteria = stepConfig.criteria?.map(({ values: operands, ...criterion }) =>
      omitUndefined({ ...criterion, values: operands && mapValues(operands, parseOperand) }),
    );
    return rebindStep(omitUndefined({ ...step, criteria }), bindWithDefault);
  });
  const lastMember = members.at(-1);
  if (!lastMember) throw new ConfigError([...path, "steps"], "A workflow requires at least one step.");
  if (members.some(({ source }) => source !== lastMember.source)) {
    for (const [index, { source, effect }] of members.entries()) {
      const sourceName = source === lastMember.source ? undefined : source.catalog.name;
      Object.assign(steps[index] as Step, omitUndefined({ source: sourceName, effect }));
    }
  }
  const usedNames = steps.flatMap(listStepArguments);
  return {
    ...lastMember,
    name,
    steps,
    args: args.map((argument) => (usedNames.includes(argument.name) ? argument : { ...argument, role: "dispatch" })),
    actions: [lastMember.actions[0], ...members.slice(0, -1).map(({ actions }) => actions[0])],
    wrapperNames: [],
    effect: getStrongestEffect(members.map(({ effect }) => effect)),
    descriptionOverrides:
      typeof workflow.description === "string" ? { does: workflow.description } : workflow.description,
    output: workflow.output === undefined ? undefined : parseBinding(workflow.output, scope, [...path, "output"]),
    isWorkflow: true,
  };
}

/** A key of `values` is an argument name or an operation input name. `body` binds the entire request body. */
function bindStepInputs(member: ToolCandidate, values: Record<string, Binding>, stepPath: ConfigPath): Step {
  const { inputs } = member.actions[0].operation;
  const isFlattenedField = (name: string): boolean =>
    member.args.some((argument) => argument.name === name && argument.role === "field") &&
    !(typeof values[name] === "object" && "fields" in values[name] && inputs.some(({ key }) => key === name));
  const findInput = (name: string) =>
    isFlattenedField(name)
      ? undefined
      : (inputs.find(({ key }) => key === name) ?? inputs.find((input) => input.name === name));
  const names = [...member.args.map(({ name }) => name), ...inputs.map(({ key }) => key)];
  const directBindings = Object.entries(values).flatMap(([name, binding]) => {
    const input = findInput(name);
    if (!input) assertKnownName(name, names, "input", [...stepPath, "with", name]);
    return input ? [[input.key, binding] as const] : [];
  });
  const step = rebindStep(member.steps[0] as Step, (name) =>
    Object.hasOwn(values, name) && !findInput(name) ? (values[name] as Binding) : EMPTY_BINDING,
  );
  const input = { ...step.input, ...Object.fromEntries(directBindings) };
  const missingInput = inputs.find(
    ({ key, required }) => required && isEmptyBinding(input[key]) && !member.filledInputKeys?.includes(key),
  );
  if (missingInput && !member.actions[0].paging?.required)
    throw new ConfigError(stepPath, `Missing required input ${missingInput.key} under "with".`);
  return removeEmptyInputs({ ...step, input });
}

function parseBinding(value: Json, scope: ExpressionScope, path: ConfigPath): Binding {
  if (Array.isArray(value)) return { items: value.map((item, index) => parseBinding(item, scope, [...path, index])) };
  if (isJsonObject(value))
    return { fields: mapValues(value, (member, key) => parseBinding(member, scope, [...path, key])), always: true };
  if (typeof value !== "string") return { value };
  if (EXPRESSION_PATTERN.exec(value)?.[0] === value) return parseExpression(value, scope, path);
  const segments = value.split(EMBEDDED_EXPRESSION_PATTERN);
  if (segments.length === 1) return { value };
  // Segments at odd indexes are expressions.
  const bindings = segments.flatMap((segment, index) => {
    if (index % 2 === 1) return parseExpression(segment, scope, path);
    return segment === "" ? [] : { value: segment };
  });
  return { join: bindings };
}

function parseExpression(expression: string, scope: ExpressionScope, path: ConfigPath): Binding {
  const [kind, name = "", ...fields] = expression.split(".");
  if (kind === "$steps") {
    assertKnownName(name, scope.steps, "earlier step", path);
    return { step: name, path: fields };
  }
  if (fields.length > 0) {
    const reason = "nested argument fields cannot be referenced. Declare the field as a separate argument";
    throw new ConfigError(path, `Unsupported expression ${expression}: ${reason}.`);
  }
  assertKnownName(name, scope.inputs, "argument", path);
  return name;
}
