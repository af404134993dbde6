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
  createResponses,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

const VALUES_BY_KIND = {
  text: [stringSchema, "blue"],
  list: [createArraySchema(stringSchema), ["blue", "black"]],
  object: [createObjectSchema({ R: integerSchema, G: integerSchema }), { R: 100, G: 200 }],
} as const;

const STYLE_ROWS = [
  ["path", "simple", false, "text", "blue"],
  ["path", "simple", false, "list", "blue,black"],
  ["path", "simple", false, "object", "R,100,G,200"],
  ["path", "simple", true, "list", "blue,black"],
  ["path", "simple", true, "object", "R=100,G=200"],
  ["path", "label", false, "text", ".blue"],
  ["path", "label", false, "list", ".blue,black"],
  ["path", "label", false, "object", ".R,100,G,200"],
  ["path", "label", true, "list", ".blue.black"],
  ["path", "label", true, "object", ".R=100.G=200"],
  ["path", "matrix", false, "text", ";color=blue"],
  ["path", "matrix", false, "list", ";color=blue,black"],
  ["path", "matrix", false, "object", ";color=R,100,G,200"],
  ["path", "matrix", true, "list", ";color=blue;color=black"],
  ["path", "matrix", true, "object", ";R=100;G=200"],
  ["query", undefined, undefined, "list", "color=blue&color=black"],
  ["query", "form", false, "text", "color=blue"],
  ["query", "form", false, "list", "color=blue,black"],
  ["query", "form", false, "object", "color=R,100,G,200"],
  ["query", "form", true, "object", "R=100&G=200"],
  ["query", "spaceDelimited", false, "list", "color=blue%20black"],
  ["query", "spaceDelimited", false, "object", "color=R%20100%20G%20200"],
  ["query", "pipeDelimited", undefined, "list", "color=blue%7Cblack"],
  ["query", "pipeDelimited", true, "list", "color=blue&color=black"],
  ["query", "deepObject", true, "object", "color%5BR%5D=100&color%5BG%5D=200"],
  ["header", undefined, undefined, "text", "blue"],
  ["header", "simple", false, "list", "blue,black"],
  ["header", "simple", false, "object", "R,100,G,200"],
  ["header", "simple", true, "object", "R=100,G=200"],
  ["cookie", undefined, undefined, "text", "color=blue"],
  ["cookie", "form", false, "list", "color=blue,black"],
  ["cookie", "cookie", undefined, "list", "color=blue; color=black"],
  ["cookie", "cookie", undefined, "object", "R=100; G=200"],
] as const;

const styleCases = STYLE_ROWS.map(([location, style, explode, kind, expectedValue], index) => {
  const path = `/palette${index}${location === "path" ? "/{color}" : ""}`;
  return { location, style, explode, kind, expectedValue, operation: `GET ${path}` };
});

const jsonContentFields = {
  schema: undefined,
  content: { "application/json": { schema: createObjectSchema({ tags: createArraySchema(stringSchema) }) } },
};
const formContentFields = {
  schema: undefined,
  content: {
    "application/x-www-form-urlencoded": { schema: createObjectSchema({ city: stringSchema, days: integerSchema }) },
  },
};
const spec = createOpenApiSpec(
  {
    ...Object.fromEntries(
      styleCases.map(({ operation, location, style, explode, kind }) => [
        operation,
        { parameters: [createParameter(location, "color", VALUES_BY_KIND[kind][0], { style, explode })] },
      ]),
    ),
    "GET /notes/{key}": {
      parameters: [
        createParameter("path", "key"),
        createParameter("query", "text"),
        createParameter("query", "tags", createArraySchema(stringSchema), { explode: false }),
        createParameter("header", "trace"),
        createParameter("cookie", "theme"),
      ],
    },
    "GET /mirror": { parameters: [createParameter("query", "target", stringSchema, { allowReserved: true })] },
    "GET /digest": { parameters: [createParameter("query", "filter", {}, jsonContentFields)] },
    "GET /forecast": { parameters: [createParameter("querystring", "where", {}, formContentFields)] },
    "GET /weather": {
      parameters: [
        createParameter("query", "units", { ...stringSchema, default: "metric" }),
        createParameter("query", "hourly", booleanSchema),
        createParameter("query", "days", integerSchema),
      ],
    },
    "GET /ledger": { parameters: [createParameter("query", "created<"), createParameter("query", "created[gt]")] },
    "GET /accounts/{number}": { parameters: [createParameter("path", "number", { type: "integer", format: "int64" })] },
    "GET /export?format=csv": {
      parameters: [
        createParameter("query", "year", integerSchema),
        createParameter("query", "where", { type: "object" }),
      ],
    },
    "GET /alerts/{id}": {
      parameters: ["path", "query"].map((location) =>
        createParameter(location, location === "path" ? "id" : "team", { ...integerSchema, readOnly: true }),
      ),
    },
    "GET /proxy": {
      parameters: [createParameter("header", "Host"), createParameter("header", "X-HTTP-Method-Override")],
    },
    "POST /fares/search": {
      parameters: [
        createParameter("header", "X-HTTP-Method-Override", { ...stringSchema, default: "GET" }, { required: true }),
      ],
    },
    "GET /queues/{state}": {
      parameters: [
        createParameter("path", "state", { ...stringSchema, enum: ["", "open"] }),
        { name: "", in: "query" },
      ],
    },
    "GET /charts/{id}{.format}": { parameters: [createParameter("path", "id"), createParameter("path", "format")] },
    "GET /matches": { parameters: [createParameter("query", "sample", { ...stringSchema, format: "binary" })] },
    "GET /changes": {
      parameters: [createParameter("query", "cursor", stringSchema, { required: true })],
      ...createResponses(createArraySchema(stringSchema)),
    },
    "GET /zones": { parameters: [createParameter("query", "code", { ...stringSchema, pattern: "^[a-z]{2}\\-\\d$" })] },
    "GET /blobs/{name}.{extension}": {
      parameters: [createParameter("path", "name"), createParameter("path", "extension")],
    },
  },
  { openapi: "3.2.0", servers: [{ url: "/v2" }] },
);

