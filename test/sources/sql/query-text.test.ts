import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatByteString, parseByteString } from "../../../src/runtime/backends/sql/bytes.ts";
import { hasOnlyExplicitColumns } from "../../../src/runtime/backends/sql/postgres/column-usage.ts";

const feedsTable = { name: "feeds", columns: [{ name: "id" }, { name: "title" }, { name: "url" }] };

test.each([
  ["SELECT f.title, count(*) FROM entries e JOIN feeds f ON f.id = e.feed_id GROUP BY f.id", true],
  ['SELECT title FROM public."feeds" WHERE (feeds.id = 1)', true],
  ["SELECT * FROM feeds", false],
  ["SELECT f FROM feeds AS f", false],
  ['SELECT "where" FROM feeds "where"', false],
  ["SELECT feeds::text FROM feeds", false],
  ["SELECT f.to_jsonb FROM feeds f", false],
  ["SELECT c FROM feeds f (a, b, c)", false],
  ["SELECT j FROM (entries CROSS JOIN feeds) j", false],
  ["SELECT j FROM entries, feeds j", false],
  ["SELECT trim(FROM feeds || '') FROM feeds", false],
  ["SELECT 1 FROM feeds WHERE ROW(1, 'a', 'b') IS DISTINCT FROM feeds", false],
])("PostgreSQL query %s reads only explicitly named columns: %s", (query, expected) => {
  expect(hasOnlyExplicitColumns(query, feedsTable)).toBe(expected);
});

test("a binary string round-trips through its text format", () => {
  const contentArbitrary = fc.oneof(
    fc.uint8Array(),
    fc.string(),
    fc.base64String(),
    fc.base64String().map((text) => `base64:${text}`),
  );
  const roundTripProperty = fc.property(
    contentArbitrary,
    fc.nat(3),
    fc.boolean(),
    (content, paddingLength, hasFixedLength) => {
      const storedBytes = Buffer.concat([Buffer.from(content), Buffer.alloc(paddingLength)]);
      const text = formatByteString(storedBytes, hasFixedLength);
      expect(parseByteString(text, hasFixedLength ? storedBytes.length : undefined)).toEqual(storedBytes);
    },
  );
  fc.assert(roundTripProperty, { seed: 6, numRuns: 500 });
});
