import type { CurationConfig } from "../../config/schema.js";
import { isObject, mapValues } from "../../json/values.js";
import { removeInvisibleCharacters } from "../../text/invisible-characters.js";

const TEXT_KEY_PATTERN = /^(description|instructions|glossary|text)$/;
/** Values under these keys are request or response data, which must not be modified. */
const DATA_KEY_PATTERN = /^(value|with|criteria|output|headers|default|enum|examples)$/;

/** Strips invisible characters from description text, which may be pasted or imported from an Arazzo document. */
export function sanitizeConfigText(config: CurationConfig): CurationConfig {
  function sanitizeValue(value: unknown, isDescriptionText: boolean): unknown {
    if (typeof value === "string") return isDescriptionText ? removeInvisibleCharacters(value) : value;
    if (Array.isArray(value)) return value.map((item) => sanitizeValue(item, false));
    if (!isObject(value)) return value;
    return mapValues(value, (member, key) =>
      DATA_KEY_PATTERN.test(key) ? member : sanitizeValue(member, isDescriptionText || TEXT_KEY_PATTERN.test(key)),
    );
  }
  return sanitizeValue(config, false) as CurationConfig;
}
