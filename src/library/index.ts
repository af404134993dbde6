import { writeGeneration } from "../app/generate/generate-project.js";
import {
  type GenerationPlan,
  type LoadedProject,
  loadProject,
  planLoadedProject,
} from "../app/generate/plan-generation.js";
import type { Logger } from "../app/logger.js";
import type { SourceOptions } from "../app/source-options.js";
import { createToolReports } from "../app/tools/tool-report.js";
import { convertToPublicChange } from "../diff/change.js";
import { formatDiagnostic } from "../errors/diagnostics.js";
import { InputError } from "../errors/input-error.js";
import { ConfigFile } from "../project/config-file.js";
import { recoverPendingTransaction } from "../project/transaction.js";
import { ToolRegistry } from "../runtime/index.js";
import type { DialectName } from "../sources/sql/registry.js";
import type { Change, CurateOptions, Emitted, ReadOptions, Server, Sources } from "./types.js";

export type * from "../errors/codes.js";
export type * from "./types.js";

/** `never` if `ReadOptions` omits a registered dialect. The published types cannot import the registry. */
type PublicDialect = [DialectName] extends [ReadOptions["dialect"]] ? DialectName : never;

// Internal state is stored outside the public objects, so that callers cannot depend on it.
const stateBySources = new WeakMap<
  Sources,
  { loadedProject: LoadedProject; options: SourceOptions; warnings: string[] }
>();
const stateByServer = new WeakMap<Server, { generationPlan: GenerationPlan; loggedWarnings: string[] }>();

/** Reads specs and databases. If `sources` is empty, reads the sources configured in the project's mcpgen.yaml. */
export async function read(sources: string | string[] = [], options: ReadOptions = {}): Promise<Sources> {
  const { project: directory, name, baseUrl } = options;
  const dialect: PublicDialect | undefined = options.dialect;
  const sourceOptions = { name, baseUrl, dialect };
  // Some warnings are reported during `emit`, so the list outlives this call.
  const warnings: string[] = [];
  const logger: Logger = { warn: ({ message }) => warnings.push(message) };
  await recoverPendingTransaction(directory);
  const loadedProject = await loadProject({ specs: [sources].flat(), options: sourceOptions, directory, logger });
  const operations = loadedProject.sources.map(({ catalog }) => [catalog.name, catalog.operations.map(({ id }) => id)]);
  const result = { project: loadedProject.directory, operations: Object.fromEntries(operations) };
  stateBySources.set(result, { loadedProject, options: sourceOptions, warnings });
  return result;
}

/** Computes the tools, applying the project's mcpgen.yaml and mcpgen.lock. Does not write files. */
export function curate(sources: Sources, curateOptions: CurateOptions = {}): Server {
  const { loadedProject, options, warnings: loggedWarnings } = getInternalState(stateBySources, sources, "read");
  const { access, include, exclude, maxTools } = curateOptions;
  const generationPlan = planLoadedProject(
    // Planning saves the options in the config file object, so each call needs a new instance.
    { ...loadedProject, configFile: new ConfigFile(loadedProject.directory) },
    { options: { ...options, access, include, exclude, maxTools } },
  );
  const { plan, warnings, compatibilityWarnings } = generationPlan;
  const server = {
    tools: createToolReports(new ToolRegistry(plan, [], { access: plan.access })),
    skipped: plan.skipped,
    warnings: [...loggedWarnings, ...warnings.map(formatDiagnostic), ...compatibilityWarnings],
  };
  stateByServer.set(server, { generationPlan, loggedWarnings });
  return server;
}

/** Returns the tool changes that emitting `server` would cause. Empty for a new project. */
export function diff(server: Server): Change[] {
  const { changes = [] } = getInternalState(stateByServer, server, "curate").generationPlan;
  return changes.map(convertToPublicChange);
}

/** Writes and compiles the project, as `mcpgen generate` does. */
export async function emit(server: Server): Promise<Emitted> {
  const { generationPlan, loggedWarnings } = getInternalState(stateByServer, server, "curate");
  const warningCount = loggedWarnings.length;
  const generation = await writeGeneration(generationPlan, {});
  if (!generation)
    throw new InputError("conflict", `${generationPlan.directory} has changed since it was read. Call read() again.`);
  const { writes, removals, notes } = generation.update;
  return {
    written: [...writes.keys()],
    removed: removals,
    warnings: [...loggedWarnings.splice(warningCount), ...notes],
  };
}

function getInternalState<Key extends object, Value>(
  stateMap: WeakMap<Key, Value>,
  key: Key,
  functionName: string,
): Value {
  const value = stateMap.get(key);
  if (!value) throw new TypeError(`Invalid argument: expected the object returned by ${functionName}().`);
  return value;
}
