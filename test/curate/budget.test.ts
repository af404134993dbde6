import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { getToolReport } from "../support/cli.ts";
import { serveSpec } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createResponses,
  stringSchema,
} from "../support/spec.ts";

const NOUNS = "customers invoices products tickets vendors depots routes drivers trucks permits webhooks surveys".split(
  " ",
);
const recordSchema = createObjectSchema({ id: stringSchema, code: stringSchema });
const describeSetting = (index: number) =>
  `Setting number ${index} of the machine, which the maker explains at some length here.`;
const settingProperties = Array.from({ length: 200 }, (_, index) => [
  `setting_${index}`,
  { ...createObjectSchema({ level: { enum: ["low", "high"] } }), description: describeSetting(index) },
]);
const idParameter = { parameters: [createParameter("path", "id")] };
const spec = createOpenApiSpec({
  ...Object.fromEntries(
    NOUNS.flatMap((noun) => [
      [`GET /${noun}`, { tags: [noun], ...createResponses(createArraySchema(recordSchema)) }],
      [`POST /${noun}`, { tags: [noun], ...createRequestBody(recordSchema) }],
      [`GET /${noun}/{id}`, { tags: [noun], ...idParameter, ...createResponses(recordSchema) }],
      [
        `PATCH /${noun}/{id}`,
        { tags: [noun], ...idParameter, ...createRequestBody(createObjectSchema({ code: stringSchema })) },
      ],
      [`DELETE /${noun}/{id}`, { tags: [noun], ...idParameter }],
    ]),
  ),
  "POST /machines": {
    tags: ["machines"],
    ...createRequestBody(createObjectSchema(Object.fromEntries(settingProperties))),
  },
  "GET /pinpai": { tags: ["brands"], summary: "查询商品品牌列表" },
});
const api = await startMockApi();
const server = await serveSpec(spec, api);
const searchTools = async (query: string, limit?: number) =>
  (await server.callExpectingSuccess("search_tools", { query, limit })).tools;

test("tools/list stays within the budget and omits webhook and delete tools", async () => {
  const { tools } = await server.client.listTools();
  const names = tools.map(({ name }) => name);
  expect(names).toHaveLength(40);
  expect(countTokens(JSON.stringify(tools))).toBeLessThanOrEqual(8000);
  expect(names).toEqual(
    expect.arrayContaining(["list_customers", "create_invoice", "search_tools", "call_destructive_tool"]),
  );
  expect(names.filter((name) => /webhook|^delete/.test(name))).toEqual([]);
});

test("MCP_TOOLSETS restricts the tool list and omits search_tools", async () => {
  const { client } = await serveSpec(spec, api, { MCP_TOOLSETS: "webhooks", MCP_ACCESS: "read" });
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["list_webhooks", "get_webhook"]);
  expect(client.getInstructions()).toMatch(/- webhooks: webhooks/);
  expect(client.getInstructions()).not.toMatch(/invoice/);
});

describe("search_tools", () => {
  test.each([
    ["show me all our clients", "list_customers"],
    ['Get the bill with id "truck"', "get_invoice"],
    ["erase a hook", "delete_webhook"],
    ["I want to change the code of a driver", "update_driver"],

    ["new survey", "create_survey"],
    ["list the custoners", "list_customers"],
    ["商品品牌", "get_pinpai"],
  ])("%s finds %s", async (query, name) => {
    expect((await searchTools(query, 1))[0].name).toBe(name);
  });

  test("includes the tool that supplies a required id", async () => {
    expect((await searchTools("delete a permit", 3)).map(({ name }) => name)).toContain("list_permits");
  });

  test("lists the available toolsets when no tool matches", async () => {
    expect(await server.callExpectingSuccess("search_tools", { query: "zebra" })).toEqual({
      tools: [],
      notes: [expect.stringContaining("invoices")],
    });
  });
});

describe("a large schema", () => {
  test("stays within the size limit when supplier hints are added", async () => {
    const nouns = NOUNS.flatMap((noun) => ["sales", "legal", "field", "partner"].map((kind) => `${kind}_${noun}`));
    const filters = [
      ...nouns.map((noun) => `${noun.slice(0, -1)}_id`),
      ...settingProperties.map(([name]) => name as string),
    ];
    const { tools } = await getToolReport(
      createOpenApiSpec({
        ...Object.fromEntries(
          nouns.flatMap((noun) => [
            [`GET /${noun}`, createResponses(createArraySchema(recordSchema))],
            [`GET /${noun}/{id}`, idParameter],
          ]),
        ),
        "GET /machines": { parameters: filters.map((name) => createParameter("query", name)) },
      }),
    );
    const schemaJson = JSON.stringify(tools.find(({ name }) => name.endsWith("_machines"))?.inputSchema);
    expect(schemaJson).toContain("From list_sales_customers.");
    expect(schemaJson.length).toBeLessThan(4000);
  });

  test("is truncated, and accepts omitted fields in more_arguments", async () => {
    const { inputSchema } = server.getTool("create_machine");
    expect(Buffer.byteLength(JSON.stringify(inputSchema))).toBeLessThan(4000);
    expect(inputSchema.properties).not.toHaveProperty("setting_199");
    const [listedArguments, extraArguments] = [{ setting_0: { level: "low" } }, { setting_199: { level: "high" } }];
    await server.callExpectingSuccess("call_write_tool", {
      name: "create_machine",
      arguments: { ...listedArguments, more_arguments: extraArguments },
    });
    expect(JSON.parse(api.requests[0]?.text ?? "")).toEqual({ ...listedArguments, ...extraArguments });
  });

  test("is included in the validation error for an invalid value", async () => {
    const { expected } = await server.callExpectingError("create_machine", { setting_199: { level: "mid" } });
    expect(expected["setting_199.level"].enum).toEqual(["low", "high"]);
  });

  test("is returned untruncated by a search for the exact tool name", async () => {
    const [{ inputSchema }] = await searchTools("create_machine");
    expect(inputSchema.properties.setting_199.properties.level.enum).toEqual(["low", "high"]);
  });
});

test("assigns a tool with several scopes to the toolset of the widest scope", async () => {
  const createListOperation = (tag: string, ...ids: string[]) => ({
    tags: [tag],
    parameters: ids.map((name) => createParameter("path", name)),
    ...createResponses(createArraySchema(recordSchema)),
  });
  const { tools } = await getToolReport(
    createOpenApiSpec({
      "GET /firms/{firm}/vans": createListOperation("vans", "firm"),
      "GET /firms/{firm}/crews/{crew}/vans": createListOperation("crews", "firm", "crew"),
    }),
  );
  expect(tools).toMatchObject([{ name: "list_vans", toolset: "vans" }]);
});
