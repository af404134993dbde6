import { isEmpty } from "../../json/values.js";
import { GET_OR_LIST_PATTERN } from "../../language/action-verbs.js";
import {
  ACCESS_URL_PATTERN,
  CREDENTIAL_NOUN_PATTERN,
  CREDENTIAL_SEGMENT_PATTERN,
  CREDENTIAL_VALUE_FIELD_PATTERN,
  ISSUING_VERB_PATTERN,
  JOB_CREATION_VERB_PATTERN,
  KEY_FIELD_SUFFIX_PATTERN,
  KEY_SEGMENT_PATTERN,
  LISTED_CREDENTIAL_NOUN_PATTERN,
  LOGIN_VERB_PATTERN,
  NON_CREDENTIAL_TOKEN_PATTERN,
  NON_ISSUING_VERB_PATTERN,
  NON_SECRET_KEY_NOUN_PATTERN,
  REISSUING_VERB_PATTERN,
  RENEWAL_VERB_PATTERN,
  RESET_TOKEN_PATTERN,
  RESETTABLE_NOUN_PATTERN,
  ROTATABLE_NOUN_PATTERN,
  ROTATION_NOUN_PATTERN,
  ROTATION_VERB_PATTERN,
  SECRET_CONTENT_FIELD_PATTERN,
  STORED_SECRET_NOUN_PATTERN,
} from "../../language/credential-words.js";
import { getNounKey } from "../../language/nouns.js";
import { getCanonicalVerb } from "../../language/verbs.js";
import { hasMatch } from "../../language/word-list.js";
import type { Effect } from "../../model/access.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { getPrimaryVariant, getSchemaProperties } from "../../schema/variants.js";
import { canHoldSecret, isSecretName } from "../../secrets/field-names.js";
import { type Action, getLeadingVerb, getSubjectWords } from "./action.js";
import { listVerbs } from "./route.js";

const MAX_SECRET_FIELD_DEPTH = 2;

/** Returns the response paths where a credential resource stores secrets under generic names such as `value`. */
export function listSecretPaths(action: Action, definitions: Definitions): string[] {
  if (!isCredentialResource(action)) return [];
  const { output, resource, isList } = action;
  const isSecret = STORED_SECRET_NOUN_PATTERN.test(getNounKey(resource.noun));
  if (isList && isEmpty(output.fields)) {
    if (isSecret) return ["value", "data.*"];
    return getNounKey(resource.noun).endsWith(" key") ? ["key", "value"] : [];
  }
  const contentPaths = Object.entries(isSecret ? output.fields : {}).flatMap(([name, field]) => {
    const variant = getPrimaryVariant(field, definitions);
    // The keys of a map are secret names. An object with declared properties is classified per property.
    if (!SECRET_CONTENT_FIELD_PATTERN.test(name) || !isEmpty(variant.properties) || variant.type === "array") return [];
    return variant.type === "object" ? [`${name}.*`] : [name];
  });
  return [...listSecretFields(action, definitions), ...contentPaths];
}

function isCredentialResource(action: Action): boolean {
  return hasMatch([getSubjectWords(action), action.resource.segment.words].map(getNounKey), CREDENTIAL_NOUN_PATTERN);
}

function listSecretFields(action: Action, definitions: Definitions): string[] {
  const { output } = action;
  if (!isCredentialResource(action)) return [];
  return Object.keys(output.fields).filter(
    (name) =>
      CREDENTIAL_VALUE_FIELD_PATTERN.test(name.replace(/_/g, "")) &&
      getPrimaryVariant(output.fields[name], definitions).type !== "integer",
  );
}

/** Whether the purpose of `action` is to return a credential. `effect` is its effect before this check. */
export function hasCredentialResponse(action: Action, effect: Effect, definitions: Definitions): boolean {
  const { resource, output, summary, command, operation } = action;
  const verb = getCanonicalVerb(getLeadingVerb(action) ?? "");
  const isRead = effect === "read";
  const routeSubjects = [getSubjectWords(action), ...(command?.trailingWords.length ? [] : [resource.segment.words])];
  const subjects = [...routeSubjects, summary.object].map(getNounKey);
  if ((isRead && isAccessGrant(action, verb, subjects)) || isKeyListingPost(action, verb)) return true;

  if (!isRead && hasRotatedKeyResponse(action, definitions)) return true;

  const isLogin = LOGIN_VERB_PATTERN.test(verb);
  const canReturnCredential =
    subjects.some(isCredential) && !NON_ISSUING_VERB_PATTERN.test(verb) && operation.output.kind !== "none";
  if (!isLogin && !canReturnCredential) return false;
  if (isEmpty(output.fields)) {
    const isEdit = /^(replace|patch)$/.test(operation.form) && !REISSUING_VERB_PATTERN.test(verb);
    return isLogin || ((isRead || verb === "" || ISSUING_VERB_PATTERN.test(verb)) && !output.items && !isEdit);
  }
  // A token list is a management view, so it remains a read and its secrets are redacted.
  if (isRead && output.items) return false;
  return (
    (isRead && isSingletonSecretRoute(action)) ||
    containsSecretField(output.fields, definitions) ||
    listSecretFields(action, definitions).length > 0
  );
}

