import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  booleanSchema,
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createResponses,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

const idParameterSpec = { parameters: [createParameter("path", "id")] };
const smtpSchema = createObjectSchema({ host: stringSchema, port: integerSchema, password: stringSchema });
const writableProperties = {
  name: stringSchema,
  phone: { type: ["string", "null"] },
  balance: integerSchema,
  active: booleanSchema,
  password: stringSchema,
  database_url: stringSchema,
  tags: createArraySchema(stringSchema),
  smtp: smtpSchema,
  mirrors: createArraySchema(createObjectSchema({ name: stringSchema, host: stringSchema, password: stringSchema })),
  owner: stringSchema,
};
const contactSchema = createObjectSchema({
  ...writableProperties,
  id: { ...stringSchema, readOnly: true },
  created_at: stringSchema,
});
const petSchema = createObjectSchema({ id: integerSchema, name: stringSchema, status: stringSchema });
const api = await startMockApi();
const server = await serveSpec(
  createOpenApiSpec({
    "POST /contacts": createRequestBody(createObjectSchema(writableProperties)),
    "GET /contacts/{id}": { ...idParameterSpec, ...createResponses(contactSchema) },
    "PUT /contacts/{id}": {
      ...idParameterSpec,
      ...createRequestBody(createObjectSchema(writableProperties, { required: ["name"] })),
    },
    "GET /accounts/{id}": { ...idParameterSpec, ...createResponses(contactSchema) },
    "PATCH /accounts/{id}": { ...idParameterSpec, ...createRequestBody(createObjectSchema(writableProperties)) },
    "PUT /accounts/{id}": { ...idParameterSpec, ...createRequestBody(createObjectSchema(writableProperties)) },
    "PUT /notes/{id}": {
      ...idParameterSpec,
      ...createRequestBody(createObjectSchema({ title: stringSchema, text: stringSchema })),
    },
    "GET /pet/{petId}": {
      parameters: [createParameter("path", "petId", integerSchema)],
      ...createResponses(petSchema),
    },
    "PUT /pet": createRequestBody(petSchema),
    "GET /tasks/{id}": { ...idParameterSpec, ...createResponses(petSchema) },
    "PUT /tasks/{id}": {
      ...idParameterSpec,
      description: "Only the fields provided will be updated.",
      ...createRequestBody(petSchema),
    },
    "GET /printers/{id}": idParameterSpec,
    "PUT /printers/{id}": {
      ...idParameterSpec,
      operationId: "configurePrinter",
      description: "Partial updates are not supported. Omitted fields are not preserved.",
      ...createRequestBody(
        createObjectSchema({
          code: stringSchema,
          name: stringSchema,
          site_id: integerSchema,
          labels: { type: "object", additionalProperties: stringSchema },
        }),
      ),
    },
    "GET /files/{id}": {
      parameters: [createParameter("path", "id"), createParameter("query", "fields")],
      ...createResponses(petSchema),
    },
    "PUT /files/{id}": {
      parameters: [createParameter("path", "id"), createParameter("query", "fields", stringSchema, { required: true })],
      ...createRequestBody(petSchema),
    },
    "GET /users/{id}": { ...idParameterSpec, ...createResponses(createObjectSchema({ user: petSchema })) },
    "PUT /users/{id}": {
      parameters: [
        createParameter("path", "id"),
        createParameter("header", "If-Match", stringSchema, { required: true }),
      ],
      ...createRequestBody(
        createObjectSchema({
          data: createObjectSchema({ name: stringSchema, status: stringSchema, pin: stringSchema }),
        }),
      ),
    },
  }),
  api,
);

/** Calls `operation` while the mock API returns `storedRecord`, and returns the body of the write request. */
async function getSentBody(operation, args, storedRecord, headers = {}) {
  api.setResponses({ body: storedRecord, headers });
  await server.callExpectingSuccess(operation, args);
  return JSON.parse(api.requests.at(-1).text);
}

