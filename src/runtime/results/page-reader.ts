import { copyWithValueAtPath, getOwnProperty, getValueAtPath, type Json } from "../../json/values.js";
import type { ListShape, Paging } from "../../model/plan.js";
import type { OperationCall, OperationResponse } from "../backend.js";
import { ToolError } from "../errors.js";
import {
  type Continuation,
  continueWithoutPosition,
  END_OF_LIST,
  type FetchedPage,
  getContinuation,
  getPageSize,
  hasMoreByCount,
  hasNextMarker,
} from "./continuation.js";
import { isPageZeroProbe, type PagePosition } from "./cursor.js";
import { findItemsPath } from "./find-items.js";
import { computeChecksum, findOverlap, isSamePage } from "./overlap.js";
import { isPagingParameter, readPagingMarkers } from "./paging-markers.js";

/** Limits the requests made to find one page with new items. */
const MAX_REQUESTS_PER_PAGE = 16;
/** An API that filters rows can return an empty page mid-list if the page size is small. */
const MIN_EMPTY_ROWS = 10;
const MAX_EMPTY_PAGES = 3;
/** Used if neither the request nor the response specifies a page size. */
const ASSUMED_PAGE_SIZE = 100;

export interface ParsedPage extends FetchedPage {
  response: OperationResponse;
  itemsPath: string[];
  /** `items` without the duplicates from the previous page. */
  newItems: Json[];
  /** True if an item of the previous page reappeared at an index that an overlap cannot explain. */
  hasShifted: boolean;
  continuation: Continuation;
}

export type OperationSender = (call: OperationCall) => Promise<OperationResponse>;

/** Reads from `startPosition` until a page has new items or the list ends. Returns only `response` for a non-list. */
export async function readPage(
  sendCall: OperationSender,
  call: OperationCall,
  listShape: ListShape,
  startPosition: PagePosition,
): Promise<ParsedPage | { response: OperationResponse }> {
  let position = startPosition;
  let emptyPageCount = 0;
  let repeatDistance = 0;
  let previousPage: ParsedPage | undefined;
  for (let requestCount = 1; ; requestCount++) {
    const response = await sendCall(applyPosition(call, listShape.paging, position)).catch((error) => {
      if (!(isPageZeroProbe(position) || previousPage) || !isRequestRejected(error)) throw error;
    });
    const page = response && parsePage(response, listShape, position);
    if (isPageZeroProbe(position) && (!response || page?.items.length === 0)) {
      position = { ...position, value: 1, method: "computed" };
      continue;
    }
    if (!page) {
      if (!previousPage) return { response: response as OperationResponse };
      // A rejection or a response without a list marks the end only if the API announced no further items.
      const hasMore = hasNextMarker(previousPage.markers) || hasMoreByCount(previousPage);
      const isUnknown = hasMore || position.method === "enlarged";
      return { ...previousPage, continuation: isUnknown ? { kind: "unknown" } : END_OF_LIST };
    }
    if (position.method === "enlarged") await omitPreviousPage(page, sendCall, call, listShape);
    else if (isSamePage(page.items, position.previousDigest)) {
      repeatDistance = 2 * repeatDistance + page.items.length;
      page.continuation = continueAfterRepeat(page, repeatDistance);
      page.newItems = [];
      page.hasShifted = false;
      page.seenCount = position.precedingCount;
    } else if (page.items.length === 0 && page.continuation.kind === "next") {
      const { method } = page.continuation.position;
      if (method === undefined) return page;
      if (method !== "enlarged" && isExhausted(page, ++emptyPageCount)) page.continuation = END_OF_LIST;
    }
    if (page.newItems.length > (position.skipCount ?? 0) || page.continuation.kind !== "next") return page;
    if (requestCount >= MAX_REQUESTS_PER_PAGE) return { ...page, continuation: { kind: "unknown" } };
    previousPage = page;
    position = page.continuation.position;
  }
}

/** True if the API rejected the request, as many APIs do for a page beyond the last. */
export function isRequestRejected(error: unknown): boolean {
  return error instanceof ToolError && [200, 400, 404, 416, 422].includes(Number(error.details.status));
}

