import { memoize } from "../cache/memoize.js";
import { omitIfEmpty } from "../json/values.js";
import {
  ATTRIBUTE_FIELD_PATTERN,
  CONTENT_FIELD_PATTERN,
  COUNT_OR_TIME_FIELD_PATTERN,
  DATE_FIELD_PATTERN,
  FLAG_FIELD_PATTERN,
  ID_FIELD_PATTERN,
  LIFECYCLE_FIELD_PATTERN,
  LONG_TEXT_FIELD_PATTERN,
  MINOR_FIELD_PATTERN,
  NAME_FIELDS,
  NOISE_FIELD_PATTERN,
  OPEN_COUNT_FIELD_PATTERN,
  QUALIFIED_VALUE_FIELD_PATTERN,
  REFERENCE_FIELD_PATTERN,
  RELATION_FIELD_PATTERN,
  SETTING_FIELD_PATTERN,
  URL_FIELD_PATTERN,
  VALUE_FIELD_PATTERN,
  WEB_URL_FIELD_PATTERN,
} from "../language/record-fields.js";
import { SHORT_ID_PATTERN } from "../language/short-id.js";
import { splitWords } from "../language/words.js";
import type { Definitions, Schema } from "../model/schema.js";
import { isSecretName } from "../secrets/field-names.js";
import { getObjectSchema, getPrimaryVariant, getSchemaProperties } from "./variants.js";

/** Items with at most this many leaf fields are returned in full. */
const SMALL_ITEM_FIELD_COUNT = 8;
const MAX_FIELDS = 16;
/** Without this limit, the cost for nested objects is cubic in their property count. */
const MAX_NESTED_CANDIDATES = 12;
const MAX_NESTED_FIELDS = 3;
const MAX_WRAPPER_DEPTH = 3;

const FIELD_SCORES = { required: 11, id: 10.9, name: 10.5, descriptive: 4.5, enum: 4, nested: 2.5, other: 2 };
/** The score that a field needs to be always selected, to be expanded, and to be selected beyond the first few. */
const MIN_SCORES = { essential: 10, expanded: 7, relevant: 3 };
/** Relevance scores by snake-case field name. The first matching rule applies. */
const FIELD_SCORE_RULES: [RegExp, number][] = [
  [NOISE_FIELD_PATTERN, 0],
  [WEB_URL_FIELD_PATTERN, 4],
  [URL_FIELD_PATTERN, 0.5],
  [MINOR_FIELD_PATTERN, 1],
  [LIFECYCLE_FIELD_PATTERN, 9],
  [CONTENT_FIELD_PATTERN, 8],
  [VALUE_FIELD_PATTERN, 7],
  [RELATION_FIELD_PATTERN, 7],
  [FLAG_FIELD_PATTERN, 6],
  [DATE_FIELD_PATTERN, 6],
  [ATTRIBUTE_FIELD_PATTERN, 5],
  [QUALIFIED_VALUE_FIELD_PATTERN, 4.5],
  [OPEN_COUNT_FIELD_PATTERN, 4.4],
  [REFERENCE_FIELD_PATTERN, 4.2],
  [COUNT_OR_TIME_FIELD_PATTERN, 3.5],
  [SETTING_FIELD_PATTERN, 1],
];

const convertToSnakeCase = memoize((name) => splitWords(name).join("_"));

export function findNameField(fields: readonly string[]): string | undefined {
  const names = fields.map(convertToSnakeCase);
  return fields[NAME_FIELDS.map((name) => names.indexOf(name)).find((index) => index >= 0) ?? -1];
}

/** Returns `owner` for `owner_id` or `ownerId`. */
export function getReferenceName(field: string): string | undefined {
  return /^(.+?)(_id|Id)$/.exec(field)?.[1];
}

export function isIdField(field: string): boolean {
  return isCertainIdField(field) || SHORT_ID_PATTERN.test(convertToSnakeCase(field));
}

/** Excludes abbreviations such as `pid` and `tid`, which can also identify a parent or a trace. */
export function isCertainIdField(field: string): boolean {
  return ID_FIELD_PATTERN.test(convertToSnakeCase(field));
}

/** Returns the field that identifies a record. An abbreviation counts only as the first field of a named record. */
export function findIdField(fields: string[]): string | undefined {
  const [firstField = ""] = fields;
  const hasLeadingId = isIdField(firstField) && (fields.includes("name") || fields.includes("title"));
  return fields.find(isCertainIdField) ?? (hasLeadingId ? firstField : undefined);
}

/**
 * Returns the field paths that summarize a list item, highest score first, or undefined if the item is small enough to
 * return in full. `requiredFields` are the fields that other tools take as arguments.
 */
