import { describe, expect, test } from "vitest";
import { normalizePathTemplate } from "../../src/sources/openapi/path-template.ts";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { createTempDirectory } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createSchemaRef,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

const digitsSchema = { ...stringSchema, pattern: "^\\d+$" };
const schemas = {
  Filter: { oneOf: [createArraySchema(stringSchema), { ...stringSchema, pattern: "^[^:]+:[^:]+$" }] },
  Query: createObjectSchema(
    { filter: createSchemaRef("Filter"), zip: digitsSchema },
    { examples: { one: { value: { filter: "year > 2000" } } } },
  ),
  Contact: createObjectSchema(
    {
      name: stringSchema,
      phone: { type: ["string", "null"] },
      address: createObjectSchema(
        { city: stringSchema, floor: { ...integerSchema, nullable: true } },
        { required: ["city"] },
      ),
      links: createArraySchema(createObjectSchema({ url: stringSchema, title: stringSchema }, { required: ["url"] })),
    },
    { required: ["name", "address"] },
  ),
};
const strictBodySchema = createObjectSchema(
  {
    code: digitsSchema,
    color: { ...stringSchema, enum: ["red"] },
    count: { ...integerSchema, maximum: 5 },
    size: createObjectSchema({ width: integerSchema }, { required: ["width"], additionalProperties: false }),
  },
  { required: ["code"] },
);
const spec = createOpenApiSpec(
  {
    "GET /tasks": { parameters: [{ $ref: "#/components/parameters/gone" }, createParameter("query", "state")] },
    "GET /tasks/:taskUid": { parameters: [createParameter("path", "taskUid", integerSchema)] },
    "POST /imports": { requestBody: { $ref: "#/components/requestBodies/gone" } },
    "POST /searches": createRequestBody(createSchemaRef("Query")),
    "POST /batches": createRequestBody(
      createObjectSchema({ index: stringSchema, $ref: "#/components/schemas/Query/properties" }),
    ),
    "GET /rates": {
      parameters: [
        createParameter("query", "a", { ...digitsSchema, example: "x1" }),
        createParameter("query", "b", { ...digitsSchema, default: "x1" }),
        createParameter("query", "c", digitsSchema, { examples: { one: { value: "x1" } } }),
        createParameter("query", "d", { ...digitsSchema, example: "string" }),
      ],
    },
    "POST /contacts": createRequestBody(createSchemaRef("Contact")),
    "PATCH /contacts/{id}": {
      parameters: [createParameter("path", "id")],
      ...createRequestBody(createSchemaRef("Contact")),
    },
    "POST /documents": createRequestBody({ type: "array", items: null }),
    "POST /samples": createRequestBody(
      createObjectSchema({
        value: {},
        title: {},
        vector: { type: "array", example: [0.5, 1] },
        columns: { type: "array", items: {}, default: ["*"] },
        terms: { oneOf: [createArraySchema({}), stringSchema] },
      }),
    ),
    "POST /crates": createRequestBody(strictBodySchema),
    "POST /boxes": createRequestBody(strictBodySchema),
    "GET /boxes/{id}": {
      parameters: [
        createParameter("path", "id", digitsSchema),
        createParameter("query", "action", { ...stringSchema, enum: ["view", "print"] }),
        createParameter("header", "X-Target", { ...stringSchema, enum: ["Read"] }, { required: true }),
      ],
    },
    "GET /boxes/purge": {},
  },
  { components: { schemas } },
);

const operationConfigs = { "POST /boxes": { validation: "lenient" }, "GET /boxes/{id}": { validation: "lenient" } };
const projectDirectory = createTempDirectory({
  "spec.json": spec,
  "mcpgen.yaml": { sources: { mock: { spec: "spec.json", operations: operationConfigs } } },
});
const generateOutput = await getStdout(runMcpgen(["generate"], { cwd: projectDirectory }));
const api = await startMockApi();
const server = await startProjectServer(projectDirectory, { MOCK_BASE_URL: api.url, MCP_ACCESS: "all" });
const getProperties = (operation: string) => server.getTool(operation).inputSchema.properties;

test.for([
  ["GET", "/tasks/:taskUid", ["taskUid"], "/tasks/{taskUid}"],
  ["GET", "/users/:name/keys/:id.json", [], "/users/{name}/keys/{id}.json"],
  ["GET", "/users/<int:id>", [], "/users/{id}"],
  ["GET", "/years/{year:[0-9]{4}}/{{month}}", [], "/years/{year}/{month}"],
  ["GET", "/posts/[slug]/$part", ["slug", "part"], "/posts/{slug}/{part}"],
  ["GET", "/users/$count", [], "/users/$count"],
  ["POST", "/jobs/{id}:cancel", ["id"], "/jobs/{id}:cancel"],
  ["POST", "/v1/:batchGet", [], "/v1/:batchGet"],
] as const)("normalizes the path of %s %s", ([method, path, declaredNames, expectedPath]) => {
  expect(normalizePathTemplate(path, method, [...declaredNames])).toBe(expectedPath);
});

