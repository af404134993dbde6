import { expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  stringSchema,
} from "../support/spec.ts";

const declareResponseHeaders = (...headerNames) => ({
  responses: { 200: { headers: Object.fromEntries(headerNames.map((name) => [name, { schema: stringSchema }])) } },
});
const api = await startMockApi();
const server = await serveSpec(
  createOpenApiSpec({
    "GET /settings": declareResponseHeaders("ETag", "X-Revision", "X-Auth-Token", "X-RateLimit-Remaining"),
    "GET /policy": {},
    "PATCH /policy": {
      parameters: [createParameter("header", "If-Match")],
      ...createRequestBody(createObjectSchema({ mode: stringSchema })),
    },
    "POST /login": {},
    "POST /pings": {},
  }),
  api,
);

test("returns declared headers except secrets and transport headers", async () => {
  const headers = { etag: '"v1"', "x-revision": "4", "x-auth-token": "t0ken", "x-ratelimit-remaining": "9", via: "a" };
  api.setResponses({ headers, body: { mode: "on" } });
  expect(await server.callExpectingSuccess("GET /settings")).toEqual({
    data: { mode: "on" },
    headers: { etag: '"v1"', "x-revision": "4" },
    hidden: ["headers.x-auth-token"],
  });
});

test("returns an undeclared ETag if a write accepts If-Match", async () => {
  api.setResponses({ headers: { etag: '"v1"' }, body: { mode: "on" } });
  expect((await server.callExpectingSuccess("GET /policy")).headers).toEqual({ etag: '"v1"' });
});

test("omits a login cookie and notes that it is not stored", async () => {
  api.setResponses({ headers: { "set-cookie": "sid=abc123" }, body: { user: "u" } });
  expect(await server.callExpectingSuccess("POST /login")).toEqual({
    data: { user: "u" },
    notes: [expect.stringContaining("cookie")],
  });
  expect(await server.callExpectingSuccess("POST /pings")).toEqual({ data: { user: "u" } });
});

test.for([
  [201, { location: "/pings/7" }, { location: "/pings/7" }],
  [202, { "operation-location": "/operations/7" }, { headers: { "operation-location": "/operations/7" } }],
])("status %i returns the header that contains the resource ID", async ([status, headers, expectedResult]) => {
  api.setResponses({ status, headers, body: { message: "Accepted" } });
  expect(await server.callExpectingSuccess("POST /pings")).toMatchObject(expectedResult);
});
