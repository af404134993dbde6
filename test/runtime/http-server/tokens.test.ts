import { Client, ClientCredentialsProvider, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { decodeJwt, SignJWT, UnsecuredJWT } from "jose";
import { describe, expect, test } from "vitest";
import { findFreePort } from "../../live/service.ts";
import { startAuthorizationServer } from "../../support/authorization-server.ts";
import {
  ACCEPT_CONFIRMATION,
  connectHttpClient,
  createBearerHeader,
  sendHttpRequest,
  sendLatestProtocolRequest,
  startHttpServer,
  waitUntil,
} from "../../support/http-server.ts";
import { startMockApi } from "../../support/mock-api.ts";
import { createSampleProject } from "./sample-project.ts";

const SCOPES = ["mcp", "shed:read", "shed:own", "shed:lend"];
const RESOURCE = "https://mcp.example.com/shed/mcp";
const api = await startMockApi();
const clients = { ann: {}, bob: { realm: { roles: ["keeper"] } } };
const [authServer, untrustedAuthServer] = await Promise.all(
  [1, 2].map(() => startAuthorizationServer(clients, SCOPES)),
);
const roles = {
  reader: { scope: "shed:read" },
  keeper: { access: "all" },
  owner: { scope: "shed:own", access: "all", toolsets: ["loans"] },
  lender: { scope: "shed:lend", access: "write", toolsets: ["loans"] },
};
const issuerConfig = { issuer: `\${ISSUER}`, rolesClaim: "realm.roles" };
const project = await createSampleProject({ team: { oauth: { ...issuerConfig, scopes: ["mcp"] }, roles } });
const env = { SHED_BASE_URL: api.url, SHED_TOKEN: "the-servers-own", ISSUER: authServer.issuer };
const server = await startHttpServer(project, { ...env, MCP_PUBLIC_URL: RESOURCE });
const validToken = await authServer.requestToken("ann", RESOURCE, "mcp shed:read");
const claims = decodeJwt(validToken);
const listTools = (headers, url = server.url) => sendLatestProtocolRequest(url, "tools/list", {}, headers);

test("responds to a missing token with the protected resource metadata URL", async () => {
  const { status, headers } = await listTools({});
  const metadataPath = "/.well-known/oauth-protected-resource/shed/mcp";
  expect([status, headers["www-authenticate"]]).toEqual([
    401,
    `Bearer resource_metadata="https://mcp.example.com${metadataPath}"`,
  ]);
  expect((await sendHttpRequest(new URL(metadataPath, server.url))).body).toMatchObject({
    resource: RESOURCE,
    authorization_servers: [authServer.issuer],
    scopes_supported: SCOPES,
  });
});

test("the SDK's client discovers the issuer and authenticates", async () => {
  const { url } = await startHttpServer(project, env, await findFreePort());
  const authProvider = new ClientCredentialsProvider({
    clientId: "ann",
    clientSecret: authServer.secret,
    expectedIssuer: authServer.issuer,
  });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { authProvider }));
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("get_item");
  await client.close();
});

test("derives roles from a scope or claim, and never forwards or logs the token", async () => {
  const readerClient = await connectHttpClient(server.url, { token: validToken });
  const keeperClient = await connectHttpClient(server.url, {
    kind: "2025",
    token: await authServer.requestToken("bob", RESOURCE, "mcp"),
  });
  expect(await readerClient.listToolNames()).not.toContain("delete_item");
  expect(await keeperClient.listToolNames()).toContain("delete_item");
  await readerClient.callTool("get_item", { item_id: "a" });
  expect(api.requests[0].headers.authorization).toBe("Bearer the-servers-own");
  await waitUntil(() =>
    expect(server.getEvents("audit").at(-1)).toMatchObject({ caller: "user:ann", client: "ann", roles: ["reader"] }),
  );
  expect(JSON.stringify(api.requests) + server.getStderr()).not.toContain(validToken);
});

