import { Ajv } from "ajv";
import { OpenAPIValidator } from "openapi-backend";
import { resolveReference } from "./spec-operations.ts";

export const MOCK_CREDENTIAL = "credential-for-the-mock";

const FORM_MEDIA_TYPE_PATTERN = /^(application\/x-www-form-urlencoded|multipart\/form-data)/i;
/** OpenAPI ignores Accept, Content-Type and Authorization parameters. The other two headers are transport-level. */
const IGNORED_HEADER_PATTERN = /^(accept(-encoding)?|content-(type|length)|authorization)$/i;

/** Validates requests against a spec with openapi-backend and Ajv, which share no code with mcpgen. */
export class RequestValidator {
  #ajvInstances = new Map();

  constructor(spec) {
    this.spec = spec;
    convertToAjvSchema(spec, spec);
  }

  /** Returns the validation errors of a request. Throws if the spec's schemas cannot be compiled. */
  async validateRequest(operation, { method, url, headers, bytes }) {
    const { spec } = this;
    const [path, ...query] = url.split("?");
    const queryEntries = [...new URLSearchParams(query.join("?"))];
    const credentialNames = queryEntries.filter(([, value]) => value.includes(MOCK_CREDENTIAL)).map(([name]) => name);
    const [route, fixedQuery] = operation.route.replace(/#.*/, "").split("?");
    const mediaType = (headers["content-type"] ?? "").split(";")[0].toLowerCase();
    const { content = {}, required: isBodyRequired } = resolveReference(spec, operation.requestBody) ?? {};
    const mediaTypeObject = findMediaTypeObject(content, mediaType);
    if (bytes.length > 0 && !mediaTypeObject) return [`unsupported request media type ${mediaType}`];
    if (bytes.length === 0 && isBodyRequired && !mediaTypeObject && Object.keys(content).length > 0)
      return ["missing required request body"];

    const body =
      mediaTypeObject?.schema && (await readBody(bytes, headers["content-type"], spec, mediaTypeObject.schema));
    const operationObject = {
      operationId: "only",
      parameters: this.#collectParameters(operation, route, [
        ...credentialNames,
        ...new URLSearchParams(fixedQuery).keys(),
      ]),
      requestBody: body === undefined ? undefined : { content: { "application/json": mediaTypeObject } },
    };
    const validator = new OpenAPIValidator({
      definition: { paths: { [route.replace(/^\/?/, "/").replace(/(.)\/$/, "$1")]: { get: operationObject } } },
      lazyCompileValidators: true,
      ajvOpts: { meta: false },
      customizeAjv: (_, { coerceTypes }) => this.#getAjv(coerceTypes || FORM_MEDIA_TYPE_PATTERN.test(mediaType)),
    });
    const request = { method, path, query: groupValuesByName(queryEntries), body };
    const { errors } = validator.validateRequest(
      { ...request, headers: { ...headers, "content-type": "application/json" } },
      "only",
    );
    return (errors ?? []).map(({ instancePath, message, params }) =>
      `${instancePath} ${message} ${params.additionalProperty ?? ""}`.trim(),
    );
  }

  /**
   * openapi-backend does not resolve parameter references, or account for API keys and query strings in path templates.
   */
  #collectParameters({ inherited: pathParameters, parameters = [] }, route, impliedNames) {
    const { spec } = this;
    const impliedParameters = [
      ...impliedNames.map((name) => ({ name, in: "query" })),
      ...[...route.matchAll(/\{(.+?)\}/g)].map(([, name]) => ({ name, in: "path" })),
    ];
    const allParameters = [...impliedParameters, ...pathParameters, ...parameters].map((parameter) =>
      resolveReference(spec, parameter),
    );
    return [...new Map(allParameters.map((parameter) => [`${parameter.in} ${parameter.name}`, parameter])).values()]
      .filter((parameter) => (parameter.in === "header" ? !IGNORED_HEADER_PATTERN.test(parameter.name) : true))
      .filter((parameter) => (parameter.in === "path" ? route.includes(`{${parameter.name}}`) : true))
      .map((parameter) => ({ ...parameter, schema: resolveReference(spec, parameter.schema) ?? {} }))
      .map((parameter) =>
        !parameter.content && containsObjects(spec, parameter.schema)
          ? { name: parameter.name, in: parameter.in, schema: { additionalProperties: true } }
          : parameter,
      );
  }

  #getAjv(shouldCoerce) {
    if (!this.#ajvInstances.has(shouldCoerce)) {
      const lenientOptions = {
        strict: false,
        meta: false,
        validateSchema: false,
        validateFormats: false,
        logger: false,
      };
      const performanceOptions = { inlineRefs: false, code: { optimize: false, regExp: compileLenientRegExp } };
      const ajv = new Ajv({
        ...lenientOptions,
        ...performanceOptions,
        coerceTypes: shouldCoerce && "array",
      }).removeKeyword("id");
      // Nest the spec under `default`, so that Ajv does not scan it for anchors, which takes seconds for large specs.
      ajv.addSchema({ default: this.spec }, "spec");
      this.#ajvInstances.set(shouldCoerce, ajv);
    }
    return this.#ajvInstances.get(shouldCoerce);
  }
}

