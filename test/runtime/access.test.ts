import { describe, expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
import { SAMPLE_SPEC_PATH } from "../support/paths.ts";
import { createOpenApiSpec, createParameter } from "../support/spec.ts";

const api = await startMockApi();
const [READ_OPERATION, WRITE_OPERATION, DELETE_OPERATION] = [
  "GET /notes/{id}",
  "PUT /notes/{id}",
  "DELETE /notes/{id}",
];
const operationWithId = { parameters: [createParameter("path", "id")] };
const noteOperations = {
  [READ_OPERATION]: operationWithId,
  [WRITE_OPERATION]: operationWithId,
  [DELETE_OPERATION]: operationWithId,
};
const fillerOperations = Array.from({ length: 60 }, (_, index) => [`GET /gauge${index}`, {}]);
const largeSpec = createOpenApiSpec({ ...noteOperations, ...Object.fromEntries(fillerOperations) });

test.for([
  ["", [READ_OPERATION]],
  ["write", [READ_OPERATION, WRITE_OPERATION]],
  ["all", [READ_OPERATION, WRITE_OPERATION, DELETE_OPERATION]],
] as const)("MCP_ACCESS=%s lists and runs only %j", async ([access, allowedOperations]) => {
  const server = await serveSpec(createOpenApiSpec(noteOperations), api, { MCP_ACCESS: access });
  const listedNames = (await server.client.listTools()).tools.map(({ name }) => name);
  expect(new Set(listedNames)).toEqual(new Set(allowedOperations.map((operation) => server.getTool(operation).name)));
  for (const operation of Object.keys(noteOperations)) {
    const { structuredContent } = await server.callTool(operation, { id: "7" });
    expect(/requires MCP_ACCESS=/.test(structuredContent.error)).toBe(!allowedOperations.includes(operation));
  }
  expect(api.getRequestLines()).toEqual(allowedOperations.map((operation) => operation.replace("{id}", "7")));
});

describe("a server with more tools than it lists", async () => {
  const [readOnlyServer, fullAccessServer] = await Promise.all([
    serveSpec(largeSpec, api, { MCP_ACCESS: "" }),
    serveSpec(largeSpec, api),
  ]);
  const createRelayedCall = (operation: string) => ({
    name: fullAccessServer.getTool(operation).name,
    arguments: { id: "7" },
  });

  test.for([
    ["call_read_tool", WRITE_OPERATION],
    ["call_write_tool", WRITE_OPERATION],
    ["call_destructive_tool", DELETE_OPERATION],
  ])("rejects %s for %s with read access", async ([callTool, operation]) => {
    expect((await readOnlyServer.callExpectingError(callTool, createRelayedCall(operation))).error).toMatch(
      /requires MCP_ACCESS=/,
    );
    expect(api.requests).toEqual([]);
  });

  test.for([
    ["call_read_tool", WRITE_OPERATION, "call_write_tool"],
    ["call_write_tool", DELETE_OPERATION, "call_destructive_tool"],
  ])("rejects %s for %s, and runs it with %s", async ([insufficientTool, operation, requiredTool]) => {
    expect((await fullAccessServer.callExpectingError(insufficientTool, createRelayedCall(operation))).error).toContain(
      requiredTool,
    );
    await fullAccessServer.callExpectingSuccess(requiredTool, createRelayedCall(operation));
    expect(api.getRequestLines()).toEqual([operation.replace("{id}", "7")]);
  });

  test("accepts the arguments of a relayed call as a JSON string", async () => {
    await readOnlyServer.callExpectingSuccess("call_read_tool", {
      ...createRelayedCall(READ_OPERATION),
      arguments: '{"id":"7"}',
    });
    expect(api.getRequestLines()).toEqual(["GET /notes/7"]);
  });

  test("excludes unpermitted tools from search results", async () => {
    const { name } = fullAccessServer.getTool(DELETE_OPERATION);
    expect(JSON.stringify(await fullAccessServer.callExpectingSuccess("search_tools", { query: name }))).toContain(
      `"${name}"`,
    );
    expect(JSON.stringify(await readOnlyServer.callExpectingSuccess("search_tools", { query: name }))).not.toContain(
      `"${name}"`,
    );
  });
});

test("MCP_TOOLSETS is enforced at call time", async () => {
  const { toolset } = (await serveSpec(SAMPLE_SPEC_PATH, api)).getTool("GET /items/{item_id}");
  const server = await serveSpec(SAMPLE_SPEC_PATH, api, { MCP_TOOLSETS: toolset });
  const excludedTool = server.tools.find((tool) => tool.toolset !== toolset && tool.operations.length > 0);
  expect((await server.client.listTools()).tools.map(({ name }) => name)).not.toContain(excludedTool.name);
  expect((await server.callExpectingError(excludedTool.name)).error).toMatch(/not in MCP_TOOLSETS/);
  expect(api.requests).toEqual([]);
});
