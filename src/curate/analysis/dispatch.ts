import { DESTRUCTIVE_FLAG_PATTERN } from "../../language/destructive-words.js";
import { hasMatchingNoun } from "../../language/nouns.js";
import {
  AUDIT_RESOURCE_PATTERN,
  FILTER_DESCRIPTION_PATTERN,
  READ_SELECTOR_VALUE_PATTERN,
} from "../../language/read-words.js";
import { getVerbKind, hasNounSense, type VerbKind } from "../../language/verbs.js";
import { splitWords } from "../../language/words.js";
import { IMPERATIVE_WORD_PATTERN, STATE_INPUT_PATTERN, WRITE_FLAG_PATTERN } from "../../language/write-words.js";
import type { Effect } from "../../model/access.js";
import type { Input } from "../../model/catalog.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { isSelectorName } from "../../plan/input-usage.js";
import { getPrimaryVariant, getSchemaVariants } from "../../schema/variants.js";
import { type Action, getPayloadFields, hasModifyingMethod } from "./action.js";
import { isDocumentedAsRead } from "./imperative-path.js";
import { hasPluralLastSegment, listVerbs } from "./route.js";

/** Whether `name` is a one-word selector such as `action`. `payment_method` does not select an operation. */
export function isActionName(name: string): boolean {
  return isSelectorName(name) && splitWords(name).length === 1;
}

export function listEnumValues(schema: Schema, definitions: Definitions): string[] {
  return getSchemaVariants(schema, definitions).flatMap((variant) => (variant.enum ?? []).map(String));
}

/** Returns the strongest effect that the caller can select with an argument, such as `?action=delete`. */
export function getDispatchedEffect(action: Action, definitions: Definitions): Effect {
  const { operation } = action;
  if (operation.form !== "fetch" && operation.form !== "submit") return "read";
  const fields = Object.entries(getPayloadFields(action, definitions)).map(
    ([name, schema]): Input => ({ key: name, name, schema, role: "payload", required: false }),
  );
  // A create or update may store an `action` field as data, as in a rule or a permission.
  const isGeneric = listVerbs(action).every((verb) => verb === undefined);
  const inputs = operation.form === "fetch" ? operation.inputs : [...operation.inputs, ...(isGeneric ? fields : [])];
  const verbKinds = inputs.flatMap((input) => listSelectableKinds(input, action, definitions));
  return verbKinds.includes("destroy") ? "destructive" : verbKinds.includes("change") ? "write" : "read";
}

function listSelectableKinds(input: Input, action: Action, definitions: Definitions): (VerbKind | undefined)[] {
  const { name, schema, required, role } = input;
  const { operation, segments, summary, output } = action;
  const enumValues = listEnumValues(schema, definitions);
  const variant = getPrimaryVariant(schema, definitions);
  if (FILTER_DESCRIPTION_PATTERN.test(schema.description ?? variant.description ?? "")) return [];
  if (operation.form === "fetch" && role === "option" && (variant.type === "boolean" || enumValues.length > 0)) {
    const words = splitWords(name).join(" ");
    if (DESTRUCTIVE_FLAG_PATTERN.test(words)) return ["destroy"];
    if (WRITE_FLAG_PATTERN.test(words)) return ["change"];
  }
  const lastSegment = operation.route.at(-1);
  const isLastPathInput = lastSegment !== undefined && "input" in lastSegment && lastSegment.input === input.key;
  const isSelector = isActionName(name);
  const isRead = isDocumentedAsRead(action);
  const verbKinds = enumValues.map(classifyValue);
  // An input with another name is a selector if all its values are verbs, unless the operation is a documented read.
  const hasOnlyVerbs = verbKinds.length > 1 && !verbKinds.includes(undefined) && operation.form === "fetch";
  // On a collection, `state=on` and `type=delete` are filters.
  const isCollection = !action.isItem && hasPluralLastSegment(action);
  const isStateSetter = STATE_INPUT_PATTERN.test(name) && enumValues.some((value) => /^off$/i.test(value));
  const isCommand = operation.form === "fetch" && !isCollection && (isStateSetter || verbKinds.includes("destroy"));
  const canSelectAction =
    role === "identifier" ? isLastPathInput : isCommand || (hasOnlyVerbs && (required || verbKinds.includes("read")));
  if (!isSelector && (!canSelectAction || isRead || output.items)) return [];
  // A path that also accepts PUT or DELETE addresses an item, so its last segment is a key.
  const isModifiable = action.resource.actions.some((sibling) => sibling.isItem && hasModifyingMethod(sibling));
  if (role === "identifier" && isModifiable) return [];
  const subjects = [...(segments.at(-1)?.words ?? []), ...summary.object];
  if (operation.form === "fetch" && hasMatchingNoun(subjects, AUDIT_RESOURCE_PATTERN)) return [];
  if (enumValues.length === 0) {
    // Without an enum the caller can pass any action, including a write.
    const isUnconstrained =
      isSelector && role === "option" && required && variant.type === "string" && !isRead && !output.items;
    return isUnconstrained && !action.command ? ["change"] : [];
  }
  const hasReadValue = verbKinds.includes("read");
  // A documented read dispatches only if one of the enum values is itself a read.
  const isListOption = !required && output.items !== undefined;
  const isFilter = isRead ? !hasReadValue || isListOption : !hasReadValue && isListOption;
  return isFilter ? [] : verbKinds;
}

/** Returns the verb kind of an enum value such as `delete`, `user.remove` or `off`. */
function classifyValue(value: string): VerbKind | undefined {
  const words = splitWords(value);
  if (/^(post|put|patch)$/i.test(value)) return "change";
  if (getVerbKind(words[0]) === "read" || READ_SELECTOR_VALUE_PATTERN.test(words[0] ?? "")) return "read";
  const verbs = [words[0], words.at(-1)].filter(
    (word = "") => IMPERATIVE_WORD_PATTERN.test(word) || (getVerbKind(word) && !hasNounSense(word)),
  );
  const verbKinds = verbs.map((verb) => getVerbKind(verb) ?? "change");
  return verbKinds.includes("destroy") ? "destroy" : verbKinds[0];
}
