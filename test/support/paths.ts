import path from "node:path";
import { fileURLToPath } from "node:url";

export const REPOSITORY_ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI_PATH = path.join(REPOSITORY_ROOT, "bin/mcpgen.js");
export const SAMPLE_SCHEMA_PATH = path.join(REPOSITORY_ROOT, "samples/bakery.sql");
export const SAMPLE_SPEC_PATH = path.join(REPOSITORY_ROOT, "samples/toolshed.yaml");

/** Resolves a path in the public test data, which is under `MCPGEN_SHARED` or, by default, `../shared`. */
export function getSharedDataPath(...segments) {
  return path.resolve(REPOSITORY_ROOT, process.env.MCPGEN_SHARED ?? "../shared", "data", ...segments);
}
