import { REMAINING_PARTS_FIELD } from "../../http/body.js";
import { isHeaderName } from "../../http/headers.js";
import { isJsonMediaType, isTextMediaType } from "../../http/media-types.js";
import { getOwnProperty, isEmpty, mapValues, omitIfEmpty, omitUndefined } from "../../json/values.js";
import type { Encoding, FieldEncoding } from "../../model/request-format.js";
import type { Schema } from "../../model/schema.js";
import { isUntyped } from "../../schema/untyped-schema.js";
import { FORM_MEDIA_TYPE, getBaseMediaType } from "./media-types.js";
import type { SpecNode } from "./node.js";
import { readEncoding } from "./parameter-styles.js";
import type { SchemaReader } from "./schemas.js";

/** Form or multipart content: the input schema, and the serialization of each field. */
export interface FormContent extends Pick<FieldEncoding, "encodings" | "isPositional"> {
  schema: Schema;
}

interface FormField {
  schema: Schema;
  encoding: FieldEncoding;
}

interface FieldContext {
  schemaReader: SchemaReader;
  isMultipart: boolean;
  depth: number;
}

const MAX_NESTING_DEPTH = 4;

/** Applies the Encoding Objects of `mediaNode`: a Media Type Object or, for nested content, an Encoding Object. */
export function readFormContent(
  mediaNode: SpecNode,
  mediaType: string,
  schema: Schema,
  schemaReader: SchemaReader,
  depth = 0,
): FormContent {
  const isMultipart = getBaseMediaType(mediaType).startsWith("multipart/");
  const encodings = new Map<string, FieldEncoding>();
  const applyEncodings = (originalSchema: Schema, unionDepth: number): Schema => {
    const objectSchema = schemaReader.expandReference(originalSchema);
    const properties = mapValues(objectSchema.properties ?? {}, (property, name) => {
      const node = mediaNode.get("encoding").get(name);
      const propertyNode = mediaNode.get("schema").get("properties").get(name);
      const field = readFormField(node, property, propertyNode, { schemaReader, isMultipart, depth });
      const hasFormDefault = !isMultipart && !node.exists && !mediaNode.isVersionAtLeast("3.0.4");
      const isExploded = hasFormDefault && canExplodeField(name, objectSchema, schemaReader);
      const encoding: FieldEncoding = isExploded ? { style: "form" } : field.encoding;
      if (!isEmpty(encoding)) encodings.set(name, encoding);
      return field.schema;
    });
    const branches =
      unionDepth < MAX_NESTING_DEPTH
        ? objectSchema.anyOf?.map((branch) => applyEncodings(branch, unionDepth + 1))
        : objectSchema.anyOf;
    const isChanged =
      Object.entries(properties).some(
        ([name, property]) => property !== getOwnProperty(objectSchema.properties, name),
      ) || branches?.some((branch, index) => branch !== objectSchema.anyOf?.[index]);
    return isChanged
      ? omitUndefined({ ...objectSchema, properties: omitIfEmpty(properties), anyOf: branches })
      : originalSchema;
  };
  const encodedSchema = applyEncodings(schema, 0);
  // An open object may have encodings for fields that its schema does not declare.
  for (const node of mediaNode.get("encoding").getMembers())
    if (!encodings.has(node.key)) encodings.set(node.key, readFieldEncoding(node, schemaReader));
  return { schema: encodedSchema, encodings: omitIfEmpty(Object.fromEntries(encodings)) };
}

export function hasPositionalEncoding(mediaNode: SpecNode): boolean {
  return mediaNode.get("prefixEncoding").exists || mediaNode.get("itemEncoding").exists;
}

/**
 * Reads multipart content whose parts are identified by position. Portable schemas have no tuples, so the prefix parts
 * become the fields `part_1`, `part_2` and so on, and the remaining parts become the array `parts`.
 */
export function readPositionalContent(
  mediaNode: SpecNode,
  schemaNode: SpecNode,
  schemaReader: SchemaReader,
  depth = 0,
): FormContent {
  const arraySchemaNode = schemaNode.tryResolve() ?? schemaNode;
  const prefixItems = arraySchemaNode.get("prefixItems").getItems();
  const prefixEncodings = mediaNode.get("prefixEncoding").getItems();
  const itemEncoding = mediaNode.get("itemEncoding");
  const itemNode = mediaNode.get("itemSchema").exists ? mediaNode.get("itemSchema") : arraySchemaNode.get("items");
  const readPart = (encoding: SpecNode, node: SpecNode): FormField =>
    readFieldValue(encoding, schemaReader.readRequestSchema(node), node, { schemaReader, isMultipart: true, depth });
  const fields: Record<string, FormField> = {};
  const prefixCount = Math.max(prefixItems.length, prefixEncodings.length);
  for (let index = 0; index < prefixCount; index++)
    fields[`part_${index + 1}`] = readPart(prefixEncodings[index] ?? itemEncoding, prefixItems[index] ?? itemNode);
  if (prefixCount === 0 || (itemNode.value !== false && (itemNode.exists || itemEncoding.exists))) {
    const { schema, encoding } = readPart(itemEncoding, itemNode);
    fields[REMAINING_PARTS_FIELD] = { schema: { type: "array", items: schema }, encoding };
  }
  const properties = mapValues(fields, ({ schema }) => schema);
  const objectSchema: Schema = { type: "object", properties, required: ["part_1"], additionalProperties: false };
  return {
    schema: prefixCount === 0 ? (properties[REMAINING_PARTS_FIELD] as Schema) : objectSchema,
    encodings: mapValues(fields, ({ encoding }) => encoding),
    isPositional: true,
  };
}

