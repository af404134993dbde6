import { DatabaseError, type Session } from "./driver.js";
import { runWithTimeout } from "./session.js";

const MAX_SESSIONS = 5;
const IDLE_TIMEOUT_MS = 60_000;

/** Runs tasks on pooled sessions with a timeout. A session that fails or times out is replaced. */
export class SessionPool {
  private readonly idleSessions: Session[] = [];
  /** One timer per session, because refreshing a timer is cheaper than creating one. */
  private readonly idleTimers = new WeakMap<Session, NodeJS.Timeout>();
  private readonly waitQueue: (() => void)[] = [];
  private freeSlotCount = MAX_SESSIONS;

  constructor(
    private readonly openSession: () => Promise<Session>,
    private readonly timeoutMs: number,
  ) {}

  /** `canRetry` is called after a lost connection, and must return true only if `runTask` had no effect. */
  async runWithSession<T>(
    runTask: (session: Session) => Promise<T>,
    signal: AbortSignal,
    canRetry: () => boolean,
  ): Promise<T> {
    if (this.freeSlotCount > 0) this.freeSlotCount--;
    else await new Promise<void>((resolve) => this.waitQueue.push(resolve));
    try {
      for (;;) {
        const reusedSession = this.takeIdleSession();
        const session = reusedSession ?? (await this.openSession());
        try {
          return await runWithTimeout(session, runTask, this.timeoutMs, signal);
        } catch (error) {
          // Retry only on a reused session, whose connection may have dropped while idle.
          if (!reusedSession || !(error instanceof DatabaseError && error.kind === "lost") || !canRetry()) throw error;
          await session.close();
        } finally {
          this.releaseSession(session);
        }
      }
    } finally {
      const resumeWaiter = this.waitQueue.shift();
      if (resumeWaiter) resumeWaiter();
      else this.freeSlotCount++;
    }
  }

  private takeIdleSession(): Session | undefined {
    const session = this.idleSessions.pop();
    session?.setIdle(false);
    return !session || session.isOpen ? session : this.takeIdleSession();
  }

  private releaseSession(session: Session): void {
    if (!session.isOpen) return;
    session.setIdle(true);
    // `takeIdleSession` lazily removes sessions that close while idle.
    this.idleSessions.push(session);
    if (this.idleTimers.get(session)?.refresh()) return;
    this.idleTimers.set(
      session,
      setTimeout(() => this.idleSessions.includes(session) && session.close(), IDLE_TIMEOUT_MS).unref(),
    );
  }
}
