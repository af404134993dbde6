import type { CodeBlockWriter } from "ts-morph";
import { memoize } from "../cache/memoize.js";
import { formatPropertyName, stringifySafeJson } from "./escape.js";

/** The maximum length of an indented key and its value's JSON, which is about as long as the value on one line. */
const MAX_INLINE_LENGTH = 112;

/** As literal keys, `__proto__` would set the prototype and `constructor` would get the inherited type. */
const formatKeyPrefix = memoize(
  (key) => `${key in Object.prototype ? `["${key}" as string]` : formatPropertyName(key)}: `,
);

/** A trusted expression that `writeLiteral` writes verbatim. */
export class RawCode {
  constructor(readonly text: string) {}
}

/** Writes `value` as an expression. `Writers` has no arrays, trailing commas or line width. */
export function writeLiteral(writer: CodeBlockWriter, value: unknown, prefixLength: number): void {
  const maxLength = MAX_INLINE_LENGTH - writer.getIndentationLevel() * 2 - prefixLength;
  if (!isContainer(value) || JSON.stringify(value).length <= Math.max(maxLength, "{}".length)) {
    writer.write(formatInline(value));
    return;
  }
  writer.write(Array.isArray(value) ? "[" : "{").indent(() => {
    visitMembers(value, (prefix, member) => {
      writeLiteral(writer.write(prefix), member, prefix.length);
      writer.write(",").newLine();
    });
  });
  writer.write(Array.isArray(value) ? "]" : "}");
}

function formatInline(value: unknown): string {
  if (value instanceof RawCode) return value.text;
  if (!isContainer(value)) return typeof value === "string" ? stringifySafeJson(value) : String(value);
  let text = "";
  visitMembers(value, (prefix, member) => {
    text += `${text && ", "}${prefix}${formatInline(member)}`;
  });
  if (Array.isArray(value)) return `[${text}]`;
  return text ? `{ ${text} }` : "{}";
}

function visitMembers(container: object, visitMember: (keyPrefix: string, member: unknown) => void): void {
  if (Array.isArray(container)) for (const item of container) visitMember("", item);
  else
    for (const [key, member] of Object.entries(container))
      if (member !== undefined) visitMember(formatKeyPrefix(key), member);
}

function isContainer(value: unknown): value is object {
  return typeof value === "object" && value !== null && !(value instanceof RawCode);
}
