import path from "node:path";
import { matchesWildcardPattern } from "../../../text/wildcard.js";
import { FileArgument } from "../../backend.js";
import { readConfinedFile } from "../../confined-files.js";
import { ToolError } from "../../errors.js";

const MAX_UPLOAD_BYTES = 100 * 1024 * 1024;

/** `acceptedTypes` comes from the spec: a comma-separated list of media types or media ranges. */
export async function readFileArgument(
  { input: fileInput }: FileArgument,
  acceptedTypes: string | undefined,
  uploadDirectory: string | undefined,
): Promise<{ bytes: Buffer; name?: string; mediaType: string }> {
  const name = fileInput.filename ?? (fileInput.path && path.basename(fileInput.path));
  const inferredType = name ? (await import("mime/lite")).default.getType(name) : null;
  const mediaType = fileInput.media_type ?? selectMediaType(splitMediaTypes(acceptedTypes), inferredType);
  if (fileInput.path !== undefined)
    return { bytes: await readUpload(fileInput.path, uploadDirectory), name, mediaType };
  const bytes =
    fileInput.base64 === undefined ? Buffer.from(fileInput.text ?? "") : Buffer.from(fileInput.base64, "base64");
  return { bytes, name, mediaType };
}

export function splitMediaTypes(list: string | undefined): string[] {
  return list?.split(",").map((type) => type.trim()) ?? [];
}

/** Prefers `inferredType`, which comes from the file name, if `acceptedTypes` matches it. */
function selectMediaType(acceptedTypes: string[], inferredType: string | null): string {
  const match =
    inferredType && acceptedTypes.find((range) => matchesWildcardPattern(inferredType, range.replace(/;.*/, "")));
  if (match) return match.includes("*") ? inferredType : match;
  return acceptedTypes.find((type) => !type.includes("*")) ?? inferredType ?? "application/octet-stream";
}

async function readUpload(file: string, uploadDirectory: string | undefined): Promise<Buffer> {
  if (!uploadDirectory) {
    throw new ToolError(
      "Uploading by path requires the stdio transport and MCP_UPLOAD_DIR. Pass text or base64 instead.",
    );
  }
  const bytes = await readConfinedFile(uploadDirectory, file, MAX_UPLOAD_BYTES);
  if (!bytes)
    throw new ToolError("Invalid path: expected a file of at most 100 MB inside the MCP_UPLOAD_DIR directory.");
  return bytes;
}

/** Replaces each `FileArgument` with its text or base64, because JSON, forms and parameters cannot carry bytes. */
export async function inlineFiles(value: unknown, uploadDirectory?: string): Promise<unknown> {
  if (!containsFile(value)) return value;
  if (value instanceof FileArgument) {
    return value.input.text ?? (await readFileArgument(value, undefined, uploadDirectory)).bytes.toString("base64");
  }
  if (Array.isArray(value)) return Promise.all(value.map((item) => inlineFiles(item, uploadDirectory)));
  const entries = Object.entries(value as object).map(async ([key, item]) => [
    key,
    await inlineFiles(item, uploadDirectory),
  ]);
  return Object.fromEntries(await Promise.all(entries));
}

function containsFile(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return value instanceof FileArgument || Object.values(value).some(containsFile);
}
