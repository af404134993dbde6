import {
  getValueAtPath,
  isEmpty,
  isJsonObject,
  type Json,
  type JsonObject,
  omitIfEmpty,
  omitPath,
} from "../../json/values.js";
import { normalizeFieldName, PAGING_CONTAINER_PATTERN, TOTAL_FIELD_PATTERN } from "../../language/paging-names.js";
import type { ListShape, Paging } from "../../model/plan.js";
import type { OperationCall, OperationResponse } from "../backend.js";
import { ToolError } from "../errors.js";
import {
  type Continuation,
  canRequireToken,
  END_OF_LIST,
  inferContinuationFromLength,
  isShortPage,
} from "./continuation.js";
import { decodeCursor, encodeCursor, type PagePosition } from "./cursor.js";
import { applyPosition, isRequestRejected, type OperationSender, type ParsedPage, readPage } from "./page-reader.js";
import { isPagingField } from "./paging-markers.js";

export const MAX_PAGE_ITEMS = 50;
const FALLBACK_PAGE_SIZE = 20;

export interface PageRequest {
  limit?: number;
  cursor?: string;
}

export interface ListPage {
  /** The items from the cursor position to the end of the API's page. */
  items: Json[];
  /** The key of the item array in the response. */
  itemsName?: string;
  /** The response fields other than the items and the paging fields. */
  otherFields?: JsonObject;
  /** The response fields that the cursor replaces. */
  pagingFields: string[];
  total?: number;
  /** Set if the list may be incomplete even though there is no next cursor. */
  incompleteReason?: string;
  /** True if the list order changed since the previous page. */
  hasShifted: boolean;
  /** True if the API's total is inconsistent with the item count. */
  hasTotalMismatch: boolean;
  /** Returns the cursor that follows the first `returnedCount` items, or undefined at the end of the list. */
  getNextCursor(returnedCount: number): string | undefined;
}

/** Maps `limit` and `cursor` to the API's paging style. `page` is undefined if the response is not a list. */
export async function fetchPage(
  sendCall: OperationSender,
  call: OperationCall,
  declaredShape: ListShape,
  request: PageRequest,
): Promise<{ response: OperationResponse; page?: ListPage }> {
  const listShape = selectPaging(call, declaredShape);
  const startPosition = getStartPosition(call, listShape.paging, request);
  const page = await readPage(sendCall, call, listShape, startPosition).catch((error) => {
    const continuation = getEndAfterRejection(error, startPosition, false);
    if (!continuation || startPosition.precedingCount === undefined || !request.cursor) throw error;
    return createEmptyPage(startPosition, continuation);
  });
  if (!("continuation" in page)) return page;
  const continuation = await verifyContinuation(sendCall, call, listShape, page);
  return { response: page.response, page: createListPage(page, continuation) };
}

/** Builds the first call that `fetchPage` would send for `request`. */
export function buildPageCall(call: OperationCall, listShape: ListShape, request: PageRequest): OperationCall {
  const { paging } = selectPaging(call, listShape);
  return applyPosition(call, paging, getStartPosition(call, paging, request));
}

/** Selects the API's alternative paging style if one of its inputs is set, since the styles cannot be combined. */
function selectPaging({ inputs }: OperationCall, listShape: ListShape): ListShape {
  const paging = listShape.paging?.alternative;
  const paths = [paging?.position, paging?.size?.join() === listShape.paging?.size?.join() ? undefined : paging?.size];
  const hasInput = paths.some((path) => path && getValueAtPath(inputs as JsonObject, path) !== undefined);
  return hasInput ? { ...listShape, paging } : listShape;
}

function getStartPosition(call: OperationCall, paging: Paging | undefined, request: PageRequest): PagePosition {
  const { limit, cursor } = request;
  const getInput = (path?: string[]): Json | undefined => path && getValueAtPath(call.inputs as JsonObject, path);
  // At least two items are needed to detect the sort direction of the IDs.
  const minSize = paging?.descendingPosition ? 2 : 1;
  // If the size parameter caps the whole list, omit it and follow the API's tokens or links.
  const isSizeUnused = limit === undefined || (paging?.isSizeTotal && paging.style === "token" && paging.declaresNext);
  const requestedSize = isSizeUnused ? undefined : Math.min(Math.max(limit, minSize), paging?.maxSize ?? Infinity);
  const size =
    paging?.size && ((getInput(paging.size) as number | undefined) ?? requestedSize ?? getRequiredSize(paging));
  if (cursor) {
    const position = decodeCursor(cursor, paging);
    return size !== undefined && canResize(position, size, paging) ? { ...position, size } : position;
  }
  const value = getInput(paging?.position);
  if (value !== undefined) return { value, size, method: paging?.style === "token" ? undefined : "computed" };
  const isPositionRequired =
    paging?.required?.includes("position") && (paging.style === "page" || paging.style === "offset");
  if (!isPositionRequired) return { size, precedingCount: 0 };
  if (paging?.style === "offset" || paging?.first !== undefined)
    return { size, precedingCount: 0, value: paging.first ?? 0, method: "computed" };
  // Try page 0 first, because starting at 1 would silently skip a page of a zero-based API.
  return { size, precedingCount: 0, value: 0, method: "zeroBased" };
}

function canResize(position: PagePosition, newSize: number, paging?: Paging): boolean {
  const { skipCount, precedingCount, method, previousDigest, size } = position;
  if (skipCount || method === "enlarged") return false;
  if (paging?.style === "page") return precedingCount === undefined;
  // A smaller page could fall entirely within the overlap with a filtered previous page.
  const canOverlap = paging?.style === "offset" && previousDigest !== undefined && previousDigest[0] !== size;
  return !canOverlap || newSize >= (size ?? 2 * previousDigest[0]);
}

