import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { Client, type ElicitResult, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { vi } from "vitest";
import { registerCleanup } from "./cleanup.ts";
import { getStdout, runMcpgen } from "./cli.ts";
import { getServerEntryPath, type ToolCallResult } from "./client.ts";
import { createTempDirectory, type FileContents } from "./files.ts";

type Environment = Record<string, string>;

export const LATEST_PROTOCOL_VERSION = "2026-07-28";
export const CLIENT_KINDS = ["newest", "2025", "sse"] as const;

/** Retries `assertCondition` until it stops throwing. The timeout only guards against a hang. */
export const waitUntil = <T>(assertCondition: () => T | Promise<T>) =>
  vi.waitFor(assertCondition, { timeout: 60_000, interval: 20 });

/** Generates a project from `config`, written as mcpgen.yaml, and `files`. */
export async function generateProjectFromConfig(config: object, files: FileContents = {}): Promise<string> {
  const directory = createTempDirectory({ "mcpgen.yaml": config, ...files });
  await getStdout(runMcpgen(["generate", "-o", directory]));
  return directory;
}

export type HttpServer = Awaited<ReturnType<typeof spawnHttpServer>>;

/** Starts a project's server on loopback. `port` 0 selects a free port. */
export function startHttpServer(projectDirectory: string, env: Environment = {}, port = 0): Promise<HttpServer> {
  return spawnHttpServer([getServerEntryPath(projectDirectory), "--http", String(port)], env);
}

export async function spawnHttpServer(args: string[], env: Environment = {}) {
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  const exitPromise = once(child, "close").then(([status]) => status);
  registerCleanup(() => child.kill("SIGKILL") && exitPromise);
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  /** Returns the parsed log lines for `event`. */
  const getEvents = (event: string) =>
    stderr
      .split("\n")
      .slice(0, -1)
      .filter((line) => line.includes(`"event":"${event}"`))
      .map((line) => JSON.parse(line));
  const startEvent = await new Promise<{ url: string } | undefined>((resolve) => {
    const onStderrData = () =>
      getEvents("started").length > 0 && child.stderr.off("data", onStderrData) && resolve(getEvents("started")[0]);
    child.stderr.on("data", onStderrData);
    exitPromise.then(() => resolve(undefined));
  });
  if (!startEvent) throw new Error(`Exit status ${child.exitCode}: ${stderr}`);
  return { url: startEvent.url, child, exitPromise, getEvents, getStderr: () => stderr };
}

export interface HttpClientOptions {
  kind?: (typeof CLIENT_KINDS)[number];
  token?: string;
  headers?: Environment;
  /** If set, the client declares the elicitation capability. */
  onElicitation?(message: string): ElicitResult | Promise<ElicitResult>;
}

/**
 * Connects the latest SDK and protocol version, or the 1.x SDK over Streamable HTTP or HTTP+SSE, depending on `kind`.
 */
export async function connectHttpClient(
  url: string,
  { kind = "newest", token, headers, onElicitation }: HttpClientOptions = {},
) {
  const options = { requestInit: { headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers } } };
  const [clientInfo, capabilities] = [{ name: "test", version: "1" }, onElicitation ? { elicitation: {} } : {}];
  let client: Client;
  if (kind === "newest") {
    client = new Client(clientInfo, { capabilities, versionNegotiation: { mode: { pin: LATEST_PROTOCOL_VERSION } } });
    if (onElicitation) client.setRequestHandler("elicitation/create", ({ params }) => onElicitation(params.message));
    await client.connect(new StreamableHTTPClientTransport(new URL(url), options));
  } else {
    const legacyClient = new LegacyClient(clientInfo, { capabilities });
    if (onElicitation)
      legacyClient.setRequestHandler(ElicitRequestSchema, ({ params }) => onElicitation(params.message));
    await legacyClient.connect(
      kind === "sse"
        ? new SSEClientTransport(new URL("sse", url), options)
        : new LegacyTransport(new URL(url), options),
    );
    client = legacyClient as unknown as Client;
  }
  registerCleanup(() => client.close());
  const callTool = async (name: string, args: object = {}, signal?: AbortSignal) => {
    const extraArgs = kind === "newest" ? [{ signal }] : [undefined, { signal }];
    return ((await client.callTool({ name, arguments: { ...args } }, ...extraArgs)) as ToolCallResult)
      .structuredContent;
  };
  const listToolNames = async () => (await client.listTools()).tools.map(({ name }) => name).sort();
  return { client, callTool, listToolNames };
}

/** Uses `node:http` so that `headers` can include Host. */
export async function sendHttpRequest(
  url: string | URL,
  body?: unknown,
  headers: Environment = {},
  method = body ? "POST" : "GET",
) {
  const defaultHeaders = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const clientRequest = request(url, { method, headers: { ...defaultHeaders, ...headers }, agent: false });
  clientRequest.end(typeof body === "object" ? JSON.stringify(body) : body);
  const [response] = await once(clientRequest, "response");
  const content = await text(response);
  const isJson = response.headers["content-type"] === "application/json";
  return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(content) : content };
}

/** Sends a request with the latest protocol version and the elicitation capability. */
export function sendLatestProtocolRequest(
  url: string,
  method: string,
  params: { name?: string } = {},
  headers: Environment = {},
) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": LATEST_PROTOCOL_VERSION,
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
  };
  const protocolHeaders = {
    "mcp-protocol-version": LATEST_PROTOCOL_VERSION,
    "mcp-method": method,
    ...(params.name && { "mcp-name": params.name }),
  };
  return sendHttpRequest(
    url,
    { jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } },
    { ...protocolHeaders, ...headers },
  );
}

export const createApiKey = (name: string) => `${name}-key-`.padEnd(32, "0");
export const formatApiKeys = (...listToolNames: string[]) =>
  listToolNames.map((name) => `${name}:${createApiKey(name)}`).join(",");
export const createBearerHeader = (token: string) => ({ authorization: `Bearer ${token}` });
export const ACCEPT_CONFIRMATION: ElicitResult = { action: "accept", content: { confirm: true } };
