import {
  BOOLEAN_PREFIX_PATTERN,
  CONTENT_HASH_PATTERN,
  GENERIC_VALUE_COLUMN_PATTERN,
  METADATA_SUFFIX_PATTERN,
  SECOND_FACTOR_TABLE_PATTERN,
  SECRET_COLUMN_PATTERN,
  SECRET_PREFIX_PATTERN,
} from "../language/secret-columns.js";
import { splitWords } from "../language/words.js";
import { isSecretName } from "./field-names.js";

/** Broader than `isSecretName`: a table also stores hashes and salts of secrets, and columns such as `api_keys.key`. */
export function isSecretColumnName(name: string, table = ""): boolean {
  const snakeCaseName = splitWords(name).join("_");
  if (BOOLEAN_PREFIX_PATTERN.test(snakeCaseName) || CONTENT_HASH_PATTERN.test(snakeCaseName)) return false;
  const entityName = table.replace(/s$/i, "");
  const qualifiedName = `${splitWords(entityName).join("_")}_${snakeCaseName}`;
  if (CONTENT_HASH_PATTERN.test(qualifiedName) && !SECRET_PREFIX_PATTERN.test(qualifiedName)) return false;
  const isSecretContent =
    entityName !== "" &&
    GENERIC_VALUE_COLUMN_PATTERN.test(name) &&
    (hasSecretSuffix(entityName) ||
      SECOND_FACTOR_TABLE_PATTERN.test(entityName) ||
      hasSecretSuffix(`${entityName}_${name}`));
  const isDerivedFromSecret = SECRET_PREFIX_PATTERN.test(snakeCaseName) && !METADATA_SUFFIX_PATTERN.test(snakeCaseName);
  const isSnmpCommunity = snakeCaseName === "community" && /snmp/i.test(table);
  return isSecretContent || isDerivedFromSecret || isSnmpCommunity || hasSecretSuffix(name);
}

function hasSecretSuffix(name: string): boolean {
  return isSecretName(name) || SECRET_COLUMN_PATTERN.test(name.toLowerCase().replace(/[^a-z]/g, ""));
}
