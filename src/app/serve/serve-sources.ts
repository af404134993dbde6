import { isDeepStrictEqual } from "node:util";
import type { Logger } from "../logger.js";
import type { SourceOptions } from "../source-options.js";
import { createSpecServer } from "./spec-server.js";

interface ServeRequest {
  specs: string[];
  options: SourceOptions;
  /** Reloads the server when a source changes. Applies only to stdio. */
  watch?: boolean;
  /** Serves HTTP instead of stdio. */
  http?: { port: string; host: string };
}

export async function serveSources({ specs, options, watch, http }: ServeRequest, logger: Logger): Promise<void> {
  let server = await createSpecServer(specs, options, logger);
  if (http) {
    const { startHttpServer } = await import("../../runtime/http-server/server.js");
    return startHttpServer({ definition: server.definition }, [`--http=${http.port}`, `--host=${http.host}`]);
  }
  const { startServer } = await import("../../runtime/stdio.js");
  const service = await startServer({ ...server.definition, isWatched: watch }, async () => ({}));
  if (!service || !watch) return;
  const { watchSources } = await import("../generate/watch.js");
  const watcher = watchSources(server.sources, [], logger, async () => {
    const name = options.name ?? (specs.length === 1 ? server.definition.name : undefined);
    const nextServer = await createSpecServer(specs, { ...options, name }, logger, server.lockState);
    const isUnchanged = nextServer.sources.every(({ catalog }, index) =>
      isDeepStrictEqual(catalog, server.sources[index]?.catalog),
    );
    if (!isUnchanged) service.redefine(nextServer.definition);
    server = nextServer;
    return nextServer.sources;
  });
  process.stdin.once("end", () => void watcher.close());
}
