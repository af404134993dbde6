import { tryParseJson } from "../../json/text.js";
import { isObject, type Json } from "../../json/values.js";
import { isSecretName } from "../../secrets/field-names.js";
import { redactFields } from "../results/redact.js";
import { REDACTED, type SecretRegistry } from "../secrets.js";

const MAX_TEXT_CHARS = 200;
const MAX_ENTRIES = 50;
const MAX_DEPTH = 6;
const JSON_WITH_KEYS_PATTERN = /^\s*[[{].*"\s*:/s;

/** Prepares arguments for display: redacts `secrets` and `hiddenFields`, and truncates long values. */
export function redactArguments(value: unknown, secrets: SecretRegistry, hiddenFields: string[] = []): Json {
  const rules = { hide: hiddenFields, redactText: (text: string) => secrets.redactText(text), shouldKeepNames: true };
  return truncateValue(redactFields((value ?? null) as Json, rules, new Set()), 0);
}

function truncateValue(value: unknown, depth: number): Json {
  const truncateChild = (child: unknown): Json => truncateValue(child, depth + 1);
  // An object argument may be passed as a JSON string.
  if (typeof value === "string")
    return JSON_WITH_KEYS_PATTERN.test(value) ? truncateChild(parseJsonArgument(value)) : truncateText(value);
  if (typeof value !== "object" || value === null) return (value ?? null) as Json;
  if (depth > MAX_DEPTH) return "[nested too deeply]";
  const entries = Object.entries(value);
  const overflowLabels = entries.length > MAX_ENTRIES ? [`${entries.length - MAX_ENTRIES} more`] : [];
  const retainedEntries = entries.slice(0, MAX_ENTRIES);
  if (!isObject(value))
    return [...retainedEntries.map(([, item]) => truncateChild(item)), ...overflowLabels.map((label) => `[${label}]`)];
  return Object.fromEntries([
    ...retainedEntries.map(([name, child]) => [
      truncateText(name),
      isSecretName(name) ? REDACTED : truncateChild(child),
    ]),
    ...overflowLabels.map((label) => ["…", label]),
  ]);
}

function parseJsonArgument(text: string): unknown {
  return tryParseJson(text) ?? `(${text.length} characters of invalid JSON)`;
}

function truncateText(text: string): string {
  return text.length > MAX_TEXT_CHARS ? `${text.slice(0, MAX_TEXT_CHARS)}… (${text.length} characters)` : text;
}
