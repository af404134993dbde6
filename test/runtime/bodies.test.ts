import { symlinkSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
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

const FORM_MEDIA_TYPE = "application/x-www-form-urlencoded";
const BINARY_CONTENT = Buffer.from([0, 255, 13, 10, 128, 254]);
const fileSchema = { type: "string", format: "binary" };

const schemas = {
  Pet: createObjectSchema(
    {
      id: { ...integerSchema, readOnly: true },
      name: { ...stringSchema, minLength: 2 },
      kind: { ...stringSchema, enum: ["cat", "dog"], default: "cat" },
      chip: { type: "integer", format: "int64" },
      weight: { type: "number", exclusiveMinimum: 0 },
      nickname: { type: ["string", "null"] },
      owner: createObjectSchema(
        { id: { ...integerSchema, readOnly: true }, card: stringSchema },
        { required: ["id", "card"] },
      ),
    },
    { required: ["id", "name"] },
  ),
  Folder: createObjectSchema({ name: stringSchema, children: createArraySchema(createSchemaRef("Folder")) }),
};
const paymentSchema = {
  oneOf: [
    createObjectSchema({ card: stringSchema, cents: integerSchema }, { required: ["card", "cents"] }),
    createObjectSchema({ iban: stringSchema, cents: integerSchema }, { required: ["iban", "cents"] }),
  ],
};
const formEncoding = { encoding: { meta: { style: "deepObject", explode: true }, ids: { explode: false } } };
const spec = createOpenApiSpec(
  {
    "POST /pets": createRequestBody(createSchemaRef("Pet")),
    "POST /leases": createRequestBody(
      createObjectSchema(
        {
          term: integerSchema,
          tenant: createObjectSchema({ id: { ...integerSchema, readOnly: true }, name: stringSchema }),
        },
        { additionalProperties: true },
      ),
    ),
    "DELETE /leases": { parameters: [createParameter("query", "ids", createArraySchema(integerSchema))] },
    "GET /summary": { parameters: [createParameter("query", "ids", createArraySchema(integerSchema))] },
    "POST /folders": createRequestBody(createSchemaRef("Folder")),
    "POST /payments": createRequestBody(paymentSchema),
    "POST /puppies": createRequestBody({
      allOf: [createSchemaRef("Pet"), createObjectSchema({ weeks: integerSchema })],
    }),
    "POST /counters": createRequestBody({ type: "object", additionalProperties: integerSchema }),
    "POST /pings": createRequestBody(createObjectSchema({ note: stringSchema })),
    "POST /checks": createRequestBody(
      createObjectSchema({ target: stringSchema }, { required: ["target", "undeclared"] }),
    ),
    "DELETE /history": {
      requestBody: { content: { "application/json": { schema: createObjectSchema({ note: stringSchema }) } } },
    },
    "PATCH /profile": createRequestBody(
      createObjectSchema({ bio: { type: ["string", "null"] } }),
      "application/merge-patch+json",
    ),
    "DELETE /cache": createRequestBody(createObjectSchema({ keys: createArraySchema(stringSchema) })),
    "POST /readings": createRequestBody(createArraySchema(integerSchema)),
    "PUT /motto": createRequestBody(stringSchema),
    "PUT /readme": createRequestBody(stringSchema, "text/markdown"),
    "PUT /feed": createRequestBody(createObjectSchema({ title: stringSchema }), "application/xml"),
    "PUT /firmware": createRequestBody(fileSchema, "application/octet-stream"),
    "PUT /labels/{name}": {
      parameters: [createParameter("path", "name")],
      ...createRequestBody(createObjectSchema({ name: stringSchema })),
    },
    "POST /orders": createRequestBody(
      createObjectSchema({
        note: stringSchema,
        tags: createArraySchema(stringSchema),
        ids: createArraySchema(integerSchema),
        meta: createObjectSchema({ gift: stringSchema }),
      }),
      FORM_MEDIA_TYPE,
      formEncoding,
    ),
    "POST /photos": createRequestBody(
      createObjectSchema({
        title: stringSchema,
        tags: createArraySchema(stringSchema),
        exif: createObjectSchema({ iso: integerSchema }),
        images: createArraySchema(fileSchema),
      }),
      "multipart/form-data",
    ),
    "POST /beats": createRequestBody({ type: "object", additionalProperties: false }),
    "POST /scans": createRequestBody(fileSchema, "multipart/form-data"),
    "POST /batches": createRequestBody(createObjectSchema({ part: stringSchema }), "multipart/mixed"),
  },
  { components: { schemas } },
);

const tempDirectory = createTempDirectory({
  "uploads/data.bin": BINARY_CONTENT,
  "uploads/.env": "KEY=1",
  "outside.txt": "private",
});
symlinkSync(path.join(tempDirectory, "outside.txt"), path.join(tempDirectory, "uploads/link.txt"));
const api = await startMockApi();
const server = await serveSpec(spec, api, { MCP_UPLOAD_DIR: path.join(tempDirectory, "uploads") });

/** A non-object body is passed as the tool's single required argument. */
function createBodyArguments(operation: string, value: unknown) {
  const [name] = server.getTool(operation).inputSchema.required;
  return { [name]: value };
}

test.for([
  ["no default is added", "POST /pets", { name: "Rex" }, '{"name":"Rex"}'],
  ["null where it is allowed", "POST /pets", { name: "Rex", nickname: null }, '{"name":"Rex","nickname":null}'],
  [
    "readOnly fields are omitted",
    "POST /pets",
    { name: "Rex", owner: { id: 4, card: "7" } },
    '{"name":"Rex","owner":{"card":"7"}}',
  ],
  [
    "an object as a JSON string",
    "POST /pets",
    { name: "Rex", owner: '{"card":"7"}' },
    '{"name":"Rex","owner":{"card":"7"}}',
  ],
  [
    "a 64-bit integer",
    "POST /pets",
    { name: "Rex", chip: "9007199254740993" },
    '{"name":"Rex","chip":9007199254740993}',
  ],
  [
    "a long decimal",
    "POST /pets",
    { name: "Rex", weight: "0.12345678901234567891" },
    '{"name":"Rex","weight":0.12345678901234567891}',
  ],
  [
    "a recursive schema",
    "POST /folders",
    { children: [{ children: [{ name: "c" }] }] },
    '{"children":[{"children":[{"name":"c"}]}]}',
  ],
  ["oneOf", "POST /payments", { cents: 5, iban: "X" }, '{"cents":5,"iban":"X"}'],
  ["allOf", "POST /puppies", { name: "Rex", weeks: 9 }, '{"name":"Rex","weeks":9}'],
  ["an empty required body", "POST /pings", {}, "{}"],
  ["an undeclared required field", "POST /checks", { target: "t" }, '{"target":"t"}'],
  ["a body on DELETE", "DELETE /cache", { keys: ["a"] }, '{"keys":["a"]}'],
] as const)("JSON: %s", async ([, operation, args, expectedBody]) => {
  await server.callExpectingSuccess(operation, args);
  expect(api.requests).toMatchObject([{ text: expectedBody, headers: { "content-type": "application/json" } }]);
});

test.for([
  ["POST /readings", [1, 2], "application/json", "[1,2]"],
  ["POST /counters", { hits: 2 }, "application/json", '{"hits":2}'],
  ["PUT /motto", 'say "hi"', "application/json", '"say \\"hi\\""'],
  ["PUT /readme", "# é\r\n", "text/markdown", "# é\r\n"],
  ["PUT /feed", "<feed/>", "application/xml", "<feed/>"],
  ["PUT /firmware", { base64: BINARY_CONTENT.toString("base64") }, "application/octet-stream", BINARY_CONTENT],
  ["PUT /firmware", { path: "data.bin" }, "application/octet-stream", BINARY_CONTENT],
] as const)("%s sends %j as the entire body", async ([operation, value, mediaType, expectedBody]) => {
  await server.callExpectingSuccess(operation, createBodyArguments(operation, value));
  expect(api.requests).toMatchObject([{ bytes: Buffer.from(expectedBody), headers: { "content-type": mediaType } }]);
});

test("a +json body keeps its media type", async () => {
  await server.callExpectingSuccess("PATCH /profile", { bio: null });
  const headers = { "content-type": "application/merge-patch+json" };
  expect(api.requests).toMatchObject([{ text: '{"bio":null}', headers }]);
});

test("lists an omitted readOnly field in a note", async () => {
  const { notes } = await server.callExpectingSuccess("POST /pets", { name: "Rex", owner: '{"id":4,"card":"7"}' });
  expect(notes).toEqual(["These read-only fields were not sent: owner.id."]);
});

test("an object with only readOnly fields is a reference, and is sent", async () => {
  await server.callExpectingSuccess("POST /leases", { tenant: { id: 4 } });
  expect(api.requests).toMatchObject([{ text: '{"tenant":{"id":4}}' }]);
});

test("additional_fields accepts a declared field unless its dedicated argument is also passed", async () => {
  const { error } = await server.callExpectingError("POST /leases", { term: 1, additional_fields: { term: 2 } });
  expect(error).toMatch(/additional_fields\.term is not allowed/);
  await server.callExpectingSuccess("POST /leases", { additional_fields: { term: 2, pets: true } });
  expect(api.requests).toMatchObject([{ text: '{"term":2,"pets":true}' }]);
});

test("an empty query array produces a note for a read and an error for a write", async () => {
  expect((await server.callExpectingError("DELETE /leases", { ids: [] })).error).toMatch(/ids is empty.*was not sent/);
  expect(api.requests).toEqual([]);
  expect((await server.callExpectingSuccess("GET /summary", { ids: [] })).notes).toEqual([
    "ids is empty and cannot be encoded in a query string, so GET /summary was sent without it.",
  ]);
});

test("a readOnly field is not exposed as an argument", () => {
  expect(server.getTool("POST /pets").inputSchema).toMatchObject({ required: ["name"] });
  expect(server.getTool("POST /pets").inputSchema.properties).not.toHaveProperty("id");
});

test("an optional body is not sent if none of its fields is provided", async () => {
  await server.callExpectingSuccess("DELETE /history");
  expect(api.requests).toMatchObject([{ text: "" }]);
});

test("a path parameter and a body field with the same name get separate arguments", async () => {
  const [pathArgument] = server.getTool("PUT /labels/{name}").inputSchema.required;
  const argumentNames = Object.keys(server.getTool("PUT /labels/{name}").inputSchema.properties);
  const bodyArgument = argumentNames.find((name) => name !== pathArgument && name.includes("name"));
  await server.callExpectingSuccess("PUT /labels/{name}", { [pathArgument]: "old", [bodyArgument]: "new" });
  expect(api.requests).toMatchObject([{ url: "/labels/old", text: '{"name":"new"}' }]);
});

test("applies the encoding of each form field", async () => {
  await server.callExpectingSuccess("POST /orders", {
    note: "a&b c",
    tags: ["x", "y"],
    ids: [1, 2],
    meta: { gift: "yes" },
  });
  const text = "note=a%26b%20c&tags=x&tags=y&ids=1,2&meta%5Bgift%5D=yes";
  expect(api.requests).toMatchObject([{ text, headers: { "content-type": FORM_MEDIA_TYPE } }]);
});

test("encodes fields, objects and files as multipart", async () => {
  const images = [
    { base64: BINARY_CONTENT.toString("base64"), filename: 'a"\r\n.png' },
    { path: "data.bin", media_type: "image/x-raw" },
  ];
  await server.callExpectingSuccess("POST /photos", {
    title: "one\ntwo",
    tags: ["x", "y"],
    exif: { iso: 100 },
    images,
  });
  const [{ bytes, headers }] = api.requests;
  const formData = await new Response(bytes, { headers: { "content-type": headers["content-type"] } }).formData();
  const parts = [...formData].map(async ([name, part]) =>
    typeof part === "string" ? [name, part] : [name, part.name, part.type, Buffer.from(await part.arrayBuffer())],
  );
  expect(await Promise.all(parts)).toEqual([
    ["title", "one\ntwo"],
    ["tags", "x"],
    ["tags", "y"],
    ["exif", '{"iso":100}'],
    ["images", 'a"\r\n.png', "image/png", BINARY_CONTENT],
    ["images", "data.bin", "image/x-raw", BINARY_CONTENT],
  ]);
});

test("cross-references the variants of a body, and reports errors for the closest variant", async () => {
  const { card, iban } = server.getTool("POST /payments").inputSchema.properties;
  expect([card.description, iban.description]).toEqual(["Give this, or iban.", "Give this, or card."]);
  const { error } = await server.callExpectingError("POST /payments", { card: [], cents: "many" });
  expect(error).toBe("Invalid arguments: card must be string; cents must be integer.");
});

test("sends a required body that allows no properties without exposing an argument", async () => {
  expect(server.getTool("POST /beats").inputSchema.properties).toEqual({});
  await server.callExpectingSuccess("POST /beats");
  expect(api.requests[0].text).toBe("{}");
});

test("a validation error includes the expected schema of a map value", async () => {
  const errorResult = await server.callExpectingError(
    "POST /counters",
    createBodyArguments("POST /counters", { cats: "many" }),
  );
  expect(errorResult.expected).toEqual({ "body.cats": { type: "integer" } });
});

test("sends a multipart body with a binary schema as the part `file`", async () => {
  await server.callExpectingSuccess("POST /scans", { file: { text: "page", filename: "a.txt" } });
  expect(api.requests[0].text).toMatch(/name="file"; filename="a.txt".*page/s);
});

test("generates no tool for an operation with an unsupported body", () => {
  expect(() => server.getTool("POST /batches")).toThrow("No tool");
});

describe("rejects before sending a request", () => {
  test.for([
    ["POST /pets", {}, /name is required/],
    ["POST /pets", { name: "R" }, /name violates minLength 2/],
    ["POST /pets", { name: "Rex", nikname: "R" }, /nikname is not an argument .*did you mean nickname/],
    ["POST /pets", { name: ["Rex"] }, /name must be string/],
    ["POST /pets", { name: "Rex", weight: 0 }, /weight violates exclusiveMinimum 0/],
    ["POST /pets", { name: "Rex", owner: {} }, /owner\.card is required/],
    ["POST /pets", { name: "R", chip: true }, /name violates.*chip must be integer/],
    ["POST /folders", { children: [{ children: [{ name: true }] }] }, /children\.0\.children\.0\.name must be string/],
    ["POST /payments", { cents: 5 }, /(card|iban) is required/],
    ["POST /photos", { images: [{ base64: "not base64!" }] }, /images\.0\.base64 is not valid base64/],
    ["POST /photos", { images: [{ text: "a", path: "b" }] }, /images\.0 must have exactly one of/],
  ] as const)("%s %j", async ([operation, args, expectedMessage]) => {
    expect((await server.callExpectingError(operation, args)).error).toMatch(expectedMessage);
    expect(api.requests).toEqual([]);
  });

  test("an invalid enum value, and returns the allowed values", async () => {
    const { expected: expectedSchemas } = await server.callExpectingError("POST /pets", { name: "Rex", kind: "cow" });
    expect(expectedSchemas.kind.enum).toEqual(["cat", "dog"]);
  });

  test.for(["../outside.txt", path.join(tempDirectory, "outside.txt"), "link.txt", ".env", "absent.bin", "."])(
    "the upload of %s",
    async (name) => {
      const { error } = await server.callExpectingError(
        "PUT /firmware",
        createBodyArguments("PUT /firmware", { path: name }),
      );
      expect(error).toMatch(/inside the MCP_UPLOAD_DIR directory/);
      expect(api.requests).toEqual([]);
    },
  );

  test("any local file, unless MCP_UPLOAD_DIR is set", async () => {
    const serverWithoutUploads = await serveSpec(spec, api);
    const args = createBodyArguments("PUT /firmware", { path: path.join(tempDirectory, "uploads/data.bin") });
    expect((await serverWithoutUploads.callExpectingError("PUT /firmware", args)).error).toMatch(
      /requires the stdio transport and MCP_UPLOAD_DIR/,
    );
    expect(api.requests).toEqual([]);
  });
});
