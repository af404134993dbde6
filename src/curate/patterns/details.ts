import { GET_OR_LIST_PATTERN } from "../../language/action-verbs.js";
import { SHARED_OPTION_PATTERN } from "../../language/input-names.js";
import type { Step } from "../../model/tool.js";
import { getPrimaryVariant } from "../../schema/variants.js";
import {
  type Action,
  findOwnerResource,
  getIdentifierKeys,
  getResourcesBelowOwner,
  type Resource,
} from "../analysis/action.js";
import {
  EMPTY_BINDING,
  filterArgumentsByRole,
  hasArgument,
  rebindStep,
  removeEmptyInputs,
} from "../arguments/argument.js";
import { isAdministrative } from "../budget/importance.js";
import { hasSingleStep, type ToolCandidate } from "../candidate.js";
import { addInclusions, type Inclusion } from "./include.js";
import { alignIdentifiers, canCallWithIdentifiersOnly } from "./merge.js";
import type { Pattern, PatternContext } from "./pattern.js";

const INCLUSION_WEIGHTS = { directChild: 3, list: 0.5, administrative: -4 };
const MAX_INCLUDES = 8;
const MAX_SUBRESOURCE_DEPTH = 2;

/** `/movie/{id}` with `…/credits` and `…/reviews` becomes `get_movie(id, include?)`. */
export const detailsPattern: Pattern = { kind: "addition", order: 10, transformCandidates: addDetailInclusions };

function addDetailInclusions(candidates: ToolCandidate[], context: PatternContext): ToolCandidate[] {
  const subresourcesByParent = Map.groupBy(context.actions.filter(isIncludable), findOwnerResource);
  const inlinedActions = new Set<Action>();

  const extendedCandidates = candidates.map((candidate) => {
    const children = hasSingleStep(candidate) ? selectIncludedChildren(candidate, subresourcesByParent, context) : [];
    if (children.length === 0) return candidate;
    const forwardedArgs = candidate.args.filter(
      ({ name, role }) => role === "identifier" || SHARED_OPTION_PATTERN.test(name),
    );
    const isForwarded = (name: string): boolean => hasArgument({ args: forwardedArgs }, name);
    const inclusions = children.map(({ label, child }): Inclusion => {
      const [action] = child.actions;
      const { args, steps } = alignIdentifiers(child, candidate);
      // A non-list sub-resource with no additional arguments does not need a separate tool.
      if (!action.isList && !context.lockedTools.getLockedTool(action) && args.every(({ name }) => isForwarded(name)))
        inlinedActions.add(action);
      const step = rebindStep(steps[0] as Step, (argument) => (isForwarded(argument) ? argument : EMPTY_BINDING));
      return { label, action, input: removeEmptyInputs(step).input };
    });
    const includedActions = inclusions.map(({ action }) => action);
    return addInclusions({ ...candidate, includedActions }, inclusions, "Parts to fetch with it.");
  });
  const isInlined = (candidate: ToolCandidate): boolean =>
    hasSingleStep(candidate) &&
    inlinedActions.has(candidate.actions[0]) &&
    filterArgumentsByRole(candidate, "dispatch").length === 0;
  return extendedCandidates.filter((candidate) => !isInlined(candidate));
}

interface IncludedChild {
  label: string;
  child: ToolCandidate;
}

/** Returns the locked inclusions and the highest-scoring other sub-resources, up to `MAX_INCLUDES`. */
function selectIncludedChildren(
  candidate: ToolCandidate,
  subresourcesByParent: Map<Resource | undefined, Action[]>,
  { getSingleCandidate, lockedTools }: PatternContext,
): IncludedChild[] {
  const [action] = candidate.actions;
  const lockedInclusions = action.effect === "read" ? lockedTools.listInclusions(action) : [];
  if (!isGetter(action) && lockedInclusions.length === 0) return [];
  const newInclusions = (subresourcesByParent.get(action.resource) ?? [])
    .filter(
      (child) => !child.operation.deprecated && lockedInclusions.every(([, lockedChild]) => lockedChild !== child),
    )
    .sort((a, b) => scoreInclusion(b) - scoreInclusion(a))
    .map((child) => [getIncludeLabel(child), child] as const);
  const children = [...lockedInclusions, ...newInclusions].flatMap(([label, childAction]) => {
    const hasSameScope = getIdentifierKeys(childAction).length === getIdentifierKeys(action).length;
    const child = childAction.effect === "read" && hasSameScope && getSingleCandidate(childAction);
    if (!child || !canCallWithIdentifiersOnly(child)) return [];
    return getIdentifierSignature(child) === getIdentifierSignature(candidate) ? { label, child } : [];
  });
  return [...Map.groupBy(children, ({ label }) => label).values()]
    .slice(0, Math.max(MAX_INCLUDES, lockedInclusions.length))
    .map(([firstChild]) => firstChild as IncludedChild)
    .sort((a, b) => (a.label < b.label ? -1 : 1));
}

/** String and numeric identifiers are interchangeable, but scalars and arrays are not. */
function getIdentifierSignature(candidate: ToolCandidate): string {
  const { definitions } = candidate.source.catalog;
  return filterArgumentsByRole(candidate, "identifier")
    .map(({ schema }) => getPrimaryVariant(schema, definitions).type === "array")
    .join();
}

function isGetter({ isItem, isList, effect, verb, resource, operation }: Action): boolean {
  const isRecordRead = isItem && !isList && effect === "read" && verb === "get" && !resource.isView;
  return isRecordRead && operation.form !== "probe" && operation.output.kind !== "binary";
}

function isIncludable(action: Action): boolean {
  const { effect, isItem, verb, operation, resource } = action;
  const parentResource = findOwnerResource(action);
  return (
    effect === "read" &&
    !isItem &&
    GET_OR_LIST_PATTERN.test(verb) &&
    operation.form === "fetch" &&
    /^(json|unknown)$/.test(operation.output.kind) &&
    !resource.isView &&
    parentResource !== undefined &&
    !parentResource.segment.isSelf &&
    getResourcesBelowOwner(action).length <= MAX_SUBRESOURCE_DEPTH
  );
}

function getIncludeLabel(action: Action): string {
  const routeWords = getResourcesBelowOwner(action).flatMap(({ segment }) => segment.words);
  return [...routeWords, ...(action.command?.trailingWords ?? [])].join("_");
}

function scoreInclusion(action: Action): number {
  const { resource, isList } = action;
  const isDirectChild = resource.parent === findOwnerResource(action);
  return (
    Math.log2(1 + resource.operationCount) +
    (isDirectChild ? INCLUSION_WEIGHTS.directChild : 0) +
    (isList ? INCLUSION_WEIGHTS.list : 0) +
    (isAdministrative(resource) ? INCLUSION_WEIGHTS.administrative : 0)
  );
}
