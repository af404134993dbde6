import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { encodeForm } from "../../src/runtime/backends/http/form.ts";
import { serveSpec } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

const FORM_MEDIA_TYPE = "application/x-www-form-urlencoded";
const MULTIPART_MEDIA_TYPE = "multipart/form-data";
const addressSchema = createObjectSchema({ id: stringSchema, city: stringSchema });
const eventSchema = createObjectSchema({ level: stringSchema }, { required: ["level"] });
const createBodyOperation = (content: object) => ({ requestBody: { required: true, content } });
const createMultiTypeOperation = (schema: object, ...mediaTypes: string[]) =>
  createBodyOperation(Object.fromEntries(mediaTypes.map((type) => [type, { schema }])));
const sharedOperations = {
  "POST /orders": createRequestBody(
    createObjectSchema({
      id: stringSchema,
      billing: addressSchema,
      lines: createArraySchema(addressSchema),
      tags: createArraySchema(stringSchema),
    }),
    FORM_MEDIA_TYPE,
  ),
  "POST /visits": createRequestBody(
    createObjectSchema({ note: stringSchema, location: addressSchema }),
    FORM_MEDIA_TYPE,
  ),
  "POST /lists": createRequestBody(createObjectSchema({ ids: createArraySchema(integerSchema) }), FORM_MEDIA_TYPE, {
    encoding: { ids: { contentType: "application/json" } },
  }),
};
const spec = createOpenApiSpec(
  {
    ...sharedOperations,
    "POST /charges": createRequestBody(
      createObjectSchema({
        metadata: { type: "object" },
        items: createArraySchema(addressSchema),
        expand: createArraySchema(stringSchema),
      }),
      FORM_MEDIA_TYPE,
      {
        encoding: Object.fromEntries(
          ["metadata", "items", "expand"].map((name) => [name, { style: "deepObject", explode: true }]),
        ),
      },
    ),
    "POST /links": createRequestBody(
      createObjectSchema({ id: stringSchema, url: stringSchema, target: addressSchema }),
      FORM_MEDIA_TYPE,
      {
        encoding: { url: { allowReserved: true }, target: { explode: true } },
      },
    ),
    "PATCH /profile": createMultiTypeOperation(
      createObjectSchema({ bio: stringSchema }),
      "application/json-patch+json",
      "application/merge-patch+json",
    ),
    "POST /widgets": createMultiTypeOperation(
      createObjectSchema({ settings: {} }),
      MULTIPART_MEDIA_TYPE,
      "application/json",
    ),
    "PATCH /layout": createMultiTypeOperation({ type: "object" }, "application/json-patch+json"),
    "POST /messages": createMultiTypeOperation(
      createObjectSchema({ raw: stringSchema }),
      "message/cpim",
      "message/imdn+xml",
      "message/rfc822",
      "message/sip",
    ),
    "PUT /logo": createMultiTypeOperation({}, "image/svg+xml", "image/jpeg", "image/png"),
    "POST /avatars": createRequestBody(
      createObjectSchema({
        profileImage: {},
        scans: createArraySchema({}),
        data: {},
        address: addressSchema,
        note: { type: ["string", "null"] },
      }),
      MULTIPART_MEDIA_TYPE,
      {
        encoding: {
          profileImage: {
            contentType: "image/png, image/jpeg",
            headers: { "X-Kind": { schema: { const: "avatar" } } },
          },
          data: { contentType: "application/json" },
          address: { contentType: "application/xml" },
        },
      },
    ),
    "POST /logs": createBodyOperation({ "application/jsonl": { $ref: "#/components/mediaTypes/Events" } }),
    "POST /records": createBodyOperation({ "application/json-seq": { schema: createArraySchema(eventSchema) } }),
    "POST /signals": createBodyOperation({
      "text/event-stream": { itemSchema: createObjectSchema({ event: stringSchema, data: stringSchema }) },
    }),
    "POST /frames": createBodyOperation({
      "multipart/mixed": { itemSchema: {}, itemEncoding: { contentType: "image/jpeg" } },
    }),
    "POST /bundles": createBodyOperation({
      "multipart/related; type=application/json": {
        schema: {
          type: "array",
          prefixItems: [eventSchema, { type: "array", prefixItems: [stringSchema, {}] }],
          items: stringSchema,
        },
        prefixEncoding: [{}, { contentType: "multipart/mixed", prefixEncoding: [{}, { contentType: "image/png" }] }],
      },
    }),
    "GET /forecast": {
      parameters: [
        {
          name: "where",
          in: "querystring",
          content: {
            [FORM_MEDIA_TYPE]: {
              schema: createObjectSchema({
                days: createArraySchema(integerSchema),
                near: addressSchema,
                area: addressSchema,
              }),
              encoding: { days: { explode: false }, near: { style: "deepObject" } },
            },
          },
        },
      ],
    },
    "GET /roles/{urn}": { parameters: [createParameter("path", "urn", stringSchema, { allowReserved: true })] },
    "QUERY /reports": createRequestBody(createObjectSchema({ year: integerSchema })),
  },
  { openapi: "3.2.0", components: { mediaTypes: { Events: { itemSchema: eventSchema } } } },
);
spec.paths["/cache"] = {
  additionalOperations: { PURGE: createRequestBody(createObjectSchema({ key: stringSchema })) },
};