function getRequiredSize(paging: Paging): number | undefined {
  const { defaultSize = FALLBACK_PAGE_SIZE, maxSize = Infinity } = paging;
  return paging.required?.includes("size") ? Math.min(defaultSize, maxSize) : undefined;
}

/** Fetches the next page if `page` is probably the last, so the caller does not get a cursor to an empty page. */
async function verifyContinuation(
  sendCall: OperationSender,
  call: OperationCall,
  listShape: ListShape,
  page: ParsedPage,
): Promise<Continuation> {
  const { continuation } = page;
  if (continuation.kind !== "next" || !continuation.shouldVerify) return continuation;
  const { position } = continuation;
  try {
    const nextPage = await readPage(sendCall, call, listShape, position);
    if (!("continuation" in nextPage)) return isShortPage(page) ? END_OF_LIST : { kind: "unknown" };
    const hasNewItems = nextPage.newItems.length > (nextPage.position.skipCount ?? 0);
    return hasNewItems ? { kind: "next", position: nextPage.position } : nextPage.continuation;
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    const finalContinuation = getEndAfterRejection(error, position, isShortPage(page) || position.value === 0);
    if (finalContinuation || !isRequestRejected(error)) return finalContinuation ?? continuation;
    // Search engines cap both the total and paging at a power of ten.
    if (position.method !== undefined && page.markers.total === (page.seenCount ?? -1) && !canRequireToken(page))
      return /^10{3,}$/.test(String(page.seenCount)) ? { kind: "unknown" } : END_OF_LIST;
    return canRequireToken(page) ? inferContinuationFromLength(page.items) : continuation;
  }
}

/** Interprets the API's rejection of a computed position. */
function getEndAfterRejection(
  error: unknown,
  { method }: PagePosition,
  isPreviousPageShort: boolean,
): Continuation | undefined {
  if (!isRequestRejected(error)) return undefined;
  if (method === "enlarged") return { kind: "unknown" };
  const isOutOfRange = method !== undefined && [404, 416].includes(Number((error as ToolError).details.status));
  return isPreviousPageShort || isOutOfRange ? END_OF_LIST : undefined;
}

function createEmptyPage(position: PagePosition, continuation: Continuation): ParsedPage {
  const response = { status: 200, paging: {} };
  return { position, continuation, response, itemsPath: [], items: [], newItems: [], markers: {}, hasShifted: false };
}

function createListPage(page: ParsedPage, continuation: Continuation): ListPage {
  const { response, itemsPath, position, newItems, seenCount, markers, paging, hasShifted } = page;
  const skipCount = position.skipCount ?? 0;
  const total = getVerifiedTotal(page, continuation);
  const incompleteReason = getIncompleteReason(page, continuation);
  const hasCursor = continuation.kind === "next" || paging?.position !== undefined || position.link !== undefined;
  const pagingFields: string[] = [];
  const omitPagingFields = (object: JsonObject, prefix: string): JsonObject => {
    const members = Object.entries(object).flatMap(([key, value]): [string, Json][] => {
      const name = normalizeFieldName(key);
      if (isJsonObject(value) && !isEmpty(value) && (PAGING_CONTAINER_PATTERN.test(name) || itemsPath.includes(key))) {
        const remainingFields = omitPagingFields(value, `${prefix}${key}.`);
        return isEmpty(remainingFields) ? [] : [[key, remainingFields]];
      }
      const isTotal = value === total && TOTAL_FIELD_PATTERN.test(name);
      // A token on the last page is a sync token for fetching later changes.
      const isFinalToken = continuation.kind !== "next" && Boolean(value) && value === markers.token;
      if (!isTotal && (!hasCursor || incompleteReason || isFinalToken || !isPagingField(key, value, markers, paging)))
        return [[key, value]];
      if (prefix + key !== "total") pagingFields.push(prefix + key);
      return [];
    });
    return Object.fromEntries(members);
  };
  const otherFields = omitPagingFields(omitPath(response.payload, itemsPath), "");
  const hasTotalMismatch = markers.total !== undefined && total === undefined && seenCount !== undefined;
  return {
    items: newItems.slice(skipCount),
    itemsName: itemsPath.at(-1),
    otherFields: omitIfEmpty(otherFields),
    pagingFields,
    total,
    incompleteReason,
    hasShifted,
    hasTotalMismatch,
    getNextCursor(returnedCount) {
      if (skipCount + returnedCount < newItems.length)
        return encodeCursor({ ...position, skipCount: skipCount + returnedCount });
      return continuation.kind === "next" ? encodeCursor(continuation.position) : undefined;
    },
  };
}

/** Some APIs report the page length as the total, or cap the total. */
function getVerifiedTotal({ markers, seenCount, items }: ParsedPage, { kind }: Continuation): number | undefined {
  const { total, possibleTotal } = markers;
  if (total === undefined) {
    const isSinglePage = kind === "end" && seenCount === items.length;
    return isSinglePage && (seenCount > MAX_PAGE_ITEMS || seenCount === possibleTotal) ? seenCount : undefined;
  }
  return total > (seenCount ?? items.length) || (total === (seenCount ?? total) && kind === "end") ? total : undefined;
}

function getIncompleteReason({ markers, seenCount }: ParsedPage, continuation: Continuation): string | undefined {
  if (continuation.kind === "unknown") {
    return continuation.hasMore
      ? "This list is incomplete. More items exist, but no supported paging parameter reaches them. Add filters."
      : "This list may be incomplete: the response does not indicate whether more items exist. Add filters to verify.";
  }
  const { total = 0 } = markers;
  return continuation.kind === "end" && seenCount !== undefined && total > seenCount
    ? `This list may be incomplete: it ended after ${seenCount} items, but the API reports a total of ${total}.`
    : undefined;
}