/** openapi-backend cannot deserialize objects from a query or header, so such parameters are not validated. */
function containsObjects(spec, node, depth = 0) {
  const { type, properties, items, allOf = [] } = resolveReference(spec, node) ?? {};
  if (type === "object" || properties) return true;
  return depth < 4 && [items ?? [], allOf].flat().some((subschema) => containsObjects(spec, subschema, depth + 1));
}

function findMediaTypeObject(content, mediaType) {
  const acceptedTypes = [mediaType, mediaType.replace(/\/.*/, "/*"), "application/*+json", "*/*"];
  const contentEntries = Object.entries(content).map(([type, mediaTypeObject]) => [
    type.split(";")[0].toLowerCase().trim(),
    mediaTypeObject,
  ]);
  return mediaType && acceptedTypes.map((name) => contentEntries.find(([type]) => type === name)?.[1]).find(Boolean);
}

/** Returns undefined for a body that JSON Schema cannot validate, such as binary data or XML. */
async function readBody(bytes, contentType, spec, schema) {
  const { type, format, properties = {} } = resolveReference(spec, schema) ?? {};
  if (/^[^;]*[/+]json/i.test(contentType)) return format === "binary" ? undefined : JSON.stringify(JSON.parse(bytes));
  if (!FORM_MEDIA_TYPE_PATTERN.test(contentType) || type === "string" || type === "array") return undefined;
  const formData = await new Response(bytes, { headers: { "content-type": contentType } }).formData();
  const fields = await Promise.all(
    [...formData].map(async ([name, formValue]) => [name, (await formValue.text?.()) ?? formValue]),
  );
  const isStructured = (name) => resolveReference(spec, properties[name])?.type !== "string";
  return groupValuesByName(
    fields.map(([name, text]) => [name, /^[[{]/.test(text) && isStructured(name) ? JSON.parse(text) : text]),
  );
}

function groupValuesByName(pairs) {
  const values = {};
  for (const [name, value] of pairs) values[name] = Object.hasOwn(values, name) ? [values[name], value].flat() : value;
  return values;
}

/** A pattern that is not valid in JavaScript matches any string. */
function compileLenientRegExp(pattern) {
  const flags = /^\/.*\/[a-z]*$/.test(pattern) ? [] : /\\[pAZ]/.test(pattern) ? ["u"] : ["u", ""];
  for (const flag of flags) {
    try {
      return new RegExp(pattern, flag);
    } catch {}
  }
  return /(?:)/;
}

/** Converts OpenAPI's JSON Schema dialect to Ajv's, in place. */
function convertToAjvSchema(node, spec) {
  if (typeof node !== "object" || node === null) return;
  for (const child of Object.values(node)) convertToAjvSchema(child, spec);
  if (typeof node.$ref === "string") node.$ref = node.$ref.replace(/^#/, "spec#/default");
  if (typeof node.nullable === "boolean" && !node.type) delete node.nullable;
  if (node.pattern === null) delete node.pattern;
  if (typeof node.$id === "string") delete node.$id;
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ])
    if (typeof node[flag] === "boolean") node[flag] = node[flag] ? node[bound] : undefined;
  // A required read-only field is required only in responses.
  if (Array.isArray(node.required))
    node.required = node.required.filter((name) => !isReadOnly(node, name, spec, new Set()));
}

function isReadOnly(schema, name, spec, visitedSchemas) {
  if (!schema || visitedSchemas.has(schema)) return false;
  visitedSchemas.add(schema);
  const field = schema.properties?.[name];
  const subschemas = Array.isArray(schema.allOf) ? schema.allOf : [];
  return (
    field?.readOnly ||
    resolveReference(spec, field)?.readOnly ||
    subschemas.some((subschema) => isReadOnly(resolveReference(spec, subschema), name, spec, visitedSchemas))
  );
}
