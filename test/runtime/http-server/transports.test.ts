import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { setImmediate as waitForImmediate } from "node:timers/promises";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { getServerEntryPath } from "../../support/client.ts";
import { createTempDirectory, resolveSpecFile } from "../../support/files.ts";
import {
  CLIENT_KINDS,
  connectHttpClient,
  createApiKey,
  createBearerHeader,
  formatApiKeys,
  LATEST_PROTOCOL_VERSION,
  sendHttpRequest,
  sendLatestProtocolRequest,
  spawnHttpServer,
  startHttpServer,
  waitUntil,
} from "../../support/http-server.ts";
import { startMockApi } from "../../support/mock-api.ts";
import { CLI_PATH } from "../../support/paths.ts";
import { createOpenApiSpec, createRequestBody } from "../../support/spec.ts";
import { createSampleProject } from "./sample-project.ts";

const api = await startMockApi();
const env = { SHED_BASE_URL: api.url };
const [defaultProject, project] = await Promise.all([
  createSampleProject(),
  createSampleProject({ team: { sse: true } }),
]);
const server = await startHttpServer(project, { ...env, MCP_MAX_BODY_KB: "8", MCP_ALLOWED_ORIGINS: "app.example.com" });
const PING_REQUEST = { jsonrpc: "2.0", id: 1, method: "ping" };

describe.each(CLIENT_KINDS)("a %s client", (kind) => {
  test("receives the matching responses under concurrent calls", async () => {
    api.setResponses(({ path: requestPath }) => ({ body: { id: requestPath.split("/").at(-1) } }));
    const clients = await Promise.all(Array.from({ length: 12 }, () => connectHttpClient(server.url, { kind })));
    const ids = Array.from({ length: 120 }, (_, index) => `item${index}`);
    const results = await Promise.all(
      ids.map((id, index) => clients[index % 12].callTool("get_item", { item_id: id })),
    );
    expect(results.map(({ data }) => data.id)).toEqual(ids);
    expect(await clients[0].listToolNames()).toContain("delete_item");
  });

  test("aborts the upstream request by cancelling a call", async () => {
    const { callTool } = await connectHttpClient(server.url, { kind });
    const abortController = new AbortController();
    const upstreamClosed = new Promise((resolve) => {
      api.setResponses((_, response) => {
        response.on("close", resolve);
        abortController.abort();
      });
    });
    await expect(callTool("get_item", { item_id: kind }, abortController.signal)).rejects.toThrow();
    await upstreamClosed;
    await waitUntil(() =>
      expect(server.getEvents("audit").at(-1)).toMatchObject({ arguments: { item_id: kind }, outcome: "cancelled" }),
    );
  });

  test("completes an in-flight call during shutdown", async () => {
    const stoppingServer = await startHttpServer(project, env);
    const { callTool } = await connectHttpClient(stoppingServer.url, { kind });
    api.setResponses((_, response) => {
      stoppingServer.child.kill("SIGTERM");
      waitUntil(() => expect(stoppingServer.getEvents("stopping")).toHaveLength(1)).then(() =>
        response.writeHead(200, { "content-type": "application/json" }).end('{"id":"late"}'),
      );
    });
    expect(await callTool("get_item", { item_id: "late" })).toEqual({ data: { id: "late" } });
    expect(await stoppingServer.exitPromise).toBe(0);
  });
});

test("shutdown cancels in-flight calls after MCP_SHUTDOWN_SECONDS", async () => {
  const stoppingServer = await startHttpServer(project, { ...env, MCP_SHUTDOWN_SECONDS: "0" });
  api.setResponses(() => void stoppingServer.child.kill("SIGTERM"));
  await expect(
    (await connectHttpClient(stoppingServer.url)).callTool("get_item", { item_id: "never" }),
  ).rejects.toThrow();
  expect(await stoppingServer.exitPromise).toBe(1);
  expect(stoppingServer.getEvents("audit")).toMatchObject([{ outcome: "cancelled" }]);
});

test("a 2025 client receives job progress notifications", async () => {
  const states = ["running", "running", "succeeded"].map((status) => ({ body: { id: "r1", status } }));
  api.setResponses({ status: 202, ...states[0] }, ...states.slice(1));
  const params = { name: "start_report", arguments: {}, _meta: { progressToken: "p" } };
  const { body } = await sendHttpRequest(server.url, { ...PING_REQUEST, method: "tools/call", params });
  expect(body).toMatch(/notifications\/progress.*\n\nevent: message\ndata: .*succeeded/);
});

test("responds to every request in a 2025-03-26 batch", async () => {
  const { body } = await sendHttpRequest(server.url, [PING_REQUEST, { ...PING_REQUEST, id: "two" }]);
  expect(body.map(({ id }) => id)).toEqual([1, "two"]);
});

test("list results include ttlMs and cacheScope", async () => {
  const { body } = await sendLatestProtocolRequest(server.url, "tools/list");
  expect(body.result).toMatchObject({ ttlMs: 300_000, cacheScope: "private" });
});

