import { memoize } from "../../../cache/memoize.js";
import { isJsonObject, type Json, type JsonObject } from "../../../json/values.js";
import {
  AMBIGUOUS_NAME_KEY_PATTERN,
  AUTH_CONTEXT_PATTERN,
  CHANGE_MEMBER_PATTERN,
  CHANGED_FIELD_KEY_PATTERN,
  CONTENT_KEY_PATTERN,
  CONTENT_MEMBER_PATTERN,
  DATA_MAP_KEY_PATTERN,
  LEXICAL_OR_ASSET_KEY_PATTERN,
  MESSAGE_PARENT_PATTERN,
  NAME_MEMBER_PATTERN,
  NUMERIC_SECRET_HINT_PATTERN,
  PAGING_PARENT_PATTERN,
  SECRECY_FLAG_MEMBER_PATTERN,
  SECRET_ENTRIES_NAME_PATTERN,
  SECRET_MAP_NAME_PATTERN,
  SECRET_OBJECT_TYPE_PATTERN,
  SECRET_PAYLOAD_KEY_PATTERN,
  SECRET_TYPE_PATTERN,
  SIGNED_FORM_FIELD_PATTERN,
  TICKET_VALUE_PATTERN,
  TYPE_MEMBER_PATTERN,
  VALUE_MEMBER_PATTERN,
} from "../../../language/secret-context.js";
import { SECRET_METADATA_PATTERN } from "../../../language/secret-names.js";
import { splitWords } from "../../../language/words.js";
import { canHoldSecret, classifyName, isSecretName } from "../../../secrets/field-names.js";
import {
  isOpaqueValue,
  isReadableIdentifier,
  isSecretPlaceholder,
  isSecretValue,
  isSentence,
} from "../../../secrets/values.js";
import { hasKey, isKeyMaterial } from "./key-material.js";

/** The context used to classify a value as secret. */
export interface MemberContext {
  /** The name to classify: the value's key, or the name in a sibling field. */
  name: string;
  /** True if the value is an element of the array `name`. */
  isElement?: boolean;
  /** True if a sibling marks the value as secret, which applies to all nested strings. */
  isDeclaredSecret?: boolean;
}

/** The role of a member in a name-value pair or inside a secret object. */
type MemberRole = "name" | "value" | "content" | "change" | "type" | "flag" | "metadata" | "other";

const ROLE_PATTERNS: [MemberRole, RegExp][] = [
  ["value", VALUE_MEMBER_PATTERN],
  ["content", CONTENT_MEMBER_PATTERN],
  ["change", CHANGE_MEMBER_PATTERN],
  ["flag", SECRECY_FLAG_MEMBER_PATTERN],
  ["type", TYPE_MEMBER_PATTERN],
  ["name", NAME_MEMBER_PATTERN],
  ["metadata", SECRET_METADATA_PATTERN],
];
/** The private parameters of a JSON Web Key (RFC 7518, section 6). */
const JWK_PRIVATE_KEY_PATTERN = /^(d|p|q|dp|dq|qi|k)$/;
/** The classification name for an object with arbitrary keys and secret values. */
const SECRET_MAP_NAME = "secrets";
const COMPOUND_NAME_PATTERN = /^[a-z\d]+(?:[_.][a-z\d]+){1,8}$/i;
const FIELD_NAME_PATTERN = /^(?=.{2,120}$)[\w.:/@[\]{}$-]+(?: [\w-]+){0,3}$/;

const getMemberRole = memoize((key: string): MemberRole => {
  const words = splitWords(key).join(" ");
  return ROLE_PATTERNS.find(([, pattern]) => pattern.test(words))?.[0] ?? "other";
});

function isValueKey(key: string): boolean {
  return getMemberRole(key) === "value";
}

