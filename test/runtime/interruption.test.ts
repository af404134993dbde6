import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import path from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, test } from "vitest";
import { registerCleanup } from "../support/cleanup.ts";
import { getServerEntryPath } from "../support/client.ts";
import { createTempDirectory } from "../support/files.ts";
import {
  connectHttpClient,
  generateProjectFromConfig,
  sendHttpRequest,
  startHttpServer,
  waitUntil,
} from "../support/http-server.ts";
import { startMockApi } from "../support/mock-api.ts";
import { createOpenApiSpec } from "../support/spec.ts";

const api = await startMockApi();
const spec = createOpenApiSpec({
  "POST /debits": { operationId: "debit" },
  "POST /credits": { operationId: "credit" },
});
const transferWorkflow = { description: "Move money.", steps: [{ operation: "debit" }, { operation: "credit" }] };
const customToolSource = `export default { tools: [{
  name: "debit_and_throw", description: "Fails after a write.", effect: "write", inputSchema: { type: "object", properties: {} },
  async run(_, api) { await api.call("bank", "POST /debits", {}); throw new Error("no receipt"); },
}] };`;
const projectDirectory = await generateProjectFromConfig(
  {
    access: "write",
    sources: { bank: { spec: "spec.json" } },
    workflows: { transfer: transferWorkflow },
    team: { sse: true },
  },
  { "spec.json": spec, "src/custom/index.ts": customToolSource },
);
const env = { BANK_BASE_URL: api.url };
const CALL_REQUEST = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "transfer", arguments: {} } };
const PING_REQUEST = { jsonrpc: "2.0", id: 2, method: "ping" };
const PARTIAL_AUDIT_RECORD = {
  outcome: "cancelled",
  took_effect: ["bank: POST /debits"],
  may_have_taken_effect: ["bank: POST /credits"],
};

/** Resolves to the mock API's unfinished response when it receives a request for `blockedPath`. */
function holdResponse(blockedPath) {
  return new Promise((resolve) => {
    api.setResponses((apiRequest, response) =>
      apiRequest.path === blockedPath ? void resolve(response) : { body: {} },
    );
  });
}

describe("over HTTP", async () => {
  const server = await startHttpServer(projectDirectory, env);
  async function waitForAudit(runAction, targetServer = server) {
    const initialCount = targetServer.getEvents("audit").length;
    await runAction();
    await waitUntil(() => expect(targetServer.getEvents("audit")).toHaveLength(initialCount + 1));
    return targetServer.getEvents("audit").at(-1);
  }

  /** Calls the workflow as a 2025 client and disconnects while the request to `blockedPath` is pending. */
  async function callAndDisconnect(blockedPath, { url } = server) {
    const responsePromise = holdResponse(blockedPath);
    const acceptHeader = "application/json, text/event-stream";
    const headers = { "content-type": "application/json", accept: acceptHeader, "mcp-session-id": "one" };
    const clientRequest = request(url, { method: "POST", headers, agent: false }).on("error", () => {});
    clientRequest.end(JSON.stringify(CALL_REQUEST));
    const response = await responsePromise;
    clientRequest.destroy();
    // The ping response guarantees that the server has processed the disconnection.
    await sendHttpRequest(url, PING_REQUEST);
    return response;
  }

  test("a 2025 client's disconnection does not stop a workflow", async () => {
    const auditRecord = await waitForAudit(async () => (await callAndDisconnect("/debits")).end("{}"));
    expect(auditRecord.outcome).toBe("ok");
    expect(api.getRequestLines()).toEqual(["POST /debits", "POST /credits"]);
  });

  test("closing an HTTP+SSE stream does not stop a workflow", async () => {
    const auditRecord = await waitForAudit(async () => {
      const responsePromise = holdResponse("/debits");
      const { client, callTool } = await connectHttpClient(server.url, { kind: "sse" });
      callTool("transfer").catch(() => {});
      const response = await responsePromise;
      await client.close();
      await sendHttpRequest(server.url, PING_REQUEST);
      response.end("{}");
    });
    expect(auditRecord.outcome).toBe("ok");
    expect(api.getRequestLines()).toEqual(["POST /debits", "POST /credits"]);
  });

  test("cancels a call after a disconnection and audits the applied operations", async () => {
    const cancellation = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: CALL_REQUEST.id } };
    const auditRecord = await waitForAudit(async () => {
      await callAndDisconnect("/credits");
      await sendHttpRequest(server.url, cancellation, { "mcp-session-id": "one" });
    });
    expect(auditRecord).toMatchObject(PARTIAL_AUDIT_RECORD);
  });

  test("a shutdown cancels and audits a call whose client disconnected", async () => {
    const shutdownServer = await startHttpServer(projectDirectory, { ...env, MCP_SHUTDOWN_SECONDS: "0" });
    await callAndDisconnect("/credits", shutdownServer);
    shutdownServer.child.kill("SIGTERM");
    expect(await shutdownServer.exitPromise).toBe(1);
    expect(shutdownServer.getEvents("audit")).toMatchObject([PARTIAL_AUDIT_RECORD]);
  });

  test("a write that the API rejected is not listed in took_effect", async () => {
    api.setResponses({ body: {} }, { status: 422 });
    const auditRecord = await waitForAudit(() => sendHttpRequest(server.url, CALL_REQUEST));
    expect(auditRecord).toMatchObject({ outcome: "failed", took_effect: ["bank: POST /debits"] });
    expect(auditRecord.may_have_taken_effect).toBeUndefined();
  });

  test("a custom tool that fails after a write reports that write", async () => {
    expect(await (await connectHttpClient(server.url)).callTool("debit_and_throw")).toEqual({
      error: expect.stringMatching(/no receipt.*not rolled back/),
      took_effect: [{ operation: "bank: POST /debits" }],
    });
  });

  test("a closed stderr does not crash the server", async () => {
    const { url, child } = await startHttpServer(projectDirectory, env);
    child.stderr.destroy();
    for (let count = 0; count < 3; count++)
      expect((await sendHttpRequest(url, CALL_REQUEST)).body.result.isError).toBeUndefined();
  });
});

