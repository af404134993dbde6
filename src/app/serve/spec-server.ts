import { formatDiagnostic } from "../../errors/diagnostics.js";
import type { LockState } from "../../model/lock-state.js";
import type { Plan } from "../../model/plan.js";
import { EMPTY_LOCK_STATE } from "../../plan/lock-state.js";
import { ConfigFile } from "../../project/config-file.js";
import type { ServerDefinition, SourceDefinition } from "../../runtime/index.js";
import { loadSettings, Service } from "../../runtime/index.js";
import { formatCount } from "../../text/format-count.js";
import { planServer } from "../generate/plan-server.js";
import { type LoadedSource, readSources } from "../generate/sources.js";
import type { Logger } from "../logger.js";
import type { SourceOptions } from "../source-options.js";
import type { LoadedServer } from "./project-service.js";

interface SpecServer {
  definition: ServerDefinition;
  skippedOperations: Plan["skipped"];
  sources: LoadedSource[];
  lockState: LockState;
}

/** Builds in memory the server that a generation would write for `specs`. */
export async function createSpecServer(
  specs: string[],
  options: SourceOptions,
  logger: Logger,
  previousLockState: LockState = EMPTY_LOCK_STATE,
): Promise<SpecServer> {
  const configFile = new ConfigFile();
  const sources = await readSources(specs, options, configFile, { logger });
  const lock = { ...previousLockState, choices: [] };
  const { plan, lockState, warnings } = planServer(sources, options, configFile, { lock });
  // A skipped operation is also reported if an option would include it.
  const fixableSkips = sources.flatMap(({ catalog }) =>
    catalog.diagnostics.filter(({ skipped, hint }) => skipped && hint),
  );
  const [firstWarning, ...otherWarnings] = [...fixableSkips, ...warnings];
  const countSuffix = otherWarnings.length > 0 ? ` (and ${formatCount(otherWarnings.length, "other warning")})` : "";
  if (firstWarning) logger.warn({ message: formatDiagnostic(firstWarning) + countSuffix, hint: firstWarning.hint });
  const definitions = plan.sources.map((source, index): [string, SourceDefinition] => {
    const { name, connection } = source;
    const { loadBackend } = sources[index] as LoadedSource;
    return [name, { connection, loadContents: async () => source, loadBackend }];
  });
  const loadJsonPath = () => import("../../runtime/steps/jsonpath.js");
  return {
    definition: { ...plan, sources: Object.fromEntries(definitions), loadJsonPath },
    skippedOperations: plan.skipped,
    sources,
    lockState,
  };
}

export async function openSpecService(specs: string[], options: SourceOptions, logger: Logger): Promise<LoadedServer> {
  const { definition, skippedOperations } = await createSpecServer(specs, options, logger);
  return { service: new Service(definition, {}, await loadSettings(definition)), skippedOperations };
}
