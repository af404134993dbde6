import { cpSync, readFileSync } from "node:fs";
import path from "node:path";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, test } from "vitest";
import { registerCleanup } from "../support/cleanup.ts";
import { generateTempProject, getToolReport, runProcess } from "../support/cli.ts";
import { connectStdioClient, getServerEntryPath, startProjectServer } from "../support/client.ts";
import { createTempDirectory, writeFiles } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import { createOpenApiSpec } from "../support/spec.ts";

const api = await startMockApi();
const projectDirectory = await generateTempProject(createOpenApiSpec({ "GET /weather": {} }), "--base-url", api.url);
const [{ name: toolName }] = (await getToolReport(projectDirectory)).tools;

async function connectLegacyClient() {
  const client = new LegacyClient({ name: "test", version: "1" });
  registerCleanup(() => client.close());
  await client.connect(
    new LegacyTransport({ command: process.execPath, args: [getServerEntryPath(projectDirectory)], stderr: "ignore" }),
  );
  return client;
}
const createClientFactory = (mode: string | object) => async () =>
  (await connectStdioClient([getServerEntryPath(projectDirectory)], {}, { versionNegotiation: { mode } })).client;

test.for([
  ["the legacy SDK client", connectLegacyClient, undefined],
  ["the 2025 handshake", createClientFactory("legacy"), "2025-11-25"],
  ["a negotiated revision", createClientFactory("auto"), "2026-07-28"],
  ["the stateless revision", createClientFactory({ pin: "2026-07-28" }), "2026-07-28"],
] as const)("lists and calls tools with %s", async ([, connectClient, expectedRevision]) => {
  const client = await connectClient();
  api.setResponses({ body: { degrees: 4 } });
  expect(client.getNegotiatedProtocolVersion?.()).toBe(expectedRevision);
  expect(client.getInstructions()).toContain("is read-only");
  expect((await client.listTools()).tools).toMatchObject([{ name: toolName, annotations: { readOnlyHint: true } }]);
  expect((await client.callTool({ name: toolName })).structuredContent).toEqual({ data: { degrees: 4 } });
  await expect(client.callTool({ name: `${toolName}x` })).rejects.toMatchObject({ code: -32602 });
  await expect(client.listTools({ cursor: "unknown" })).rejects.toMatchObject({ code: -32602 });
});

describe("settings", () => {
  const runServer = (env = {}) => runProcess(process.execPath, [getServerEntryPath(projectDirectory)], { env });

  test("logs are JSON lines on stderr, and the server exits when stdin closes", async () => {
    const { status, stdout, stderr } = await runServer();
    expect([status, stdout]).toEqual([0, ""]);
    expect(JSON.parse(stderr)).toMatchObject({ level: "info", event: "started", access: "read" });
  });

  test.for([
    ["MCP_ACCESS", "everything", /read, write, all/],
    ["MCP_TOOLSETS", "wether", /unknown toolset "wether"/],
    ["MCP_TIMEOUT_SECONDS", "soon", /expected a number from/],
    ["MCP_MAX_RESULT_CHARS", "10", /expected a number from 2000/],
  ] as const)("%s=%s prevents startup", async ([variable, value, expectedMessage]) => {
    const { status, stderr } = await runServer({ [variable]: value });
    expect(status).toBe(2);
    expect(JSON.parse(stderr).error).toMatch(variable);
    expect(JSON.parse(stderr).error).toMatch(expectedMessage);
  });

  test.for([
    ["a plain .env", "MOCK_TOKEN=from-file\n", {}, "from-file"],
    ["a .env with a byte order mark and CRLF", "\ufeffMOCK_TOKEN=from-file\r\n\r\nOTHER=1\r\n", {}, "from-file"],
    ["the environment in preference to .env", "MOCK_TOKEN=from-file\n", { MOCK_TOKEN: "from-env" }, "from-env"],
  ] as const)("are loaded from %s, regardless of the working directory", async ([, text, env, expectedToken]) => {
    writeFiles(projectDirectory, { ".env": text });
    await (await startProjectServer(projectDirectory, env)).callExpectingSuccess(toolName);
    expect(api.requests[0].headers.authorization).toBe(`Bearer ${expectedToken}`);
  });
});

test("a long session, which changes V8's flags, leaves a code cache that the next startup accepts", async () => {
  const copyDirectory = createTempDirectory();
  cpSync(projectDirectory, copyDirectory, { recursive: true, filter: (file) => !file.endsWith(".cache") });
  api.setResponses({ body: Array.from({ length: 10_000 }, (_, id) => ({ id })) });
  for (const callCount of [21, 0]) {
    const { client, getStderr: getLog } = await connectStdioClient([getServerEntryPath(copyDirectory)]);
    for (let index = 0; index < callCount; index++) await client.callTool({ name: toolName });
    await client.close();
    expect(getLog()).not.toMatch(/flag/i);
  }
  const [, runCount] = readFileSync(path.join(copyDirectory, "dist/main.js.cache"), "latin1").split("\n");
  expect(Number.parseInt(runCount, 10)).toBe(2);
});
