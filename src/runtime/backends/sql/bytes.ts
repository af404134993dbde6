import { isUtf8 } from "node:buffer";

/** Distinguishes base64-encoded bytes from plain text in a column that can contain either. */
export const BASE64_PREFIX = "base64:";

/** Returns undefined unless `text` is canonical base64 or base64url. `Buffer.from` silently accepts invalid input. */
export function parseBase64(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, "base64");
  const canonicalText = bytes.toString("base64");
  return text === canonicalText || text === canonicalText.replaceAll("+", "-").replaceAll("/", "_") ? bytes : undefined;
}

export function parsePrefixedBase64(text: string): Buffer | undefined {
  return text.startsWith(BASE64_PREFIX) ? parseBase64(text.slice(BASE64_PREFIX.length)) : undefined;
}

export function isPrintable(bytes: Buffer): boolean {
  return isUtf8(bytes) && !/[^\P{Cc}\t\n\r]/u.test(bytes.toString());
}

/**
 * Returns printable UTF-8 as text and other bytes as base64. With `hasFixedLength`, the length identifies base64, so no
 * prefix is added.
 */
export function formatByteString(bytes: Buffer, hasFixedLength: boolean): string {
  const text = hasFixedLength ? bytes.toString().replace(/(?<=[^\0]{3})\0+$/, "") : bytes.toString();
  if (isUtf8(bytes) && isPrintable(Buffer.from(text)) && !text.startsWith(BASE64_PREFIX)) return text;
  return (hasFixedLength ? "" : BASE64_PREFIX) + bytes.toString("base64");
}

/** The inverse of `formatByteString`. Pads the result to `fixedLength`, as MySQL does. */
export function parseByteString(text: string, fixedLength?: number): Buffer {
  const decodedBytes = parseBase64(text);
  if (decodedBytes && decodedBytes.length === fixedLength) return decodedBytes;
  const bytes = parsePrefixedBase64(text) ?? Buffer.from(text);
  return Buffer.concat([bytes], Math.max(bytes.length, fixedLength ?? 0));
}
