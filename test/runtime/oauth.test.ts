import { expect, test } from "vitest";
import { isClientAuthenticationError } from "../../src/runtime/backends/http/token-endpoint.ts";
import { serveSpec } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
import { createOpenApiSpec } from "../support/spec.ts";

const [api, issuer] = [await startMockApi(), await startMockApi()];
const flows = { clientCredentials: { tokenUrl: `${issuer.url}/token`, scopes: { read: "", admin: "" } } };
const spec = createOpenApiSpec(
  {
    "GET /profile": {},
    "GET /reports": { security: [{ login: ["admin"] }, { login: ["audit"] }, { login: ["reports"] }] },
    "POST /users": { security: [{ login: ["write", "admin"] }] },
  },
  { components: { securitySchemes: { login: { type: "oauth2", flows } } }, security: [{ login: ["read"] }] },
);
const CLIENT_ENV = { MOCK_CLIENT_ID: "app", MOCK_CLIENT_SECRET: "SECRET-client" };

const createTokenResponse = (accessToken: string, extraFields = {}) => ({
  body: { access_token: accessToken, expires_in: 3600, ...extraFields },
});
const listAuthorizationHeaders = () => api.requests.map(({ headers }) => headers.authorization);
const listTokenRequests = () => issuer.requests.map(({ text }) => text);

test("shares one client credentials grant between concurrent calls and renews a rejected token", async () => {
  const server = await serveSpec(spec, api, CLIENT_ENV);
  issuer.setResponses(createTokenResponse("SECRET-first"), createTokenResponse("SECRET-second"));
  await Promise.all([server.callExpectingSuccess("GET /profile"), server.callExpectingSuccess("GET /profile")]);
  expect(listTokenRequests()).toEqual(["grant_type=client_credentials&scope=read"]);
  expect(issuer.requests[0].headers.authorization).toBe(`Basic ${btoa("app:SECRET-client")}`);
  expect(listAuthorizationHeaders()).toEqual(["Bearer SECRET-first", "Bearer SECRET-first"]);

  api.setResponses({ status: 401 }, { body: { echo: "SECRET-second" } });
  expect(await server.callExpectingSuccess("GET /profile")).toEqual({ data: { echo: "[redacted]" }, hidden: ["echo"] });
  expect(listAuthorizationHeaders()).toEqual(["Bearer SECRET-first", "Bearer SECRET-second"]);
});

test("retries with client credentials in the body if Basic is rejected, and reports the final error", async () => {
  const server = await serveSpec(spec, api, { ...CLIENT_ENV, MOCK_SCOPES: "admin" });
  issuer.setResponses({ status: 401, body: { error: "invalid_client", error_description: "Not SECRET-client" } });
  expect(await server.callExpectingError("GET /profile")).toEqual({
    error: expect.stringContaining("MOCK_CLIENT_ID, MOCK_CLIENT_SECRET"),
    status: 401,
    upstream: { error: "invalid_client", error_description: "Not [redacted]" },
    hidden: ["upstream.error_description"],
  });
  expect(listTokenRequests()[1]).toBe(
    "grant_type=client_credentials&scope=admin&client_id=app&client_secret=SECRET-client",
  );
  expect(api.requests).toEqual([]);
});

test("requests the operation's scopes, and falls back to the next alternative if they are denied", async () => {
  const server = await serveSpec(spec, api, CLIENT_ENV);
  issuer.setResponses(({ text }) => {
    const scope = new URLSearchParams(text).get("scope");
    if (scope.includes("admin")) return { status: 400, body: { error: "invalid_scope" } };
    return createTokenResponse(`SECRET-${scope}`, scope === "audit" ? { scope: "" } : {});
  });
  await server.callExpectingSuccess("GET /profile");
  await server.callExpectingSuccess("GET /reports");
  await server.callExpectingSuccess("GET /reports");
  expect(await server.callExpectingError("POST /users")).toMatchObject({
    error: expect.stringContaining('the scope "admin write"'),
    upstream: { error: "invalid_scope" },
  });
  expect(listTokenRequests().map((text) => new URLSearchParams(text).get("scope"))).toEqual([
    "read",
    "admin",
    "audit",
    "reports",
    "admin write",
  ]);
  expect(listAuthorizationHeaders()).toEqual(["Bearer SECRET-read", "Bearer SECRET-reports", "Bearer SECRET-reports"]);
});

test.each([
  [400, { error: "invalid_grant", error_description: "Issued to another client_id" }, "refresh_token", false],
  [401, { error: "invalid_grant" }, "refresh_token", false],
  [400, { error: "invalid_request", error_description: "The token is invalid" }, "refresh_token", false],
  [400, {}, "refresh_token", false],
  [400, { error: "invalid_scope" }, "client_credentials", false],
  [500, { error: "invalid_client" }, "refresh_token", false],
  [400, { error: "invalid_client" }, "refresh_token", true],
  [400, { error: "invalid_request", error_description: "client_id is missing" }, "refresh_token", true],
  [401, {}, "refresh_token", true],
  [400, {}, "client_credentials", true],
])("status %i with %j for %s is a client authentication error: %s", (status, body, grantType, expected) => {
  expect(isClientAuthenticationError({ status, body }, grantType)).toBe(expected);
});

test("uses a configured access token without a token request", async () => {
  await (await serveSpec(spec, api, { MOCK_TOKEN: "SECRET-ready" })).callExpectingSuccess("GET /profile");
  expect(listAuthorizationHeaders()).toEqual(["Bearer SECRET-ready"]);
  expect(listTokenRequests()).toEqual([]);
});

test("reports a missing client secret variable", async () => {
  const server = await serveSpec(spec, api, { MOCK_CLIENT_ID: "app" });
  expect((await server.callExpectingError("GET /profile")).error).toMatch(/must set MOCK_CLIENT_SECRET/);
  expect([...api.requests, ...issuer.requests]).toEqual([]);
});
