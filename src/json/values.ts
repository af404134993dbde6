export type Scalar = string | number | boolean | null;
export type Json = Scalar | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isJsonObject(value: Json | undefined): value is JsonObject {
  return isObject(value);
}

/** `key` comes from specs and callers, so it must not resolve inherited properties such as `constructor`. */
export function getOwnProperty<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

export function getValueAtPath(root: Json | undefined, path: readonly string[]): Json | undefined {
  let value = root;
  for (const key of path) {
    if (typeof value !== "object" || value === null) return undefined;
    value = Array.isArray(value) ? value[Number(key)] : getOwnProperty(value, key);
  }
  return value;
}

/** Returns a copy of `object` with `value` at `path`. An undefined `value` removes the property. */
export function copyWithValueAtPath<T>(object: T, path: readonly string[], value: unknown): T {
  const [key, ...remainingPath] = path;
  if (key === undefined) return value as T;
  const members = isObject(object) ? object : {};
  const member = copyWithValueAtPath(getOwnProperty(members, key), remainingPath, value);
  return omitUndefined({ ...members, [key]: member }) as T;
}

/** Returns `value` without the property at the given path, and without parent objects that become empty. */
export function omitPath(value: Json | undefined, [key, ...remainingPath]: readonly string[]): JsonObject {
  if (key === undefined || !isJsonObject(value)) return {};
  return copyWithValueAtPath(value, [key], omitIfEmpty(omitPath(getOwnProperty(value, key), remainingPath)));
}

export function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || value === "" || (typeof value === "object" && !hasMembers(value));
}

/** Returns undefined if `value` is empty, so that an optional property is omitted. */
export function omitIfEmpty<T>(value: T): T | undefined {
  return isEmpty(value) ? undefined : value;
}

function hasMembers(value: object): boolean {
  for (const _ in value) return true;
  return false;
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  transform: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, transform(value, key)]));
}

/** Returns a copy of `object` without undefined properties, so it spreads and compares like its JSON. */
export function omitUndefined<T extends object>(object: T): T {
  // Using `delete` would switch the object to V8's slower dictionary mode.
  let copy = {} as T;
  for (const key in object) {
    const value = object[key];
    if (value === undefined) continue;
    if (key === "__proto__") copy = { ...copy, [key]: value };
    else copy[key] = value;
  }
  return copy;
}

export function deduplicate<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}
