import type { Argv, InferredOptionTypes, Options } from "yargs";
import type { SourceOptions } from "../app/source-options.js";
import { OptionError } from "../errors/input-error.js";
import { isHeaderName } from "../http/headers.js";
import { ACCESS_LEVELS } from "../plan/access.js";
import { DIALECT_NAMES, DIALECTS, type DialectName } from "../sources/sql/registry.js";
import { defineChoices, getLastValue, LIST_OPTION, NUMBER_OPTION, STRING_OPTION } from "./options.js";

function parseDialect(value: string | string[]): DialectName {
  const name = getLastValue(value).toLowerCase();
  return (DIALECTS.find(({ alias }) => alias === name)?.name ?? name) as DialectName;
}

export const SOURCE_OPTIONS = {
  name: { ...STRING_OPTION, describe: "The server name, also the environment variable prefix" },
  "base-url": { ...STRING_OPTION, describe: "The API base URL; overrides the URL in the spec" },
  access: {
    ...defineChoices(ACCESS_LEVELS),
    requiresArg: true,
    describe: "The access level of the tools. Default: read",
  },
  dialect: {
    choices: DIALECT_NAMES,
    requiresArg: true,
    coerce: parseDialect,
    describe: "The dialect of SQL files, if it cannot be detected",
  },
  include: { ...LIST_OPTION, describe: "Include only the operations that match" },
  exclude: { ...LIST_OPTION, describe: "Exclude the operations that match" },
  "max-tools": { ...NUMBER_OPTION, describe: "The maximum number of listed tools" },
  header: { ...LIST_OPTION, describe: 'A header for downloading the spec, as "Name: value"' },
  ca: { ...STRING_OPTION, describe: "A CA certificate file for downloading the spec" },
  "allow-ref": { ...LIST_OPTION, describe: "A directory or URL prefix that a $ref may resolve to" },
  overlay: { ...LIST_OPTION, describe: "An OpenAPI Overlay file to apply" },
  arazzo: { ...LIST_OPTION, describe: "An Arazzo file whose workflows become tools" },
} as const satisfies Record<string, Options>;

type SourceArguments = Partial<InferredOptionTypes<typeof SOURCE_OPTIONS>>;

export function addSourceOptions<T>(command: Argv<T>) {
  return command.options(SOURCE_OPTIONS).group(Object.keys(SOURCE_OPTIONS), "Source options:");
}

/** An empty value, as in `--overlay ""`, yields an empty list, which clears the setting in mcpgen.yaml. */
export function parseSourceOptions(args: SourceArguments): SourceOptions {
  const { name, access, dialect, include, exclude, ca, header } = args;
  return {
    name,
    access,
    dialect,
    include,
    exclude,
    ca,
    baseUrl: args["base-url"],
    maxTools: args["max-tools"],
    specHeaders: header && Object.fromEntries(header.map(parseHeader)),
    allowRefs: args["allow-ref"]?.filter(Boolean),
    overlays: args.overlay?.filter(Boolean),
    arazzo: args.arazzo?.filter(Boolean),
  };
}

function parseHeader(header: string): [string, string] {
  const [, name = "", value = ""] = /^([^:]*):(.*)$/.exec(header) ?? [];
  // The error omits `header`, because it may contain a secret.
  if (!isHeaderName(name)) throw new OptionError("specHeaders", 'expected the format "Name: value".');
  return [name, value.trim()];
}
