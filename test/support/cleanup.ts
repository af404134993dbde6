import { afterAll } from "vitest";

const cleanupCallbacks: (() => unknown)[] = [];

afterAll(async () => {
  for (const callback of cleanupCallbacks.splice(0).reverse()) await callback();
});

/** Runs `callback` after the test file finishes, in reverse order of registration. */
export function registerCleanup(callback: () => unknown): void {
  cleanupCallbacks.push(callback);
}
