import { describe, expect, test } from "vitest";
import { generateTempProject } from "../../support/cli.ts";
import { serveSpec, startProjectServer } from "../../support/client.ts";
import { startMockApi } from "../../support/mock-api.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createRequestBody,
  integerSchema,
  stringSchema,
} from "../../support/spec.ts";

const [api, secondApi] = [await startMockApi(), await startMockApi()];

describe("Swagger 2.0", async () => {
  const createArrayParameter = (name: string, collectionFormat?: string) => ({
    name,
    in: "query",
    ...createArraySchema(stringSchema),
    collectionFormat,
  });
  const createFormParameter = (name: string, type: string) => ({ name, in: "formData", type });
  const spec = createOpenApiSpec(
    {
      "GET /weather": {
        parameters: [
          createArrayParameter("a"),
          createArrayParameter("b", "ssv"),
          createArrayParameter("c", "tsv"),
          createArrayParameter("d", "pipes"),
          createArrayParameter("e", "multi"),
        ],
      },
      "POST /pets": { parameters: [{ name: "pet", in: "body", schema: createObjectSchema({ name: stringSchema }) }] },
      "POST /votes": {
        parameters: [createFormParameter("choice", "string"), createFormParameter("weight", "integer")],
      },
      "POST /scans": { parameters: [createFormParameter("page", "file")] },
    },
    { openapi: undefined, swagger: "2.0", basePath: "/v1" },
  );
  const server = await serveSpec(spec, api);
  const arrayValue = ["1", "2"];

  test.for([
    [
      "GET /weather",
      { a: arrayValue, b: arrayValue, c: arrayValue, d: arrayValue, e: arrayValue },
      { url: "/v1/weather?a=1,2&b=1%202&c=1%092&d=1%7C2&e=1&e=2" },
    ],
    ["POST /pets", { name: "Rex" }, { text: '{"name":"Rex"}' }],
    ["POST /votes", { choice: "a b", weight: 2 }, { text: "choice=a%20b&weight=2" }],
    [
      "POST /scans",
      { page: { text: "hi", filename: "a.txt" } },
      { text: expect.stringMatching(/filename="a.txt".*\r\nhi\r\n/s) },
    ],
  ] as const)("%s", async ([operation, args, expectedRequest]) => {
    await server.callExpectingSuccess(operation, args);
    expect(api.requests).toMatchObject([expectedRequest]);
  });
});

describe("OpenAPI 3.0 schemas", async () => {
  const bodySchema = createObjectSchema({
    note: { ...stringSchema, nullable: true },
    anything: { nullable: true },
    count: { ...integerSchema, minimum: 0, exclusiveMinimum: true },
    slug: { ...stringSchema, pattern: "^[a-z\\_]+$" },
    tags: { type: "array" },
    stars: { ...integerSchema, maximum: "5" },
  });
  const server = await serveSpec(
    createOpenApiSpec({ "POST /notes": createRequestBody(bodySchema) }, { openapi: "3.0.3" }),
    api,
  );

  test.for([{ note: null }, { anything: null }, { count: 1 }, { slug: "a_b" }, { tags: [1, "a"] }])(
    "sends %j",
    async (args) => {
      await server.callExpectingSuccess("POST /notes", args);
      expect(JSON.parse(api.requests[0].text)).toEqual(args);
    },
  );

  test.for([{ count: 0 }, { slug: "A" }, { stars: 6 }])("rejects %j", async (args) => {
    expect((await server.callExpectingError("POST /notes", args)).error).toMatch(
      /violates (exclusiveMinimum|pattern|maximum)/,
    );
  });

  test("adds items to an array schema that omits it", () => {
    expect(server.getTool("POST /notes").inputSchema.properties.tags).toHaveProperty("items");
  });
});

test("treats OpenAPI 3.2 QUERY as a read with a body, and sends custom methods unchanged", async () => {
  const spec = createOpenApiSpec(
    { "QUERY /notes": createRequestBody(createObjectSchema({ text: stringSchema })) },
    { openapi: "3.2.0" },
  );
  spec.paths["/cache"] = { additionalOperations: { PURGE: {} } };
  const server = await serveSpec(spec, api);
  await server.callExpectingSuccess("QUERY /notes", { text: "t" });
  await server.callExpectingSuccess("PURGE /cache");
  expect(api.requests).toMatchObject([{ method: "QUERY", text: '{"text":"t"}' }, { method: "PURGE" }]);
  expect(server.getTool("QUERY /notes").annotations.readOnlyHint).toBe(true);
});

describe("servers", () => {
  const variables = { port: { default: new URL(api.url).port }, version: { default: "v3" } };
  const spec = createOpenApiSpec(
    { "GET /weather": {}, "GET /tides": { servers: [{ url: `${secondApi.url}/sea` }] } },
    { servers: [{ url: "http://127.0.0.1:{port}/{version}/", variables }] },
  );

  test.for([
    ["the spec-level and operation-level servers", [], {}, ["GET /v3/weather"], ["GET /sea/tides"]],
    [
      "only the base URL from the environment",
      [],
      { MOCK_BASE_URL: `${api.url}/x/` },
      ["GET /x/weather", "GET /x/tides"],
      [],
    ],
    ["only the base URL from --base-url", ["--base-url", `${api.url}/y`], {}, ["GET /y/weather", "GET /y/tides"], []],
  ] as const)("sends requests to %s", async ([, args, env, expectedFirstRequests, expectedSecondRequests]) => {
    const server = await startProjectServer(await generateTempProject(spec, ...args), env);
    await server.callExpectingSuccess("GET /weather");
    await server.callExpectingSuccess("GET /tides");
    expect([api.getRequestLines(), secondApi.getRequestLines()]).toEqual([
      expectedFirstRequests,
      expectedSecondRequests,
    ]);
  });

  test("resolves a relative server URL against the spec URL, or against a base URL without a path", async () => {
    api.setResponses({ body: createOpenApiSpec({ "GET /weather": {} }, { servers: [{ url: "/myapp" }] }) });
    const project = await generateTempProject(`${api.url}/docs/spec.json`);
    await (await startProjectServer(project)).callExpectingSuccess("GET /weather");
    await (await startProjectServer(project, { MOCK_BASE_URL: secondApi.url })).callExpectingSuccess("GET /weather");
    expect([api.getRequestLines().at(-1), ...secondApi.getRequestLines()]).toEqual([
      "GET /myapp/weather",
      "GET /myapp/weather",
    ]);
  });
});
