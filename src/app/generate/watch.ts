import path from "node:path";
import { fileURLToPath } from "node:url";
import { watch } from "chokidar";
import { InputError } from "../../errors/input-error.js";
import type { Logger } from "../logger.js";
import type { LoadedSource } from "./sources.js";

/** Editors emit several file system events per save. */
const DEBOUNCE_MS = 100;
/** Remote sources cannot be watched, so they are polled. */
const POLL_INTERVAL_MS = 60_000;

/** Calls `reloadSources` when `sources` or `extraPaths` change. Input and system errors are only logged. */
export function watchSources(
  sources: LoadedSource[],
  extraPaths: string[],
  logger: Logger,
  reloadSources: () => Promise<LoadedSource[]>,
): { close(): Promise<void> } {
  const getSourceUrls = (loadedSources: LoadedSource[]): URL[] => loadedSources.flatMap(({ watchUrls }) => watchUrls);
  const getSourceFiles = (loadedSources: LoadedSource[]): string[] =>
    getSourceUrls(loadedSources)
      .filter(({ protocol }) => protocol === "file:")
      .map((url) => fileURLToPath(url));
  const watcher = watch([...getSourceFiles(sources), ...extraPaths.map((file) => path.resolve(file))], {
    ignoreInitial: true,
  });
  let reloadQueue = Promise.resolve();
  let debounceTimer: NodeJS.Timeout | undefined;

  async function runReload(): Promise<void> {
    try {
      watcher.add(getSourceFiles(await reloadSources()));
    } catch (error) {
      if (!(error instanceof InputError || (error instanceof Error && "syscall" in error))) throw error;
      logger.warn(error);
    }
  }
  function scheduleReload(): void {
    clearTimeout(debounceTimer);
    debounceTimer = setTimeout(() => {
      reloadQueue = reloadQueue.then(runReload);
    }, DEBOUNCE_MS);
  }
  watcher.on("all", scheduleReload).on("ready", () => logger.warn({ message: "Watching for changes." }));
  const pollTimer = getSourceUrls(sources).some(({ protocol }) => protocol !== "file:")
    ? setInterval(scheduleReload, POLL_INTERVAL_MS)
    : undefined;
  return {
    close() {
      clearInterval(pollTimer);
      clearTimeout(debounceTimer);
      return watcher.close();
    },
  };
}
