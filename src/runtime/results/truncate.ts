import { isJsonObject, type Json } from "../../json/values.js";

export interface Truncation {
  path: (string | number)[];
  /** The number of characters or items retained. Undefined if an object's members were dropped. */
  retainedLength?: number;
}

/** A member truncated below this length carries no useful information. */
const MIN_MEMBER_CHARS = 60;

export const getJsonLength = (value: Json): number => JSON.stringify(value).length;

/** Estimates, without serializing `value`, whether its JSON length is at most `maxChars`. */
export function isWithinLength(value: Json, maxChars: number): boolean {
  let remainingChars = maxChars;
  const consumeBudget = (node: Json): boolean => {
    remainingChars -= typeof node === "string" ? node.length + 3 : 4;
    if (remainingChars < 0) return false;
    if (Array.isArray(node)) return node.every(consumeBudget);
    if (!isJsonObject(node)) return true;
    return Object.keys(node).every((key) => consumeBudget(key) && consumeBudget(node[key] as Json));
  };
  return consumeBudget(value);
}

/** Exact only up to `maxChars`. Serializing a huge value at every nesting level would take minutes. */
function getCappedJsonLength(value: Json, maxChars: number): number {
  return isWithinLength(value, 2 * maxChars + 4) ? getJsonLength(value) : maxChars + 1;
}

/** Truncates `value` to a JSON length of at most `maxChars`, and records each truncation in `truncations`. */
export function truncateJson(
  value: Json,
  maxChars: number,
  truncations: Truncation[],
  path: Truncation["path"] = [],
): Json {
  if ((path.length === 0 ? getJsonLength(value) : getCappedJsonLength(value, maxChars)) <= maxChars) return value;
  if (typeof value === "string") {
    const truncatedText = truncateText(value, maxChars);
    truncations.push({ path, retainedLength: truncatedText.length });
    return truncatedText;
  }
  if (Array.isArray(value)) {
    const itemCount =
      getCappedJsonLength(value[0] ?? null, maxChars) > maxChars ? 0 : countItemsWithinLength(value, maxChars);
    if (Math.max(itemCount, 1) < value.length) truncations.push({ path, retainedLength: Math.max(itemCount, 1) });
    return itemCount > 0
      ? value.slice(0, itemCount)
      : [truncateJson(value[0] as Json, maxChars - 2, truncations, [...path, 0])];
  }
  if (!isJsonObject(value)) return value;

  // Small members are kept intact, and large members share the remaining budget.
  const retainedMembers: { key: string; member: Json; size: number; keyLength: number }[] = [];
  let minLength = 2;
  for (const key of Object.keys(value)) {
    const member = value[key] as Json;
    const size = getCappedJsonLength(member, Math.max(maxChars, MIN_MEMBER_CHARS));
    const keyLength = getJsonLength(key) + 2;
    minLength += keyLength + Math.min(size, MIN_MEMBER_CHARS);
    if (minLength > maxChars) {
      truncations.push({ path });
      break;
    }
    retainedMembers.push({ key, member, size, keyLength });
  }
  let remainingChars = maxChars - 2 - retainedMembers.reduce((sum, { keyLength }) => sum + keyLength, 0);
  for (const [index, entry] of retainedMembers.toSorted((a, b) => a.size - b.size).entries()) {
    const memberChars = Math.floor(remainingChars / (retainedMembers.length - index));
    entry.member = truncateJson(entry.member, memberChars, truncations, [...path, entry.key]);
    remainingChars -= getJsonLength(entry.member);
  }
  return Object.fromEntries(retainedMembers.map(({ key, member }) => [key, member]));
}

export function countItemsWithinLength(items: readonly Json[], maxChars: number): number {
  let size = 1;
  const itemCount = items.findIndex((item) => {
    size += getJsonLength(item) + 1;
    return size > maxChars;
  });
  return itemCount === -1 ? items.length : itemCount;
}

export function truncateText(text: string, maxChars: number): string {
  let prefix = text.slice(0, Math.max(0, maxChars - 2));
  // Escape sequences make the JSON longer than the raw text.
  while (prefix !== "" && getJsonLength(prefix) > maxChars)
    prefix = prefix.slice(0, Math.floor((prefix.length * (maxChars - 2)) / getJsonLength(prefix)));
  return prefix.replace(/[\ud800-\udbff]$/, "");
}

/** Returns the `fields` path that resumes after `truncation`. `offsets` has the start index of each requested slice. */
export function formatContinuationPath(truncation: Truncation, offsets?: ReadonlyMap<string, number>): string {
  let indexedPath = "";
  let keyPath = "";
  const addOffset = (index: number): number => index + (offsets?.get(keyPath) ?? 0);
  for (const segment of truncation.path) {
    if (typeof segment === "number") indexedPath += `[${addOffset(segment)}]`;
    else {
      indexedPath += indexedPath ? `.${segment}` : segment;
      keyPath += keyPath ? `.${segment}` : segment;
    }
  }
  const { retainedLength } = truncation;
  const suffix = retainedLength === undefined ? `${indexedPath && "."}NAME` : `[${addOffset(retainedLength)}:]`;
  return (indexedPath + suffix).slice(-120);
}
