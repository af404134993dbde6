import type { Json } from "../../../json/values.js";
import { parseLosslessJson } from "../../exact-json.js";

/** Returns a number if `digits` is a safe integer, and otherwise a string. */
export function decodeInteger(digits: string | bigint): number | string {
  const value = Number(digits);
  return Number.isSafeInteger(value) ? value : String(digits);
}

/** Returns NaN and infinities as strings, because JSON cannot represent them. */
export function decodeFloat(value: number): number | string {
  return Number.isFinite(value) ? value : String(value);
}

/** Returns `text` unchanged if it is invalid JSON, which a JSON column may still contain. */
export function decodeJson(text: string): Json {
  try {
    return parseLosslessJson(text);
  } catch {
    return text;
  }
}
