import * as fc from "fast-check";
import { expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { type MockResponse, startMockApi } from "../support/mock-api.ts";
import {
  booleanSchema,
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createResponses,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

type Row = { id: number; name: string };
/** `size` is the effective page size: the requested or default size, capped at the API's maximum. */
type PageBuilder = (rows: Row[], parameters: Record<string, string>, size: number) => MockResponse;

const listSchema = createArraySchema(createObjectSchema({ id: integerSchema, name: stringSchema }));
const createQueryOperation = (schemas: Record<string, object>, outputSchema: object = listSchema) => ({
  parameters: Object.entries(schemas).map(([name, schema]) => createParameter("query", name, schema)),
  ...createResponses(outputSchema),
});
const sliceRows = (rows: Row[], start: number, size: number) => rows.slice(start, start + size);
const getPageRows = (rows: Row[], page: unknown, size: number) =>
  sliceRows(rows, (Math.max(Number(page ?? 1), 1) - 1) * size, size);
const createToken = (rows: Row[], endIndex: number) => (endIndex < rows.length ? `t+/${endIndex}=` : undefined);
const parseTokenIndex = (text = "t+/0=") => Number(/^t\+\/(\d+)=$/.exec(text)?.[1]);
const pagedOperation = createQueryOperation({ page: integerSchema, limit: integerSchema });
const requiredPageOperation = {
  parameters: [createParameter("query", "page", integerSchema, { required: true })],
  ...createResponses(listSchema),
};

const PAGING_STYLES: Record<string, [operation: string, operationSpec: object, buildPage: PageBuilder]> = {
  "undeclared one-based pages": [
    "GET /apples",
    pagedOperation,
    (rows, { page }, size) => ({ body: getPageRows(rows, page, size) }),
  ],
  "undeclared zero-based pages": [
    "GET /beans",
    pagedOperation,
    (rows, { page = 0 }, size) => ({ body: sliceRows(rows, +page * size, size) }),
  ],
  "pages with a total in a header": [
    "GET /carrots",
    createQueryOperation({ page: { ...integerSchema, default: 1 }, limit: integerSchema }),
    (rows, { page }, size) => ({ headers: { "x-total-count": rows.length }, body: getPageRows(rows, page, size) }),
  ],
  "fixed-size pages with a page count": [
    "GET /dates",
    createQueryOperation(
      { page: integerSchema },
      createObjectSchema({ page: integerSchema, total_pages: integerSchema, results: listSchema }),
    ),
    (rows, { page = 1 }, size) => ({
      body: { page: +page, total_pages: Math.ceil(rows.length / size), results: getPageRows(rows, page, size) },
    }),
  ],
  "zero-based pages with a page count": [
    "GET /endives",
    createQueryOperation(
      { page: { ...integerSchema, default: 0 }, limit: integerSchema },
      createObjectSchema({ content: listSchema, totalPages: integerSchema }),
    ),
    (rows, { page = 0 }, size) => ({
      body: { number: +page, totalPages: Math.ceil(rows.length / size), content: sliceRows(rows, +page * size, size) },
    }),
  ],
  "pages in the body": [
    "POST /figs/search",
    {
      ...createRequestBody(createObjectSchema({ pageNum: integerSchema, limit: integerSchema })),
      ...createResponses(createObjectSchema({ total: integerSchema, rows: listSchema })),
    },
    (rows, { pageNum }, size) => ({ body: { total: rows.length, rows: getPageRows(rows, pageNum, size) } }),
  ],
  "a page and a size that the body requires": [
    "POST /radishes/search",
    {
      ...createRequestBody(
        createObjectSchema({ page: integerSchema, limit: integerSchema }, { required: ["page", "limit"] }),
      ),
      ...createResponses(listSchema),
    },
    (rows, { page, limit }, size) => ({ body: page && limit ? getPageRows(rows, page, size) : [] }),
  ],
  "a required zero-based page": [
    "GET /sprouts",
    requiredPageOperation,
    (rows, { page }, size) => ({ body: sliceRows(rows, +page * size, size) }),
  ],
  "a required one-based page that rejects 0": [
    "GET /turnips",
    requiredPageOperation,
    (rows, { page }, size) => (+page > 0 ? { body: getPageRows(rows, page, size) } : { status: 400 }),
  ],
  "a required one-based page that treats 0 as 1": [
    "GET /yams",
    requiredPageOperation,
    (rows, { page }, size) => ({ body: getPageRows(rows, page, size) }),
  ],
  "a required one-based page that is empty at 0": [
    "GET /walnuts",
    requiredPageOperation,
    (rows, { page }, size) => ({ body: +page > 0 ? getPageRows(rows, page, size) : [] }),
  ],
  "a Link header": [
    "GET /grapes",
    pagedOperation,
    (rows, { page = 1 }, size) => {
      const relation = +page * size < rows.length ? "next" : "first";
      const link = `<http://public.invalid/grapes?limit=${size}&page=${+page + 1}>; rel="${relation}"`;
      return { headers: { link }, body: getPageRows(rows, page, size) };
    },
  ],
  "an undeclared Link header": [
    "GET /herbs",
    createQueryOperation({}),
    (rows, { marker }, size) => {
      const nextToken = createToken(rows, parseTokenIndex(marker) + size);
      const headers = nextToken ? { link: `</herbs?marker=${encodeURIComponent(nextToken)}>; rel=next` } : {};
      return { headers, body: sliceRows(rows, parseTokenIndex(marker), size) };
    },
  ],
  offsets: [
    "GET /kiwis",
    createQueryOperation({ offset: integerSchema, limit: { ...integerSchema, maximum: 10 } }),
    (rows, { offset = 0 }, size) => ({ body: sliceRows(rows, +offset, size) }),
  ],
  "offsets with a next URL in the body": [
    "GET /leeks",
    createQueryOperation(
      { offset: integerSchema, limit: integerSchema },
      createObjectSchema({ count: integerSchema, next: stringSchema, results: listSchema }),
    ),
    (rows, { offset = 0 }, size) => {
      const nextUrl = +offset + size < rows.length ? `http://public.invalid/leeks?offset=${+offset + size}` : null;
      return { body: { count: rows.length, next: nextUrl, results: sliceRows(rows, +offset, size) } };
    },
  ],
  tokens: [
    "GET /melons",
    createQueryOperation(
      { pageToken: stringSchema, limit: integerSchema },
      createObjectSchema({ items: listSchema, nextPageToken: stringSchema }),
    ),
    (rows, { pageToken }, size) => ({
      body: {
        items: sliceRows(rows, parseTokenIndex(pageToken), size),
        nextPageToken: createToken(rows, parseTokenIndex(pageToken) + size),
      },
    }),
  ],
  "tokens inside an object": [
    "GET /nuts",
    createQueryOperation(
      { cursor: stringSchema, limit: integerSchema },
      createObjectSchema({ data: listSchema, meta: createObjectSchema({ next_cursor: stringSchema }) }),
    ),
    (rows, { cursor }, size) => ({
      body: {
        data: sliceRows(rows, parseTokenIndex(cursor), size),
        meta: { next_cursor: createToken(rows, parseTokenIndex(cursor) + size) ?? "" },
      },
    }),
  ],
  "after the last id": [
    "GET /olives",
    createQueryOperation(
      { starting_after: stringSchema, limit: integerSchema },
      createObjectSchema({ data: listSchema, has_more: booleanSchema }),
    ),
    (rows, { starting_after: id = 0 }, size) => ({
      body: { data: sliceRows(rows, +id, size), has_more: +id + size < rows.length },
    }),
  ],
  "no paging": ["GET /pears", createQueryOperation({}), (rows) => ({ body: rows })],
  "paging that the API ignores": ["GET /quinces", pagedOperation, (rows) => ({ body: rows })],
};

const spec = createOpenApiSpec(
  Object.fromEntries(Object.values(PAGING_STYLES).map(([operation, operationSpec]) => [operation, operationSpec])),
);
const api = await startMockApi();
const server = await serveSpec(spec, api, { MCP_MAX_RESULT_CHARS: "3000" });

const scenarioArbitrary = fc.record({
  rowCount: fc.oneof(fc.nat(12), fc.nat(70)),
  defaultSize: fc.constantFrom(5, 10, 60),
  maxSize: fc.constantFrom(10, 100),
  /** Long names make a page exceed the result size limit. */
  nameLength: fc.constantFrom(1, 200),
  limits: fc.array(fc.constantFrom(undefined, 3, 5, 10, 50), { minLength: 1, maxLength: 3 }),
});

test.for(Object.entries(PAGING_STYLES))(
  "%s: returns each item once, in order",
  async ([, [operation, , buildPage]]) => {
    const hasLimitArgument = "limit" in server.getTool(operation).inputSchema.properties;
    const property = fc.asyncProperty(
      scenarioArbitrary,
      async ({ rowCount, defaultSize, maxSize, nameLength, limits }) => {
        const rows = Array.from({ length: rowCount }, (_, index) => ({ id: index + 1, name: "n".repeat(nameLength) }));
        api.setResponses(({ query, text }) => {
          const parameters = text ? JSON.parse(text) : Object.fromEntries(query);
          return buildPage(rows, parameters, Math.min(Number(parameters.limit ?? defaultSize), maxSize));
        });
        const returnedRows: Row[] = [];
        let cursor: string | undefined;
        for (let callCount = 0; callCount === 0 || cursor; callCount++) {
          const limit = hasLimitArgument ? limits[callCount % limits.length] : undefined;
          const page = await server.callExpectingSuccess(operation, { limit, cursor });
          expect(page.items.length).toBeLessThanOrEqual(limit ?? 50);
          expect(callCount).toBeLessThanOrEqual(rowCount + 1);
          returnedRows.push(...page.items);
          cursor = page.next_cursor;
        }
        expect(returnedRows).toEqual(rows);
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 25 });
  },
);

test("requests the first page without paging parameters by default", async () => {
  api.setResponses({ body: [] });
  expect(await server.callExpectingSuccess("GET /carrots")).toEqual({ items: [] });
  expect(api.getRequestLines()).toEqual(["GET /carrots"]);
});

test("accepts a raw page number as a cursor", async () => {
  await server.callExpectingSuccess("GET /carrots", { cursor: "3" });
  expect(api.getRequestLines()).toEqual(["GET /carrots?page=3"]);
});

test("clamps limit to the API maximum and rejects 0", async () => {
  await server.callExpectingSuccess("GET /kiwis", { limit: 500 });
  expect((await server.callExpectingError("GET /kiwis", { limit: 0 })).error).toMatch(/limit violates minimum 1/);
  expect(api.getRequestLines()).toEqual(["GET /kiwis?limit=10"]);
});

test.for(["~damaged", "next"])("rejects the invalid cursor %s", async (cursor) => {
  expect((await server.callExpectingError("GET /carrots", { cursor })).error).toMatch(/Invalid cursor/);
  expect(api.requests).toEqual([]);
});

test("warns if more items exist but the operation has no paging parameter", async () => {
  api.setResponses({ body: { data: [{ id: 1 }], has_more: true } });
  expect((await server.callExpectingSuccess("GET /pears")).notes.join()).toMatch(/More items exist/);
});