const api = await startMockApi();
const [server, openApi303Server] = await Promise.all([
  serveSpec(spec, api),
  serveSpec(createOpenApiSpec(sharedOperations, { openapi: "3.0.3" }), api),
]);

/** Returns the media type and body of the only request, with multipart boundaries replaced by `B0`, `B1` and so on. */
function getSentBody(): [string, string] {
  expect(api.requests).toHaveLength(1);
  const [{ headers, text }] = api.requests;
  const boundaries = [...new Set(text.match(/mcpgen-[\da-f-]{36}/g))];
  const normalizeBoundaries = (content: string) =>
    boundaries.reduce((result, boundary, index) => result.replaceAll(boundary, `B${index}`), content);
  return [normalizeBoundaries(headers["content-type"]), normalizeBoundaries(text).replaceAll("\r\n", "\n")];
}

describe("a form", () => {
  const order = { id: "o1", billing: { id: "b1", city: "Oslo" } };

  test.for([
    ["POST /orders", order, 'id=o1&billing={"id":"b1","city":"Oslo"}'],
    ["POST /orders", { lines: [{ id: "1" }, { id: "2" }], tags: [] }, 'lines={"id":"1"}&lines={"id":"2"}&tags='],
    ["POST /visits", { location: { city: "Oslo" } }, 'location={"city":"Oslo"}'],
    ["POST /lists", { ids: [1, 2] }, "ids=1&ids=2"],
    [
      "POST /charges",
      { metadata: { a: { b: 1 }, c: [] }, items: [{ id: "1" }], expand: [] },
      "metadata[a][b]=1&metadata[c]=&items[0][id]=1&expand=",
    ],
  ] as const)("%s sends %j", async ([operation, args, expectedBody]) => {
    await server.callExpectingSuccess(operation, args);
    expect(decodeURIComponent(getSentBody()[1])).toBe(expectedBody);
  });

  test.for([
    ["POST /orders", order, 'id=o1&billing={"id":"b1","city":"Oslo"}'],
    ["POST /visits", { location: { city: "Oslo" } }, "city=Oslo"],
    ["POST /lists", { ids: [1, 2] }, "ids=[1,2]"],
  ] as const)("in OpenAPI 3.0.3, %s sends %j", async ([operation, args, expectedBody]) => {
    await openApi303Server.callExpectingSuccess(operation, args);
    expect(decodeURIComponent(getSentBody()[1])).toBe(expectedBody);
  });

  test("applies allowReserved, and rejects two values for one name", async () => {
    const { error } = await server.callExpectingError("POST /links", { id: "1", target: { id: "2" } });
    expect(error).toMatch(/id and target both serialize to the field id/);
    await server.callExpectingSuccess("POST /links", { url: "a:/b&c", target: { id: "2" } });
    expect(getSentBody()[1]).toBe("url=a:/b%26c&id=2");
  });

  test("decodes to the original fields", () => {
    const textArbitrary = fc.string({ unit: "grapheme" });
    const fieldsArbitrary = fc.dictionary(
      textArbitrary,
      fc.oneof(textArbitrary, fc.dictionary(textArbitrary, fc.oneof(textArbitrary, fc.integer()))),
    );
    const property = fc.property(fieldsArbitrary, (form) => {
      const expectedEntries = Object.entries(form).map(([name, value]) => [
        name,
        typeof value === "string" ? value : JSON.stringify(value),
      ]);
      expect([...new URLSearchParams(encodeForm(form))]).toEqual(expectedEntries);
    });
    fc.assert(property, { seed: 1 });
  });
});

