import { describe, expect, test } from "vitest";
import { connectStdioClient, getServerEntryPath } from "../../support/client.ts";
import {
  ACCEPT_CONFIRMATION,
  CLIENT_KINDS,
  connectHttpClient,
  createApiKey,
  createBearerHeader,
  formatApiKeys,
  LATEST_PROTOCOL_VERSION,
  sendHttpRequest,
  sendLatestProtocolRequest,
  startHttpServer,
} from "../../support/http-server.ts";
import { startMockApi } from "../../support/mock-api.ts";
import { createSampleProject } from "./sample-project.ts";

const api = await startMockApi();
const wrapUpWorkflow = {
  description: "Close the first loan.",
  steps: [{ operation: "closeLoan", with: { loan_id: "l1" } }],
};
const project = await createSampleProject({
  tools: { close_loan: { confirm: true }, list_item_repairs: { confirm: true } },
  workflows: { wrap_up: wrapUpWorkflow },
  team: { sse: true },
});
const env = { SHED_BASE_URL: api.url, MCP_API_KEYS: formatApiKeys("ann", "bob"), MCP_STATE_KEY: "s".repeat(32) };
const [server, replica] = await Promise.all([startHttpServer(project, env), startHttpServer(project, env)]);

async function connectOverStdio(mode, handleElicitation) {
  const options = { capabilities: handleElicitation ? { elicitation: {} } : {}, versionNegotiation: { mode } };
  const { client } = await connectStdioClient([getServerEntryPath(project)], env, options);
  if (handleElicitation)
    client.setRequestHandler("elicitation/create", ({ params }) => handleElicitation(params.message));
  return { callTool: async (name, args = {}) => (await client.callTool({ name, arguments: args })).structuredContent };
}

describe.each([
  ...CLIENT_KINDS.map((kind) => [
    `${kind}, over HTTP`,
    (handleElicitation) =>
      connectHttpClient(server.url, { kind, token: createApiKey("ann"), onElicitation: handleElicitation }),
  ]),
  ["newest, over stdio", (handleElicitation) => connectOverStdio({ pin: LATEST_PROTOCOL_VERSION }, handleElicitation)],
  ["2025, over stdio", (handleElicitation) => connectOverStdio("legacy", handleElicitation)],
])("%s", (label, connectClient) => {
  test("describes a destructive call and runs it only after confirmation", async () => {
    const responses = [
      { action: "decline" },
      { action: "cancel" },
      { action: "accept", content: { confirm: false } },
      ACCEPT_CONFIRMATION,
    ];
    const prompts = [];
    const { callTool } = await connectClient((message) => responses[prompts.push(message) - 1]);
    expect((await callTool("delete_item", {})).error).toMatch(/item_id is required/);
    for (let attempt = 0; attempt < 3; attempt++)
      expect((await callTool("delete_item", { item_id: "a" })).error).toMatch(/user declined/);
    expect(api.requests).toEqual([]);
    await callTool("call_destructive_tool", { name: "delete_item", arguments: { item_id: "a" } });
    await callTool("update_item", { item_id: "a", name: "b" });
    expect(api.getRequestLines()).toEqual(["DELETE /items/a", "PATCH /items/a"]);
    expect(prompts).toHaveLength(4);
    expect(prompts[3]).toMatch(
      /^Allow delete_item\? Removes the item.*item_id: "a"\nRequest: DELETE http:.*\/items\/a$/s,
    );
  });

  test("rejects a client without elicitation only for tools with confirm: true", async () => {
    const { callTool } = await connectClient();
    const message = expect.stringMatching(/does not support elicitation/);
    for (const [tool, args] of [["close_loan", { loan_id: "l1" }], ["wrap_up"]]) {
      if (label.startsWith("newest")) {
        const data = { requiredCapabilities: { elicitation: { form: {} } } };
        await expect(callTool(tool, args)).rejects.toMatchObject({ code: -32021, message, data });
      } else expect(await callTool(tool, args)).toEqual({ error: message });
    }
    await callTool("delete_item", { item_id: "a" });
    expect(api.getRequestLines()).toEqual(["DELETE /items/a"]);
  });
});

