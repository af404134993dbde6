import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const repositoryRoot = realpathSync(fileURLToPath(new URL("..", import.meta.url)));
const { npm_config_cache, npm_config_global_prefix, npm_execpath, npm_package_name } = process.env;

/**
 * To prepare a git dependency, npm runs `npm install` in a temporary clone. Under `npm install -g` that inherits
 * `--global`, so it installs no dependencies and replaces the package's global directory by a link to the clone, which
 * npm then deletes. `bundleDependencies` in package.json makes npm extract this package before its dependencies, so
 * that the directory is still empty when it is replaced.
 */
function restoreGlobalDirectory() {
  if (!npm_config_global_prefix || !npm_config_cache || !existsSync(npm_config_cache)) return;
  const isTemporaryClone = repositoryRoot.startsWith(realpathSync(npm_config_cache) + path.sep);
  const libDirectory = process.platform === "win32" ? "" : "lib";
  const directory = path.join(npm_config_global_prefix, libDirectory, "node_modules", npm_package_name);
  if (!isTemporaryClone || !existsSync(directory) || !lstatSync(directory).isSymbolicLink()) return;
  if (realpathSync(directory) !== repositoryRoot) return;
  rmSync(directory);
  mkdirSync(directory);
}

/** The flags override the configuration that the parent npm process passes in the environment. */
function installDependencies() {
  const overrides = ["--global=false", "--location=project", "--include=dev", "--dry-run=false", "--json=false"];
  const args = [npm_execpath, "ci", "--ignore-scripts", "--no-audit", "--no-fund", ...overrides];
  // Redirects stdout to stderr, because the parent npm process uses stdout, as in `npm pack --json`.
  if (npm_execpath && spawnSync(process.execPath, args, { cwd: repositoryRoot, stdio: ["ignore", 2, 2] }).status === 0)
    return;
  console.error("Failed to install the build dependencies. Run npm ci.");
  process.exit(1);
}

restoreGlobalDirectory();
if (!existsSync(path.join(repositoryRoot, "node_modules/esbuild"))) installDependencies();
await import("./build.js");
