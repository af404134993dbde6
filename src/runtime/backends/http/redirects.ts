import type { HttpRequest } from "../../definition.js";
import type { SecretRegistry } from "../../secrets.js";
import { USER_AGENT } from "./headers.js";
import type { HttpResponse } from "./transport.js";
import { filterQuery } from "./urls.js";

const MAX_REDIRECTS = 5;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/** Returns undefined if the redirect must not be followed. Adds no credentials. */
export function createRedirectRequest(
  request: HttpRequest,
  { status, headers }: HttpResponse,
  redirectCount: number,
): HttpRequest | undefined {
  const url = REDIRECT_STATUSES.includes(status) && headers.location && URL.parse(headers.location, request.url.href);
  if (!url || !/^https?:$/.test(url.protocol) || redirectCount >= MAX_REDIRECTS) return undefined;
  if (request.method === "GET" || request.method === "HEAD") return { ...request, url };
  if (status === 303) {
    const { "content-type": _, ...remainingHeaders } = request.headers;
    return { method: "GET", url, headers: remainingHeaders };
  }
  // After a 301 or 302 the write may already have been applied. A body is never resent to another origin.
  return status >= 307 && url.origin === request.url.origin ? { ...request, url } : undefined;
}

/** Keeps only Accept and User-Agent, and removes `secrets` from the URL. */
export function sanitizeCrossOriginRequest(
  { method, url, headers }: HttpRequest,
  secrets: SecretRegistry,
): HttpRequest {
  const sanitizedUrl = filterQuery(url, (pair) => !secrets.containsSecret(pair.slice(pair.indexOf("=") + 1)));
  sanitizedUrl.pathname = secrets.redactText(url.pathname);
  return { method, url: sanitizedUrl, headers: { accept: headers.accept ?? "*/*", "user-agent": USER_AGENT } };
}