describe("a PUT with a matching GET", () => {
  test("sends stored fields, including hidden and undeclared fields, but not server-managed fields", async () => {
    const preservedFields = {
      name: "Acme",
      password: "p4ssw0rd",
      smtp: { host: "a", password: "s3cret" },
      legacy_code: 7,
    };
    const storedRecord = { ...preservedFields, id: "7", created_at: "2027", phone: "1" };
    expect(await getSentBody("update_contact", { id: "7", phone: "2" }, storedRecord)).toEqual({
      ...preservedFields,
      phone: "2",
    });
    expect(api.getRequestLines()).toEqual(["GET /contacts/7", "PUT /contacts/7"]);
    expect(server.getTool("update_contact").description).toContain("Omitted fields keep their values.");
    expect(server.getTool("update_contact").inputSchema.required).toEqual(["id"]);
  });

  test("preserves every omitted field", async () => {
    const textArbitrary = fc.string();
    const smtpArbitrary = fc.record(
      { host: textArbitrary, port: fc.nat(), password: textArbitrary },
      { requiredKeys: [] },
    );
    const fieldArbitraries = {
      phone: fc.option(textArbitrary),
      balance: fc.integer(),
      active: fc.boolean(),
      password: textArbitrary,
    };
    const recordArbitrary = fc.record(
      { ...fieldArbitraries, name: textArbitrary, tags: fc.array(textArbitrary), smtp: smtpArbitrary },
      { requiredKeys: [] },
    );
    const property = fc.asyncProperty(recordArbitrary, recordArbitrary, async (storedFields, inputFields) => {
      const storedRecord = { name: "Acme", ...storedFields };
      const mergedSmtp = (storedRecord.smtp ?? inputFields.smtp) && {
        smtp: { ...storedRecord.smtp, ...inputFields.smtp },
      };
      const sentBody = await getSentBody("update_contact", { id: "7", ...inputFields }, { id: "7", ...storedRecord });
      expect(sentBody).toEqual({ ...storedRecord, ...inputFields, ...mergedSmtp });
    });
    await fc.assert(property, { seed: 4, numRuns: 100 });
  });

  test("preserves number literals", async () => {
    await getSentBody("update_contact", { id: "7", phone: "2" }, '{"name":"A","balance":9007199254740993,"rate":1.10}');
    expect(api.requests[1].text).toBe('{"name":"A","balance":9007199254740993,"rate":1.10,"phone":"2"}');
  });

  test.for([
    ["update_contact", '"v1"', '"v1"'],
    ["update_contact", 'W/"v1"', undefined],
    ["update_contact", '"v1-gzip"', '"v1"'],
    ["update_user", 'W/"v1"', 'W/"v1"'],
  ])("%s sends the ETag %s as If-Match: %s", async ([toolName, etag, expectedHeader]) => {
    await getSentBody(toolName, { id: "7", name: "B" }, { name: "A", user: { name: "A" } }, { etag });
    expect(api.requests[1].headers["if-match"]).toBe(expectedHeader);
  });

  test("finds the record inside wrappers, and documents the fields that it cannot preserve", async () => {
    const sentBody = await getSentBody(
      "update_user",
      { id: "7", name: "B" },
      { user: { id: 7, name: "A", status: "on" } },
    );
    expect(sentBody).toEqual({ data: { name: "B", status: "on" } });
    expect(server.getTool("update_user").description).toContain("except pin");
  });

  test.for([
    (storedRecord) => storedRecord,
    (storedRecord) => ({ code: 0, msg: "ok", data: storedRecord }),
    (storedRecord) => ({ data: [storedRecord] }),
    (storedRecord) => ({ printer: storedRecord }),
  ])("finds a record without a response schema, regardless of the operation ID (%#)", async (wrapRecord) => {
    const sentBody = await getSentBody(
      "PUT /printers/{id}",
      { id: "7", name: "B" },
      wrapRecord({ code: "P1", name: "A" }),
    );
    expect(sentBody).toEqual({ code: "P1", name: "B" });
  });

  test.for([
    [{ site: "b" }, { site: "b", floor: "2" }],
    [{ site: null }, { floor: "2" }],
    [{}, {}],
  ])("merges %j into a map", async ([labels, expectedLabels]) => {
    const storedRecord = { labels: { site: "a", floor: "2" } };
    expect(await getSentBody("PUT /printers/{id}", { id: "7", labels }, storedRecord)).toEqual({
      labels: expectedLabels,
    });
  });

  test("matches fields case-insensitively and extracts the ID of an expanded reference", async () => {
    const sentBody = await getSentBody(
      "PUT /printers/{id}",
      { id: "7", name: "B" },
      { Code: "P1", Name: "A", site: { id: 4 } },
    );
    expect(sentBody).toMatchObject({ code: "P1", name: "B", site_id: 4 });
    expect(sentBody).not.toHaveProperty("Name");
  });

  test("does not forward the fields parameter of the write to the read", async () => {
    await getSentBody("PUT /files/{id}", { id: "7", fields: "name", name: "B" }, { name: "A" });
    expect(api.getRequestLines()).toEqual(["GET /files/7", "PUT /files/7?fields=name"]);
  });

  test("finds the record by an id in the body", async () => {
    const sentBody = await getSentBody("PUT /pet", { id: 3, status: "sold" }, { id: 3, name: "Rex", status: "new" });
    expect([sentBody, api.getRequestLines()]).toEqual([
      { id: 3, name: "Rex", status: "sold" },
      ["GET /pet/3", "PUT /pet"],
    ]);
  });

  test.for([
    [{ body: { name: "A", owner: { id: "u1" } } }, { fields: ["owner"] }],
    [{ body: { name: "A", password: "********" } }, { fields: ["password"] }],
    [{ body: { name: "A", password: "***", database_url: "a***@db" } }, { fields: ["password", "database_url"] }],
    [{ body: { code: 1001, msg: "Busy", data: null } }, { upstream: { code: 1001 } }],
    [{ body: { data: [{ name: "A" }, { name: "B" }], rows: [] } }, {}],
    [{ status: 404 }, { fields: ["name"] }],
    [{ status: 403 }, { status: 403 }],
  ])("skips the write if the GET returns %j", async ([response, expectedDetails]) => {
    api.setResponses(response);
    const errorResult = await server.callExpectingError("update_contact", { id: "7", phone: "2" });
    expect(errorResult).toMatchObject({ error: expect.stringContaining("Nothing was written"), ...expectedDetails });
    expect(api.getRequestLines()).toEqual(["GET /contacts/7"]);
  });
});

