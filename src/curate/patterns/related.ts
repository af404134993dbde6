import { mapValues } from "../../json/values.js";
import type { Step } from "../../model/tool.js";
import type { ToolCandidate } from "../candidate.js";
import { addInclusions } from "./include.js";
import type { Pattern, PatternContext } from "./pattern.js";

const MAX_INCLUDES = 10;
const MAIN_STEP_ID = "main";

/** Adds `include` values for the relations declared in an operation's hints: parent, child and many-to-many rows. */
export const relatedPattern: Pattern = {
  kind: "addition",
  order: 10,
  requiresHints: true,
  transformCandidates: addRelatedInclusions,
};

function addRelatedInclusions(candidates: ToolCandidate[], context: PatternContext): ToolCandidate[] {
  const { getSingleCandidate, lockedTools } = context;
  return candidates.map((candidate) => {
    const [action] = candidate.actions;
    const lockedLabels = lockedTools.listInclusions(action).map(([label]) => label);
    const relations = (action.operation.hints?.relations ?? [])
      .flatMap((relation) => {
        const target = lockedTools.getAction(relation);
        return target && getSingleCandidate(target) ? [{ ...relation, target }] : [];
      })
      .sort((a, b) => Number(lockedLabels.includes(b.name)) - Number(lockedLabels.includes(a.name)))
      .slice(0, Math.max(MAX_INCLUDES, lockedLabels.length));
    if (relations.length === 0) return candidate;

    const inclusions = relations.map(({ name, inputs, target }) => ({
      label: name,
      action: target,
      input: mapValues(inputs, (field) => ({ step: MAIN_STEP_ID, path: [field] })),
    }));
    const steps = [{ ...(candidate.steps[0] as Step), id: MAIN_STEP_ID }];
    return addInclusions({ ...candidate, steps }, inclusions, "Related rows to fetch with it.");
  });
}