/** Whether `action` rotates or regenerates a key, which invalidates the previous key. */
export function isCredentialRotation(action: Action): boolean {
  const { operation, command, summary, label, resource } = action;
  const { words } = resource.segment;
  const leadingVerb = getLeadingVerb(action) ?? "";
  if (leadingVerb === "cancel" || label.verb === "cancel") return false;
  const parentNoun = resource.parent?.noun ?? [];
  const isCreation = operation.form === "submit" && JOB_CREATION_VERB_PATTERN.test(leadingVerb);
  if (isCreation && ROTATION_NOUN_PATTERN.test(words.at(-1) ?? ""))
    return ROTATABLE_NOUN_PATTERN.test(getNounKey(words.length > 1 ? words.slice(0, -1) : parentNoun));
  const verbs = command?.trailingWords.length ? [command.verb] : [...listVerbs(action), words[0]];
  const rotatedNoun = ROTATION_VERB_PATTERN.test(words.join()) ? parentNoun : [];
  const objects = [getSubjectWords(action), words, rotatedNoun, summary.object, label.object].map(getNounKey);
  const isReset = verbs.includes("reset") && hasMatch(objects, RESETTABLE_NOUN_PATTERN);
  return (
    (isReset || hasMatch(verbs, ROTATION_VERB_PATTERN)) &&
    objects.some((object) => ROTATABLE_NOUN_PATTERN.test(object) && !RESET_TOKEN_PATTERN.test(object))
  );
}

/** A rotation is assumed to return the new key unless the spec declares an empty or unrelated response. */
function hasRotatedKeyResponse(action: Action, definitions: Definitions): boolean {
  const { operation, output } = action;
  if (operation.output.kind === "none") return false;
  const hasSecret = containsSecretField(output.fields, definitions);
  const fieldNames = Object.keys(output.fields);
  if (!isCredentialRotation(action)) {
    const verb = getLeadingVerb(action) ?? "";
    const isKeyRenewal =
      RENEWAL_VERB_PATTERN.test(verb) && action.resource.noun.at(-1) === "key" && fieldNames.includes("key");
    return isKeyRenewal || (hasSecret && ROTATION_VERB_PATTERN.test(verb));
  }
  const hasKeyField = hasMatch(fieldNames, KEY_FIELD_SUFFIX_PATTERN) || fieldNames.some(canHoldSecret);
  return hasSecret || hasKeyField || fieldNames.length === 0;
}

/** Whether the operation issues a token, or a URL that grants login or write access. */
function isAccessGrant({ operation, label }: Action, verb: string, subjects: string[]): boolean {
  if (operation.form !== "submit" && verb !== "generate") return false;
  const labelSubject = label.object.join(" ");
  const allSubjects = [...subjects, labelSubject];
  if (hasMatch(allSubjects, ACCESS_URL_PATTERN)) return true;
  const issuedSubjects = verb === "generate" ? allSubjects : [labelSubject];
  return verb !== "check" && issuedSubjects.some((subject) => isCredential(subject) && /tokens?$/.test(subject));
}

/** APIs list keys with POST to keep the response out of caches and logs. */
function isKeyListingPost(action: Action, verb: string): boolean {
  if (action.operation.form !== "submit" || !GET_OR_LIST_PATTERN.test(verb)) return false;
  const subject = getNounKey(getSubjectWords(action));
  const isKey = LISTED_CREDENTIAL_NOUN_PATTERN.test(subject) && !NON_SECRET_KEY_NOUN_PATTERN.test(subject);
  return isKey || action.label.object.at(-1) === "secrets";
}

/** Matches non-collection routes such as `/clusters/{id}/credentials`. */
function isSingletonSecretRoute({ isItem, resource: { hasItems, segment } }: Action): boolean {
  const hasSecretName =
    CREDENTIAL_SEGMENT_PATTERN.test(segment.words.at(-1) ?? "") || KEY_SEGMENT_PATTERN.test(segment.words.join(" "));
  return !isItem && !hasItems && hasSecretName;
}

/** Searches `fields` breadth-first, visiting each definition once. */
function containsSecretField(fields: Record<string, Schema>, definitions: Definitions): boolean {
  const visitedSchemas = new Set<string | Schema>();
  const queue = [{ members: fields, depth: 0 }];
  for (const { members, depth } of queue) {
    for (const [name, field] of Object.entries(members)) {
      if (isSecretName(name) && getPrimaryVariant(field, definitions).type === "string") return true;
      const key = field.properties ? field : (field.$ref ?? field);
      if (depth === MAX_SECRET_FIELD_DEPTH || visitedSchemas.has(key)) continue;
      visitedSchemas.add(key);
      queue.push({ members: getSchemaProperties(field, definitions), depth: depth + 1 });
    }
  }
  return false;
}

function isCredential(subject: string): boolean {
  return CREDENTIAL_NOUN_PATTERN.test(subject) && !NON_CREDENTIAL_TOKEN_PATTERN.test(subject);
}
