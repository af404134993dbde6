import { REMAINING_PARTS_FIELD } from "../../../http/body.js";
import { isJsonMediaType } from "../../../http/media-types.js";
import { isRecord } from "../../../json/lossless.js";
import { getOwnProperty, isEmpty } from "../../../json/values.js";
import type { FieldEncoding } from "../../../model/request-format.js";
import { FileArgument } from "../../backend.js";
import { ToolError } from "../../errors.js";
import { inlineFiles, readFileArgument, splitMediaTypes } from "./files.js";
import { formatFieldValue, hasStyle, listFieldValues, listFormFields } from "./form.js";
import { serializePairs, skipEscaping } from "./parameter-styles.js";

interface MultipartPart {
  /** Undefined for positional parts. */
  name?: string;
  value: unknown;
  encoding: FieldEncoding;
}

/** Implements RFC 2046 and RFC 7578. `FormData` does not support unnamed parts, nesting or part headers. */
export async function encodeMultipart(
  value: unknown,
  layout: FieldEncoding,
  uploadDirectory?: string,
): Promise<{ content: Buffer; mediaType: string }> {
  const boundary = `mcpgen-${crypto.randomUUID()}`;
  const chunks: Buffer[] = [];
  const parts = layout.isPositional ? listPositionalParts(value, layout) : listNamedParts(value, layout);
  for (const part of parts) {
    const { content, mediaType, filename } = await encodePart(part, uploadDirectory);
    const headers = new Map<string, string>();
    const setHeader = (name: string, text: string): unknown => headers.set(name.toLowerCase(), `${name}: ${text}\r\n`);
    const parameters = filename === undefined ? "" : `; filename="${escapeName(filename)}"`;
    for (const [name, text] of Object.entries(part.encoding.headers ?? {})) setHeader(name, text);
    if (part.name !== undefined)
      setHeader("Content-Disposition", `form-data; name="${escapeName(part.name)}"${parameters}`);
    if (mediaType) setHeader("Content-Type", mediaType);
    chunks.push(Buffer.from(`--${boundary}\r\n${[...headers.values()].join("")}\r\n`), content, Buffer.from("\r\n"));
  }
  chunks.push(Buffer.from(`--${boundary}--\r\n`));
  const mediaType = layout.mediaType?.replace(/;\s*boundary=[^;]*/i, "");
  return { content: Buffer.concat(chunks), mediaType: `${mediaType}; boundary=${boundary}` };
}

function listNamedParts(value: unknown, { encodings }: FieldEncoding): MultipartPart[] {
  return listFormFields(value).flatMap(([name, field]): MultipartPart[] => {
    const encoding = getOwnProperty(encodings, name) ?? {};
    const hasFile = [field].flat().some((item) => item instanceof FileArgument);
    if (hasStyle(encoding) && !hasFile) {
      const pairs = serializePairs(name, isEmpty(field) ? "" : field, encoding, skipEscaping);
      return pairs.map(([key, text]) => ({ name: key, value: text, encoding }));
    }
    const items = hasFile ? [field].flat() : listFieldValues(field, encoding);
    return items.map((item) => ({ name, value: item, encoding }));
  });
}

function listPositionalParts(value: unknown, { encodings = {} }: FieldEncoding): MultipartPart[] {
  const fields = Array.isArray(value) ? { [REMAINING_PARTS_FIELD]: value } : Object.fromEntries(listFormFields(value));
  const parts: MultipartPart[] = [];
  let missingName: string | undefined;
  for (const [name, encoding] of Object.entries(encodings)) {
    const field = getOwnProperty(fields, name);
    if (field === undefined) missingName ??= name;
    else if (missingName)
      throw new ToolError(`${name} requires ${missingName}, because the multipart body is positional.`);
    else
      for (const item of name === REMAINING_PARTS_FIELD ? [field].flat() : [field])
        parts.push({ value: item, encoding });
  }
  return parts;
}

async function encodePart(
  { name, value, encoding }: MultipartPart,
  uploadDirectory: string | undefined,
): Promise<{ content: Buffer; mediaType?: string; filename?: string }> {
  if (value instanceof FileArgument) {
    const file = await readFileArgument(value, encoding.mediaType, uploadDirectory);
    return { content: file.bytes, mediaType: file.mediaType, filename: file.name ?? name };
  }
  const isStructured = isRecord(value) || Array.isArray(value);
  if (isStructured && /^multipart\//i.test(encoding.mediaType ?? ""))
    return encodeMultipart(value, encoding, uploadDirectory);
  const declaredTypes = splitMediaTypes(encoding.mediaType).filter((type) => !type.includes("*"));
  const mediaType = isStructured
    ? (declaredTypes.find(isJsonMediaType) ?? declaredTypes[0] ?? "application/json")
    : declaredTypes[0];
  const text = formatFieldValue(await inlineFiles(value, uploadDirectory), { ...encoding, mediaType });
  // The default charset is UTF-8 for form fields but US-ASCII for unnamed parts.
  const defaultType = name === undefined ? "text/plain; charset=utf-8" : undefined;
  return { content: Buffer.from(text), mediaType: mediaType ?? defaultType };
}

/** Escapes a field or file name as the HTML standard specifies. */
function escapeName(name: string): string {
  return name.replace(/["\r\n]/g, encodeURIComponent);
}
