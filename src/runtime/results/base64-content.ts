import { isUtf8 } from "node:buffer";
import { isJsonObject, type Json } from "../../json/values.js";

/** Returns the key and decoded text of the base64 content in `value`, if it is UTF-8. Models cannot read base64. */
export function decodeBase64Content(value: Json): { key: string; text: string } | undefined {
  if (!isJsonObject(value) || "content_text" in value) return undefined;
  const key = value.encoding === "base64" ? "content" : "content_base64";
  const content = value[key];
  const bytes = typeof content === "string" && content !== "" ? Buffer.from(content, "base64") : undefined;
  return bytes && isUtf8(bytes) && !bytes.includes(0) ? { key, text: bytes.toString() } : undefined;
}
