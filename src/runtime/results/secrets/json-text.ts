import { detectIndent, tryParseJson } from "../../../json/text.js";
import type { Json } from "../../../json/values.js";

/** Matches a line that ends in a JSON object or array, as in NDJSON, an event stream or a log. */
const JSON_LINE_PATTERN = /^(?<prefix>[^\n{["]{0,200})(?<json>[{[].*[}\]])[ \t]*$/gm;

/** Serializes `rewrittenValue` with the indentation and number literals of `text`, which parses to `originalValue`. */
function serializeWithSourceFormat(text: string, originalValue: Json, rewrittenValue: Json): string {
  if (originalValue === rewrittenValue) return text;
  const losslessValue = JSON.parse(text, (_, value, context?: { source?: string }) =>
    typeof value === "number" && context?.source ? createRawJson(context.source) : value,
  );
  const mergeChanges = (losslessNode: unknown, originalNode: Json | undefined, rewrittenNode: Json): unknown => {
    if (originalNode === rewrittenNode) return losslessNode;
    if (typeof rewrittenNode !== "object" || rewrittenNode === null) return rewrittenNode;
    if (typeof originalNode !== "object" || originalNode === null) return rewrittenNode;
    const mergeMember = (key: string, member: Json): unknown =>
      mergeChanges(Reflect.get(losslessNode as object, key), Reflect.get(originalNode, key), member);
    return Array.isArray(rewrittenNode)
      ? rewrittenNode.map((element, index) => mergeMember(String(index), element))
      : Object.fromEntries(Object.entries(rewrittenNode).map(([key, member]) => [key, mergeMember(key, member)]));
  };
  const mergedValue = mergeChanges(losslessValue, originalValue, rewrittenValue);
  return JSON.stringify(mergedValue, null, detectIndent(text)) + text.slice(text.trimEnd().length);
}

const createRawJson = (JSON as unknown as { rawJSON(text: string): unknown }).rawJSON;
/** A failed parse is slow. After this many failures, only `rewriteText` processes the remaining lines. */
const MAX_FAILED_PARSES = 100;

/** Applies `rewriteJson` to `text` if it is JSON. Otherwise applies it to each JSON line, then calls `rewriteText`. */
export function rewriteJsonInText(
  text: string,
  rewriteJson: (value: Json) => Json,
  rewriteText: (text: string) => string,
): string {
  const rewriteDocument = (json: string): string | undefined => {
    const value = tryParseJson(json);
    if (value === undefined) return undefined;
    const rewrittenValue = rewriteJson(value);
    try {
      return serializeWithSourceFormat(json, value, rewrittenValue);
    } catch {
      // `JSON.parse` with a reviver overflows the stack on deep nesting. `rewrittenValue` is already depth-limited.
      return JSON.stringify(rewrittenValue);
    }
  };
  const rewrittenDocument = /^\s*[[{]/.test(text) ? rewriteDocument(text) : undefined;
  if (rewrittenDocument !== undefined) return rewrittenDocument;
  let failureCount = 0;
  const rewrittenLines = text.replace(JSON_LINE_PATTERN, (line, prefix: string, json: string) => {
    const rewrittenJson = failureCount < MAX_FAILED_PARSES && json.includes('":') ? rewriteDocument(json) : json;
    if (rewrittenJson === undefined) failureCount++;
    return rewrittenJson === undefined || rewrittenJson === json ? line : prefix + rewrittenJson;
  });
  return rewriteText(rewrittenLines);
}
