import { expect, test } from "vitest";
import {
  connectHttpClient,
  createApiKey,
  formatApiKeys,
  generateProjectFromConfig,
  startHttpServer,
} from "../../support/http-server.ts";
import { startMockApi } from "../../support/mock-api.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createResponses,
  stringSchema,
} from "../../support/spec.ts";

const jobSchema = createObjectSchema({
  id: stringSchema,
  status: { ...stringSchema, enum: ["running", "succeeded", "failed"] },
});
const tenantParameter = createParameter("query", "tenant_id");
const statusOperation = "GET /exports/{id}";
const spec = createOpenApiSpec({
  "POST /exports": { parameters: [tenantParameter], ...createResponses(jobSchema, "application/json", 202) },
  [statusOperation]: { parameters: [tenantParameter, createParameter("path", "id")], ...createResponses(jobSchema) },
});
const [startTool, statusTool] = ["create_export", "get_export"];
const createKeyConfig = (role: string, tenant: string) => ({ roles: [role], claims: { tenant } });
const keys = {
  ann: createKeyConfig("exporter", "north"),
  bob: createKeyConfig("exporter", "south"),
  eve: createKeyConfig("starter", "north"),
};
const config = {
  access: "write",
  sources: { mock: { spec: "spec.json", caller: { bind: { tenant_id: "tenant" } } } },
  tools: { [statusTool]: { arguments: { id: { name: "ticket" } } } },
  workflows: {
    peek: {
      description: "Peek.",
      arguments: { at: stringSchema },
      steps: [{ operation: statusOperation, with: { id: "$inputs.at" } }],
    },
  },
  team: { keys, roles: { exporter: { access: "write" }, starter: { access: "write", tools: [startTool, "peek"] } } },
};
const api = await startMockApi();
const project = await generateProjectFromConfig(config, { "spec.json": spec });
const env = { MOCK_BASE_URL: api.url, MCP_API_KEYS: formatApiKeys(...Object.keys(keys)), MCP_WAIT_SECONDS: "0" };
const [firstReplica, secondReplica] = await Promise.all([startHttpServer(project, env), startHttpServer(project, env)]);
const callTool = async ({ url }, name: string, tool: string, args = {}) =>
  (await connectHttpClient(url, { token: createApiKey(name) })).callTool(tool, args);
const runningResponse = { status: 202, body: { id: "7", status: "running" } };

test("a job handle uses the status tool's argument names and works on any replica", async () => {
  api.setResponses(runningResponse);
  const { handle } = (await callTool(firstReplica, "ann", startTool)).data;
  expect(handle).toEqual({ ticket: "7" });
  api.setResponses({ body: { id: "7", status: "succeeded" } });
  expect((await callTool(secondReplica, "ann", statusTool, handle)).data.status).toBe("succeeded");
  expect(api.getRequestLines()).toEqual(["GET /exports/7?tenant_id=north"]);
});

test("a copied or forged handle is restricted to the caller's tenant and roles", async () => {
  await callTool(secondReplica, "bob", statusTool, { ticket: "7" });
  expect((await callTool(secondReplica, "bob", statusTool, { ticket: "7", tenant_id: "north" })).error).toMatch(
    /not an argument/,
  );
  expect((await callTool(secondReplica, "eve", statusTool, { ticket: "7" })).error).toMatch(
    /denied: none of your roles/,
  );
  expect(api.getRequestLines()).toEqual(["GET /exports/7?tenant_id=south"]);
});

test("permission to start a job does not grant access to other jobs", async () => {
  expect((await callTool(firstReplica, "eve", "peek", { at: "6" })).error).toMatch(`requires ${statusTool},`);
  api.setResponses(runningResponse);
  expect(await callTool(firstReplica, "eve", startTool)).toMatchObject({
    data: { job: runningResponse.body },
    notes: [expect.stringContaining("No permitted tool returns its status.")],
  });
  expect(api.getRequestLines()).toEqual(["POST /exports?tenant_id=north", "GET /exports/7?tenant_id=north"]);
});
