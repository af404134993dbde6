import { BASIC_WRITE_VERB_PATTERN } from "../../language/action-verbs.js";
import {
  DATA_RESET_TEXT_PATTERN,
  DELETION_FIELD_PATTERN,
  DESTRUCTION_NOUN_PATTERN,
  DESTRUCTIVE_OPTION_VERB_PATTERN,
  GENERIC_ACTION_PATTERN,
  IRREVERSIBLE_TEXT_PATTERN,
  REQUEST_VERB_PATTERN,
  RESET_VERB_PATTERN,
  STORAGE_DEVICE_PATTERN,
  TERMINABLE_NOUN_PATTERN,
  TERMINATION_VERB_PATTERN,
  UNDO_VERB_PATTERN,
  USER_REMOVAL_VERB_PATTERN,
  WRITE_OR_DELETE_PATTERN,
} from "../../language/destructive-words.js";
import { SEQUENCE_CONJUNCTION_PATTERN } from "../../language/function-words.js";
import { getNounKey, hasMatchingNoun } from "../../language/nouns.js";
import { extractSentences } from "../../language/sentences.js";
import { getCanonicalVerb, getVerbKind, getVerbKinds } from "../../language/verbs.js";
import { splitWords } from "../../language/words.js";
import { CONSUMING_VERB_PATTERN } from "../../language/write-words.js";
import type { Effect } from "../../model/access.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { getPrimaryVariant, getSchemaProperties } from "../../schema/variants.js";
import { type Action, getLeadingVerb, getOpeningText, getPayloadInput, getSubjectWords } from "./action.js";
import { hasCredentialResponse, isCredentialRotation } from "./credential-result.js";
import { getDispatchedEffect, isActionName, listEnumValues } from "./dispatch.js";
import { isReversibleDissociation } from "./dissociation.js";
import { inferFetchEffect } from "./fetch-effect.js";
import { canExecuteArbitraryInput } from "./free-form.js";
import { isReadOnlyPost } from "./read-only-post.js";

const MAX_OPTION_DEPTH = 2;

/** Infers the effect of `action`. Ambiguous cases resolve to the stronger effect. */
export function inferEffect(action: Action, definitions: Definitions): Effect {
  const effect = inferEffectFromText(action, definitions);
  if (effect === "destructive") return effect;
  if (hasCredentialResponse(action, effect, definitions)) return "credential";
  // Rotation invalidates the previous key irreversibly.
  return effect === "write" && isCredentialRotation(action) ? "destructive" : effect;
}

function inferEffectFromText(action: Action, definitions: Definitions): Effect {
  const { operation, command } = action;
  const secondVerbKind = getVerbKind(findSecondVerb(action));
  if (secondVerbKind === "destroy") return "destructive";
  if (secondVerbKind === "change" && getVerbKind(command?.verb) !== "destroy") return "write";
  if (operation.form === "probe") return "read";
  // Receiving a queue message makes it invisible to other consumers.
  if (CONSUMING_VERB_PATTERN.test(command?.verb ?? "")) return "write";
  if (operation.form === "fetch") {
    if (canExecuteArbitraryInput(action, definitions)) return "destructive";
    const effect = inferFetchEffect(action, definitions);
    return effect === "write" && isDataWipe(action) ? "destructive" : effect;
  }
  if (operation.form === "submit" && isReadOnlyPost(action, definitions)) return "read";
  return isDestructive(action, definitions) || canExecuteArbitraryInput(action, definitions) ? "destructive" : "write";
}

/** The second verb determines the effect of a command such as `findAndReplace`. */
function findSecondVerb({ command }: Action): string | undefined {
  return command?.trailingWords.find(
    (word, index, words) => SEQUENCE_CONJUNCTION_PATTERN.test(words[index - 1] ?? "") && getVerbKind(word),
  );
}

