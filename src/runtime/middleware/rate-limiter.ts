import { CallRejectedError } from "../errors.js";

export const RATE_LIMIT_WINDOW_MS = 60_000;

/** Limits that apply per caller. */
export interface CallLimits {
  /** 0 disables the rate limit. */
  maxCallsPerMinute: number;
  maxConcurrentCalls: number;
}

export interface RateLimiter {
  /** Throws if `limits` is exceeded. The call counts as running until the returned function is called. */
  acquireSlot(callerId: string, limits: CallLimits): (() => void) | Promise<() => void>;
}

/** Enforces limits in memory, for this process only. */
export class LocalRateLimiter implements RateLimiter {
  private readonly runningCounts = new Map<string, number>();
  /** Windows have a fixed length, so insertion order is also expiry order. */
  private readonly windows = new Map<string, { endsAt: number; callCount: number }>();

  acquireSlot(callerId: string, limits: CallLimits): () => void {
    const runningCount = this.runningCounts.get(callerId) ?? 0;
    if (runningCount >= limits.maxConcurrentCalls) throw createConcurrencyLimitError(limits);
    if (limits.maxCallsPerMinute > 0) this.countCall(callerId, limits);
    this.runningCounts.set(callerId, runningCount + 1);
    return () => {
      const remainingCount = (this.runningCounts.get(callerId) ?? 1) - 1;
      if (remainingCount > 0) this.runningCounts.set(callerId, remainingCount);
      else this.runningCounts.delete(callerId);
    };
  }

  private countCall(callerId: string, limits: CallLimits): void {
    const now = performance.now();
    for (const [windowCallerId, { endsAt }] of this.windows) {
      if (endsAt > now) break;
      this.windows.delete(windowCallerId);
    }
    const window = this.windows.get(callerId) ?? { endsAt: now + RATE_LIMIT_WINDOW_MS, callCount: 0 };
    if (window.callCount >= limits.maxCallsPerMinute) throw createRateLimitError(limits, window.endsAt - now);
    window.callCount++;
    this.windows.set(callerId, window);
  }
}

export function createConcurrencyLimitError({ maxConcurrentCalls }: CallLimits): CallRejectedError {
  const message = `Exceeded the limit of ${maxConcurrentCalls} concurrent calls. Retry after a call completes.`;
  return new CallRejectedError("limited", message);
}

export function createRateLimitError({ maxCallsPerMinute }: CallLimits, retryAfterMs: number): CallRejectedError {
  const retryAfterSeconds = Math.ceil(retryAfterMs / 1000);
  const message = `Exceeded the limit of ${maxCallsPerMinute} calls per minute. Retry in ${retryAfterSeconds} seconds.`;
  return new CallRejectedError("limited", message, { retry_after_seconds: retryAfterSeconds });
}
