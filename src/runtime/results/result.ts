import type { CallToolResult } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../json/values.js";
import type { ToolError } from "../errors.js";
import type { SecretRegistry } from "../secrets.js";
import { redactFields } from "./redact.js";
import type { ResponseFile } from "./secrets/file.js";
import { type Truncation, truncateJson, truncateText } from "./truncate.js";

export type ToolResult = CallToolResult & { structuredContent: JsonObject };

const MAX_ERROR_CHARS = 6000;
/** The SDK's stdio clients accept messages of up to 10 MB, and base64 encoding adds a third. */
export const MAX_FILE_BYTES = 7 * 1024 * 1024;

export function createToolResult(content: JsonObject, file?: ResponseFile): ToolResult {
  const textBlock = { type: "text" as const, text: JSON.stringify(content) };
  return { content: file ? [textBlock, createFileContent(file)] : [textBlock], structuredContent: content };
}

export function createErrorResult(toolError: ToolError, secrets: SecretRegistry, maxResultChars: number): ToolResult {
  const { message, details, visibility } = toolError;
  const maxChars = Math.min(maxResultChars, MAX_ERROR_CHARS);
  const errorMessage = truncateText(secrets.redactText(message), maxChars / 2);
  const truncations: Truncation[] = [];
  // `details.expected` is a schema, not upstream data, so a property named `password` must not be redacted from it.
  const { expected: expectedSchema, ...upstreamDetails } = details;
  const redactionOptions = { ...visibility, redactText: (text: string) => secrets.redactErrorText(text) };
  const redactedPaths = new Set<string>();
  const redactedDetails = redactFields(upstreamDetails, redactionOptions, redactedPaths) as JsonObject;
  if (redactedPaths.size > 0) redactedDetails.hidden = [...redactedPaths].slice(0, 10);
  const truncatedDetails = truncateJson(
    expectedSchema ? { ...redactedDetails, expected: expectedSchema } : redactedDetails,
    maxChars - JSON.stringify(errorMessage).length - 40,
    truncations,
  ) as JsonObject;
  const truncationFlag = truncations.length > 0 && { details_are_cut: true };
  return { ...createToolResult({ error: errorMessage, ...truncatedDetails, ...truncationFlag }), isError: true };
}

function createFileContent({ mediaType, bytes }: ResponseFile): CallToolResult["content"][number] {
  const data = bytes.toString("base64");
  // Models support only these image types, and any other type can make a client fail the whole turn.
  if (/^image\/(png|jpeg|gif|webp)$/.test(mediaType)) return { type: "image", mimeType: mediaType, data };
  if (mediaType.startsWith("audio/")) return { type: "audio", mimeType: mediaType, data };
  return { type: "resource", resource: { uri: "attachment:response", mimeType: mediaType, blob: data } };
}
