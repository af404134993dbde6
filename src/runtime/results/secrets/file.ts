import { isUtf8 } from "node:buffer";
import type { OperationResponse } from "../../backend.js";
import { type RedactionOptions, redactFields } from "../redact.js";

export type ResponseFile = NonNullable<OperationResponse["file"]>;

/** Redacts `file` if it contains text despite a binary media type, such as a downloaded key or .env file. */
export function redactFile(file: ResponseFile, options: RedactionOptions, redactedPaths: Set<string>): ResponseFile {
  const { bytes, mediaType } = file;
  if (bytes.includes(0) || /^(image|audio|video)\/|pdf$/.test(mediaType)) return file;
  // Latin-1 maps each byte to one character, so it round-trips any ASCII-compatible encoding.
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  const text = bytes.toString(encoding);
  const redactedText = redactFields(text, options, redactedPaths) as string;
  return redactedText === text ? file : { ...file, bytes: Buffer.from(redactedText, encoding) };
}
