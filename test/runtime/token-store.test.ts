import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import Provider from "oidc-provider";
import { beforeEach, expect, test } from "vitest";
import { registerCleanup } from "../support/cleanup.ts";
import { generateTempProject, runMcpgen } from "../support/cli.ts";
import { connectStdioClient, getServerEntryPath } from "../support/client.ts";
import { createTempDirectory, resolveSpecFile } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import { CLI_PATH } from "../support/paths.ts";
import { createOpenApiSpec } from "../support/spec.ts";

const [api, issuer] = [await startMockApi(), await startMockApi()];
const flows = { authorizationCode: { authorizationUrl: issuer.url, tokenUrl: `${issuer.url}/token`, scopes: {} } };
const spec = resolveSpecFile(
  createOpenApiSpec(
    { "GET /profile": {} },
    { components: { securitySchemes: { login: { type: "oauth2", flows } } }, security: [{ login: [] }] },
  ),
);
const project = await generateTempProject(spec, "--name", "mock");
const CALL_ARGS = ["call", project, "get_profile"];

let env: Record<string, string>;
/** Each refresh token `NAME-N` is single-use, and is rotated to `NAME-(N+1)`. */
function rotateToken({ text }) {
  const token = new URLSearchParams(text).get("refresh_token");
  if (listSentTokens().filter((sentToken) => sentToken === token).length > 1)
    return { status: 400, body: { error: "invalid_grant" } };
  const nextRefreshToken = token.replace(/\d+$/, (sequenceNumber) => `${Number(sequenceNumber) + 1}`);
  return { body: { access_token: `access-${token}`, refresh_token: nextRefreshToken, expires_in: 0 } };
}
const listSentTokens = () => issuer.requests.map(({ text }) => new URLSearchParams(text).get("refresh_token"));

beforeEach(() => {
  issuer.setResponses(rotateToken);
  const home = createTempDirectory();
  env = {
    HOME: home,
    USERPROFILE: home,
    MOCK_BASE_URL: api.url,
    MOCK_CLIENT_ID: "app",
    MOCK_CLIENT_SECRET: "SECRET-client",
    MOCK_REFRESH_TOKEN: "refresh-1",
  };
});

async function startServer(variables = {}, args = [getServerEntryPath(project)]) {
  const { client } = await connectStdioClient(args, { ...env, ...variables });
  return async () => (await client.callTool({ name: "get_profile" })).structuredContent;
}
const callWithNewServer = async (variables = {}, args = undefined) => (await startServer(variables, args))();
const listFiles = (directory) =>
  readdirSync(directory, { recursive: true })
    .map((name) => path.join(directory, name))
    .filter((file) => statSync(file).isFile() && path.basename(file) !== ".gitignore");

/** Starts `mcpgen call`, and resolves when the issuer has received its request. */
async function startBlockedRefresh() {
  const pendingResponse = new Promise((resolve) => issuer.setResponses((_, response) => void resolve(response)));
  const child = spawn(process.execPath, [CLI_PATH, ...CALL_ARGS], { env, stdio: "ignore" });
  registerCleanup(() => child.kill("SIGKILL"));
  const exitPromise = once(child, "exit");
  const response = await pendingResponse;
  issuer.setResponses(rotateToken);
  return { child, exited: exitPromise, response };
}

test("shares the rotated token between a generated server, mcpgen serve and mcpgen call through a 0600 file", async () => {
  expect(await callWithNewServer()).toEqual({ data: {} });
  expect(await callWithNewServer({}, [CLI_PATH, "serve", spec, "--name", "mock"])).toEqual({ data: {} });
  expect((await runMcpgen(CALL_ARGS, { env })).status).toBe(0);
  expect(listSentTokens()).toEqual(["refresh-1", "refresh-2", "refresh-3"]);
  expect(listFiles(env.HOME).map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);
});

test("never reuses a refresh token across concurrent processes", async () => {
  const toolCallers = await Promise.all([startServer(), startServer(), startServer()]);
  for (let iteration = 0; iteration < 3; iteration++)
    expect(await Promise.all(toolCallers.map((callTool) => callTool()))).toEqual(Array(3).fill({ data: {} }));
  expect(listSentTokens()).toEqual(Array.from({ length: 9 }, (_, index) => `refresh-${index + 1}`));
});

