import * as fc from "fast-check";
import { expect, test } from "vitest";
import { inferPaging } from "../../src/curate/analysis/paging.ts";
import { readPagingHeaders } from "../../src/runtime/backends/http/response-headers.ts";
import { ToolError } from "../../src/runtime/errors.ts";
import { fetchPage } from "../../src/runtime/results/page.ts";

const POSITION_NAMES = {
  pageFromOne: "page",
  pageFromZero: "page",
  offset: "offset",
  opaqueOffset: "offset",
  bodyToken: "cursor",
  headerToken: "cursor",
  objectToken: "exclusiveStartKey",
  lastId: "marker",
  link: "page",
  sizeOnly: undefined,
};

const scenarioArbitrary = fc.record({
  style: fc.constantFrom(...Object.keys(POSITION_NAMES)),
  rowCount: fc.oneof(fc.nat(12), fc.nat(140), fc.constantFrom(20, 40, 50, 100)),
  defaultSize: fc.constantFrom(5, 10, 20, 60),
  maxSize: fc.constantFrom(10, 25, 100, 1000),
  declaredFeatures: fc.subarray(["position", "size", "defaultSize", "maxSize", "response"]),
  total: fc.constantFrom("absent", "right", "pageLength", "tooSmall", "tooLarge"),
  hasMoreFlag: fc.boolean(),
  hasPageCount: fc.boolean(),
  outOfRangeBehavior: fc.constantFrom("empty", "empty", "notFound", "lastPage", "firstPage"),
  // Rows that the API filters out after slicing a page, at most two in every ten.
  filteredIds: fc.uniqueArray(
    fc.nat(140).filter((id) => id % 10 < 2),
    { maxLength: 12 },
  ),
  limits: fc.array(fc.constantFrom(undefined, 1, 3, 5, 10, 20, 50), { minLength: 1, maxLength: 3 }),
});

function createOperation({ style, declaredFeatures, defaultSize, maxSize }) {
  const isNumbered = /^(page|offset|link)/.test(style);
  const type = isNumbered ? "integer" : style === "objectToken" ? "object" : "string";
  const sizeSchema = {
    type: "integer",
    default: declaredFeatures.includes("defaultSize") ? Math.min(defaultSize, maxSize) : undefined,
    maximum: declaredFeatures.includes("maxSize") ? maxSize : undefined,
  };
  const inputs = [
    ...(declaredFeatures.includes("position") && POSITION_NAMES[style] ? [[POSITION_NAMES[style], { type }]] : []),
    ...(declaredFeatures.includes("size") ? [["limit", sizeSchema]] : []),
  ].map(([name, schema]) => ({ key: name, name, role: "option", required: false, schema }));
  const nextField = { bodyToken: "next_cursor", opaqueOffset: "offset", objectToken: "lastEvaluatedKey" }[style];
  const properties = { items: { type: "array" }, ...(nextField && { [nextField]: { type } }) };
  const output = declaredFeatures.includes("response")
    ? { schema: { type: "object", properties }, headers: style === "headerToken" ? ["x-cursor-next"] : undefined }
    : {};
  return { inputs, output, binding: { path: "/rows" } };
}

function getStartIndex(style, inputs, size) {
  const position = inputs[POSITION_NAMES[style]];
  if (position === undefined) return 0;
  if (style === "pageFromZero") return position * size;
  if (style === "pageFromOne" || style === "link") return (Math.max(position, 1) - 1) * size;
  if (style === "offset") return position;
  if (style === "lastId") return Number(position) + 1;
  const startIndex = style === "objectToken" ? position.start : /^t(\d+)$/.exec(position)?.[1];
  if (startIndex === undefined) throw new ToolError("Invalid token.", { status: 400 });
  return Number(startIndex);
}

