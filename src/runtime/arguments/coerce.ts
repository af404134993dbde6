import { isNumber, isSafeNumber, LosslessNumber, parse } from "lossless-json";
import { getOwnProperty, isObject } from "../../json/values.js";
import type { Definitions, Schema } from "../../model/schema.js";
import {
  createUnionSchema,
  getObjectSchema,
  getSchemaVariants,
  isReadOnlySchema,
  memoizeBySchema,
  type SchemaVariant,
} from "../../schema/variants.js";
import { FileArgument, type FileInput } from "../backend.js";

export interface ValidationIssue {
  path: string[];
  message: string;
  /** The JSON Schema keyword that failed. `false` indicates an unknown field. */
  keyword?: string;
}

interface SchemaSummary {
  types: Set<SchemaVariant["type"]>;
  isFile: boolean;
  items: Schema;
  properties?: Record<string, Schema>;
  additionalProperties: Schema;
}

const ANY_SCHEMA: Schema = {};
const MAX_NESTING_DEPTH = 100;
const UNSAFE_INTEGER_MESSAGE = "is outside the safe integer range and was rounded; pass its digits as a string";

const summarizeSchema = memoizeBySchema((schema, definitions): SchemaSummary => {
  const variants = getSchemaVariants(schema, definitions);
  const itemSchemas = variants.flatMap(({ items }) => items ?? []);
  const { properties, additionalProperties } = getObjectSchema(schema, definitions) ?? {};
  return {
    types: new Set(variants.map(({ type }) => type)),
    isFile:
      variants.some(({ format }) => format === "binary") && variants.every(({ type = "" }) => /string|null/.test(type)),
    items: itemSchemas.length > 0 ? createUnionSchema(itemSchemas) : ANY_SCHEMA,
    properties,
    additionalProperties: typeof additionalProperties === "object" ? additionalProperties : ANY_SCHEMA,
  };
});

/** Corrects the mismatches that portable schemas and JSON cause: numbers and objects as strings, IDs as numbers. */
export class ValueCoercer {
  readonly issues: ValidationIssue[] = [];

  constructor(private readonly definitions: Definitions) {}

  coerceValue(value: unknown, schema: Schema, path: string[] = []): unknown {
    const summary = summarizeSchema(schema, this.definitions);
    if (path.length > MAX_NESTING_DEPTH)
      return this.addIssue(path.slice(0, 2), `exceeds the nesting limit of ${MAX_NESTING_DEPTH} levels`, null);
    if (value instanceof FileArgument) return value;
    if (summary.isFile && value !== null) return this.coerceFile(value, path);
    if (typeof value === "string") return this.coerceString(value, summary, schema, path);
    if (typeof value === "number") return this.coerceNumber(value, summary, path);
    if (value instanceof LosslessNumber) return isStringOnly(summary) ? value.value : value;
    if (Array.isArray(value))
      return value.map((item, index) => this.coerceValue(item, summary.items, [...path, String(index)]));
    if (!isObject(value)) return value;
    const getSchema = (name: string): Schema =>
      getOwnProperty(summary.properties, name) ?? summary.additionalProperties;
    const definedEntries = Object.entries(value).filter(([, member]) => member !== undefined);
    const writableEntries = definedEntries.filter(([name]) => !isReadOnlySchema(getSchema(name), this.definitions));
    // Parameters often reuse the schema of a read-only ID, and an object with only read-only fields is a reference.
    const isReference = path.length > 1 && writableEntries.length === 0;
    const entries = path.length === 0 || isReference ? definedEntries : writableEntries;
    return Object.fromEntries(
      entries.map(([name, member]) => [name, this.coerceValue(member, getSchema(name), [...path, name])]),
    );
  }

  private coerceString(text: string, { types }: SchemaSummary, schema: Schema, path: string[]): unknown {
    if (/\p{Surrogate}/u.test(text)) return this.addIssue(path, "contains an unpaired surrogate", text);
    if (types.has("string") || types.has(undefined)) return text;
    if ((types.has("integer") || types.has("number")) && isNumber(text)) return parseExactNumber(text);
    if (types.has("boolean") && /^(true|false)$/.test(text)) return text === "true";
    const parsedValue = types.has("object") || types.has("array") ? parseJsonText(text) : undefined;
    return parsedValue === undefined ? text : this.coerceValue(parsedValue, schema, path);
  }

  private coerceNumber(value: number, summary: SchemaSummary, path: string[]): unknown {
    if (Number.isInteger(value) && !Number.isSafeInteger(value) && !summary.types.has("number"))
      return this.addIssue(path, UNSAFE_INTEGER_MESSAGE, value);
    return Number.isInteger(value) && isStringOnly(summary) ? String(value) : value;
  }

  private coerceFile(value: unknown, path: string[]): FileArgument {
    const parsedValue = typeof value === "string" ? parseJsonText(value) : undefined;
    if (isFileDescriptor(parsedValue)) return this.coerceFile(parsedValue, path);
    if (typeof value === "string") return new FileArgument({ text: value });
    if (!isFileDescriptor(value)) {
      const message = "must have exactly one of text, base64 and path, and may have filename and media_type";
      return this.addIssue(path, message, new FileArgument({}));
    }
    if (/[^\w+/=\s-]/.test(value.base64 ?? "")) this.addIssue([...path, "base64"], "is not valid base64", null);
    if (!/^[ -~]*$/.test(value.media_type ?? ""))
      this.addIssue([...path, "media_type"], "is not a valid media type", null);
    return new FileArgument(value);
  }

  private addIssue<T>(path: string[], message: string, fallbackValue: T): T {
    this.issues.push({ path, message });
    return fallbackValue;
  }
}

/** Some clients send an object or array argument as a JSON string. Returns undefined if `text` is not such a string. */
export function parseJsonText(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return parse(text, undefined, parseExactNumber);
  } catch {
    return undefined;
  }
}

function parseExactNumber(digits: string): number | LosslessNumber {
  const value = Number(digits);
  return isSafeNumber(digits) && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : new LosslessNumber(digits);
}

function isStringOnly({ types }: SchemaSummary): boolean {
  return types.has("string") && !types.has("integer") && !types.has("number") && !types.has(undefined);
}

function isFileDescriptor(value: unknown): value is FileInput {
  if (!isObject(value)) return false;
  const keys = Object.keys(value);
  const contentKeys = keys.filter((key) => ["text", "base64", "path"].includes(key));
  const isAllowedKey = (key: string): boolean => [...contentKeys, "filename", "media_type"].includes(key);
  return contentKeys.length === 1 && keys.every((key) => isAllowedKey(key) && typeof value[key] === "string");
}
