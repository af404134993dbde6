import { isIfMatchHeader } from "../http/headers.js";
import { deduplicate, omitIfEmpty } from "../json/values.js";
import { NEXT_PAGE_HEADER_PATTERN, normalizeFieldName, TOTAL_HEADER_PATTERN } from "../language/paging-names.js";
import type { Action } from "./analysis/action.js";

/** Transport-level headers, which carry no result data. Location is returned under a separate result key. */
const TRANSPORT_HEADER_PATTERN =
  /^(access-control-|content-(type|length|encoding|security-policy)$|cache-control|date$|expires|pragma|server$|vary|connection|transfer-encoding|strict-transport|location$|x-(frame|xss|content-type|powered))|rate-?limit|(request|trace|correlation)-?id$/;

/** Returns the headers to include in a result: the declared headers, and ETag if the resource accepts If-Match. */
export function listExposedHeaders({ operation, resource, isList }: Action): string[] | undefined {
  const isPagingHeader = (name: string): boolean =>
    name === "link" ||
    /page/.test(name) ||
    [NEXT_PAGE_HEADER_PATTERN, TOTAL_HEADER_PATTERN].some((pattern) => pattern.test(normalizeFieldName(name)));
  const declaredHeaders = (operation.output.headers ?? []).filter(
    (name) => !TRANSPORT_HEADER_PATTERN.test(name) && !(isList && isPagingHeader(name)),
  );
  const isEtagAccepted =
    !isList && resource.actions.some((action) => action.operation.inputs.some(({ name }) => isIfMatchHeader(name)));
  return omitIfEmpty(deduplicate([...declaredHeaders, ...(isEtagAccepted ? ["etag"] : [])]));
}
