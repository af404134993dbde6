import {
  BASIC_WRITE_VERB_PATTERN,
  GENERIC_READ_VERB_PATTERN,
  GENERIC_WRITE_VERB_PATTERN,
  NAMING_AUXILIARY_VERB_PATTERN,
} from "../../language/action-verbs.js";
import { SEQUENCE_CONJUNCTION_PATTERN } from "../../language/function-words.js";
import { getNounKey, isModifier, isPlural, singularizeLastWord, singularizeWord } from "../../language/nouns.js";
import type { Phrase } from "../../language/phrase.js";
import { getCanonicalVerb, getPastParticiple, getVerbKind } from "../../language/verbs.js";
import type { Definitions } from "../../model/schema.js";
import { getMethodAndPath } from "../../plan/operations.js";
import type { Action } from "./action.js";
import { getCommandObject, getDomainVerbObject, inflectResourceTitle } from "./intent-object.js";
import { getDefaultWriteVerb, selectReadVerb, selectWriteVerb } from "./intent-verb.js";
import type { Command } from "./route.js";

type Intent = Pick<Action, "verb" | "object">;

/** Infers the verb and object of the tool name. `action.effect` must already be set. */
export function inferIntent(action: Action, definitions: Definitions): Intent {
  const { effect, operation, command } = action;
  const isRead = effect === "read" || (effect === "credential" && operation.form === "fetch");
  const intent = command
    ? inferIntentFromCommand(action, command, isRead, definitions)
    : inferIntentFromText(action, isRead, definitions);
  return normalizeIntent(intent, action);
}

function inferIntentFromCommand(action: Action, command: Command, isRead: boolean, definitions: Definitions): Intent {
  const isReadVerb = getVerbKind(command.verb) === "read";
  // `findAndDelete` is named after its write verb.
  const [conjunction = "", secondVerb = "", ...remainingWords] = command.trailingWords;
  if (!isRead && isReadVerb && SEQUENCE_CONJUNCTION_PATTERN.test(conjunction) && getVerbKind(secondVerb)) {
    const verb = selectWriteVerb(secondVerb, action);
    return { verb, object: getCommandObject(action, verb, remainingWords, definitions) };
  }
  const shouldUseReadVerb = isRead || (action.effect === "credential" && isReadVerb);
  const verb = shouldUseReadVerb ? selectReadVerb(command.verb, action) : selectWriteVerb(command.verb, action);
  return { verb, object: getCommandObject(action, verb, command.trailingWords, definitions) };
}

function inferIntentFromText(action: Action, isRead: boolean, definitions: Definitions): Intent {
  const { operation, summary, label } = action;
  if (operation.form === "probe") {
    return getMethodAndPath(operation).method === "HEAD"
      ? { verb: "check", object: inflectResourceTitle(action, "get", definitions) }
      : { verb: "get", object: [...inflectResourceTitle(action, "get", definitions), "http", "options"] };
  }
  const phrase = [summary, label].find((candidate) => matchesEffect(candidate, action, isRead));
  const verb = selectPhraseVerb(phrase, action, isRead);
  const isGeneric = GENERIC_WRITE_VERB_PATTERN.test(verb) || GENERIC_READ_VERB_PATTERN.test(verb) || verb === "search";
  const object = phrase && !isGeneric ? getDomainVerbObject(action, verb, phrase, isRead) : undefined;
  return { verb, object: object ?? inflectResourceTitle(action, verb, definitions) };
}

function selectPhraseVerb(phrase: Phrase | undefined, action: Action, isRead: boolean): string {
  if (isRead) return selectReadVerb(phrase?.verb ?? "get", action);
  return phrase?.verb ? selectWriteVerb(phrase.verb, action, phrase) : getDefaultWriteVerb(action);
}

/** Rewrites unidiomatic names such as `search_search` and `create_action`. */
function normalizeIntent({ verb, object }: Intent, { summary, resource, command }: Action): Intent {
  if (verb === "create" && singularizeLastWord(object) === "action") return { verb: "run", object };
  if (getNounKey(object) === verb) {
    const summaryWords = summary.object.slice(-2).filter((word) => singularizeWord(word) !== verb);
    if (summaryWords.length > 0) return { verb, object: summaryWords };
    return { verb, object: verb === "search" ? ["all"] : object };
  }
  if (object.length > 1 && singularizeWord(object[0] ?? "") === verb) return { verb, object: object.slice(1) };
  // A timeline or a forecast is a single resource, although the response is a list.
  const isSingleRecord = !object.some(isPlural) && !object.some(isModifier) && !resource.hasItems && !command;
  if (verb === "list" && isSingleRecord) return { verb: "get", object };
  return { verb, object: removeParticiple(object, verb) };
}

/** Reduces "my starred repository" to "repository" when `verb` is "star". */
function removeParticiple(object: string[], verb: string): string[] {
  const stem = verb.replace(/^un/, "");
  const filteredWords = object.filter((word) => word !== getPastParticiple(stem) && word !== `${stem}ing`);
  const nounWords = filteredWords.filter((word) => word !== "my");
  return filteredWords.length < object.length && nounWords.length > 0 ? nounWords : object;
}

/** Whether the phrase's verb is consistent with `isRead` and the HTTP method. */
function matchesEffect({ verb, isCertain }: Phrase, { operation }: Action, isRead: boolean): boolean {
  const kind = getVerbKind(verb);
  if (!verb || NAMING_AUXILIARY_VERB_PATTERN.test(verb)) return verb === "request" && !isRead;
  if (isRead) return kind === "read" || (kind === "neutral" && (isCertain || verb === "check"));
  if (operation.form === "remove")
    return kind === "destroy" || (kind === "change" && !BASIC_WRITE_VERB_PATTERN.test(getCanonicalVerb(verb)));
  return kind !== "read" || operation.form === "submit";
}
