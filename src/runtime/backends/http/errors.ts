import { type Json, type JsonObject, omitUndefined } from "../../../json/values.js";
import { ToolError } from "../../errors.js";
import { parseRetryAfterMs } from "./retries.js";
import type { HttpResponse, TransportError } from "./transport.js";

const UNKNOWN_WRITE_HINT = "The write may have been applied: verify before retrying.";

export interface HttpErrorContext {
  isRead: boolean;
  baseUrlVariable: string;
  formatAuthHint(): string;
}

export function createStatusError(
  response: HttpResponse,
  body: Json | undefined,
  context: HttpErrorContext,
): ToolError {
  const { status, headers } = response;
  const details = omitUndefined({ status, upstream: stripHtml(body), location: headers.location }) as JsonObject;
  const summary =
    status < 300 ? "The API reported a failure in the response body." : `The API returned HTTP ${status}.`;
  return new ToolError(`${summary} ${formatStatusHint(response, context)}`, details);
}

export function createUnknownCodeError(
  { status }: HttpResponse,
  body: Json | undefined,
  context: HttpErrorContext,
): ToolError {
  const hint = context.isRead ? "" : ` ${UNKNOWN_WRITE_HINT}`;
  const message = `The API returned no data and an unrecognized result code (see upstream).${hint}`;
  return new ToolError(message, { status, upstream: body ?? null });
}

function formatStatusHint(response: HttpResponse, context: HttpErrorContext): string {
  const { status, headers } = response;
  const retryDelayMs = parseRetryAfterMs(response);
  const retryTime = retryDelayMs === undefined ? "later" : `in ${Math.ceil(retryDelayMs / 1000)} seconds`;
  if (status < 300) return "See upstream for the cause; an identical retry will probably fail.";
  if (status === 304) return "The resource is unmodified since the specified version.";
  if (status === 303 && !context.isRead) return `The redirect target could not be fetched. ${UNKNOWN_WRITE_HINT}`;
  if (status < 400) {
    return `The redirect was not followed; ${context.baseUrlVariable} may be out of date. ${context.isRead ? "" : UNKNOWN_WRITE_HINT}`.trim();
  }
  if (status === 429 || (status === 403 && (retryDelayMs !== undefined || headers["x-ratelimit-remaining"] === "0"))) {
    return `Rate limit exceeded. Retry ${retryTime}.`;
  }
  if (status === 401) return `Authentication failed. ${context.formatAuthHint()}`;
  if (status === 403) return `Permission denied; retrying will not help. ${context.formatAuthHint()}`;
  if (status === 404 || status === 410)
    return "The resource was not found or is not visible with these credentials. Check the identifiers.";
  if (status === 409 || status === 412)
    return "The request conflicts with the resource's current state. Fetch the resource before retrying.";
  if (status < 500) return "The request was rejected. Fix the errors in upstream before retrying.";
  return `This is a server-side error. ${context.isRead ? `Retry ${retryTime}.` : UNKNOWN_WRITE_HINT}`;
}

export function convertTransportError(
  { kind, message }: TransportError,
  origin: string,
  context: HttpErrorContext,
): ToolError {
  if (kind === "unreachable") {
    return new ToolError(
      `Request not sent: ${origin} is unreachable (${message}). Retry later, or ask the server operator to check ${context.baseUrlVariable}.`,
    );
  }
  const cause = {
    timeout: `The API request exceeded the timeout of ${message}.`,
    oversized: `The response exceeds ${message}.`,
    interrupted: `The response was interrupted (${message}).`,
  }[kind];
  return new ToolError(`${cause} ${context.isRead ? "Retry, or request less data." : UNKNOWN_WRITE_HINT}`);
}

/** Reduces an HTML error page to a short text excerpt, because markup wastes tokens. */
function stripHtml(body: Json | undefined): Json | undefined {
  if (typeof body !== "string" || !/^\s*<(!doctype html|html)/i.test(body)) return body;
  const text = body.slice(0, 50_000).replace(/<(script|style)\b.*?<\/\1>|<[^<>]*>/gis, " ");
  return text.replace(/\s+/g, " ").trim().slice(0, 500);
}