function isDestructive(action: Action, definitions: Definitions): boolean {
  const verb = getLeadingVerb(action) ?? "";
  const openingText = getOpeningText(action);
  const isCreateOrUpdate = action.operation.form !== "remove" && BASIC_WRITE_VERB_PATTERN.test(getCanonicalVerb(verb));
  if (IRREVERSIBLE_TEXT_PATTERN.test(openingText) && !isCreateOrUpdate) return true;
  if (UNDO_VERB_PATTERN.test(verb) && getVerbKind(verb) === "change") return false;
  if (isRemoval(action)) return !isReversibleDissociation(action, definitions);

  const subject = getNounKey([...action.resource.noun, ...action.summary.object]);
  return (
    (TERMINATION_VERB_PATTERN.test(verb) && TERMINABLE_NOUN_PATTERN.test(subject)) ||
    USER_REMOVAL_VERB_PATTERN.test(verb) ||
    isDataWipe(action) ||
    isDestructionRequest(action) ||
    canDispatchDestructiveAction(action, definitions)
  );
}

function isDataWipe(action: Action): boolean {
  const verb = getLeadingVerb(action) ?? "";
  const pathWords = [...action.resource.segment.words, ...(action.command?.trailingWords ?? [])];
  const text = `${getOpeningText(action)} ${pathWords.join(" ")}`;
  if (/^(re)?format$/.test(verb)) return STORAGE_DEVICE_PATTERN.test(text);
  if (!RESET_VERB_PATTERN.test(verb)) return false;
  return pathWords.includes("factory") || DATA_RESET_TEXT_PATTERN.test(getOpeningText(action));
}

function isDestructionRequest(action: Action): boolean {
  const hasRequestVerb = REQUEST_VERB_PATTERN.test(getCanonicalVerb(getLeadingVerb(action) ?? ""));
  const noun = getNounKey(getSubjectWords(action));
  return action.operation.form === "submit" && hasRequestVerb && DESTRUCTION_NOUN_PATTERN.test(noun);
}

function isRemoval({ operation, command, summary, label }: Action): boolean {
  const verbs = [command?.verb, summary.verb, summary.secondaryVerb, label.isCertain ? label.verb : undefined];
  return operation.form === "remove" || getVerbKinds(verbs).includes("destroy");
}

/** A batch or generic "action" endpoint has the effect of the strongest action that it accepts. */
function canDispatchDestructiveAction(action: Action, definitions: Definitions): boolean {
  const { summary, resource, command, label } = action;
  if (getDispatchedEffect(action, definitions) === "destructive") return true;
  const words = [...summary.words, ...resource.segment.words, ...(command?.trailingWords ?? [])];
  if (!hasMatchingNoun([...words, ...label.words, command?.verb ?? ""], GENERIC_ACTION_PATTERN)) return false;
  const [firstSentence = ""] = extractSentences(action.operation.description);
  return (
    WRITE_OR_DELETE_PATTERN.test(`${action.operation.summary ?? ""} ${firstSentence}`) ||
    hasDestructiveOption(getPayloadInput(action)?.schema, definitions, 0)
  );
}

function hasDestructiveOption(schema: Schema | undefined, definitions: Definitions, depth: number): boolean {
  // A batch is an array, a map, or a map of arrays.
  const { properties, additionalProperties } = getPrimaryVariant(schema, definitions);
  const entrySchema = !properties && typeof additionalProperties === "object" ? additionalProperties : schema;
  const variant = getPrimaryVariant(entrySchema, definitions);
  const fields = getSchemaProperties(variant.type === "array" ? variant.items : entrySchema, definitions);
  return Object.entries(fields).some(([name, field]) => {
    const verbs = isActionName(name) || /^type$/i.test(name) ? listEnumValues(field, definitions) : [];
    const isDeletion = DELETION_FIELD_PATTERN.test(splitWords(name).join(" "));
    return (
      verbs.some((verb) => DESTRUCTIVE_OPTION_VERB_PATTERN.test(splitWords(verb)[0] ?? "")) ||
      (isDeletion && (depth > 0 || getPrimaryVariant(field, definitions).type === "array")) ||
      (depth < MAX_OPTION_DEPTH && hasDestructiveOption(field, definitions, depth + 1))
    );
  });
}
