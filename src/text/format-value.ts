import { isEmpty, isObject } from "../json/values.js";

/** Serializes `value` independently of key order. */
export function formatValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(", ")}]`;
  return isObject(value) ? `{${formatMembers(value)}}` : String(value);
}

export function formatMembers(object: object): string {
  return Object.entries(object)
    .filter(([, value]) => !isEmpty(value))
    .map(([key, value]) => `${key}: ${formatValue(value)}`)
    .sort()
    .join(", ");
}
