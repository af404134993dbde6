import { isDeepStrictEqual } from "node:util";
import { BODY_INPUT_KEY } from "../../http/body.js";
import { isJsonMediaType } from "../../http/media-types.js";
import { isEmpty, omitIfEmpty, omitUndefined } from "../../json/values.js";
import type { Input } from "../../model/catalog.js";
import type { HttpBody } from "../../model/request-format.js";
import type { Schema } from "../../model/schema.js";
import { isUntyped } from "../../schema/untyped-schema.js";
import { hasPositionalEncoding, readFormContent, readPositionalContent } from "./encodings.js";
import { findArrayExample } from "./examples.js";
import {
  type BodyOption,
  FORM_MEDIA_TYPE,
  getBaseMediaType,
  getBodyFormat,
  isJsonPatch,
  MULTIPART_MEDIA_TYPE,
  selectBodyOption,
} from "./media-types.js";
import type { SpecNode } from "./node.js";
import { readEncoding } from "./parameter-styles.js";
import { type DeclaredParameter, readParameterSchema } from "./parameters.js";
import { BROKEN_REFERENCE, type SchemaReader } from "./schemas.js";

export interface RequestBody {
  input: Input;
  body: HttpBody;
}

const JSON_MEDIA_TYPE = "application/json";
const MAX_DESCRIBED_TYPES = 6;

/** One JSON Patch operation, as defined in RFC 6902. */
const JSON_PATCH_OPERATION_SCHEMA: Schema = {
  type: "object",
  properties: {
    op: { type: "string", enum: ["add", "remove", "replace", "move", "copy", "test"] },
    path: { type: "string", description: "A JSON Pointer." },
    from: { type: "string" },
    value: {},
  },
  required: ["op", "path"],
};

/** Reads an OpenAPI 3 `requestBody`. */
export function readRequestBody(entry: SpecNode, schemaReader: SchemaReader): RequestBody | undefined {
  const node = entry.tryResolve(BROKEN_REFERENCE);
  if (!node) return createRequestBody({ format: "json", mediaType: JSON_MEDIA_TYPE, schema: {} }, false);
  const contents = node.get("content").getMembers();
  if (contents.length === 0) return undefined;
  const resolveMediaNode = (content: SpecNode): SpecNode => content.tryResolve(BROKEN_REFERENCE) ?? content;
  const jsonContent = contents.find(({ key }) => isJsonMediaType(key));
  const options = contents.flatMap((content) => {
    const mediaNode = resolveMediaNode(content);
    const option = readBodyOption(mediaNode, content.key.includes("/") ? content.key : JSON_MEDIA_TYPE, schemaReader);
    // If the JSON body uses the same schema, an untyped field is an arbitrary JSON value, not a file.
    if (
      option?.hasFiles &&
      jsonContent &&
      isDeepStrictEqual(resolveMediaNode(jsonContent).get("schema").value, mediaNode.get("schema").value)
    )
      option.hasFiles = hasFiles(readContentSchema(mediaNode, schemaReader), schemaReader);
    return option ?? [];
  });
  const mediaTypes = contents.map(({ key }) => key);
  return selectRequestBody(options, mediaTypes, node);
}

/** Reads Swagger 2.0 `in: body` and `in: formData` parameters. */
export function readBodyParameters(
  declaredParameters: DeclaredParameter[],
  consumedMediaTypes: string[],
  schemaReader: SchemaReader,
): RequestBody | undefined {
  const bodyParameter = declaredParameters.find((parameter) => parameter.location === "body");
  if (bodyParameter) {
    const mediaTypes = consumedMediaTypes.length > 0 ? consumedMediaTypes : [JSON_MEDIA_TYPE];
    const options = mediaTypes.flatMap(
      (mediaType) => readBodyOption(bodyParameter.node, mediaType, schemaReader) ?? [],
    );
    return selectRequestBody(options, mediaTypes, bodyParameter.node);
  }
  if (declaredParameters.length === 0) return undefined;
  const requiredNames = declaredParameters.filter(({ node }) => node.getBoolean("required")).map(({ name }) => name);
  const properties = Object.fromEntries(
    declaredParameters.map((field) => [field.name, readParameterSchema(field, schemaReader)]),
  );
  const schema: Schema = omitUndefined({ type: "object", properties, required: omitIfEmpty(requiredNames) });
  const isConsumed = (type: string): boolean =>
    consumedMediaTypes.some((candidate) => getBaseMediaType(candidate) === type);
  const mediaType =
    hasFiles(schema, schemaReader) || (isConsumed(MULTIPART_MEDIA_TYPE) && !isConsumed(FORM_MEDIA_TYPE))
      ? MULTIPART_MEDIA_TYPE
      : FORM_MEDIA_TYPE;
  const encodingEntries = declaredParameters.map(({ name, node }) => [name, readEncoding(node, "query")] as const);
  const encodings = omitIfEmpty(Object.fromEntries(encodingEntries.filter(([, encoding]) => !isEmpty(encoding))));
  const format = mediaType === FORM_MEDIA_TYPE ? "form" : "multipart";
  return createRequestBody({ format, mediaType, schema, encodings }, requiredNames.length > 0);
}

