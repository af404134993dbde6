import { stringify } from "lossless-json";
import { isJsonMediaType } from "../../../http/media-types.js";
import { isRecord } from "../../../json/lossless.js";
import { isEmpty } from "../../../json/values.js";
import type { Encoding } from "../../../model/request-format.js";

export type EscapeFunction = (text: string) => string;
export type NameValuePair = [name: string, value: string];

const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

/** Percent-encodes every character except the unreserved characters of RFC 3986. */
export const escapeComponent: EscapeFunction = (text) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);

/** Escapes a query value with `allowReserved`. Characters that would end the value or the query stay encoded. */
const escapeUnreserved: EscapeFunction = (text) =>
  text.replace(/%[0-9a-f]{2}|[^:/?@!$'()*,;=]/giu, (match) => (match.length === 3 ? match : escapeComponent(match)));

/** Escapes a path value with `allowReserved`. `%` and characters that could change the route stay encoded. */
export const escapeReservedSegment: EscapeFunction = (text) => text.replace(/[^:@!$'()*+,]/gu, escapeComponent);

export const skipEscaping: EscapeFunction = (text) => text;

export function formatValue(value: unknown): string {
  if (value === null) return "";
  return typeof value === "object" ? (stringify(value) ?? "") : String(value);
}

export function formatMediaValue(value: unknown, mediaType: string): string {
  return isJsonMediaType(mediaType) ? (stringify(value) ?? "") : formatValue(value);
}

/** Serializes `value` to escaped name-value pairs for a query, form or cookie. */
export function serializePairs(
  name: string,
  value: unknown,
  encoding: Encoding,
  escapeText: EscapeFunction,
): NameValuePair[] {
  const { style = "form", mediaType } = encoding;
  const escapeName = escapeText === escapeUnreserved ? escapeComponent : escapeText;
  const formatItem = (item: unknown): string => escapeText(formatValue(item));
  if (mediaType) return [[escapeName(name), escapeText(formatMediaValue(value, mediaType))]];
  if (!Array.isArray(value) && !isRecord(value)) return [[escapeName(name), formatItem(value)]];
  if (style === "deepObject")
    return serializeDeepObject(name, value).map(([path, text]) => [escapeName(path), escapeText(text)]);
  if (encoding.explode ?? (style === "form" || style === "cookie")) {
    const entries: [string, unknown][] = Array.isArray(value)
      ? value.map((item) => [name, item])
      : Object.entries(value);
    return entries.flatMap(([key, item]) =>
      [item].flat().map((element): NameValuePair => [escapeName(key), formatItem(element)]),
    );
  }
  const delimiter = DELIMITERS[style];
  const items = (Array.isArray(value) ? value : Object.entries(value).flat()).map(formatItem);
  return items.length === 0 ? [] : [[escapeName(name), items.join(delimiter ? escapeText(delimiter) : ",")]];
}

export function serializeQueryPairs(name: string, value: unknown, encoding: Encoding): NameValuePair[] {
  return serializePairs(name, value, encoding, encoding.allowReserved ? escapeUnreserved : escapeComponent);
}

function serializeDeepObject(path: string, value: unknown): NameValuePair[] {
  if (!Array.isArray(value) && !isRecord(value)) return [[path, formatValue(value)]];
  if (isEmpty(value) && path.endsWith("]")) return [[path, ""]];
  return Object.entries(value).flatMap(([key, item]) => serializeDeepObject(`${path}[${key}]`, item));
}

/** Serializes `value` for a path parameter or a header. */
export function serializeSegment(name: string, value: unknown, encoding: Encoding, escapeText: EscapeFunction): string {
  const { style = "simple", explode = false, mediaType } = encoding;
  if (mediaType) return escapeText(formatMediaValue(value, mediaType));
  if (style === "matrix") {
    const pairs = serializePairs(name, value, { explode }, escapeText);
    return pairs.map(([key, text]) => (text === "" ? `;${key}` : `;${key}=${text}`)).join("");
  }
  const formatItem = (item: unknown): string => escapeText(formatValue(item));
  const items = isRecord(value)
    ? Object.entries(value).map((entry) => entry.map(formatItem).join(explode ? "=" : ","))
    : [value].flat().map(formatItem);
  const delimiter = DELIMITERS[style];
  if (style === "label") return `.${items.join(explode ? "." : ",")}`;
  return items.join(delimiter ? escapeText(delimiter) : ",");
}

export function joinPairs(pairs: readonly NameValuePair[], separator = "&"): string {
  return pairs.map(([name, value]) => `${name}=${value}`).join(separator);
}
