import { deduplicate, getOwnProperty } from "../../json/values.js";
import { getNounKey, isModifier, isSameNoun } from "../../language/nouns.js";
import { FREQUENT_VERB_PATTERN, TENANT_NOUN_PATTERN } from "../../language/ranking-words.js";
import { getBaseResource, type Resource } from "../analysis/action.js";
import { hasTrailingWords } from "../analysis/route.js";
import { isAuxiliary, type ToolCandidate } from "../candidate.js";
import { computeResourceWeights } from "./importance.js";

/** The score that each verb adds to its resource's weight. Search and list rank highest because they supply IDs. */
const VERB_SCORES: Record<string, number> = {
  search: 1,
  list: 0.5,
  get: -0.4,
  create: 0,
  update: -0.7,
  add: -0.1,
  send: 0.3,
  post: 0.3,
  set: -2,
  delete: -6,
  remove: -6,
  check: -5,
};
const FREQUENT_VERB_SCORE = -0.8;
const RARE_VERB_SCORE = -6;
/** The penalty for each additional tool on the same noun, so that the tool list covers more resources. */
const REPEATED_NOUN_PENALTY = 0.3;
const MAX_PENALIZED_REPEAT_COUNT = 6;
/** Applies when a tool takes its weight from the resource that its name mentions. */
const TITLE_MATCH_PENALTY = 0.5;
const DEPRECATED_SCORE = -100;
const AUXILIARY_SCORE = -50;
const ADJUSTMENTS = {
  currentUserRead: 4,
  currentUserOther: -3,
  /** A global search is the main entry point of an API. */
  globalSearch: 8,
  view: -4.5,
  otherObject: -1.5,
  secondaryRoute: -8,
  putBesidePatch: -3,
  credential: -3,
  modifier: -1.5,
  /** Offsets the size weight of a large resource. */
  rareVerbPerOperation: -0.1,
  tenantWrite: -2.5,
  /** The list tool already returns most fields of a small record, except for `content`. */
  smallRecordRead: -0.8,
  contentRead: 2,
};
const PRIMARY_ROUTE_SIZE_RATIO = 2;
const MAX_PENALIZED_OPERATION_COUNT = 20;
const SMALL_RECORD_FIELD_LIMIT = 15;
const SMALL_SUBTREE_LIMIT = 20;
/** A tool with more arguments uses the token budget of several tools. */
const MAX_UNPENALIZED_ARGUMENT_COUNT = 14;
const ARGUMENTS_PER_POINT = 10;
const NAME_WORDS_PER_POINT = 20;

/** Returns `candidates` in listing order. */
export function rankTools(candidates: ToolCandidate[]): ToolCandidate[] {
  const weights = new Map(
    deduplicate(candidates.map(({ source }) => source)).flatMap((source) => [...computeResourceWeights(source)]),
  );
  const weightsByTitle = new Map<string, number>();
  for (const [{ title }, weight] of weights)
    weightsByTitle.set(getNounKey(title), Math.max(weight, weightsByTitle.get(getNounKey(title)) ?? 0));
  // A tool named `create_order` gets the weight of the order resource, regardless of its route.
  const getWeight = (resource: Resource, object: string[]): number =>
    Math.max(weights.get(resource) ?? 0, (weightsByTitle.get(getNounKey(object)) ?? 0) - TITLE_MATCH_PENALTY);
  const scores = new Map(candidates.map((candidate) => [candidate, computeScore(candidate, getWeight)]));
  const getScore = (candidate: ToolCandidate): number => scores.get(candidate) as number;
  const compareByScore = (a: ToolCandidate, b: ToolCandidate): number => getScore(b) - getScore(a);
  const candidatesByNoun = Map.groupBy(
    candidates,
    ({ actions, source }) => `${source.catalog.name} ${getNounKey(getBaseResource(actions[0].resource).noun)}`,
  );
  for (const nounCandidates of candidatesByNoun.values()) {
    for (const [index, candidate] of nounCandidates.sort(compareByScore).entries()) {
      const sameVerbCount = nounCandidates.slice(0, index).filter(({ verb }) => verb === candidate.verb).length;
      const nounPenalty = REPEATED_NOUN_PENALTY * Math.min(index, MAX_PENALIZED_REPEAT_COUNT);
      scores.set(candidate, getScore(candidate) - nounPenalty - sameVerbCount);
    }
  }
  return candidates.toSorted(compareByScore);
}

