import { statSync } from "node:fs";
import path from "node:path";
import type { CurationConfig } from "../../config/schema.js";
import type { CurationResult } from "../../curate/index.js";
import { type OperationIdMap, remapLockState } from "../../diff/operation-matching.js";
import { ConfigError, InputError, OptionError } from "../../errors/input-error.js";
import { getOwnProperty, isEmpty, mapValues } from "../../json/values.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import type { LockState } from "../../model/lock-state.js";
import { EMPTY_LOCK_STATE } from "../../plan/lock-state.js";
import type { ConfigFile } from "../../project/config-file.js";
import { convertToStoredLocation } from "../../project/locations.js";
import type { Lock } from "../../project/lock.js";
import { findStaleEntry } from "../../project/stale-config-entries.js";
import type { ProjectConfig } from "../../sources/registry.js";
import { parsePatterns, type SourceOptions } from "../source-options.js";
import { curateSources } from "./curation.js";
import type { LoadedSource } from "./sources.js";

export interface PlannedServer extends CurationResult {
  config: ProjectConfig;
  operationIdMap: OperationIdMap;
  /** Diagnostics that do not cause an operation to be skipped. */
  warnings: Diagnostic[];
  /** One message, with its location, for each config entry whose target no longer exists. */
  staleEntryMessages: string[];
  /** Whether any stale entry restricted what a model can access. */
  hasStaleRestrictions: boolean;
  /** Maps each environment variable that replaces a secret in mcpgen.yaml to a description of the secret. */
  secretVariables: Map<string, string>;
}

/** Options for generating into an existing project. */
export interface RegenerationOptions {
  lock?: Pick<Lock, keyof LockState | "choices">;
  recurate?: boolean;
  /** Patterns of the pending operations to admit. */
  admitPatterns?: string[];
  /** Reports stale restrictions instead of throwing. For callers that do not write files. */
  isLenient?: boolean;
}

/** Saves `sources` and `options` in `configFile`, in memory only, and curates with the resulting config. */
export function planServer(
  sources: LoadedSource[],
  options: SourceOptions,
  configFile: ConfigFile,
  regenerationOptions: RegenerationOptions = {},
): PlannedServer {
  if (!regenerationOptions.isLenient) assertNoSourceConfigLost(sources, configFile);
  const secretVariables = saveOptions(sources, options, configFile);
  const config = configFile.getConfig();
  const { lock, recurate, admitPatterns, isLenient } = regenerationOptions;
  const { lockState, operationIdMap } = remapLockState(
    renameLockedSources(lock ?? EMPTY_LOCK_STATE, sources),
    sources.map(({ catalog }) => catalog),
  );
  const retainedLockState = recurate ? resetCuration(lockState) : lockState;
  const staleEntryMessages: string[] = [];
  let hasStaleRestrictions = false;
  let effectiveConfig: CurationConfig = admitPatterns ? addAdmitPatterns(admitPatterns, config) : config;
  for (;;) {
    try {
      validateDocumentsDirectory(config.documents, configFile.directory);
      return {
        ...curateSources(sources, effectiveConfig, retainedLockState),
        config,
        operationIdMap: addPreviousSourceNames(operationIdMap, sources),
        staleEntryMessages,
        hasStaleRestrictions,
        secretVariables,
      };
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      const staleConfigEntry = findStaleEntry(effectiveConfig, config, error.path, lock?.choices ?? []);
      if (!staleConfigEntry)
        throw admitPatterns && error.path[2] === "admit"
          ? new OptionError("admit", error.message)
          : configFile.locateError(error);
      const { message } = configFile.locateError(new ConfigError(staleConfigEntry.path, error.message));
      if (staleConfigEntry.canWidenAccess && !isLenient)
        throw new InputError(
          "stale_restriction",
          `${message} Ignoring this entry would widen access. Fix or remove it.`,
        );
      staleEntryMessages.push(message);
      hasStaleRestrictions ||= staleConfigEntry.hasRestriction;
      effectiveConfig = staleConfigEntry.remainingConfig;
    }
  }
}

/** Discards the locked names, grouping and rank, but keeps the operation state that config entries depend on. */
function resetCuration(lockState: LockState): LockState {
  const operations = mapValues(lockState.operations, (sourceOperations) =>
    mapValues(sourceOperations, ({ formerly, waiting, isNew }) => ({ formerly, waiting, isNew })),
  );
  return { tools: {}, retired: {}, operations };
}

