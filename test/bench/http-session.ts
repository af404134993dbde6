import { spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { findFreePort } from "../live/service.ts";
import { CLEAN_ENV, compilePreload, WORKSPACE_DIRECTORY } from "./workspace.ts";

const CLIENT_INFO = { name: "bench", version: "1" };
const LOOPBACK_PRELOAD_PATH = compilePreload("on-loopback");

const isStateless = (revision) => revision >= "2026";

/** Starts an HTTP server and opens a session. Uses raw JSON-RPC to exclude client library overhead. */
export async function openHttpSession(getCommand, revision = "2025-06-18") {
  const port = await findFreePort();
  const { args, env, headers: authHeaders } = getCommand(port);
  const options = { cwd: WORKSPACE_DIRECTORY, env: { ...CLEAN_ENV, ...env }, stdio: "ignore" };
  const child = spawn(process.execPath, ["--require", LOOPBACK_PRELOAD_PATH, ...args], options);
  const agent = new Agent({ keepAlive: true });
  const defaultHeaders = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const headers = { ...defaultHeaders, "mcp-protocol-version": revision, ...authHeaders };
  const createRequest = (method, extraHeaders) =>
    request({ host: "127.0.0.1", port, path: "/mcp", method, agent, headers: { ...headers, ...extraHeaders } });
  const pendingRequests = new Map();
  const handleLine = (line) => {
    const message = /^(data: )?\{/.test(line) && JSON.parse(line.slice(line.indexOf("{")));
    pendingRequests.get(message.id)?.(message);
    pendingRequests.delete(message.id);
  };
  const postMessage = (message, extraHeaders) =>
    new Promise((resolve, reject) => {
      const httpRequest = createRequest("POST", extraHeaders).on("error", (error) => {
        // The server may close an idle connection at the moment it is reused.
        if (httpRequest.reusedSocket && error.code === "ECONNRESET") resolve(postMessage(message, extraHeaders));
        else reject(new Error(`Request to ${args[0]} failed.`, { cause: error }));
      });
      httpRequest.end(JSON.stringify({ jsonrpc: "2.0", ...message })).on("response", (response) => {
        let text = "";
        response.setEncoding("utf8").on("data", (chunk) => {
          text += chunk;
        });
        response.on("end", () => {
          if (response.statusCode >= 300)
            return reject(new Error(`${args[0]} returned HTTP ${response.statusCode}: ${text}`));
          for (const line of text.split("\n")) handleLine(line);
          resolve(response);
        });
      });
    });

  let id = 0;
  async function callTool(params, version = revision) {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": version,
      "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const statelessHeaders = { "mcp-protocol-version": version, "mcp-method": "tools/call", "mcp-name": params.name };
    const responsePromise = new Promise((resolve) => pendingRequests.set(++id, resolve));
    const message = { id, method: "tools/call", params: isStateless(version) ? { ...params, _meta } : params };
    await postMessage(message, isStateless(version) && statelessHeaders);
    const { result, error } = await responsePromise;
    if (!result || result.isError)
      throw new Error(`${args[0]} failed: ${JSON.stringify(result ?? error).slice(0, 500)}`);
  }

  while (!(await fetch(`http://127.0.0.1:${port}/`).catch(() => undefined))) {
    if (child.exitCode !== null)
      throw new Error(`${args[0]} exited with code ${child.exitCode} before listening on port ${port}.`);
    await sleep(50);
  }
  if (!isStateless(revision)) {
    const params = { protocolVersion: revision, capabilities: {}, clientInfo: CLIENT_INFO };
    headers["mcp-session-id"] = (await postMessage({ id: ++id, method: "initialize", params })).headers[
      "mcp-session-id"
    ];
    await postMessage({ method: "notifications/initialized" });
    // One peer sends responses on this stream, and delays its headers until the first response.
    const stream = createRequest("GET")
      .on("error", () => {})
      .end();
    stream.on("response", (input) =>
      createInterface({ input })
        .on("line", handleLine)
        .on("error", () => {}),
    );
    await sleep(200);
  }
  const closeSession = () => child.kill("SIGKILL") && once(child, "exit").then(() => agent.destroy());
  return { pid: child.pid, call: callTool, close: closeSession };
}
