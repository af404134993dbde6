import { memoize } from "../../../cache/memoize.js";
import type { JsonObject } from "../../../json/values.js";
import {
  ACCESSOR_KEY_PATTERN,
  ASYMMETRIC_SCHEME_PATTERN,
  DESCRIPTOR_KEY_PATTERN,
  GRANT_KEY_PATTERN,
  KEY_MATERIAL_NAME_PATTERN,
  LOOKUP_KEY_PATTERN,
  PAIRED_KEY_NAME_PATTERN,
  PAIRED_KEY_PREFIX_PATTERN,
  PERMISSIONS_KEY_PATTERN,
  PUBLIC_KEY_TEXT_PATTERN,
  SYMMETRIC_PARENT_PATTERN,
  SYMMETRIC_SCHEME_PATTERN,
} from "../../../language/secret-context.js";
import { splitWords } from "../../../language/words.js";
import { isOpaqueValue, isReadableIdentifier } from "../../../secrets/values.js";

type ContextPredicate = (value: string, object: JsonObject, parentName: string) => boolean;

/** Matches hexadecimal or base64 text of at least 20 characters. */
const ENCODED_BYTES_PATTERN = /^[\w+/-]{20,}={0,2}$/;
const UUID_PATTERN = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const JOINED_WORDS_PATTERN = /^(?:[a-z]{1,15}\d{0,2}[_/-]){2,}[a-z\d]{1,12}$/;

const normalizeName = memoize((name: string): string => splitWords(name).join(" "));

export function hasKey(object: JsonObject, pattern: RegExp): boolean {
  return Object.keys(object).some((key) => pattern.test(key));
}

function isEncodedBytes(value: unknown): boolean {
  return (
    typeof value === "string" &&
    ENCODED_BYTES_PATTERN.test(value) &&
    /[a-z]/i.test(value) &&
    !isReadableIdentifier(value) &&
    !JOINED_WORDS_PATTERN.test(value)
  );
}

function isAccessGrant(value: string, object: JsonObject): boolean {
  return hasKey(object, GRANT_KEY_PATTERN) || (hasKey(object, PERMISSIONS_KEY_PATTERN) && !UUID_PATTERN.test(value));
}

/** Joins the words of `parentName` and of the algorithm and type fields of `object`. */
function describeObject(object: JsonObject, parentName: string): string {
  const descriptors = Object.entries(object).flatMap(([key, value]) =>
    typeof value === "string" && value.length <= 60 && DESCRIPTOR_KEY_PATTERN.test(key) ? splitWords(value) : [],
  );
  return [...descriptors, normalizeName(parentName)].join(" ");
}

function isPublicKey(object: JsonObject, parentName: string): boolean {
  return PUBLIC_KEY_TEXT_PATTERN.test(describeObject(object, parentName));
}

const isSecretKey: ContextPredicate = (value, object, parentName) => {
  if ("ssid" in object || "SSID" in object) return !("value" in object) && value !== (object.ssid ?? object.SSID);
  if (!isEncodedBytes(value) || hasKey(object, LOOKUP_KEY_PATTERN) || isPublicKey(object, parentName)) return false;
  const description = describeObject(object, parentName);
  if (SYMMETRIC_SCHEME_PATTERN.test(description)) return true;
  if (ASYMMETRIC_SCHEME_PATTERN.test(description)) return false;
  return SYMMETRIC_PARENT_PATTERN.test(description) || isAccessGrant(value, object);
};

const isSecretContent: ContextPredicate = (value, object, parentName) => {
  if (hasKey(object, /^http_?only$/i) || /^cookies?$/i.test(parentName)) return isOpaqueValue(value);
  if (!isEncodedBytes(value) || !/\bkeys?$/.test(normalizeName(parentName)) || isPublicKey(object, parentName))
    return false;
  return isAccessGrant(value, object) || SYMMETRIC_SCHEME_PATTERN.test(describeObject(object, parentName));
};

/** Access keys are issued in pairs for rotation. Two random values distinguish them from a table's primary key. */
const isRotatedKey: ContextPredicate = (value, object) =>
  isEncodedBytes(value) &&
  !value.includes("-") &&
  Object.keys(object).filter((key) => PAIRED_KEY_PREFIX_PATTERN.test(key) && isEncodedBytes(object[key])).length >= 2;

const CONTEXT_PREDICATES: [namePattern: RegExp, predicate: ContextPredicate][] = [
  [KEY_MATERIAL_NAME_PATTERN, isSecretKey],
  [/^value$/, isSecretContent],
  [PAIRED_KEY_NAME_PATTERN, isRotatedKey],
  [/^key material$/, (value, object, parentName) => isEncodedBytes(value) && !isPublicKey(object, parentName)],
  [/\bcommunity$/, (_, object, parentName) => /snmp/i.test(parentName) || hasKey(object, /snmp/i)],
  // If an accessor or role ID identifies the credential, `secret_id` is the secret itself.
  [/^secret id$/, (value, object) => isEncodedBytes(value) && hasKey(object, ACCESSOR_KEY_PATTERN)],
];

const findContextPredicate = memoize(
  (key: string): ContextPredicate | false =>
    CONTEXT_PREDICATES.find(([namePattern]) => namePattern.test(normalizeName(key)))?.[1] ?? false,
);

/** True if `parentName` or the siblings of `key` identify its value as a secret, not a lookup key or a public key. */
export function isKeyMaterial(key: string, object: JsonObject, parentName: string): boolean {
  const value = object[key];
  if (typeof value !== "string") return false;
  const isSecret = findContextPredicate(key);
  return isSecret !== false && isSecret(value, object, parentName);
}
