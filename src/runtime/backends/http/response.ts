import { isUtf8 } from "node:buffer";
import { isJsonMediaType, isStreamMediaType, isTextMediaType } from "../../../http/media-types.js";
import { getValueAtPath, isJsonObject, type Json, omitIfEmpty, omitPath } from "../../../json/values.js";
import type { HttpBinding } from "../../../model/http.js";
import type { PlannedOperation } from "../../../model/plan.js";
import type { OperationResponse } from "../../backend.js";
import { hasTooManyValues, parseLosslessJson } from "../../exact-json.js";
import type { BodyOutcome, DecodedBody } from "./body-outcome.js";
import { hasSessionCookie, readPagingHeaders, selectResultHeaders } from "./response-headers.js";
import { parseEventStream, parseJsonRecords } from "./streams.js";
import { type HttpResponse, TransportError } from "./transport.js";
import { tryParse } from "./try-parse.js";

/** Derives a value-count limit from the byte limit, because a 3-character JSON value can use 100 bytes of heap. */
const RESPONSE_BYTES_PER_VALUE = 32;
/** Matches text that is clearly intended as JSON, but not a log line such as `[INFO]`. */
const JSON_START_PATTERN = /^\s*(\[\s*)?\{\s*"/;
const utf8Decoder = new TextDecoder();

/** With `isJsonExpected`, a body that parses as JSON is decoded as JSON regardless of Content-Type. */
export function decodeBody(response: HttpResponse, isJsonExpected: boolean, maxBytes: number): DecodedBody {
  const { status, headers, bytes, interruption } = response;
  const contentType = headers["content-type"] ?? "";
  // Treat a wildcard or malformed Content-Type as missing.
  const mediaType = /^[^*/]+\/[^*]/.test(contentType) ? contentType : "";
  const isStream = isStreamMediaType(mediaType);
  if (bytes.length === 0 && !isStream && !interruption) return {};
  const isJson = isJsonMediaType(mediaType);
  const isText = isJson || isStream || isTextMediaType(mediaType) || mediaType === "";
  // Streams are UTF-8 by definition. Decode leniently, because an interrupted stream may end mid-character.
  const text = interruption ? utf8Decoder.decode(bytes) : isText ? decodeText(bytes, mediaType) : undefined;
  if (text === undefined) {
    return { file: { mediaType: mediaType.split(";")[0]?.trim().toLowerCase() || "application/octet-stream", bytes } };
  }
  if (!isJson && !isStream && !(isJsonExpected && /^\s*[[{]/.test(text))) return { body: text };
  const maxValues = maxBytes / RESPONSE_BYTES_PER_VALUE;
  if (hasTooManyValues(text, maxValues))
    throw new TransportError("oversized", `${maxValues} values (MCP_MAX_REPLY_MB)`);
  if (/^text\/event-stream/i.test(mediaType)) return { body: parseEventStream(text, !interruption), isStream: true };
  const document = isStream || interruption ? undefined : tryParse(() => parseLosslessJson(text));
  if (document !== undefined) return { body: document, text };
  // Some servers send a stream of JSON values with a plain JSON Content-Type.
  const records = tryParse(() => parseJsonRecords(text, !interruption));
  if (records && (isStream || records.length > 0)) return { body: records, isStream: true };
  if (interruption) throw interruption;
  const isMalformed =
    isJson || isStream ? /^\s*[[{"]/.test(text) : JSON_START_PATTERN.test(text) && !/^text\/plain/i.test(mediaType);
  if (isMalformed && status < 300) throw new TransportError("interrupted", "truncated or malformed JSON");
  return { body: text };
}

/** Returns undefined if `bytes` is invalid in the charset of `mediaType`. The body is then returned as a file. */
function decodeText(bytes: Buffer, mediaType: string): string | undefined {
  const charset = /charset="?([\w-]+)/i.exec(mediaType)?.[1];
  if (!charset || /^utf-?8$/i.test(charset)) return isUtf8(bytes) ? utf8Decoder.decode(bytes) : undefined;
  return tryParse(() => new TextDecoder(charset, { fatal: true }).decode(bytes));
}

export function convertToBackendResponse(
  response: HttpResponse,
  decodedBody: DecodedBody,
  operation: PlannedOperation,
  outcome: BodyOutcome,
): OperationResponse {
  const { status, headers } = response;
  const { body } = decodedBody;
  const http = operation.binding as HttpBinding;
  const dataPath = operation.envelope?.data;
  const isWrapped = dataPath !== undefined && isJsonObject(body);
  const data = isWrapped ? getValueAtPath(body, dataPath) : undefined;
  // For list operations, null data means an empty list. For other operations, the envelope itself is returned.
  const isUnwrapped = isWrapped && data !== undefined && (data !== null || operation.list !== undefined);
  return {
    status,
    headers,
    ...decodedBody,
    isInterrupted: response.interruption !== undefined,
    payload: isUnwrapped ? data : body,
    envelope: isUnwrapped ? omitIfEmpty(omitPath(body, dataPath)) : undefined,
    paging: readPagingHeaders(headers, operation.list?.paging),
    metadata: selectResultHeaders(response, http),
    notes: listNotes(response, body, http, outcome),
  };
}

function listNotes(response: HttpResponse, body: Json | undefined, http: HttpBinding, outcome: BodyOutcome): string[] {
  const { status, headers, interruption } = response;
  const notes: string[] = [];
  if (typeof body === "string" && http.accept === undefined && /^text\/html/.test(headers["content-type"] ?? ""))
    notes.push("The response is an HTML page, not API data. The base URL may be wrong.");
  if (outcome === "partial")
    notes.push("The call may have partly or fully failed: check the code, errors or message in the response.");
  if (status === 206) notes.push("The API returned partial content (status 206).");
  if (status === 207) notes.push("Multi-status response (status 207): individual items may have failed.");
  if (interruption) {
    const cause = interruption.kind === "interrupted" ? "was interrupted" : "was still open";
    notes.push(`The stream ${cause}. The result contains only the events received so far.`);
  }
  if (hasSessionCookie(response, http))
    notes.push("The response set a cookie, which this server does not store or send in later calls.");
  return notes;
}
