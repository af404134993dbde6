import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { type CallToolResult, Client, type ClientOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { registerCleanup } from "./cleanup.ts";
import { getToolReport, type ReportedTool } from "./cli.ts";
import { resolveSpecFile } from "./files.ts";
import type { MockApi } from "./mock-api.ts";
import { CLI_PATH } from "./paths.ts";
import { findToolsByOperation } from "./tool-lookup.ts";

type Environment = Record<string, string>;
// biome-ignore lint/suspicious/noExplicitAny: tests read whatever an API returned.
export type ToolCallResult = CallToolResult & { structuredContent: any };

export interface Connection {
  client: Client;
  getStderr(): string;
}

export interface TestServer extends Connection {
  tools: ReportedTool[];
  /** Finds a tool by name, or the primary tool for an operation id such as `GET /pets`. */
  getTool(nameOrOperation: string): ReportedTool;
  callTool(
    nameOrOperation: string,
    args?: object,
    options?: Parameters<Client["callTool"]>[1],
  ): Promise<ToolCallResult>;
  /** Returns the structured content. Throws if the call fails. */
  callExpectingSuccess(nameOrOperation: string, args?: object): Promise<ToolCallResult["structuredContent"]>;
  /** Returns the structured content. Throws if the call succeeds. */
  callExpectingError(nameOrOperation: string, args?: object): Promise<ToolCallResult["structuredContent"]>;
}

const reportsByBuild = new Map<string, ReturnType<typeof getToolReport>>();

/** Starts `node` with `args` and connects an MCP client over stdio. */
export async function connectStdioClient(
  args: string[],
  env: Environment = {},
  options?: ClientOptions,
): Promise<Connection> {
  const transport = new StdioClientTransport({ command: process.execPath, args, env, stderr: "pipe" });
  let stderr = "";
  transport.stderr?.on("data", (chunk) => {
    stderr += chunk;
  });
  const client = new Client({ name: "test", version: "1" }, options);
  registerCleanup(() => client.close());
  await client.connect(transport).catch((cause) => {
    throw new Error(`Server failed to start. stderr: ${stderr}`, { cause });
  });
  return { client, getStderr: () => stderr };
}

/** Runs `mcpgen serve` against `api` with full access. The source's environment variables have the prefix `MOCK_`. */
export function serveSpec(
  spec: string | object,
  api: Pick<MockApi, "url">,
  env: Environment = {},
): Promise<TestServer> {
  const sourceArgs = [resolveSpecFile(spec), "--name", "mock"] as const;
  const serverEnv = { MOCK_BASE_URL: api.url, MCP_ACCESS: "all", ...env };
  return createTestServer(
    connectStdioClient([CLI_PATH, "serve", ...sourceArgs], serverEnv),
    getToolReport(...sourceArgs, "--access", "all"),
  );
}

export function getServerEntryPath(projectDirectory: string): string {
  return path.join(projectDirectory, "dist/server.js");
}

/** Starts a generated project's server with only the variables in `env`. */
export function startProjectServer(projectDirectory: string, env: Environment = {}): Promise<TestServer> {
  return createTestServer(
    connectStdioClient([getServerEntryPath(projectDirectory)], env),
    getBuildToolReport(projectDirectory),
  );
}

/** Caches the report by the launcher, which contains a hash of the build, and by `.env`. */
function getBuildToolReport(projectDirectory: string): ReturnType<typeof getToolReport> {
  const files = [getServerEntryPath(projectDirectory), path.join(projectDirectory, ".env")].filter(existsSync);
  const key = JSON.stringify(files.map((file) => readFileSync(file, "utf8")));
  return reportsByBuild.getOrInsertComputed(key, () => getToolReport(projectDirectory, "--access", "all"));
}

async function createTestServer(
  connectionPromise: Promise<Connection>,
  reportPromise: ReturnType<typeof getToolReport>,
): Promise<TestServer> {
  const [connection, { tools }] = await Promise.all([connectionPromise, reportPromise]);

  function getTool(nameOrOperation: string): ReportedTool {
    const matchedTool =
      tools.find(({ name }) => name === nameOrOperation) ?? findToolsByOperation(tools, nameOrOperation)[0];
    if (!matchedTool)
      throw new Error(
        `No tool matches ${nameOrOperation}. Available tools: ${tools.map(({ name }) => name).join(", ")}.`,
      );
    return matchedTool;
  }
  const callTool: TestServer["callTool"] = (nameOrOperation, args = {}, options = undefined) => {
    const name = nameOrOperation.includes(" ") ? getTool(nameOrOperation).name : nameOrOperation;
    return connection.client.callTool({ name, arguments: { ...args } }, options) as Promise<ToolCallResult>;
  };
  const createCheckedCall = (shouldFail: boolean) => async (nameOrOperation: string, args?: object) => {
    const result = await callTool(nameOrOperation, args);
    if (Boolean(result.isError) === shouldFail) return result.structuredContent;
    throw new Error(
      `Expected ${nameOrOperation} to ${shouldFail ? "fail" : "succeed"}, got: ${JSON.stringify(result.structuredContent)}`,
    );
  };
  return {
    ...connection,
    tools,
    getTool,
    callTool,
    callExpectingSuccess: createCheckedCall(false),
    callExpectingError: createCheckedCall(true),
  };
}
