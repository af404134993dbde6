import { deduplicate, omitIfEmpty, omitUndefined } from "../../json/values.js";
import type { LockedMember } from "../../model/lock-state.js";
import type { Condition } from "../../model/tool.js";
import { EFFECTS, getRequiredAccess } from "../../plan/access.js";
import type { Action } from "../analysis/action.js";
import {
  type Argument,
  addConditionToSteps,
  filterArgumentsByRole,
  hasArgument,
  renameArguments,
} from "../arguments/argument.js";
import type { ToolCandidate } from "../candidate.js";
import { mergeCandidates } from "../patterns/merge.js";
import type { LockedTools } from "./locked-tools.js";

/** Returns each operation's dispatch condition in lockfile form. */
export function getLockedMembers({ actions, steps }: ToolCandidate): LockedMember[] {
  return actions.map(({ operation }) => {
    const step = steps.find((step) => step.operation === operation.id);
    const bindings = operation.inputs.filter(({ role }) => role === "identifier").map(({ key }) => step?.input[key]);
    const identifiers = step?.when && omitIfEmpty(bindings.filter((binding) => typeof binding === "string"));
    return omitUndefined({ operation: operation.id, when: step?.when, identifiers });
  });
}

/** Preserves the locked assignment of operations to tools. Only new operations are merged by the patterns alone. */
export function applyLockedGrouping(
  singleCandidates: ToolCandidate[],
  applyMergePatterns: (candidates: ToolCandidate[]) => ToolCandidate[],
  lockedTools: LockedTools,
): ToolCandidate[] {
  const defaultCandidates = applyMergePatterns(singleCandidates);
  if (lockedTools.tools.length === 0) return defaultCandidates;
  const singlesByAction = new Map(singleCandidates.map((candidate) => [candidate.actions[0], candidate]));
  const defaultsByAction = new Map(
    defaultCandidates.flatMap((candidate) => candidate.actions.map((action) => [action, candidate] as const)),
  );
  const assignedActions = new Set<Action>();

  const lockedCandidates = lockedTools.tools.flatMap((tool) => {
    const existingMembers = tool.members.flatMap((member) => {
      const candidate = singlesByAction.get(lockedTools.getAction(member) as Action);
      return candidate ? [{ member, candidate }] : [];
    });
    // An operation that now requires more access than the other members moves to a separate tool, despite the lock.
    const effects = existingMembers.map(({ candidate }) => candidate.effect);
    const access = getRequiredAccess(EFFECTS.find((effect) => effects.includes(effect)) ?? "read");
    const retainedMembers = existingMembers.filter(({ candidate }) => getRequiredAccess(candidate.effect) === access);
    const [firstMember] = retainedMembers;
    if (!firstMember) return [];
    const candidates = retainedMembers.map(({ candidate }) => candidate);
    for (const { actions } of candidates) assignedActions.add(actions[0]);
    if (!firstMember.member.when) return [firstMember.candidate];
    const lockedMembers = retainedMembers.map(({ member }) => member);
    const expectedSignature = getDispatchSignature(lockedMembers);
    const matchesLock = (candidate: ToolCandidate | undefined): boolean =>
      candidate !== undefined && getDispatchSignature(getLockedMembers(candidate)) === expectedSignature;
    return [
      [defaultsByAction.get(firstMember.candidate.actions[0])].find(matchesLock) ??
        applyMergePatterns(candidates).find(matchesLock) ??
        rebuildLockedMerge(candidates, lockedMembers),
    ];
  });
  const newCandidates = singleCandidates.filter(({ actions }) => !assignedActions.has(actions[0]));
  return [...lockedCandidates, ...applyMergePatterns(newCandidates)];
}

/** Serializes the dispatch behavior that existing callers depend on. */
function getDispatchSignature(members: LockedMember[]): string {
  return members
    .map((member) => JSON.stringify([member.operation, member.when?.chosen, member.identifiers, !member.when]))
    .sort()
    .join();
}

/** Rebuilds a merge from its locked conditions when no pattern produces it. */
function rebuildLockedMerge(candidates: ToolCandidate[], lockedMembers: LockedMember[]): ToolCandidate {
  const alignedCandidates = candidates.map((candidate, index) => {
    const names = filterArgumentsByRole(candidate, "identifier").map(
      ({ name }, identifierIndex) => [name, lockedMembers[index]?.identifiers?.[identifierIndex] ?? name] as const,
    );
    return renameArguments(candidate, new Map(names));
  });
  const dispatchArguments = createDispatchArguments(lockedMembers);
  const args = [...alignedCandidates.flatMap((candidate) => candidate.args), ...dispatchArguments];
  const filterNames = (names?: string[]): string[] | undefined =>
    candidates.length > 1 ? names?.filter((name) => hasArgument({ args }, name)) : undefined;
  const conditions = lockedMembers.map(
    ({ when: condition = {} }): Condition =>
      omitUndefined({
        chosen: condition.chosen,
        given: filterNames(condition.given),
        absent: filterNames(condition.absent),
        either: filterNames(condition.either),
      }),
  );
  const members = alignedCandidates.map((candidate, index) => addConditionToSteps(candidate, conditions[index] ?? {}));
  const labels = conditions.map(describeCondition);
  const candidate = mergeCandidates(members, labels);
  const variantLabels = candidates.slice(1).map(({ object }, index) => `${labels[index + 1]}, ${object.join(" ")}`);
  return {
    ...candidate,
    args: [...dispatchArguments, ...candidate.args],
    descriptionNotes: variantLabels.length > 0 ? [`Also, ${variantLabels.join("; ")}.`] : [],
  };
}

function createDispatchArguments(members: LockedMember[]): Argument[] {
  const selections = members.flatMap((member) => member.when?.chosen ?? []);
  const values = selections.map(({ value }) => value);
  return deduplicate(selections.map(({ argument }) => argument)).map((name) => ({
    name,
    schema: typeof values[0] === "boolean" ? { type: "boolean" } : { type: "string", enum: values },
    required: selections.length === members.length,
    role: "dispatch",
  }));
}

function describeCondition({ chosen: selection, given: presentNames, either: anyOfNames }: Condition): string {
  if (selection) return `when ${selection.argument} is ${selection.value}`;
  const name = presentNames?.at(-1) ?? anyOfNames?.[0];
  return name ? `with ${name}` : "in the plain case";
}
