import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { InputError } from "../errors/input-error.js";

export const CONFIG_FILE = "mcpgen.yaml";
export const SCHEMA_FILE = "mcpgen.schema.json";
export const LOCK_FILE = "mcpgen.lock";
/** Exists only during a generation, or after a generation was killed. */
export const WORK_DIRECTORY = ".mcpgen";

export function isProject(directory: string): boolean {
  return [CONFIG_FILE, LOCK_FILE].some((file) => existsSync(path.join(directory, file)));
}

export function assertProjectOrEmpty(directory: string): void {
  if (!existsSync(directory) || isProject(directory)) return;
  if (!statSync(directory).isDirectory())
    throw new InputError("invalid_project", `${directory}: expected a directory, got a file.`, {
      action: "passOutput",
    });
  const entryNames = readdirSync(directory);
  if (entryNames.length > 0 && !entryNames.includes(WORK_DIRECTORY)) {
    throw new InputError("invalid_project", `${directory}: the directory is not empty and is not an mcpgen project.`, {
      action: "passOutput",
    });
  }
}

/** Checks for a directory explicitly, because Node's EISDIR error omits the path. */
export function readFileIfExists(file: string): Buffer | undefined {
  if (!existsSync(file)) return undefined;
  if (statSync(file).isDirectory())
    throw new InputError("invalid_project", `${file}: expected a file, got a directory. Move or delete the directory.`);
  return readFileSync(file);
}
