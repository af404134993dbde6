import pg from "pg";
import { expect, test } from "vitest";
import { startAuthorizationServer } from "../support/authorization-server.ts";
import { registerCleanup } from "../support/cleanup.ts";
import { getStdout, getToolReport, runMcpgen } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";
import {
  ACCEPT_CONFIRMATION,
  CLIENT_KINDS,
  connectHttpClient,
  createBearerHeader,
  sendLatestProtocolRequest,
  startHttpServer,
  waitUntil,
} from "../support/http-server.ts";
import { findToolsByOperation } from "../support/tool-lookup.ts";
import { startGitea } from "./gitea.ts";
import { startPostgres } from "./postgres.ts";
import { startNginx, startRedis } from "./redis-nginx.ts";
import { findFreePort } from "./service.ts";

const MAX_CONCURRENT_CALLS = 20;
const MAX_CALLS_PER_MINUTE = 150;

const registerService = async (servicePromise) => {
  const service = await servicePromise;
  registerCleanup(service.stop ?? service);
  return service;
};
const [gitea, postgres, redis] = await Promise.all([startGitea(), startPostgres(), startRedis()].map(registerService));
const sendAdminRequest = (route, body) =>
  fetch(`${gitea.url}/api/v1${route}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `token ${gitea.token}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
  });
for (const username of ["ann", "bob"])
  await sendAdminRequest("/admin/users", {
    username,
    email: `${username}@example.com`,
    password: "a-long-password",
    must_change_password: false,
  });
await sendAdminRequest("/admin/users/ann/repos", { name: "support" });
const database = postgres.createDatabase(
  "desk",
  `CREATE TABLE tickets (id int PRIMARY KEY, team text NOT NULL, subject text);
   INSERT INTO tickets SELECT n, CASE WHEN n % 2 = 1 THEN 'north' ELSE 'south' END, 'Ticket ' || n FROM generate_series(1, 12) n;
   ALTER TABLE tickets ENABLE ROW LEVEL SECURITY;
   CREATE POLICY own ON tickets USING (team = current_setting('app.team'));
   CREATE ROLE tools LOGIN;
   GRANT ALL ON tickets TO tools;`,
);

const northClaims = { login: "ann", team: "north", roles: ["agent"] };
const claimsByClient = {
  ann: northClaims,
  bob: { ...northClaims, login: "bob", team: "south" },
  busy: northClaims,
  eager: northClaims,
  steady: northClaims,
};
const authorizationServer = await startAuthorizationServer(claimsByClient);
const escalateWorkflow = {
  description: "Open an issue for a ticket.",
  source: "gitea",
  arguments: { ticket: { type: "integer", required: true } },
  steps: [
    { id: "ticket", source: "desk", operation: "SELECT tickets (by key)", with: { id: "$inputs.ticket" } },
    { operation: "issueCreateIssue", with: { owner: "ann", repo: "support", title: "$steps.ticket.subject" } },
  ],
};
const project = createTempDirectory({
  "mcpgen.yaml": {
    name: "office",
    access: "all",
    sources: {
      gitea: { spec: gitea.specUrl, caller: { headers: { Sudo: "login" } } },
      desk: { spec: `\${DESK}`, access: "read", caller: { settings: { "app.team": "team" } } },
    },
    workflows: { escalate: escalateWorkflow },
    team: {
      oauth: { issuer: authorizationServer.issuer },
      roles: { agent: { access: "all" } },
      redis: true,
      sse: true,
    },
  },
});
await getStdout(runMcpgen(["generate", "-o", project], { env: { DESK: database.url } }));
const { tools } = await getToolReport(project);
const [getUserTool, deleteRepositoryTool] = ["GET /user", "DELETE /repos/{owner}/{repo}"].map(
  (operation) => findToolsByOperation(tools, operation)[0].name,
);
const [getTicketTool, searchTicketsTool] = [/^get_.*ticket$/, /^search_.*tickets$/].map(
  (pattern) => tools.find(({ name }) => pattern.test(name)).name,
);

