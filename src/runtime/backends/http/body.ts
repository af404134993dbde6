import { stringify } from "lossless-json";
import type { HttpBody } from "../../../model/request-format.js";
import { FileArgument } from "../../backend.js";
import { ToolError } from "../../errors.js";
import { requireModule } from "../../require-module.js";
import { inlineFiles, readFileArgument } from "./files.js";
import { encodeForm, listFormFields } from "./form.js";
import type { EncodedBody, HttpModules } from "./module-types.js";
import * as optionalModules from "./optional-modules.js";
import { formatValue } from "./parameter-styles.js";

const modules: HttpModules = optionalModules;

export async function encodeBody(input: unknown, body: HttpBody, uploadDirectory?: string): Promise<EncodedBody> {
  const { format, mediaType, encodings } = body;
  if (format === "multipart") return requireModule(modules, "multipart").encodeMultipart(input, body, uploadDirectory);
  if (input instanceof FileArgument) {
    const file = await readFileArgument(input, mediaType, uploadDirectory);
    return { content: file.bytes, mediaType: file.mediaType };
  }
  const value = await inlineFiles(input, uploadDirectory);
  if (format === "form") return { content: encodeForm(value, encodings), mediaType };
  if (format === "json") return { content: stringify(value) ?? "", mediaType };
  if (format === "sequence") return { content: encodeSequence(value as unknown[], mediaType), mediaType };
  return { content: formatValue(value), mediaType: mediaType.includes("*") ? "text/plain" : mediaType };
}

/** Encodes `items` as JSON Lines, a JSON text sequence (RFC 7464) or an event stream, depending on `mediaType`. */
function encodeSequence(items: unknown[], mediaType: string): string {
  if (/event-stream/i.test(mediaType)) return items.map(encodeEvent).join("");
  const separator = /json-seq/i.test(mediaType) ? "\u001e" : "";
  return items.map((item) => `${separator}${stringify(item)}\n`).join("");
}

function encodeEvent(event: unknown): string {
  const lines = listFormFields(event).flatMap(([field, value]) => {
    const valueLines = formatValue(value).split(/\r\n|[\r\n]/);
    if (field !== "data" && (valueLines.length > 1 || !/^(event|id|retry)$/.test(field)))
      throw new ToolError(`Invalid event field ${field}: expected data, or a single-line event, id or retry.`);
    return valueLines.map((line) => `${field}: ${line}\n`);
  });
  return `${lines.join("")}\n`;
}
