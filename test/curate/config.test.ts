import { describe, expect, test } from "vitest";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { createTempDirectory, type FileContents } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import { shopSpec } from "./shop-spec.ts";

const api = await startMockApi();

function createShopProject({ source = {}, ...config }: Record<string, unknown>, files: FileContents = {}): string {
  const sources = { shop: { spec: "shop.json", baseUrl: api.url, ...(source as object) } };
  return createTempDirectory({ "shop.json": shopSpec, "mcpgen.yaml": { access: "all", sources, ...config }, ...files });
}

const project = createShopProject(
  {
    source: {
      exclude: ["DELETE /products/{product_id}", "/products/*/stock"],
      arguments: { channel: { value: "web" } },
      hide: ["cost"],
      operations: { "GET /recipes/{slug}": { effect: "write" } },
    },
    glossary: { takeaway: "an order" },
    toolsets: { kitchen: { include: ["*recipe*"], instructions: "Cook it." } },
    tools: {
      search_products: {
        name: "find_goods",
        description: { does: "Finds goods." },
        arguments: { q: { name: "text", description: "Words." } },
      },
      list_orders: { split: true },
      start_export: { pin: true },
      list_recipes: { arguments: { category: { value: "popular" } } },
    },
    groups: {
      browse_export: {
        description: "Shows an export.",
        argument: "part",
        operations: { state: "GET /exports/{export_id}", rows: "GET /exports/{export_id}/result" },
      },
    },
    workflows: {
      order_one: {
        description: "Orders one thing.",
        arguments: { sku: { type: "string", required: true } },
        steps: [
          { id: "order", operation: "POST /orders", with: { note: "For {$inputs.sku}" } },
          { operation: "POST /orders/{order_id}/lines", with: { order_id: "$steps.order.id", sku: "$inputs.sku" } },
        ],
        output: { order: "$steps.order.id" },
      },
    },
    documents: "notes",
    prompts: {
      restock: { description: "Restocks.", arguments: [{ name: "what", required: true }], text: "Restock {what}." },
    },
  },
  { "notes/returns.md": "# Returns", "secret.md": "No." },
);
await getStdout(runMcpgen(["generate", "-o", project]));
const server = await startProjectServer(project);
const toolNames = server.tools.map(({ name }) => name);

test("removes excluded operations from all tools and include options", () => {
  expect(server.tools.flatMap(({ operations }) => operations).filter((id) => /^DELETE .*id}$|stock/.test(id))).toEqual(
    [],
  );
});

test("applies name, description and argument overrides, and updates references to the tool", async () => {
  expect(server.getTool("find_goods")).toMatchObject({
    description: expect.stringMatching(/^Finds goods\..* Do not use/),
    inputSchema: { properties: { text: { description: "Words." } } },
  });
  expect(server.getTool("get_product").description).toContain("use find_goods");
  await server.callExpectingSuccess("find_goods", { text: "tea" });
  expect(api.getRequestLines()).toEqual(["GET /products/search?q=tea"]);
});

test("always sends a constant argument and rejects a caller's value for it", async () => {
  await server.callExpectingSuccess("update_product", { product_id: "p", price: 1 });
  await server.callExpectingError("update_product", { product_id: "p", channel: "shop" });
  await server.callExpectingSuccess("list_recipes");
  expect(api.requests.map(({ url, text }) => url + text)).toEqual([
    '/products/p{"price":1,"channel":"web"}',
    "/recipes/popular",
  ]);
});

test("omits a hidden field even if the fields argument requests it", async () => {
  api.setResponses({ body: { id: "p", cost: 4 } });
  expect(
    JSON.stringify(await server.callExpectingSuccess("get_product", { product_id: "p", fields: ["id", "cost"] })),
  ).not.toContain("4");
});

test("applies the split, pin, effect and toolsets settings", () => {
  expect(toolNames).toEqual(expect.arrayContaining(["list_store_orders", "list_customer_orders"]));
  expect(toolNames[0]).toBe("start_export");
  expect(server.getTool("GET /recipes/{slug}")).toMatchObject({
    toolset: "kitchen",
    annotations: { readOnlyHint: false },
  });
});

test("selects a group's operation by its argument", async () => {
  await server.callExpectingSuccess("browse_export", { export_id: "e", part: "rows" });
  expect(api.getRequestLines()).toEqual(["GET /exports/e/result"]);
});

test("search_tools resolves glossary terms", async () => {
  expect((await server.callExpectingSuccess("search_tools", { query: "create a takeaway" })).tools[0].name).toBe(
    "create_order",
  );
});

test("a workflow passes values between steps and registers a prompt", async () => {
  api.setResponses({ body: { id: "o1" } }, { body: { id: "l1" } });
  expect((await server.callExpectingSuccess("order_one", { sku: "tea" })).data).toEqual({ order: "o1" });
  expect(api.requests.map(({ url, text }) => url + text)).toEqual([
    '/orders{"note":"For tea"}',
    '/orders/o1/lines{"sku":"tea"}',
  ]);
  expect((await server.client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["restock", "order_one"]);
  const { messages } = await server.client.getPrompt({ name: "restock", arguments: { what: "tea" } });
  expect(messages[0]?.content).toMatchObject({ text: "Restock tea." });
});

test("resources omit hidden fields and serve only files in the documents directory", async () => {
  const { client } = server;
  expect((await client.listResourceTemplates()).resourceTemplates.map(({ uriTemplate }) => uriTemplate)).toContain(
    "shop://product/{product_id}",
  );
  api.setResponses({ body: { id: "p", cost: 4 } });
  const { contents } = await client.readResource({ uri: "shop://product/p" });
  expect(JSON.parse((contents[0] as { text: string }).text).data).toEqual({ id: "p" });
  expect((await client.readResource({ uri: "docs:///returns.md" })).contents).toMatchObject([{ text: "# Returns" }]);
  await expect(client.readResource({ uri: "docs:///..%2Fsecret.md" })).rejects.toThrow();
});

describe("rejects an invalid config with the line number and the cause", () => {
  const createWorkflowConfig = (step: object) => ({ workflows: { go: { description: "Goes.", steps: [step] } } });
  test.concurrent.each([
    [{ tools: { get_prodcut: { pin: true } } }, "Did you mean get_product?"],
    [{ source: { exclude: ["prodcts"] } }, "Did you mean products?"],
    [{ tools: { get_product: { name: "create_order" } } }, "Duplicate tool name create_order"],
    [{ tools: { delete_product: { arguments: { product_id: { hide: true } } } } }, "Cannot hide the required argument"],
    [{ source: { arguments: { chanel: { value: 1 } } } }, "Did you mean channel?"],
    [
      {
        groups: {
          both: { description: "Both.", argument: "how", operations: { a: "GET /products", b: "POST /orders" } },
        },
      },
      "require different access levels",
    ],
    [createWorkflowConfig({ operation: "GET /recipes/{slug}" }), "Missing required input slug"],
    [
      createWorkflowConfig({ operation: "GET /recipes/{slug}", with: { slug: "$steps.x.id" } }),
      "Unknown earlier step x",
    ],
    [{ source: { exclude: ["POST /orders"] }, ...createWorkflowConfig({ operation: "POST /orders" }) }, "is excluded"],
  ])("%j", async (config, expectedMessage) => {
    const { status, stderr } = await runMcpgen(["generate", "-o", createShopProject(config)]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/mcpgen\.yaml:\d+/)]);
    expect(stderr).toContain(expectedMessage);
  });
});
