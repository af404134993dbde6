import type { Logger } from "../logger.js";
import type { LoadedServer } from "../serve/project-service.js";
import type { SourceOptions } from "../source-options.js";

/** Loads the server of `directory` if it is set, and otherwise of `specs`. The two need different modules. */
export async function loadServer(
  { directory, specs, options }: { directory?: string; specs: string[]; options: SourceOptions },
  logger: Logger,
): Promise<LoadedServer> {
  // `options.access` takes precedence over the environment and `.env`.
  if (options.access) process.env.MCP_ACCESS = options.access;
  if (directory !== undefined)
    return (await import("../serve/project-service.js")).openProjectService(directory, logger);
  return (await import("../serve/spec-server.js")).openSpecService(specs, options, logger);
}