describe("over stdio", () => {
  async function startStdioServer(variables = {}) {
    const auditFile = path.join(createTempDirectory(), "audit.jsonl");
    const options = { env: { ...env, MCP_AUDIT_FILE: auditFile, ...variables } };
    const child = spawn(process.execPath, [getServerEntryPath(projectDirectory)], options);
    registerCleanup(() => child.kill("SIGKILL"));
    let stderrText = "";
    child.stderr.on("data", (chunk) => {
      stderrText += chunk;
    });
    const lineIterator = createInterface(child.stdout)[Symbol.asyncIterator]();
    const writeMessage = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
    const readMessage = async () => JSON.parse((await lineIterator.next()).value);
    const clientInfo = { name: "test", version: "1" };
    writeMessage({
      ...PING_REQUEST,
      method: "initialize",
      params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo },
    });
    await readMessage();
    const readAudit = () => JSON.parse(readFileSync(auditFile, "utf8"));
    return {
      child,
      writeMessage,
      readMessage,
      readAudit,
      readLog: () => stderrText,
      exitPromise: once(child, "close"),
    };
  }

  test.each(["SIGTERM", "SIGINT", "SIGHUP", "end of input"])(
    "%s during a write is audited and logged",
    async (cause) => {
      const { child, writeMessage, readAudit, readLog, exitPromise } = await startStdioServer({
        MCP_SHUTDOWN_SECONDS: "0",
      });
      const responsePromise = holdResponse("/credits");
      writeMessage(CALL_REQUEST);
      await responsePromise;
      if (cause.startsWith("SIG")) child.kill(cause);
      else child.stdin.end();
      await exitPromise;
      expect(readAudit()).toMatchObject(PARTIAL_AUDIT_RECORD);
      expect(readLog()).toContain(
        '"took_effect":["bank: POST /debits"],"may_have_taken_effect":["bank: POST /credits"]',
      );
    },
  );

  test("returns the result of a call that completes within the shutdown timeout", async () => {
    const { child, writeMessage, readMessage, readAudit, exitPromise } = await startStdioServer({
      MCP_SHUTDOWN_SECONDS: "60",
    });
    const responsePromise = holdResponse("/debits");
    writeMessage(CALL_REQUEST);
    const response = await responsePromise;
    child.kill("SIGTERM");
    response.end("{}");
    expect((await readMessage()).result.isError).toBeUndefined();
    expect(await exitPromise).toEqual([0, null]);
    expect(readAudit().outcome).toBe("ok");
  });

  test("a closed stderr does not crash the server", async () => {
    const { child, writeMessage, readMessage } = await startStdioServer({ MCP_LOG_LEVEL: "debug" });
    child.stderr.destroy();
    for (const id of [1, 2, 3]) {
      writeMessage({ ...CALL_REQUEST, id });
      expect(await readMessage()).toMatchObject({ id, result: {} });
    }
  });
});
