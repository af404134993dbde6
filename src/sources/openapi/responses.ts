import { isJsonMediaType, isStreamMediaType, isTextMediaType } from "../../http/media-types.js";
import { deduplicate, omitIfEmpty, omitUndefined } from "../../json/values.js";
import { ERROR_RESPONSE_TEXT_PATTERN } from "../../language/output-names.js";
import type { Output } from "../../model/catalog.js";
import type { Schema } from "../../model/schema.js";
import type { SpecNode } from "./node.js";
import type { SchemaReader } from "./schemas.js";

/** Returns the output of a successful call, and the `Accept` header value that requests it. */
export function readOutput(
  responses: SpecNode,
  producedMediaTypes: string[],
  schemaReader: SchemaReader,
): { output: Output; accept?: string } {
  const successEntries = responses.getMembers().filter(({ key }) => key.startsWith("2"));
  const statusCodes = successEntries.map(({ key }) => key);
  const successResponses = successEntries.map((entry) => entry.resolve());
  const headerNodes = successResponses.flatMap((response) => response.get("headers").getMembers());
  const headers = omitIfEmpty(deduplicate(headerNodes.map(({ key }) => key.toLowerCase())).sort());
  const outcome = statusCodes.includes("202") ? "accepted" : statusCodes.includes("201") ? "created" : undefined;
  const createOutput = (kind: Output["kind"], schema?: Schema): Output =>
    omitUndefined({ kind, schema, outcome, headers });

  const candidates = successResponses.length > 0 ? successResponses : [responses.get("default").resolve()];
  const response = candidates.find((node) => node.get("schema").exists || node.get("content").getMembers().length > 0);
  const contents = response?.get("content").getMembers() ?? [];
  const mediaTypes = (contents.length > 0 ? contents.map((content) => content.key) : producedMediaTypes).filter(
    (type) => /^[ -~]+\/[ -~]+$/.test(type),
  );
  const jsonMediaType =
    mediaTypes.find((type) => /^application\/json\s*(;|$)/.test(type)) ?? mediaTypes.find(isJsonMediaType);
  const accept = jsonMediaType ?? (mediaTypes.join(", ") || undefined);
  const canReturnJson = jsonMediaType !== undefined || mediaTypes.length === 0 || mediaTypes.includes("*/*");
  const streamType = canReturnJson ? undefined : mediaTypes.find(isStreamMediaType);
  if (streamType !== undefined) {
    const itemSchema = response?.get("content").get(streamType).resolve().get("itemSchema");
    // The runtime parses JSON event data, whereas an event schema declares `data` as a string.
    const items = itemSchema?.exists && !streamType.startsWith("text/") ? schemaReader.readPlainSchema(itemSchema) : {};
    return { output: createOutput("stream", { type: "array", items }), accept };
  }
  const rawKind = mediaTypes.every(isTextMediaType) ? "text" : "binary";
  if (!response) {
    const kind = statusCodes.join() === "204" ? "none" : canReturnJson ? "unknown" : rawKind;
    return { output: createOutput(kind), accept };
  }
  const schemaParent =
    (contents.find((content) => content.key === jsonMediaType) ?? contents[0])?.resolve() ?? response;
  const schema = schemaReader.readPlainSchema(schemaParent.get("schema"));
  const isFile = schemaReader.expandReference(schema).format === "binary";
  if (!canReturnJson) return { output: createOutput(rawKind), accept };
  if (isFile) return { output: createOutput("binary"), accept: jsonMediaType ? "*/*" : accept };
  // If `default` is the only response, it often describes an error, so its schema would be misleading.
  const isErrorSchema =
    successResponses.length === 0 &&
    ERROR_RESPONSE_TEXT_PATTERN.test(`${response.getString("description")} ${schema.$ref}`);
  return { output: isErrorSchema ? createOutput("unknown") : createOutput("json", schema), accept };
}
