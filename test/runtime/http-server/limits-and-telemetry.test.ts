import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { startProjectServer } from "../../support/client.ts";
import { createTempDirectory } from "../../support/files.ts";
import {
  connectHttpClient,
  createApiKey,
  formatApiKeys,
  generateProjectFromConfig,
  sendHttpRequest,
  startHttpServer,
  waitUntil,
} from "../../support/http-server.ts";
import { startMockApi } from "../../support/mock-api.ts";
import { createObjectSchema, createOpenApiSpec, createRequestBody, stringSchema } from "../../support/spec.ts";

// Servers from earlier tests continue to export spans, so they use a collector that no test reads.
const [api, collector, discardCollector] = await Promise.all([startMockApi(), startMockApi(), startMockApi()]);
const spec = createOpenApiSpec({
  "GET /weather": {},
  "POST /users": createRequestBody(
    createObjectSchema({
      name: stringSchema,
      password: stringSchema,
      birthday: stringSchema,
      login: createObjectSchema({ api_key: stringSchema }),
    }),
  ),
});
const project = await generateProjectFromConfig(
  {
    access: "write",
    sources: { mock: { spec: "spec.json" } },
    team: { redact: ["birthday"], metrics: true, tracing: true },
  },
  { "spec.json": spec },
);
const env = {
  MOCK_BASE_URL: api.url,
  MCP_API_KEYS: formatApiKeys("ann", "bob"),
  MCP_METRICS_PORT: "0",
  OTEL_EXPORTER_OTLP_ENDPOINT: discardCollector.url,
};
const tracedEnv = { ...env, OTEL_EXPORTER_OTLP_ENDPOINT: collector.url };
const connectAs = (name, { url }, options = {}) => connectHttpClient(url, { token: createApiKey(name), ...options });

/** Defers the API's responses until the returned function is called. */
function deferResponses() {
  const pendingResponses = [];
  api.setResponses((_, response) => void pendingResponses.push(response));
  return () => {
    api.setResponses();
    for (const response of pendingResponses) response.end("{}");
  };
}

test("applies the rate limit per caller", async () => {
  const server = await startHttpServer(project, { ...env, MCP_CALLS_PER_MINUTE: "2" });
  const [ann, bob] = await Promise.all([connectAs("ann", server), connectAs("bob", server)]);
  const results = await Promise.all([1, 2, 3].map(() => ann.callTool("get_weather")));
  expect(results.filter(({ error }) => error)).toEqual([
    { error: expect.stringMatching(/2 calls per minute/), retry_after_seconds: expect.any(Number) },
  ]);
  expect(await bob.callTool("get_weather")).toEqual({ data: {} });
  expect(api.requests).toHaveLength(3);
});

test.each([
  ["HTTP", async (settings) => (await connectAs("ann", await startHttpServer(project, settings))).callTool],
  [
    "stdio",
    async (settings) =>
      startProjectServer(project, settings).then(
        ({ callTool }) =>
          async (name) =>
            (await callTool(name)).structuredContent,
      ),
  ],
])("over %s, rejects calls above the concurrency limit until a call completes", async (_, connectClient) => {
  const callTool = await connectClient({ ...env, MCP_CONCURRENT_CALLS: "2" });
  const releaseResponses = deferResponses();
  const pendingCalls = [callTool("get_weather"), callTool("get_weather")];
  await waitUntil(() => expect(api.requests).toHaveLength(2));
  expect((await callTool("get_weather")).error).toMatch(/2 concurrent calls/);
  releaseResponses();
  await Promise.all(pendingCalls);
  expect(await callTool("get_weather")).toEqual({ data: {} });
});

test("writes an audit entry for every call, with secrets redacted", async () => {
  const server = await startHttpServer(project, { ...env, MCP_LOG_LEVEL: "info" });
  const { callTool } = await connectAs("ann", server);
  const user = {
    name: `a\nb ${createApiKey("ann")}`,
    password: "hunter2",
    birthday: "1990",
    login: '{"api_key":"k-123"}',
  };
  await callTool("call_write_tool", { name: "create_user", arguments: JSON.stringify(user) });
  await callTool("call_read_tool", { name: "create_user", arguments: {} });
  api.setResponses({ status: 400 });
  await callTool("get_weather");
  await callTool("made_up").catch(() => {});
  await waitUntil(() =>
    expect(server.getEvents("audit").map(({ outcome }) => outcome)).toEqual(["ok", "denied", "failed", "unknown_tool"]),
  );
  expect(server.getEvents("audit")[0]).toEqual({
    time: expect.stringMatching(/^\d{4}-/),
    event: "audit",
    caller: "key:ann",
    tool: "create_user",
    arguments: {
      name: "a\nb [redacted]",
      password: "[redacted]",
      birthday: "[redacted]",
      login: { api_key: "[redacted]" },
    },
    operations: ["mock: POST /users"],
    outcome: "ok",
    ms: expect.any(Number),
  });
});

