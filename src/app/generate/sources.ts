import { type CurationConfig, INVALID_NAME_MESSAGE, NAME_PATTERN, type SourceConfig } from "../../config/schema.js";
import { ConfigError, InputError, OptionError } from "../../errors/input-error.js";
import { isAbsoluteUrl } from "../../http/urls.js";
import { getOwnProperty, mapValues, omitUndefined } from "../../json/values.js";
import type { Catalog } from "../../model/catalog.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import type { ConfigFile } from "../../project/config-file.js";
import type { SourceLocationConfig } from "../../project/config-schema.js";
import {
  expandLocationVariables,
  getPublicLocation,
  resolveConfiguredLocation,
  stripFileScheme,
} from "../../project/locations.js";
import type { Lock } from "../../project/lock.js";
import { CONFIG_FILE } from "../../project/project-directory.js";
import { createCopyReader, MissingCopyError } from "../../project/source-copies.js";
import { findStaleEntry, IGNORED_ENTRY_MESSAGE } from "../../project/stale-config-entries.js";
import type { LoadContext, LoadedCatalog } from "../../sources/plugin.js";
import { detectPlugin, getPlugin, PLUGIN_CONFIG_FIELDS } from "../../sources/registry.js";
import { formatVariableName } from "../../text/variables.js";
import type { Logger } from "../logger.js";
import { getLocationOverrides, type SourceOptions } from "../source-options.js";

export interface LoadedSource extends LoadedCatalog {
  /** The key under `sources` in mcpgen.yaml whose settings apply to this source. */
  configKey?: string;
  /** The location settings from the options. */
  locationOverrides: Partial<SourceLocationConfig>;
}

/** These keys are never shared between sources, so one that a source does not support is an error. */
const SINGLE_SOURCE_KEYS = ["baseUrl", "specHeaders", "overlays", "arazzo"] as const;

type ConfiguredLocations = Record<string, Partial<SourceLocationConfig>>;

interface SourceRequest {
  spec?: string;
  configKey?: string;
}

interface ReadOptions extends Partial<Pick<Lock, "copies" | "choices">> {
  offline?: boolean;
  logger?: Logger;
}

interface SourceReadContext extends ReadOptions {
  configFile: ConfigFile;
  options: SourceOptions;
  configuredLocations: ConfiguredLocations;
}

/**
 * Reads `specs`, or the configured sources if `specs` is empty. A source with an entry in `copies` is read from its
 * copy.
 */
export async function readSources(
  specs: string[],
  options: SourceOptions,
  configFile: ConfigFile,
  readOptions: ReadOptions,
): Promise<LoadedSource[]> {
  const configuredLocations: ConfiguredLocations = mapValues(configFile.storedConfig.sources, (source) =>
    resolveConfiguredLocation(source, configFile.directory ?? ""),
  );
  const requests: SourceRequest[] =
    specs.length > 0
      ? matchConfiguredSources(specs.map(stripFileScheme), configuredLocations)
      : Object.keys(configuredLocations).map((configKey) => ({ configKey }));
  if (requests.length === 0 && configFile.exists) {
    throw configFile.locateError(
      new ConfigError(["sources"], "is missing. Specify an OpenAPI description or a database here or as an argument."),
    );
  }
  validateSourceOptions(options, requests.length);

  const context: SourceReadContext = { ...readOptions, configFile, options, configuredLocations };
  const sources: LoadedSource[] = [];
  for (const { spec, configKey } of requests) {
    const locationOverrides = omitUndefined({ spec, ...getLocationOverrides(options) });
    const readWithName = (name?: string, lookupKey = name): Promise<LoadedSource> =>
      readSource(locationOverrides, name, lookupKey, context);
    let source = await readWithName((requests.length === 1 ? options.name : undefined) ?? configKey, configKey);
    if (configKey === undefined && requests.length > 1) {
      const usedNames = [
        ...sources.map(({ catalog }) => catalog.name),
        ...requests.flatMap((request) => request.configKey ?? []),
      ];
      const name = createUniqueName(source.catalog.name, usedNames);
      // A moved spec is matched by name, so that it keeps its settings.
      if (name !== source.catalog.name || getOwnProperty(configuredLocations, name)) source = await readWithName(name);
    }
    sources.push(source);
  }
  return sources;
}

