import { readFileSync, type Stats, statSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { Script } from "node:vm";
import { replaceFile } from "./replace-file.js";

/** V8 compiles functions lazily, so each of the first runs adds its compiled functions to the cache. */
const WARMUP_RUN_COUNT = 3;
/** A server may be killed before its exit handler runs, so it also saves the cache after this delay. */
const SAVE_DELAY_MS = 2000;
/** The header of a cache file contains the bundle's cache key and the run count. */
const HEADER_BYTES = 128;

/** Set on `globalThis` after V8 flags change. V8 would reject a cache created afterwards at the next startup. */
export const V8_FLAGS_CHANGED_KEY = Symbol.for("mcp.v8FlagsChanged");

/** Provides access to bundle files by path. */
export interface BundleStore {
  readFile(file: string): Buffer;
  statFile(file: string): Stats;
  /** Returns a path from which another process can read `file`. */
  locateFile(file: string): string;
}

const FILE_SYSTEM_STORE: BundleStore = {
  readFile: (file) => readFileSync(file),
  statFile: (file) => statSync(file),
  locateFile: (file) => file,
};

const moduleCache = new Map<string, { exports: unknown }>();

/** Like `require` for a bundle and its siblings, but caches V8's compiled code. Returns a .jsonl file as a buffer. */
export function requireCached(file: string, store = FILE_SYSTEM_STORE): unknown {
  if (file.endsWith(".jsonl")) return store.readFile(file);
  const cachedModule = moduleCache.get(file);
  if (cachedModule) return cachedModule.exports;
  const module = { exports: {} };
  moduleCache.set(file, module);

  // V8 validates only its own version and the source length.
  const { mtimeMs, size } = store.statFile(file);
  const cacheKey = `${mtimeMs} ${size} ${process.arch}`;
  const cache = readCache(file, cacheKey);
  const source = `(function(module,exports,require,__filename,__dirname){${store.readFile(file).toString()}\n})`;
  const script = new Script(source, { filename: file, cachedData: cache?.data });

  const directory = path.dirname(file);
  const nativeRequire = createRequire(file);
  const requireModule = (id: string): unknown =>
    id.startsWith("./") ? requireCached(path.join(directory, id), store) : nativeRequire(id);
  const resolveModule = (id: string, options?: NodeJS.RequireResolveOptions): string =>
    id.startsWith("./") ? store.locateFile(path.join(directory, id)) : nativeRequire.resolve(id, options);
  script.runInThisContext()(
    module,
    module.exports,
    Object.assign(requireModule, nativeRequire, { resolve: Object.assign(resolveModule, nativeRequire.resolve) }),
    file,
    directory,
  );

  const runCount = cache && !script.cachedDataRejected ? cache.runCount : 0;
  if (runCount < WARMUP_RUN_COUNT) {
    const saveCache = (): void => writeCache(file, `${cacheKey}\n${runCount + 1}`, script);
    setTimeout(saveCache, runCount === 0 ? 0 : SAVE_DELAY_MS).unref();
    process.once("exit", saveCache);
  }
  return module.exports;
}

function readCache(file: string, cacheKey: string): { data: Buffer; runCount: number } | undefined {
  try {
    const bytes = readFileSync(`${file}.cache`);
    const [storedKey, runCount] = bytes.toString("latin1", 0, HEADER_BYTES).split("\n");
    return storedKey === cacheKey ? { data: bytes.subarray(HEADER_BYTES), runCount: Number(runCount) } : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(file: string, header: string, script: Script): void {
  if (V8_FLAGS_CHANGED_KEY in globalThis) return;
  try {
    // Throws if the project was deleted while the server ran, which avoids recreating its directory.
    statSync(file);
    replaceFile(`${file}.cache`, Buffer.concat([Buffer.from(header.padEnd(HEADER_BYTES)), script.createCachedData()]));
  } catch {
    // The cache is optional. In a read-only directory, every startup recompiles.
  }
}