test.for([
  ["PATCH /profile", { bio: "b" }, "application/merge-patch+json", '{"bio":"b"}'],
  [
    "PATCH /layout",
    { body: [{ op: "add", path: "/a", value: 1 }] },
    "application/json-patch+json",
    '[{"op":"add","path":"/a","value":1}]',
  ],
  ["POST /messages", { file: { text: "To: a@example.com" } }, "message/rfc822", "To: a@example.com"],
  ["POST /messages", { file: { text: "Hi", filename: "a.txt" } }, "message/rfc822", "Hi"],
  ["PUT /logo", { file: { text: "PNG", filename: "a.png" } }, "image/png", "PNG"],
  [
    "POST /logs",
    { body: [{ level: "a\nb" }, { level: "c" }] },
    "application/jsonl",
    '{"level":"a\\nb"}\n{"level":"c"}\n',
  ],
  ["POST /records", { body: [{ level: "a" }] }, "application/json-seq", '\u001e{"level":"a"}\n'],
  ["POST /signals", { body: [{ event: "e", data: "1\n2" }] }, "text/event-stream", "event: e\ndata: 1\ndata: 2\n\n"],
  [
    "POST /frames",
    { body: [{ text: "1" }, { text: "2" }] },
    "multipart/mixed; boundary=B0",
    "--B0\nContent-Type: image/jpeg\n\n1\n--B0\nContent-Type: image/jpeg\n\n2\n--B0--\n",
  ],
  ["POST /widgets", { settings: { a: 1 } }, "application/json", '{"settings":{"a":1}}'],
  ["QUERY /reports", { year: 2020 }, "application/json", '{"year":2020}'],
  ["PURGE /cache", { key: "k" }, "application/json", '{"key":"k"}'],
] as const)("%s sends %j as %s", async ([operation, args, mediaType, expectedBody]) => {
  await server.callExpectingSuccess(operation, args);
  expect(getSentBody()).toEqual([mediaType, expectedBody]);
  expect(api.requests[0].method).toBe(operation.split(" ")[0]);
});

test.for([
  ["PATCH /layout", { body: { a: 1 } }, /body must be array/],
  ["POST /logs", { body: [{}] }, /body\.0\.level is required/],
  ["POST /signals", { body: [{ event: "a\ndata: b" }] }, /Invalid event field event/],
  ["POST /bundles", { part_1: { level: "a" }, parts: ["c"] }, /parts requires part_2/],
] as const)("%s rejects %j", async ([operation, args, expectedMessage]) => {
  expect((await server.callExpectingError(operation, args)).error).toMatch(expectedMessage);
  expect(api.requests).toEqual([]);
});

test("a part without a type is a file, and each part follows its Encoding Object", async () => {
  const profileImage = { base64: btoa("JPEG"), filename: "me.jpg" };
  await server.callExpectingSuccess("POST /avatars", {
    profileImage,
    scans: [{ text: "1" }],
    data: { a: 1 },
    address: "<a/>",
    note: null,
  });
  expect(getSentBody()[1].split("--B0\n").slice(1)).toEqual([
    'X-Kind: avatar\nContent-Disposition: form-data; name="profileImage"; filename="me.jpg"\nContent-Type: image/jpeg\n\nJPEG\n',
    'Content-Disposition: form-data; name="scans"; filename="scans"\nContent-Type: application/octet-stream\n\n1\n',
    'Content-Disposition: form-data; name="data"\nContent-Type: application/json\n\n{"a":1}\n',
    'Content-Disposition: form-data; name="address"\nContent-Type: application/xml\n\n<a/>\n',
    'Content-Disposition: form-data; name="note"\n\n\n--B0--\n',
  ]);
});

test("positional parts are sent in order, and may be nested", async () => {
  await server.callExpectingSuccess("POST /bundles", {
    parts: ["c"],
    part_2: { part_1: "b", part_2: { text: "PNG" } },
    part_1: { level: "a" },
  });
  const textPartHeader = "Content-Type: text/plain; charset=utf-8";
  expect(getSentBody()).toEqual([
    "multipart/related; type=application/json; boundary=B0",
    [
      '--B0\nContent-Type: application/json\n\n{"level":"a"}',
      "--B0\nContent-Type: multipart/mixed; boundary=B1\n",
      `--B1\n${textPartHeader}\n\nb`,
      "--B1\nContent-Type: image/png\n\nPNG\n--B1--\n",
      `--B0\n${textPartHeader}\n\nc\n--B0--\n`,
    ].join("\n"),
  ]);
});

test("applies the encoding of a querystring parameter", async () => {
  await server.callExpectingSuccess("GET /forecast", {
    where: { days: [1, 2], near: { city: "Oslo" }, area: { id: "1" } },
  });
  expect(decodeURIComponent(api.requests[0].url)).toBe('/forecast?days=1,2&near[city]=Oslo&area={"id":"1"}');
});

test("allowReserved keeps a path value inside its segment", async () => {
  await server.callExpectingSuccess("GET /roles/{urn}", { urn: "urn:a@b/c?%2e" });
  expect(api.getRequestLines()).toEqual(["GET /roles/urn:a@b%2Fc%3F%252e"]);
});
