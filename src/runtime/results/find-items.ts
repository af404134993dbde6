import { getValueAtPath, isJsonObject, type Json, type JsonObject } from "../../json/values.js";
import { normalizeFieldName, PAGING_CONTAINER_PATTERN } from "../../language/paging-names.js";
import {
  DATA_FIELD_PATTERN,
  ITEMS_FIELD_PATTERN,
  MESSAGE_FIELD_PATTERN,
  METADATA_ARRAY_FIELD_PATTERN,
} from "../../language/response-names.js";

/**
 * Finds the path of the item array in `payload`. `declaredPath` may be wrong, and many APIs omit an empty array.
 * Returns undefined if `payload` is not clearly a list.
 */
export function findItemsPath(payload: Json | undefined, declaredPath: string[]): string[] | undefined {
  if (Array.isArray(getValueAtPath(payload, declaredPath))) return declaredPath;
  if (Array.isArray(payload) || payload === null) return [];
  if (!isJsonObject(payload)) return undefined;
  const members = Object.entries(payload).map(([key, value]) => ({ key, name: normalizeFieldName(key), value }));
  const objects = members.filter(({ value }) => isJsonObject(value));
  const wrapper = objects.find(({ name }) => members.length === 1 || DATA_FIELD_PATTERN.test(name));
  if (wrapper && !Object.values(payload).some(Array.isArray)) {
    const wrappedPath = findWrappedItems(wrapper.value as JsonObject);
    if (wrappedPath) return [wrapper.key, ...wrappedPath];
  }
  const arrays = members.filter(({ name, value }) => Array.isArray(value) && !METADATA_ARRAY_FIELD_PATTERN.test(name));
  if (arrays.length > 0 && objects.some(({ name }) => !PAGING_CONTAINER_PATTERN.test(name))) return undefined;
  if (arrays.length === 1) return arrays.map(({ key }) => key);
  const hasMessage = members.some(({ name, value }) => MESSAGE_FIELD_PATTERN.test(name) && Boolean(value));
  const hasContent = objects.some(
    ({ name, value }) => DATA_FIELD_PATTERN.test(name) || Object.values(value as JsonObject).some(Array.isArray),
  );
  const isAbsent = declaredPath.length > 0 && (getValueAtPath(payload, declaredPath) ?? null) === null;
  return isAbsent && arrays.length === 0 && !hasMessage && !hasContent ? declaredPath : undefined;
}

/** A single record can also contain an array, so a wrapped array must have a conventional items name. */
function findWrappedItems(wrapper: JsonObject): string[] | undefined {
  const keys = Object.keys(wrapper).filter(
    (key) => Array.isArray(wrapper[key]) && ITEMS_FIELD_PATTERN.test(normalizeFieldName(key)),
  );
  return keys.length === 1 && !Object.hasOwn(wrapper, "id") ? keys : undefined;
}
