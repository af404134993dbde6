import { LosslessNumber, parse } from "lossless-json";
import { isRecord } from "../../json/lossless.js";
import { getOwnProperty, getValueAtPath, isEmpty, type Json, type JsonObject } from "../../json/values.js";
import { normalizeFieldName } from "../../language/paging-names.js";
import { MASK_WORD_PATTERN } from "../../language/placeholders.js";
import {
  CODE_FIELD_PATTERN,
  DATA_FIELD_PATTERN,
  MESSAGE_FIELD_PATTERN,
  SUCCESS_FLAG_FIELD_PATTERN,
} from "../../language/response-names.js";
import type { Definitions, Schema } from "../../model/schema.js";
import type { Merge } from "../../model/tool.js";
import { getReferenceName } from "../../schema/summary-fields.js";
import { getObjectSchema, getSchemaVariants, isReadOnlySchema } from "../../schema/variants.js";
import { canHoldSecret } from "../../secrets/field-names.js";
import type { OperationResponse } from "../backend.js";

/** Matches masks that APIs return for secrets or personal data: `********`, `a***@example.com`, `张*三`. */
const MASK_PATTERNS = [
  /^[*•]{6,}$/,
  /^(?=.{4,64}$)(?![*]+[^*]+[*]+$)(?=.*[^*•\s]).*[*•]{3,}/,
  /^\p{Script=Han}\*+\p{Script=Han}?$/u,
  MASK_WORD_PATTERN,
];
/** Also matches a star rating, so it applies only to fields with a secret name. */
const SHORT_MASK_PATTERN = /^[*•]{3,5}$/;

const MAX_WRAPPER_DEPTH = 2;

/**
 * Finds the response object that shares the most keys with `fieldNames`, or undefined if no object is clearly the
 * record. Numbers keep their exact source text.
 */
export function findRecord(response: OperationResponse, merge: Merge, fieldNames: string[]): JsonObject | undefined {
  const { body, text } = response;
  if (typeof body !== "object" || body === null || text === undefined) return body === undefined ? {} : undefined;
  const parseNumber = (digits: string): unknown =>
    String(Number(digits)) === digits && Math.abs(Number(digits)) <= Number.MAX_SAFE_INTEGER
      ? Number(digits)
      : new LosslessNumber(digits);
  const root = parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }) as Json;
  const declaredRecord = merge.from && getValueAtPath(root, merge.from);
  if (isRecord(declaredRecord)) return declaredRecord;
  const countSharedFields = (object: JsonObject): number =>
    Object.keys(object).filter((key) => findFieldName(key, fieldNames)).length;
  const [outermostObject, ...nestedObjects] = listObjects(root, 0).filter((object) => !isEnvelope(object, fieldNames));
  if (!outermostObject || countSharedFields(outermostObject) > 0) return outermostObject;
  const bestMatch = nestedObjects.reduce(
    (currentBest, object) => (countSharedFields(object) > countSharedFields(currentBest) ? object : currentBest),
    outermostObject,
  );
  // A record with no writable fields set contains only scalars, such as its ID.
  return countSharedFields(bestMatch) > 0 || !Object.values(bestMatch).some(Array.isArray) ? bestMatch : undefined;
}

/** Some APIs return keys in a different letter case than their spec declares. */
function findFieldName(key: string, fieldNames: string[]): string | undefined {
  return fieldNames.includes(key) ? key : fieldNames.find((name) => name.toLowerCase() === key.toLowerCase());
}

/** Renames stored keys to the request's field names, and derives `owner_id` from an expanded `owner`. */
function mapToRequestMembers(storedRecord: JsonObject, fieldNames: string[]): [string, Json][] {
  const members = Object.entries(storedRecord).map(([key, value]): [string, Json] => {
    const name = findFieldName(key, fieldNames) ?? key;
    return [Object.hasOwn(storedRecord, name) ? key : name, value];
  });
  const references = fieldNames.flatMap((name): [string, Json][] => {
    const id = getValueAtPath(storedRecord, [getReferenceName(name) ?? "", "id"]);
    return id === undefined || members.some(([key]) => key === name) ? [] : [[name, id]];
  });
  return [...members, ...references];
}

