import { getValueAtPath, isEmpty, isJsonObject, type Json, type JsonObject } from "../../json/values.js";
import {
  AFTER_INPUT_PATTERN,
  AMBIGUOUS_INPUT_PATTERN,
  AMOUNT_FIELD_PATTERN,
  BEFORE_INPUT_PATTERN,
  DIRECTION_NAME_PATTERN,
  HAS_MORE_FIELD_PATTERN,
  LAST_PAGE_FIELD_PATTERN,
  NEXT_PAGE_FIELD_PATTERN,
  normalizeFieldName,
  OFFSET_INPUT_PATTERN,
  OTHER_PAGE_FIELD_PATTERN,
  PAGE_COUNT_FIELD_PATTERN,
  PAGE_INPUT_PATTERN,
  PAGING_CONTAINER_PATTERN,
  POSITION_INPUT_PATTERN,
  SIZE_INPUT_PATTERN,
  TOKEN_INPUT_PATTERN,
  TOTAL_FIELD_PATTERN,
  TRUNCATED_FIELD_PATTERN,
} from "../../language/paging-names.js";
import type { Paging } from "../../model/plan.js";
import type { OperationResponse } from "../backend.js";

/** The paging metadata of a response. A null `link` or `token` means that there is no next page. */
export interface PagingMarkers {
  link?: string | null;
  token?: Json;
  /** The name of the field or header that contains `token`. */
  tokenName?: string;
  hasMore?: boolean;
  total?: number;
  /** An ambiguous count that may be the list length. */
  possibleTotal?: number;
  page?: number;
  pageCount?: number;
  size?: number;
}

const POSITION_NAME_PATTERNS = [
  PAGE_INPUT_PATTERN,
  OFFSET_INPUT_PATTERN,
  TOKEN_INPUT_PATTERN,
  AFTER_INPUT_PATTERN,
  BEFORE_INPUT_PATTERN,
  POSITION_INPUT_PATTERN,
];
const URL_PREFIX_PATTERN = /^(https?:\/\/|\/[^=]*\?|\?)/;
const MAX_CONTAINER_DEPTH = 3;

export function readPagingMarkers(
  { body, paging: headerMarkers }: OperationResponse,
  paging: Paging | undefined,
  itemsPath: string[] = [],
): PagingMarkers {
  const markers: PagingMarkers = { ...headerMarkers, token: headerMarkers.token === "" ? null : headerMarkers.token };
  const fields = isJsonObject(body) ? listCandidateFields(body, itemsPath, "", 0) : [];
  const positionName = normalizeFieldName(paging?.position?.at(-1) ?? "");
  // Prefer a "next" field over a field such as `cursor`, which may only echo the request.
  for (const [name, value] of fields.sort(([a], [b]) => Number(b.includes("next")) - Number(a.includes("next")))) {
    if (typeof value === "boolean") {
      if (HAS_MORE_FIELD_PATTERN.test(name) || (value && TRUNCATED_FIELD_PATTERN.test(name))) markers.hasMore ??= value;
      else if (LAST_PAGE_FIELD_PATTERN.test(name)) markers.hasMore ??= !value;
    } else if (NEXT_PAGE_FIELD_PATTERN.test(name) || name === `next${positionName}`)
      readNextField(markers, name, value);
    else if (name === positionName && typeof value === "string" && /\D/.test(value) && paging?.style !== "after")
      readNextField(markers, name, value);
    else if (isCount(value)) readCountField(markers, name, Number(value));
  }
  const nextValue = paging?.next && paging.style !== "after" ? getValueAtPath(body, paging.next) : undefined;
  if (typeof nextValue === "string" && URL_PREFIX_PATTERN.test(nextValue)) markers.link ??= nextValue;
  else if (nextValue !== undefined && !(isEmpty(nextValue) && markers.token)) {
    markers.token = isEmpty(nextValue) ? null : nextValue;
    markers.tokenName = undefined;
  }
  const unqualifiedTotal = fields.find(([name, value]) => name === "total" && isCount(value))?.[1];
  if (unqualifiedTotal !== undefined && !fields.some(([name]) => AMOUNT_FIELD_PATTERN.test(name))) {
    const isPaged = paging !== undefined || Object.values(markers).some((marker) => marker !== undefined);
    markers[isPaged ? "total" : "possibleTotal"] ??= Number(unqualifiedTotal);
  }
  return markers;
}

