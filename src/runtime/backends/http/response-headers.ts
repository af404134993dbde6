import type { IncomingHttpHeaders } from "node:http";
import { type JsonObject, omitIfEmpty, omitUndefined } from "../../../json/values.js";
import {
  BACKWARD_HEADER_PATTERN,
  NEXT_PAGE_HEADER_PATTERN,
  normalizeFieldName,
  PAGE_COUNT_HEADER_PATTERN,
  PAGING_HEADER_HINT_PATTERN,
  TOTAL_HEADER_PATTERN,
} from "../../../language/paging-names.js";
import { LOGIN_PATH_PATTERN } from "../../../language/response-names.js";
import type { HttpBinding } from "../../../model/http.js";
import type { Paging } from "../../../model/plan.js";
import type { OperationResponse } from "../../backend.js";
import { parseNextLink } from "./link-header.js";
import type { HttpResponse } from "./transport.js";

const JOB_HEADER_PATTERN = /.-location|async|operation|job|task|retry-after/;

export function readPagingHeaders(
  headers: IncomingHttpHeaders,
  paging: Paging | undefined,
): OperationResponse["paging"] {
  const markers: OperationResponse["paging"] = { link: parseNextLink(headers.link) };
  const positionName = normalizeFieldName(paging?.position?.at(-1) ?? "");
  for (const header in headers) {
    const value = headers[header];
    if (typeof value !== "string" || !PAGING_HEADER_HINT_PATTERN.test(header)) continue;
    const name = normalizeFieldName(header);
    if (TOTAL_HEADER_PATTERN.test(name) && /^\d+$/.test(value)) markers.total ??= Number(value);
    if (PAGE_COUNT_HEADER_PATTERN.test(name) && /^\d+$/.test(value)) markers.pageCount ??= Number(value);
    const isNext =
      NEXT_PAGE_HEADER_PATTERN.test(name) || (positionName !== "" && name.replace(/^x/, "") === positionName);
    if (!isNext || BACKWARD_HEADER_PATTERN.test(name) || markers.tokenName?.includes("next")) continue;
    if (/^(https?:\/\/|\/.*\?)/.test(value)) markers.link ??= value;
    else Object.assign(markers, { token: value, tokenName: name });
  }
  const rangeTotal = /^(?!bytes).*\/(\d+)$/.exec(headers["content-range"] ?? "")?.[1];
  if (rangeTotal !== undefined) markers.total ??= Number(rangeTotal);
  return markers;
}

/** Returns Location and the declared headers. For HEAD and bodiless OPTIONS, returns all end-to-end headers. */
export function selectResultHeaders(
  { status, headers, bytes }: HttpResponse,
  http: HttpBinding,
): JsonObject | undefined {
  if (http.method === "HEAD" || (http.method === "OPTIONS" && bytes.length === 0)) {
    const { "set-cookie": _cookie, connection: _connection, "keep-alive": _keepAlive, ...visibleHeaders } = headers;
    return { headers: omitUndefined(visibleHeaders) as JsonObject };
  }
  const isVisible = (name: string): boolean =>
    http.responseHeaders?.includes(name) || (status === 202 && JOB_HEADER_PATTERN.test(name));
  const names = Object.keys(headers).filter((name) => name !== "set-cookie" && isVisible(name));
  const declaredHeaders = omitIfEmpty(Object.fromEntries(names.map((name) => [name, headers[name]])));
  return omitIfEmpty(omitUndefined({ location: headers.location, headers: declaredHeaders })) as JsonObject | undefined;
}

/** Load balancers set cookies on any response, so only a declared Set-Cookie or a login path counts. */
export function hasSessionCookie({ headers }: HttpResponse, { responseHeaders, path }: HttpBinding): boolean {
  return (
    headers["set-cookie"] !== undefined && (responseHeaders?.includes("set-cookie") || LOGIN_PATH_PATTERN.test(path))
  );
}
