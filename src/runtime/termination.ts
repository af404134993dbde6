import { setTimeout as sleep } from "node:timers/promises";

const TERMINATION_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;
const POLL_INTERVAL_MS = 25;

const criticalTasks = new Set<Promise<unknown>>();

/** Defers termination signals until `runTask` settles. */
export async function runCriticalTask<T>(runTask: () => Promise<T>): Promise<T> {
  let receivedSignal: NodeJS.Signals | undefined;
  const deferSignal = (signal: NodeJS.Signals): void => {
    receivedSignal = signal;
  };
  for (const signal of TERMINATION_SIGNALS) process.on(signal, deferSignal);
  const taskPromise = runTask();
  criticalTasks.add(taskPromise);
  try {
    return await taskPromise;
  } finally {
    criticalTasks.delete(taskPromise);
    for (const signal of TERMINATION_SIGNALS) process.off(signal, deferSignal);
    // Re-raise the signal only if no other listener has handled it.
    if (receivedSignal && process.listenerCount(receivedSignal) === 0) process.kill(process.pid, receivedSignal);
  }
}

/** Calls `stopServer` on the first termination signal and ignores later signals. */
export function onTermination(stopServer: () => Promise<void>): void {
  let isStopping = false;
  for (const signal of TERMINATION_SIGNALS) {
    process.on(signal, () => {
      if (!isStopping) void stopServer();
      isStopping = true;
    });
  }
}

export async function waitUntil(isDone: () => boolean, timeoutMs: number): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (!isDone() && performance.now() < deadline) await sleep(POLL_INTERVAL_MS);
}

/** Awaits critical tasks, records unfinished calls and exits. The exit code is 1 if any call was interrupted. */
export async function exitProcess(
  service: { runningCount: number; recordUnfinishedCalls(): void },
  cancelledCount = 0,
): Promise<void> {
  while (criticalTasks.size > 0) await Promise.allSettled(criticalTasks);
  const exitCode = cancelledCount + service.runningCount > 0 ? 1 : 0;
  service.recordUnfinishedCalls();
  // The timeout prevents a stalled stderr reader from blocking the exit.
  await waitUntil(() => process.stderr.writableLength === 0, 1000);
  process.exit(exitCode);
}
