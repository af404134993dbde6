import { readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

/** The installation directory of mcpgen. This file and its bundle are both one directory below it. */
export const PACKAGE_ROOT = fileURLToPath(new URL("..", import.meta.url));

export interface PackageManifest {
  version: string;
  engines: Record<string, string>;
  dependencies: Record<string, string>;
  devDependencies: Record<string, string>;
}

export function readPackageFile(file: string): string {
  return readFileSync(path.join(PACKAGE_ROOT, file), "utf8");
}

export function readPackageManifest(): PackageManifest {
  return JSON.parse(readPackageFile("package.json")) as PackageManifest;
}