function addAdmitPatterns(patterns: string[], config: CurationConfig): CurationConfig {
  const sources = mapValues(config.sources, (source) => ({
    ...source,
    admit: [...patterns, ...(source.admit ?? [])],
  }));
  return { ...config, sources };
}

/** The baseline refers to a renamed source by its previous name. */
function addPreviousSourceNames(operationIdMap: OperationIdMap, sources: LoadedSource[]): OperationIdMap {
  const previousEntries = sources.map(({ catalog: { name }, configKey = name }) => [
    configKey,
    operationIdMap[name] ?? new Map(),
  ]);
  return { ...operationIdMap, ...Object.fromEntries(previousEntries) };
}

/** Preserves the lock entries of a renamed source. */
function renameLockedSources(lockState: LockState, sources: LoadedSource[]): LockState {
  const getCurrentName = (name: string): string =>
    sources.find(({ configKey }) => configKey === name)?.catalog.name ?? name;
  return {
    retired: lockState.retired,
    tools: mapValues(lockState.tools, (tool) => ({ ...tool, source: getCurrentName(tool.source) })),
    operations: Object.fromEntries(
      Object.entries(lockState.operations).map(([name, lockedOperations]) => [getCurrentName(name), lockedOperations]),
    ),
  };
}

function validateDocumentsDirectory(documentsPath: string | undefined, directory = ""): void {
  if (documentsPath === undefined) return;
  if (path.isAbsolute(documentsPath)) throw new ConfigError(["documents"], "must be relative to the project.");
  if (!statSync(path.join(directory, documentsPath), { throwIfNoEntry: false })?.isDirectory()) {
    throw new ConfigError(["documents"], `Directory ${documentsPath} does not exist.`);
  }
}

/**
 * A configured source that is not in `sources` is removed from mcpgen.yaml, so it must have no key other than `spec`.
 */
function assertNoSourceConfigLost(sources: LoadedSource[], configFile: ConfigFile): void {
  for (const [name, { spec: _spec, ...sourceConfig }] of Object.entries(configFile.storedConfig.sources)) {
    if (isEmpty(sourceConfig) || sources.some(({ configKey }) => configKey === name)) continue;
    const cause = `is missing from the source arguments, and its settings (${Object.keys(sourceConfig).join(", ")}) would be lost.`;
    throw configFile.locateError(
      new ConfigError(["sources", name], `${cause} Pass this source too, or edit its entry in mcpgen.yaml.`),
    );
  }
}

/** Appends `inputPatterns`, because replacing the list would expose excluded operations. "" clears the list first. */
function saveExclusions(
  configFile: ConfigFile,
  sourceName: string,
  configuredPatterns: string[],
  inputPatterns: string[] | undefined,
): void {
  const keyPath = ["sources", sourceName, "exclude"];
  const patterns = parsePatterns(inputPatterns);
  const retainedPatterns = !patterns?.length || inputPatterns?.includes("") ? [] : configuredPatterns;
  const addedPatterns = patterns?.filter((pattern) => !retainedPatterns.includes(pattern));
  if (retainedPatterns.length > 0) for (const pattern of addedPatterns ?? []) configFile.appendItem(keyPath, pattern);
  configFile.setOption(keyPath, addedPatterns && [...retainedPatterns, ...addedPatterns]);
}

function saveOptions(sources: LoadedSource[], options: SourceOptions, configFile: ConfigFile): Map<string, string> {
  for (const name of Object.keys(configFile.storedConfig.sources)) {
    if (!sources.some(({ configKey }) => configKey === name)) configFile.removeKey(["sources", name]);
  }
  const variables = sources.flatMap(({ catalog: { name }, configKey = name, locationOverrides }) => {
    const configuredExclusions = getOwnProperty(configFile.storedConfig.sources, configKey)?.exclude ?? [];
    configFile.renameSource(configKey, name);
    const { location, secretVariables } = convertToStoredLocation(locationOverrides, configFile.directory ?? "", name);
    for (const [key, value] of Object.entries(location)) configFile.setOption(["sources", name, key], value);
    configFile.setOption(["sources", name, "baseUrl"], options.baseUrl);
    configFile.setOption(["sources", name, "include"], parsePatterns(options.include));
    saveExclusions(configFile, name, configuredExclusions, options.exclude);
    return [...secretVariables];
  });
  // With a single source, the server name defaults to the source name.
  if (sources.length > 1 || configFile.storedConfig.name !== undefined) configFile.setOption(["name"], options.name);
  configFile.setOption(["access"], options.access);
  configFile.setOption(["maxTools"], options.maxTools);
  return new Map(variables);
}
