import { isDeepStrictEqual } from "node:util";
import { getValueAtPath, isEmpty, isJsonObject, type Json } from "../../json/values.js";
import type { Paging } from "../../model/plan.js";
import { findIdField } from "../../schema/summary-fields.js";
import { isPageZeroProbe, type PagePosition } from "./cursor.js";
import { computeItemChecksum, computePageDigest } from "./overlap.js";
import { isPagingParameter, isPositionParameter, type PagingMarkers } from "./paging-markers.js";

/** The page size increase per request for an API that has a size parameter but no position parameter. */
const SIZE_INCREMENT = 50;
/** APIs can cap the page size silently. The only common cap below this value is 5. */
const MIN_TYPICAL_PAGE_SIZE = 8;

/** The state after a page. A list ends only if the API indicates the end or returns no further items. */
export type Continuation =
  // `shouldVerify` means that the page at `position` may be empty.
  | { kind: "next"; position: PagePosition; shouldVerify?: boolean }
  | { kind: "end" }
  | { kind: "unknown"; hasMore?: boolean };

export interface FetchedPage {
  position: PagePosition;
  /** The unfiltered items of the response. */
  items: Json[];
  /** The cumulative item count through this page. Undefined unless reading began at the first page. */
  seenCount?: number;
  markers: PagingMarkers;
  paging?: Paging;
}

export const END_OF_LIST: Continuation = { kind: "end" };

export function getContinuation(page: FetchedPage): Continuation {
  const { position, markers, paging } = page;
  if (markers.hasMore === false) return END_OF_LIST;
  if (position.method === "enlarged") return continueWithoutPosition(page);
  const explicitContinuation = findExplicitPosition(page);
  if (explicitContinuation) return explicitContinuation;
  const isExplicitPosition =
    position.method === undefined && (position.value !== undefined || position.link !== undefined);
  if (!hasNextMarker(markers) && (isExplicitPosition || markers.link === null || markers.token === null))
    return END_OF_LIST;
  if (isExplicitPosition) return { kind: "unknown", hasMore: true };
  if (paging?.declaresNext && !hasNextMarker(markers) && !(paging.isSizeTotal && position.size)) return END_OF_LIST;
  return computePosition(page) ?? continueWithoutPosition(page);
}

export function hasNextMarker({ hasMore, link, token }: PagingMarkers): boolean {
  return hasMore === true || Boolean(link) || Boolean(token);
}

/** True if the page count or total in the response indicates unread items. */
export function hasMoreByCount({ markers: { total, page, pageCount }, seenCount }: FetchedPage): boolean {
  if (page !== undefined && pageCount !== undefined) return page < pageCount;
  return total !== undefined && seenCount !== undefined && total > seenCount;
}

function findExplicitPosition(page: FetchedPage): Continuation | undefined {
  const { position, items, seenCount, markers, paging } = page;
  const explicitPosition = readToken(markers, paging) ?? readLink(markers, paging);
  if (!explicitPosition) return undefined;
  const nextPosition = { ...explicitPosition, size: position.size, precedingCount: seenCount };
  const isUnchanged = explicitPosition.link
    ? isDeepStrictEqual(explicitPosition.link, position.link)
    : isSameToken(explicitPosition.value, position.value);
  // A zero or repeated token marks the end in some APIs and is a valid position in others.
  const shouldVerify = isUnchanged || explicitPosition.value === 0;
  if (shouldVerify && items.length === 0) return END_OF_LIST;
  // A link's position may be in an unrecognized parameter. The digests detect the resulting repeated page.
  const digests = (shouldVerify || explicitPosition.link) && getDigests(page);
  return { kind: "next", position: { ...nextPosition, ...digests }, shouldVerify };
}

function isSameToken(a: Json | undefined, b: Json | undefined): boolean {
  return typeof a === "object" ? isDeepStrictEqual(a, b) : String(a) === String(b);
}

function readToken({ token, tokenName = "" }: PagingMarkers, paging: Paging | undefined): PagePosition | undefined {
  if (isEmpty(token) || !paging?.position) return undefined;
  if (paging.style === "token" || paging.style === "after") return { value: token };
  if (!/^\d+$/.test(String(token))) return paging.takesText ? { value: token } : undefined;
  // Reject an offset if the API takes a page number, and vice versa.
  const isOtherUnit = paging.style === "page" ? /offset|cursor/.test(tokenName) : /page(number)?$/.test(tokenName);
  return isOtherUnit ? undefined : { value: token };
}

function readLink({ link }: PagingMarkers, paging: Paging | undefined): PagePosition | undefined {
  const queryEntries = [...((link && URL.parse(link, "http://any/")?.searchParams) || [])];
  if (!queryEntries.some(([name]) => isPositionParameter(name, paging))) return undefined;
  return { link: Object.fromEntries(queryEntries.filter(([name]) => isPagingParameter(name, paging))) };
}

function getDigests(page: FetchedPage): Pick<PagePosition, "previousDigest" | "firstItemChecksum"> {
  const { position, items, paging } = page;
  if (items.length === 0)
    return { previousDigest: position.previousDigest, firstItemChecksum: position.firstItemChecksum };
  const previousDigest = computePageDigest(items, paging?.style === "offset" && isShortPage(page));
  const isFirstPage = position.precedingCount === 0 && previousDigest[2] !== 0;
  return {
    previousDigest,
    firstItemChecksum: isFirstPage ? computeItemChecksum(items[0]) || undefined : position.firstItemChecksum,
  };
}

