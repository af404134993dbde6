import { GENERIC_READ_VERB_PATTERN, SPECIFIC_READ_VERB_PATTERN } from "../../language/action-verbs.js";
import { SEARCH_INPUT_PATTERN } from "../../language/input-names.js";
import { isPlural } from "../../language/nouns.js";
import { hasSingularObject, type Phrase } from "../../language/phrase.js";
import { BATCH_WORD_PATTERN } from "../../language/resource-words.js";
import { getCanonicalVerb, getVerbKind } from "../../language/verbs.js";
import type { Action } from "./action.js";
import { hasPluralLastSegment } from "./route.js";

/** Returns the tool name's verb for a read operation. */
export function selectReadVerb(sourceVerb: string, action: Action): string {
  const { isItem, operation, command } = action;
  const verb = getCanonicalVerb(sourceVerb);
  const isList = action.isList && !isSingleRecordRead(verb, action);
  const hasQueryInput = operation.inputs.some(({ name }) => SEARCH_INPUT_PATTERN.test(name));
  const canBeList =
    !isItem && (command?.verb === "list" || operation.output.kind === "unknown" || hasPluralLastSegment(action));
  if (verb === "find" && isList && hasQueryInput) return "search";
  if ((verb === "query" && operation.form === "submit") || (verb === "list" && canBeList)) return verb;
  const isSpecificVerb =
    !GENERIC_READ_VERB_PATTERN.test(verb) && (SPECIFIC_READ_VERB_PATTERN.test(verb) || operation.form === "submit");
  if (isSpecificVerb) return verb;
  return isList ? "list" : "get";
}

/** A single record may contain a paged list, such as a tree with its entries. */
function isSingleRecordRead(verb: string, action: Action): boolean {
  const { isItem, output, summary, command, resource } = action;
  if (!hasSingularObject(summary)) return false;
  if (command?.verb === "get" && command.trailingWords.length === 0) return true;
  const hasNestedList = (output.items?.length ?? 0) > 0;
  const hasSingularName =
    !isPlural(resource.title.at(-1)) && (isItem || !hasPluralLastSegment(action)) && !resource.isView;
  return verb === "get" && hasNestedList && hasSingularName && !summary.words.includes("list");
}

/** Returns the tool name's verb for a write operation. `phrase` is set if `sourceVerb` is not from the route. */
export function selectWriteVerb(sourceVerb: string, action: Action, phrase?: Phrase): string {
  const { operation, isItem, command, resource, effect } = action;
  const verb = getCanonicalVerb(sourceVerb);
  const verbs = [verb, getCanonicalVerb(phrase?.secondaryVerb ?? "")];
  const isReadVerb = getVerbKind(sourceVerb) === "read";
  if (verbs.includes("update") && verbs.includes("create")) return "set";
  // `DELETE /search` removes the matching records, so its name must not suggest a read.
  if (isReadVerb && operation.form === "remove" && !/^(read|view)$/.test(sourceVerb)) return "delete";
  if (sourceVerb === "read" || sourceVerb === "view")
    return phrase && operation.form === "submit" ? sourceVerb : "mark";
  if (sourceVerb === "post" && command) return sourceVerb;
  if (sourceVerb === "post" && isItem) return "update";
  if (sourceVerb === "put" && !command) return getDefaultWriteVerb(action);
  if (isReadVerb && BATCH_WORD_PATTERN.test(resource.noun.at(-1) ?? "")) return "run";

  const isMisleadingReadVerb =
    isReadVerb && operation.form === "submit" && effect !== "credential" && GENERIC_READ_VERB_PATTERN.test(verb);
  if (!isMisleadingReadVerb) return verb;
  if (sourceVerb === "return") return sourceVerb;
  if (phrase?.secondaryVerb) return getCanonicalVerb(phrase.secondaryVerb);
  return sourceVerb === "query" ? "run" : getDefaultWriteVerb(action);
}

/** Derives the verb from the HTTP method, for a write operation with no usable verb. */
export function getDefaultWriteVerb(action: Action): string {
  const { operation, isItem, resource } = action;
  if (operation.form === "remove") return "delete";
  if (operation.form === "patch") return "update";
  if (operation.form === "replace") return isItem || !hasPluralLastSegment(action) ? "update" : "set";
  if (operation.form === "fetch") return "run";
  if (!isItem) return hasPluralLastSegment(action) || resource.hasItems ? "create" : "submit";
  const isCreatedElsewhere = resource.actions.some((sibling) => sibling.operation.form === "submit" && !sibling.isItem);
  return isCreatedElsewhere ? "update" : "submit";
}
