import { once } from "node:events";
import { Readable } from "node:stream";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { type Responder, startMockApi } from "../support/mock-api.ts";
import { createOpenApiSpec } from "../support/spec.ts";

const BYTES_PER_MB = 2 ** 20;
const [READ_OPERATION, WRITE_OPERATION] = ["GET /report", "POST /report"];
const api = await startMockApi();
const spec = createOpenApiSpec({ [READ_OPERATION]: {}, [WRITE_OPERATION]: {} });
// The response limit is a quarter of the default. The heap limit is under half of the default in a 512 MB container.
const server = await serveSpec(spec, api, { MCP_MAX_REPLY_MB: "8", NODE_OPTIONS: "--max-old-space-size=112" });

const createEncodedResponse = (encoding: string, body: Buffer) => ({ headers: { "content-encoding": encoding }, body });
const createGzipResponse = (text: string) => createEncodedResponse("gzip", gzipSync(text, { level: 1 }));
const streamInfiniteBody: Responder = (_, response) => {
  const chunk = Buffer.alloc(BYTES_PER_MB / 16, " ");
  new Readable({
    read() {
      this.push(chunk);
    },
  }).pipe(response);
};
const fastBrotliOptions = { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } };

test.for([
  ["too large", () => ({ body: Buffer.alloc(8 * BYTES_PER_MB + 1) }), "8 MB"],
  ["infinite", () => streamInfiniteBody, "8 MB"],
  [
    "a gzip bomb",
    () => createEncodedResponse("gzip", Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(BYTES_PER_MB))))),
    "8 MB",
  ],
  [
    "a brotli bomb",
    () => createEncodedResponse("br", brotliCompressSync(Buffer.alloc(32 * BYTES_PER_MB), fastBrotliOptions)),
    "8 MB",
  ],
  [
    "an array of millions of objects",
    () => createGzipResponse(`[${"{},".repeat(2.5 * BYTES_PER_MB)}{}]`),
    "262144 values",
  ],
  [
    "an array with too many keys",
    () => createGzipResponse(`[${Array.from({ length: 90_000 }, (_, id) => `{"k${id}":0}`)}]`),
    "262144 values",
  ],
  [
    "millions of levels deep",
    () => createGzipResponse("[".repeat(3 * BYTES_PER_MB) + "]".repeat(3 * BYTES_PER_MB)),
    "262144 values",
  ],
] as const)("rejects a response that is %s without retrying or crashing", async ([, createResponse, expectedLimit]) => {
  api.setResponses(createResponse(), { body: { fine: true } });
  expect((await server.callExpectingError(READ_OPERATION)).error).toContain(
    `The response exceeds ${expectedLimit} (MCP_MAX_REPLY_MB).`,
  );
  expect(await server.callExpectingSuccess(READ_OPERATION)).toEqual({ data: { fine: true } });
  expect(api.requests).toHaveLength(2);
});

test("warns that a write with an oversized response may have been applied", async () => {
  api.setResponses(createGzipResponse(`[${"0,".repeat(BYTES_PER_MB)}0]`));
  expect((await server.callExpectingError(WRITE_OPERATION)).error).toMatch(/response exceeds.*may have been applied/);
});

test("parses a response just below the limit without losing number precision", async () => {
  api.setResponses(createGzipResponse(`{"id": 12345678901234567890, "text": "${"a,".repeat(3.9 * BYTES_PER_MB)}"}`));
  expect(await server.callExpectingSuccess(READ_OPERATION)).toMatchObject({
    data: { id: "12345678901234567890" },
    cut: [expect.any(String)],
  });
});

test("limits the total memory of stalled responses and releases it on cancellation", async () => {
  const abortController = new AbortController();
  const closePromises: Promise<unknown>[] = [];
  api.setResponses((_, response) => {
    closePromises.push(once(response, "close"));
    response.write(Buffer.alloc(7.9 * BYTES_PER_MB));
  });
  const calls = Array.from({ length: 5 }, () =>
    server.callTool(READ_OPERATION, {}, { signal: abortController.signal }),
  );
  expect((await Promise.race(calls)).structuredContent.error).toMatch(/buffer limit shared by concurrent responses/);
  abortController.abort();
  await Promise.allSettled([...calls, ...closePromises]);
  api.setResponses({ body: `${" ".repeat(7.9 * BYTES_PER_MB)}7` });
  expect(await server.callExpectingSuccess(READ_OPERATION)).toEqual({ data: 7 });
});
