import { describe, expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createResponses,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

const securitySchemes = {
  headerKey: { type: "apiKey", in: "header", name: "X-Key" },
  queryKey: { type: "apiKey", in: "query", name: "key" },
  cookieKey: { type: "apiKey", in: "cookie", name: "sid" },
  unset: { type: "apiKey", in: "header", name: "X-Unset" },
  basic: { type: "http", scheme: "basic" },
  bearer: { type: "http", scheme: "bearer" },
  prefixed: { type: "apiKey", in: "header", name: "Authorization", description: 'Prepend "token" and a space.' },
};
const requireSchemes = (...alternatives: string[][]) => ({
  security: alternatives.map((schemeNames) => Object.fromEntries(schemeNames.map((name) => [name, []]))),
});
const combinedSecurity = requireSchemes(["bearer", "headerKey", "queryKey", "cookieKey"]);
const spec = createOpenApiSpec(
  {
    "GET /attic": requireSchemes(["headerKey"]),
    "GET /barn": requireSchemes(["queryKey"]),
    "GET /cellar": { ...requireSchemes(["cookieKey"]), parameters: [createParameter("cookie", "theme")] },
    "GET /dairy": requireSchemes(["basic"]),
    "GET /estate": {},
    "GET /forge": requireSchemes(["prefixed"]),
    "GET /garden": requireSchemes(["unset"], ["headerKey"]),
    "GET /hall": requireSchemes(["headerKey", "queryKey"]),
    "GET /inn": requireSchemes(),
    "GET /jetty": requireSchemes(["headerKey", "unset"]),
    "GET /kiln": requireSchemes(["unset"]),
    "GET /lodge": { ...requireSchemes(["basic"]), parameters: [createParameter("header", "X-Key")] },
    "GET /manor": {
      ...requireSchemes(["headerKey"], ["queryKey"]),
      parameters: [createParameter("query", "key", stringSchema, { required: true })],
    },
    "GET /vault": combinedSecurity,
    "POST /deposits": { ...combinedSecurity, ...createRequestBody(createObjectSchema({ note: stringSchema })) },
    "GET /coins": {
      ...combinedSecurity,
      parameters: [createParameter("query", "page", integerSchema)],
      ...createResponses(createArraySchema(integerSchema)),
    },
  },
  { components: { securitySchemes }, ...requireSchemes(["bearer"]) },
);

const SECRETS = {
  MOCK_HEADER_KEY: "SECRET-header",
  MOCK_QUERY_KEY: "SECRET query/+",
  MOCK_COOKIE_KEY: "SECRET-cookie",
  MOCK_PASSWORD: "SECRET:pässword",
  MOCK_TOKEN: "SECRET-token",
};
const BASIC_CREDENTIALS = Buffer.from("keeper:SECRET:pässword").toString("base64");
const KEY_QUERY = "key=SECRET%20query%2F%2B";

const [api, crossOriginApi] = [await startMockApi(), await startMockApi()];
const server = await serveSpec(spec, api, { ...SECRETS, MOCK_USERNAME: "keeper", MCP_LOG_LEVEL: "debug" });

test.for([
  ["a key in a header", "GET /attic", { "x-key": "SECRET-header" }],
  ["a key in the query", "GET /barn", { query: KEY_QUERY }],
  ["a key in a cookie", "GET /cellar", { cookie: "sid=SECRET-cookie" }],
  ["Basic credentials", "GET /dairy", { authorization: `Basic ${BASIC_CREDENTIALS}` }],
  ["a Bearer token for spec-level security", "GET /estate", { authorization: "Bearer SECRET-token" }],
  ["a prefix from the scheme description", "GET /forge", { authorization: "token SECRET-token" }],
  ["the configured alternative", "GET /garden", { "x-key": "SECRET-header" }],
  [
    "a key that the operation declares only as a parameter",
    "GET /lodge",
    { authorization: `Basic ${BASIC_CREDENTIALS}`, "x-key": "SECRET-header" },
  ],
  ["a required key in addition to the first alternative", "GET /manor", { "x-key": "SECRET-header", query: KEY_QUERY }],
  ["all schemes of a combined requirement", "GET /hall", { "x-key": "SECRET-header", query: KEY_QUERY }],
  ["no credentials to a public operation", "GET /inn", {}],
] as const)("sends %s", async ([, operation, expected]) => {
  await server.callExpectingSuccess(operation);
  const [{ url, headers }] = api.requests;
  const { authorization, cookie } = headers;
  expect({ query: url.split("?")[1], authorization, cookie, "x-key": headers["x-key"] }).toEqual(expected);
});

test("appends a cookie argument without overriding the credential cookie", async () => {
  await server.callExpectingSuccess("GET /cellar", { theme: "x; sid=mine" });
  expect(api.requests[0].headers.cookie).toBe("sid=SECRET-cookie; theme=x%3B%20sid%3Dmine");
});

test("reports the missing variable of a combined requirement and sends no request", async () => {
  expect((await server.callExpectingError("GET /jetty")).error).toMatch(/must set MOCK_UNSET\./);
  expect(api.requests).toEqual([]);
});

test.for([
  ["GET /kiln", /No credentials were sent.*must set MOCK_UNSET/],
  ["GET /estate", /must check MOCK_TOKEN/],
] as const)("reports the credential variable after a 401 on %s", async ([operation, message]) => {
  api.setResponses({ status: 401 });
  expect((await server.callExpectingError(operation)).error).toMatch(message);
  expect(api.requests).toHaveLength(1);
});

test("reads an API key parameter from the environment", async () => {
  const parameterKeySpec = createOpenApiSpec({
    "GET /attic": { parameters: [createParameter("header", "X-API-Key")] },
  });
  const parameterKeyServer = await serveSpec(parameterKeySpec, api, { MOCK_API_KEY: "SECRET-key" });
  expect(JSON.stringify(parameterKeyServer.getTool("GET /attic").inputSchema)).not.toMatch(/api.?key/i);
  await parameterKeyServer.callExpectingSuccess("GET /attic");
  expect(api.requests[0].headers["x-api-key"]).toBe("SECRET-key");
});

describe("secrets", () => {
  test.for([
    ["GET /vault", 200, "application/json"],
    ["GET /vault", 200, "text/plain"],
    ["GET /vault", 400, "application/json"],
    ["GET /vault", 500, "text/html"],
    ["GET /dairy", 200, "application/json"],
  ] as const)(
    "are redacted from results and logs when %s echoes them with status %i as %s",
    async ([operation, status, mediaType]) => {
      api.setResponses(({ url, headers, query }) => ({
        status,
        headers: { "content-type": mediaType },
        body: { url, headers, [query.get("key") ?? "key"]: "as a name" },
      }));
      const resultJson = JSON.stringify(await server.callTool(operation));
      expect(resultJson).toContain("[redacted]");
      expect(resultJson + server.getStderr()).not.toMatch(new RegExp(`SECRET|${BASIC_CREDENTIALS}`));
    },
  );

  test("are sent after a same-origin redirect", async () => {
    api.setResponses({ status: 302, headers: { location: "/safe" } }, { body: { moved: true } });
    expect(await server.callExpectingSuccess("GET /vault")).toEqual({ data: { moved: true } });
    expect(api.requests[1]).toMatchObject({ url: `/safe?${KEY_QUERY}`, headers: { "x-key": "SECRET-header" } });
  });

  test.for([301, 302, 303, 307, 308])("are not sent after a cross-origin %i redirect", async (status) => {
    api.setResponses({ status, headers: { location: `${crossOriginApi.url}/file?signature=abc&${KEY_QUERY}` } });
    crossOriginApi.setResponses({ body: { from: "elsewhere" } });
    expect(await server.callExpectingSuccess("GET /vault")).toEqual({ data: { from: "elsewhere" } });
    expect(crossOriginApi.getRequestLines()).toEqual(["GET /file?signature=abc"]);
    expect(JSON.stringify(crossOriginApi.requests[0].headers)).not.toContain("SECRET");
  });

  test("are not sent when another origin redirects back to the API", async () => {
    api.setResponses({ status: 302, headers: { location: crossOriginApi.url } }, { body: {} });
    crossOriginApi.setResponses({ status: 302, headers: { location: `${api.url}/admin` } });
    await server.callTool("GET /vault");
    expect(api.requests[1].url).toBe("/admin");
    expect(JSON.stringify(api.requests[1].headers)).not.toContain("SECRET");
  });

  test("in a request body are not forwarded to another origin", async () => {
    api.setResponses({ status: 307, headers: { location: crossOriginApi.url } });
    expect((await server.callExpectingError("POST /deposits", { note: "private" })).error).toMatch(
      /redirect was not followed/,
    );
    expect(crossOriginApi.requests).toEqual([]);
  });

  test("in a next link are excluded from the cursor, as are its host and path", async () => {
    const link = `<${crossOriginApi.url}/other?page=2&admin=1&${KEY_QUERY}>; rel="next"`;
    api.setResponses({ headers: { link }, body: [1] }, { body: [2] });
    const { next_cursor: cursor } = await server.callExpectingSuccess("GET /coins");
    expect(Buffer.from(cursor.slice(1), "base64url").toString()).not.toContain("SECRET");
    expect((await server.callExpectingSuccess("GET /coins", { cursor })).items).toEqual([2]);
    expect(api.requests[1].url).toBe(`/coins?page=2&${KEY_QUERY}`);
    expect(crossOriginApi.requests).toEqual([]);
  });
});
