import { deduplicate, getOwnProperty, isJsonObject, type Json } from "../../../json/values.js";
import type { Definitions, Schema } from "../../../model/schema.js";
import { getSchemaVariants, type SchemaVariant } from "../../../schema/variants.js";

const MAX_DEPTH = 6;
const MAX_ITEMS = 5;
/** If a schema declares fewer optional fields than this, a valid object may omit all of them. */
const MIN_IDENTIFYING_FIELD_COUNT = 3;

export interface SchemaMismatch {
  /** Contains only names from the spec, because response keys may be user data. Empty for the response root. */
  path: string;
  message: string;
}

/** Validates `value` against `schema`. Nulls, extra fields, formats and bounds are ignored as common and harmless. */
export function findSchemaMismatches(
  value: Json,
  schema: Schema,
  definitions: Definitions,
  path = "",
  depth = 0,
): SchemaMismatch[] {
  if (value === null || depth > MAX_DEPTH) return [];
  const variants = getSchemaVariants(schema, definitions).filter(({ type }) => type !== "null");
  const matchingVariants = variants.filter((variant) => hasType(value, variant));
  if (variants.length > 0 && matchingVariants.length === 0) {
    const expectedTypes = deduplicate(variants.map(({ type }) => type)).join(" or ");
    return [{ path, message: `has type ${Array.isArray(value) ? "array" : typeof value}, expected ${expectedTypes}` }];
  }
  const findNestedMismatches = (nestedValue: Json, nestedSchema: Schema, pathSegment: string): SchemaMismatch[] =>
    findSchemaMismatches(nestedValue, nestedSchema, definitions, (path + pathSegment).replace(/^\./, ""), depth + 1);
  const mismatchesByVariant = matchingVariants.map(
    ({ items, properties = {}, required = [], additionalProperties }): SchemaMismatch[] => {
      if (Array.isArray(value))
        return items ? value.slice(0, MAX_ITEMS).flatMap((item) => findNestedMismatches(item, items, "[]")) : [];
      if (!isJsonObject(value)) return [];
      const names = Object.keys(properties);
      const isUnrelatedObject =
        (names.length >= MIN_IDENTIFYING_FIELD_COUNT || required.length > 0) &&
        names.length > 0 &&
        !additionalProperties &&
        Object.keys(value).length > 0 &&
        !names.some((name) => Object.hasOwn(value, name));
      if (isUnrelatedObject) return [{ path, message: "has none of the declared fields" }];
      const missingNames = required.filter(
        (name) => !Object.hasOwn(value, name) && !getOwnProperty(properties, name)?.writeOnly,
      );
      return [
        ...missingNames.map((name) => ({ path: path ? `${path}.${name}` : name, message: "is missing" })),
        ...Object.entries(properties).flatMap(([name, field]) =>
          findNestedMismatches(getOwnProperty(value, name) ?? null, field, `.${name}`),
        ),
      ];
    },
  );
  return mismatchesByVariant.sort((a, b) => a.length - b.length)[0] ?? [];
}

/**
 * Returns true if the root value or its items mismatch, which indicates a different resource and not a changed field.
 */
export function hasRootMismatch(mismatches: SchemaMismatch[]): boolean {
  return mismatches.some(({ path }) => path === "" || path === "[]");
}

function hasType(value: Json, { type }: SchemaVariant): boolean {
  if (type === "array") return Array.isArray(value);
  if (type === "object") return isJsonObject(value);
  // The JSON parser converts a number that exceeds double precision to a string.
  if (type === "integer" || type === "number")
    return typeof value === "number" || (typeof value === "string" && /^-?[\d.]{16,}(e[+-]?\d+)?$/i.test(value));
  return type === undefined || typeof value === type;
}
