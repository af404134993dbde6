import { existsSync } from "node:fs";
import path from "node:path";
import type { ArgumentConfig } from "../config/schema.js";
import { getOwnProperty, mapValues } from "../json/values.js";
import { CREDENTIAL_HEADER_SUFFIX_PATTERN } from "../language/auth-words.js";
import { readEnvFile, SecretRegistry } from "../runtime/index.js";
import { isSecretName } from "../secrets/field-names.js";
import { findSecret, findSecretConstants } from "../secrets/formats.js";
import type { ProjectConfig } from "../sources/registry.js";
import { listReferencedVariables } from "../text/variables.js";
import type { PackageFiles } from "./release.js";
import type { PackageVariable } from "./variables.js";

/** A value such as `password` occurs in any bundle, and would be a false positive. */
const COMMON_WORD_PATTERN = /^[a-z]{1,12}$/;

/** Returns one message for each secret that would be published. The messages never contain the secret. */
export function findLeaks(
  directory: string,
  files: PackageFiles,
  variables: PackageVariable[],
  config: ProjectConfig,
): string[] {
  const localSecrets = loadLocalSecrets(directory, variables);
  const fileLeaks = [...files]
    .filter(([file]) => !file.endsWith(".node"))
    .flatMap(([file, bytes]) => {
      // esbuild splits long string literals with line continuations.
      const text = bytes.toString().replaceAll("\\\n", "");
      const patternMatch = findSecret(text);
      const valueMatches = localSecrets
        .filter(([, secrets]) => secrets.containsSecret(text))
        .map(([name]) => `the value of ${name}`);
      return (
        valueMatches.length > 0 || !patternMatch ? valueMatches : [`${patternMatch.kind} (${patternMatch.hint})`]
      ).map(
        (description) =>
          `${file} would contain ${description}. Remove it from src/custom, mcpgen.yaml, the documents or the spec (with an overlay).`,
      );
    });
  return [...findHardcodedHeaders(config), ...findHardcodedKeys(config, files), ...fileLeaks];
}

function isCredentialName(name: string): boolean {
  return isSecretName(name) || CREDENTIAL_HEADER_SUFFIX_PATTERN.test(name);
}

function findHardcodedHeaders({ sources }: ProjectConfig): string[] {
  return Object.entries(sources).flatMap(([source, { headers = {} }]) =>
    Object.entries(headers)
      .filter(
        ([header, value]) =>
          (isCredentialName(header) || findSecretConstants(header, value).length > 0) &&
          listReferencedVariables(value).length === 0,
      )
      .map(
        ([header]) =>
          `sources.${source}.headers.${header} in mcpgen.yaml is a hardcoded credential. Replace it with \${VARIABLE}.`,
      ),
  );
}

/**
 * Reports credentials that are hardcoded in arguments, workflow inputs or a base URL query, and that occur in `files`.
 */
function findHardcodedKeys({ sources, tools = {}, workflows = {} }: ProjectConfig, files: PackageFiles): string[] {
  const getValues = (args: Record<string, ArgumentConfig> = {}): unknown => mapValues(args, ({ value }) => value);
  const isAccepted = (toolName: string): boolean =>
    getOwnProperty(tools, toolName)?.accept?.includes("secret") === true;
  const settings: [location: string, value: unknown][] = [];
  for (const [name, { arguments: args, baseUrl = "" }] of Object.entries(sources)) {
    settings.push([`sources.${name}.arguments`, getValues(args)]);
    settings.push([`sources.${name}.baseUrl`, Object.fromEntries(URL.parse(baseUrl)?.searchParams ?? [])]);
  }
  for (const [name, { arguments: args }] of Object.entries(tools))
    if (!isAccepted(name)) settings.push([`tools.${name}.arguments`, getValues(args)]);
  for (const [name, { steps }] of Object.entries(workflows))
    if (!isAccepted(name)) settings.push([`workflows.${name}.steps`, steps]);
  return settings.flatMap(([location, setting]) =>
    findSecretConstants("", setting)
      .filter(({ value }) => files.values().some((bytes) => bytes.includes(value)))
      .map(
        ({ name }) =>
          `${location} in mcpgen.yaml sets ${name} to a probable credential. Set it in a hook with context.secret("NAME").`,
      ),
  );
}

/** Reads the server's credentials from `.env` and the process environment. */
function loadLocalSecrets(directory: string, variables: PackageVariable[]): [name: string, SecretRegistry][] {
  const envFile = path.join(directory, ".env");
  const secretNames = variables.filter(({ isSecret }) => isSecret).map(({ name }) => name);
  const envFileEntries = Object.entries(existsSync(envFile) ? readEnvFile(envFile) : {}).filter(
    ([name]) => secretNames.includes(name) || isCredentialName(name),
  );
  return [...envFileEntries, ...secretNames.map((name) => [name, process.env[name] ?? ""] as const)].map(
    ([name, value]) => {
      const secrets = new SecretRegistry();
      // In a URL, only the password is a secret.
      const secret = /^[a-z+]+:\/\/|^file:/.test(value) ? (URL.parse(value)?.password ?? "") : value;
      if (!COMMON_WORD_PATTERN.test(secret)) secrets.addSecret(secret);
      return [name, secrets];
    },
  );
}
