import type { ArgumentConfig } from "../../config/schema.js";
import { ConfigError } from "../../errors/input-error.js";
import { isEmpty, type Json, omitIfEmpty, omitUndefined } from "../../json/values.js";
import type { Definitions, Schema } from "../../model/schema.js";
import type { Condition, Step } from "../../model/tool.js";
import { listStepArguments } from "../../plan/steps.js";
import { getSchemaVariants } from "../../schema/variants.js";
import { formatSuggestion } from "../../text/suggestion.js";
import type { Action } from "../analysis/action.js";
import { EMPTY_BINDING, hasArgument, rebindStep, renameArguments } from "../arguments/argument.js";
import { convertToPortableName, getTextInputPath } from "../arguments/input-mapping.js";
import type { ToolCandidate } from "../candidate.js";
import type { ConfigPath } from "./selection.js";

/** Applies the configured `value`, `hide`, `description` and `name` of each argument in `overrides`. */
export function applyArgumentOverrides(
  originalCandidate: ToolCandidate,
  overrides: Record<string, ArgumentConfig>,
  path: ConfigPath,
): ToolCandidate {
  if (isEmpty(overrides)) return originalCandidate;
  let candidate = originalCandidate;
  const newNames = new Map<string, string>();
  for (const [name, { value, hide: isHidden, description, name: newName }] of Object.entries(overrides)) {
    const createError = (message: string): ConfigError => new ConfigError([...path, name], message);
    const names = candidate.args.map((argument) => argument.name);
    const index = names.indexOf(name);
    const argument = candidate.args[index];
    if (!argument && hasArgument(originalCandidate, name)) continue;
    if (!argument) throw createError(`Unknown argument "${name}".${formatSuggestion(name, names)}`);
    if (value !== undefined || isHidden) {
      if (value === undefined && argument.required)
        throw createError(`Cannot hide the required argument ${name}. Set "value" instead.`);
      if (value !== undefined && !canAcceptValue(argument.schema, value, candidate.source.catalog.definitions)) {
        const hint = shouldQuoteAsString(value) ? " Quote the value if it is a string." : "";
        throw createError(`Invalid value for ${name}: ${JSON.stringify(value)}.${hint}`);
      }
      // Also remove the plain-text alternative, which would bypass the fixed value.
      const textArgument = candidate.args.find(({ inputPath }) => inputPath === getTextInputPath(argument));
      if (textArgument) candidate = fixArgumentValue(candidate, textArgument.name, undefined);
      candidate = fixArgumentValue(candidate, name, value);
      continue;
    }
    if (description !== undefined) {
      const args = candidate.args.with(index, { ...argument, note: description, isDescriptionOverridden: true });
      candidate = { ...candidate, args };
    }
    if (newName === undefined || newName === name) continue;
    assertValidArgumentName(newName, [...path, name]);
    if ([...names, ...newNames.values()].includes(newName)) throw createError(`Duplicate argument name ${newName}.`);
    newNames.set(name, newName);
  }
  return renameArguments(candidate, newNames);
}

export function assertValidArgumentName(name: string, path: ConfigPath): void {
  if (convertToPortableName(name) !== name)
    throw new ConfigError(path, `Invalid argument name "${name}": expected only letters, digits and underscores.`);
}

/** Removes the argument `name`, whose value the server supplies. Step conditions treat it as present. */
export function removeArgument(candidate: ToolCandidate, name: string): ToolCandidate {
  return fixArgumentValue(candidate, name, undefined, true);
}

/** Binds the argument `name` to `value` or omits it, then removes unreachable steps and unused arguments. */
function fixArgumentValue(
  candidate: ToolCandidate,
  name: string,
  value: Json | undefined,
  isPresent = value !== undefined,
): ToolCandidate {
  const steps = candidate.steps.flatMap((step): Step[] => {
    const condition = step.when && simplifyCondition(step.when, name, value, isPresent);
    if (condition === false) return [];
    const binding = value === undefined ? EMPTY_BINDING : { value };
    const { when: _, ...boundStep } = rebindStep(step, (argument) => (argument === name ? binding : argument));
    return [isEmpty(condition) ? boundStep : { ...boundStep, when: condition }];
  });
  const usedNames = new Set(steps.flatMap((step) => [...listStepArguments(step), ...listConditionNames(step.when)]));
  const isStillCalled = ({ operation }: Action): boolean => steps.some((step) => step.operation === operation.id);
  const isDispatch = candidate.steps.some((step) => listConditionNames(step.when).includes(name));
  const [primaryAction = candidate.actions[0], ...otherActions] = candidate.actions.filter(isStillCalled);
  return {
    ...candidate,
    steps,
    actions: [primaryAction, ...otherActions],
    includedActions: candidate.includedActions.filter(isStillCalled),
    args: candidate.args.filter((argument) => argument.name !== name && usedNames.has(argument.name)),
    // A pattern's description may list variants that were removed.
    descriptionOverrides: candidate.name === undefined && isDispatch ? undefined : candidate.descriptionOverrides,
  };
}

function listConditionNames(condition: Condition = {}): string[] {
  return [condition.given ?? [], condition.either ?? [], condition.chosen?.argument ?? []].flat();
}

/** Partially evaluates a condition for the argument `name`. Returns false if the condition is unsatisfiable. */
function simplifyCondition(
  condition: Condition,
  name: string,
  value: Json | undefined,
  isPresent: boolean,
): Condition | false {
  const omitArgument = (names?: string[]): string[] | undefined => omitIfEmpty(names?.filter((item) => item !== name));
  const selection = condition.chosen;
  const isSelector = selection?.argument === name;
  if ((isPresent ? condition.absent : condition.given)?.includes(name)) return false;
  if (isSelector && ![value].flat().includes(selection.value)) return false;
  const alternatives = isPresent && condition.either?.includes(name) ? undefined : condition.either;
  if (alternatives?.every((alternative) => alternative === name)) return false;
  return omitUndefined({
    given: omitArgument(condition.given),
    absent: omitArgument(condition.absent),
    either: omitArgument(alternatives),
    chosen: isSelector ? undefined : selection,
  });
}

/** Returns false only if every call would be rejected: `value` is not in the enum, or is not valid for a string. */
function canAcceptValue(schema: Schema, value: Json, definitions: Definitions): boolean {
  return getSchemaVariants(schema, definitions).some(({ type, items, enum: enumValues }) => {
    if (Array.isArray(value) && items) return value.every((item) => canAcceptValue(items, item, definitions));
    if (type === "null") return value === null;
    if (type === "string" && shouldQuoteAsString(value)) return false;
    return !enumValues || enumValues.some((enumValue) => String(enumValue) === String(value));
  });
}

/** The server coerces integers to strings, but not booleans or fractional numbers. */
function shouldQuoteAsString(value: Json): boolean {
  return typeof value === "boolean" || (typeof value === "number" && !Number.isInteger(value));
}
