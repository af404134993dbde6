import path from "node:path";
import { InputError } from "../../errors/input-error.js";
import { computeHash, type Lock } from "../../project/lock.js";
import { readFileIfExists } from "../../project/project-directory.js";
import { checkConfigUnchanged, createOutdatedError } from "../generated-project.js";

/** Returns an error if mcpgen.yaml or src/generated changed after `lock` was written. */
export function checkStaleness(directory: string, lock: Lock): InputError | undefined {
  try {
    const configError = checkConfigUnchanged(directory, lock);
    if (configError) return configError;
  } catch (error) {
    // mcpgen.yaml may be invalid while the user is editing it.
    if (error instanceof InputError) return error;
    throw error;
  }
  for (const [name, hash] of Object.entries(lock.files).filter(([name]) => name.startsWith("src/generated/"))) {
    const file = path.join(directory, name);
    const bytes = readFileIfExists(file);
    if (!bytes || computeHash(bytes) !== hash)
      return createOutdatedError(directory, `${file}: the file is missing or was modified after generation.`);
  }
  return undefined;
}
