import { readdirSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { hashContent } from "./build-record.js";
import { hasContent, writeIfChanged } from "./output.js";
import { type BuildManifest, getPendingPath } from "./run-build.js";

export const LAUNCHER_FILE = "server.js";

/** File contents by path relative to dist/. */
export type BuildFiles = Map<string, Buffer>;

export interface CompiledBuild {
  id: string;
  files: BuildFiles;
}

/** Matches files left by an interrupted build or a removed source. Other files in dist/ may belong to the user. */
const STALE_FILE_PATTERN = /\.[0-9a-f]+\.pending$|\.\d+\.tmp$|^api\/[^/]+\/operations\.js(\.cache)?$/;

/** Prepends a manifest to the launcher, which identifies the other files of the build. */
export function linkBuild(bundles: BuildFiles): CompiledBuild {
  const names = [...bundles.keys()].sort();
  const id = hashContent(names.map((name) => `${name} ${hashContent(bundles.get(name) as Buffer)}`).join("\n"));
  const manifest: BuildManifest = { id, files: names.filter((name) => name !== LAUNCHER_FILE) };
  const launcherSource = `"use strict";const BUILD_MANIFEST=${JSON.stringify(manifest)};\n${bundles.get(LAUNCHER_FILE)}`;
  const files = new Map(names.map((name) => [name, bundles.get(name) as Buffer]));
  return { id, files: files.set(LAUNCHER_FILE, Buffer.from(launcherSource)) };
}

/**
 * Replaces the build in `directory` atomically. The commit point is the launcher's rename. Changed files are first
 * written to pending paths that only the new launcher reads, and are renamed to their final paths after the commit.
 */
export function installBuild(directory: string, { id, files }: CompiledBuild): void {
  const changedFiles = [...files]
    .filter(([name]) => name !== LAUNCHER_FILE)
    .map(([name, content]) => ({ file: path.join(directory, name), content }))
    .filter(({ file, content }) => !hasContent(file, content));
  for (const { file, content } of changedFiles) writeIfChanged(getPendingPath(file, id), content);
  writeIfChanged(path.join(directory, LAUNCHER_FILE), files.get(LAUNCHER_FILE) as Buffer);
  for (const { file } of changedFiles) renameSync(getPendingPath(file, id), file);
  removeStaleFiles(directory, files);
}

function removeStaleFiles(directory: string, files: BuildFiles): void {
  for (const entry of readdirSync(directory, { recursive: true, encoding: "utf8" })) {
    const name = entry.replaceAll(path.sep, "/");
    if (STALE_FILE_PATTERN.test(name) && !files.has(name.replace(/\.cache$/, "")))
      rmSync(path.join(directory, entry), { force: true });
  }
}
