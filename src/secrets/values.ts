import {
  FUNCTION_WORD_PATTERN,
  PLACEHOLDER_VALUE_PATTERN,
  STATE_WORD_PATTERN,
  TEST_RESULT_VALUE_PATTERN,
  UPPER_CASE_PLACEHOLDER_PATTERN,
} from "../language/placeholders.js";
import {
  ASSET_NAME_PATTERN,
  NUMERIC_SECRET_NAME_PATTERN,
  PATH_CAPABLE_NAME_PATTERN,
  SHORT_PASSWORD_NAME_PATTERN,
} from "../language/secret-names.js";
import { splitWords } from "../language/words.js";
import { classifyName, isSecretName } from "./field-names.js";

const FILE_PATH_PATTERN = /^(~|\.{1,2})?\/[a-z_.-]+(\/[a-z\d_.-]+)*$/;
const ASSET_SYMBOL_PATTERN = /^(?:[a-z]{0,2}[A-Z]{2,6}\d?(?:\.[a-z])?|0x[\da-fA-F]{40}|\d+\.\d+)$/;
const IDENTIFIER_PATTERN = /^[A-Za-z]+\d{0,2}(?:[-_./:][A-Za-z]+\d{0,2})*$/;
const URL_OR_DATE_PATTERN = /^(?:[a-z][a-z\d+.-]*:\/\/|arn:|urn:|\d{4}-\d\d-\d\d|[\w.+-]+@[\w-]+\.[\w.-]+$|ssh-\w+ )/;
const AUTHORIZATION_VALUE_PATTERN = /^(?:basic|bearer|digest|token|bot|api-?key|negotiate|[\w-]*hmac[\w-]*) +(\S.*)$/i;
const PLACEHOLDER_PATTERNS = [PLACEHOLDER_VALUE_PATTERN, UPPER_CASE_PLACEHOLDER_PATTERN, STATE_WORD_PATTERN];
const MAX_CLASSIFIED_CHARS = 200;
/** A short `account_key` is usually a customer identifier, so its minimum is higher. */
const MIN_OPAQUE_LENGTHS = { default: 16, collection: 8, possible: 12, accountKey: 40, kubeconfig: 100 };
/** A random string splits into one very long word, or into very short words. */
const RANDOM_STRING_LIMITS = { longWordLength: 20, minLength: 16, meanWordLength: 3 };
const MIN_MNEMONIC_WORDS = 12;

/** Whether `value` is a placeholder for a secret, or only indicates whether one is set. */
export function isSecretPlaceholder(value: string): boolean {
  if (value.length > MAX_CLASSIFIED_CHARS) return false;
  return value.trim() === "" || PLACEHOLDER_PATTERNS.some((pattern) => pattern.test(value));
}

/** Whether `value` looks like a human-chosen name, such as `db-password` or `TLS_KEY`. */
export function isReadableIdentifier(value: string): boolean {
  if (value.length > MAX_CLASSIFIED_CHARS || !IDENTIFIER_PATTERN.test(value)) return false;
  const { longWordLength, minLength, meanWordLength } = RANDOM_STRING_LIMITS;
  const words = splitWords(value);
  const hasShortWords = value.length >= minLength && value.length / words.length <= meanWordLength;
  return !hasShortWords && words.every((word) => word.length < longWordLength);
}

export function isSentence(value: string): boolean {
  return value.includes(" ") && FUNCTION_WORD_PATTERN.test(value);
}

/** Whether `value` looks like a generated key: `minLength` or more non-space characters, not a name, URL or path. */
export function isOpaqueValue(value: string, minLength = MIN_OPAQUE_LENGTHS.default): boolean {
  return (
    value.length >= minLength &&
    /^[!-~]+$/.test(value) &&
    /[a-z]/i.test(value) &&
    !isReadableIdentifier(value) &&
    !URL_OR_DATE_PATTERN.test(value) &&
    !FILE_PATH_PATTERN.test(value)
  );
}

/** Whether `value` is a secret in a field called `name`. */
export function isSecretValue(name: string, value: string | number, kind = classifyName(name)): boolean {
  if (kind === "ordinary" || kind === "position") return false;
  const words = splitWords(name);
  const lastWord = words.at(-1) ?? "";
  const digitsPattern = lastWord.startsWith("cv") ? /^\d{3,4}$/ : /^\d{4,}$/;
  if (NUMERIC_SECRET_NAME_PATTERN.test(lastWord) && digitsPattern.test(String(value))) return true;
  if (typeof value === "number" || isSecretPlaceholder(value)) return false;
  if (kind === "secret") return !(PATH_CAPABLE_NAME_PATTERN.test(lastWord) && FILE_PATH_PATTERN.test(value));
  if (kind === "token")
    return !(ASSET_NAME_PATTERN.test(words.join(" ")) && ASSET_SYMBOL_PATTERN.test(value)) || isSecretName(value);
  if (kind === "collection")
    return isOpaqueValue(value, MIN_OPAQUE_LENGTHS.collection) && !ASSET_SYMBOL_PATTERN.test(value);
  if (SHORT_PASSWORD_NAME_PATTERN.test(lastWord))
    return !TEST_RESULT_VALUE_PATTERN.test(value) && !isSentence(value) && !FILE_PATH_PATTERN.test(value);
  if (lastWord.startsWith("cookie")) return /^[\w.-]+=[^;\s]/.test(value);
  if (lastWord === "mnemonic") return /^[a-z ]+$/.test(value) && value.split(" ").length >= MIN_MNEMONIC_WORDS;
  if (lastWord === "sas") return /(^|[?&])sig=/.test(value) && !value.includes("://");
  if (lastWord === "kubeconfig") return isOpaqueValue(value, MIN_OPAQUE_LENGTHS.kubeconfig);
  const credentials = lastWord.startsWith("auth") ? AUTHORIZATION_VALUE_PATTERN.exec(value)?.[1] : undefined;
  if (credentials !== undefined) return !isSecretPlaceholder(credentials) && !/^[A-Z]?[a-z ]+$/.test(credentials);
  // An object id, such as that of a payment authorization, has a type prefix.
  if (lastWord === "authorization" && /^[a-z]+_\w+$/.test(value)) return false;
  return isOpaqueValue(value, MIN_OPAQUE_LENGTHS[/account_?key/i.test(name) ? "accountKey" : "possible"]);
}