const api = await startMockApi();
const server = await serveSpec(spec, api);

describe("styles", () => {
  test.for(styleCases)(
    "$location $style explode=$explode $kind",
    async ({ operation, location, kind, expectedValue }) => {
      await server.callExpectingSuccess(operation, { color: VALUES_BY_KIND[kind][1] });
      const [{ url, headers }] = api.requests;
      const sentValues = {
        path: url.split("/")[3],
        query: url.split("?")[1],
        header: headers.color,
        cookie: headers.cookie,
      };
      expect(sentValues[location]).toBe(expectedValue);
    },
  );
});

test.for([
  ["a path value is one segment", "GET /notes/{key}", { key: "a/b c?d#e%" }, "/notes/a%2Fb%20c%3Fd%23e%25"],
  ["a URL in a path value", "GET /notes/{key}", { key: "//other.invalid/x" }, "/notes/%2F%2Fother.invalid%2Fx"],
  ["percent-encoded dots stay literal", "GET /notes/{key}", { key: "%2e%2e" }, "/notes/%252e%252e"],
  [
    "a query value is one value",
    "GET /notes/{key}",
    { key: "k", text: "a&b=c+ é" },
    "/notes/k?text=a%26b%3Dc%2B%20%C3%A9",
  ],
  ["a comma inside an item", "GET /notes/{key}", { key: "k", tags: ["a,b", "c"] }, "/notes/k?tags=a%2Cb,c"],
  ["an array as a JSON string", "GET /notes/{key}", { key: "k", tags: '["a","b"]' }, "/notes/k?tags=a,b"],
  ["a JSON string where a string is expected", "GET /notes/{key}", { key: "k", text: "[1]" }, "/notes/k?text=%5B1%5D"],
  ["a number where a string is expected", "GET /notes/{key}", { key: 12 }, "/notes/12"],
  ["allowReserved", "GET /mirror", { target: "a/b:c?d&e#f" }, "/mirror?target=a/b:c?d%26e%23f"],
  ["a JSON parameter", "GET /digest", { filter: { tags: ["a"] } }, "/digest?filter=%7B%22tags%22%3A%5B%22a%22%5D%7D"],
  ["an entire query string", "GET /forecast", { where: { city: "A B", days: 2 } }, "/forecast?city=A%20B&days=2"],
  ["no default is added", "GET /weather", {}, "/weather"],
  ["null is treated as omitted", "GET /weather", { units: null }, "/weather"],
  [
    "empty, false and zero",
    "GET /weather",
    { units: "", hourly: false, days: 0 },
    "/weather?units=&hourly=false&days=0",
  ],
  ["numbers and booleans as strings", "GET /weather", { hourly: "true", days: "3" }, "/weather?hourly=true&days=3"],
  ["a 64-bit integer", "GET /accounts/{number}", { number: "9223372036854775807" }, "/accounts/9223372036854775807"],
  ["parameters whose schema is readOnly", "GET /alerts/{id}", { id: 1, team: 2 }, "/alerts/1?team=2"],
  ["a query in the path", "GET /export?format=csv", { year: 2020 }, "/export?format=csv&year=2020"],
  ["two values in a segment", "GET /blobs/{name}.{extension}", { name: "a", extension: "txt" }, "/blobs/a.txt"],
] as const)("%s", async ([, operation, args, expectedUrl]) => {
  await server.callExpectingSuccess(operation, args);
  expect(api.getRequestLines()).toEqual([`GET /v2${expectedUrl}`]);
});

