import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { getStdout, runMcpgen } from "../../support/cli.ts";
import { startProjectServer } from "../../support/client.ts";
import { createTempDirectory } from "../../support/files.ts";
import {
  connectHttpClient,
  createApiKey,
  createBearerHeader,
  formatApiKeys,
  sendLatestProtocolRequest,
  startHttpServer,
} from "../../support/http-server.ts";
import { startMockApi } from "../../support/mock-api.ts";
import { SAMPLE_SPEC_PATH } from "../../support/paths.ts";
import { createSampleProject } from "./sample-project.ts";

const api = await startMockApi();
const roles = {
  desk: { access: "write", toolsets: ["loans"] },
  catalog: { toolsets: ["items", "custom"], documents: true },
  lookup: { tools: ["get_member", "get_branch", "peek"], prompts: ["greet"] },
  admin: { access: "all" },
};
const rolesByKey = { desk: ["desk"], both: ["desk", "catalog"], lookup: ["lookup"], admin: ["admin"] };
const keys = Object.fromEntries(Object.entries(rolesByKey).map(([name, keyRoles]) => [name, { roles: keyRoles }]));
const lendWorkflow = {
  description: "Lend an item.",
  toolset: "loans",
  steps: [
    { operation: "addLoanLine", with: { loan_id: "l1", body: { item_id: "a" } } },
    { operation: "getItem", with: { item_id: "a" } },
  ],
};
const customToolSource = `export default { tools: [{
  name: "peek", description: "Look at an item.", effect: "read", inputSchema: { type: "object", properties: {} },
  run: async (_, api) => ({ item: await api.call("shed", "GET /items/{item_id}", { item_id: "a" }), by: api.caller }),
}] };`;
const project = await createSampleProject(
  {
    maxTools: 6,
    documents: "docs",
    prompts: { greet: { description: "Greet.", text: "Hello." } },
    workflows: { lend: lendWorkflow },
    team: { keys, roles },
  },
  {},
  { "docs/rules.md": "Rules.", "src/custom/index.ts": customToolSource },
);
const env = { SHED_BASE_URL: api.url, MCP_API_KEYS: formatApiKeys(...Object.keys(rolesByKey), "nobody") };
const server = await startHttpServer(project, env);
const connectAs = (name, url = server.url) => connectHttpClient(url, { token: createApiKey(name) });
const [deskClient, multiRoleClient, lookupClient, adminClient] = await Promise.all(
  Object.keys(rolesByKey).map((name) => connectAs(name)),
);
const searchToolNames = async ({ callTool }, query) =>
  (await callTool("search_tools", { query, limit: 25 })).tools.map(({ name }) => name);

test("denies a key without a role", async () => {
  expect(
    (await sendLatestProtocolRequest(server.url, "tools/list", {}, createBearerHeader(createApiKey("nobody")))).status,
  ).toBe(403);
});

test("listing and search return only the caller's permitted tools", async () => {
  expect(await lookupClient.listToolNames()).toEqual(["get_branch", "get_member", "peek"]);
  expect(await adminClient.listToolNames()).toContain("call_destructive_tool");
  expect(await multiRoleClient.listToolNames()).not.toContain("call_destructive_tool");
  expect(await searchToolNames(adminClient, "delete an item")).toContain("delete_item");
  expect(await searchToolNames(multiRoleClient, "delete_item")).not.toContain("delete_item");
  expect(await searchToolNames(deskClient, "get_item")).not.toContain("get_item");
});

test("does not combine one role's access level with another role's toolsets", async () => {
  expect(await multiRoleClient.callTool("get_item", { item_id: "a" })).toEqual({ data: {} });
  const updateCall = { name: "update_item", arguments: { item_id: "a", name: "b" } };
  expect((await multiRoleClient.callTool(updateCall.name, updateCall.arguments)).error).toBe(
    "Access denied: none of your roles grants update_item.",
  );
  expect((await multiRoleClient.callTool("call_write_tool", updateCall)).error).toBe(
    "Access denied: none of your roles grants update_item.",
  );
  expect(api.getRequestLines()).toEqual(["GET /items/a"]);
});

test("authorizes every workflow step before sending any request", async () => {
  expect(await deskClient.listToolNames()).not.toContain("lend");
  expect((await deskClient.callTool("lend")).error).toBe(
    "Access denied: lend requires get_item, which none of your roles grants.",
  );
  expect(api.requests).toEqual([]);
  await multiRoleClient.callTool("lend");
  expect(api.getRequestLines()).toEqual(["POST /loans/l1/lines", "GET /items/a"]);
});

