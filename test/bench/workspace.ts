import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { stripTypeScriptTypes } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";

/** Holds installed packages and generated projects. Removed on exit. */
export const WORKSPACE_DIRECTORY = mkdtempSync(path.join(tmpdir(), "mcpgen-bench-"));
process.on("exit", () => rmSync(WORKSPACE_DIRECTORY, { recursive: true, force: true }));

/** Omits variables such as NODE_OPTIONS and NODE_EXTRA_CA_CERTS, which slow Node's startup. */
export const CLEAN_ENV = { PATH: process.env.PATH, HOME: WORKSPACE_DIRECTORY };

const installedPackages = new Map();

export function runNpm(cwd, ...args) {
  execFileSync("npm", [...args, "--no-audit", "--no-fund"], { cwd, stdio: "pipe" });
}

export function runNode(...args) {
  return execFileSync(process.execPath, args, { env: CLEAN_ENV, stdio: "pipe", encoding: "utf8", maxBuffer: 2 ** 28 });
}

/** Installs `packageSpec` once into an isolated prefix and returns its node_modules path. */
export function installPackage(packageSpec) {
  if (!installedPackages.has(packageSpec)) {
    const prefix = path.join(WORKSPACE_DIRECTORY, `package-${installedPackages.size}`);
    mkdirSync(prefix);
    runNpm(prefix, "install", "--prefix", prefix, packageSpec);
    installedPackages.set(packageSpec, path.join(prefix, "node_modules"));
  }
  return installedPackages.get(packageSpec);
}

/** Returns a JavaScript copy of the preload `name`. Type stripping would add 17 MB to the measured process. */
export function compilePreload(name) {
  const file = path.join(WORKSPACE_DIRECTORY, `${name}.mjs`);
  writeFileSync(file, stripTypeScriptTypes(readFileSync(new URL(`${name}.ts`, import.meta.url), "utf8")));
  return file;
}
