import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { findFreePort } from "../../live/service.ts";
import { openSqliteDatabase } from "../../sources/sql/engines.ts";
import { getToolReport, runMcpgen } from "../../support/cli.ts";
import { startProjectServer } from "../../support/client.ts";
import { createTempDirectory } from "../../support/files.ts";
import {
  connectHttpClient,
  createApiKey,
  formatApiKeys,
  generateProjectFromConfig,
  startHttpServer,
} from "../../support/http-server.ts";
import { startMockApi } from "../../support/mock-api.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createResponses,
  stringSchema,
} from "../../support/spec.ts";

const [tracker, wiki] = await Promise.all([startMockApi(), startMockApi()]);
const userOperations = { "GET /users": createResponses(createArraySchema(createObjectSchema({ id: stringSchema }))) };
const files = {
  "tracker.json": createOpenApiSpec({
    ...userOperations,
    "POST /issues": createRequestBody(createObjectSchema({ title: stringSchema })),
  }),
  "wiki.json": createOpenApiSpec({
    ...userOperations,
    "GET /pages/{id}": { parameters: [createParameter("path", "id")] },
    "POST /pages": createRequestBody(createObjectSchema({ title: stringSchema })),
  }),
};
const readStep = { id: "page", source: "wiki", operation: "GET /pages/{id}", with: { id: "$inputs.page" } };
const createIssueStep = { id: "issue", operation: "POST /issues", with: { title: "Review {$steps.page.title}" } };
const workflow = {
  description: "Ask for a review.",
  source: "tracker",
  arguments: { page: { ...stringSchema, required: true } },
};
const config = {
  name: "office",
  access: "write",
  sources: { tracker: { spec: "tracker.json" }, wiki: { spec: "wiki.json", access: "read", hide: ["editor"] } },
  workflows: {
    request_review: {
      ...workflow,
      steps: [readStep, createIssueStep],
      output: { page: "$steps.page", issue: "$steps.issue.id" },
    },
    copy_page: {
      ...workflow,
      steps: [readStep, createIssueStep, { source: "wiki", operation: "POST /pages", with: { title: "Copy" } }],
    },
  },
  team: {
    roles: { tracker: { access: "write", sources: ["tracker"] }, wiki: { sources: ["wiki"] } },
    keys: { one: { roles: ["tracker"] }, both: { roles: ["tracker", "wiki"] } },
  },
};
const project = await generateProjectFromConfig(config, files);
const env = {
  TRACKER_BASE_URL: tracker.url,
  TRACKER_TOKEN: "for-tracker",
  WIKI_BASE_URL: wiki.url,
  WIKI_TOKEN: "for-the-wiki",
};
const server = await startProjectServer(project, env);
const { tools } = await getToolReport(project);

test("equivalent tools in two sources have distinct names and refer to each other", () => {
  const [trackerTool, wikiTool] = ["tracker", "wiki"].map((source) =>
    tools.find(({ name }) => name.includes(source) && name.includes("users")),
  );
  expect(trackerTool.description).toContain(`Do not use for the users in wiki: use ${wikiTool.name}.`);
  expect(wikiTool.description).toContain(`Do not use for the users in tracker: use ${trackerTool.name}.`);
});

test("a workflow spans sources, each with separate credentials and hidden fields", async () => {
  wiki.setResponses({ body: { title: "Plans", editor: "ann" } });
  tracker.setResponses({ body: { id: "i7" } });
  expect((await server.callExpectingSuccess("request_review", { page: "p1" })).data).toEqual({
    page: { title: "Plans" },
    issue: "i7",
  });
  expect(tracker.requests).toMatchObject([
    { text: '{"title":"Review Plans"}', headers: { authorization: "Bearer for-tracker" } },
  ]);
  expect(wiki.requests).toMatchObject([{ path: "/pages/p1", headers: { authorization: "Bearer for-the-wiki" } }]);
  expect(server.getTool("request_review").operations).toEqual(["GET /pages/{id}", "POST /issues"]);
  expect(await runMcpgen(["diff", project])).toMatchObject({ status: 0 });
});

