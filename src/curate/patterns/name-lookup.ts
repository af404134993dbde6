import { LIST_OR_SEARCH_PATTERN } from "../../language/action-verbs.js";
import { STATE_FILTER_INPUT_PATTERN } from "../../language/input-names.js";
import { PERSON_FIELD_PATTERN } from "../../language/output-names.js";
import { PERSON_NOUN_PATTERN } from "../../language/resource-words.js";
import { splitWords } from "../../language/words.js";
import type { Definitions } from "../../model/schema.js";
import type { Binding, Step } from "../../model/tool.js";
import { findNameField } from "../../schema/summary-fields.js";
import { getPrimaryVariant } from "../../schema/variants.js";
import { type Action, getIdentifierKeys } from "../analysis/action.js";
import type { Link } from "../analysis/links.js";
import {
  type Argument,
  EMPTY_BINDING,
  filterArgumentsByRole,
  findQueryArgument,
  findUnusedName,
  getIdentifierNames,
  rebindStep,
  removeEmptyInputs,
} from "../arguments/argument.js";
import { isAdministrative } from "../budget/importance.js";
import type { ToolCandidate } from "../candidate.js";
import { addLookup, type Lookup } from "./lookup.js";
import { alignIdentifiers } from "./merge.js";
import type { Pattern, PatternContext } from "./pattern.js";

/** Lets a tool that requires an opaque ID accept the record's name instead, and adds a step that resolves the ID. */
export const nameLookupPattern: Pattern = { kind: "addition", order: 40, transformCandidates: addNameLookups };

function addNameLookups(candidates: ToolCandidate[], context: PatternContext): ToolCandidate[] {
  return candidates.map((candidate) => {
    if (candidate.effect !== "read" && candidate.effect !== "write") return candidate;
    const idArguments = filterArgumentsByRole(candidate, "identifier").filter(
      ({ required, link }) => required && link?.isOpaque && link.field,
    );
    if (candidate.steps.some(({ when }) => when?.either)) return candidate;
    for (const idArgument of idArguments.toReversed()) {
      for (const listAction of idArgument.link?.lists ?? []) {
        const lookup = createLookup(listAction, candidate, idArgument, context);
        if (lookup) return addLookup(candidate, idArgument, lookup);
      }
    }
    return candidate;
  });
}

function createLookup(
  listAction: Action,
  candidate: ToolCandidate,
  idArgument: Argument,
  { getSingleCandidate, definitions }: PatternContext,
): Lookup | undefined {
  const { resource, field = "" } = idArgument.link as Link;
  const isPerson = PERSON_NOUN_PATTERN.test(resource.noun.at(-1) ?? "");
  const { fields } = listAction.output;
  const stringFields = Object.keys(fields).filter(
    (name) => getPrimaryVariant(fields[name], definitions).type === "string",
  );
  const labelField = findNameField(stringFields.filter((name) => isPerson || !PERSON_FIELD_PATTERN.test(name)));
  const listCandidate = getSingleCandidate(listAction);
  const scopeSize = getIdentifierKeys(listAction).length;
  const hasSameScope = scopeSize === filterArgumentsByRole(candidate, "identifier").indexOf(idArgument);
  if (!listCandidate || !labelField || !hasSameScope || !Object.hasOwn(fields, field)) return undefined;
  if (listAction.resource !== resource || !LIST_OR_SEARCH_PATTERN.test(listAction.verb) || isAdministrative(resource))
    return undefined;

  const lookup = alignIdentifiers(listCandidate, candidate);
  const filter =
    findQueryArgument(lookup, definitions) ??
    filterArgumentsByRole(lookup, "option").find(({ name }) => name === labelField);
  const otherArgs = filterArgumentsByRole(lookup, "option", "field").filter((argument) => argument !== filter);
  // An unfiltered top-level collection may be too large to scan, or may require a filter that the spec marks optional.
  const isBounded = filter !== undefined || scopeSize > 0 || otherArgs.length === 0;
  const bindings = new Map(otherArgs.map((argument) => [argument.name, getUnfilteredBinding(argument, definitions)]));
  const isComplete = bindings.values().every((binding) => binding !== undefined);
  if (!isBounded || otherArgs.some(({ required }) => required) || (candidate.effect === "write" && !isComplete))
    return undefined;

  const labelWords = splitWords(labelField);
  const nameWords = [...resource.noun, ...labelWords.filter((word) => !resource.noun.includes(word))];
  const name = findUnusedName(candidate, nameWords.join("_"));
  const getBinding = (argument: string): Binding => {
    if (argument === filter?.name) return name;
    return getIdentifierNames(lookup).includes(argument) ? argument : (bindings.get(argument) ?? EMPTY_BINDING);
  };
  const { operation, input } = removeEmptyInputs(rebindStep(lookup.steps[0] as Step, getBinding));
  const step = { operation, input, id: "lookup" };
  return { argument: name, label: labelWords.join(" "), step, nameField: labelField, idField: field };
}

/** Returns a binding that disables a status filter, such as "all", or undefined if its default cannot be disabled. */
function getUnfilteredBinding({ name, schema }: Argument, definitions: Definitions): Binding | undefined {
  if (!STATE_FILTER_INPUT_PATTERN.test(name)) return EMPTY_BINDING;
  const { type, enum: values, default: defaultValue, description = "" } = getPrimaryVariant(schema, definitions);
  if (values ? values.includes("all") : type === "string" && /\ball\b/.test(description)) return { value: "all" };
  return defaultValue === undefined && !/default/i.test(description) ? EMPTY_BINDING : undefined;
}