/** `configKey` is the key under `sources` in mcpgen.yaml that may hold this source's settings. */
async function readSource(
  locationOverrides: LoadedSource["locationOverrides"],
  name: string | undefined,
  configKey: string | undefined,
  { configFile, options, configuredLocations, copies, offline, choices = [], logger }: SourceReadContext,
): Promise<LoadedSource> {
  const configuredLocation = configKey === undefined ? undefined : getOwnProperty(configuredLocations, configKey);
  const effectiveOverrides = dropCrossOriginHeaders(configuredLocation ?? {}, locationOverrides, logger);
  const mergedLocation = { ...configuredLocation, ...effectiveOverrides } as SourceLocationConfig;
  const copyRecord = copies && getOwnProperty(copies, configKey ?? "");
  if (offline && !copyRecord) throw new MissingCopyError(configKey ?? "");
  const { location, reader } = copyRecord
    ? createCopyReader(configFile.directory ?? "", copyRecord, mergedLocation)
    : { location: await expandLocationVariables(mergedLocation, configFile.directory), reader: undefined };
  const plugin = copyRecord ? getPlugin(copyRecord) : detectPlugin(location.spec);
  const storedConfig = getOwnProperty(configFile.storedConfig.sources, configKey ?? "");
  const isForeignKey = (key: string): boolean => key in PLUGIN_CONFIG_FIELDS && !(key in plugin.configSchema.shape);
  const inputValues = { ...mergedLocation, baseUrl: options.baseUrl };
  const unsupportedKey = SINGLE_SOURCE_KEYS.find((key) => inputValues[key] !== undefined && isForeignKey(key));
  if (unsupportedKey)
    throw new InputError("invalid_option", `${unsupportedKey} does not apply to a source of kind ${plugin.kind}.`);

  /** A config entry, such as a query, that a migration has invalidated is skipped instead of failing the generation. */
  function applyConfig<Result extends Catalog>(
    build: (config: SourceConfig) => Result,
    config: CurationConfig,
    warnings: Diagnostic[] = [],
  ): Result {
    try {
      const catalog = build(getOwnProperty(config.sources, configKey ?? "") ?? {});
      return { ...catalog, diagnostics: [...warnings, ...catalog.diagnostics] };
    } catch (error) {
      const entry =
        error instanceof ConfigError && findStaleEntry(config, configFile.storedConfig, error.path, choices);
      if (!entry) throw error;
      const cause = `${entry.path.join(".")}: ${error.message}`;
      const diagnostic = { location: { file: CONFIG_FILE }, cause, remedy: IGNORED_ENTRY_MESSAGE };
      return applyConfig(build, entry.remainingConfig, [...warnings, diagnostic]);
    }
  }

  const context: LoadContext = {
    name,
    configKey: storedConfig && configKey,
    projectDirectory: configFile.directory,
    copy: reader,
    applyConfig: (build) => applyConfig(build, configFile.storedConfig),
    warn: (message) => logger?.warn({ message }),
  };
  const source = await plugin.loadCatalog({ ...storedConfig, ...location }, context).catch((error) => {
    throw error instanceof ConfigError ? configFile.locateError(error) : error;
  });
  for (const key of Object.keys(storedConfig ?? {}).filter(isForeignKey)) {
    const cause = `sources.${configKey}.${key} does not apply to a source of kind ${plugin.kind}.`;
    source.catalog.diagnostics.push({ location: { file: CONFIG_FILE }, cause, remedy: IGNORED_ENTRY_MESSAGE });
  }
  // An option applies to all sources of a run, but is recorded only for those that support it.
  const ownOverrides = Object.entries(effectiveOverrides).filter(([key]) => !isForeignKey(key));
  return { ...source, configKey: context.configKey, locationOverrides: Object.fromEntries(ownOverrides) };
}

function matchConfiguredSources(specs: string[], configuredLocations: ConfiguredLocations): SourceRequest[] {
  const publicLocations = specs.map(getPublicLocation);
  const duplicateSpec = specs.find((spec, index) => specs.indexOf(spec) < index);
  if (duplicateSpec !== undefined)
    throw new InputError("invalid_option", `${getPublicLocation(duplicateSpec)} is specified more than once.`);
  const unmatchedNames = new Set(Object.keys(configuredLocations));
  const isSingleSource = specs.length === 1 && unmatchedNames.size === 1;
  return specs.map((spec, index) => {
    const configKey = [...unmatchedNames].find(
      (name) => isSingleSource || getPublicLocation(configuredLocations[name]?.spec ?? "") === publicLocations[index],
    );
    unmatchedNames.delete(configKey ?? "");
    return { spec, configKey };
  });
}

function validateSourceOptions(options: SourceOptions, sourceCount: number): void {
  if (sourceCount === 0)
    throw new InputError("invalid_option", "Missing source argument. Pass an OpenAPI description or a database.", {
      action: "passSource",
    });
  if (options.name !== undefined && !NAME_PATTERN.test(options.name))
    throw new OptionError("name", INVALID_NAME_MESSAGE);
  const option = SINGLE_SOURCE_KEYS.find((key) => options[key] !== undefined);
  if (sourceCount > 1 && option)
    throw new OptionError(option, `requires a single source, got ${sourceCount}. Set it per source in mcpgen.yaml.`);
}

/** Configured `specHeaders` hold credentials for one origin, and must not be sent to a different origin. */
function dropCrossOriginHeaders(
  { spec: configuredSpec = "", specHeaders }: Partial<SourceLocationConfig>,
  overrides: Partial<SourceLocationConfig>,
  logger?: Logger,
): Partial<SourceLocationConfig> {
  const getOrigin = (spec = ""): string | false =>
    isAbsoluteUrl(spec) && getPublicLocation(spec).split("/", 3).join("/");
  const [oldOrigin, newOrigin] = [getOrigin(configuredSpec), getOrigin(overrides.spec)];
  if (!specHeaders || overrides.specHeaders || !oldOrigin || !newOrigin || oldOrigin === newOrigin) return overrides;
  logger?.warn({
    message: `Dropped specHeaders, which were configured for the origin ${oldOrigin}. Set new headers in mcpgen.yaml.`,
    hint: { action: "passHeader" },
  });
  return { ...overrides, specHeaders: {} };
}

/** Names that differ only in case or punctuation would map to the same environment variables. */
function createUniqueName(name: string, usedNames: string[]): string {
  let uniqueName = name;
  for (
    let suffix = 2;
    usedNames.some((usedName) => formatVariableName(usedName) === formatVariableName(uniqueName));
    suffix++
  ) {
    uniqueName = `${name}-${suffix}`;
  }
  return uniqueName;
}
