import { isMainThread, Worker, workerData } from "node:worker_threads";
import type { Statement } from "./fragment.js";
import type { EngineResponse } from "./process-session.js";

const PARENT_POLL_INTERVAL_MS = 1000;

/** Runs the child-process side of a `ProcessSession`. `handleStatement` must not throw. */
export function serveEngine(handleStatement: (statement: Statement) => EngineResponse | Promise<EngineResponse>): void {
  if (isMainThread) {
    process.on("message", async (statement) => process.send?.(await handleStatement(statement as Statement)));
    process.on("disconnect", () => process.exit());
    new Worker(__filename, { workerData: process.ppid }).unref();
    return;
  }
  // A running statement blocks the main thread, so a worker thread detects the exit of the parent process.
  setInterval(() => {
    try {
      process.kill(workerData, 0);
      if (process.ppid === workerData) return;
    } catch {
      // The parent process no longer exists.
    }
    process.kill(process.pid, "SIGKILL");
  }, PARENT_POLL_INTERVAL_MS);
}
