import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Metafile } from "esbuild";
import { deduplicate } from "../../json/values.js";

export const BUILD_RECORD_FILE = "dist/build.json";
/** Exists from the commit point of a generation until all its source files are installed. */
export const JOURNAL_FILE = ".mcpgen/stage/journal.json";

const GENERATED_DIRECTORY = "src/generated/";

/** Content hashes by project-relative path. A missing file maps to null. */
export type FileHashes = Record<string, string | null>;

/** The input and output hashes of the build in dist/. The record is written last. */
export interface BuildRecord {
  /** Identifies the compiler and package versions. A build without it cannot be reused. */
  toolchain?: string;
  inputs: FileHashes;
  outputs: FileHashes;
}

/** Normalizes CRLF to LF, since Git may convert line endings on checkout. */
export function hashContent(content: string | Buffer): string {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  const hash = createHash("sha256");
  if (bytes.includes("\r\n")) hash.update(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  else hash.update(bytes);
  return hash.digest("hex").slice(0, 32);
}

function hashFile(file: string): string | null {
  try {
    return hashContent(readFileSync(file));
  } catch {
    return null;
  }
}

/** Call this before compiling, so that a file saved during compilation differs from the record and is recompiled. */
export function hashSources(projectDirectory: string): FileHashes {
  const sourceFiles = readdirSync(path.join(projectDirectory, "src"), { recursive: true, encoding: "utf8" })
    .map((file) => `src/${file.replaceAll(path.sep, "/")}`)
    .filter((file) => /\.([cm]?[jt]sx?|json|txt)$/.test(file) && !file.includes("/node_modules/"));
  const files = ["package.json", "tsconfig.json", ...sourceFiles];
  return Object.fromEntries(files.map((file) => [file, hashFile(path.join(projectDirectory, file))]));
}

/** `sourceHashes` is the result of `hashSources`, and `modules` lists the inputs that esbuild read. */
export function createBuildRecord(
  projectDirectory: string,
  sourceHashes: FileHashes,
  modules: Metafile["inputs"],
  files: ReadonlyMap<string, Buffer>,
  toolchain?: string,
): BuildRecord {
  const isDependencyFile = (file: string): boolean => /(^|\/)node_modules\//.test(file);
  // The path of a plugin-provided module is prefixed with its namespace.
  const customFiles = Object.keys(modules).filter(
    (file) => !file.startsWith(GENERATED_DIRECTORY) && !isDependencyFile(file) && !/^(<|[^/]{2,}:)/.test(file),
  );
  const generatedFiles = Object.keys(sourceHashes).filter((file) => file.startsWith(GENERATED_DIRECTORY));
  const isSelfContained = customFiles.every(
    (file) =>
      Object.hasOwn(sourceHashes, file) && !modules[file]?.imports.some((target) => isDependencyFile(target.path)),
  );
  const configFiles = isSelfContained ? ["tsconfig.json"] : ["tsconfig.json", "package.json"];
  const inputFiles = deduplicate([...configFiles, ...generatedFiles, ...customFiles]).sort();
  return {
    toolchain: isSelfContained ? toolchain : undefined,
    inputs: Object.fromEntries(
      inputFiles.map((file) => [file, sourceHashes[file] ?? hashFile(path.resolve(projectDirectory, file))]),
    ),
    outputs: Object.fromEntries([...files].map(([name, content]) => [`dist/${name}`, hashContent(content)])),
  };
}

/** Returns the record of the build in dist/, if the build is complete and no input has changed. */
export function readCurrentBuildRecord(projectDirectory: string): BuildRecord | undefined {
  try {
    const record = JSON.parse(readFileSync(path.join(projectDirectory, BUILD_RECORD_FILE), "utf8")) as BuildRecord;
    const hashes = [...Object.entries(record.inputs), ...Object.entries(record.outputs)];
    return hashes.every(([file, hash]) => hashFile(path.resolve(projectDirectory, file)) === hash) ? record : undefined;
  } catch {
    // A missing or corrupt record means that the build is stale.
    return undefined;
  }
}
