import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseOpenApi } from "../../../src/sources/openapi/index.ts";
import { parseDocument } from "../../../src/sources/openapi/parse-document.ts";
import { createTempDirectory } from "../../support/files.ts";

async function readSpec(text) {
  const { catalog } = await parseOpenApi({ spec: `${createTempDirectory({ spec: text })}/spec` });
  return {
    operations: Object.fromEntries(
      catalog.operations.map(({ id, binding }) => [id, Object.keys(binding.parameters ?? {})]),
    ),
    warnings: catalog.diagnostics.map(({ location, cause }) => `${location.line}: ${cause}`),
  };
}

const PATH_ENTRIES = [
  '"/tides": {"get": {}, "parameters": [{"in": "query", "name": "port"}]}',
  '"/moons": {"get": {}}',
  '"/tides": {"post": {}}',
  '"/moons": {"get": {"parameters": [{"in": "query", "name": "phase"}]}}',
];
const buildJson = (padding) => `{"openapi": "3.1.0", "x-pad": "${padding}", "paths": {\n${PATH_ENTRIES.join(",\n")}}}`;

test.each([
  ["JSON", buildJson("")],
  ["JSON over 500 kB", buildJson('\\":'.repeat(200_000))],
  ["YAML", `{openapi: 3.1.0, paths: {\n${PATH_ENTRIES.join(",\n")}}}`],
  ["YAML with CRLF", `paths:\r\n  ${PATH_ENTRIES.join("\r\n  ")}\r\nopenapi: 3.1.0\r\n`],
])("merges the operations of a duplicate path in %s, and reports each duplicate", async (_, text) => {
  expect(await readSpec(text)).toEqual({
    operations: { "GET /tides": ["port"], "POST /tides": [], "GET /moons": ["phase"] },
    warnings: [
      '4: Duplicate key "/tides". The operations of both entries are merged.',
      '5: Duplicate key "/moons". The operations of both entries are merged, using the last definition of GET /moons.',
    ],
  });
});

test("merges two paths objects, and does not report an override of a << merge key as a duplicate", async () => {
  const text = `openapi: 3.1.0
x-base: &base {/moons: {delete: {}}}
paths: {/tides: {get: {}}}
paths:
  <<: *base
  /moons: {get: {}}
`;
  expect(await readSpec(text)).toEqual({
    operations: { "GET /tides": [], "GET /moons": [] },
    warnings: ['4: Duplicate key "paths". The operations of both entries are merged.'],
  });
});

test("parses JSON like JSON.parse, with one warning per duplicate key", () => {
  const property = fc.property(
    fc.array(fc.tuple(fc.constantFrom("a", 'b":', "\\", "__proto__"), fc.json())),
    (entries) => {
      const text = `{"x": {${entries.map(([key, json]) => `${JSON.stringify(key)}: ${json}`).join(",")}}}`;
      const { value, duplicateKeys = [] } = parseDocument(Buffer.from(text), "spec");
      expect(JSON.stringify(value)).toBe(JSON.stringify(JSON.parse(text)));
      expect(duplicateKeys).toHaveLength(entries.length - new Set(entries.map(([key]) => key)).size);
    },
  );
  fc.assert(property, { seed: 2, numRuns: 200 });
});
