import { LIMITS } from "../../errors/limits.js";
import { isObject, type Json, type Scalar } from "../../json/values.js";
import type { Schema, SchemaType } from "../../model/schema.js";
import { findArrayExample } from "./examples.js";
import type { SpecNode } from "./node.js";

const SCHEMA_TYPES_BY_NAME = new Map<string, SchemaType>([
  ...(["string", "number", "integer", "boolean", "object", "array", "null"] as const).map(
    (type) => [type, type] as const,
  ),
  // These type names are invalid in JSON Schema, but common in hand-written specs.
  ["file", "string"],
  ["int", "integer"],
  ["long", "integer"],
  ["float", "number"],
  ["double", "number"],
  ["bool", "boolean"],
]);

const NUMBER_BOUND_KEYWORDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"] as const;
const COUNT_BOUND_KEYWORDS = [
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "minProperties",
  "maxProperties",
] as const;
const INT32_MAX = 2 ** 31 - 1;

/** Converts the keywords of `node` that contain no subschema from any dialect to JSON Schema 2020-12. */
export function readSchemaKeywords(node: SpecNode): Schema {
  const rawSchema = isObject(node.value) ? node.value : {};
  const schema: Schema = {};
  const declaredTypes = node.getStrings("type").map((type) => type.toLowerCase());
  const types = [...new Set(declaredTypes.flatMap((type) => SCHEMA_TYPES_BY_NAME.get(type) ?? []))];
  const unknownType = declaredTypes.find((type) => !SCHEMA_TYPES_BY_NAME.has(type) && type !== "any");
  if (unknownType) node.reportDiagnostic(`Unknown schema type "${unknownType}". The schema accepts any value.`);
  else if (types.length > 0) schema.type = types.length === 1 ? types[0] : types;

  const description = node.getString("description");
  if (description) schema.description = description;
  const isRawContent =
    rawSchema.contentMediaType !== undefined && rawSchema.contentEncoding === undefined && !rawSchema.contentSchema;
  const isFile =
    declaredTypes.includes("file") || (isRawContent && !/json|^text/.test(String(rawSchema.contentMediaType)));
  const format = isFile ? "binary" : rawSchema.contentEncoding === "base64" ? "byte" : node.getString("format");
  if (format) schema.format = format;
  if (format === "binary") schema.type ??= "string";

  const enumValues = "const" in rawSchema ? [rawSchema.const] : rawSchema.enum;
  if (Array.isArray(enumValues) && enumValues.length > LIMITS.enumValues) {
    node.reportDiagnostic(
      `The enum exceeds the limit of ${LIMITS.enumValues.toLocaleString("en")} values and is not enforced.`,
    );
  } else if (Array.isArray(enumValues) && enumValues.length > 0 && enumValues.every(isExactScalar)) {
    schema.enum = [...new Set(enumValues.map((value) => coerceScalar(value, types)))];
  }
  if ([rawSchema.default].flat().every(isExactScalar)) schema.default = rawSchema.default as Json;
  const example = rawSchema.example ?? (Array.isArray(rawSchema.examples) ? rawSchema.examples[0] : undefined);
  if (isExactScalar(example)) schema.examples = [example];
  else if (types.includes("array") && !hasItemType(rawSchema.items)) {
    const arrayExample = findArrayExample(node);
    if (arrayExample) schema.examples = [arrayExample];
  }

  readBounds(rawSchema, schema);
  const pattern = typeof rawSchema.pattern === "string" && convertToPortablePattern(rawSchema.pattern);
  if (pattern) schema.pattern = pattern;
  for (const flag of ["uniqueItems", "readOnly", "writeOnly", "deprecated"] as const) {
    if (node.getBoolean(flag)) schema[flag] = true;
  }
  return schema;
}

function hasItemType(items: unknown): boolean {
  return isObject(items) && ["type", "$ref", "properties", "oneOf", "anyOf", "allOf"].some((key) => key in items);
}

function readBounds(rawSchema: Record<string, unknown>, schema: Schema): void {
  for (const keyword of [...NUMBER_BOUND_KEYWORDS, ...COUNT_BOUND_KEYWORDS]) {
    const rawBound = rawSchema[keyword];
    const bound = typeof rawBound === "string" ? coerceScalar(rawBound, ["number"]) : rawBound;
    if (typeof bound !== "number" || !isExactScalar(bound)) continue;
    const isCount = (COUNT_BOUND_KEYWORDS as readonly string[]).includes(keyword);
    const isIneffective = isCount
      ? !Number.isInteger(bound) || bound <= 0 || bound >= INT32_MAX
      : keyword === "multipleOf" && bound <= 0;
    if (!isIneffective) schema[keyword] = bound;
  }
  // Before OpenAPI 3.1, these keywords were boolean modifiers of `minimum` and `maximum`.
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (rawSchema[flag] !== true || schema[bound] === undefined) continue;
    schema[flag] = schema[bound];
    delete schema[bound];
  }
}

/** An integer beyond 2^53 was rounded during parsing, so it may differ from the value in the spec. */
function isExactScalar(value: unknown): value is Scalar {
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  return value === null || typeof value === "string" || typeof value === "boolean";
}

/** Converts `value` to the declared type, since YAML parses an unquoted `1` as a number even in a string schema. */
export function coerceScalar(value: Scalar, types: SchemaType[]): Scalar {
  const [type, ...otherTypes] = types.filter((candidate) => candidate !== "null");
  if (value === null || otherTypes.length > 0) return value;
  if (type === "string") return String(value);
  if (typeof value !== "string") return value;
  if (type === "boolean" && /^(true|false)$/.test(value)) return value === "true";
  return (type === "integer" || type === "number") && /^-?\d{1,15}(\.\d+)?$/.test(value) ? Number(value) : value;
}

/** Validators use Unicode mode. Returns undefined for another regex dialect, leaving validation to the API. */
export function convertToPortablePattern(pattern: string): string | undefined {
  if (/^\/.*\/[a-z]*$/.test(pattern) || /\[:\w+:\]|&&/.test(pattern)) return undefined;
  const unescapedPattern = pattern.replace(/\\(.)/g, (escapeSequence, char: string) =>
    char === "-" ? "\\x2d" : /[_@:#%&=~'"<>!,; ]/.test(char) ? char : escapeSequence,
  );
  try {
    new RegExp(unescapedPattern, "u");
    return unescapedPattern;
  } catch {
    return undefined;
  }
}
