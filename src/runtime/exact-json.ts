import { isNumber, isSafeNumber } from "lossless-json";
import type { Json } from "../json/values.js";

/** Matches a number whose digit count or exponent may exceed double precision. */
const LONG_NUMBER_PATTERN = /(?:^|[:,[])\s*-?\d(?:[\d.]{15}|[\d.]*[eE][+-]?\d{3})/;
/** Also matches an unterminated string; otherwise matching would restart at each escaped quote inside it. */
const STRING_OR_NUMBER_PATTERN = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/gs;

/**
 * Parses `text`, returning numbers that would lose precision as strings. The numbers are quoted before `JSON.parse`
 * runs, because a pure JavaScript parser uses about 30 times the size of a long string in memory.
 */
export function parseLosslessJson(text: string): Json {
  if (!LONG_NUMBER_PATTERN.test(text)) return JSON.parse(text);
  return JSON.parse(text.replace(STRING_OR_NUMBER_PATTERN, (token) => (isUnsafeNumber(token) ? `"${token}"` : token)));
}

function isUnsafeNumber(token: string): boolean {
  if (!isNumber(token)) return false;
  return /^-?\d+$/.test(token) ? !Number.isSafeInteger(Number(token)) : !isSafeNumber(token);
}

/** Estimates, without parsing, whether the JSON `text` contains more than `maxCount` keys and values. */
export function hasTooManyValues(text: string, maxCount: number): boolean {
  if (text.length <= maxCount) return false;
  let valueCount = 0;
  let isInString = false;
  for (let index = 0; index < text.length && valueCount <= maxCount; index++) {
    const character = text.charAt(index);
    if (character === '"') isInString = !isInString;
    else if (character === "\\") index++;
    else if (!isInString && ",:[{".includes(character)) valueCount++;
  }
  return valueCount > maxCount;
}
