import { crc32 } from "node:zlib";
import { isJsonObject, type Json, type JsonObject } from "../../json/values.js";
import { ID_KEY_PATTERN } from "../../language/record-fields.js";
import type { PageDigest } from "./cursor.js";

/** The query string of a signed URL changes in every response. */
const URL_WITH_QUERY_PATTERN = /("(?:https?:|\/)[^"?]*)\?[^"]*/g;

function hasId(item: Json): item is JsonObject {
  return isJsonObject(item) && Object.keys(item).some((key) => ID_KEY_PATTERN.test(key));
}

export function computeChecksum(value: Json): number {
  const text = JSON.stringify(value);
  return crc32(hasId(value) && text.includes("?") ? text.replace(URL_WITH_QUERY_PATTERN, "$1") : text) % 100_000_000;
}

/**
 * Returns the checksum that identifies `item` across pages, or 0. Equal items without an ID may be distinct rows, so
 * they get a checksum only if `isOverlapExpected` is true.
 */
export function computeItemChecksum(item: Json | undefined, isOverlapExpected = false): number {
  return item !== undefined && (hasId(item) || (isOverlapExpected && isJsonObject(item))) ? computeChecksum(item) : 0;
}

export function computePageDigest(items: Json[], isOverlapExpected = false): PageDigest {
  const checksums = items.map(computeChecksum);
  const isDistinct = new Set(checksums).size === items.length;
  const lastItemChecksum = isDistinct ? computeItemChecksum(items.at(-1), isOverlapExpected) : 0;
  return [items.length, computeChecksum(checksums), lastItemChecksum];
}

export function isSamePage(items: Json[], previousDigest: PageDigest | undefined): boolean {
  return previousDigest?.[0] === items.length && previousDigest[1] === computePageDigest(items)[1];
}

/** Returns the index in `items` of the previous page's last item, or -1. */
export function findOverlap(items: Json[], previousDigest: PageDigest | undefined): number {
  return previousDigest?.[2] ? items.findIndex((item) => computeChecksum(item) === previousDigest[2]) : -1;
}
