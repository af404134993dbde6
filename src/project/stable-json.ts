import { isObject } from "../json/values.js";

/**
 * Serializes `value` with sorted keys. Objects for which `shouldExpand` returns true get one line per entry, to keep
 * diffs small.
 */
export function stringifyStableJson(
  value: unknown,
  shouldExpand: (path: string[]) => boolean,
  path: string[] = [],
): string {
  if (!isObject(value) || !shouldExpand(path))
    return JSON.stringify(value, (_, nestedValue) =>
      isObject(nestedValue) ? Object.fromEntries(getSortedEntries(nestedValue)) : nestedValue,
    );
  const indent = "  ".repeat(path.length);
  const lines = getSortedEntries(value).map(
    ([key, member]) =>
      `${indent}  ${JSON.stringify(key)}: ${stringifyStableJson(member, shouldExpand, [...path, key])}`,
  );
  return lines.length === 0 ? "{}" : `{\n${lines.join(",\n")}\n${indent}}`;
}

function getSortedEntries(object: Record<string, unknown>): [string, unknown][] {
  return Object.entries(object)
    .filter(([, value]) => value !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
}