const port = await findFreePort();
const url = `http://127.0.0.1:${port}/mcp`;
const env = {
  GITEA_BASE_URL: gitea.url,
  GITEA_TOKEN: gitea.token,
  DESK_DATABASE_URL: database.activateAccount("tools"),
  MCP_PUBLIC_URL: url,
  MCP_REDIS_URL: redis.url,
  MCP_STATE_KEY: "the same on both replicas, and long enough",
  MCP_CONCURRENT_CALLS: `${MAX_CONCURRENT_CALLS}`,
  MCP_CALLS_PER_MINUTE: `${MAX_CALLS_PER_MINUTE}`,
};
const replicas = await Promise.all([startHttpServer(project, env), startHttpServer(project, env)]);
await registerService(
  startNginx(
    port,
    replicas.map((replica) => replica.url),
  ),
);

const connectAs = async (name, options = {}, serverUrl = url) =>
  connectHttpClient(serverUrl, { token: await authorizationServer.requestToken(name, url), ...options });
const runConcurrently = (count, runTask) => Promise.all(Array.from({ length: count }, (_, index) => runTask(index)));
const queryBothSources = async ({ callTool }) => [
  (await callTool(getUserTool)).data?.login,
  (await callTool(getTicketTool, { id: 1 })).data?.subject,
];
const EXPECTED_RESULTS = ["ann", "Ticket 1"];

test("concurrent clients of every protocol revision keep their identity across both sources and replicas", async () => {
  const identities = await runConcurrently(24, async (index) => {
    const { callTool } = await connectAs(index % 2 ? "bob" : "ann", { kind: CLIENT_KINDS[index % 3] });
    const { items } = await callTool(searchTicketsTool);
    return `${(await callTool(getUserTool)).data.login} ${new Set(items.map(({ team }) => team)).size} ${items[0].team}`;
  });
  expect(identities).toEqual(identities.map((_, index) => (index % 2 ? "bob 1 south" : "ann 1 north")));
  for (const replica of replicas) expect(replica.getEvents("audit").length).toBeGreaterThan(0);
});

test("a workflow reads the read-only database and writes to the API", async () => {
  const { callTool } = await connectAs("ann");
  expect((await callTool("escalate", { ticket: 3 })).data).toMatchObject({ title: "Ticket 3", user: { login: "ann" } });
  expect(await callTool("escalate", { ticket: 2 })).toMatchObject({ status: 404 });
  expect((await callTool(getTicketTool.replace("get", "delete"), { id: 1 })).error).toMatch(/limits to read/);
  expect(await (await sendAdminRequest("/repos/ann/support/issues")).json()).toHaveLength(1);
});

test("a cursor from one replica is valid on the other", async () => {
  const [firstClient, secondClient] = await Promise.all(replicas.map((replica) => connectAs("ann", {}, replica.url)));
  const { next_cursor: cursor } = await firstClient.callTool(searchTicketsTool, { limit: 2 });
  expect((await secondClient.callTool(searchTicketsTool, { limit: 2, cursor })).items.map(({ id }) => id)).toEqual([
    5, 7,
  ]);
});

test.each(CLIENT_KINDS)("accepts a %s client's confirmation on either replica", async (kind) => {
  await sendAdminRequest("/admin/users/ann/repos", { name: kind });
  const { callTool } = await connectAs("ann", { kind, onElicitation: () => ACCEPT_CONFIRMATION });
  expect(await callTool(deleteRepositoryTool, { owner: "ann", repo: kind })).toEqual({ status: 204 });
  expect((await sendAdminRequest(`/repos/ann/${kind}`)).status).toBe(404);
});

