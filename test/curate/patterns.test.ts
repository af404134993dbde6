import { describe, expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { type RecordedRequest, startMockApi } from "../support/mock-api.ts";
import { shopSpec } from "./shop-spec.ts";

const api = await startMockApi();
const server = await serveSpec(shopSpec, api, { MCP_WAIT_SECONDS: "1" });
const createPathResponder = (bodies: Record<string, unknown>) => (request: RecordedRequest) =>
  request.path in bodies ? { body: bodies[request.path] } : { status: 500, body: { message: "broken" } };

test.each([
  ["list_orders", { store: "s" }, "GET /stores/s/orders"],
  ["list_orders", { customer: "c" }, "GET /customers/c/orders"],
  ["list_recipes", { category: "popular" }, "GET /recipes/popular"],
  ["list_recipes", { category: "newest" }, "GET /recipes/newest"],
  ["search_products", {}, "GET /products"],
  ["search_products", { q: "tea" }, "GET /products/search?q=tea"],
  ["set_product_pin", { product_id: "p", pinned: true }, "PUT /products/p/pin"],
  ["set_product_pin", { product_id: "p", pinned: false }, "DELETE /products/p/pin"],
  ["get_product", { product_id: "p" }, "GET /products/p"],
])("%s with %j sends %s", async (tool, args, expectedRequest) => {
  await server.callExpectingSuccess(tool, args);
  expect(api.getRequestLines()).toEqual([expectedRequest]);
});

test.each([
  ["list_orders", {}, /exactly one of: customer; store/],
  ["list_orders", { store: "s", customer: "c" }, /exactly one of/],
  ["set_product_pin", { product_id: "p" }, /pinned is required/],
  ["get_product", {}, /product_id; product_name/],
  ["get_product", { product_id: "p", include: ["prices"] }, /include/],
  ["delete_product", { product_name: "Tea" }, /product_name is not an argument/],
  ["create_order", { lines: [{ sku: "a" }, {}] }, /sku is required/],
])("%s with %j is rejected before any request is sent", async (tool, args, expectedError) => {
  expect((await server.callExpectingError(tool, args)).error).toMatch(expectedError);
  expect(api.getRequestLines()).toEqual([]);
});

describe("include argument", () => {
  test("returns related resources, and the main record even if one of them fails", async () => {
    api.setResponses(createPathResponder({ "/products/p": { id: "p" }, "/products/p/stock": { count: 3 } }));
    const { data, included: includedResults } = await server.callExpectingSuccess("get_product", {
      product_id: "p",
      include: ["stock", "reviews"],
    });
    expect([data, includedResults.stock.data, includedResults.reviews.status]).toEqual([
      { id: "p" },
      { count: 3 },
      500,
    ]);
  });

  test("returns the tool and cursor for the next page of an included list", async () => {
    const reviews = Array.from({ length: 60 }, (_, index) => ({ id: `r${index}` }));
    api.setResponses(createPathResponder({ "/products/p": { id: "p" }, "/products/p/reviews": reviews }));
    const { included: includedResults } = await server.callExpectingSuccess("get_product", {
      product_id: "p",
      include: ["reviews"],
    });
    const { continue_with, next_cursor, items } = includedResults.reviews;
    const nextPage = await server.callExpectingSuccess(continue_with, { product_id: "p", cursor: next_cursor });
    expect([...items, ...nextPage.items]).toEqual(reviews);
  });
});

describe("lookup by name", () => {
  const teaProduct = { id: "p1", name: "Tea" };
  const mockSearchResults = (...items: object[]) =>
    api.setResponses(
      createPathResponder({ "/products": items, "/products/search": items, "/products/p1": teaProduct }),
    );

  test("a read resolves the unique exact match at any list index", async () => {
    mockSearchResults({ id: "p0", name: "Tea pot" }, teaProduct);
    expect((await server.callExpectingSuccess("get_product", { product_name: "tea" })).data).toEqual(teaProduct);
  });

  test.each([
    ["a partial match", [{ id: "p0", name: "Tea pot" }]],
    ["duplicate names", [teaProduct, { id: "p2", name: "Tea" }]],
  ])("returns candidates for %s", async (_, items) => {
    mockSearchResults(...items);
    expect((await server.callExpectingError("get_product", { product_name: "Tea" })).candidates).toEqual(items);
    expect(api.requests).toHaveLength(1);
  });

  test("a write requires a case-sensitive match", async () => {
    mockSearchResults(teaProduct);
    await server.callExpectingError("update_product", { product_name: "tea", price: 2 });
    await server.callExpectingSuccess("update_product", { product_name: "Tea", price: 2 });
    expect(api.getRequestLines().filter((line) => line.startsWith("PATCH"))).toEqual(["PATCH /products/p1"]);
  });
});

describe("create with child records", () => {
  const lines = [{ sku: "a" }, { sku: "b" }];

  test("creates the parent, then each line", async () => {
    api.setResponses({ body: { id: "o1" } }, { body: { id: "l1" } }, { body: { id: "l2" } });
    expect((await server.callExpectingSuccess("create_order", { note: "n", lines })).data).toEqual({ id: "o1" });
    expect(api.requests.map(({ path, text }) => `${path} ${text}`)).toEqual([
      '/orders {"note":"n"}',
      '/orders/o1/lines {"sku":"a"}',
      '/orders/o1/lines {"sku":"b"}',
    ]);
  });

  test("reports the completed steps when a line fails", async () => {
    api.setResponses({ body: { id: "o1" } }, { body: { id: "l1" } }, { status: 422, body: {} });
    expect((await server.callExpectingError("create_order", { lines })).took_effect).toEqual([
      { operation: "POST /orders", id: "o1" },
      { operation: "POST /orders/{order_id}/lines", id: "l1" },
    ]);
  });
});

describe("asynchronous job", () => {
  const createJobResponse = (status: string) => ({ body: { id: "e1", status } });

  test("polls the job and returns its result", async () => {
    api.setResponses(createJobResponse("queued"), createJobResponse("done"), { body: { rows: 7 } });
    expect((await server.callExpectingSuccess("start_export")).data).toEqual({ rows: 7 });
    expect(api.getRequestLines()).toEqual(["POST /exports", "GET /exports/e1", "GET /exports/e1/result"]);
  });

  test("returns a handle for the status tool after the polling timeout", async () => {
    api.setResponses(createJobResponse("running"));
    const { pending: isPending, data, notes } = await server.callExpectingSuccess("start_export");
    expect([isPending, notes.join()]).toEqual([true, expect.stringContaining("get_export")]);
    expect((await server.callExpectingSuccess("get_export", data.handle)).data.status).toBe("running");
  });

  test("reports a job that failed", async () => {
    api.setResponses(createJobResponse("queued"), createJobResponse("failed"));
    expect((await server.callExpectingError("start_export")).error).toMatch(/failed or was cancelled/);
  });
});

test("a deprecated operation is not listed, and its description names the replacement", () => {
  expect(server.getTool("GET /v0/products")).toMatchObject({
    listed: false,
    description: expect.stringContaining("deprecated: use search_products"),
  });
});
