import path from "node:path";
import { InputError } from "../errors/input-error.js";
import type { ServerSnapshot } from "../snapshot/types.js";
import {
  convertLegacySnapshot,
  LEGACY_DIFF_FILE,
  LEGACY_REVIEW_FILE,
  type LegacyDiffFile,
  type LegacyReviewFile,
} from "./legacy-snapshot.js";
import { computeHash, type Lock } from "./lock.js";
import { readFileIfExists } from "./project-directory.js";

export const SNAPSHOT_FILE = "sources/snapshot.json";

/** The generated text of each user-editable file, which is the base of a three-way merge. */
export type MergeBases = Record<string, string>;

/** The output of the last generation, which the next generation is compared and merged with. */
export interface PreviousOutput {
  baseline?: Omit<ServerSnapshot, "schemaTable">;
  mergeBases: MergeBases;
}

/** Writes one line per tool and schema. Keys are not sorted, because argument order is visible to the model. */
export function formatSnapshot(snapshot: ServerSnapshot, mergeBases: MergeBases): string {
  const formatMembers = (members: object, depth: number): string => {
    if (depth === 0) return JSON.stringify(members);
    const lines = Object.entries(members).map(
      ([key, value]) => `${JSON.stringify(key)}: ${formatMembers(value, depth - 1)}`,
    );
    return `{\n${lines.join(",\n")}\n}`;
  };
  const { profile, variables, tools, inputDefinitions, outputDefinitions, schemaTable } = snapshot;
  const sortedSchemas = Object.fromEntries(Object.entries(schemaTable).sort(([a], [b]) => (a < b ? -1 : 1)));
  return `{
"profile": ${JSON.stringify(profile)},
"variables": ${JSON.stringify(variables)},
"tools": ${formatMembers(tools, 1)},
"inputDefinitions": ${formatMembers(inputDefinitions, 2)},
"outputDefinitions": ${formatMembers(outputDefinitions, 2)},
"schemaTable": ${formatMembers(sortedSchemas, 1)},
"mergeBases": ${formatMembers(mergeBases, 1)}
}\n`;
}

export function readPreviousOutput(directory: string): PreviousOutput {
  const storedSnapshot = readJson<ServerSnapshot & PreviousOutput>(directory, SNAPSHOT_FILE);
  if (storedSnapshot) {
    // Only a review reads `schemaTable`, so it is not retained during a generation.
    const { mergeBases, schemaTable: _schemaTable, ...baseline } = storedSnapshot;
    return { baseline, mergeBases };
  }
  const diffFile = readJson<LegacyDiffFile>(directory, LEGACY_DIFF_FILE);
  const reviewFile = diffFile && readJson<LegacyReviewFile>(directory, LEGACY_REVIEW_FILE);
  return { baseline: reviewFile && convertLegacySnapshot(reviewFile, diffFile), mergeBases: diffFile?.originals ?? {} };
}

/** Returns undefined if the snapshot is missing, or its hash differs from the hash in `lock`. */
export function readVerifiedSnapshot(directory: string, lock: Lock): ServerSnapshot | undefined {
  const readVerifiedJson = (file: string) => {
    const bytes = readFileIfExists(path.join(directory, file));
    return bytes && computeHash(bytes) === lock.files[file] ? JSON.parse(bytes.toString()) : undefined;
  };
  if (Object.hasOwn(lock.files, SNAPSHOT_FILE)) return readVerifiedJson(SNAPSHOT_FILE);
  const reviewFile = readVerifiedJson(LEGACY_REVIEW_FILE);
  return reviewFile && convertLegacySnapshot(reviewFile, readVerifiedJson(LEGACY_DIFF_FILE));
}

function readJson<Contents>(directory: string, name: string): Contents | undefined {
  const file = path.join(directory, name);
  const bytes = readFileIfExists(file);
  try {
    return bytes && JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw new InputError(
      "invalid_project",
      `${file}: the file is corrupt (invalid JSON). Restore it from version control, or delete it.`,
    );
  }
}