/** Returns a function that derives the context of each member of `object` from its siblings and `parent`. */
export function createMemberResolver(object: JsonObject, parent: MemberContext): (key: string) => MemberContext {
  const isInSecret = canHoldSecret(parent.name);
  let declaration: MemberContext | null | undefined;
  return (key) => {
    const role = getMemberRole(key);
    if (parent.isDeclaredSecret) return { name: key, isDeclaredSecret: true };
    if (role === "value" || role === "content") {
      if (declaration === undefined) declaration = findDeclaration(object);
      // An article titled "Password" also has content, so a sibling name applies only to value, `data` and `content`.
      const canInheritDeclaration = role === "value" || declaration?.isDeclaredSecret || CONTENT_KEY_PATTERN.test(key);
      if (declaration && canInheritDeclaration && isDeclarationApplicable(declaration, key, object)) {
        const isMap = isJsonObject(object[key]) && classifyName(declaration.name) === "secret";
        return isMap ? { name: SECRET_MAP_NAME } : declaration;
      }
    }
    if (role === "change") {
      if (declaration === undefined) declaration = findDeclaration(object);
      if (declaration && isSecretChangeValue(declaration, key, object)) return declaration;
    }
    // Items of a typed list may omit their own `kind`.
    if (key === "items" && object.kind === "SecretList") return { name: SECRET_MAP_NAME };
    if (isInSecret && isSecretData(key, object, parent)) return { name: key, isDeclaredSecret: true };
    if (key === "codes" && isSecretName(`${parent.name}_codes`)) return { name: `${parent.name}_codes` };
    if (key.length <= 2 && JWK_PRIVATE_KEY_PATTERN.test(key) && "kty" in object)
      return { name: key, isDeclaredSecret: true };
    if (isKeyMaterial(key, object, parent.name)) return { name: key, isDeclaredSecret: true };
    if (isFalsePositive(key, object, parent)) return { name: "" };
    if (!isInSecret || canHoldSecret(key)) return { name: key };
    // Map entries are classified like array elements.
    const isEntry = role === "other" && !parent.isElement && isJsonObject(object[key]);
    if (isEntry && SECRET_ENTRIES_NAME_PATTERN.test(parent.name) && classifyName(key) !== "position")
      return { name: parent.name, isElement: true };
    return { name: resolveSecretMemberName(key, object, parent) };
  };
}

/** Finds a member that marks the value of `object` as secret: `key: "DB_PASSWORD"`, `secret: true`, `kind: "Secret"`. */
function findDeclaration(object: JsonObject): MemberContext | null {
  let declaration: MemberContext | null = null;
  for (const key in object) {
    const value = unwrapText(object[key]);
    const role = getMemberRole(key);
    if (role === "flag" && (value === true || value === 1 || value === "true"))
      return { name: "", isDeclaredSecret: true };
    if (typeof value !== "string") continue;
    const isAmbiguousName =
      "value" in object && AMBIGUOUS_NAME_KEY_PATTERN.test(key) && COMPOUND_NAME_PATTERN.test(value);
    if ((role !== "name" && role !== "type" && !isAmbiguousName) || !FIELD_NAME_PATTERN.test(value)) continue;
    if (role === "type") {
      if (classifyName(value) === "secret" || SECRET_TYPE_PATTERN.test(splitWords(value).join(" ")))
        return { name: "", isDeclaredSecret: true };
    } else if (canHoldSecret(value) && (!declaration || isSecretName(value))) declaration = { name: value };
  }
  return declaration;
}

/** True if `key` is the data map of a secret object that has no type field. */
function isSecretData(key: string, object: JsonObject, { name, isElement }: MemberContext): boolean {
  const isDataMap = DATA_MAP_KEY_PATTERN.test(key) && isJsonObject(object[key]);
  return isDataMap && /secrets?$/i.test(name) && (isElement === true || "metadata" in object);
}

/** Unwraps a typed attribute such as `{S: "text"}`. Returns any other `value` unchanged. */
function unwrapText(value: Json | undefined): Json | undefined {
  return isJsonObject(value) ? (value.S ?? value.stringValue ?? value) : value;
}

/** True if `key` is the old or new value in a change record such as `{field: "password", from, to}`. */
function isSecretChangeValue({ name }: MemberContext, key: string, object: JsonObject): boolean {
  if (!isSecretName(name) || name.includes(" ")) return false;
  // An email template named `reset_password` also has `from` and `to` fields.
  return !/^(from|to)$/i.test(key) || hasKey(object, CHANGED_FIELD_KEY_PATTERN);
}

function isDeclarationApplicable({ name, isDeclaredSecret }: MemberContext, key: string, object: JsonObject): boolean {
  const value = object[key];
  if (isDeclaredSecret) {
    // Ordinary records also match: a post can be flagged `sensitive`, and an event can have the type `reset_password`.
    if (isValueKey(key)) return true;
    const type = object.kind ?? object.type;
    return SECRET_PAYLOAD_KEY_PATTERN.test(key) && typeof type === "string" && SECRET_OBJECT_TYPE_PATTERN.test(type);
  }
  // Excludes records such as a product named "Gift Token" whose value is an amount.
  if (classifyName(name) === "token" && hasKey(object, LEXICAL_OR_ASSET_KEY_PATTERN)) return false;
  if (name.includes(" ") && /^[\d.,]+$/.test(String(value)) && !NUMERIC_SECRET_HINT_PATTERN.test(name)) return false;
  if (typeof value !== "string") return true;
  // A menu option's value often equals its label.
  if (splitWords(value).join("") === splitWords(name).join("")) return false;
  return (isValueKey(key) && !name.includes(" ")) || !isSentence(value);
}

