import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

/** Decodes `bytes` as UTF-8, or as UTF-16 if they start with its byte order mark. */
export function decodeText(bytes: Uint8Array, options?: { fatal: boolean }): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", options).decode(bytes);
}
