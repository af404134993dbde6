import type { Binding, Step } from "../../model/tool.js";
import { isMainStep } from "../../plan/steps.js";
import { type Argument, addStepCondition, rebindStep } from "../arguments/argument.js";
import type { ToolCandidate } from "../candidate.js";

export interface Lookup {
  /** The name of the lookup argument. `label` is the name field in human-readable form. */
  argument: string;
  label: string;
  /** The step that lists the records to match. */
  step: Pick<Step, "operation" | "input"> & { id: string };
  /** The record fields that hold the name and the ID. */
  nameField: string;
  idField: string;
  /** Replaces the `note` of the ID argument. */
  idNote?: string;
}

/** Adds an argument that accepts a name instead of `idArgument`, and a first step that resolves the name to the ID. */
export function addLookup(candidate: ToolCandidate, idArgument: Argument, lookup: Lookup): ToolCandidate {
  const { argument: name, label, step, nameField, idField, idNote = idArgument.note } = lookup;
  const lookupStep: Step = {
    ...step,
    when: { given: [name], absent: [idArgument.name] },
    match: { argument: name, fields: [nameField] },
  };
  const idBinding: Binding = { first: [idArgument.name, { step: step.id, path: [idField] }] };
  const steps = candidate.steps.map((mainStep) => {
    const boundStep = rebindStep(mainStep, (argument) => (argument === idArgument.name ? idBinding : argument));
    // A step supports only one `either` condition. Input validation reports any other missing ID.
    return idArgument.required && isMainStep(mainStep) && !mainStep.when?.either
      ? addStepCondition(boundStep, { either: [idArgument.name, name] })
      : boundStep;
  });
  const note = `Exact ${label}, instead of ${idArgument.name}.`;
  const nameArgument: Argument = { name, schema: { type: "string" }, required: false, role: "dispatch", note };
  const args = candidate.args.flatMap((argument) =>
    argument === idArgument ? [{ ...idArgument, note: idNote, required: false }, nameArgument] : [argument],
  );
  return { ...candidate, args, steps: [lookupStep, ...steps] };
}
