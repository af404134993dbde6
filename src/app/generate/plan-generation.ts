import type { ToolChange } from "../../diff/change.js";
import { type DiffContext, diffSnapshots } from "../../diff/index.js";
import { findRestrictionGaps } from "../../diff/restriction-gaps.js";
import { InputError } from "../../errors/input-error.js";
import { getOwnProperty } from "../../json/values.js";
import type { LockState } from "../../model/lock-state.js";
import { ConfigFile } from "../../project/config-file.js";
import { convertToStoredLocation } from "../../project/locations.js";
import { type Lock, readLock } from "../../project/lock.js";
import { assertProjectOrEmpty, isProject } from "../../project/project-directory.js";
import { type PreviousOutput, readPreviousOutput } from "../../project/snapshot-file.js";
import { selectValidCopies } from "../../project/source-copies.js";
import { IGNORED_ENTRY_MESSAGE } from "../../project/stale-config-entries.js";
import type { ServerSnapshot } from "../../snapshot/types.js";
import { formatCount } from "../../text/format-count.js";
import type { Logger } from "../logger.js";
import { getLocationOverrides, type SourceOptions } from "../source-options.js";
import { findCompatibilityWarnings } from "./compatibility.js";
import { type PlannedServer, planServer, type RegenerationOptions } from "./plan-server.js";
import { snapshotServer } from "./snapshot.js";
import { type LoadedSource, readSources } from "./sources.js";

export interface GenerationRequest extends Omit<RegenerationOptions, "lock"> {
  specs: string[];
  options: SourceOptions;
  directory?: string;
  /** Reads the copies in sources/ instead of the original sources. */
  offline?: boolean;
  /** Reads the copies in sources/, except for a source that is new or whose location changed. */
  preferCopies?: boolean;
  /** Backs up and overwrites edited files, and ignores restrictions that may no longer apply. */
  force?: boolean;
  /** Edits mcpgen.yaml after it is loaded. The edit is committed atomically with the generated files. */
  editConfig?(configFile: ConfigFile): void;
  logger?: Logger;
}

/** The stored state of a project, and its parsed sources. */
export interface LoadedProject extends PreviousOutput {
  directory: string;
  configFile: ConfigFile;
  sources: LoadedSource[];
  lock?: Lock;
}

/** The next version of a project, computed in memory and compared with the current version. */
export interface GenerationPlan extends LoadedProject, PlannedServer {
  snapshot: ServerSnapshot;
  /** Undefined if the project has no baseline. */
  changes?: ToolChange[];
  /** Messages for config entries and custom code that are incompatible with the next version. */
  compatibilityWarnings: string[];
}

export async function planGeneration(request: GenerationRequest): Promise<GenerationPlan> {
  return planLoadedProject(await loadProject(request), request);
}

export async function loadProject(request: GenerationRequest): Promise<LoadedProject> {
  const { specs, options, offline, logger } = request;
  logger?.reportProgress?.("Reading the sources");
  // The default directory name derives from the source name, so the source must be read first.
  const isNameUnknown = request.directory === undefined && options.name === undefined;
  const preloadedSources = isNameUnknown ? await readSources(specs, options, new ConfigFile(), { logger }) : undefined;
  const directory = request.directory ?? `${options.name ?? preloadedSources?.[0]?.catalog.name}-mcp`;
  assertProjectOrEmpty(directory);
  const lock = readLock(directory);
  const previousOutput = readPreviousOutput(directory);
  const configFile = new ConfigFile(directory);
  if (offline && !lock)
    throw new InputError("project_outdated", `${directory} is not generated yet, so it has no copy of its sources.`);
  request.editConfig?.(configFile);
  const { location } = convertToStoredLocation(getLocationOverrides(options), directory, "");
  const shouldUseCopies = lock && (offline || request.preferCopies);
  const copies = shouldUseCopies ? selectValidCopies(directory, lock, configFile.storedConfig, location) : undefined;
  const sources =
    preloadedSources && !isProject(directory)
      ? preloadedSources
      : await readSources(specs, options, configFile, { copies, offline, choices: lock?.choices, logger });
  return { directory, configFile, sources, lock, ...previousOutput };
}

export function planLoadedProject(
  loadedProject: LoadedProject,
  { options, force, logger, recurate, admitPatterns, isLenient }: Omit<GenerationRequest, "specs">,
): GenerationPlan {
  const { directory, configFile, sources, lock, baseline } = loadedProject;
  const operationCount = sources.reduce((sum, { catalog }) => sum + catalog.operations.length, 0);
  logger?.reportProgress?.(`Generating tools from ${formatCount(operationCount, "operation")}`);
  const plannedServer = planServer(sources, options, configFile, { recurate, admitPatterns, isLenient, lock });

  const { plan, lockState, lockConflicts, operationIdMap, staleEntryMessages } = plannedServer;
  const snapshot = snapshotServer(plannedServer, sources);
  const pendingOperations = findNewPendingOperations(lockState, lock);
  const changes =
    baseline &&
    diffSnapshots(baseline, snapshot, {
      operationIdMap,
      lockConflicts,
      lockState,
      pendingOperations,
      hasBehaviorEntries: lock?.format !== 1,
    });
  const staleRestrictions = lock
    ? findRestrictionGaps(plannedServer.config, {
        plan,
        operationIdMap,
        hasUnmatchedRestrictions: plannedServer.hasStaleRestrictions,
        oldLockState: lock,
        newLockState: lockState,
        changes: changes ?? [],
      })
    : [];
  const [firstRestriction, ...otherRestrictions] = staleRestrictions;
  if (firstRestriction && !(force || isLenient)) {
    const countSuffix = otherRestrictions.length > 0 ? ` (and ${otherRestrictions.length} more)` : "";
    const cause = [...staleEntryMessages.slice(0, 1), firstRestriction + countSuffix].join(" ");
    const message = `${cause} Restrict the replacement or remove the old entry in mcpgen.yaml.`;
    throw new InputError("stale_restriction", message, { action: "ignoreRestrictions" });
  }
  return {
    ...loadedProject,
    ...plannedServer,
    snapshot,
    changes,
    compatibilityWarnings: [
      ...staleEntryMessages.map((message) => `${message} ${IGNORED_ENTRY_MESSAGE}`),
      ...staleRestrictions,
      ...findCompatibilityWarnings(directory, { plan, snapshot, operationIdMap, changes: changes ?? [] }),
    ],
  };
}

/** Returns the operations that became pending in this run. If one belongs to several tools, a new tool is preferred. */
function findNewPendingOperations(
  lockState: LockState,
  previousLockState: LockState | undefined,
): DiffContext["pendingOperations"] {
  const toolOperations = Object.entries(lockState.tools).flatMap(
    ([toolName, { source, members, parts: includedOperations = {} }]) => {
      const operations = [...members.map(({ operation }) => operation), ...Object.values(includedOperations)];
      return operations.map((operation) => ({ tool: toolName, source, operation }));
    },
  );
  const newOperations = toolOperations.filter(
    ({ source, operation }) =>
      lockState.operations[source]?.[operation]?.waiting &&
      !getOwnProperty(getOwnProperty(previousLockState?.operations, source), operation),
  );
  return [...Map.groupBy(newOperations, ({ source, operation }) => `${source} ${operation}`).values()].flatMap(
    (candidates) =>
      candidates.find(({ tool: toolName }) => !getOwnProperty(previousLockState?.tools, toolName)) ??
      candidates.slice(0, 1),
  );
}
