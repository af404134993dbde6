import type { Json } from "../../../json/values.js";
import { DatabaseError, type Session } from "./driver.js";

/** Closes `session`, which cancels its statement, after `timeoutMs` or when `signal` aborts. */
export async function runWithTimeout<T>(
  session: Session,
  runTask: (session: Session) => Promise<T>,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<T> {
  signal?.throwIfAborted();
  let timer: NodeJS.Timeout | undefined;
  let closePromise: Promise<void> | undefined;
  let handleAbort = (): void => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      const abortTask = (cause: unknown): void => {
        reject(cause);
        closePromise = session.close();
      };
      // Start the task first, so that setting up the timer and listener overlaps with the database round trip.
      runTask(session).then(resolve, reject);
      handleAbort = () => abortTask(signal?.reason);
      signal?.addEventListener("abort", handleAbort);
      timer = setTimeout(
        () => abortTask(new DatabaseError("timeout", `The statement timed out after ${timeoutMs / 1000} s.`)),
        timeoutMs,
      );
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", handleAbort);
    if (closePromise) await closePromise;
  }
}

/** Closes `session` if `initialize` throws, because an open session would prevent the process from exiting. */
export async function initializeSession<T>(session: Session, initialize: () => Promise<T>): Promise<T> {
  try {
    return await initialize();
  } catch (error) {
    await session.close();
    throw error;
  }
}

export async function runStatements(session: Session, statements: string[]): Promise<void> {
  for (const text of statements) await session.runStatement({ text });
}

export async function fetchRows(session: Session, text: string): Promise<Json[][]> {
  return (await session.runStatement({ text })).rows;
}
