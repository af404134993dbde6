import { brotliCompressSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  booleanSchema,
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createResponses,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

const MAX_RESULT_CHARS = 4000;
const BINARY_BODY = Buffer.from([0x89, 0x50, 0, 255, 13, 10, 128]);
const flags = { has_a: true, has_b: true, has_c: true, has_d: true, has_e: true, has_f: true };
const ticketSchema = createObjectSchema({
  ...Object.fromEntries(Object.keys(flags).map((name) => [name, booleanSchema])),
  id: integerSchema,
  title: stringSchema,
  status: stringSchema,
  body: stringSchema,
  audit: createObjectSchema({ log: stringSchema }),
});
const spec = createOpenApiSpec({
  "GET /profile": createResponses(createObjectSchema({ name: stringSchema })),
  "GET /tickets": createResponses(createArraySchema(ticketSchema)),
  "POST /pings": {},
  "POST /tokens": {
    summary: "Create an access token",
    ...createResponses(createObjectSchema({ token: stringSchema })),
  },
});
const api = await startMockApi();
const server = await serveSpec(spec, api, { MCP_MAX_RESULT_CHARS: String(MAX_RESULT_CHARS) });

const createTypedResponse = (mediaType: string, body: unknown, extraHeaders = {}) => ({
  headers: { "content-type": mediaType, ...extraHeaders },
  body,
});
const createCompressedResponse = (encoding: string, body: Buffer) => ({
  headers: { "content-encoding": encoding },
  body,
});

test.for([
  ["JSON with a wildcard media type", createTypedResponse("*", { name: "a" }), { name: "a" }],
  ["data that does not match the spec", { body: { name: null, extra: [1] } }, { name: null, extra: [1] }],
  [
    "64-bit integers",
    { body: '{"id":9007199254740993,"ids":[-9223372036854775808,7]}' },
    { id: "9007199254740993", ids: ["-9223372036854775808", 7] },
  ],
  [
    "long decimals",
    { body: '{"rate":0.12345678901234567891,"huge":1e400,"n":1.5}' },
    { rate: "0.12345678901234567891", huge: "1e400", n: 1.5 },
  ],
  ["a scalar", { body: "0" }, 0],
  ["null", { body: "null" }, null],
  ["JSON with a byte order mark", { body: '\ufeff{"a":1}' }, { a: 1 }],
  ["JSON labelled as text", createTypedResponse("text/plain", { a: 1 }), { a: 1 }],
  ["text that is labelled as JSON", { body: "OK" }, "OK"],
  [
    "text in a declared charset",
    createTypedResponse("text/csv; charset=iso-8859-1", Buffer.from("é,1", "latin1")),
    "é,1",
  ],
  ["gzip", createCompressedResponse("gzip", gzipSync('{"a":1}')), { a: 1 }],
  ["brotli", createCompressedResponse("br", brotliCompressSync('{"a":1}')), { a: 1 }],
] as const)("returns %s", async ([, response, expectedData]) => {
  api.setResponses(response);
  const { structuredContent, content } = await server.callTool("GET /profile");
  expect(structuredContent).toEqual({ data: expectedData });
  expect(content).toEqual([{ type: "text", text: JSON.stringify(structuredContent) }]);
});

test.for([
  [{ status: 204 }, { status: 204 }],
  [
    { status: 201, headers: { location: "/pings/7" } },
    { status: 201, location: "/pings/7" },
  ],
] as const)("returns the status of the empty response %j", async ([response, expectedResult]) => {
  api.setResponses(response);
  expect(await server.callExpectingSuccess("POST /pings")).toEqual(expectedResult);
});

const base64Body = BINARY_BODY.toString("base64");
test.for([
  ["image/png", { type: "image", mimeType: "image/png", data: base64Body }],
  ["audio/mpeg", { type: "audio", mimeType: "audio/mpeg", data: base64Body }],
  ["application/pdf", { type: "resource", resource: { mimeType: "application/pdf", blob: base64Body } }],
  ["text/plain", { type: "resource", resource: { mimeType: "text/plain", blob: base64Body } }],
] as const)("returns a binary %s body unchanged", async ([mediaType, expectedContent]) => {
  api.setResponses(createTypedResponse(mediaType, BINARY_BODY));
  const { content, structuredContent } = await server.callTool("GET /profile");
  expect(content[1]).toMatchObject(expectedContent);
  expect(structuredContent).toEqual({ file: { media_type: mediaType, bytes: BINARY_BODY.length } });
});

test("rejects an oversized file and reports its size", async () => {
  api.setResponses(createTypedResponse("application/zip", Buffer.alloc(8_000_000)));
  expect((await server.callExpectingError("GET /profile")).error).toMatch(/8000000 bytes/);
});

test("truncates a response that exceeds the maximum nesting depth", async () => {
  api.setResponses({ body: `${'{"a":['.repeat(20_000)}1${"]}".repeat(20_000)}` });
  expect(JSON.stringify(await server.callExpectingSuccess("GET /profile"))).toContain("nested too deeply");
});

test("reduces an embedded resource to its ID and name unless fields selects it", async () => {
  const padding = Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`note${index}`, "n".repeat(70)]));
  const team = { id: 2, name: "Night shift", url: "http://public.invalid/teams/2", ...padding };
  const url = "http://public.invalid/users/1";
  api.setResponses({ body: { id: 1, url, posts_url: `${url}/posts`, password: "p", team, ...padding } });
  expect(await server.callExpectingSuccess("GET /profile")).toEqual({
    data: { id: 1, url, team: { id: 2, name: "Night shift" }, ...padding },
    left_out: ["*_url", "team.*"],
    hidden: ["password"],
    notes: [expect.stringContaining("fields")],
  });
  expect((await server.callExpectingSuccess("GET /profile", { fields: ["team.*"] })).data).toEqual({ team });
});

