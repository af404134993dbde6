import { isEmpty } from "../../json/values.js";
import { STATE_VERB_PATTERN, UNIVERSAL_DETERMINER_PATTERN } from "../../language/function-words.js";
import { hasMatchingNoun, isPlural, singularizeLastWord, singularizeWord } from "../../language/nouns.js";
import {
  NON_SWITCH_PREFIX_PATTERN,
  READ_SUMMARY_VERB_PATTERN,
  STATE_FILTER_PATTERN,
  STATUS_NOUN_PATTERN,
} from "../../language/read-words.js";
import { PATH_FILLER_WORD_PATTERN } from "../../language/resource-words.js";
import { getVerbKind, hasNounSense } from "../../language/verbs.js";
import { hasMatch } from "../../language/word-list.js";
import { splitWords } from "../../language/words.js";
import {
  ACKNOWLEDGEMENT_FIELD_PATTERN,
  ACTUATOR_NOUN_PATTERN,
  CONTROL_NOUN_PATTERN,
  DEQUEUE_VERB_PATTERN,
  DIRECTION_PATTERN,
  ID_SETTER_VERB_PATTERN,
  IMPERATIVE_WORD_PATTERN,
  ITEM_COMMAND_PATTERN,
  MARKABLE_NOUN_PATTERN,
  MOVEMENT_DIRECTION_PATTERN,
  PARTICLE_PATTERN,
  QUEUE_NOUN_PATTERN,
  QUEUE_POLL_VERB_PATTERN,
  SETTER_VERB_PATTERN,
  SUCCESS_FIELD_PATTERN,
  SWITCH_STATE_PATTERN,
  WRITE_RESULT_WORD_PATTERN,
} from "../../language/write-words.js";
import type { Effect } from "../../model/access.js";
import { type Action, hasModifyingMethod, hasSamePath, parseDescriptionPhrase } from "./action.js";

/** Whether the documentation or the operationId has a read verb. Ignores an operationId derived from the path. */
export function isDocumentedAsRead(action: Action): boolean {
  const { summary, label, command, segments } = action;
  const isReadVerb = (verb: string | undefined): boolean =>
    getVerbKind(verb) === "read" || READ_SUMMARY_VERB_PATTERN.test(verb ?? "");
  const pathWords = new Set(segments.flatMap(({ words }) => words.map(singularizeWord)));
  const isLabelDerivedFromPath = label.words.every(
    (word) => pathWords.has(singularizeWord(word)) || PATH_FILLER_WORD_PATTERN.test(word),
  );
  const summaryVerb = /^GET \//.test(action.operation.summary ?? "") ? undefined : summary.verb;
  // "Returns the new state" describes the response of a write.
  const details = parseDescriptionPhrase(action);
  const isWriteResult = hasMatch(details.words, WRITE_RESULT_WORD_PATTERN);
  const verbs = [summaryVerb, details.verb].filter((verb) => !isWriteResult || verb !== details.verb);
  return [command?.verb, ...verbs, isLabelDerivedFromPath ? undefined : label.verb].some(isReadVerb);
}