test.each([
  ["an untrusted Host", PING_REQUEST, { host: "rebound.example.com" }, 403],
  ["an untrusted Origin", PING_REQUEST, { origin: "https://page.example.com" }, 403],
  ["a null Origin", PING_REQUEST, { origin: "null" }, 403],
  ["a text/plain body", PING_REQUEST, { "content-type": "text/plain" }, 415],
  ["a large body", { ...PING_REQUEST, params: { text: "x".repeat(9000) } }, {}, 413],
  [
    "a large chunked body",
    { ...PING_REQUEST, params: { text: "x".repeat(9000) } },
    { "transfer-encoding": "chunked" },
    413,
  ],
  ["malformed JSON", "{", {}, 400],
  ["JSON that is not JSON-RPC", { hello: 1 }, {}, 400],
  ["an unknown revision", PING_REQUEST, { "mcp-protocol-version": "2023-01-01" }, 400],
  ["an unsolicited response", { jsonrpc: "2.0", id: 0, result: {} }, {}, 400],
  ["GET", undefined, {}, 405],
])("rejects %s", async (_, body, headers, status) => {
  const response = await sendHttpRequest(server.url, body, headers);
  expect(response).toMatchObject({ status, body: { error: { message: expect.any(String) } } });
  expect(response.body.id).not.toBeNull();
});

test("an error includes the request id if the body was parsed", async () => {
  expect((await sendHttpRequest(server.url, { ...PING_REQUEST, id: "a" }, { accept: "text/html" })).body.id).toBe("a");
  expect(
    (await sendHttpRequest(server.url, { ...PING_REQUEST, id: 0 }, { "mcp-protocol-version": LATEST_PROTOCOL_VERSION }))
      .body.id,
  ).toBe(0);
});

test("sets CORS headers only for MCP_ALLOWED_ORIGINS", async () => {
  const getAllowedOrigin = async (origin) =>
    (await sendHttpRequest(server.url, PING_REQUEST, { origin })).headers["access-control-allow-origin"];
  expect(await getAllowedOrigin("https://app.example.com")).toBe("https://app.example.com");
  expect(await getAllowedOrigin("http://localhost:8080")).toBeUndefined();
});

test("listens on loopback and serves /healthz for any Host", async () => {
  expect(new URL(server.url).hostname).toBe("127.0.0.1");
  const healthResponse = await sendHttpRequest(new URL("/healthz", server.url), undefined, { host: "pod.internal" });
  expect(healthResponse).toMatchObject({ status: 200, body: { status: "ok" } });
});

test.each([
  [["--host", "0.0.0.0"], {}, /will not listen on 0.0.0.0/],
  [[], { MCP_PUBLIC_URL: "https://mcp.example.com/mcp" }, /will not be reached as mcp.example.com/],
  [[], { MCP_API_KEYS: "ann:short" }, /entry 1 requires a key of at least 24/],
  [[], { MCP_STATE_KEY: "short" }, /MCP_STATE_KEY must have/],
  [[], { MCP_REDIS_URL: api.url }, /without team.redis/],
  [["--http", "web"], {}, /--http requires a port/],
  [["--http", new URL(api.url).port], {}, /cannot listen on port/],
])("fails to start with %j and %j", async (args, settings, expectedError) => {
  const errorText = await spawnHttpServer([getServerEntryPath(defaultProject), "--http", "0", ...args], {
    ...env,
    ...settings,
  }).catch(String);
  expect(errorText).toMatch(/Exit status 2/);
  expect(errorText).toMatch(expectedError);
});

test("bundles only the configured HTTP features, and none in the stdio bundle", async () => {
  const readProjectFile = (file) => readFileSync(path.join(defaultProject, file), "utf8");
  expect(readProjectFile("package.json")).not.toMatch(/jose|ioredis|prom-client|opentelemetry/);
  expect(readProjectFile("dist/http.js")).toContain("/healthz");
  expect(readProjectFile("dist/main.js")).not.toContain("/healthz");
  expect((await sendHttpRequest(new URL("/sse", (await startHttpServer(defaultProject, env)).url))).status).toBe(404);
});

test("mcpgen serve accepts API keys and rejects local file uploads", async () => {
  const spec = resolveSpecFile(
    createOpenApiSpec({ "POST /files": createRequestBody({ type: "string", format: "binary" }, "image/png") }),
  );
  const settings = {
    MOCK_BASE_URL: api.url,
    MCP_API_KEYS: formatApiKeys("ann"),
    MCP_UPLOAD_DIR: createTempDirectory({ "a.png": "a" }),
  };
  const { url } = await spawnHttpServer(
    [CLI_PATH, "serve", spec, "--name", "mock", "--access", "write", "--http", "0"],
    settings,
  );
  expect((await sendHttpRequest(url, PING_REQUEST)).status).toBe(401);
  expect((await sendHttpRequest(url, PING_REQUEST, createBearerHeader(createApiKey("bob")))).status).toBe(401);
  const { client, callTool } = await connectHttpClient(url, { token: createApiKey("ann") });
  const [{ name, inputSchema }] = (await client.listTools()).tools;
  const { error } = await callTool(name, { [inputSchema.required[0]]: { path: "a.png" } });
  expect(error).toMatch(/requires the stdio transport/);
  expect(api.requests).toEqual([]);
});

