import { memoize } from "../cache/memoize.js";
import {
  ACCOUNT_FIELD_PATTERN,
  ACCOUNT_PASSWORD_PATTERN,
  AMBIGUOUS_KEY_PATTERN,
  AMBIGUOUS_LAST_WORD_PATTERN,
  COLLECTION_NAME_PATTERN,
  CURSOR_NAME_PATTERN,
  DESIGN_TOKEN_PATTERN,
  ENCRYPTION_HINT_PATTERN,
  KEY_VARIABLE_PATTERN,
  NON_SECRET_PASS_PATTERN,
  PUBLIC_WORD_PATTERN,
  QUALIFIED_SECRET_PATTERN,
  REVEAL_FLAG_PATTERN,
  SECRET_METADATA_PATTERN,
  SECRET_NAME_PATTERN,
  SECRET_REFERENCE_PATTERN,
  TRANSLATED_PASSWORD_PATTERN,
  VARIANT_SUFFIX_PATTERN,
} from "../language/secret-names.js";
import { hasMatch } from "../language/word-list.js";
import { splitWords } from "../language/words.js";

/**
 * The classification of a field by its name.
 * - `secret`: any string is a secret (`password`, `api_keys`).
 * - `token`: a secret, unless it is a currency symbol or a unit of text.
 * - `collection`: holds secrets, or only their names (`secrets`, `tokens`).
 * - `possible`: a secret only if the value looks like one (`auth`, `access_key`).
 * - `position`: a paging or idempotency token, which grants no access and is needed by later calls.
 */
export type SecretNameKind = "secret" | "token" | "collection" | "possible" | "position" | "ordinary";

export const classifyName = memoize((name: string): SecretNameKind => {
  const words = splitWords(name);
  const wordCount = words.length;
  const hasVariantSuffix = (): boolean => words.length > 1 && VARIANT_SUFFIX_PATTERN.test(words.at(-1) as string);
  while (hasVariantSuffix() && !SECRET_NAME_PATTERN.test(words.join(""))) words.pop();
  const normalizedName = words.join("").replace(/[^a-z]/g, "");
  if (CURSOR_NAME_PATTERN.test(normalizedName) && !ACCOUNT_FIELD_PATTERN.test(normalizedName)) return "position";
  if (/keys?$/.test(normalizedName) && hasMatch(words, PUBLIC_WORD_PATTERN)) return "ordinary";
  if (NON_SECRET_PASS_PATTERN.test(normalizedName) || DESIGN_TOKEN_PATTERN.test(normalizedName)) return "ordinary";
  if (SECRET_REFERENCE_PATTERN.test(normalizedName)) return "possible";
  if (SECRET_NAME_PATTERN.test(normalizedName) || /password(hash|digest)$/.test(normalizedName)) return "secret";
  if (TRANSLATED_PASSWORD_PATTERN.test(words.join(" ")) || ACCOUNT_PASSWORD_PATTERN.test(normalizedName))
    return "secret";
  // `api_key_list` is equivalent to `api_keys`.
  if (SECRET_NAME_PATTERN.test(normalizedName.replace(/s?(list|values)$/, "s"))) return "secret";
  if (normalizedName === "pass" && wordCount > 1 && ENCRYPTION_HINT_PATTERN.test(name)) return "secret";
  if (normalizedName.endsWith("token")) return "token";
  if (COLLECTION_NAME_PATTERN.test(normalizedName)) return "collection";
  const isAmbiguous =
    AMBIGUOUS_KEY_PATTERN.test(normalizedName) || AMBIGUOUS_LAST_WORD_PATTERN.test(words.at(-1) ?? "");
  const phrase = words.join(" ");
  const isQualified = QUALIFIED_SECRET_PATTERN.test(phrase) && !SECRET_METADATA_PATTERN.test(phrase);
  return isAmbiguous || isQualified || KEY_VARIABLE_PATTERN.test(name) ? "possible" : "ordinary";
});

/** Whether a string in the field `name` is assumed to be a credential. */
export function isSecretName(name: string): boolean {
  const kind = classifyName(name);
  return kind === "secret" || kind === "token";
}

/** Whether the field `name` can hold a secret, depending on its value. */
export function canHoldSecret(name: string): boolean {
  const kind = classifyName(name);
  return kind !== "ordinary" && kind !== "position";
}

/** Whether the input `name`, such as `include_secrets`, makes an API return secrets. */
export const isRevealSecretsFlag = memoize((name: string): boolean =>
  REVEAL_FLAG_PATTERN.test(splitWords(name).join(" ")),
);
