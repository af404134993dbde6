import { deduplicate } from "../json/values.js";
import type { Operation } from "../model/catalog.js";
import type { Condition, Merge, Step } from "../model/tool.js";
import type { Endpoint } from "./types.js";

export const MERGED_FIELD_LABELS: Record<Merge["keeps"], string> = {
  all: "the stored value of each field that is not given",
  hidden: "the stored value of each hidden field",
  nested: "the hidden members of the given fields",
};

/** Returns false for an auxiliary step: an include, an ID lookup, a poll or a per-item call. */
export function isMainEndpointStep({ include, match, poll, each }: Step): boolean {
  return include === undefined && !match && !poll && each === undefined;
}

export function listEndpoints(steps: Step[], getOperation: (step: Step) => Operation): Endpoint[] {
  const calls = steps.flatMap((step) => {
    const call = { operation: getOperation(step), role: describeStepRole(step), isMain: isMainEndpointStep(step) };
    if (!step.merge) return [call];
    const role = `Runs before ${step.operation}, which sends back ${MERGED_FIELD_LABELS[step.merge.keeps]}.`;
    return [{ operation: getOperation({ ...step, operation: step.merge.operation }), role, isMain: false }, call];
  });
  return [...Map.groupBy(calls, ({ operation }) => operation)].map(([operation, uses]) => {
    const { id, label, summary, description, form, target } = operation;
    const role = deduplicate(uses.map((use) => use.role)).join(" ");
    return { id, label, summary, description, form, target, role, isMain: uses.some(({ isMain }) => isMain) };
  });
}

function describeStepRole(step: Step): string {
  if (step.match) return `Looks up the ID when ${step.match.argument} is set.`;
  if (step.poll) return `Polls until ${step.poll.path.join(".")} indicates that the job has finished.`;
  if (step.each) return `Runs once for each item of ${step.each}.`;
  if (step.when) return `Runs when ${formatCondition(step.when)}.`;
  return step.include ? `Adds ${step.include} to the result.` : "Always runs.";
}

/** This text is hashed into fingerprints, so rewording it invalidates approvals. */
export function formatCondition({ given = [], absent = [], either, chosen }: Condition): string {
  const clauses = [
    chosen && `${chosen.argument} says ${JSON.stringify(chosen.value)}`,
    given.length > 0 && `given ${given.toSorted().join(" and ")}`,
    either && `given ${either.toSorted().join(" or ")}`,
    absent.length > 0 && `not given ${absent.toSorted().join(" or ")}`,
  ];
  return clauses.filter(Boolean).join(", and ");
}
