import { afterEach, expect, test, vi } from "vitest";
import { parseRetryAfterMs, sendWithRetries } from "../../src/runtime/backends/http/retries.ts";
import { TransportError } from "../../src/runtime/backends/http/transport.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test.each([
  ["7", 7000],
  ["Sat, 06 Nov 2027 08:49:37 GMT", 7000],
  ["Saturday, 06-Nov-27 08:49:37 GMT", 7000],
  ["Sat Nov  6 08:49:37 2027", 7000],
  ["Sat, 06 Nov 2027 09:49:37 +0100", 7000],
  ["2027-11-06T08:49:37", 7000],
  ["Sat Nov  6 08:00:00 2027", 0],
  ["-5", undefined],
  ["soon", undefined],
])("Retry-After: %s is %s ms in any time zone", (value, expectedMs) => {
  vi.setSystemTime("2027-11-06T08:49:30Z");
  for (const timeZone of ["Asia/Tokyo", "America/Denver"]) {
    vi.stubEnv("TZ", timeZone);
    expect(parseRetryAfterMs({ headers: { "retry-after": value } })).toBe(expectedMs);
  }
});

const createResponse = (status) => ({ status, headers: { "retry-after": "0" } });
const [interruptedError, unreachableError] = ["interrupted", "unreachable"].map(
  (kind) => new TransportError(kind, kind),
);

test.each([
  [[interruptedError, unreachableError, unreachableError], 0],
  [[createResponse(504), createResponse(429), createResponse(429)], 0],
  [[createResponse(429), createResponse(502), unreachableError], 1],
  [[interruptedError, createResponse(201)], 1],
  [[unreachableError, createResponse(429), createResponse(429)], 2],
])("prefers the outcome of an attempt that may have been applied: case %#", async (outcomes, expectedIndex) => {
  const remainingOutcomes = [...outcomes];
  const sendRequest = async () => {
    const outcome = remainingOutcomes.shift();
    if (outcome instanceof Error) throw outcome;
    return outcome;
  };
  expect(await sendWithRetries(sendRequest, true, new AbortController().signal).catch((error) => error)).toBe(
    outcomes[expectedIndex],
  );
  expect(remainingOutcomes).toEqual([]);
});
