import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { compileFunction } from "node:vm";
import { InputError } from "../../errors/input-error.js";
import type { Plan } from "../../model/plan.js";
import { COMPILED_SDK_PATH, compileChildProcesses, compileModule } from "../../project/compile.js";
import { requireCached } from "../../runtime/build/code-cache.js";
import type { Customisation, CustomTool, Service } from "../../runtime/index.js";
import { getErrorMessage, SDK_FILE } from "../../runtime/index.js";
import { checkConfigUnchanged, requireRunnableLock } from "../generated-project.js";
import type { Logger } from "../logger.js";

export interface LoadedServer {
  service: Service;
  skippedOperations: Plan["skipped"];
}

/** Runs the project's own code, including src/custom, so that the behavior matches the built server. */
export async function openProjectService(directory: string, logger?: Logger): Promise<LoadedServer> {
  const lock = requireRunnableLock(directory);
  const configError = checkConfigUnchanged(directory, lock);
  if (configError) logger?.warn(configError);
  const code = await compileModule(directory, "src/generated/service.ts");
  if (!existsSync(path.join(directory, "dist"))) await compileChildProcesses(directory);
  try {
    const { openService } = runModule<{ openService(directory: string): Promise<Service> }>(directory, code);
    return { service: await openService(path.resolve(directory)), skippedOperations: lock.skipped };
  } catch (error) {
    const code = (error as Partial<InputError>).code === "invalid_setting" ? "invalid_setting" : "build_failed";
    const startError = new InputError(code, `${directory}: the server cannot start: ${getErrorMessage(error)}`);
    throw Object.assign(startError, { cause: error });
  }
}

export async function loadCustomTools(directory: string): Promise<CustomTool[]> {
  const code = await compileModule(directory, "src/custom/index.ts");
  try {
    return runModule<{ default: Customisation }>(directory, code).default.tools ?? [];
  } catch (error) {
    throw new InputError(
      "build_failed",
      `${path.join(directory, "src/custom")}: failed to load the custom code: ${getErrorMessage(error)}`,
    );
  }
}

/** Evaluates `code` with the `require`, `__filename` and `__dirname` of dist/main.js. */
function runModule<Exports>(directory: string, code: string): Exports {
  // Redirects `console` to stderr, so that logs from custom code do not corrupt stdout.
  Object.assign(console, new console.Console(process.stderr));
  const file = path.resolve(directory, "dist", "main.js");
  const module = { exports: {} as Exports };
  const evaluateModule = compileFunction(code, ["module", "exports", "require", "__filename", "__dirname"]);
  const nodeRequire = createRequire(file);
  const requireModule = (id: string): unknown =>
    id === `./${SDK_FILE}` ? requireCached(COMPILED_SDK_PATH) : nodeRequire(id);
  evaluateModule(module, module.exports, Object.assign(requireModule, nodeRequire), file, path.dirname(file));
  return module.exports;
}