export function selectSummaryFields(
  itemSchema: Schema,
  definitions: Definitions,
  requiredFields: readonly string[] = [],
  wrapperDepth = 0,
): string[] | undefined {
  const fields = Object.entries(getSchemaProperties(itemSchema, definitions));
  if (countLeafFields(itemSchema, definitions, 0) <= SMALL_ITEM_FIELD_COUNT) return undefined;
  const [firstField] = fields;
  if (firstField && fields.length === 1) {
    if (wrapperDepth >= MAX_WRAPPER_DEPTH) return undefined;
    const [name, schema] = firstField;
    return selectSummaryFields(schema, definitions, [], wrapperDepth + 1)?.map((path) => `${name}.${path}`);
  }
  const hasName = findNameField(fields.map(([name]) => name)) !== undefined;
  const candidates = fields.flatMap(([name, schema]) => {
    const nestedFields = getNestedFields(schema, definitions);
    const paths = nestedFields ? selectNestedPaths(name, nestedFields, definitions, 1) : [name];
    const score = requiredFields.includes(name) ? FIELD_SCORES.required : scoreField(name, schema, definitions);
    // If the item has a name, lists omit the full text. The single-item tool returns it.
    const isLongText = hasName && LONG_TEXT_FIELD_PATTERN.test(convertToSnakeCase(name));
    if (paths.length === 0 || name.includes(".") || isLongText || score === 0) return [];
    const isDescriptive = score >= FIELD_SCORES.other && describesItem(name, schema, definitions);
    return [{ paths, score, priority: Math.max(score, isDescriptive ? FIELD_SCORES.descriptive : 0) }];
  });
  const isSelected = ({ priority }: { priority: number }, index: number): boolean =>
    priority >= MIN_SCORES.essential || index < (priority >= MIN_SCORES.relevant ? MAX_FIELDS : SMALL_ITEM_FIELD_COUNT);
  // `priority` decides which fields are selected, and `score` their order.
  candidates.sort((a, b) => b.score - a.score || (String(a.paths) < String(b.paths) ? -1 : 1));
  const selectedFields = new Set(candidates.toSorted((a, b) => b.priority - a.priority).filter(isSelected));
  return omitIfEmpty(candidates.filter((field) => selectedFields.has(field)).flatMap(({ paths }) => paths));
}

/** Whether a field is a count such as `likes`, a single nested record, or an object that holds the item's text. */
function describesItem(name: string, schema: Schema, definitions: Definitions): boolean {
  if (getPrimaryVariant(schema, definitions).type === "integer") return /^[a-z]+[^isu]s$/.test(name);
  const nestedNames = Object.keys(getSchemaProperties(schema, definitions));
  const isRecord = findNameField(nestedNames) !== undefined && nestedNames.some(isIdField);
  return isRecord || nestedNames.some((nestedName) => CONTENT_FIELD_PATTERN.test(nestedName));
}

/** Returns the names of `fields`, highest score first. */
export function sortFieldsByScore(fields: Record<string, Schema>, definitions: Definitions): string[] {
  return Object.entries(fields)
    .map(([name, schema]) => ({ name, score: scoreField(name, schema, definitions) }))
    .sort((a, b) => b.score - a.score || (a.name < b.name ? -1 : 1))
    .map(({ name }) => name);
}

function scoreField(name: string, schema: Schema, definitions: Definitions): number {
  const snakeCaseName = convertToSnakeCase(name);
  if (isSecretName(name) || schema.writeOnly || schema.deprecated) return 0;
  if (isIdField(name)) return FIELD_SCORES.id;
  if (NAME_FIELDS.includes(snakeCaseName)) return FIELD_SCORES.name - NAME_FIELDS.indexOf(snakeCaseName) / 100;
  const ruleScore = FIELD_SCORE_RULES.find(([pattern]) => pattern.test(snakeCaseName))?.[1];
  if (ruleScore !== undefined) return ruleScore;
  if (getPrimaryVariant(schema, definitions).enum) return FIELD_SCORES.enum;
  return getNestedFields(schema, definitions) ? FIELD_SCORES.nested : FIELD_SCORES.other;
}

/** Returns the properties of an object schema, or of an array's item schema. */
function getNestedFields(schema: Schema, definitions: Definitions): Record<string, Schema> | undefined {
  const variant = getPrimaryVariant(schema, definitions);
  return omitIfEmpty(getObjectSchema(variant.type === "array" ? variant.items : schema, definitions)?.properties);
}

/** Summarizes a nested entity by its name field, and any other object, such as an amount, by its top-scoring fields. */
function selectNestedPaths(
  path: string,
  fields: Record<string, Schema>,
  definitions: Definitions,
  level: number,
): string[] {
  const names = Object.keys(fields).filter((name) => !name.includes("."));
  const name = findNameField(names);
  const isEntity = names.some(isIdField);
  if (name && isEntity) return [`${path}.${name}`];
  return names
    .map((field) => ({ field, score: scoreField(field, fields[field] as Schema, definitions) }))
    .filter(
      ({ field, score }) =>
        score >= FIELD_SCORES.other && !(level > 1 && convertToSnakeCase(field) === "email" && field !== name),
    )
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_NESTED_CANDIDATES)
    .flatMap(({ field, score }) => {
      const nestedFields = getNestedFields(fields[field] as Schema, definitions);
      if (!nestedFields) return [`${path}.${field}`];
      const shouldExpand = level < 2 && score >= MIN_SCORES.expanded;
      return shouldExpand ? selectNestedPaths(`${path}.${field}`, nestedFields, definitions, level + 1) : [];
    })
    .slice(0, MAX_NESTED_FIELDS);
}

function countLeafFields(schema: Schema, definitions: Definitions, level: number): number {
  const fields = getNestedFields(schema, definitions);
  if (!fields) return 1;
  if (level > 2) return SMALL_ITEM_FIELD_COUNT + 1;
  let leafCount = 0;
  for (const field of Object.values(fields)) {
    leafCount += countLeafFields(field, definitions, level + 1);
    if (leafCount > SMALL_ITEM_FIELD_COUNT) break;
  }
  return leafCount;
}