/** Reads a named field. The Encoding Object of an array applies to each item. */
function readFormField(node: SpecNode, schema: Schema, schemaNode: SpecNode, context: FieldContext): FormField {
  const expandedSchema = context.schemaReader.expandReference(schema);
  if (![expandedSchema.type].flat().includes("array") || hasPositionalEncoding(node))
    return readFieldValue(node, schema, schemaNode, context);
  const itemSchema = expandedSchema.items ?? {};
  const itemField = readFieldValue(node, itemSchema, schemaNode.get("items"), context);
  // Before OpenAPI 3.2 this was unspecified, and `contentType: application/json` conventionally denotes one JSON array.
  const isJsonArray = isJsonMediaType(itemField.encoding.mediaType ?? "") && !node.isVersionAtLeast("3.2");
  return {
    // Hand-written specs often omit `items` from an array of strings.
    schema:
      itemField.schema === itemSchema || (!expandedSchema.items && !node.exists)
        ? schema
        : { ...expandedSchema, items: itemField.schema },
    encoding: isJsonArray ? { ...itemField.encoding, isWholeArray: true } : itemField.encoding,
  };
}

function readFieldValue(node: SpecNode, schema: Schema, schemaNode: SpecNode, context: FieldContext): FormField {
  const { schemaReader, isMultipart, depth } = context;
  const encoding = readFieldEncoding(node, schemaReader);
  const { mediaType = "" } = encoding;
  const expandedSchema = schemaReader.expandReference(schema);
  const { description } = expandedSchema;
  const isStructured = [expandedSchema.type].flat().some((type) => type === "object" || type === "array");
  if (encoding.style || isJsonMediaType(mediaType)) return { schema, encoding };

  const baseType = getBaseMediaType(mediaType);
  const isNestedMultipart = isMultipart && baseType.startsWith("multipart/");
  if (depth < MAX_NESTING_DEPTH && isStructured && (isNestedMultipart || baseType === FORM_MEDIA_TYPE)) {
    const { schema: nestedSchema, ...nestedEncoding } =
      isNestedMultipart && expandedSchema.type === "array"
        ? readPositionalContent(node, schemaNode, schemaReader, depth + 1)
        : readFormContent(node, mediaType, schema, schemaReader, depth + 1);
    return { schema: nestedSchema, encoding: omitUndefined({ ...encoding, ...nestedEncoding }) };
  }
  const isBinaryType = mediaType !== "" && !mediaType.split(",").every((type) => isTextMediaType(type.trim()));
  const hasExampleValue = (expandedSchema.examples ?? expandedSchema.default ?? expandedSchema.enum) !== undefined;
  // Since OpenAPI 3.1, a part with an untyped schema defaults to `application/octet-stream`.
  const isFile = isBinaryType || (node.isVersionAtLeast("3.1") && !hasExampleValue && !expandedSchema.format);
  if (isMultipart && isUntyped(expandedSchema) && isFile)
    return { schema: omitUndefined({ type: "string", format: "binary", description }), encoding };
  // The runtime serializes structured values only as JSON, so the caller passes other formats as a string.
  if (isStructured && /xml|yaml|csv/i.test(mediaType) && !/json/i.test(mediaType))
    return { schema: { type: "string", description: `Sent as ${mediaType}. ${description ?? ""}`.trim() }, encoding };
  return { schema, encoding };
}

function readFieldEncoding(node: SpecNode, schemaReader: SchemaReader): FieldEncoding {
  const hasStyle = node.get("style").exists || node.get("explode").exists || node.get("allowReserved").exists;
  const mediaType = node.getString("contentType")?.replace(/[^ -~]/g, "");
  const encoding: Encoding = hasStyle ? { style: "form", ...readEncoding(node, "query") } : { mediaType };
  return omitUndefined({ ...encoding, headers: readPartHeaders(node, schemaReader) });
}

/** Returns the part headers that have a fixed value in the spec. */
function readPartHeaders(node: SpecNode, schemaReader: SchemaReader): FieldEncoding["headers"] {
  const headers = node
    .get("headers")
    .getMembers()
    .flatMap((entry) => {
      const header = entry.tryResolve();
      if (!header || !isHeaderName(entry.key) || /^content-type$/i.test(entry.key)) return [];
      const mediaNode = header.get("content").getMembers()[0] ?? header;
      const schema = schemaReader.expandReference(schemaReader.readPlainSchema(mediaNode.get("schema")));
      const isRequired = header.getBoolean("required") === true;
      const value = schema.enum?.length === 1 ? schema.enum[0] : isRequired ? schema.default : undefined;
      if (value !== undefined && /^[ -~]+$/.test(String(value))) return [[entry.key, String(value)]];
      if (isRequired)
        header.reportDiagnostic(
          `The required part header ${entry.key} has no const or default value, so it is not sent.`,
        );
      return [];
    });
  return omitIfEmpty(Object.fromEntries(headers));
}

/**
 * Up to OpenAPI 3.0.3, an object in a form defaults to `style: form`, which drops `name` and sends its members as
 * fields. The default applies only if it is lossless: all members are scalars whose names no other field uses.
 */
function canExplodeField(name: string, formSchema: Schema, { expandReference }: SchemaReader): boolean {
  const getMembers = (field: Schema = {}) => expandReference(field).properties ?? {};
  const members = getMembers(getOwnProperty(formSchema.properties, name));
  const isStructured = (member: Schema): boolean => /object|array/.test(String(expandReference(member).type));
  if (isEmpty(members) || Object.values(members).some(isStructured)) return false;
  const siblingNames = Object.entries(formSchema.properties ?? {}).flatMap(([fieldName, field]) =>
    fieldName === name ? [] : [fieldName, ...Object.keys(getMembers(field))],
  );
  return !siblingNames.some((siblingName) => Object.hasOwn(members, siblingName));
}
