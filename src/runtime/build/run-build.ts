import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { type BundleStore, requireCached } from "./code-cache.js";

export interface BuildManifest {
  /** A hash of the files' contents. */
  id: string;
  /** Paths relative to dist/, excluding the launcher. */
  files: string[];
}

/** Returns the path at which `file` is staged until the launcher is replaced. */
export function getPendingPath(file: string, buildId: string): string {
  return `${file}.${buildId}.pending`;
}

/**
 * Runs the bundle `entryFile` of the build that `manifest` describes. All files are opened first, so that a lazily
 * loaded bundle belongs to the same build even if dist/ has been replaced.
 */
export function runBuild(launcherFile: string, manifest: BuildManifest, entryFile: string): void {
  const directory = path.dirname(launcherFile);
  const descriptors = new Map<string, number>();
  for (const file of manifest.files.map((name) => path.join(directory, name))) {
    const descriptor = openIfPresent(getPendingPath(file, manifest.id)) ?? openIfPresent(file);
    if (descriptor !== undefined) descriptors.set(file, descriptor);
  }
  // A build replaces the launcher first, so an unchanged launcher proves that the open files match `manifest`.
  if (fs.readFileSync(launcherFile, "latin1").includes(manifest.id)) {
    requireCached(path.join(directory, entryFile), createDescriptorStore(descriptors));
    return;
  }
  for (const descriptor of descriptors.values()) fs.closeSync(descriptor);
  const nativeRequire = createRequire(launcherFile);
  delete nativeRequire.cache[launcherFile];
  nativeRequire(launcherFile);
}

function openIfPresent(file: string): number | undefined {
  try {
    return fs.openSync(file, "r");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

function createDescriptorStore(descriptors: ReadonlyMap<string, number>): BundleStore {
  const copyPaths = new Map<string, string>();
  function getDescriptor(file: string): number {
    const descriptor = descriptors.get(file);
    if (descriptor === undefined) throw new Error(`${file} is missing. Run npm run build or mcpgen generate.`);
    return descriptor;
  }
  function readFile(file: string): Buffer {
    const descriptor = getDescriptor(file);
    const bytes = Buffer.allocUnsafe(fs.fstatSync(descriptor).size);
    // Reads at an explicit position, since a file may be read more than once.
    let totalBytes = 0;
    for (let bytesRead = -1; bytesRead !== 0 && totalBytes < bytes.length; totalBytes += bytesRead)
      bytesRead = fs.readSync(descriptor, bytes, totalBytes, bytes.length - totalBytes, totalBytes);
    return bytes.subarray(0, totalBytes);
  }
  function copyFile(file: string): string {
    const directory = fs.mkdtempSync(path.join(process.getBuiltinModule("node:os").tmpdir(), "mcp-build-"));
    process.once("exit", () => fs.rmSync(directory, { recursive: true, force: true }));
    const copyPath = path.join(directory, path.basename(file));
    fs.writeFileSync(copyPath, readFile(file));
    copyPaths.set(file, copyPath);
    return copyPath;
  }
  return {
    readFile,
    statFile: (file) => fs.fstatSync(getDescriptor(file)),
    // A child process requires a path. If `file` now belongs to another build, it receives a temporary copy.
    locateFile(file) {
      if (fs.statSync(file, { throwIfNoEntry: false })?.ino === fs.fstatSync(getDescriptor(file)).ino) return file;
      const copyPath = copyPaths.get(file);
      return copyPath && fs.statSync(copyPath, { throwIfNoEntry: false }) ? copyPath : copyFile(file);
    },
  };
}
