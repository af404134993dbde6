import { isNumber, LosslessNumber, stringify } from "lossless-json";
import type { Json } from "../../../json/values.js";
import { createArgumentError } from "../../arguments/argument-error.js";
import { parseJsonText } from "../../arguments/coerce.js";
import { parseBase64, parseByteString, parsePrefixedBase64 } from "./bytes.js";
import { decodeInteger, decodeJson } from "./cells.js";
import type { Column, ValueKind } from "./schema.js";

const TIMESTAMP_PATTERN =
  /^(\d{4}-\d\d-\d\d)(?:[T ]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d(?:\.\d+)?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const UTC_ZONE_PATTERN = /^(Z|[+-]00(:?00)?)$/i;

type ValueParser = [expectedFormat: string, parseText: (text: string) => string | Buffer | undefined];

const createPatternParser = (pattern: RegExp) => (text: string) => (pattern.test(text) ? text : undefined);
const NUMBER_PARSER: ValueParser = ["a number", (text) => (isNumber(text) ? text : undefined)];

/** Input must be validated here, because MySQL and SQLite silently coerce malformed values to zero or NULL. */
const PARSERS_BY_KIND: Partial<Record<ValueKind, ValueParser>> = {
  integer: ["an integer of at most 64 bits", parseInteger],
  decimal: NUMBER_PARSER,
  float: NUMBER_PARSER,
  boolean: ["true or false", (text) => (text === "true" ? "1" : text === "false" ? "0" : parseInteger(text))],
  uuid: ["a UUID", createPatternParser(/^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i)],
  date: ["a date, such as 2024-05-17", (text) => (isCalendarDate(text) ? text : undefined)],
  time: ["a time, such as 14:30:00", createPatternParser(/^-?\d{1,3}:[0-5]\d(:[0-5]\d(\.\d+)?)?([+-]\d\d(:\d\d)?)?$/)],
  datetime: [
    "a date or a timestamp without a time zone, such as 2024-05-17 14:30:00",
    (text) => parseTimestamp(text, false),
  ],
  instant: ["a date or a timestamp, such as 2024-05-17T14:30:00Z", (text) => parseTimestamp(text, true)],
  binary: ["base64 with padding", (text) => parsePrefixedBase64(text) ?? parseBase64(text)],
};

/** Validates `inputValue` and converts it to bindable text or bytes. `argument` is the name used in error messages. */
export function parseInputValue(column: Column, inputValue: unknown, argument: string): string | Buffer {
  const rejectValue = (expectedFormat: string): never => {
    throw createArgumentError(argument, `must be ${expectedFormat}`);
  };
  if (column.isArray)
    return Array.isArray(inputValue) ? formatArrayLiteral(column, inputValue, argument) : rejectValue("an array");
  if (column.kind === "json")
    return stringify((typeof inputValue === "string" && parseJsonText(inputValue)) || inputValue) as string;
  if (typeof inputValue === "object" && !(inputValue instanceof LosslessNumber)) return rejectValue("a single value");
  const text = String(inputValue);
  if (column.isBytes) return encodeCell(column, text);
  if (column.values && !column.values.includes(text)) return rejectValue(`one of: ${column.values.join(", ")}`);
  const parser = PARSERS_BY_KIND[column.kind];
  return parser ? (parser[1](text) ?? rejectValue(parser[0])) : text;
}

/** Converts a `cell` returned by the database back to a bindable value. */
export function encodeCell({ kind, isBytes, type }: Column, cell: Json): string | Buffer {
  if (isBytes) return parseByteString(String(cell), Number(/^binary\((\d+)/.exec(type)?.[1]) || undefined);
  if (kind === "binary") return parseBase64(String(cell)) ?? String(cell);
  return String(typeof cell === "boolean" ? Number(cell) : cell);
}

/** Applies the column type to `cell`: converts 0 and 1 to booleans and parses JSON text. */
export function formatCell({ kind, isArray }: Column, cell: Json, isDecoded: boolean): Json {
  // SUM over integers returns a decimal string.
  if (kind === "integer" && typeof cell === "string" && /^-?\d+$/.test(cell)) return decodeInteger(cell);
  if (isDecoded || isArray) return cell;
  if (kind === "boolean" && (cell === 0 || cell === 1)) return cell === 1;
  return kind === "json" && typeof cell === "string" ? decodeJson(cell) : cell;
}

export function isCalendarDate(text: string): boolean {
  // The round trip rejects dates such as February 30, which `Date` rolls over to March.
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

export function getNextDay(day: string): string {
  return new Date(Date.parse(day) + 86_400_000).toJSON().slice(0, 10);
}

function parseInteger(text: string): string | undefined {
  if (/^-?\d{1,18}$/.test(text)) return text;
  return /^-?\d{1,20}$/.test(text) && BigInt(text) >= -(2n ** 63n) && BigInt(text) < 2n ** 64n ? text : undefined;
}

/** Rejects a non-UTC offset unless `hasZone` is set, because dropping the offset would shift the time. */
function parseTimestamp(text: string, hasZone: boolean): string | undefined {
  const [, day = "", time = "00:00", seconds = ":00", zone = ""] = TIMESTAMP_PATTERN.exec(text) ?? [];
  if (!isCalendarDate(day) || (zone && !hasZone && !UTC_ZONE_PATTERN.test(zone))) return undefined;
  return `${day} ${time}${seconds}${hasZone ? zone : ""}`;
}

function formatArrayLiteral(column: Column, elements: unknown[], argument: string): string {
  const literals = elements.map((element) => {
    if (element === null) return "NULL";
    if (Array.isArray(element) && column.kind !== "json") return formatArrayLiteral(column, element, argument);
    const value = parseInputValue({ ...column, isArray: false }, element, argument);
    return `"${(typeof value === "string" ? value : `\\x${value.toString("hex")}`).replace(/["\\]/g, "\\$&")}"`;
  });
  return `{${literals.join(",")}}`;
}
