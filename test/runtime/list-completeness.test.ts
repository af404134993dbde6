import { expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { listPages } from "../support/list-pages.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createResponses,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

const ROWS = Array.from({ length: 130 }, (_, index) => ({ id: index + 1, name: `Row ${index + 1}` }));
const rowSchema = createObjectSchema({ id: integerSchema, name: stringSchema });
const listSchema = createArraySchema(rowSchema);
const createQueryOperation = (schemas, outputSchema = listSchema) => ({
  parameters: Object.entries(schemas).map(([name, schema]) => createParameter("query", name, schema)),
  ...createResponses(outputSchema),
});
const createBodyOperation = (schemas, outputSchema = listSchema) => ({
  ...createRequestBody(createObjectSchema(schemas)),
  ...createResponses(outputSchema),
});
const sliceRows = (start = 0, size = 20) => ROWS.slice(+start, +start + +size);
const removeRow7 = (rows) => rows.filter(({ id }) => id !== 7);
const getNextToken = (start = 0, size = 20) => (+start + +size < ROWS.length ? `itr/${+start + +size}` : undefined);
const parseToken = (token = "itr/0") => Number(/^itr\/(\d+)$/.exec(token)[1]);

const PAGING_SCENARIOS = {
  "only a limit": [
    "GET /apples",
    createQueryOperation({ limit: integerSchema }),
    ({ limit }) => ({ body: sliceRows(0, limit) }),
  ],
  "a marker that is the last id": [
    "GET /beans",
    createQueryOperation({ marker: stringSchema, limit: integerSchema }),
    ({ marker, limit }) => ({ body: sliceRows(marker, limit) }),
  ],
  "a cursor in a response header": [
    "GET /carrots",
    createQueryOperation({ cursor: stringSchema, limit: integerSchema }),
    ({ cursor, limit }) => {
      const token = getNextToken(parseToken(cursor), limit);
      return { headers: token ? { "x-pagination-cursor": token } : {}, body: sliceRows(parseToken(cursor), limit) };
    },
  ],
  "a row filtered out of page 1": [
    "GET /dates",
    createQueryOperation({ page: { ...integerSchema, default: 1 }, per_page: { ...integerSchema, default: 20 } }),
    ({ page = 1, per_page: size = 20 }) => ({ body: removeRow7(sliceRows((page - 1) * size, size)) }),
    removeRow7(ROWS),
  ],
  "a row filtered out before an offset": [
    "GET /endives",
    createQueryOperation({ offset: integerSchema, limit: { ...integerSchema, default: 20 } }),
    ({ offset, limit }) => ({ body: removeRow7(sliceRows(offset, limit)) }),
    removeRow7(ROWS),
  ],
  "a total that is the length of the page": [
    "GET /figs",
    createQueryOperation(
      { offset: integerSchema, limit: integerSchema },
      createObjectSchema({ items: listSchema, total: integerSchema }),
    ),
    ({ offset, limit }) => ({ body: { items: sliceRows(offset, limit), total: sliceRows(offset, limit).length } }),
  ],
  "an offset that is an opaque token": [
    "GET /grapes",
    createQueryOperation(
      { offset: stringSchema, pageSize: integerSchema },
      createObjectSchema({ records: listSchema, offset: stringSchema }),
    ),
    ({ offset, pageSize }) => ({
      body: { records: sliceRows(parseToken(offset), pageSize), offset: getNextToken(parseToken(offset), pageSize) },
    }),
  ],
  "a key that is an object": [
    "POST /herbs/search",
    createBodyOperation(
      { exclusiveStartKey: createObjectSchema({ id: integerSchema }), limit: integerSchema },
      createObjectSchema({ items: listSchema }),
    ),
    ({ exclusiveStartKey: { id } = { id: 0 }, limit }) => {
      const items = sliceRows(id, limit);
      return { body: { items, lastEvaluatedKey: getNextToken(id, limit) && { id: items.at(-1).id } } };
    },
  ],
  "two paging styles": [
    "POST /kiwis/search",
    createBodyOperation(
      { offset: integerSchema, limit: integerSchema, page: integerSchema, hitsPerPage: integerSchema },
      createObjectSchema({ hits: listSchema }),
    ),
    ({ offset, limit, page, hitsPerPage }) => ({
      body: {
        hits:
          (page ?? hitsPerPage)
            ? sliceRows(((page ?? 1) - 1) * (hitsPerPage ?? 20), hitsPerPage)
            : sliceRows(offset, limit),
      },
    }),
  ],
  "a limit and an offset in the body": [
    "POST /leeks/search",
    createBodyOperation({ offset: integerSchema, limit: integerSchema }),
    ({ offset, limit = 200 }) => ({ body: sliceRows(offset, limit) }),
  ],
  "paging inputs inside an object": [
    "POST /melons/search",
    createBodyOperation({ page: createObjectSchema({ number: integerSchema, size: integerSchema }) }),
    ({ page: { number: pageNumber = 1, size = 20 } = {} }) => ({ body: sliceRows((pageNumber - 1) * size, size) }),
  ],
  "ambiguous names with no description": [
    "GET /quinces",
    createQueryOperation({ first: integerSchema, max: integerSchema }),
    ({ first: offset, max: limit = 100 }) => ({ body: sliceRows(offset, limit) }),
  ],
  "a size that caps the whole list": [
    "GET /radishes",
    createQueryOperation(
      { $top: integerSchema, $skiptoken: stringSchema },
      createObjectSchema({ value: listSchema, "@odata.nextLink": stringSchema }),
    ),
    ({ $top, $skiptoken = 0 }) => {
      const nextLink = !$top && getNextToken($skiptoken) && `/radishes?$skiptoken=${+$skiptoken + 20}`;
      return { body: { value: sliceRows($skiptoken, $top), "@odata.nextLink": nextLink || undefined } };
    },
  ],
  "a link whose position the spec lacks": [
    "GET /sprouts",
    createQueryOperation({ page: integerSchema }),
    ({ id_after: id = 0 }) => ({
      headers: getNextToken(id) ? { link: `</sprouts?id_after=${+id + 20}&page=1>; rel="next"` } : {},
      body: sliceRows(id),
    }),
  ],
  "paging markers inside an item wrapper": [
    "GET /turnips",
    createQueryOperation({}, createObjectSchema({ d: createObjectSchema({ results: listSchema }) })),
    ({ $skiptoken = 0 }) => ({
      body: {
        d: { results: sliceRows($skiptoken), __next: getNextToken($skiptoken) && `/t?$skiptoken=${+$skiptoken + 20}` },
      },
    }),
  ],
  "descending ID order": [
    "GET /walnuts",
    createQueryOperation({ after: stringSchema, before: stringSchema, limit: integerSchema }),
    ({ after: afterId = 0, before: beforeId = 999, limit = 20 }) => ({
      body: ROWS.filter(({ id }) => id > +afterId && id < +beforeId)
        .toReversed()
        .slice(0, limit),
    }),
    ROWS.toReversed(),
  ],
  "equal rows without ids": [
    "GET /yams",
    createQueryOperation({ offset: integerSchema, limit: integerSchema }),
    ({ offset, limit }) => ({ body: sliceRows(offset, limit).map(({ id }) => ({ amount: id % 29 })) }),
    ROWS.map(({ id }) => ({ amount: id % 29 })),
  ],
  "a next position of zero": [
    "GET /nuts",
    createQueryOperation({
      from: { ...integerSchema, description: "Fetch the next set of results from this uid." },
      limit: integerSchema,
    }),
    ({ from: startUid = 129, limit = 43 }) => ({
      body: { results: sliceRows(129 - startUid, limit), next: startUid < +limit ? null : startUid - limit },
    }),
  ],
};

const projectSchema = createObjectSchema({ id: { ...stringSchema, format: "uuid" }, name: stringSchema });
const api = await startMockApi();
const server = await serveSpec(
  createOpenApiSpec({
    ...Object.fromEntries(
      Object.values(PAGING_SCENARIOS).map(([operation, operationSpec]) => [operation, operationSpec]),
    ),
    "GET /olives": createQueryOperation({}, createObjectSchema({ data: listSchema })),
    "POST /pears/reserve": createBodyOperation({ offset: integerSchema, limit: integerSchema }),
    "GET /projects": createQueryOperation({ limit: integerSchema }, createArraySchema(projectSchema)),
    "PATCH /projects/{id}": {
      parameters: [createParameter("path", "id", projectSchema.properties.id)],
      ...createBodyOperation({ status: stringSchema }, projectSchema),
    },
  }),
  api,
);

function setResponder(buildResponse) {
  api.setResponses(({ query, text }) => buildResponse(text ? JSON.parse(text) : Object.fromEntries(query)));
}

test.for(Object.entries(PAGING_SCENARIOS))(
  "%s: returns each item exactly once",
  async ([, [operation, , buildResponse, expectedRows = ROWS]]) => {
    setResponder(buildResponse);
    for (const limit of [undefined, 12, 43]) {
      const pages = await listPages(server, operation, { limit });
      expect(pages.flatMap(({ items }) => items)).toEqual(expectedRows);
      expect(pages.filter(({ total }) => total !== undefined && total !== expectedRows.length)).toEqual([]);
    }
  },
);

test("uses the alternative paging style if one of its inputs is set", async () => {
  setResponder(PAGING_SCENARIOS["two paging styles"][2]);
  expect(server.getTool("POST /kiwis/search").inputSchema.properties).not.toHaveProperty("hitsPerPage");
  expect((await listPages(server, "POST /kiwis/search", { hitsPerPage: 30 })).flatMap(({ items }) => items)).toEqual(
    ROWS,
  );
});

test("returns a short list without a cursor if the next page is empty", async () => {
  api.setResponses({ body: sliceRows(0, 3) }, { body: [] });
  expect(await server.callExpectingSuccess("GET /dates")).toEqual({ items: sliceRows(0, 3) });
  expect(api.getRequestLines()).toEqual(["GET /dates", "GET /dates?page=2"]);
});

test("warns of an incomplete list if the API caps the limit", async () => {
  setResponder(({ limit = 20 }) => ({ body: sliceRows(0, Math.min(limit, 100)) }));
  const pages = await listPages(server, "GET /apples");
  expect(pages.flatMap(({ items }) => items)).toEqual(sliceRows(0, 100));
  expect(pages.at(-1).notes).toEqual([expect.stringContaining("may be incomplete")]);
});

test("returns each item once if a larger limit changes the order", async () => {
  setResponder(({ limit = 20 }) => ({ body: sliceRows(0, limit).reverse() }));
  const items = (await listPages(server, "GET /apples")).flatMap((page) => page.items);
  expect(items.toSorted((a, b) => a.id - b.id)).toEqual(ROWS);
});

test("detects a repeated page despite changing signed URLs", async () => {
  setResponder(({ page = 1 }) => ({
    body: sliceRows((page - 1) * 20).map(({ id }) => ({
      id,
      url: `https://files.test/${id}?at=${api.requests.length}`,
    })),
  }));
  expect((await listPages(server, "GET /sprouts")).flatMap(({ items }) => items)).toHaveLength(130);
});

test("ends the list if the API rejects a page beyond the total", async () => {
  setResponder(({ page = 1 }) =>
    page > 2 ? { status: 400 } : { headers: { "x-total": 40 }, body: sliceRows((page - 1) * 20) },
  );
  expect((await listPages(server, "GET /dates")).at(-1)).toEqual({ items: sliceRows(20), total: 40 });
});

test.for([
  ["a next-page flag", { has_more: true }],
  ["a page count", { current_page: 2, last_page: 7 }],
] as const)("warns if an empty page has %s and the next page cannot be read", async ([, markers]) => {
  for (const failure of [
    { status: 400 },
    { status: 404 },
    { headers: { "content-type": "text/html" }, body: "Down" },
  ]) {
    setResponder(({ page = 1 }) =>
      page > 2 ? failure : { body: { data: page > 1 ? [] : sliceRows(0), ...markers, current_page: +page } },
    );
    expect((await listPages(server, "GET /dates")).at(-1).notes).toEqual([expect.stringContaining("incomplete")]);
  }
});

test("preserves a sync token on the last page", async () => {
  api.setResponses({ body: { data: sliceRows(0, 2), has_more: false, next_cursor: "sync-1" } });
  expect((await server.callExpectingSuccess("GET /carrots")).data).toEqual({ next_cursor: "sync-1" });
});

test("reports undeclared paging and preserves its fields", async () => {
  api.setResponses({ body: { data: sliceRows(0, 15), current_page: 1, last_page: 9 } });
  expect(await server.callExpectingSuccess("GET /olives")).toEqual({
    items: sliceRows(0, 15),
    data: { current_page: 1, last_page: 9 },
    notes: [expect.stringContaining("is incomplete")],
  });
});

test("warns if the item count is below the reported total", async () => {
  setResponder(({ offset = 0 }) => ({ body: { items: +offset < 20 ? sliceRows(offset) : [], total: 130 } }));
  expect((await listPages(server, "GET /figs")).at(-1).notes).toEqual([
    expect.stringMatching(/after 20 items.*total of 130/),
  ]);
});

test("warns that the result of a paged write may be incomplete", async () => {
  api.setResponses({ body: sliceRows(0, 12) });
  expect((await server.callExpectingSuccess("POST /pears/reserve")).notes).toEqual([
    expect.stringContaining("one page"),
  ]);
});

test.for([
  [1000, /Multiple items/],
  [50, /was only partially read/],
])("a write by name requires a unique match in the full list (size cap %i)", async ([maxSize, expectedMessage]) => {
  const projects = ROWS.map(({ id, name }) => ({ id: `p${id}`, name: [3, 90].includes(id) ? "Website" : name }));
  setResponder(({ limit = 20 }) => ({ body: projects.slice(0, Math.min(limit, maxSize)) }));
  expect(
    (await server.callExpectingError("update_project", { project_name: "Website", status: "done" })).error,
  ).toMatch(expectedMessage);
  expect(api.getRequestLines().filter((line) => line.startsWith("PATCH"))).toEqual([]);
});
