import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { encodeJsonFile, FIXED_MTIME, type PackageFiles, type Release, SERVER_FILE } from "./release.js";

const BIN_FILE = "bin/start.js";

/** All code is bundled, so the package has no dependencies and no install script. */
export function createNpmFiles({ manifest, command, files }: Release): PackageFiles {
  return new Map([
    ["package.json", encodeJsonFile({ ...manifest, type: "commonjs", bin: { [command]: BIN_FILE } })],
    [BIN_FILE, Buffer.from(`#!/usr/bin/env node\nrequire("../${SERVER_FILE}");\n`)],
    ...files,
  ]);
}

export async function createNpmTarball(files: PackageFiles): Promise<Buffer> {
  const entries = [...files].map(([file, body]) => ({
    header: {
      name: `package/${file}`,
      size: body.length,
      mode: file === BIN_FILE ? 0o755 : 0o644,
      mtime: FIXED_MTIME.utc,
    },
    body,
  }));
  return gzipSync(await packTar(entries));
}
