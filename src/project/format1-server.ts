import path from "node:path";
import { load, YAMLException } from "js-yaml";
import { getOwnProperty, mapValues } from "../json/values.js";
import type { InjectedInputs } from "../model/identity.js";
import type { PlannedOperation } from "../model/plan.js";
import type { ServedSource } from "../sources/plugin.js";
import { computeHash, type Lock } from "./lock.js";
import { readFileIfExists } from "./project-directory.js";

/** Format 1 has no `kind` tags, and other names for `binding`, `injectedInputs` and `metadata`. */
interface Format1Contents extends Pick<ServedSource, "visibility"> {
  operations: Record<
    string,
    Omit<PlannedOperation, "binding"> & { http?: object; sql?: object; filled?: InjectedInputs }
  >;
  database?: unknown;
}

/**
 * Reads the sources, by name, from the generated code of a project with lockfile format 1, which has no other record of
 * tool behavior. Omits a source whose module is missing or edited.
 */
export function readFormat1Sources(directory: string, lock: Lock): Record<string, ServedSource> {
  const readConstant = <Value>(file: string): Value | undefined => {
    const bytes = readFileIfExists(path.join(directory, file));
    return bytes && computeHash(bytes) === getOwnProperty(lock.files, file)
      ? (parseExportedConstant(String(bytes)) as Value)
      : undefined;
  };
  type Format1Definition = { sources: Record<string, { connection: object; load: string }> };
  const { sources = {} } = readConstant<Format1Definition>("src/generated/server.ts") ?? {};
  return Object.fromEntries(
    Object.entries(sources).flatMap(([name, { connection, load: loaderCode }]) => {
      const contents = readConstant<Format1Contents>(
        `src/generated/${/api\/[\w-]+/.exec(loaderCode)?.[0]}/operations.ts`,
      );
      if (!contents) return [];
      const { database: metadata, visibility } = contents;
      const kind = metadata ? "sql" : "openapi";
      const operations = mapValues(contents.operations, ({ http, sql, filled, ...operation }) => ({
        ...operation,
        injectedInputs: filled,
        binding: { kind, ...http, ...sql },
      }));
      return [[name, { connection: { kind, ...connection }, operations, metadata, visibility }]];
    }),
  );
}

/** Parses the module's object literal as a YAML flow mapping, because a generation must not execute project code. */
function parseExportedConstant(code: string): unknown {
  const literal = code
    .slice(code.search(/^export const /m))
    .replace(/^[^=]*= /, "")
    .replace(/;\s*$/, "")
    // Two constructs are not valid YAML: computed keys, which are emitted for names such as `constructor`, and these
    // control characters.
    .replace(/\[("\w+") as string\]:/g, "$1:")
    .replace(/[\x7f-\x9f\ufffe\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
  try {
    return load(literal, { maxDepth: Number.POSITIVE_INFINITY });
  } catch (error) {
    // YAML limits key length. On failure the generation continues, and the source's tools require a new review.
    if (error instanceof YAMLException) return undefined;
    throw error;
  }
}
