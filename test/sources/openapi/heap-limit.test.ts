import path from "node:path";
import { expect, test } from "vitest";
import { runMcpgen } from "../../support/cli.ts";
import { createTempDirectory } from "../../support/files.ts";
import { createOpenApiSpec } from "../../support/spec.ts";

const listTools = (spec) =>
  runMcpgen(["tools", path.join(createTempDirectory({ spec }), "spec")], {
    env: { NODE_OPTIONS: "--max-old-space-size=128" },
  });
const buildSpec = (operationCount) =>
  createOpenApiSpec(Object.fromEntries(Array.from({ length: operationCount }, (_, index) => [`GET /a${index}`, {}])));

test.each([
  ["YAML with many values", `openapi: 3.1.0\nx-data:\n${"- a: b\n".repeat(600_000)}`],
  ["JSON with many values", `{"openapi": "3.1.0", "x-data": [${"{},".repeat(2_400_000)}0]}`],
  ["many operations", buildSpec(4000)],
])("rejects a spec that would exhaust the heap, and suggests a heap size: %s", async (_, spec) => {
  expect(await listTools(spec)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(
      /spec: the spec requires about \d+ MB .*--max-old-space-size=1024; the limit is 128 MB/,
    ),
  });
});

test("parses a small spec under the same heap limit", async () => {
  expect(await listTools(buildSpec(3))).toMatchObject({ status: 0, stdout: expect.stringContaining("a2") });
});
