import { isObject, type Json } from "../../json/values.js";
import type { Paging } from "../../model/plan.js";
import { ToolError } from "../errors.js";

/** Compared with the next page to detect a repeated or overlapping page. */
export type PageDigest = [length: number, checksum: number, lastItemChecksum: number];

/** A position in a list. It is fully encoded in the cursor, so the server is stateless. */
export interface PagePosition {
  /** The page number, offset or token to request. Undefined for the first page. */
  value?: Json;
  /** The paging parameters from the API's link to this page. */
  link?: Record<string, string>;
  /** The requested page size. A page number is valid only for the same size. */
  size?: number;
  /** The number of items of this page that were already returned. */
  skipCount?: number;
  /** The number of items on all earlier pages. */
  precedingCount?: number;
  previousDigest?: PageDigest;
  /** The requested size of the previous page, if `method` is `enlarged`. */
  previousSize?: number;
  /** Detects an API that wraps around to the first item after its last page. */
  firstItemChecksum?: number;
  /**
   * How the position was derived if the API did not provide it. `zeroBased` assumes that page numbers start at 0, and
   * `enlarged` requests the first page again with a larger size.
   */
  method?: (typeof POSITION_METHODS)[number];
}

const POSITION_METHODS = ["computed", "zeroBased", "enlarged"] as const;
const CURSOR_PREFIX = "~";

const isCount = (value: unknown): boolean => Number.isInteger(value) && Number(value) >= 0;

/** The fields of an encoded cursor, in order. `method` is encoded as an index into `POSITION_METHODS`. */
const CURSOR_FIELDS: [name: keyof PagePosition, isValid: (value: unknown) => boolean][] = [
  ["value", () => true],
  ["precedingCount", isCount],
  ["size", isCount],
  ["link", (link) => isObject(link) && Object.values(link).every((value) => typeof value === "string")],
  ["skipCount", isCount],
  ["method", isCount],
  ["previousDigest", (digest) => Array.isArray(digest) && digest.length === 3 && digest.every(isCount)],
  ["firstItemChecksum", isCount],
  ["previousSize", isCount],
];

/** True for a request for page 0, which a one-based API may reject or treat as page 1. */
export function isPageZeroProbe({ method, value }: PagePosition): boolean {
  return method === "zeroBased" && value === 0;
}

export function encodeCursor(position: PagePosition): string {
  const fields = { ...position, method: position.method && POSITION_METHODS.indexOf(position.method) };
  const text = CURSOR_FIELDS.map(([name]) => JSON.stringify(fields[name]) ?? "").join("\t");
  return CURSOR_PREFIX + Buffer.from(text.trimEnd()).toString("base64url");
}

/** Also accepts a raw API token or page number, which a model may take from the API documentation. */
export function decodeCursor(cursor: string, paging: Paging | undefined): PagePosition {
  if (!cursor.startsWith(CURSOR_PREFIX) && paging?.position) {
    if (paging.style === "token") return { value: cursor };
    if (paging.style === "after") return { value: cursor, method: "computed" };
    if (/^\d{1,15}$/.test(cursor)) return { value: Number(cursor), method: "computed" };
  }
  const position = cursor.startsWith(CURSOR_PREFIX) ? parsePosition(cursor) : undefined;
  if (!position) throw new ToolError("Invalid cursor. Pass next_cursor unchanged, or omit it for the first page.");
  return position;
}

function parsePosition(cursor: string): PagePosition | undefined {
  try {
    const segments = Buffer.from(cursor.slice(CURSOR_PREFIX.length), "base64url").toString().split("\t");
    const values = segments.map((segment) => (segment === "" ? undefined : JSON.parse(segment)));
    if (values.every((value) => value === undefined)) return undefined;
    if (CURSOR_FIELDS.some(([, isValid], index) => values[index] !== undefined && !isValid(values[index])))
      return undefined;
    const fields = Object.fromEntries(CURSOR_FIELDS.map(([name], index) => [name, values[index]]));
    return { ...fields, method: POSITION_METHODS[fields.method] };
  } catch {
    return undefined;
  }
}