test("responds to insufficient scope with the least-privileged scope, and audits the call", async () => {
  const closeLoanCall = { name: "close_loan", arguments: { loan_id: "l1" } };
  const responses = [
    await sendLatestProtocolRequest(server.url, "tools/call", closeLoanCall, createBearerHeader(validToken)),
    await sendLatestProtocolRequest(
      server.url,
      "tools/call",
      { name: "call_write_tool", arguments: closeLoanCall },
      createBearerHeader(validToken),
    ),
    await sendHttpRequest(
      server.url,
      { jsonrpc: "2.0", id: 1, method: "tools/call", params: closeLoanCall },
      createBearerHeader(validToken),
    ),
  ];
  for (const { status, headers } of responses) {
    expect(status).toBe(403);
    expect(headers["www-authenticate"]).toMatch(/"insufficient_scope".* scope="mcp shed:read shed:lend", resource_m/);
  }
  const { callTool } = await connectHttpClient(server.url, { token: validToken });
  expect((await callTool("delete_item", { item_id: "a" })).error).toBe(
    "Access denied: none of your roles grants delete_item.",
  );
  expect(api.requests).toEqual([]);
  const getCloseLoanAudits = () => server.getEvents("audit").filter(({ tool }) => tool === "close_loan");
  await waitUntil(() => expect(getCloseLoanAudits().map(({ outcome }) => outcome)).toEqual(Array(3).fill("denied")));
});

const [jwtHeader, , signature] = validToken.split(".");
const tamperedPayload = Buffer.from(JSON.stringify({ ...claims, realm: { roles: ["keeper"] } })).toString("base64url");
const hmacJwt = new SignJWT(claims).setProtectedHeader({ alg: "HS256", kid: "one" });

test.each([
  [
    "for another server",
    () => authServer.requestToken("ann", "https://other.example.com/mcp", "mcp shed:read"),
    401,
    /audience.*does not match/,
  ],
  ["from another issuer", () => untrustedAuthServer.requestToken("ann", RESOURCE, "mcp shed:read"), 401, /signature/],
  [
    "that names another issuer",
    () => authServer.signToken({ ...claims, iss: untrustedAuthServer.issuer }),
    401,
    /another issuer/,
  ],
  ["that has expired", () => authServer.signToken({ ...claims, exp: claims.iat - 60 }), 401, /expired/],
  ["that never expires", () => authServer.signToken({ ...claims, exp: undefined }), 401, /no expiry/],
  ["that is not valid yet", () => authServer.signToken({ ...claims, nbf: claims.exp }), 401, /not valid yet/],
  ["without a subject", () => authServer.signToken({ ...claims, sub: undefined }), 401, /no subject/],
  ["that is bound to a key", () => authServer.signToken({ ...claims, cnf: { jkt: "x" } }), 401, /bound to a key/],
  ["with changed claims", () => `${jwtHeader}.${tamperedPayload}.${signature}`, 401, /signature/],
  ["without a signature", () => new UnsecuredJWT(claims).encode(), 401, /signature/],
  ["signed with a shared secret", () => hmacJwt.sign(Buffer.alloc(32)), 401, /signature/],
  ["that is opaque", () => "opaque", 401, /malformed/],
  [
    "without the required scope",
    () => authServer.requestToken("ann", RESOURCE, "shed:read"),
    403,
    /lacks a required scope.*scope="mcp shed:read /,
  ],
  ["without a role", () => authServer.requestToken("ann", RESOURCE, "mcp"), 403, /insufficient_scope.*no role/],
])("rejects a token %s", async (_, createToken, status, expectedError) => {
  const response = await listTools(createBearerHeader(await createToken()));
  expect(response.status).toBe(status);
  expect(response.headers["www-authenticate"]).toMatch(expectedError);
});

test("ignores a token in the query string", async () => {
  expect((await listTools({}, `${server.url}?access_token=${validToken}`)).status).toBe(401);
});

test("rejects a previously valid token after it expires", async () => {
  const headers = createBearerHeader(await authServer.requestToken("ann", RESOURCE, "mcp shed:read", 2));
  await waitUntil(async () => expect((await listTools(headers)).body.error_description).toBe("The token has expired."));
});