describe("fields", () => {
  const tickets = [1, 2].map((id) => ({
    id,
    title: `Ticket ${id}`,
    status: "open",
    ...flags,
    body: "word ".repeat(100),
    audit: { log: "entry ".repeat(60) },
  }));

  test("returns the summary fields of a list and reports the omitted fields", async () => {
    api.setResponses({ body: tickets });
    const { items, left_out: omittedFields } = await server.callExpectingSuccess("GET /tickets");
    expect(items[0]).toMatchObject({ id: 1, title: "Ticket 1", status: "open" });
    expect(items[0]).not.toHaveProperty("body");
    expect(omittedFields).toContain("body");
  });

  test.for([
    [["*"], tickets],
    [["id", "audit.log"], tickets.map(({ id, audit }) => ({ id, audit }))],
    [["title[0:3]"], [{ title: "Tic" }, { title: "Tic" }]],
  ] as const)("selects %j", async ([fields, expectedItems]) => {
    api.setResponses({ body: tickets });
    expect(await server.callExpectingSuccess("GET /tickets", { fields })).toEqual({ items: expectedItems });
  });

  test("reports an unknown field and lists the available fields", async () => {
    api.setResponses({ body: tickets });
    const result = await server.callExpectingSuccess("GET /tickets", { fields: ["id", "titel"] });
    expect(result).toMatchObject({ not_found: ["titel"], left_out: expect.arrayContaining(["title"]) });
  });

  test.for([
    ["text", 'line "é" 😀\n'.repeat(1500)],
    ["an array", Array.from({ length: 3000 }, (_, index) => index)],
  ] as const)("reassembles %s by requesting each cut path", async ([, longValue]) => {
    api.setResponses({ body: { id: 1, long: longValue } });
    let result = await server.callExpectingSuccess("GET /profile");
    let reassembledValue = result.data.long;
    while (result.cut) {
      result = await server.callExpectingSuccess("GET /profile", { fields: result.cut });
      reassembledValue = reassembledValue.concat(result.data.long);
    }
    expect(api.requests.length).toBeGreaterThan(2);
    expect(reassembledValue).toEqual(longValue);
  });
});

describe("secret fields", () => {
  const body = { name: "n", password: "p", smtp: { apiKey: "k" }, next_page_token: "t", has_password: true };

  test.for([undefined, ["*"], ["password", "smtp.apiKey"]].map((fields) => ({ fields })))(
    "remain redacted with fields $fields",
    async (args) => {
      api.setResponses({ body });
      const result = await server.callExpectingSuccess("GET /profile", args);
      expect(result.hidden).toEqual(["password", "smtp.apiKey"]);
      expect(JSON.stringify(result.data)).not.toMatch(/"[pk]"/);
    },
  );

  test("do not include page tokens or flags", async () => {
    api.setResponses({ body });
    expect((await server.callExpectingSuccess("GET /profile")).data).toMatchObject({
      next_page_token: "t",
      has_password: true,
    });
  });

  test("are returned by a credential operation", async () => {
    api.setResponses({ body: { token: "new-token" } });
    expect(await server.callExpectingSuccess("POST /tokens")).toEqual({ data: { token: "new-token" } });
  });
});

test.for(["GET /profile", "GET /tickets"])(
  "%s limits the result size for any response and reports truncation",
  async (operation) => {
    const createRepeatedString = (unitArbitrary: fc.Arbitrary<string>, maxCount: number) =>
      fc.tuple(unitArbitrary, fc.nat(maxCount)).map(([text, repeatCount]) => text.repeat(repeatCount));
    const keyArbitrary = fc.oneof(
      fc.constantFrom("id", "name", "url", "a.b", "__proto__"),
      createRepeatedString(fc.string(), 30),
    );
    const { value: valueArbitrary } = fc.letrec((getArbitrary) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(
          fc.integer(),
          fc.constant(null),
          createRepeatedString(fc.string({ unit: "binary", maxLength: 4 }), 2000),
        ),
        fc.array(getArbitrary("value"), { maxLength: 8 }),
        fc.dictionary(keyArbitrary, getArbitrary("value"), { maxKeys: 8 }),
        fc
          .nat(900)
          .map((count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, index]))),
      ),
    }));
    const property = fc.asyncProperty(valueArbitrary, async (body) => {
      api.setResponses({ body: JSON.stringify(body) });
      const { content, isError } = await server.callTool(operation, { fields: ["*"] });
      const result = JSON.parse(content[0].text);
      expect(isError).toBeFalsy();
      expect(content[0].text.length).toBeLessThanOrEqual(MAX_RESULT_CHARS);
      if (JSON.stringify(body).length > 2 * MAX_RESULT_CHARS) {
        expect(result.cut ?? result.next_cursor ?? result.data_is_cut).toBeTruthy();
      }
    });
    await fc.assert(property, { seed: 2, numRuns: 120 });
  },
);
