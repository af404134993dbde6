import { isEmpty, mapValues } from "../../json/values.js";
import { QUERY_NAME_PATTERN } from "../../language/input-names.js";
import type { InputHints } from "../../model/catalog.js";
import type { InputUsage } from "../../model/http.js";
import type { Definitions, Schema } from "../../model/schema.js";
import type { Binding, Condition, Step } from "../../model/tool.js";
import { sortFieldsByScore } from "../../schema/summary-fields.js";
import { getPrimaryVariant } from "../../schema/variants.js";
import type { Link } from "../analysis/links.js";

export interface Argument {
  name: string;
  /** The exact input schema, or for a dispatch argument, the listed schema. */
  schema: Schema;
  required: boolean;
  /** `dispatch` arguments select steps. `paging` arguments are accepted, but listed as `limit` and `cursor`. */
  role: "identifier" | "option" | "field" | "dispatch" | "paging";
  /** The path in the operation's inputs, such as `body.title`. */
  inputPath?: string;
  usage?: InputUsage;
  /** For an ID argument: the resource and the list operations that supply its value. */
  link?: Link;
  hints?: InputHints;
  /** Generated or configured description text, which is never truncated. */
  note?: string;
  /** If true, `note` replaces the spec's description. Otherwise it is appended. */
  isDescriptionOverridden?: boolean;
}

/** A tool's arguments and the steps that bind them to operation inputs. */
export interface InputMapping {
  args: Argument[];
  steps: Step[];
}

type ArgumentList = Pick<InputMapping, "args">;

export function findQueryArgument({ args }: ArgumentList, definitions: Definitions): Argument | undefined {
  return args.find(
    ({ name, schema }) => QUERY_NAME_PATTERN.test(name) && getPrimaryVariant(schema, definitions).type === "string",
  );
}

export function filterArgumentsByRole({ args }: ArgumentList, ...roles: Argument["role"][]): Argument[] {
  return args.filter(({ role }) => roles.includes(role));
}

export function getIdentifierNames(mapping: ArgumentList): string[] {
  return filterArgumentsByRole(mapping, "identifier").map(({ name }) => name);
}

export function hasArgument({ args }: { args: { name: string }[] }, name: string): boolean {
  return args.some((argument) => argument.name === name);
}

/** Returns the first of `preferredNames` that no argument uses, or the last with underscores appended. */
export function findUnusedName(mapping: { args: { name: string }[] }, ...preferredNames: string[]): string {
  const isUnused = (preferredName: string): boolean => !hasArgument(mapping, preferredName);
  let name = preferredNames.find(isUnused) ?? (preferredNames.at(-1) as string);
  while (!isUnused(name)) name += "_";
  return name;
}

/** Resolves to no value, so the input is omitted from the request. */
export const EMPTY_BINDING: Binding = { first: [] };

export function isEmptyBinding(binding: Binding | undefined): boolean {
  return typeof binding === "object" && "first" in binding && binding.first.length === 0;
}

export function removeEmptyInputs(step: Step): Step {
  const entries = Object.entries(step.input).filter(([, binding]) => !isEmptyBinding(binding));
  return { ...step, input: Object.fromEntries(entries) };
}

function rebindArguments(binding: Binding, getReplacement: (argument: string) => Binding): Binding {
  if (typeof binding === "string") return getReplacement(binding);
  const rebindChild = (childBinding: Binding): Binding => rebindArguments(childBinding, getReplacement);
  if ("base64" in binding) {
    const textBinding = getReplacement(binding.base64);
    if (typeof textBinding === "string") return { base64: textBinding };
    if ("first" in textBinding)
      return { first: textBinding.first.map((option) => rebindArguments(binding, () => option)) };
    if (!("value" in textBinding)) return EMPTY_BINDING;
    return { value: Buffer.from(String(textBinding.value)).toString("base64") };
  }
  if ("first" in binding) return { first: binding.first.map(rebindChild) };
  if ("join" in binding) return { join: binding.join.map(rebindChild) };
  if ("items" in binding) return { items: binding.items.map(rebindChild) };
  if (!("fields" in binding)) return binding;
  const { rest: restName, ...objectBinding } = binding;
  const restBinding = restName === undefined ? undefined : getReplacement(restName);
  const newRestName = typeof restBinding === "object" && "first" in restBinding ? restBinding.first[0] : restBinding;
  const fields = mapValues(binding.fields, rebindChild);
  return { ...objectBinding, fields, ...(typeof newRestName === "string" && { rest: newRestName }) };
}

export function rebindStep(step: Step, getReplacement: (argument: string) => Binding): Step {
  const rebindInputs = (bindings: Step["input"]): Step["input"] =>
    mapValues(bindings, (binding) => rebindArguments(binding, getReplacement));
  const criteria = step.criteria?.map((criterion) =>
    criterion.values ? { ...criterion, values: rebindInputs(criterion.values) } : criterion,
  );
  return { ...step, input: rebindInputs(step.input), ...(criteria && { criteria }) };
}

export function renameArguments<T extends InputMapping>(mapping: T, newNames: ReadonlyMap<string, string>): T {
  const getNewName = (name: string): string => newNames.get(name) ?? name;
  const renameInCondition = ({ chosen: selection, ...nameLists }: Condition): Condition => ({
    ...mapValues(nameLists, (names) => names.map(getNewName)),
    ...(selection && { chosen: { ...selection, argument: getNewName(selection.argument) } }),
  });
  const steps = mapping.steps.map((step) => ({
    ...rebindStep(step, getNewName),
    ...(step.when && { when: renameInCondition(step.when) }),
    ...(step.each !== undefined && { each: getNewName(step.each) }),
    ...(step.match && { match: { ...step.match, argument: getNewName(step.match.argument) } }),
  }));
  const args = mapping.args.map((argument) => ({ ...argument, name: getNewName(argument.name) }));
  return { ...mapping, steps, args };
}

export function addStepCondition(step: Step, clauses: Condition): Step {
  const { given: presentNames = [], absent: absentNames = [], ...otherClauses } = clauses;
  const condition = { ...step.when, ...otherClauses };
  if (presentNames.length > 0) condition.given = [...(condition.given ?? []), ...presentNames];
  if (absentNames.length > 0) condition.absent = [...(condition.absent ?? []), ...absentNames];
  return isEmpty(condition) ? step : { ...step, when: condition };
}

export function addConditionToSteps<T extends InputMapping>(mapping: T, condition: Condition): T {
  return { ...mapping, steps: mapping.steps.map((step) => addStepCondition(step, condition)) };
}

/** Returns the names of `args`, most relevant first. The result is independent of their order in the spec. */
export function rankArgumentNames(args: Argument[], definitions: Definitions): string[] {
  const sortByRelevance = (subset: Argument[]): string[] =>
    sortFieldsByScore(Object.fromEntries(subset.map(({ name, schema }) => [name, schema])), definitions);
  const hasPriority = ({ name, required }: Argument): boolean => required || QUERY_NAME_PATTERN.test(name);
  const groups = [args.filter(hasPriority), args.filter((argument) => !hasPriority(argument))];
  return groups.flatMap(sortByRelevance);
}
