import path from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "../errors/input-error.js";
import { isAbsoluteUrl } from "../http/urls.js";
import { mapValues, omitUndefined } from "../json/values.js";
import { CREDENTIAL_HINT_PATTERN } from "../language/auth-words.js";
import { loadSettings } from "../runtime/index.js";
import { listConfigKeys } from "../sources/registry.js";
import { expandVariables, formatVariableName, listReferencedVariables } from "../text/variables.js";
import type { SourceLocationConfig } from "./config-schema.js";

type PartialLocation = Partial<SourceLocationConfig>;

/** Matches a value that references variables and contains no literal secret, such as `Bearer ${TOKEN}`. */
const VARIABLE_ONLY_PATTERN = /^([A-Za-z]+ |[\w-]+=)?\$\{\w+\}([:&]([\w-]+=)?\$\{\w+\})*$/;
/** A database password may contain any character, so `userInfo` extends to the last @. */
const DATABASE_URL_PATTERN = /^(?<scheme>\w+:\/\/)(?:(?<userInfo>.*)@)?(?<hostAndPath>[^?]*)(?:\?(?<query>.*))?$/s;
const URL_PATTERN = /^(?<scheme>\w+:\/\/)(?:(?<userInfo>[^/?#]*)@)?(?<hostAndPath>[^?#]*)(?:\?(?<query>[^#]*))?/;

/** Converts the paths in `configuredLocation` from project-relative to relative to the working directory. */
export function resolveConfiguredLocation(configuredLocation: PartialLocation, directory: string): PartialLocation {
  return mapLocationPaths(configuredLocation, (file) => path.relative("", path.resolve(directory, file)) || ".");
}

/**
 * Converts `inputLocation` for mcpgen.yaml: paths become project-relative, and possible secrets become variable
 * references.
 */
export function convertToStoredLocation(
  inputLocation: PartialLocation,
  directory: string,
  sourceName: string,
): { location: PartialLocation; secretVariables: Map<string, string> } {
  const secretVariables = new Map<string, string>();
  function replaceWithVariable(value: string, variableSuffix: string, description: string): string {
    if (VARIABLE_ONLY_PATTERN.test(value)) return value;
    const variable = formatVariableName(sourceName, "spec", variableSuffix);
    secretVariables.set(variable, description);
    return `\${${variable}}`;
  }
  function replaceUrlSecrets(url: string): string {
    const { scheme, userInfo, hostAndPath, query } = URL_PATTERN.exec(url)?.groups ?? {};
    const userInfoPrefix = userInfo
      ? `${replaceWithVariable(userInfo, "login", "the user:password of the spec's URL")}@`
      : "";
    return `${scheme}${userInfoPrefix}${hostAndPath}${query ? `?${replaceWithVariable(query, "query", "the query of the spec's URL")}` : ""}`;
  }
  /** Reuses the environment variable from which the server reads the database URL. */
  function replaceDatabaseUrl(url: string): string {
    const { userInfo = "", query = "" } = DATABASE_URL_PATTERN.exec(url)?.groups ?? {};
    if (!userInfo.includes(":") && !CREDENTIAL_HINT_PATTERN.test(query)) return url;
    secretVariables.set(formatVariableName(sourceName, "database_url"), "the database's URL with its password");
    return `\${${formatVariableName(sourceName, "database_url")}}`;
  }
  const { spec, specHeaders } = inputLocation;
  const location = omitUndefined({
    ...mapLocationPaths(inputLocation, (file) => path.relative(directory, file).replaceAll(path.sep, "/") || "."),
    ...(spec && isAbsoluteUrl(spec) && { spec: replaceUrlSecrets(spec) }),
    ...(spec && isConnectionUrl(spec) && { spec: replaceDatabaseUrl(spec) }),
    specHeaders:
      specHeaders &&
      mapValues(specHeaders, (value, name) => replaceWithVariable(value, name, `the value of the header ${name}`)),
  });
  return { location, secretVariables };
}

/** Expands each `${NAME}` in `location` from the environment or the project's `.env`. */
export async function expandLocationVariables(
  location: SourceLocationConfig,
  directory?: string,
): Promise<SourceLocationConfig> {
  const { spec, specHeaders = {} } = location;
  if (!isUrlOrVariable(spec) || listReferencedVariables([spec, ...Object.values(specHeaders)].join()).length === 0) {
    return location;
  }
  const { getVariable } = await loadSettings({ access: "read" }, directory);
  const expandText = (text: string): string =>
    expandVariables(text, (name) => {
      const value = getVariable(name);
      if (value === undefined)
        throw new InputError(
          "missing_setting",
          `${name} is not set, but is required to read the source. Set it in the environment or the project's .env.`,
        );
      return value;
    });
  const expandedSpec = expandText(spec);
  // The server reads the same variable, and resolves a `file:` path against the project directory.
  const file = stripFileScheme(expandedSpec);
  const resolvedSpec = file === expandedSpec ? expandedSpec : path.resolve(directory ?? "", file);
  return { ...location, spec: resolvedSpec, specHeaders: mapValues(specHeaders, expandText) };
}

/** Returns the absolute path of `spec`, or its URL without credentials and query. */
export function getPublicLocation(spec: string): string {
  const { scheme, hostAndPath } = (isConnectionUrl(spec) ? DATABASE_URL_PATTERN : URL_PATTERN).exec(spec)?.groups ?? {};
  return isUrlOrVariable(spec) ? (scheme ? `${scheme}${hostAndPath}` : spec) : path.resolve(spec);
}

/** Matches the URL of a server that does not use HTTP, such as a database. */
function isConnectionUrl(spec: string): boolean {
  return /^(?!(https?|file|sqlite):)[a-z]\w+:\/\//i.test(spec);
}

function isUrlOrVariable(spec: string): boolean {
  return isAbsoluteUrl(spec) || isConnectionUrl(spec) || /^\$\{\w+\}$/.test(spec);
}

function mapLocationPaths(location: PartialLocation, mapPath: (file: string) => string): PartialLocation {
  const mapIfPath = (file: string): string => (isUrlOrVariable(file) ? file : mapPath(file));
  const pathKeys = ["spec", ...listConfigKeys("path")];
  return mapValues(omitUndefined(location), (value, key) => {
    if (!value || !pathKeys.includes(key)) return value;
    return Array.isArray(value) ? value.map(mapIfPath) : mapIfPath(value as string);
  });
}

/** Accepts a SQLite path in the server's URL syntax, `file:PATH`. */
export function stripFileScheme(spec: string): string {
  return spec.startsWith("file:///") ? fileURLToPath(spec) : spec.replace(/^(file|sqlite):(\/\/)?/i, "");
}
