import { memoize } from "../../cache/memoize.js";
import {
  deduplicate,
  getOwnProperty,
  isEmpty,
  isJsonObject,
  type Json,
  type JsonObject,
  mapValues,
} from "../../json/values.js";
import { SELF_URL_FIELD_PATTERN } from "../../language/record-fields.js";
import type { Schema } from "../../model/schema.js";
import { findNameField, isIdField, selectSummaryFields } from "../../schema/summary-fields.js";
import { FieldSelector } from "./field-selector.js";
import { isWithinLength, type Truncation, truncateText } from "./truncate.js";

/** Below these sizes, the omission note would be larger than the omitted data. */
const SMALL_ITEM_CHARS = 300;
const SMALL_OBJECT_CHARS = 1500;
const MAX_REFERENCE_FIELDS = 10;
const MAX_DEPTH = 20;
/** Text is only a preview if the item has a name field. Otherwise it is the main content, as in a comment. */
const MAX_PREVIEW_CHARS = 200;
const MAX_CONTENT_CHARS = 1500;

const isIdKey = memoize(isIdField);
const isNameKey = memoize((key) => findNameField([key]) !== undefined);
const isSelfUrlKey = (key: string): boolean => SELF_URL_FIELD_PATTERN.test(key);

/** Reduces `items` to their ID and summary fields. Returns undefined if they should not be compacted. */
export function compactItems(
  items: Json[],
  plannedFields: string[] | undefined,
  truncations: Truncation[],
): Json[] | undefined {
  if (plannedFields?.[0] === "*") return undefined;
  const objects = items.filter(isJsonObject);
  if (objects.length < items.length || isWithinLength(items, SMALL_ITEM_CHARS * items.length)) return undefined;
  const rootKeys = deduplicate(plannedFields?.map((path) => path.split(".")[0] as string) ?? []);
  const existingKeys = rootKeys.filter((rootKey) => objects.some((item) => rootKey in item));
  const fields =
    existingKeys.length * 2 > rootKeys.length ? plannedFields : selectSummaryFields(inferSchema(objects, 0), {});
  if (!fields) return undefined;
  const selector = new FieldSelector(fields, false);
  const maxTextChars = findNameField(fields) ? MAX_PREVIEW_CHARS : MAX_CONTENT_CHARS;
  return items.map((item) => truncateStrings(selector.selectFields(item), maxTextChars, truncations, []));
}

/** Lists the non-empty fields that `compactedItems` omits fully or partially, with URL fields last. */
export function listOmittedFields(originalItems: Json[], compactedItems: Json[]): string[] {
  const fieldNames = new Set<string>();
  for (const [index, item] of originalItems.entries()) {
    const compactedItem = compactedItems[index];
    if (!isJsonObject(item) || !isJsonObject(compactedItem)) continue;
    for (const key in item) {
      const member = getOwnProperty(compactedItem, key);
      if (member === undefined ? !isEmpty(item[key]) : hasOmittedMembers(item[key] as Json, member))
        fieldNames.add(member === undefined ? key : `${key}.*`);
    }
  }
  const getUrlRank = (name: string): number => Number(/url$/i.test(name));
  return [...fieldNames].sort((a, b) => getUrlRank(a) - getUrlRank(b));
}

function hasOmittedMembers(originalValue: Json, compactedValue: Json | undefined): boolean {
  if (typeof originalValue !== "object" || originalValue === null || originalValue === compactedValue) return false;
  if (typeof compactedValue !== "object" || compactedValue === null) return true;
  return Object.entries(originalValue).some(([key, member]) => {
    const compactedMember = (compactedValue as JsonObject)[key];
    return compactedMember === undefined || hasOmittedMembers(member, compactedMember);
  });
}

/** Lists the fields that are empty in every item, which compaction drops. */
export function listEmptyFields(items: Json[]): string[] {
  const objects = items.filter(isJsonObject);
  return deduplicate(objects.flatMap(Object.keys)).filter((key) =>
    objects.every((item) => isEmpty(getOwnProperty(item, key))),
  );
}

/**
 * Reduces the resources embedded in `value` to their IDs and names. Only objects with a self URL are reduced, because
 * any other object may be content that the caller writes back.
 */
export function compactObject(value: Json, omittedPaths: Set<string>): Json {
  return isWithinLength(value, SMALL_OBJECT_CHARS) ? value : compactValue(value, false, "", omittedPaths);
}

function compactValue(value: Json, isEmbedded: boolean, path: string, omittedPaths: Set<string>, depth = 0): Json {
  if (depth > MAX_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => compactValue(item, isEmbedded, path, omittedPaths, depth + 1));
  if (!isJsonObject(value)) return value;
  const keys = Object.keys(value);
  const idKeys = keys.length > MAX_REFERENCE_FIELDS ? keys.filter(isIdKey) : [];
  const nameKey = isEmbedded && idKeys.length > 0 && keys.some(isSelfUrlKey) && findNameField(keys.filter(isNameKey));
  if (nameKey) {
    omittedPaths.add(`${path}.*`);
    return Object.fromEntries([...idKeys, nameKey].map((key) => [key, value[key] as Json]));
  }
  const prefix = path && `${path}.`;
  // A URL below the resource's own URL only describes the API's route structure.
  const urlPrefix = typeof value.url === "string" && `${value.url}/`;
  const members: [string, Json][] = [];
  for (const key in value) {
    const member = value[key] as Json;
    if (typeof member === "object")
      members.push([key, compactValue(member, isEmbedded || idKeys.length > 0, prefix + key, omittedPaths, depth + 1)]);
    else if (urlPrefix && key.endsWith("_url") && key !== "html_url" && String(member).startsWith(urlPrefix))
      omittedPaths.add(`${prefix}*_url`);
    else members.push([key, member]);
  }
  return Object.fromEntries(members);
}

function truncateStrings(value: Json, maxTextChars: number, truncations: Truncation[], path: string[]): Json {
  if (Array.isArray(value)) return value.map((item) => truncateStrings(item, maxTextChars, truncations, path));
  if (isJsonObject(value))
    return mapValues(value, (member, key) => truncateStrings(member, maxTextChars, truncations, [...path, key]));
  if (typeof value !== "string" || value.length <= maxTextChars * 1.5) return value;
  // A string without spaces is probably an ID or a URL, which is unusable when truncated.
  if (value.length < 2000 && /^[!-~]+$/.test(value)) return value;
  truncations.push({ path, retainedLength: 0 });
  return `${truncateText(value, maxTextChars)}…`;
}

function inferSchema(values: Json[], depth: number): Schema {
  const objects: JsonObject[] = values.flat().filter(isJsonObject).slice(0, 20);
  if (objects.length === 0 || depth > 3) return {};
  const entriesByKey = Map.groupBy(objects.flatMap(Object.entries), ([key]) => key);
  const properties = [...entriesByKey].map(([key, entries]) => {
    const members = entries.map(([, member]) => member);
    return [key, inferSchema(members, depth + 1)];
  });
  return { type: "object", properties: Object.fromEntries(properties) };
}
