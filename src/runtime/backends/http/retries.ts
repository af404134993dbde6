import { setTimeout as sleep } from "node:timers/promises";
import { type HttpResponse, TransportError } from "./transport.js";

const MAX_ATTEMPTS = 3;
const INITIAL_DELAY_MS = 200;
/** If a longer delay is required, the failure is returned to the caller instead. */
const MAX_DELAY_MS = 10_000;
const TRANSIENT_STATUSES = [502, 503, 504];

/** Unless `isIdempotent` is set, retries only requests that were certainly not applied. */
export async function sendWithRetries(
  sendRequest: () => Promise<HttpResponse>,
  isIdempotent: boolean,
  signal: AbortSignal,
): Promise<HttpResponse> {
  // The last failure whose request may have been applied. A later connection error or 429 must not mask it.
  let ambiguousFailure: HttpResponse | TransportError | undefined;
  for (let attempt = 1; ; attempt++) {
    let outcome: HttpResponse | TransportError;
    try {
      outcome = await sendRequest();
    } catch (error) {
      if (!(error instanceof TransportError)) throw error;
      outcome = error;
    }
    const [isNotApplied, isTransient, requestedDelayMs] =
      outcome instanceof TransportError
        ? [outcome.kind === "unreachable", outcome.kind === "interrupted", undefined]
        : [outcome.status === 429, TRANSIENT_STATUSES.includes(outcome.status), parseRetryAfterMs(outcome)];
    if (!isNotApplied && !(isIdempotent && isTransient)) return unwrapOutcome(outcome);
    if (isTransient) ambiguousFailure = outcome;
    const delayMs = requestedDelayMs ?? INITIAL_DELAY_MS * 2 ** (attempt - 1) * (1 + Math.random() / 2);
    if (attempt === MAX_ATTEMPTS || delayMs > MAX_DELAY_MS) return unwrapOutcome(ambiguousFailure ?? outcome);
    await sleep(delayMs, undefined, { signal });
  }
}

function unwrapOutcome(outcome: HttpResponse | TransportError): HttpResponse {
  if (outcome instanceof TransportError) throw outcome;
  return outcome;
}

/** Parses seconds or a date (RFC 9110, section 10.2.3). Returns undefined if the header is missing or malformed. */
export function parseRetryAfterMs({ headers }: Pick<HttpResponse, "headers">): number | undefined {
  const value = headers["retry-after"];
  if (!value) return undefined;
  if (/^\d+(\.\d+)?$/.test(value)) return Number(value) * 1000;
  // Date.parse accepts text such as "-5" and treats a date without a time zone (asctime format) as local time.
  if (!/\d:\d\d:\d\d/.test(value)) return undefined;
  const hasZone = /([a-z]|[+-]\d\d:?\d\d)$/i.test(value);
  const delayMs = Date.parse(hasZone ? value : `${value}${/\dT\d/.test(value) ? "Z" : " GMT"}`) - Date.now();
  return Number.isNaN(delayMs) ? undefined : Math.max(0, delayMs);
}
