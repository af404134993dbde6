import { LIST_OR_SEARCH_PATTERN } from "../../language/action-verbs.js";
import { getNounKey, isPlural } from "../../language/nouns.js";
import type { Phrase } from "../../language/phrase.js";
import { hasMatch } from "../../language/word-list.js";
import type { Operation } from "../../model/catalog.js";

/** A literal route segment and the identifiers that follow it, such as `issues` and `{index}`. */
export interface ResourceSegment {
  words: string[];
  ids: string[];
  /** The segment represents the authenticated user. */
  isSelf?: boolean;
  /** The segment uses method-call syntax, as in `/servers/{id}:activate` and `/chat.post`. */
  isCall?: boolean;
  /** The route has only an identifier here, and `words` is derived from its name. */
  isImplied?: boolean;
}

/** The action named by a route segment: `addFollowers` has the verb "add" and the trailing word "followers". */
export interface Command {
  verb: string;
  trailingWords: string[];
}

/** An operation's route, split into resource segments and an optional command. */
export interface ParsedRoute {
  operation: Operation;
  segments: ResourceSegment[];
  command?: Command;
  /** Parsed from the summary, falling back to the first sentence of the description. */
  summary: Phrase;
  /** Parsed from the operationId. */
  label: Phrase;
}

export function getRouteKey(segments: readonly ResourceSegment[]): string {
  return segments
    .map(({ words, ids, isSelf }) => (isSelf ? "~" : getNounKey(words)) + (ids.length > 0 ? "/*" : ""))
    .join("/");
}

/** Returns the route key up to `segments[index]`, excluding that segment's identifiers. */
export function getCollectionKey(segments: readonly ResourceSegment[], index: number): string {
  return getRouteKey([...segments.slice(0, index), { ...(segments[index] as ResourceSegment), ids: [] }]);
}

export function hasPluralLastSegment({ segments }: ParsedRoute): boolean {
  return isPlural(segments.at(-1)?.words.at(-1));
}

export function hasTrailingIdentifier({ segments }: ParsedRoute): boolean {
  return (segments.at(-1)?.ids.length ?? 0) > 0;
}

export function listVerbs({ command, summary, label }: ParsedRoute): (string | undefined)[] {
  return [command?.verb, summary.verb, label.verb];
}

export function hasListVerb(route: ParsedRoute): boolean {
  return hasMatch(listVerbs(route), LIST_OR_SEARCH_PATTERN);
}

/** Whether the command names its own object, as `addFollowers` does. */
export function hasTrailingWords({ command }: ParsedRoute): boolean {
  return (command?.trailingWords.length ?? 0) > 0;
}