test("returns 503, not 401, if the issuer is unreachable", async () => {
  const stoppedAuthServer = await startAuthorizationServer(clients, SCOPES);
  const token = await stoppedAuthServer.requestToken("ann", RESOURCE, "mcp shed:read");
  stoppedAuthServer.stop();
  const { url } = await startHttpServer(project, {
    ...env,
    ISSUER: stoppedAuthServer.issuer,
    MCP_PUBLIC_URL: RESOURCE,
  });
  expect((await listTools(createBearerHeader(token), url)).status).toBe(503);
});

test("rejects a non-HTTPS issuer", async () => {
  const settings = { ...env, MCP_PUBLIC_URL: RESOURCE, ISSUER: "http://login.example.com" };
  await expect(startHttpServer(project, settings)).rejects.toThrow(/team.oauth.issuer must be an https URL/);
});

test("behind a gateway, authenticates only by the signed header", async () => {
  const gateway = { ...issuerConfig, header: "X-Identity", audience: "shed", jwksUrl: `\${ISSUER}/jwks` };
  const { url } = await startHttpServer(await createSampleProject({ team: { gateway, roles } }), env);
  const identity = { ...claims, aud: "shed" };
  const assertion = await authServer.signToken(identity);
  expect(await (await connectHttpClient(url, { headers: { "x-identity": assertion } })).listToolNames()).toContain(
    "get_item",
  );
  for (const headers of [
    { "x-identity": "ann" },
    { "x-identity": await untrustedAuthServer.signToken(identity) },
    createBearerHeader(assertion),
  ])
    expect((await listTools(headers, url)).status).toBe(401);
});

test("reports an issuer without roles with its location", async () => {
  await expect(createSampleProject({ team: { oauth: issuerConfig } })).rejects.toThrow(
    /mcpgen.yaml:1: team.oauth: .*Add team.roles/,
  );
});

describe("one user with tokens for two tenants", async () => {
  const project = await createSampleProject(
    { team: { oauth: issuerConfig, roles, sse: true } },
    { caller: { headers: { "X-Tenant": "tenant" } } },
  );
  const { url } = await startHttpServer(project, { ...env, MCP_PUBLIC_URL: RESOURCE });
  const keeperClaims = { ...claims, realm: { roles: ["keeper"] }, tenant: "north" };
  const createAuthHeaders = async (claimOverrides) =>
    createBearerHeader(await authServer.signToken({ ...keeperClaims, ...claimOverrides }));

  test("an HTTP+SSE stream accepts a renewed token, but not another caller's or one for another tenant", async () => {
    const eventReader = (await fetch(new URL("sse", url), { headers: await createAuthHeaders({}) })).body.getReader();
    const endpoint = new URL(/data: (\S+)/.exec(Buffer.from((await eventReader.read()).value))[1], url);
    const statuses = [];
    for (const claimOverrides of [{ jti: "renewed" }, { sub: "bob" }, { tenant: "south" }])
      statuses.push(
        (
          await sendHttpRequest(
            endpoint,
            { jsonrpc: "2.0", id: 1, method: "ping" },
            await createAuthHeaders(claimOverrides),
          )
        ).status,
      );
    await eventReader.cancel();
    expect(statuses).toEqual([202, 404, 404]);
  });

  test("a confirmation is valid for a renewed token, but not for another tenant", async () => {
    const deleteItem = async (claimOverrides, extraParams = {}) => {
      const params = { name: "delete_item", arguments: { item_id: "a" }, ...extraParams };
      return (await sendLatestProtocolRequest(url, "tools/call", params, await createAuthHeaders(claimOverrides))).body
        .result;
    };
    const confirmationParams = {
      requestState: (await deleteItem({})).requestState,
      inputResponses: { confirmation: ACCEPT_CONFIRMATION },
    };
    expect((await deleteItem({ tenant: "south" }, confirmationParams)).structuredContent.error).toMatch(
      /belongs to another call/,
    );
    await deleteItem({ jti: "renewed" }, confirmationParams);
    expect(api.requests.map(({ headers }) => headers["x-tenant"])).toEqual(["north"]);
  });

  test("rejects a claim value that header normalization would change", async () => {
    const { callTool } = await connectHttpClient(url, { headers: await createAuthHeaders({ tenant: "north " }) });
    expect((await callTool("get_item", { item_id: "a" })).error).toMatch(/trailing whitespace/);
    expect(api.requests).toEqual([]);
  });
});
