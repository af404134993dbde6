import path from "node:path";
import * as z from "zod";
import { createRecordSchema, optionalStringArray, scalarSchema } from "../config/schema-helpers.js";
import { formatLocation } from "../errors/diagnostics.js";
import { InputError } from "../errors/input-error.js";
import { assertNoEditingArtifacts } from "../errors/text-files.js";
import { formatJsonPointer } from "../json/pointer.js";
import { tryParseJson } from "../json/text.js";
import { isObject, mapValues } from "../json/values.js";
import type { LockedOperation, LockedTool } from "../model/lock-state.js";
import { hashContent } from "../runtime/index.js";
import type { Entries } from "../snapshot/types.js";
import type { ProjectConfig } from "../sources/registry.js";
import { decodeText } from "../text/decoding.js";
import { LOCK_FILE, readFileIfExists } from "./project-directory.js";
import { stringifyStableJson } from "./stable-json.js";

/**
 * Format 1 does not record the location of a source copy, and its approvals do not cover a tool's behavior entries.
 * Formats 1 and 2 have other approval keys, and their generated code has other runtime member names.
 */
export const LOCK_FORMAT = 3;

/** Files listed in the lockfile may be deleted, so their paths must stay inside the project. */
const projectPathSchema = z
  .string()
  .refine((file) => file.split("/").every((segment) => /^(?!\.+$)[\w.-]+$/.test(segment)));

const lockedToolSchema = z.object({
  source: z.string(),
  members: z.array(
    z.object({
      operation: z.string(),
      when: z
        .object({
          given: optionalStringArray,
          absent: optionalStringArray,
          either: optionalStringArray,
          chosen: z.object({ argument: z.string(), value: scalarSchema }).optional(),
        })
        .optional(),
      identifiers: optionalStringArray,
    }),
  ),
  parts: createRecordSchema(z.string()).optional(),
  lookup: z.string().optional(),
  toolset: z.string(),
  rank: z.number(),
  sibling: z.string().optional(),
}) satisfies z.ZodType<LockedTool>;

const lockedOperationSchema = z.object({
  label: z.string().optional(),
  groups: optionalStringArray,
  arguments: createRecordSchema(z.string()).optional(),
  formerly: optionalStringArray,
  waiting: z.boolean().optional(),
}) satisfies z.ZodType<LockedOperation>;

/**
 * Not validated in depth: entries are only displayed, and a large lockfile has too many to check on every
 * read.
 */
const entriesSchema = z.custom<Entries>(isObject);

const lockSchema = z.object({
  format: z.literal([1, 2, LOCK_FORMAT]),
  tools: z.record(z.string().regex(/^\w+$/), lockedToolSchema),
  operations: createRecordSchema(createRecordSchema(lockedOperationSchema)),
  retired: createRecordSchema(z.string()),
  /** The entries of each tool at approval, and the schemas that they reference. */
  approvals: createRecordSchema(z.object({ fingerprint: z.string(), entries: entriesSchema })).optional(),
  approvedSchemas: createRecordSchema(entriesSchema).optional(),
  /** The hash of mcpgen.yaml, and the hashes of its entries that reference a source element. */
  settings: z.string(),
  choices: z.array(z.string()),
  /** For each source, the mapping from documents to their copies under sources/. */
  copies: createRecordSchema(
    z
      .object({
        kind: z.string().optional(),
        main: z.string(),
        documents: createRecordSchema(projectPathSchema),
        unreadable: createRecordSchema(z.string()).optional(),
        companions: z.array(projectPathSchema).optional(),
        /** The hash of the source's location settings when it was copied. */
        locationHash: z.string().optional(),
        /** The configured location of each companion document. */
        companionLocations: optionalStringArray,
      })
      // Formats 1 and 2 record no kind.
      .transform(({ kind, ...copy }) => ({
        ...copy,
        kind: kind ?? (copy.main === "database-schema.json" ? "sql" : "openapi"),
      })),
  ),
  /** The hash of each file that mcpgen wrote. */
  files: z.record(projectPathSchema, z.string()),
  skipped: z.array(z.object({ operation: z.string(), reason: z.string() })),
});

/**
 * `format` is the format of the file that was read. Only a generation migrates the contents, and omits `format` to
 * upgrade it.
 */
export type Lock = Omit<z.infer<typeof lockSchema>, "format"> & { format?: number };

export function readLock(directory: string): Lock | undefined {
  const file = path.join(directory, LOCK_FILE);
  const bytes = readFileIfExists(file);
  if (!bytes) return undefined;
  const text = decodeText(bytes);
  const value = tryParseJson(text) as { format?: unknown } | undefined;
  if (!value) assertNoEditingArtifacts(text, file);
  if (Number(value?.format) > LOCK_FORMAT)
    throw new InputError(
      "invalid_project",
      `${file}: unsupported lockfile format ${value?.format} (expected ${LOCK_FORMAT}). Upgrade mcpgen.`,
    );
  const { data, error } = lockSchema.safeParse(renameApprovalKeys(value, LEGACY_KEYS, CURRENT_KEYS));
  if (data) return data;
  const location = formatLocation({ file, pointer: formatJsonPointer(error.issues[0]?.path.map(String) ?? []) });
  throw new InputError("invalid_project", `${location}: the lockfile is corrupt. Restore it from version control.`);
}

export function formatLock(lock: Lock): string {
  const skippedOperations = lock.skipped.toSorted((a, b) => (a.operation < b.operation ? -1 : 1));
  const expansionDepths: Record<string, number> = { operations: 3, copies: 4 };
  const contents = { ...lock, skipped: skippedOperations, format: lock.format ?? LOCK_FORMAT };
  return `${stringifyStableJson(renameApprovalKeys(contents, CURRENT_KEYS, LEGACY_KEYS), (keyPath) => keyPath.length < (expansionDepths[keyPath[0] ?? ""] ?? 2))}\n`;
}

/** The lockfile and the build record must use the same hash function. */
export const computeHash = hashContent;

export function hashConfig(config: ProjectConfig): string {
  return computeHash(stringifyStableJson(config, () => false));
}

type ApprovalKeys = Record<"entries" | "schemas", string>;
const CURRENT_KEYS: ApprovalKeys = { entries: "entries", schemas: "approvedSchemas" };
const LEGACY_KEYS: ApprovalKeys = { entries: "sheet", schemas: "approvedShapes" };

/** Applies only to formats 1 and 2, which an approval before the next generation must also write. */
function renameApprovalKeys(lock: unknown, from: ApprovalKeys, to: ApprovalKeys): unknown {
  if (!isObject(lock) || lock.format === LOCK_FORMAT || !isObject(lock.approvals)) return lock;
  const approvals = mapValues(lock.approvals, (approval) =>
    isObject(approval) ? { fingerprint: approval.fingerprint, [to.entries]: approval[from.entries] } : approval,
  );
  const { [from.schemas]: schemas, ...otherFields } = lock;
  return { ...otherFields, approvals, [to.schemas]: schemas };
}