function computePosition(page: FetchedPage): Continuation | undefined {
  const { position, items, seenCount, markers, paging } = page;
  if (!paging?.position || paging.style === "token") return undefined;
  const { size } = position;
  const nextPosition: PagePosition = { size, precedingCount: seenCount, method: "computed", ...getDigests(page) };
  if (paging.style === "after") {
    if (items.length === 0) return hasNextMarker(markers) ? { kind: "unknown", hasMore: true } : END_OF_LIST;
    const [firstKey, lastKey] = [items[0], items.at(-1)].map((item) => readItemKey(item as Json, paging));
    if (lastKey === undefined) return undefined;
    const isDescending = position.link !== undefined || isLargerNumber(firstKey, lastKey);
    if (paging.descendingPosition && isDescending) nextPosition.link = { [paging.descendingPosition]: String(lastKey) };
    else nextPosition.value = lastKey;
  } else if (paging.style === "page") {
    const currentPage = (isPageZeroProbe(position) ? undefined : position.value) ?? markers.page ?? paging.first;
    nextPosition.value = Number(currentPage ?? 0) + 1;
    if (currentPage === undefined) nextPosition.method = "zeroBased";
  } else {
    // Advancing by the item count skips no rows even if the API caps the page size or filters the page.
    const offsetIncrement = items.length || Math.min(position.previousDigest?.[0] ?? 1, size ?? Infinity);
    nextPosition.value = Number(position.value ?? paging.first ?? 0) + offsetIncrement;
  }
  return { kind: "next", position: nextPosition, shouldVerify: isLikelyEnd(page) || canRequireToken(page) };
}

/** True if the position is a string, so the API may accept only its own tokens and omit one on the last page. */
export function canRequireToken({ position, paging }: FetchedPage): boolean {
  return position.method === undefined && (paging?.takesText === true || paging?.style === "after");
}

function isLargerNumber(a: Json | undefined, b: Json): boolean {
  return [a, b].every((key) => /^\d+$/.test(String(key))) && BigInt(String(a)) > BigInt(String(b));
}

function readItemKey(item: Json, { next: keyPath }: Paging): Json | undefined {
  if (!isJsonObject(item)) return typeof item === "string" ? item : undefined;
  const path = keyPath ?? [Object.hasOwn(item, "id") ? "id" : (findIdField(Object.keys(item)) ?? "")];
  const key = getValueAtPath(item, path);
  return typeof key === "string" || typeof key === "number" ? key : undefined;
}

export function getPageSize({ position, markers, paging }: FetchedPage): number | undefined {
  return position.size ?? markers.size ?? paging?.defaultSize ?? position.previousDigest?.[0];
}

export function isShortPage(page: FetchedPage): boolean {
  return page.items.length < (getPageSize(page) ?? 0);
}

function isLikelyEnd(page: FetchedPage): boolean {
  const { markers, seenCount = 0 } = page;
  if (hasNextMarker(markers)) return false;
  const counts = [markers.total, markers.possibleTotal];
  if (counts.includes(seenCount) || (markers.page ?? -1) >= (markers.pageCount ?? Infinity)) return true;
  const isBelowTypicalSize = getPageSize(page) === undefined && page.items.length < MIN_TYPICAL_PAGE_SIZE;
  return (isShortPage(page) || isBelowTypicalSize) && !hasMoreByCount(page);
}

/** Requests the first page again with a larger size, for an API that has no position parameter or ignores it. */
export function continueWithoutPosition(page: FetchedPage): Continuation {
  const { position, items, markers, paging } = page;
  const hasMore = hasNextMarker(markers) || hasMoreByCount(page);
  const { maxSize = Infinity, defaultSize = 0 } = paging ?? {};
  const size = Math.max(position.size ?? 0, items.length);
  const isEnlarged = position.method === "enlarged";
  const isStalled = isEnlarged
    ? items.length <= (position.previousDigest?.[0] ?? 0)
    : items.length === 0 && (size || 10) >= 10;
  if (paging?.size && position.precedingCount === 0 && !isStalled && size < maxSize) {
    const nextPosition: PagePosition = {
      method: "enlarged",
      size: Math.min(size + SIZE_INCREMENT, maxSize),
      precedingCount: 0,
      previousDigest: computePageDigest(items),
      previousSize: position.size,
    };
    return { kind: "next", position: nextPosition, shouldVerify: isLikelyEnd(page) };
  }
  if (hasMore || (markers.pageCount ?? 0) > (markers.page ?? 1)) return { kind: "unknown", hasMore: true };
  if ((markers.possibleTotal ?? 0) > items.length || (markers.size ?? Infinity) <= items.length)
    return { kind: "unknown" };
  const hasPageNumberOnly = markers.page !== undefined && markers.pageCount === undefined;
  if (!paging) return hasPageNumberOnly ? inferContinuationFromLength(items) : END_OF_LIST;
  // Server-side filtering can make a full page appear short.
  if (size >= maxSize) return items.length < maxSize / 2 ? END_OF_LIST : { kind: "unknown" };
  const isBelowCap = paging.maxSize ? isEnlarged && items.length < maxSize : items.length < defaultSize / 2;
  return isBelowCap ? END_OF_LIST : inferContinuationFromLength(items);
}

export function inferContinuationFromLength({ length }: Json[]): Continuation {
  return length < MIN_TYPICAL_PAGE_SIZE && length !== 5 ? END_OF_LIST : { kind: "unknown" };
}