test("rejects a confirmation that the other replica has consumed", async () => {
  const headers = createBearerHeader(await authorizationServer.requestToken("ann", url));
  const params = { name: deleteRepositoryTool, arguments: { owner: "ann", repo: "none" } };
  const callTool = async (replica, extraParams) =>
    (await sendLatestProtocolRequest(replica.url, "tools/call", { ...params, ...extraParams }, headers)).body.result;
  const { requestState, inputRequests } = await callTool(replicas[0]);
  const confirmationParams = { requestState, inputResponses: { [Object.keys(inputRequests)[0]]: ACCEPT_CONFIRMATION } };
  expect((await callTool(replicas[1], confirmationParams)).structuredContent.status).toBe(404);
  expect((await callTool(replicas[0], confirmationParams)).structuredContent.error).toMatch(/already used/);
});

test("replicas share the rate limit", async () => {
  const callers = await Promise.all(replicas.map((replica) => connectAs("eager", {}, replica.url)));
  const results = [];
  for (let batchIndex = 0; batchIndex < 16; batchIndex++)
    results.push(...(await runConcurrently(10, (index) => callers[index % 2].callTool(getTicketTool, { id: 1 }))));
  expect(results.filter(({ data }) => data)).toHaveLength(MAX_CALLS_PER_MINUTE);
  expect(results.at(-1).error).toMatch(/calls per minute/);
});

test("replicas share the concurrency limit", async () => {
  const [firstClient, secondClient] = await Promise.all(replicas.map((replica) => connectAs("busy", {}, replica.url)));
  const lockClient = new pg.Client(database.url);
  await lockClient.connect();
  await lockClient.query("BEGIN; LOCK tickets");
  // Admitted calls block on the table lock, so the first call to finish is the rejected call.
  const pendingCalls = Array.from({ length: MAX_CONCURRENT_CALLS + 1 }, (_, index) =>
    (index % 2 ? firstClient : secondClient).callTool(getTicketTool, { id: 1 }),
  );
  expect((await Promise.race(pendingCalls)).error).toMatch(/concurrent calls/);
  await lockClient.end();
  expect((await Promise.all(pendingCalls)).filter(({ data }) => data)).toHaveLength(MAX_CONCURRENT_CALLS);
});

test.each([
  ["Gitea", gitea, [undefined, EXPECTED_RESULTS[1]]],
  ["PostgreSQL", postgres, [EXPECTED_RESULTS[0], undefined]],
  ["Redis", redis, EXPECTED_RESULTS],
])(
  "other services stay available while %s restarts, and all recover afterwards",
  async (_, service, expectedDuringOutage) => {
    const caller = await connectAs("steady");
    await service.stop.runWhileStopped(async () => {
      expect(await runConcurrently(4, () => queryBothSources(caller))).toEqual(Array(4).fill(expectedDuringOutage));
    });
    expect(await runConcurrently(4, () => queryBothSources(caller))).toEqual(Array(4).fill(EXPECTED_RESULTS));
  },
);

test("replicas reconnect to Redis", async () => {
  for (const replica of replicas) await waitUntil(() => expect(replica.getEvents("redis_ready")).toHaveLength(2));
  await sendAdminRequest("/admin/users/ann/repos", { name: "later" });
  const { callTool } = await connectAs("ann", { kind: "2025", onElicitation: () => ACCEPT_CONFIRMATION });
  expect(await callTool(deleteRepositoryTool, { owner: "ann", repo: "later" })).toEqual({ status: 204 });
});

test("connected clients fail over when a replica is killed", async () => {
  const callers = await Promise.all(["newest", "2025"].map((kind) => connectAs("steady", { kind })));
  const { next_cursor: cursor } = await (await connectAs("steady", {}, replicas[0].url)).callTool(searchTicketsTool, {
    limit: 2,
  });
  replicas[0].child.kill("SIGKILL");
  await replicas[0].exitPromise;
  expect(await runConcurrently(10, (index) => queryBothSources(callers[index % 2]))).toEqual(
    Array(10).fill(EXPECTED_RESULTS),
  );
  expect((await callers[1].callTool(searchTicketsTool, { limit: 2, cursor })).items.map(({ id }) => id)).toEqual([
    5, 7,
  ]);
});
