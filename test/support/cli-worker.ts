import { fork } from "node:child_process";
import { once } from "node:events";

const COMMAND_TIMEOUT_MS = 110_000;

// Stored on `globalThis`, because this module is evaluated again for each test file.
globalThis.cliWorkerState ??= { child: undefined, lastCall: Promise.resolve() };
const state = globalThis.cliWorkerState;

/**
 * Calls the CLI's `main` in a long-lived process, which saves loading and compiling mcpgen for each command. Calls run
 * one at a time, because each has its own `cwd` and `env`.
 */
export function callCliWorker(request: { args: string[]; cwd?: string; env: object }) {
  const resultPromise = state.lastCall.then(() => sendRequest(request));
  state.lastCall = resultPromise.catch(() => {});
  return resultPromise;
}

async function sendRequest(request) {
  if (!state.child?.connected) state.child = startWorker();
  const { child } = state;
  const controller = new AbortController();
  const { signal } = controller;
  // A command that outlives its test would otherwise block the calls of every later test.
  const timer = setTimeout(() => child.kill("SIGKILL"), COMMAND_TIMEOUT_MS);
  child.send(request);
  try {
    const [result] = await Promise.race([
      once(child, "message", { signal }),
      once(child, "exit", { signal }).then(([status, signalName]) => {
        throw new Error(`The CLI worker exited with ${signalName ?? status} during: mcpgen ${request.args.join(" ")}`);
      }),
    ]);
    return result;
  } finally {
    clearTimeout(timer);
    controller.abort();
  }
}

function startWorker() {
  const child = fork(new URL("cli-worker-process.ts", import.meta.url), {
    execArgv: [],
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  child.unref();
  child.channel.unref();
  return child;
}