test("sends a PUT that is documented as partial without merging", async () => {
  expect(await getSentBody("update_task", { id: "7", name: "B" }, { status: "on" })).toEqual({ name: "B" });
  expect(api.getRequestLines()).toEqual(["PUT /tasks/7"]);
});

test("names a PUT without a GET replace_* and documents that omitted fields are reset", () => {
  expect(server.getTool("PUT /notes/{id}")).toMatchObject({
    name: "replace_note",
    description: expect.stringContaining("omitted fields are cleared or reset"),
  });
});

test.for(["update_contact", "update_account", "replace_account"])(
  "%s preserves hidden fields in a read-modify-write",
  async (toolName) => {
    const storedRecord = {
      name: "Acme",
      database_url: "postgres://app:hunter2-x9@db/shop",
      smtp: { host: "old", password: "s3cret" },
      mirrors: [{ name: "eu", host: "old", password: "s3cret" }],
    };
    api.setResponses({ body: storedRecord });
    const { data } = await server.callExpectingSuccess("get_contact", { id: "7" });
    expect(JSON.stringify(data)).not.toMatch(/s3cret|hunter2/);
    const editedRecord = JSON.parse(JSON.stringify(data).replaceAll("old", "new"));
    const expectedBody = JSON.parse(JSON.stringify(storedRecord).replaceAll("old", "new"));
    expect(await getSentBody(toolName, { id: "7", ...editedRecord }, storedRecord)).toEqual(expectedBody);
  },
);

test.for([{ database_url: "see app:[redacted] there" }, { database_url: "[redacted]" }, { name: "[redacted]" }])(
  "rejects a placeholder that would be stored or would expose a secret: %j",
  async (fields) => {
    api.setResponses({ body: { name: "Acme", database_url: "postgres://app:hunter2-x9@db/shop" } });
    expect((await server.callExpectingError("update_account", { id: "7", ...fields })).error).toContain(
      "Nothing was written",
    );
    expect(api.getRequestLines()).toEqual(["GET /accounts/7"]);
  },
);

test("sends a PATCH of scalar values without reading the record", async () => {
  expect(await getSentBody("update_account", { id: "7", name: "B" }, {})).toEqual({ name: "B" });
  expect(api.getRequestLines()).toEqual(["PATCH /accounts/7"]);
});

test.for([
  ["create_contact", false],
  ["update_contact", true],
  ["update_account", true],
  ["replace_note", true],
])("%s has destructiveHint %s, since false means additive-only", ([toolName, destructiveHint]) => {
  expect(server.getTool(toolName).annotations).toMatchObject({ destructiveHint });
});
