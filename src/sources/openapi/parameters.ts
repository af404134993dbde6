import { LIMITS } from "../../errors/limits.js";
import { BODY_INPUT_KEY } from "../../http/body.js";
import { isHeaderName } from "../../http/headers.js";
import { omitUndefined } from "../../json/values.js";
import type { Input } from "../../model/catalog.js";
import type { HttpParameter } from "../../model/request-format.js";
import type { Schema } from "../../model/schema.js";
import { readFormContent } from "./encodings.js";
import { FORM_MEDIA_TYPE, getBaseMediaType } from "./media-types.js";
import type { SpecNode } from "./node.js";
import { isParameterLocation, readEncoding } from "./parameter-styles.js";
import type { SchemaReader } from "./schemas.js";

export interface DeclaredParameter {
  name: string;
  location: string;
  node: SpecNode;
  /** A description next to a `$ref` overrides that of the target. */
  description?: string;
}

/**
 * OpenAPI requires ignoring `Accept` and `Content-Type`. The other headers would let an argument redirect the request
 * or change its method.
 */
const RESERVED_HEADER_PATTERN =
  /^(accept|content-type|accept-encoding|content-length|transfer-encoding|connection|upgrade|expect|host|x-forwarded-host|x-(original|rewrite)-ur[li]|x-(http-)?method(-override)?)$/i;

/** Merges the parameters of `pathItem` and `operation`. An operation parameter overrides a path item parameter. */
export function collectDeclaredParameters(pathItem: SpecNode, operation: SpecNode): DeclaredParameter[] {
  const parametersByKey = new Map<string, DeclaredParameter>();
  for (const entry of [...pathItem.get("parameters").getItems(), ...operation.get("parameters").getItems()]) {
    if (!entry.exists) continue;
    const node = entry.tryResolve({ remedy: "The parameter is omitted until the $ref is fixed." });
    if (!node) continue;
    const location = node.getString("in")?.toLowerCase();
    const name = node.getString("name") ?? (location === "body" ? BODY_INPUT_KEY : undefined);
    const cause = name && location ? findParameterError(name, location) : 'The parameter is missing "name" or "in"';
    if (!name || !location || cause) {
      if (node.getBoolean("required")) throw node.createError(`${cause}.`);
      node.reportDiagnostic(`${cause}. The parameter is ignored.`);
      continue;
    }
    const normalizedName = location === "body" ? "" : location === "header" ? name.toLowerCase() : name;
    const description = entry.getString("description") ?? node.getString("description");
    parametersByKey.set(`${location} ${normalizedName}`, { name, location, node, description });
  }
  if (parametersByKey.size > LIMITS.parameters)
    throw operation.createError(
      `The operation exceeds the limit of ${LIMITS.parameters.toLocaleString("en")} parameters.`,
    );
  return [...parametersByKey.values()];
}

function findParameterError(name: string, location: string): string | undefined {
  if (!isParameterLocation(location) && location !== "body" && location !== "formdata")
    return `Invalid parameter location "${location}"`;
  return location === "header" && !isHeaderName(name) ? `Invalid header name "${name}"` : undefined;
}

export function isReservedHeader(parameter: DeclaredParameter): boolean {
  return (
    parameter.location === "header" && RESERVED_HEADER_PATTERN.test(parameter.name) && !isGetMethodOverride(parameter)
  );
}

/** A query that exceeds the URL length limit may have to be sent as a POST with a method override of GET. */
function isGetMethodOverride({ name, node }: DeclaredParameter): boolean {
  const schema = node.get("schema").exists ? node.get("schema") : node;
  const value = schema.getString("default") ?? schema.getStrings("enum").join();
  return (
    /method/i.test(name) &&
    RESERVED_HEADER_PATTERN.test(name) &&
    node.getBoolean("required") === true &&
    value === "GET"
  );
}

export function readParameters(
  declaredParameters: DeclaredParameter[],
  schemaReader: SchemaReader,
): { inputs: Input[]; parameters: Record<string, HttpParameter> } {
  const inputs: Input[] = [];
  const parameters = new Map<string, HttpParameter>();
  for (const parameter of declaredParameters) {
    const { name, node } = parameter;
    const location = parameter.location as HttpParameter["in"];
    const key = parameters.has(name) || name === BODY_INPUT_KEY || name === "__proto__" ? `${location}_${name}` : name;
    const [content] = node.get("content").getMembers();
    const encoding = content ? { mediaType: content.key } : readEncoding(node, location);
    // `{.format}` is RFC 6570 label expansion, which prefixes the value with a dot.
    if (location === "path" && name.startsWith(".")) Object.assign(encoding, { style: "label" });
    const schema = restrictParameterSchema(parameter, readParameterSchema(parameter, schemaReader));
    const isForm = content && location === "querystring" && getBaseMediaType(content.key) === FORM_MEDIA_TYPE;
    const formContent = isForm
      ? readFormContent(content.tryResolve() ?? content, FORM_MEDIA_TYPE, schema, schemaReader)
      : { schema };
    const wireName = key === name ? undefined : name;
    parameters.set(key, omitUndefined({ in: location, name: wireName, ...encoding, encodings: formContent.encodings }));
    inputs.push({
      key,
      name,
      role: location === "path" ? "identifier" : "option",
      required: location === "path" || node.getBoolean("required") === true,
      schema: formContent.schema,
    });
  }
  return { inputs, parameters: Object.fromEntries(parameters) };
}

function restrictParameterSchema(parameter: DeclaredParameter, schema: Schema): Schema {
  if (parameter.location === "header" && isGetMethodOverride(parameter)) return { type: "string", enum: ["GET"] };
  // An empty path segment would match a different route.
  const enumValues = parameter.location === "path" ? schema.enum?.filter((value) => value !== "") : undefined;
  return enumValues?.length ? { ...schema, enum: enumValues } : schema;
}

export function readParameterSchema({ node, description }: DeclaredParameter, schemaReader: SchemaReader): Schema {
  const schemaParent = node.get("content").getMembers()[0]?.tryResolve() ?? node;
  // Swagger 2.0 declares schema keywords directly on the parameter.
  const schema = schemaReader.readRequestSchema(
    schemaParent.get("schema").exists ? schemaParent.get("schema") : schemaParent,
  );
  const example = node.getString("example") ?? node.getString("x-example");
  const deprecated = node.getBoolean("deprecated") || undefined;
  return { ...schema, ...omitUndefined({ description, deprecated, examples: example ? [example] : undefined }) };
}