function parsePage(
  response: OperationResponse,
  { items: declaredPath, paging }: ListShape,
  position: PagePosition,
): ParsedPage | undefined {
  // An interrupted stream cannot be resumed at an offset.
  if (response.isInterrupted) return undefined;
  const itemsPath = response.status === 204 ? [] : findItemsPath(response.payload, declaredPath);
  if (!itemsPath) return undefined;
  const items = (getValueAtPath(response.payload, itemsPath) ?? []) as Json[];
  const overlapIndex = position.method === "enlarged" ? -1 : findOverlap(items, position.previousDigest);
  const isOverlap = overlapIndex <= 0 || paging?.style === "offset";
  const hasWrapped =
    overlapIndex < 0 && items.length > 0 && position.firstItemChecksum === computeChecksum(items[0] as Json);
  const newItems = hasWrapped ? [] : isOverlap ? items.slice(overlapIndex + 1) : items.toSpliced(overlapIndex, 1);
  const seenCount = position.precedingCount === undefined ? undefined : position.precedingCount + newItems.length;
  const markers = readPagingMarkers(response, paging, itemsPath);
  if (paging?.isSizeTotal && position.size !== undefined)
    Object.assign(markers, { link: undefined, token: undefined, hasMore: markers.hasMore || undefined });
  const page = { position, items, seenCount, markers, paging };
  // Wrapping around normally marks the end. With ID-based paging it indicates the wrong sort direction instead.
  const isPastEnd = paging?.style !== "after" && position.link === undefined;
  const continuation = hasWrapped ? (isPastEnd ? END_OF_LIST : { kind: "unknown" as const }) : getContinuation(page);
  return { ...page, response, itemsPath, newItems, hasShifted: !isOverlap, continuation };
}

/**
 * An enlarged page usually starts with the previous page. If it does not, the previous page is fetched again to
 * compare.
 */
async function omitPreviousPage(
  page: ParsedPage,
  sendCall: OperationSender,
  call: OperationCall,
  listShape: ListShape,
): Promise<void> {
  const { previousDigest, previousSize } = page.position;
  const previousLength = previousDigest?.[0] ?? 0;
  if (isSamePage(page.items.slice(0, previousLength), previousDigest)) {
    page.newItems = page.items.slice(previousLength);
    return;
  }
  const position = { size: previousSize };
  const previousItems =
    parsePage(await sendCall(applyPosition(call, listShape.paging, position)), listShape, position)?.items ?? [];
  const unmatchedItems = Map.groupBy(previousItems, (item) => JSON.stringify(item));
  page.newItems = page.items.filter((item) => unmatchedItems.get(JSON.stringify(item))?.pop() === undefined);
  page.hasShifted =
    !isSamePage(previousItems, previousDigest) || unmatchedItems.values().some((items) => items.length > 0);
}

/** `repeatDistance` is how far the offset has advanced since this page was first returned. */
function continueAfterRepeat(page: ParsedPage, repeatDistance: number): Continuation {
  const { position, items, markers, paging } = page;
  if (position.method === undefined)
    return markers.hasMore || position.link ? { kind: "unknown", hasMore: true } : END_OF_LIST;
  if (position.method === "zeroBased")
    return { kind: "next", position: { ...position, value: Number(position.value) + 1, method: "computed" } };
  // With server-side filtering, the same items can recur until the offset advances by a full page size.
  const windowSize = position.size ?? markers.size ?? paging?.defaultSize ?? ASSUMED_PAGE_SIZE;
  if (paging?.style === "offset" && repeatDistance < windowSize)
    return { kind: "next", position: { ...position, value: Number(position.value) + repeatDistance + items.length } };
  const isFirstPage = position.precedingCount === items.length;
  if (!isFirstPage)
    return hasNextMarker(markers) || position.precedingCount === undefined ? { kind: "unknown" } : END_OF_LIST;
  // The API ignores the position parameter.
  return continueWithoutPosition({
    ...page,
    seenCount: items.length,
    position: { size: position.size, precedingCount: 0 },
  });
}

function isExhausted(page: ParsedPage, emptyPageCount: number): boolean {
  if (hasNextMarker(page.markers)) return false;
  if (emptyPageCount >= MAX_EMPTY_PAGES) return true;
  const isBeforeLastPage = (page.markers.page ?? Infinity) < (page.markers.pageCount ?? 0);
  if (isBeforeLastPage || (page.markers.page === undefined && hasMoreByCount(page))) return false;
  return emptyPageCount * (getPageSize(page) ?? Infinity) >= MIN_EMPTY_ROWS;
}

export function applyPosition(
  call: OperationCall,
  paging: Paging | undefined,
  { value: positionValue, size, link }: PagePosition,
): OperationCall {
  let { inputs } = call;
  if (paging?.size && size !== undefined) inputs = copyWithValueAtPath(inputs, paging.size, size);
  if (paging?.position && positionValue !== undefined)
    inputs = copyWithValueAtPath(inputs, paging.position, positionValue);
  const canOverride = (name: string): boolean =>
    getOwnProperty(inputs, name) === undefined || name === paging?.size?.[0] || name === paging?.position?.[0];
  const parameters = Object.entries(link ?? {}).filter(
    ([name]) => isPagingParameter(name, paging) && canOverride(name),
  );
  return { ...call, inputs, continuation: link && Object.fromEntries(parameters) };
}