function readBodyOption(mediaNode: SpecNode, mediaType: string, schemaReader: SchemaReader): BodyOption | undefined {
  const schema = readContentSchema(mediaNode, schemaReader);
  const expandedSchema = schemaReader.expandReference(schema);
  const type = getBaseMediaType(mediaType);
  const isPositional =
    hasPositionalEncoding(mediaNode) || (type !== MULTIPART_MEDIA_TYPE && expandedSchema.type === "array");
  if (/^multipart\/[^*]+$/.test(type) && isPositional && !/[^ -~]/.test(mediaType))
    return {
      format: "multipart",
      mediaType,
      ...readPositionalContent(mediaNode, mediaNode.get("schema"), schemaReader),
    };
  const format = getBodyFormat(mediaType, expandedSchema);
  if (format === "multipart" && (expandedSchema.type === "string" || expandedSchema.type === "array"))
    return { format, mediaType, schema: wrapInFilePart(expandedSchema.type, schema), isInferred: true };
  if (format === "multipart" || format === "form") {
    const content = readFormContent(mediaNode, mediaType, schema, schemaReader);
    return { format, mediaType, ...content, hasFiles: hasFiles(content.schema, schemaReader) };
  }
  if (!format) return undefined;
  return { format, mediaType, schema: isJsonPatch(type) ? convertToJsonPatchSchema(schema, expandedSchema) : schema };
}

/** Returns the schema of the complete content. For a sequential media type, it is an array of `itemSchema`. */
function readContentSchema(mediaNode: SpecNode, schemaReader: SchemaReader): Schema {
  const schema = schemaReader.readRequestSchema(mediaNode.get("schema"));
  if (mediaNode.get("itemSchema").exists)
    return {
      ...schemaReader.expandReference(schema),
      type: "array",
      items: schemaReader.readRequestSchema(mediaNode.get("itemSchema")),
    };
  const example = schema.type === "array" && isUntyped(schema.items ?? {}) ? findArrayExample(mediaNode) : undefined;
  return example ? { examples: [example], ...schema } : schema;
}

/** A multipart schema that is only a file or a file array has no part name. Servers conventionally expect `file`. */
function wrapInFilePart(type: "string" | "array", { description }: Schema): Schema {
  const binarySchema: Schema = { type: "string", format: "binary" };
  const fileSchema: Schema = omitUndefined({
    ...(type === "array" ? { type, items: binarySchema } : binarySchema),
    description,
  });
  return { type: "object", properties: { file: fileSchema }, required: ["file"] };
}

/** A JSON Patch is an array, although specs often describe it as a free-form object or a single operation. */
function convertToJsonPatchSchema(schema: Schema, expandedSchema: Schema): Schema {
  const { type = "object", anyOf, properties = {}, description } = expandedSchema;
  const isOperation = "op" in properties && "path" in properties;
  if (type !== "object" || anyOf || !(isOperation || isEmpty(properties))) return schema;
  return omitUndefined({ type: "array", items: isOperation ? schema : JSON_PATCH_OPERATION_SCHEMA, description });
}

function selectRequestBody(options: BodyOption[], mediaTypes: string[], node: SpecNode): RequestBody {
  const option = selectBodyOption(options);
  if (!option) throw node.createError(`Unsupported request body media type: ${mediaTypes.join(", ")}.`);
  const schema = omitUndefined({
    ...option.schema,
    description: option.schema.description ?? node.getString("description"),
  });
  return createRequestBody({ ...option, schema }, node.getBoolean("required") === true);
}

function createRequestBody(option: BodyOption, isRequired: boolean): RequestBody {
  const { format, encodings, isPositional } = option;
  const mediaType = format === "json" && option.mediaType.includes("*") ? JSON_MEDIA_TYPE : option.mediaType;
  return {
    input: {
      key: BODY_INPUT_KEY,
      name: BODY_INPUT_KEY,
      role: "payload",
      required: isRequired,
      schema: getPayloadSchema(option),
    },
    body: omitUndefined({ format, mediaType, encodings, isPositional }),
  };
}

function getPayloadSchema({ format, schema, mediaType }: BodyOption): Schema {
  const { description } = schema;
  if (format === "text") return { type: "string", description: `Sent as ${mediaType}. ${description ?? ""}`.trim() };
  if (format !== "binary") return isUntyped(schema) && format !== "json" ? { ...schema, type: "object" } : schema;
  const [defaultMediaType, ...otherMediaTypes] = mediaType.split(", ");
  const alternativesText = otherMediaTypes.length < MAX_DESCRIBED_TYPES ? ` (or ${otherMediaTypes.join(", ")})` : "";
  const hint =
    otherMediaTypes.length > 0 && !defaultMediaType?.includes("*")
      ? `The default media_type is ${defaultMediaType}${alternativesText}.`
      : "";
  return omitUndefined({
    type: "string",
    format: "binary",
    description: omitIfEmpty(`${hint} ${description ?? ""}`.trim()),
  });
}

function hasFiles(schema: Schema, schemaReader: SchemaReader): boolean {
  return Object.values(schemaReader.expandReference(schema).properties ?? {}).some((property) => {
    const field = schemaReader.expandReference(property);
    return field.format === "binary" || schemaReader.expandReference(field.items ?? {}).format === "binary";
  });
}
