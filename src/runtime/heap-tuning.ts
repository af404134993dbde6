import { V8_FLAGS_CHANGED_KEY } from "./build/code-cache.js";

/** Changing a V8 flag invalidates the code cache for modules that load later, so tuning waits for this many calls. */
const CHECK_INTERVAL_CALLS = 10;
/** The total of both semi-spaces. A smaller new space adds significant garbage collection time. */
const TARGET_NEW_SPACE_BYTES = 8 * 2 ** 20;

/**
 * Returns a call observer that limits heap growth. Under steady load V8 grows the heap to several times the live size,
 * which wastes memory on a machine that runs many stdio servers.
 */
export function createHeapTuner(): () => void {
  let callCount = 0;
  let isTuned = false;

  async function tuneHeap(): Promise<void> {
    const { getHeapSpaceStatistics, setFlagsFromString } = await import("node:v8");
    const newSpace = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space");
    if (isTuned || (newSpace?.space_size ?? 0) < TARGET_NEW_SPACE_BYTES) return;
    isTuned = true;
    Reflect.set(globalThis, V8_FLAGS_CHANGED_KEY, true);
    setFlagsFromString("--semi-space-growth-factor=1");
    setFlagsFromString("--heap-growing-percent=30");
  }

  return () => {
    if (!isTuned && ++callCount % CHECK_INTERVAL_CALLS === 0) void tuneHeap();
  };
}
