import { existsSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { readCurrentBuildRecord } from "../runtime/index.js";
import { WORK_DIRECTORY } from "./project-directory.js";

/** Distinguishes an interrupted first generation from a fresh clone. Neither has dist/server.js. */
const BUILD_PENDING_FILE = path.join(WORK_DIRECTORY, "build-pending");

/** `absent`: never built, as in a fresh clone. `stale`: incomplete, or built from outdated inputs. */
type BuildState = "absent" | "current" | "stale";

export function getBuildState(directory: string): BuildState {
  if (readCurrentBuildRecord(directory)) return "current";
  return ["dist/server.js", BUILD_PENDING_FILE].some((file) => existsSync(path.join(directory, file)))
    ? "stale"
    : "absent";
}

/** Marks the build as pending until `updateProject` succeeds. Call it within `runWithProjectLock`. */
export async function runWithBuildMarker(directory: string, updateProject: () => Promise<void>): Promise<void> {
  writeFileSync(path.join(directory, BUILD_PENDING_FILE), "");
  await updateProject();
  rmSync(path.join(directory, BUILD_PENDING_FILE));
}
