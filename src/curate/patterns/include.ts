import type { Step } from "../../model/tool.js";
import type { Action } from "../analysis/action.js";
import { type Argument, findUnusedName } from "../arguments/argument.js";
import type { ToolCandidate } from "../candidate.js";

export interface Inclusion {
  label: string;
  action: Action;
  input: Step["input"];
}

/** Adds an `include` argument and one step per entry of `inclusions`, which runs if its `label` is passed. */
export function addInclusions(candidate: ToolCandidate, inclusions: Inclusion[], note: string): ToolCandidate {
  const name = findUnusedName(candidate, "include", "include_parts");
  const includeArgument: Argument = {
    name,
    schema: { type: "array", items: { type: "string", enum: inclusions.map(({ label }) => label) } },
    required: false,
    role: "dispatch",
    note,
  };
  const steps = inclusions.map(
    ({ label, action: { operation, isList }, input }): Step => ({
      operation: operation.id,
      input,
      when: { chosen: { argument: name, value: label } },
      include: label,
      ...(isList && { continueWith: operation.id }),
    }),
  );
  return { ...candidate, args: [...candidate.args, includeArgument], steps: [...candidate.steps, ...steps] };
}
