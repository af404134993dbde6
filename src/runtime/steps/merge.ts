import { BODY_INPUT_KEY } from "../../http/body.js";
import { isRecord } from "../../json/lossless.js";
import {
  copyWithValueAtPath,
  deduplicate,
  getOwnProperty,
  getValueAtPath,
  isEmpty,
  isJsonObject,
  type Json,
  type JsonObject,
  mapValues,
} from "../../json/values.js";
import type { Definitions, Schema } from "../../model/schema.js";
import type { Merge } from "../../model/tool.js";
import { findIfMatchInput } from "../../plan/operations.js";
import { getObjectSchema, getSchemaVariants } from "../../schema/variants.js";
import { findSchemaAtPath } from "../arguments/validate.js";
import { FileArgument, type OperationCall, type OperationInputs, type OperationResponse } from "../backend.js";
import { ToolError } from "../errors.js";
import { type RedactionOptions, redactFields } from "../results/redact.js";
import { restoreHiddenMembers } from "../results/restore-hidden.js";
import { hasPlaceholder } from "./placeholders.js";
import { findRecord, selectWritableFields } from "./stored-record.js";

export const PARTIAL_UPDATE_HINT = "If the API preserves omitted fields, set `update: partial` in mcpgen.yaml.";

interface MergeContext {
  definitions: Definitions;
  redactionOptions: RedactionOptions;
  /** Sends the operation that reads the stored record. */
  fetchRecord(inputs: OperationInputs): Promise<OperationResponse>;
}

/** Merges the stored record into the body of `call`, so the write changes only the fields that the caller provided. */
export async function mergeRecord(call: OperationCall, merge: Merge, context: MergeContext): Promise<OperationCall> {
  const { definitions, redactionOptions } = context;
  const path = [BODY_INPUT_KEY, ...(merge.path ?? [])];
  const inputBody = getValueAtPath(call.inputs as JsonObject, path) ?? {};
  const canHideMembers = (value: Json): boolean =>
    (typeof value === "object" && value !== null) || hasPlaceholder(value);
  if (!isJsonObject(inputBody) || (merge.keeps === "nested" && !Object.values(inputBody).some(canHideMembers)))
    return call;
  const response = await readRecord(call, merge, context);
  const schema = findSchemaAtPath(call.operation.input, path, definitions) ?? {};
  const objectSchema = getObjectSchema(schema, definitions);
  const storedRecord = response && findRecord(response, merge, Object.keys(objectSchema?.properties ?? inputBody));
  if (response && !storedRecord && merge.keeps === "all")
    throw new ToolError(
      `Nothing was written: ${merge.operation} did not return the stored record required for the merge.`,
    );
  const unwritablePaths: string[] = [];
  const record = storedRecord
    ? selectWritableFields(storedRecord, schema, { definitions, merge, unwritablePaths })
    : {};
  const redactedRecord = redactFields(record, redactionOptions, new Set());
  let body = restoreHiddenMembers(inputBody, record, redactedRecord) as JsonObject;
  if (merge.keeps === "nested") body = mapValues(inputBody, (_, key) => body[key] as Json);
  if (merge.keeps === "all") {
    body = mergeObjects(record, body, schema, definitions);
    assertComplete(body, inputBody, unwritablePaths, objectSchema?.required, storedRecord !== undefined);
  }
  const ifMatch = response && getIfMatch(response, call);
  return { ...call, inputs: copyWithValueAtPath(call.inputs, path, body), ifMatch };
}

function getIfMatch({ headers = {} }: OperationResponse, { operation }: OperationCall): string | undefined {
  const { etag } = headers;
  // If-Match uses strong comparison, so send a weak ETag only if the operation declares an If-Match parameter.
  if (typeof etag !== "string" || (etag.startsWith("W/") && findIfMatchInput(operation) === undefined))
    return undefined;
  // Some servers append the content encoding to the ETag but compare without the suffix.
  return etag.replace(/-(gzip|br)"$/, '"');
}

async function readRecord(
  call: OperationCall,
  merge: Merge,
  context: MergeContext,
): Promise<OperationResponse | undefined> {
  try {
    return await context.fetchRecord(mapValues(merge.input, (path) => getValueAtPath(call.inputs as JsonObject, path)));
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    const { status } = error.details;
    // A PUT to the record's path may create it. A caller without read access has no redacted values to restore.
    const canCreate = Object.values(merge.input).every(([key]) => key !== BODY_INPUT_KEY);
    if (merge.keeps === "all" ? status === 404 && canCreate : [403, 404, 405].includes(status as number)) return;
    throw new ToolError(
      `Nothing was written: ${merge.operation} failed to read the stored record. ${error.message}`,
      error.details,
    );
  }
}

/** Follows JSON Merge Patch, except that null is kept in a nullable field and an empty object clears a map. */
function mergeObjects(record: JsonObject, input: JsonObject, schema: Schema, definitions: Definitions): JsonObject {
  const { properties } = getObjectSchema(schema, definitions) ?? {};
  const members = new Map(Object.entries(record));
  for (const [key, value] of Object.entries(input)) {
    const [fieldSchema, storedValue] = [getOwnProperty(properties, key), members.get(key)];
    const variants = getSchemaVariants(fieldSchema ?? { type: "object" }, definitions);
    // Merging two variants of a union would produce an invalid value.
    const isUnion = variants.filter(({ type }) => type === "object").length > 1;
    const shouldMerge = isRecord(value) && !isEmpty(value) && !isUnion && !(value instanceof FileArgument);
    const isNullable = variants.some(({ type = "null" }) => type === "null");
    if (value === null && !isNullable) members.delete(key);
    else if (shouldMerge && isRecord(storedValue))
      members.set(key, mergeObjects(storedValue, value, fieldSchema ?? {}, definitions));
    else members.set(key, value);
  }
  return Object.fromEntries(members);
}

function assertComplete(
  body: JsonObject,
  inputBody: JsonObject,
  unwritablePaths: string[],
  requiredFields: string[] = [],
  hasStoredRecord = false,
): void {
  const isProvided = (path: string): boolean => {
    const keys = path.split(".");
    return keys.some((_, index) => {
      const value = getValueAtPath(inputBody, keys.slice(0, index + 1));
      return value !== undefined && (index === keys.length - 1 || !isRecord(value));
    });
  };
  const missingFields = deduplicate([
    ...unwritablePaths.filter((path) => !isProvided(path)),
    ...requiredFields.filter((key) => !(key in body)),
  ]);
  if (missingFields.length === 0) return;
  const cause = hasStoredRecord
    ? "The API replaces the entire record and does not return the inputs listed in fields in a writable format"
    : "The record was not found, and creating it requires the inputs listed in fields";
  throw new ToolError(`Nothing was written. ${cause}. Retry with those inputs. ${PARTIAL_UPDATE_HINT}`, {
    fields: missingFields,
  });
}