test("a missing elicitation capability has HTTP status 400 in revision 2026-07-28", async () => {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": LATEST_PROTOCOL_VERSION,
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { url: {} } },
  };
  const request = { jsonrpc: "2.0", id: 4, method: "tools/call", params: { name: "wrap_up", _meta } };
  const headers = {
    "mcp-protocol-version": LATEST_PROTOCOL_VERSION,
    "mcp-method": "tools/call",
    "mcp-name": "wrap_up",
  };
  expect(
    await sendHttpRequest(server.url, request, { ...headers, ...createBearerHeader(createApiKey("ann")) }),
  ).toMatchObject({
    status: 400,
    body: { id: 4, error: { code: -32021 } },
  });
});

test("rejects an include of a tool that requires confirmation", async () => {
  const { callTool } = await connectHttpClient(server.url, { token: createApiKey("ann") });
  expect((await callTool("get_item", { item_id: "a", include: ["repairs"] })).error).toMatch(
    /list_item_repairs, which requires/,
  );
  await callTool("get_item", { item_id: "a" });
  expect(api.getRequestLines()).toEqual(["GET /items/a"]);
});

test("accepts a confirmation once, on any replica, for the same caller and arguments", async () => {
  const params = { name: "delete_item", arguments: { item_id: "a" } };
  const callTool = async (url, callerName, extraParams) =>
    (
      await sendLatestProtocolRequest(
        url,
        "tools/call",
        { ...params, ...extraParams },
        createBearerHeader(createApiKey(callerName)),
      )
    ).body.result;
  const { requestState, inputRequests } = await callTool(server.url, "ann", {});
  const inputResponses = { [Object.keys(inputRequests)[0]]: ACCEPT_CONFIRMATION };
  expect((await callTool(server.url, "ann", { inputResponses })).resultType).toBe("input_required");
  for (const [callerName, extraParams] of [
    ["bob", {}],
    ["ann", { arguments: { item_id: "b" } }],
    ["ann", { requestState: `9${requestState}` }],
  ]) {
    expect((await callTool(replica.url, callerName, { requestState, inputResponses, ...extraParams })).isError).toBe(
      true,
    );
  }
  expect(api.requests).toEqual([]);
  expect((await callTool(replica.url, "ann", { requestState, inputResponses })).isError).toBeUndefined();
  expect((await callTool(replica.url, "ann", { requestState, inputResponses })).structuredContent.error).toMatch(
    /already used/,
  );
  expect(api.getRequestLines()).toEqual(["DELETE /items/a"]);
});

test("accepts a cursor on any replica, for the same caller and tool", async () => {
  api.setResponses({ body: Array.from({ length: 5 }, (_, id) => ({ id })) });
  const [annOnServer, annOnReplica, bobOnReplica] = await Promise.all(
    [
      [server, "ann"],
      [replica, "ann"],
      [replica, "bob"],
    ].map(([{ url }, name]) => connectHttpClient(url, { token: createApiKey(name) })),
  );
  const { next_cursor: cursor } = await annOnServer.callTool("list_branches", { limit: 2 });
  expect((await annOnReplica.callTool("list_branches", { limit: 2, cursor })).items).toEqual([{ id: 2 }, { id: 3 }]);
  for (const [{ callTool }, tool, invalidCursor] of [
    [bobOnReplica, "list_branches", cursor],
    [annOnReplica, "list_loans", cursor],
    [annOnReplica, "list_branches", cursor.split(".")[0]],
    [annOnReplica, "list_branches", "2"],
  ]) {
    expect((await callTool(tool, { cursor: invalidCursor })).error).toMatch(/not issued to this caller for this list/);
  }
});