function isFalsePositive(key: string, object: JsonObject, parent: MemberContext): boolean {
  const value = object[key];
  if (typeof value !== "string" || !canHoldSecret(key)) return false;
  const isMessage = MESSAGE_PARENT_PATTERN.test(parent.name);
  if (isMessage && (isSentence(value) || splitWords(value).join() === splitWords(key).join())) return true;
  const kind = classifyName(key);
  // A signed URL authorizes only one request and is unusable without these parameters.
  if (SIGNED_FORM_FIELD_PATTERN.test(key) && hasKey(object, /-signature$/i)) return true;
  if (kind === "possible" && /^([a-z]+_)*pass$|[a-z]Pass$/.test(key) && TICKET_VALUE_PATTERN.test(value))
    return ![parent.name, ...Object.keys(object)].some((name) => AUTH_CONTEXT_PATTERN.test(name) || isSecretName(name));
  if (kind !== "token") return false;
  if (PAGING_PARENT_PATTERN.test(parent.name) && /^token$/i.test(key)) return true;
  return !isOpaqueValue(value, 8) && hasKey(object, LEXICAL_OR_ASSET_KEY_PATTERN);
}

/** Returns the classification name for a member of an object such as `secret`, `api_keys[0]` or `credentials`. */
function resolveSecretMemberName(key: string, object: JsonObject, { name, isElement }: MemberContext): string {
  const role = getMemberRole(key);
  const value = object[key];
  const kind = classifyName(name);
  if (classifyName(key) === "position") return key;
  const isContent = role === "value" || role === "content";
  if (isJsonObject(value)) return isContent && kind === "secret" ? SECRET_MAP_NAME : role === "value" ? name : key;
  // Classify `private_key.pem` as `private_key_pem`.
  if (kind === "secret" && role === "other" && classifyName(`${name}_${key}`) === "secret") return name;
  if (role === "change") {
    const isChangeRecord =
      !isElement && Object.keys(object).every((siblingKey) => getMemberRole(siblingKey) === "change");
    if (kind === "secret" && isChangeRecord) return name;
    return /^(old|new)$/i.test(key) ? (kind === "secret" ? name : "credential") : key;
  }
  const isToken = /tokens?$/i.test(name) && kind !== "secret";
  if (isToken && hasKey(object, LEXICAL_OR_ASSET_KEY_PATTERN)) return key;
  if (typeof value === "string" && /^key$/i.test(key)) {
    // With a `name` or `value` sibling, `key` identifies an entry.
    const isSelector = isReadableIdentifier(value) && ("name" in object || "value" in object);
    return isSelector ? key : kind === "secret" ? name : "credential";
  }
  if (role === "value") return /secrets$/i.test(name) ? "secret" : isToken ? "credential" : name;
  if (role === "content") return kind === "secret" ? name : "credential";
  if (role !== "other" || kind === "possible" || (isToken && isElement)) return key;
  const isMapOfSecrets = !isElement && SECRET_MAP_NAME_PATTERN.test(name);
  return isMapOfSecrets ? "secret" : typeof value === "string" && isOpaqueValue(value) ? "credential" : key;
}

/** True if `value` is a secret or an array of secrets. False for objects, whose members are classified individually. */
export function isSecretMember(value: Json, context: MemberContext): boolean {
  if (value === null || typeof value === "boolean" || isJsonObject(value)) return false;
  if (!context.isDeclaredSecret && !canHoldSecret(context.name)) return false;
  if (Array.isArray(value)) {
    // An array of sentences under `password` contains validation errors.
    const isSecret = (item: Json): boolean =>
      typeof item === "string"
        ? !isSentence(item) && isSecretMember(item, context)
        : typeof item === "number" && /codes$/i.test(context.name);
    return value.every((item) => typeof item !== "object" || item === null) && value.some(isSecret);
  }
  if (context.isDeclaredSecret) return typeof value === "number" || !isSecretPlaceholder(value);
  return isSecretValue(context.name, value);
}
