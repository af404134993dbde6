import path from "node:path";
import { emitProject } from "../../emit/index.js";
import { runWithBuildMarker } from "../../project/build-state.js";
import { compileServer, startCompiler } from "../../project/compile.js";
import { ConfigFile } from "../../project/config-file.js";
import { formatConfigJsonSchema } from "../../project/config-schema.js";
import { hashConfig, readLock } from "../../project/lock.js";
import { CONFIG_FILE, SCHEMA_FILE } from "../../project/project-directory.js";
import { formatSnapshot, SNAPSHOT_FILE } from "../../project/snapshot-file.js";
import { createSourceCopies } from "../../project/source-copies.js";
import { hashConfigEntries } from "../../project/stale-config-entries.js";
import { commitFiles, recoverPendingTransaction, runWithProjectLock } from "../../project/transaction.js";
import { isUserEditable, type ProjectContents, type ProjectUpdate, planUpdate } from "../../project/update.js";
import { listFingerprintedTools } from "../../snapshot/entries.js";
import type { ProjectConfig } from "../../sources/registry.js";
import { formatCount } from "../../text/format-count.js";
import type { Logger } from "../logger.js";
import { getCurrentApprovals } from "./migrate-approvals.js";
import { type GenerationPlan, type GenerationRequest, planGeneration } from "./plan-generation.js";

export interface GenerationResult extends GenerationPlan {
  update: ProjectUpdate;
}

/** Creates or updates a project. All input is validated before the first write. */
export async function generateProject(request: GenerationRequest): Promise<GenerationResult> {
  // esbuild runs as a child process, so it can start while the sources are read.
  startCompiler();
  await recoverPendingTransaction(request.directory);
  for (;;) {
    const generation = await writeGeneration(await planGeneration(request), request);
    if (generation) return generation;
  }
}

/** Regenerates the project when a source, mcpgen.yaml or src/custom changes. */
export async function watchProject(
  { directory, sources }: GenerationResult,
  logger: Logger,
  onGeneration: (generation: GenerationResult) => void,
): Promise<void> {
  const { watchSources } = await import("./watch.js");
  watchSources(sources, [path.join(directory, CONFIG_FILE), path.join(directory, "src/custom")], logger, async () => {
    // The options are already saved in mcpgen.yaml. Applying them again would revert the user's later edits.
    const generation = await generateProject({ specs: [], options: {}, directory, logger });
    onGeneration(generation);
    return generation.sources;
  });
}

/** Returns undefined if another process or the user modified the project after `generationPlan` was computed. */
export async function writeGeneration(
  generationPlan: GenerationPlan,
  { force, logger }: Pick<GenerationRequest, "force" | "logger">,
): Promise<GenerationResult | undefined> {
  const { directory, plan, sources } = generationPlan;
  logger?.reportProgress?.(`Writing ${formatCount(plan.tools.length, "tool")}`);
  const contents = buildProjectFiles(generationPlan);
  return runWithProjectLock(directory, async () => {
    if (hasProjectChanged(generationPlan)) return undefined;
    const update = planUpdate(generationPlan, contents, force);
    await runWithBuildMarker(directory, async () => {
      commitFiles(directory, update);
      for (const source of sources) await source.initializeProject?.(directory);
      logger?.reportProgress?.("Compiling the server");
      await compileServer(directory);
    });
    return { ...generationPlan, update };
  });
}

function hasProjectChanged({ directory, lock, configFile }: GenerationPlan): boolean {
  return (
    JSON.stringify(readLock(directory)) !== JSON.stringify(lock) || new ConfigFile(directory).text !== configFile.text
  );
}

/** Computes the result of `generateProject` without writing files. */
export async function dryRunGeneration(request: GenerationRequest): Promise<GenerationResult> {
  const generationPlan = await planGeneration(request);
  return { ...generationPlan, update: planUpdate(generationPlan, buildProjectFiles(generationPlan), true) };
}

function buildProjectFiles(generationPlan: GenerationPlan): ProjectContents {
  const { plan, lockState, config, sources, snapshot, configFile, lock } = generationPlan;
  const { generatedFiles, starterFiles: scaffoldFiles } = emitProject({
    ...plan,
    tools: listFingerprintedTools(snapshot),
  });
  const copies = sources.map((source) => {
    const { name } = source.catalog;
    return { name, ...createSourceCopies(source, config.sources[name] as ProjectConfig["sources"][string]) };
  });
  const mergeBases = Object.fromEntries([...generatedFiles].filter(([file]) => isUserEditable(file)));
  return {
    generatedFiles: new Map<string, string | Buffer>([
      ...generatedFiles,
      ...copies.flatMap(({ files }) => files),
      [SNAPSHOT_FILE, formatSnapshot(snapshot, mergeBases)],
      [SCHEMA_FILE, formatConfigJsonSchema()],
    ]),
    scaffoldFiles,
    configText: configFile.getChangedText(),
    lock: {
      ...lockState,
      approvals: getCurrentApprovals(generationPlan),
      approvedSchemas: lock?.approvedSchemas,
      settings: hashConfig(config),
      choices: hashConfigEntries(config),
      copies: Object.fromEntries(copies.map(({ name, record: copyRecord }) => [name, copyRecord])),
      skipped: plan.skipped,
    },
  };
}