function computeScore(candidate: ToolCandidate, getWeight: (resource: Resource, object: string[]) => number): number {
  const { actions, verb, object, effect, args } = candidate;
  const [action] = actions;
  const { resource, operation } = action;
  if (operation.deprecated) return DEPRECATED_SCORE;
  if (isAuxiliary(candidate)) return AUXILIARY_SCORE;
  const isSelf = resource.segment.isSelf === true;
  const isMerged = actions.length > 1;
  const itemActions = resource.actions.filter((otherAction) => otherAction.isItem && action.isItem);
  const verbScore =
    getOwnProperty(VERB_SCORES, verb) ?? (FREQUENT_VERB_PATTERN.test(verb) ? FREQUENT_VERB_SCORE : RARE_VERB_SCORE);
  const isSearchRoute = action.resourcePath.length === 1 && resource.segment.words.join() === "search";
  const isItemRead = verb === "get" && action.isItem;
  const isSmallRecord =
    Object.keys(action.output.fields).length < SMALL_RECORD_FIELD_LIMIT && action.subtreeSize < SMALL_SUBTREE_LIMIT;
  const hasOtherObject = hasTrailingWords(action) && !isSameNoun(object, resource.title);
  const isSecondaryRoute = itemActions.some(
    ({ subtreeSize }) => subtreeSize > PRIMARY_ROUTE_SIZE_RATIO * action.subtreeSize,
  );
  const hasPatch = itemActions.some((sibling) => sibling.operation.form === "patch");
  const penalizedCount = Math.min(resource.operationCount, MAX_PENALIZED_OPERATION_COUNT);
  const adjustments: [isApplicable: boolean, amount: number][] = [
    [isSelf, verb === "get" ? ADJUSTMENTS.currentUserRead : ADJUSTMENTS.currentUserOther],
    [verb === "search" && isSearchRoute && !resource.hasItems, ADJUSTMENTS.globalSearch],
    [resource.isView === true && !isMerged, ADJUSTMENTS.view],
    [hasOtherObject && !isMerged, ADJUSTMENTS.otherObject],
    [isSecondaryRoute, ADJUSTMENTS.secondaryRoute],
    [operation.form === "replace" && hasPatch, ADJUSTMENTS.putBesidePatch],
    [effect === "credential", ADJUSTMENTS.credential],
    [object.length > 1 && isModifier(object[0] ?? "") && !isSelf && !resource.isView, ADJUSTMENTS.modifier],
    [verbScore <= RARE_VERB_SCORE, ADJUSTMENTS.rareVerbPerOperation * penalizedCount],
    [effect !== "read" && TENANT_NOUN_PATTERN.test(object.at(-1) ?? ""), ADJUSTMENTS.tenantWrite],
    [isItemRead && isSmallRecord, ADJUSTMENTS.smallRecordRead],
    [isItemRead && Object.hasOwn(action.output.fields, "content"), ADJUSTMENTS.contentRead],
    [effect !== "read", -Math.max(0, args.length - MAX_UNPENALIZED_ARGUMENT_COUNT) / ARGUMENTS_PER_POINT],
  ];
  const title = verb === "create" && object[0] === "my" ? object.slice(1) : object;
  const weight = Math.max(...actions.map((member) => getWeight(getBaseResource(member.resource), title)));
  return adjustments.reduce(
    (score, [isApplicable, amount]) => score + (isApplicable ? amount : 0),
    weight + verbScore + (operation.hints?.rankBonus ?? 0) - object.length / NAME_WORDS_PER_POINT,
  );
}