test("stores a separate entry per configured token, client ID and token URL", async () => {
  await callWithNewServer();
  await callWithNewServer({ MOCK_REFRESH_TOKEN: "replacement-1" });
  await callWithNewServer({ MOCK_CLIENT_ID: "other" });
  await callWithNewServer({ MOCK_TOKEN_URL: `${issuer.url}/other` });
  await callWithNewServer();
  expect(listSentTokens()).toEqual(["refresh-1", "replacement-1", "refresh-1", "refresh-1", "refresh-2"]);
});

test("redacts a rotated token and reuses it if the issuer stops rotating", async () => {
  await callWithNewServer();
  issuer.setResponses({ body: { access_token: "access-token", expires_in: 0 } });
  api.setResponses({ body: { echo: "refresh-2" } });
  const callTool = await startServer();
  expect([await callTool(), await callTool()]).toMatchObject(Array(2).fill({ data: { echo: "[redacted]" } }));
  expect(listSentTokens()).toEqual(["refresh-2", "refresh-2"]);
});

test("does not resend a rejected refresh token", async () => {
  issuer.setResponses({ status: 400, body: { error: "invalid_grant" } });
  const callTool = await startServer();
  const expectedError = { error: expect.stringContaining("MOCK_REFRESH_TOKEN"), upstream: { error: "invalid_grant" } };
  expect([await callTool(), await callTool()]).toMatchObject([expectedError, expectedError]);
  expect(listSentTokens()).toEqual(["refresh-1"]);
});

test("sends no refresh token if the store is unwritable or corrupt", async () => {
  const expectedError = { error: expect.stringMatching(/^Request not sent: the token store .*MCP_STATE_DIR/) };
  expect(await callWithNewServer({ MCP_STATE_DIR: spec })).toEqual(expectedError);
  await callWithNewServer();
  writeFileSync(listFiles(env.HOME)[0], "not a database".repeat(100));
  expect(await callWithNewServer()).toEqual(expectedError);
  expect(listSentTokens()).toEqual(["refresh-1"]);
});

test("keeps the stored token usable after the lock holder is killed", async () => {
  await callWithNewServer();
  const { child, exited: exitPromise } = await startBlockedRefresh();
  const blockedResult = await callWithNewServer({ MCP_TIMEOUT_SECONDS: "0.05" });
  expect(blockedResult.error).toMatch(/another process holds the lock/);
  child.kill("SIGKILL");
  await exitPromise;
  for (const file of listFiles(env.HOME)) expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await callWithNewServer()).toEqual({ data: {} });
  expect(listSentTokens()).toEqual(["refresh-2"]);
});

test("defers SIGTERM during a refresh until the rotated token is stored", async () => {
  const { child, exited: exitPromise, response } = await startBlockedRefresh();
  child.kill("SIGTERM");
  const callTool = await startServer();
  response.end(JSON.stringify({ access_token: "access-token", refresh_token: "refresh-2" }));
  expect(await exitPromise).toEqual([null, "SIGTERM"]);
  await callTool();
  expect(listSentTokens()).toEqual(["refresh-2"]);
});

test("preserves the grant across restarts against oidc-provider, which revokes it on token reuse", async () => {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  registerCleanup(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(url, {
    clients: [
      {
        client_id: "app",
        client_secret: "SECRET-client",
        grant_types: ["authorization_code", "refresh_token"],
        redirect_uris: [url],
      },
    ],
    rotateRefreshToken: true,
  });
  server.on("request", provider.callback());
  const [accountId, scope] = ["ann", "offline_access"];
  const grant = new provider.Grant({ accountId, clientId: "app" });
  grant.addOIDCScope(scope);
  const [client, grantId] = [await provider.Client.find("app"), await grant.save()];
  const token = await new provider.RefreshToken({
    accountId,
    client,
    grantId,
    scope,
    gty: "authorization_code",
  }).save();
  const variables = { MOCK_TOKEN_URL: `${url}/token`, MOCK_REFRESH_TOKEN: token };

  expect(await callWithNewServer(variables)).toEqual({ data: {} });
  expect(await Promise.all([callWithNewServer(variables), callWithNewServer(variables)])).toEqual([
    { data: {} },
    { data: {} },
  ]);
  const emptyStoreResult = await callWithNewServer({ ...variables, MCP_STATE_DIR: createTempDirectory() });
  expect(emptyStoreResult.upstream.error).toBe("invalid_grant");
});