/** Lists `value` and its nested objects in pre-order. A single-element array is treated as its element. */
function listObjects(value: Json, depth: number): JsonObject[] {
  const object = Array.isArray(value) && value.length === 1 ? value[0] : value;
  if (!isRecord(object)) return [];
  const members = depth < MAX_WRAPPER_DEPTH ? Object.values(object) : [];
  return [object, ...members.flatMap((member) => listObjects(member, depth + 1))];
}

/** An envelope's `code` and `status` keys can collide with the record's field names. */
function isEnvelope(object: JsonObject, fieldNames: string[]): boolean {
  const keys = Object.keys(object);
  const isPayload = (key: string): boolean =>
    DATA_FIELD_PATTERN.test(normalizeFieldName(key)) && typeof object[key] === "object" && !fieldNames.includes(key);
  const isStatusKey = (key: string): boolean =>
    [SUCCESS_FLAG_FIELD_PATTERN, CODE_FIELD_PATTERN, MESSAGE_FIELD_PATTERN].some((pattern) =>
      pattern.test(normalizeFieldName(key)),
    );
  return keys.some(isPayload) && keys.every((key) => isStatusKey(key) || !fieldNames.includes(key));
}

interface WritableContext {
  definitions: Definitions;
  merge: Merge;
  /** Collects the paths of stored values that cannot be written back unchanged. */
  unwritablePaths: string[];
}

/** Returns the members of `storedRecord` that the request `schema` accepts. */
export function selectWritableFields(
  storedRecord: JsonObject,
  schema: Schema,
  context: WritableContext,
  path: string[] = [],
): JsonObject {
  const { definitions, merge, unwritablePaths } = context;
  const { properties, additionalProperties } = getObjectSchema(schema, definitions) ?? {};
  const members: [string, Json][] = [];
  for (const [key, value] of mapToRequestMembers(storedRecord, Object.keys(properties ?? {}))) {
    const fieldSchema = getOwnProperty(properties, key);
    const isManaged = fieldSchema
      ? isReadOnlySchema(fieldSchema, definitions)
      : additionalProperties === false || (path.length === 0 && merge.managed?.includes(key));
    if (isManaged) continue;
    const variants = getSchemaVariants(fieldSchema ?? {}, definitions);
    const convertMember = (member: Json, memberSchema: Schema = {}): Json =>
      isRecord(member) ? selectWritableFields(member, memberSchema, context, [...path, key]) : member;
    if (value === null) {
      // Omitting a null field that has a default would reset it to that default.
      if (variants.some((variant) => (variant.type ?? "null") === "null" || "default" in variant))
        members.push([key, null]);
    } else if (!hasAcceptedShape(value, fieldSchema, definitions) || isMasked(key, value)) {
      if (!isEmpty(value)) unwritablePaths.push([...path, key].join("."));
    } else if (Array.isArray(value)) {
      const itemSchema = variants.find(({ items }) => items)?.items;
      members.push([key, value.map((item) => convertMember(item, itemSchema))]);
    } else members.push([key, convertMember(value, fieldSchema)]);
  }
  return Object.fromEntries(members);
}

function isMasked(key: string, value: Json): boolean {
  if (typeof value !== "string") return false;
  return MASK_PATTERNS.some((pattern) => pattern.test(value)) || (SHORT_MASK_PATTERN.test(value) && canHoldSecret(key));
}

/** False if the API returns an object, such as an expanded reference, but accepts a scalar, or vice versa. */
function hasAcceptedShape(value: Json, schema: Schema | undefined, definitions: Definitions): boolean {
  return getSchemaVariants(schema ?? {}, definitions).some(({ type, items: itemSchema }) => {
    if (type === undefined || value === null) return true;
    if (Array.isArray(value))
      return type === "array" && value.every((item) => hasAcceptedShape(item, itemSchema, definitions));
    return isRecord(value) ? type === "object" : !/^(object|array|null)$/.test(type);
  });
}
