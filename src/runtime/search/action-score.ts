import type { Effect } from "../../model/access.js";
import type { SearchQuery } from "./query.js";
import type { ActionKind } from "./synonyms.js";

export const MAX_ACTION_SCORE = 1.5;
const SAME_VERB_SCORE = 1.3;
/** For a write tool when the query is a read, and the reverse. */
const WRONG_EFFECT_SCORE = 0.3;
const UNKNOWN_VERB_SCORES = { read: 0.65, destructive: 0.8, create: 1.1 };
const NOUN_QUERY_SCORES = { destructive: 0.6, write: 0.85, pluralList: 1.15 };
const READ_QUERY_SCORES = { sameKind: 1.2, searchForList: 0.95, getForSearch: 0.75, otherKind: 0.7 };
const WRITE_QUERY_SCORES = { sameKind: 1.15, relatedKind: 0.95, unknownKind: 0.75, otherKind: 0.45 };
const READ_ACTION_KINDS: ActionKind[] = ["list", "search", "get"];

export interface ToolAction {
  effect: Effect;
  /** The first term of the tool name, and the action kinds that it can denote. */
  verb: string;
  actionKinds: ActionKind[];
  /** The first term of the tool description. */
  descriptionVerb?: string;
}

/** Returns the score multiplier for how well `toolAction` matches the action in `query`. */
export function scoreActionMatch(toolAction: ToolAction, query: SearchQuery): number {
  const { effect, verb, actionKinds, descriptionVerb } = toolAction;
  const [toolKind] = actionKinds;
  const [queryKind] = query.actionKinds;
  const isRead = effect === "read" || (toolKind !== undefined && READ_ACTION_KINDS.includes(toolKind));
  if (query.isQuestion) return isRead ? 1 : WRONG_EFFECT_SCORE;
  if (queryKind === undefined) {
    if (verb === query.verb || (!isRead && descriptionVerb === query.verb)) return MAX_ACTION_SCORE;
    return query.isCommand ? scoreUnknownVerbQuery(toolAction, isRead) : scoreNounQuery(toolAction, isRead, query);
  }
  if (READ_ACTION_KINDS.includes(queryKind))
    return isRead ? scoreReadQuery(toolKind, queryKind, query) : WRONG_EFFECT_SCORE;
  if (verb === query.verb) return SAME_VERB_SCORE;
  return isRead ? WRONG_EFFECT_SCORE : scoreWriteQuery(actionKinds, query.actionKinds);
}

function scoreUnknownVerbQuery({ effect, actionKinds }: ToolAction, isRead: boolean): number {
  if (isRead) return UNKNOWN_VERB_SCORES.read;
  if (effect === "destructive") return UNKNOWN_VERB_SCORES.destructive;
  return actionKinds[0] === "create" ? UNKNOWN_VERB_SCORES.create : 1;
}

/** A query without a recognized verb usually names a resource to read. */
function scoreNounQuery({ effect, verb, actionKinds }: ToolAction, isRead: boolean, query: SearchQuery): number {
  if (actionKinds.length === 0 && query.termWeights.has(verb)) return SAME_VERB_SCORE;
  if (effect === "destructive") return NOUN_QUERY_SCORES.destructive;
  if (!isRead) return NOUN_QUERY_SCORES.write;
  return query.isPlural && actionKinds[0] === "list" ? NOUN_QUERY_SCORES.pluralList : 1;
}

function scoreReadQuery(toolKind: ActionKind | undefined, queryKind: ActionKind, { isPlural }: SearchQuery): number {
  if (queryKind === "search") {
    if (toolKind === "search") return SAME_VERB_SCORE;
    return toolKind === "list" ? 1 : READ_QUERY_SCORES.getForSearch;
  }
  const isListQuery = queryKind === "list" || isPlural;
  if (isListQuery === undefined) return 1;
  if (toolKind === (isListQuery ? "list" : "get")) return READ_QUERY_SCORES.sameKind;
  return toolKind === "search" && isListQuery ? READ_QUERY_SCORES.searchForList : READ_QUERY_SCORES.otherKind;
}

function scoreWriteQuery(toolKinds: ActionKind[], queryKinds: ActionKind[]): number {
  if (toolKinds.length === 0) return WRITE_QUERY_SCORES.unknownKind;
  if (toolKinds[0] === queryKinds[0]) return WRITE_QUERY_SCORES.sameKind;
  return toolKinds.some((kind) => queryKinds.includes(kind))
    ? WRITE_QUERY_SCORES.relatedKind
    : WRITE_QUERY_SCORES.otherKind;
}
