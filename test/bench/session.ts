import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { CLEAN_ENV, WORKSPACE_DIRECTORY } from "./workspace.ts";

const INITIALIZE_PARAMS = {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "bench", version: "1" },
};

/** Starts a stdio server and lists its tools. Uses raw JSON-RPC to exclude client library overhead. */
export async function openSession({ args, env }) {
  const startTime = performance.now();
  const options = { cwd: WORKSPACE_DIRECTORY, env: { ...CLEAN_ENV, ...env }, stdio: ["pipe", "pipe", "ignore"] };
  const child = spawn(process.execPath, args, options);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const sendMessage = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let id = 0;
  let lastResponseTime: number;

  async function sendRequest(method, params) {
    sendMessage({ id: ++id, method, params });
    const { value, done: isDone } = await lines.next();
    lastResponseTime = performance.now();
    if (isDone) throw new Error(`${args[0]} exited before responding to ${method}.`);
    const { result } = JSON.parse(value);
    if (!result || result.isError) throw new Error(`${args[0]} failed at ${method}: ${value.slice(0, 500)}`);
    return result;
  }

  await sendRequest("initialize", INITIALIZE_PARAMS);
  sendMessage({ method: "notifications/initialized" });
  const { tools } = await sendRequest("tools/list", {});
  const closeSession = () => child.kill("SIGKILL") && once(child, "exit");
  return { pid: child.pid, tools, startMs: lastResponseTime - startTime, request: sendRequest, close: closeSession };
}
