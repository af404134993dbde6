import type { Json } from "./values.js";

/** Returns undefined if `text` is not valid JSON. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function detectIndent(json: string): string | undefined {
  return /^\s*[[{]\r?\n([ \t]+)/.exec(json)?.[1];
}