function isCount(value: Json): boolean {
  return (typeof value === "number" || typeof value === "string") && /^\d{1,15}$/.test(String(value));
}

function readNextField(markers: PagingMarkers, name: string, value: Json): void {
  if (typeof value === "string" && URL_PREFIX_PATTERN.test(value)) markers.link ??= value;
  else if (name.includes("next") ? isEmpty(markers.token) : !isEmpty(value) && markers.token === undefined) {
    markers.token = isEmpty(value) ? null : value;
    markers.tokenName = name;
  }
}

function readCountField(markers: PagingMarkers, name: string, count: number): void {
  if (name === "total") return;
  if (TOTAL_FIELD_PATTERN.test(name)) markers.total ??= count;
  else if (name === "count" || /^estimatedtotal/.test(name)) markers.possibleTotal ??= count;
  else if (PAGE_COUNT_FIELD_PATTERN.test(name)) markers.pageCount ??= count;
  else if (PAGE_INPUT_PATTERN.test(name) || name === "number") markers.page ??= count;
  else if (SIZE_INPUT_PATTERN.test(name) && !AMBIGUOUS_INPUT_PATTERN.test(name)) markers.size ??= count;
}

/** Flattens the body, its paging objects and the item wrappers. A nested `next.offset` is named `nextoffset`. */
function listCandidateFields(object: JsonObject, itemsPath: string[], prefix: string, depth: number): [string, Json][] {
  return Object.entries(object).flatMap(([key, value]): [string, Json][] => {
    const name = normalizeFieldName(key);
    if (Array.isArray(value)) {
      const isNextLink = (link: Json): boolean =>
        (getValueAtPath(link, ["rel"]) ?? getValueAtPath(link, ["relation"])) === "next";
      const nextLink = /^links?$/.test(name) && value.find(isNextLink);
      if (!nextLink) return [];
      return [["nextlink", getValueAtPath(nextLink, ["href"]) ?? getValueAtPath(nextLink, ["url"]) ?? null]];
    }
    if (!isJsonObject(value)) return [[prefix + name, value]];
    if (depth < MAX_CONTAINER_DEPTH && (PAGING_CONTAINER_PATTERN.test(name) || itemsPath.includes(key)))
      return listCandidateFields(value, itemsPath, name.startsWith("next") ? "next" : "", depth + 1);
    return NEXT_PAGE_FIELD_PATTERN.test(name) ? [[name, value]] : [];
  });
}

function matchesName(name: string, patterns: RegExp[]): boolean {
  const normalizedName = normalizeFieldName(name);
  return patterns.some((pattern) => pattern.test(normalizedName));
}

export function isPositionParameter(name: string, paging: Paging | undefined): boolean {
  return name === paging?.position?.[0] || matchesName(name, POSITION_NAME_PATTERNS);
}

/** Only paging parameters are copied from a link or cursor, so neither can alter the rest of the request. */
export function isPagingParameter(name: string, paging: Paging | undefined): boolean {
  if (isPositionParameter(name, paging) || name === paging?.size?.[0]) return true;
  return matchesName(name, [SIZE_INPUT_PATTERN, DIRECTION_NAME_PATTERN]);
}

/** True if the cursor replaces the response field `key`. Both its name and `value` must match a paging field. */
export function isPagingField(key: string, value: Json, markers: PagingMarkers, paging: Paging | undefined): boolean {
  const name = normalizeFieldName(key);
  if (typeof value === "boolean")
    return matchesName(key, [HAS_MORE_FIELD_PATTERN, LAST_PAGE_FIELD_PATTERN, OTHER_PAGE_FIELD_PATTERN]);
  const isNextName = NEXT_PAGE_FIELD_PATTERN.test(name) || name === markers.tokenName || key === paging?.next?.at(-1);
  if (isNextName && (value === markers.token || value === markers.link || value === null)) return true;
  if (OTHER_PAGE_FIELD_PATTERN.test(name))
    return name.length > "previous".length || value === null || URL_PREFIX_PATTERN.test(String(value));
  if (!isCount(value) || AMBIGUOUS_INPUT_PATTERN.test(name)) return false;
  if (key === paging?.position?.at(-1) || key === paging?.size?.at(-1)) return true;
  return name.includes("page") && matchesName(key, [PAGE_INPUT_PATTERN, PAGE_COUNT_FIELD_PATTERN, SIZE_INPUT_PATTERN]);
}
