import { getOwnProperty } from "../json/values.js";
import type { RequestFormat } from "../model/request-format.js";
import type { Definitions, Schema } from "../model/schema.js";
import { getPrimaryVariant } from "../schema/variants.js";
import { isSelectorName } from "./input-usage.js";

/**
 * Whether `validation: lenient` applies to the input `key`. False if an unvalidated value could select another
 * operation and bypass the access level.
 */
export function canValidateLeniently(
  request: RequestFormat,
  { key, schema, required }: { key: string; schema: Schema; required: boolean },
  definitions: Definitions,
): boolean {
  const parameter = getOwnProperty(request.parameters, key);
  if (!parameter) return true;
  const name = parameter.name ?? key;
  const isMultiSegment = parameter.in === "path" && name.startsWith("+");
  return !isMultiSegment && !isSelectorName(name) && !(required && getPrimaryVariant(schema, definitions).enum);
}
