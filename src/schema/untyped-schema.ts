import { tryParseJson } from "../json/text.js";
import { STRING_FIELD_PATTERN } from "../language/record-fields.js";
import { splitWords } from "../language/words.js";
import type { Schema, SchemaType } from "../model/schema.js";

export function isUntyped({ type, $ref, anyOf }: Schema): boolean {
  return type === undefined && $ref === undefined && anyOf === undefined;
}

/**
 * Returns the single type that a portable schema declares for an untyped JSON value. The default is `object`: with
 * `string`, a client sends a structured value as JSON text, which the API then stores or rejects as a string.
 */
export function inferDisplayType(schema: Schema, name = "", likelyType?: SchemaType): SchemaType {
  const sampleType = getScalarType(schema.examples?.[0] ?? schema.default ?? schema.enum?.[0]);
  if (sampleType) return sampleType;
  if (schema.pattern ?? schema.minLength ?? schema.maxLength) return "string";
  if ((schema.minimum ?? schema.maximum) !== undefined || /^(u?int\d*|float|double)$/.test(schema.format ?? ""))
    return "number";
  if (likelyType) return likelyType;
  const isText = schema.format || STRING_FIELD_PATTERN.test(splitWords(name).at(-1) ?? "");
  return isText ? "string" : "object";
}

/** Infers an array's item type from its example or default, or from a scalar variant in `variants`. */
export function inferItemType(variants: readonly Schema[]): SchemaType | undefined {
  const samples = variants.flatMap(({ type, examples, default: value }) =>
    type === "array" ? [examples?.[0], value] : [],
  );
  const item = samples.map(getFirstItem).find((value) => value !== undefined && value !== null);
  if (item !== undefined) return getScalarType(item) ?? "object";
  return (["string", "number", "integer"] as const).find((type) => variants.some((variant) => variant.type === type));
}

function getFirstItem(sample: unknown): unknown {
  const array = typeof sample === "string" ? tryParseJson(sample) : sample;
  return Array.isArray(array) ? array[0] : undefined;
}

function getScalarType(value: unknown): SchemaType | undefined {
  return (["string", "number", "boolean"] as const).find((type) => typeof value === type);
}