describe("framing", () => {
  const chooseFrom = fc.constantFrom;
  const delimiterText = fc.string({
    unit: chooseFrom("\n", "\r", "\n\n", "data: ", "event: x", ":", "\u2028", "é", "😀", "\0"),
  });

  test("responds to arbitrary chunked bodies with JSON-RPC and never with a 5xx", async () => {
    const arbitraryJson = fc.jsonValue({ maxDepth: 1 });
    const mixWithArbitraryJson = (validArbitrary) =>
      fc.oneof({ arbitrary: validArbitrary, weight: 9 }, { arbitrary: arbitraryJson, weight: 1 });
    const createPartialRecord = (members) => fc.record(members, { requiredKeys: [] });
    const _meta = chooseFrom(undefined, undefined, {
      "io.modelcontextprotocol/protocolVersion": LATEST_PROTOCOL_VERSION,
      "io.modelcontextprotocol/clientCapabilities": {},
    });
    const methods = ["initialize", "ping", "tools/call", "tools/list", "server/discover", "notifications/cancelled"];
    const params = createPartialRecord({
      name: mixWithArbitraryJson(chooseFrom("get_item")),
      arguments: arbitraryJson,
      capabilities: arbitraryJson,
      requestId: arbitraryJson,
      _meta,
    });
    const id = mixWithArbitraryJson(fc.oneof(fc.nat(2), delimiterText));
    const message = fc.oneof(
      {
        arbitrary: fc.record({
          jsonrpc: mixWithArbitraryJson(chooseFrom("2.0")),
          id,
          method: mixWithArbitraryJson(chooseFrom(...methods)),
          params: mixWithArbitraryJson(params),
        }),
        weight: 6,
      },
      createPartialRecord({
        jsonrpc: chooseFrom("2.0"),
        id,
        method: chooseFrom(...methods),
        result: arbitraryJson,
        error: arbitraryJson,
      }),
    );
    const body = fc.oneof({ arbitrary: message, weight: 2 }, fc.array(message, { maxLength: 3 }));
    const version = chooseFrom("2025-06-18", "2025-06-18", LATEST_PROTOCOL_VERSION, "1999");
    const responseProperty = fc.asyncProperty(
      body,
      version,
      fc.nat(),
      fc.nat(9),
      async (payload, revision, splitOffset, corruptionSeed) => {
        const headers = {
          "content-type": "application/json",
          accept: "application/json, text/event-stream",
          "mcp-protocol-version": revision,
          ...(revision === LATEST_PROTOCOL_VERSION &&
            methods.includes(payload.method) && { "mcp-method": payload.method, "mcp-name": "get_item" }),
        };
        const bytes = Buffer.from(JSON.stringify(payload));
        const httpRequest = request(server.url, { method: "POST", headers });
        httpRequest.write(bytes.subarray(0, splitOffset % bytes.length));
        await waitForImmediate();
        const [response] = await once(
          httpRequest.end(bytes.subarray((splitOffset % bytes.length) + Number(corruptionSeed === 0))),
          "response",
        );
        const text = `${await buffer(response)}`;
        expect(response.statusCode, text).toBeLessThan(500);
        if (response.statusCode === 202) return;
        const rpcResponses = [JSON.parse(text)].flat();
        for (const rpcResponse of rpcResponses) {
          expect(rpcResponse).toMatchObject({ jsonrpc: "2.0" });
          expect(
            rpcResponse.id === undefined || typeof rpcResponse.id === "string" || Number.isInteger(rpcResponse.id),
            text,
          ).toBe(true);
        }
        if (response.statusCode !== 200 || corruptionSeed === 0) return;
        const rpcRequests = [payload].flat().filter((rpcMessage) => "method" in rpcMessage && "id" in rpcMessage);
        expect(rpcResponses.map((rpcMessage) => rpcMessage.id).sort()).toEqual(
          rpcRequests.map((rpcMessage) => rpcMessage.id).sort(),
        );
      },
    );
    await fc.assert(responseProperty, { seed: 7, numRuns: 200 });
  });

  test("preserves text that contains SSE delimiters", async () => {
    const { callTool } = await connectHttpClient(server.url, { kind: "sse" });
    const roundTripProperty = fc.asyncProperty(delimiterText, async (text) => {
      api.setResponses({ body: { text } });
      expect(await callTool("get_item", { item_id: "a" })).toEqual({ data: { text } });
    });
    await fc.assert(roundTripProperty, { seed: 7, numRuns: 25 });
  });
});