test.for([
  ["an unresolvable parameter $ref", "GET /tasks", { state: "open" }, { url: "/tasks?state=open" }],
  ["a router's placeholder", "GET /tasks/:taskUid", { taskUid: 7 }, { url: "/tasks/7" }],
  ["an unresolvable body $ref", "POST /imports", { body: { a: 1 } }, { text: '{"a":1}' }],
  ["a pattern that an outer example violates", "POST /searches", { filter: "a = 1" }, { text: '{"filter":"a = 1"}' }],
  [
    "patterns that an example or default violates",
    "GET /rates",
    { a: "y", b: "y", c: "y" },
    { url: "/rates?a=y&b=y&c=y" },
  ],
  ["a $ref among properties", "POST /batches", { index: "i", zip: "1" }, { text: '{"zip":"1","index":"i"}' }],
  [
    "required fields of a PATCH",
    "PATCH /contacts/{id}",
    { id: "1", address: { floor: 2 } },
    { text: '{"address":{"floor":2}}' },
  ],
  ["items of any type", "POST /documents", { body: [{ id: 1 }, "a", 2] }, { text: '[{"id":1},"a",2]' }],
] as const)("a valid call is sent despite %s", async ([, operation, args, expectedRequest]) => {
  await server.callExpectingSuccess(operation, args);
  expect(api.requests).toMatchObject([expectedRequest]);
});

test("generate warns about unresolvable references and unenforced patterns", () => {
  expect(generateOutput).toContain('Cannot resolve $ref "#/components/parameters/gone": the target does not exist');
  expect(generateOutput).toContain('The pattern does not match the example or default value "x1"');
});

test.for([
  ["POST /searches", { zip: "x" }, /zip violates pattern.*validation: lenient/],
  ["GET /rates", { d: "x" }, /d violates pattern.*validation: lenient/],
  ["POST /crates", { code: "1", color: "blue" }, /color is not one of.*validation: lenient/],
  ["POST /crates", { code: "1", count: "many" }, /count must be integer\.$/],
  ["POST /contacts", { name: "A", address: {} }, /address\.city is required/],
  ["PATCH /contacts/{id}", { id: "1", links: [{ title: "t" }] }, /links\.0\.url is required/],
] as const)("%s still rejects %j", async ([operation, args, expectedMessage]) => {
  expect((await server.callExpectingError(operation, args)).error).toMatch(expectedMessage);
  expect(api.requests).toEqual([]);
});

test("a partial update requires no field, and documents that null clears a nullable field", () => {
  const { required: requiredNames, properties } = server.getTool("PATCH /contacts/{id}").inputSchema;
  expect(requiredNames).toEqual(["id"]);
  expect(properties.phone).toEqual({ type: "string", description: "null clears it." });
  expect(properties.address).not.toHaveProperty("required");
  expect(properties.address).toMatchObject({ properties: { floor: { description: "null clears it." } } });
  expect(getProperties("POST /contacts").phone).toEqual({ type: "string" });
});

test("a JSON value of any type is listed as an object, unless the spec suggests another type", () => {
  expect(getProperties("POST /documents").body.items).toEqual({ type: "object", description: "Any JSON value." });
  expect(getProperties("POST /samples")).toMatchObject({
    value: { type: "object", description: "Any JSON value." },
    title: { type: "string" },
    vector: { items: { type: "number" } },
    columns: { items: { type: "string" } },
    terms: { items: { type: "string" } },
  });
});

describe("validation: lenient", () => {
  test("sends values that violate the spec, and still coerces types", async () => {
    await server.callExpectingSuccess("POST /boxes", { color: "blue", count: "9", size: { depth: 1 } });
    await server.callExpectingSuccess("POST /boxes", { code: "x", count: "1,2", additional_fields: { lid: true } });
    await server.callExpectingSuccess("GET /boxes/{id}", { id: "b-1" });
    expect(api.requests).toMatchObject([
      { text: '{"color":"blue","count":9,"size":{"depth":1}}' },
      { text: '{"lid":true,"code":"x","count":"1,2"}' },
      { url: "/boxes/b-1" },
    ]);
  });

  test("lists no constraint that a client would enforce", () => {
    expect(server.getTool("POST /boxes").inputSchema).toEqual({
      type: "object",
      properties: {
        code: stringSchema,
        color: { ...stringSchema, description: 'One of "red".' },
        count: integerSchema,
        size: createObjectSchema({ width: integerSchema }),
        additional_fields: { type: "object", description: expect.any(String) },
      },
    });
  });

  test.for([{ id: "purge" }, { id: ["purge"] }, { id: "1", action: "delete" }, { id: "1", X_Target: "Delete" }])(
    "rejects %j, which would select another operation",
    async (args) => {
      const { error } = await server.callExpectingError("GET /boxes/{id}", args);
      expect(error).toMatch(/another operation|must be string|not one of the allowed values/);
      expect(error).not.toContain("lenient");
      expect(api.requests).toEqual([]);
    },
  );
});
