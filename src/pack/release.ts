import type { Access } from "../model/access.js";
import type { RegisteredTool } from "../runtime/index.js";
import type { PackageMetadata } from "./package-metadata.js";
import type { PackageVariable } from "./variables.js";

/** File contents by path within the package. */
export type PackageFiles = Map<string, Buffer>;

/** The input for every package format. */
export interface Release extends PackageMetadata {
  title: string;
  /** The default access level. */
  access: Access;
  tools: RegisteredTool[];
  variables: PackageVariable[];
  files: PackageFiles;
}

export const SERVER_FILE = "dist/server.js";
export const ACCESS_DESCRIPTION = "read, write (adds create and update) or all (adds delete).";
/** A fixed modification time makes archives reproducible. ZIP stores local time, and tar stores UTC. */
export const FIXED_MTIME = { local: new Date(2000, 0, 1), utc: new Date(Date.UTC(2000, 0, 1)) };

export function encodeJsonFile(value: unknown): Buffer {
  return Buffer.from(`${JSON.stringify(value, null, 2)}\n`);
}
