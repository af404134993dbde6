import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { registerCleanup } from "./cleanup.ts";

/** Keyed by relative path. An object is written as JSON, which is also valid YAML. */
export type FileContents = Record<string, string | Buffer | object>;

export function createTempDirectory(files: FileContents = {}): string {
  const directory = realpathSync(mkdtempSync(path.join(tmpdir(), "mcpgen-test-")));
  registerCleanup(() => rmSync(directory, { recursive: true, force: true }));
  writeFiles(directory, files);
  return directory;
}

export function writeFiles(directory: string, files: FileContents): void {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(directory, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  }
}

/** Returns `spec` if it is a path. Otherwise writes it to a temporary file and returns that path. */
export function resolveSpecFile(spec: string | object): string {
  return typeof spec === "string" ? spec : path.join(createTempDirectory({ "spec.json": spec }), "spec.json");
}