/** Returns the effect of a GET whose path ends in a command, such as `/door/open`. */
export function getImperativeEffect(action: Action): Effect {
  const { segments, command, output, resource } = action;
  const [previousSegment, lastSegment] = [segments.at(-2), segments.at(-1)];
  if (!lastSegment) return "read";
  const { words, ids } = lastSegment;
  const [firstWord = "", secondWord = ""] = words;
  // Dequeuing returns the item, so its documentation often uses "get".
  const isQueue = segments.some((segment) => hasMatchingNoun(segment.words, QUEUE_NOUN_PATTERN));
  if (isQueue && DEQUEUE_VERB_PATTERN.test(command?.verb ?? firstWord)) return "write";
  const isAfterQueue = singularizeLastWord((command ? lastSegment : previousSegment)?.words) === "queue";
  if (isAfterQueue && QUEUE_POLL_VERB_PATTERN.test(command?.verb ?? words.join())) return "write";
  if (command) return "read";
  if (isAfterQueue && firstWord === "next" && !isDocumentedAsRead(action)) return "write";
  // A path that also accepts PUT, PATCH or DELETE is a resource, so its GET is a read.
  const siblings = [...resource.actions, ...(resource.parent?.actions ?? [])];
  const isResourcePath = siblings.some((sibling) => hasModifyingMethod(sibling) && hasSamePath(sibling, action));
  if (isResourcePath || output.items || isDocumentedAsRead(action)) return "read";
  if (hasMatchingNoun([...words, ...splitWords(action.operation.summary ?? "")], STATUS_NOUN_PATTERN)) return "read";
  if (isDirectionCommand(action) || isItemCommand(action) || isRepeatedAsVerb(action)) return "write";
  // In a mailbox, `/read-all` marks every message.
  const isMailbox = MARKABLE_NOUN_PATTERN.test(singularizeLastWord(previousSegment?.words));
  if (isMailbox && words.join(" ") === "read all" && isEmpty(output.fields)) return "write";
  const hasComplement =
    words.length === 2 && (ACTUATOR_NOUN_PATTERN.test(secondWord) || PARTICLE_PATTERN.test(secondWord));
  const commandWord =
    words.length === 1 || hasComplement || SETTER_VERB_PATTERN.test(firstWord) ? firstWord : words.at(-1);
  const isSwitch = SWITCH_STATE_PATTERN.test(commandWord ?? "") && !NON_SWITCH_PREFIX_PATTERN.test(firstWord);
  if (!isSwitch && (commandWord !== firstWord || !IMPERATIVE_WORD_PATTERN.test(firstWord))) return "read";
  const isAfterPlural = previousSegment?.ids.length === 0 && isPlural(previousSegment.words.at(-1));
  if (isAfterPlural && STATE_FILTER_PATTERN.test(firstWord) && !isSwitch) return "read";
  // `/block/{hash}` and `/run/{id}` are items.
  if (ids.length > 0 && hasNounSense(firstWord) && !ID_SETTER_VERB_PATTERN.test(firstWord)) return "read";
  return getVerbKind(firstWord) === "destroy" ? "destructive" : "write";
}

/** Matches `/volume/up`, but not the filter `/monitors/down` or the health check `/health/up`. */
function isDirectionCommand({ segments, output }: Action): boolean {
  const [previousSegment, lastSegment] = [segments.at(-2), segments.at(-1)];
  const direction = lastSegment?.words.at(-1) ?? "";
  if (!lastSegment || !DIRECTION_PATTERN.test(direction)) return false;
  const subject = lastSegment.words.at(-2) ?? previousSegment?.words.at(-1) ?? "";
  if (CONTROL_NOUN_PATTERN.test(singularizeWord(subject)) || subject === "channel") return true;
  if (lastSegment.words.length > 1) return false;
  // A direction after an identifier moves the item, but `/episodes/{id}/next` reads the adjacent item.
  return MOVEMENT_DIRECTION_PATTERN.test(direction) && !isEmpty(previousSegment?.ids) && isEmpty(output.fields);
}

/** Detects commands such as `/orders/{id}/refund` from the declared response and the other operations at the path. */
function isItemCommand(action: Action): boolean {
  const { segments, operation, output, resource, summary } = action;
  const { words, ids } = resource.segment;
  const [word = ""] = words;
  if (words.length !== 1 || ids.length > 0 || !segments.at(-2)?.ids.length) return false;
  if (getVerbKind(word) !== "change" && !ITEM_COMMAND_PATTERN.test(word)) return false;
  // The segment is a resource if it has other operations or the summary uses it as a noun.
  const isDocumentedAsNoun =
    summary.words.length > 0 && summary.verb !== word && !/^GET \//.test(operation.summary ?? "");
  if (resource.operationCount > 1 || isDocumentedAsNoun || operation.output.kind === "binary") return false;
  const fieldNames = Object.keys(output.fields);
  if (fieldNames.length === 0) return ITEM_COMMAND_PATTERN.test(word);
  if (fieldNames.every((name) => ACKNOWLEDGEMENT_FIELD_PATTERN.test(name)))
    return ITEM_COMMAND_PATTERN.test(word) || hasMatch(fieldNames, SUCCESS_FIELD_PATTERN);
  // A command returns the item that it modified.
  const itemGetter = resource.parent?.actions.find((sibling) => sibling.isItem && sibling.operation.form === "fetch");
  return ITEM_COMMAND_PATTERN.test(word) && Object.keys(itemGetter?.output.fields ?? {}).join() === fieldNames.join();
}

/** An unlisted word is a verb if it also starts the summary, as in "Homes all axes" at `/home`. */
function isRepeatedAsVerb({ summary: { words, verb }, resource }: Action): boolean {
  const [firstWord = "", secondWord = ""] = words;
  return (
    getVerbKind(verb) === undefined &&
    singularizeWord(firstWord) === resource.segment.words.join() &&
    UNIVERSAL_DETERMINER_PATTERN.test(secondWord) &&
    !hasMatch(words, STATE_VERB_PATTERN) &&
    !resource.hasItems
  );
}