function buildResponse(scenario, rows, inputs) {
  const { style, outOfRangeBehavior, filteredIds, hasMoreFlag, hasPageCount } = scenario;
  const size = Math.min(inputs.limit ?? scenario.defaultSize, scenario.maxSize);
  let startIndex = getStartIndex(style, inputs, size);
  if (startIndex > 0 && startIndex >= rows.length && style.startsWith("page")) {
    if (outOfRangeBehavior === "notFound") throw new ToolError("No such page.", { status: 404 });
    if (outOfRangeBehavior === "firstPage") startIndex = 0;
    if (outOfRangeBehavior === "lastPage") startIndex = Math.max(0, Math.ceil(rows.length / size) - 1) * size;
  }
  const isVisible = ({ id }) => !filteredIds.includes(id);
  // An API that pages by last ID must filter before slicing, or it could not advance past a filtered row.
  const remainingRows = style === "lastId" ? rows.slice(startIndex).filter(isVisible) : rows.slice(startIndex);
  const items = remainingRows.slice(0, size).filter(isVisible);
  const hasMore = remainingRows.length > size;
  const visibleCount = rows.filter(isVisible).length;
  const totals = { right: visibleCount, pageLength: items.length, tooSmall: Math.min(visibleCount, 20) };
  const pageNumber = startIndex / size + (style === "pageFromZero" ? 0 : 1);
  const nextToken = hasMore ? `t${startIndex + size}` : undefined;
  const body = {
    items,
    total: { ...totals, tooLarge: visibleCount + 7 }[scenario.total],
    has_more: hasMoreFlag ? hasMore : undefined,
    ...(hasPageCount && style.startsWith("page") && { page: pageNumber, total_pages: Math.ceil(rows.length / size) }),
    ...(style === "bodyToken" && { next_cursor: nextToken }),
    ...(style === "opaqueOffset" && { offset: nextToken }),
    ...(style === "objectToken" && nextToken && { lastEvaluatedKey: { start: startIndex + size } }),
  };
  const link = hasMore && `</rows?page=${pageNumber + 1}&limit=${size}>; rel="next"`;
  const headers = { headerToken: nextToken && { "x-cursor-next": nextToken }, link: link && { link } }[style] || {};
  return { body: JSON.parse(JSON.stringify(body)), headers };
}

async function readAllPages(scenario) {
  const rows = Array.from({ length: scenario.rowCount }, (_, id) => ({ id }));
  const listShape = { items: ["items"], paging: inferPaging(createOperation(scenario), {}) };
  const sendCall = async ({ inputs, continuation = {} }) => {
    const linkParameters = Object.entries(continuation).map(([name, value]) => [name, Number(value)]);
    const { body, headers } = buildResponse(scenario, rows, { ...inputs, ...Object.fromEntries(linkParameters) });
    return { status: 200, body, payload: body, paging: readPagingHeaders(headers, listShape.paging) };
  };
  const returnedIds = [];
  const totals = [];
  let incompleteReason: string | undefined;
  let cursor: string | undefined;
  for (let callCount = 0; callCount === 0 || cursor; callCount++) {
    expect(callCount).toBeLessThanOrEqual(rows.length + 1);
    const limit = scenario.limits[callCount % scenario.limits.length];
    const { page } = await fetchPage(sendCall, { inputs: {}, operation: { effect: "read" } }, listShape, {
      limit,
      cursor,
    });
    incompleteReason = page.incompleteReason;
    const items = page.items.slice(0, limit ?? 50);
    returnedIds.push(...items.map(({ id }) => id));
    totals.push([page.total, returnedIds.length]);
    cursor = page.getNextCursor(items.length);
  }
  const expectedIds = rows.map(({ id }) => id).filter((id) => !scenario.filteredIds.includes(id));
  return { returnedIds, expectedIds, totals, isMarkedIncomplete: incompleteReason !== undefined };
}

/** If neither the spec nor the response indicates paging, no client can detect an incomplete list. */
function hasPagingEvidence({ style, declaredFeatures, hasMoreFlag, hasPageCount, total }) {
  const isDeclared =
    declaredFeatures.includes("size") || (declaredFeatures.includes("position") && style !== "sizeOnly");
  const hasMarker = /Token$|^link$/.test(style) || (hasPageCount && style === "pageFromOne");
  return isDeclared || hasMarker || hasMoreFlag || total === "right" || total === "tooLarge";
}

const FUZZ_OPTIONS = { seed: 11, numRuns: Number(process.env.FUZZ_RUNS ?? 3000) };

test("paging returns each item exactly once or marks the list as incomplete", async () => {
  const property = fc.asyncProperty(scenarioArbitrary.filter(hasPagingEvidence), async (scenario) => {
    const { returnedIds, expectedIds, totals, isMarkedIncomplete } = await readAllPages(scenario);
    expect(returnedIds).toEqual(isMarkedIncomplete ? expectedIds.slice(0, returnedIds.length) : expectedIds);
    for (const [total = Infinity, seenCount] of totals) expect(total).toBeGreaterThanOrEqual(seenCount);
  });
  await fc.assert(property, FUZZ_OPTIONS);
});

test("paging returns all items if the spec declares the position parameter", async () => {
  const isPageable = ({ style, declaredFeatures }) => declaredFeatures.includes("position") && style !== "sizeOnly";
  const property = fc.asyncProperty(scenarioArbitrary.filter(isPageable), async (scenario) => {
    const { returnedIds, expectedIds } = await readAllPages(scenario);
    expect(returnedIds).toEqual(expectedIds);
  });
  await fc.assert(property, FUZZ_OPTIONS);
});
