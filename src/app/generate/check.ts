import { getBuildState } from "../../project/build-state.js";
import { MissingCopyError } from "../../project/source-copies.js";
import { hasPendingTransaction } from "../../project/transaction.js";
import { JOURNAL_FILE } from "../../runtime/index.js";
import { dryRunGeneration } from "./generate-project.js";
import type { GenerationRequest } from "./plan-generation.js";

export interface CheckResult {
  directory: string;
  /** The paths that a generation would change. */
  outdatedPaths: string[];
  compatibilityWarnings: string[];
  /** Set if a copy in sources/ is missing, so that an offline generation cannot update the project. */
  copyError?: MissingCopyError;
  isBuilt?: boolean;
}

/** Compares a project, including dist/, with the output of an offline generation. Does not write files. */
export async function checkProject(request: GenerationRequest): Promise<CheckResult> {
  const requestedDirectory = request.directory ?? ".";
  // The lockfile and the source copies may belong to different generations.
  if (hasPendingTransaction(requestedDirectory))
    return {
      directory: requestedDirectory,
      outdatedPaths: [JOURNAL_FILE],
      compatibilityWarnings: ["A generation is running or was interrupted."],
    };
  try {
    const { directory, update, compatibilityWarnings } = await dryRunGeneration({
      ...request,
      offline: true,
      isLenient: true,
    });
    const changedFiles = [...update.writes.keys(), ...update.removals].filter((file) => !/\.edited(-\d+)?$/.test(file));
    const buildState = getBuildState(directory);
    const outdatedPaths = buildState === "stale" ? [...changedFiles, "dist/"] : changedFiles;
    return { directory, outdatedPaths, compatibilityWarnings, isBuilt: buildState !== "absent" };
  } catch (error) {
    if (!(error instanceof MissingCopyError)) throw error;
    return {
      directory: requestedDirectory,
      outdatedPaths: [`sources/${error.sourceName}`],
      compatibilityWarnings: [],
      copyError: error,
    };
  }
}