test("enforces a per-source read access limit, including in workflows", async () => {
  const listedNames = (await server.client.listTools()).tools.map(({ name }) => name);
  expect(listedNames.filter((name) => /create|copy|review/.test(name)).sort()).toEqual([
    "create_tracker_issue",
    "request_review",
  ]);
  for (const [tool, args] of [
    ["create_wiki_page", {}],
    ["copy_page", { page: "p1" }],
  ])
    expect((await server.callExpectingError(tool, args)).error).toMatch(
      /write access to wiki, which mcpgen.yaml limits to read/,
    );
  expect([...tracker.requests, ...wiki.requests]).toEqual([]);
});

test("a role for one source lists no tools of another source", async () => {
  const { url } = await startHttpServer(project, { ...env, MCP_API_KEYS: formatApiKeys("one", "both") });
  const [trackerClient, multiRoleClient] = await Promise.all(
    ["one", "both"].map((name) => connectHttpClient(url, { token: createApiKey(name) })),
  );
  expect(JSON.stringify(await trackerClient.client.listTools())).not.toMatch(/wiki|page/);
  expect(await multiRoleClient.listToolNames()).toContain("request_review");
});

test("the instructions describe only the sources that the caller's roles permit", async () => {
  const sources = {
    tracker: { spec: "tracker.json" },
    wiki: { spec: "wiki.json" },
    sales: { spec: "sales.sql", dialect: "sqlite" },
  };
  const team = {
    roles: { tracker: { sources: ["tracker"] }, all: {} },
    keys: { one: { roles: ["tracker"] }, all: { roles: ["all"] } },
  };
  const officeProject = await generateProjectFromConfig(
    { name: "office", sources, team },
    {
      "tracker.json": { ...files["tracker.json"], info: { title: "Tracker", version: "1" } },
      "wiki.json": { ...files["wiki.json"], info: { title: "Wiki", version: "1" } },
      "sales.sql": "CREATE TABLE orders (id INTEGER PRIMARY KEY);",
    },
  );
  // The secret column does not exist in the schema that the server was generated from.
  const databasePath = path.join(createTempDirectory(), "sales.db");
  openSqliteDatabase(databasePath).run("CREATE TABLE orders (id INTEGER PRIMARY KEY, password TEXT);");
  const { url } = await startHttpServer(officeProject, {
    SALES_DATABASE_URL: `file:${databasePath}`,
    MCP_API_KEYS: formatApiKeys("one", "all"),
  });
  const [trackerClient, unrestrictedClient] = await Promise.all(
    ["one", "all"].map((name) => connectHttpClient(url, { token: createApiKey(name) })),
  );
  expect(trackerClient.client.getInstructions()).toContain("Tools for Tracker.");
  expect(trackerClient.client.getInstructions()).not.toMatch(/wiki|sales/i);
  expect(unrestrictedClient.client.getInstructions()).toMatch(/Tracker\.\n.*Wiki\.\n.*sales database/s);
  const { error } = await unrestrictedClient.callTool("query_sales_database", { sql: "SELECT password FROM orders" });
  expect(error).toMatch(/password|hidden/);
});

test("an unreachable source does not affect other sources", async () => {
  const degradedServer = await startProjectServer(project, {
    ...env,
    WIKI_BASE_URL: `http://127.0.0.1:${await findFreePort()}`,
  });
  expect((await degradedServer.callExpectingError("request_review", { page: "p1" })).error).toMatch(/is unreachable/);
  await degradedServer.callExpectingSuccess("create_tracker_issue", { title: "The wiki is down" });
  expect(tracker.getRequestLines()).toEqual(["POST /issues"]);
});

test("reports a step's unknown source with its location", async () => {
  const workflows = { lost: { ...workflow, steps: [{ ...readStep, source: "wki" }] } };
  await expect(generateProjectFromConfig({ ...config, workflows }, files)).rejects.toThrow(
    /workflows.lost.steps.0.source: .*tracker, wiki/,
  );
});

test("generation reads the SQLite file from the server's database URL variable", async () => {
  const directory = createTempDirectory({
    "mcpgen.yaml": { sources: { sales: { spec: `\${SALES_DATABASE_URL}` } } },
    ".env": "SALES_DATABASE_URL=file:sales.db",
  });
  openSqliteDatabase(path.join(directory, "sales.db")).run("CREATE TABLE orders (id INTEGER PRIMARY KEY);");
  expect(await runMcpgen(["generate", directory])).toMatchObject({ status: 0 });
  expect(readFileSync(path.join(directory, "TOOLS.md"), "utf8")).toContain("get_order");
});