test("over stdio, writes the audit log to MCP_AUDIT_FILE", async () => {
  const file = path.join(createTempDirectory(), "audit.jsonl");
  await (await startProjectServer(project, { ...env, MCP_AUDIT_FILE: file })).callExpectingSuccess("get_weather");
  expect(JSON.parse(readFileSync(file, "utf8"))).toMatchObject({ caller: null, tool: "get_weather", outcome: "ok" });
});

test("serves call metrics on a separate port, without unknown tool names as labels", async () => {
  const server = await startHttpServer(project, env);
  const { callTool } = await connectAs("ann", server);
  await callTool("get_weather");
  await callTool("made_up").catch(() => {});
  const { body } = await sendHttpRequest(server.getEvents("metrics")[0].url);
  expect(body).toContain('mcp_tool_calls_total{tool="get_weather",outcome="ok"} 1');
  expect(body).toContain('mcp_tool_call_duration_seconds_count{tool="get_weather"} 1');
  expect(body).toContain('mcp_upstream_operations_total{source="mock",outcome="ok"} 1');
  expect(body).not.toMatch(/made_up|key:ann/);
  expect((await sendHttpRequest(new URL("/metrics", server.url))).status).toBe(404);
});

/** Starts a server with `variables`, makes one call, stops the server and returns the exported spans. */
async function collectSpans(variables) {
  const server = await startHttpServer(project, { ...tracedEnv, ...variables });
  await (await connectAs("ann", server)).callTool("get_weather");
  server.child.kill("SIGTERM");
  await server.exitPromise;
  return collector.requests
    .flatMap(({ text }) => JSON.parse(text).resourceSpans)
    .flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans));
}

test.each([
  { OTEL_TRACES_SAMPLER: "always_off" },
  { OTEL_TRACES_SAMPLER: "parentbased_traceidratio", OTEL_TRACES_SAMPLER_ARG: "0" },
  { OTEL_SDK_DISABLED: "true", OTEL_EXPORTER_OTLP_ENDPOINT: "" },
])("no span is exported with %j", async (variables) => {
  expect(await collectSpans(variables)).toEqual([]);
});

test("batch settings and span limits apply, and an invalid sampler is ignored", async () => {
  const spans = await collectSpans({
    OTEL_TRACES_SAMPLER: "sometimes",
    OTEL_BSP_MAX_EXPORT_BATCH_SIZE: "1",
    OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT: "2",
  });
  expect(collector.requests).toHaveLength(spans.length);
  expect(spans.find(({ name }) => name === "GET /weather").attributes).toEqual([
    { key: "mcpgen.source", value: { stringValue: "mo" } },
  ]);
});

test.each(["newest", "2025"])("propagates a %s client's trace context to the API", async (kind) => {
  const server = await startHttpServer(project, tracedEnv);
  const traceId = "ab".repeat(16);
  const headers = { traceparent: `00-${traceId}-${"cd".repeat(8)}-01`, baggage: "user=admin" };
  await (await connectAs("ann", server, { kind, headers })).callTool("get_weather");
  server.child.kill("SIGTERM");
  await server.exitPromise;
  const spans = collector.requests
    .flatMap(({ text }) => JSON.parse(text).resourceSpans)
    .flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans))
    .filter((span) => span.traceId === traceId);
  const [callSpan, operationSpan] = ["tools/call get_weather", "GET /weather"].map((name) =>
    spans.findLast((span) => span.name === name),
  );
  expect(callSpan.attributes).toContainEqual({ key: "enduser.id", value: { stringValue: "key:ann" } });
  expect(operationSpan.parentSpanId).toBe(callSpan.spanId);
  expect(api.requests[0].headers.traceparent).toBe(`00-${traceId}-${operationSpan.spanId}-01`);
  expect(api.requests[0].headers.baggage).toBeUndefined();
});