test.for([
  ["GET /notes/{key}", { key: ".." }, /change the request URL/],
  ["GET /notes/{key}", { key: "." }, /change the request URL/],
  ["GET /notes/{key}", { key: "a/../../admin" }, /change the request URL/],
  ["GET /notes/{key}", { key: "..\\admin" }, /change the request URL/],
  ["GET /notes/{key}", { key: "" }, /key .*must not be empty/],
  ["GET /notes/{key}", { key: "k", trace: "a\r\nx-admin: 1" }, /trace .*line breaks/],
  ["GET /notes/{key}", { key: "\ud800" }, /key .*surrogate/],
  ["GET /export?format=csv", { where: { format: "sql" } }, /where cannot override format/],
  ["GET /accounts/{number}", { number: 2 ** 60 }, /number .*digits as a string/],
  ["GET /accounts/{number}", { number: "1/2" }, /number must be integer/],
] as const)("%s rejects %j before sending a request", async ([operation, args, expectedMessage]) => {
  expect((await server.callExpectingError(operation, args)).error).toMatch(expectedMessage);
  expect(api.requests).toEqual([]);
});

test("names that clients reject get distinct portable keys, and are sent unchanged", async () => {
  const keys = Object.keys(server.getTool("GET /ledger").inputSchema.properties).filter((key) =>
    key.startsWith("created"),
  );
  expect(keys).toEqual([expect.stringMatching(/^\w+$/), expect.stringMatching(/^\w+$/)]);
  await server.callExpectingSuccess("GET /ledger", { [keys[0]]: "1", [keys[1]]: "2" });
  expect(Object.fromEntries(api.requests[0].query)).toEqual({ "created<": "1", "created[gt]": "2" });
});

test("headers that would change the host or the method are not exposed as arguments", () => {
  expect(Object.keys(server.getTool("GET /proxy").inputSchema.properties).join()).not.toMatch(/host|method/i);
});

test("a required override to GET is sent, and cannot specify another method", async () => {
  await server.callExpectingError("POST /fares/search", { X_HTTP_Method_Override: "DELETE" });
  await server.callExpectingSuccess("POST /fares/search");
  expect(api.requests.map(({ headers }) => headers["x-http-method-override"])).toEqual(["GET"]);
});

test("omits an empty enum value from a path parameter, and skips only the unnamed parameter", () => {
  expect(server.getTool("GET /queues/{state}").inputSchema.properties.state.enum).toEqual(["open"]);
});

test.for([
  ["a dot before a placeholder", "GET /charts/{id}{.format}", { id: "7", format: "png" }, "/charts/7.png"],
  ["a file in the query", "GET /matches", { sample: { text: "abc" } }, "/matches?sample=abc"],
  ["a cursor that the first call requires", "GET /changes", { cursor: "c1" }, "/changes?cursor=c1"],
])("%s is sent", async ([, operation, args, url]) => {
  await server.callExpectingSuccess(operation, args);
  expect(api.getRequestLines()).toEqual([`GET /v2${url}`]);
});

test("a pattern with an escaped hyphen is enforced", async () => {
  await server.callExpectingError("GET /zones", { code: "eu1" });
  await server.callExpectingSuccess("GET /zones", { code: "eu-1" });
  expect(api.getRequestLines()).toEqual(["GET /v2/zones?code=eu-1"]);
});

test("any text arrives unchanged in a path, a query and a cookie, or is rejected", async () => {
  const specialCharacter = fc.constantFrom(..."/\\.%?#&=+;, \"'\n\0é😀".split(/(?:)/u), "%2F", "..", "a");
  const textArbitrary = fc.oneof(
    fc.string({ unit: specialCharacter, minLength: 1 }),
    fc.string({ unit: "binary", minLength: 1 }),
  );
  const property = fc.asyncProperty(textArbitrary, async (value) => {
    api.setResponses();
    const result = await server.callTool("GET /notes/{key}", { key: value, text: value, theme: value });
    if (result.isError) {
      expect(value).toMatch(/(^|[/\\])\.\.?([/\\;]|$)/);
      expect(api.requests).toEqual([]);
      return;
    }
    const [{ path, query, headers }] = api.requests;
    expect(path.split("/").map(decodeURIComponent)).toEqual(["", "v2", "notes", value]);
    expect([...query]).toEqual([["text", value]]);
    expect(headers.cookie.split(/[;=]/).map(decodeURIComponent)).toEqual(["theme", value]);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
