import * as fc from "fast-check";
import { expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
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

const createEnvelopeResponse = (codeSchema: object, dataSchema: object) =>
  createResponses(createObjectSchema({ code: codeSchema, msg: stringSchema, data: dataSchema }));
const rowSchema = createObjectSchema({ id: integerSchema, name: stringSchema });
const spec = createOpenApiSpec({
  "GET /profile": createEnvelopeResponse(integerSchema, createObjectSchema({ name: stringSchema })),
  "GET /orders": createEnvelopeResponse(
    integerSchema,
    createObjectSchema({ list: createArraySchema(createObjectSchema({ id: integerSchema })), total: integerSchema }),
  ),
  "POST /orders": createEnvelopeResponse(integerSchema, createObjectSchema({ id: integerSchema })),
  "GET /wallet": createEnvelopeResponse(
    { ...integerSchema, description: "1: success, 0: failure" },
    createObjectSchema({ cents: integerSchema }),
  ),
  "GET /channel": createResponses(createObjectSchema({ ok: booleanSchema, error: stringSchema, topic: stringSchema })),
  "GET /coupon": createResponses(createObjectSchema({ id: integerSchema, code: stringSchema, message: stringSchema })),
  "GET /build": createResponses(createObjectSchema({ id: integerSchema, success: booleanSchema })),
  "GET /errors": createResponses(
    createObjectSchema({ errors: createArraySchema(createObjectSchema({ id: integerSchema, message: stringSchema })) }),
  ),
  "GET /invoices": createResponses(createObjectSchema({ invoices: createArraySchema(rowSchema) })),
  "POST /invoices": { ...createRequestBody(createObjectSchema({ name: stringSchema })), ...createResponses(rowSchema) },
  "GET /entries": {
    parameters: [createParameter("query", "cursor"), createParameter("query", "limit", integerSchema)],
    ...createResponses(createObjectSchema({ items: createArraySchema(rowSchema), next_cursor: stringSchema })),
  },
});
const api = await startMockApi();
const server = await serveSpec(spec, api);

const splitEnvelope = ({ data, ...envelope }) => ({ data, envelope });

test.for([
  ["GET /profile", { code: 0, msg: "", data: { name: "n" } }, splitEnvelope],
  ["GET /profile", { code: "200", data: { name: "n" } }, splitEnvelope],
  ["GET /profile", { code: 20000, msg: "操作成功", data: { name: "n" } }, splitEnvelope],
  ["POST /orders", { code: 1, msg: "created", data: { id: 7 } }, splitEnvelope],
  ["POST /orders", { code: 0, msg: "3 of 5 rows were rejected", warnings: ["row 2"], data: { id: 7 } }, splitEnvelope],
  ["POST /orders", { code: 1, msg: "", data: { id: 7 } }, splitEnvelope],
  ["GET /coupon", { errors: 3, warnings: 5 }, (data) => ({ data })],
  ["GET /wallet", { code: 1, data: { cents: 5 } }, splitEnvelope],
  [
    "GET /orders",
    { code: 0, data: { list: [{ id: 1 }], total: 1 } },
    () => ({ items: [{ id: 1 }], total: 1, envelope: { code: 0 } }),
  ],
  ["GET /orders", { code: 0, msg: "ok", data: null }, () => ({ items: [], envelope: { code: 0, msg: "ok" } })],
  ["GET /channel", { ok: true, topic: "t" }, (data) => ({ data })],
  ["GET /coupon", { id: 1, code: "SALE", message: "m" }, (data) => ({ data })],
  ["GET /build", { id: 1, success: false }, (data) => ({ data })],
  ["GET /errors", { errors: [{ id: 1, message: "m" }] }, ({ errors }) => ({ items: errors })],
  ["GET /invoices", { invoices: [], errors: [], error: null }, ({ invoices, ...data }) => ({ items: invoices, data })],
  ["GET /invoices", { message: "Try again tomorrow" }, (data) => ({ data })],
])("%s succeeds with %j", async ([operation, body, buildExpectedResult]) => {
  api.setResponses({ body });
  expect(await server.callExpectingSuccess(operation)).toEqual(buildExpectedResult(body));
});

const UNDECLARED_FAILURES = [
  { errors: [{ id: "E1", message: "No access" }] },
  { ok: false },
  { success: false, message: "Quota exceeded", data: null },
  { error: "Invalid key" },
  { error: { code: 7, message: "Invalid key" }, request_id: "r1" },
  { status: "error", message: "Try later" },
  { code: 503, message: "Unavailable" },
  { status: false, message: "Invalid token", data: [] },
  { status: "REQUEST_DENIED", error_message: "No key", results: [] },
  { code: 1001, msg: "参数错误", data: null },
  { Response: { Error: { Code: "AuthFailure" }, RequestId: "r1" } },
  { success: "false" },
  { retCode: 10001, retMsg: "params error", result: {} },
  { result: "error", msg: "No such stream" },
  { errcode: 40001, errmsg: "invalid credential" },
];

test.for([
  ["GET /profile", { code: 40001, msg: "No such user", data: null }],
  ["GET /profile", { code: 0, msg: "Invalid token", data: null }],
  ["GET /orders", { code: 500, msg: "系统错误" }],
  ["GET /wallet", { code: 0, msg: "Frozen" }],
  ["GET /channel", { ok: false, error: "not_in_channel" }],
  ...["GET /invoices", "POST /invoices"].flatMap((operation) => UNDECLARED_FAILURES.map((body) => [operation, body])),
])("%s fails with %j, despite status 200", async ([operation, body]) => {
  api.setResponses({ body });
  expect(await server.callExpectingError(operation)).toMatchObject({ status: 200, upstream: body });
});

test("reports an unrecognized envelope code and returns any data", async () => {
  api.setResponses({ body: { code: 7, msg: "queued", data: { id: 1 } } }, { body: { code: 7, msg: "queued" } });
  expect(await server.callExpectingSuccess("POST /orders")).toMatchObject({
    data: { id: 1 },
    envelope: { code: 7 },
    notes: [expect.stringContaining("may have partly or fully failed")],
  });
  expect((await server.callExpectingError("POST /orders")).error).toMatch(
    /unrecognized result code.*may have been applied/,
  );
});

test("fails a batch if all items fail, and adds a note if some fail", async () => {
  const failedItem = { success: false, errors: ["No name"] };
  api.setResponses({ body: [failedItem] }, { body: [{ success: true, id: 1 }, failedItem] });
  expect(await server.callExpectingError("POST /invoices")).toMatchObject({ upstream: [failedItem] });
  expect((await server.callExpectingSuccess("POST /invoices")).notes).toEqual([expect.stringContaining("partly")]);
});

test("preserves an errors field next to the items and adds a note", async () => {
  api.setResponses({ body: { invoices: [{ id: 1 }], errors: ["shard 2 timed out"] } });
  expect(await server.callExpectingSuccess("GET /invoices")).toEqual({
    items: [{ id: 1 }],
    data: { errors: ["shard 2 timed out"] },
    notes: [expect.stringContaining("may have partly or fully failed")],
  });
});

test.for(['{"invoices":[{"id":1},{"id"', '[{"id":1}'])("truncated JSON %s is an error", async (body) => {
  api.setResponses({ body });
  expect((await server.callExpectingError("GET /invoices")).error).toMatch(/truncated/);
  expect((await server.callExpectingError("POST /invoices")).error).toMatch(/truncated.*may have been applied/);
});

test.for(["GET /invoices", "GET /entries"])(
  "%s preserves data fields whose names resemble paging fields",
  async (operation) => {
    const data = {
      previous_balance: 120,
      from: "2027-01-01",
      start: 1700000000,
      size: 3,
      currency: "EUR",
      total: 5997,
    };
    api.setResponses({ body: { items: [{ id: 1 }], ...data } });
    expect(await server.callExpectingSuccess(operation)).toEqual({ items: [{ id: 1 }], data });
  },
);

test("does not treat a monetary total as an item count", async () => {
  api.setResponses({ body: { items: [{ id: 1 }, { id: 2 }], total: 59.97 } });
  expect(await server.callExpectingSuccess("GET /invoices")).toEqual({
    items: [{ id: 1 }, { id: 2 }],
    data: { total: 59.97 },
  });
});

test.for([
  ["GET /invoices", (members, items) => ({ ...members, invoices: items })],
  ["GET /entries", (members, items) => ({ ...members, items })],
  ["GET /orders", (members, items) => ({ ...members, code: 0, data: { ...members, list: items } })],
  ["GET /profile", (members, [item]) => ({ ...members, code: 0, data: item })],
])("%s returns each response field or reports it as omitted", async ([operation, buildBody]) => {
  const fieldNames = ["total", "count", "page", "limit", "offset", "from", "start", "next", "next_cursor", "has_more"];
  const nameArbitrary = fc.constantFrom(
    ...fieldNames,
    "previous_balance",
    "prev",
    "msg",
    "warnings",
    "title",
    "status",
    "owner",
  );
  const scalarArbitrary = fc.oneof(
    fc.nat(99),
    fc.boolean(),
    fc.constantFrom(null, "", "text", "long text ".repeat(40)),
  );
  const flatObjectArbitrary = fc.dictionary(nameArbitrary, scalarArbitrary, { maxKeys: 4, noNullPrototype: true });
  const membersArbitrary = fc.tuple(
    flatObjectArbitrary,
    fc.dictionary(fc.constantFrom("meta", "pagination", "author"), flatObjectArbitrary),
  );
  const recordArbitrary = membersArbitrary.map(([scalars, objects]) => ({ ...scalars, ...objects }));
  const listPaths = (value, prefix = "") =>
    typeof value === "object" && value !== null
      ? Object.entries(value).flatMap(([key, member]) =>
          Array.isArray(value) ? listPaths(member, prefix) : [prefix + key, ...listPaths(member, `${prefix}${key}.`)],
        )
      : [];
  const property = fc.asyncProperty(
    recordArbitrary,
    fc.array(recordArbitrary, { minLength: 1, maxLength: 3 }),
    async (siblingFields, rows) => {
      const items = rows.map((fields, id) => ({ ...fields, id }));
      api.setResponses({ body: buildBody(siblingFields, items) });
      const { structuredContent: result, isError } = await server.callTool(operation);
      if (isError) return void expect(result.upstream).toEqual(buildBody(siblingFields, items));
      const omittedPaths = [result.left_out, result.empty, result.paging_fields].flat().filter(Boolean);
      const expectFieldsReported = (responseValue, resultValue) => {
        const reportedPaths = [...listPaths(resultValue), ...omittedPaths];
        const isReported = (path) =>
          reportedPaths.some((reportedPath) => reportedPath === path || reportedPath.startsWith(`${path}.`)) ||
          omittedPaths.some((reportedPath) => path.startsWith(`${reportedPath.replace(/\.\*$/, "")}.`));
        expect(listPaths(responseValue).filter((path) => !isReported(path))).toEqual([]);
      };
      if (operation === "GET /profile") expectFieldsReported(items[0], result.data);
      else {
        expectFieldsReported(items, result.items);
        expectFieldsReported(siblingFields, [result.data, { total: result.total }]);
      }
      if (result.envelope) expect(result.envelope).toEqual({ ...siblingFields, code: 0 });
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 100 });
});
