/** Builders for the OpenAPI documents used in tests. */

export const stringSchema = { type: "string" };
export const integerSchema = { type: "integer" };
export const booleanSchema = { type: "boolean" };
export const createArraySchema = (items: object) => ({ type: "array", items });
export const createObjectSchema = (properties: object, overrides = {}) => ({
  type: "object",
  properties,
  ...overrides,
});
export const createSchemaRef = (name: string) => ({ $ref: `#/components/schemas/${name}` });

export function createParameter(location: string, name: string, schema: object = stringSchema, overrides = {}) {
  return { name, in: location, required: location === "path", schema, ...overrides };
}

export function createRequestBody(schema: object, mediaType = "application/json", overrides = {}) {
  return { requestBody: { required: true, content: { [mediaType]: { schema, ...overrides } } } };
}

export function createResponses(schema: object, mediaType = "application/json", status = 200) {
  return { responses: { [status]: { description: "Done.", content: { [mediaType]: { schema } } } } };
}

/** Builds an OpenAPI 3.1 document from `operations`, which are keyed as `GET /path`. */
export function createOpenApiSpec(operations: Record<string, object>, overrides = {}) {
  const paths: Record<string, Record<string, object>> = {};
  for (const [id, operation] of Object.entries(operations)) {
    const [method = "", path = ""] = id.split(" ");
    paths[path] = {
      ...paths[path],
      [method.toLowerCase()]: { responses: { 200: { description: "Done." } }, ...operation },
    };
  }
  return { openapi: "3.1.0", info: { title: "Mock", version: "1" }, paths, ...overrides };
}