test.each([
  ["an include", "get_member", { card_number: "c", include: ["loans"] }, "list_loans"],
  ["a name lookup", "get_branch", { branch_name: "North" }, "list_branches"],
  ["a custom tool", "peek", {}, "get_item"],
])("%s cannot call an operation that the role denies", async (_, tool, args, deniedTool) => {
  expect((await lookupClient.callTool(tool, args)).error).toContain(`requires ${deniedTool},`);
  expect(api.requests).toEqual([]);
});

test("a custom tool receives the caller's identity", async () => {
  expect((await multiRoleClient.callTool("peek")).data.by).toEqual({
    id: "key:both",
    claims: { sub: "both" },
    roles: ["catalog", "desk"],
  });
});

test("filters resources, documents and prompts by role", async () => {
  const listPromptNames = async ({ client }) => (await client.listPrompts()).prompts.map(({ name }) => name);
  expect(await Promise.all([deskClient, multiRoleClient, lookupClient, adminClient].map(listPromptNames))).toEqual([
    [],
    ["lend"],
    ["greet"],
    ["greet", "lend"],
  ]);
  await expect(deskClient.client.getPrompt({ name: "lend" })).rejects.toThrow(/Unknown prompt/);
  expect((await deskClient.client.listResources()).resources).toEqual([]);
  for (const uri of ["docs:///rules.md", "shed://item/a"]) {
    await expect(deskClient.client.readResource({ uri })).rejects.toThrow(/not found/i);
    expect((await multiRoleClient.client.readResource({ uri })).contents).toHaveLength(1);
  }
  expect(api.getRequestLines()).toEqual(["GET /items/a"]);
});

test("a role cannot exceed the server's access level", async () => {
  const { callTool } = await connectAs("admin", (await startHttpServer(project, { ...env, MCP_ACCESS: "read" })).url);
  expect((await callTool("delete_item", { item_id: "a" })).error).toMatch(/requires MCP_ACCESS=all/);
});

test("MCP_APPROVED_ONLY blocks unapproved tools for every role and protocol revision", async () => {
  await getStdout(runMcpgen(["review", project, "--access", "all", "--approve", "list_loans", "get_item"]));
  const { url } = await startHttpServer(project, { ...env, MCP_APPROVED_ONLY: "true" });
  for (const kind of ["newest", "2025"]) {
    const approvedOnlyClient = await connectHttpClient(url, { kind, token: createApiKey("admin") });
    expect(await approvedOnlyClient.listToolNames()).toEqual(["get_item", "list_loans"]);
    expect(await searchToolNames(approvedOnlyClient, "delete_item")).not.toContain("delete_item");
    for (const [name, args] of [["delete_item", { item_id: "a" }], ["call_read_tool", { name: "peek" }], ["lend"]])
      expect((await approvedOnlyClient.callTool(name, args)).error).toMatch(/is not approved/);
    await approvedOnlyClient.callTool("get_item", { item_id: "a" });
  }
  expect(await (await connectAs("desk", url)).listToolNames()).toEqual(["list_loans"]);
  expect(api.getRequestLines()).toEqual(["GET /items/a", "GET /items/a"]);
});

test("roles without authentication fail HTTP startup and do not apply to stdio", async () => {
  await expect(startHttpServer(project, { SHED_BASE_URL: api.url })).rejects.toThrow(/no authentication is configured/);
  expect(
    await (await startProjectServer(project, { SHED_BASE_URL: api.url })).callExpectingSuccess("get_item", {
      item_id: "a",
    }),
  ).toEqual({
    data: {},
  });
});

test("reports a misspelled toolset or role with its location", async () => {
  const misspelledProject = createTempDirectory({
    "mcpgen.yaml": {
      sources: { shed: { spec: SAMPLE_SPEC_PATH } },
      team: { roles: { desk: { toolsets: ["loan"], tools: ["peek"] } } },
    },
    "src/custom/index.ts": customToolSource,
  });
  const { attention: warnings } = JSON.parse(await getStdout(runMcpgen(["generate", misspelledProject, "--json"])));
  expect(warnings).toEqual([
    expect.stringMatching(/desk.toolsets: unknown name "loan".*loans.*HTTP server cannot start/),
  ]);
  expect(readFileSync(path.join(misspelledProject, ".env.example"), "utf8")).toContain("# MCP_API_KEYS=");
  await expect(startHttpServer(misspelledProject, env)).rejects.toThrow(
    /team.roles.desk.toolsets: unknown name .*loan.*loans/,
  );
  await expect(createSampleProject({ team: { roles, keys: { ann: { roles: ["dsk"] } } } })).rejects.toThrow(
    /team.keys.ann.roles.*desk/,
  );
});
