import { truncateSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { planGeneration } from "../../../src/app/generate/plan-generation.ts";
import { registerCleanup } from "../../support/cleanup.ts";
import { runMcpgen } from "../../support/cli.ts";
import { createTempDirectory, type FileContents } from "../../support/files.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createSchemaRef,
  stringSchema,
} from "../../support/spec.ts";

const mapRange = <Item>(count: number, createItem: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => createItem(index));
const createWideSchema = (count: number, schema: object) =>
  createObjectSchema(Object.fromEntries(mapRange(count, (index) => [`p${index}`, schema])));
const createSpecWithBody = (schema: object, schemas = {}) =>
  createOpenApiSpec({ "POST /things": createRequestBody(schema) }, { components: { schemas } });
const createSchemaChain = (length: number, createLink: (nextSchema: object) => object) =>
  createSpecWithBody(
    createSchemaRef("S0"),
    Object.fromEntries(mapRange(length, (index) => [`S${index}`, createLink(createSchemaRef(`S${index + 1}`))])),
  );
const createNestedAliases = (levelCount: number) =>
  `a0: &a0 [x]\n${mapRange(levelCount, (index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}, *a${index}]\n`).join("")}`;

function planFromFiles(files: FileContents) {
  const companionEntries = ["overlays", "arazzo"].filter((key) => key in files).map((key) => [key, [key]]);
  const config = { sources: { things: { spec: "spec", ...Object.fromEntries(companionEntries) } } };
  const projectDirectory = createTempDirectory({
    spec: createSpecWithBody(stringSchema),
    "mcpgen.yaml": config,
    ...files,
  });
  return planGeneration({ specs: [], options: {}, directory: projectDirectory });
}

const createAllOfLink = (nextSchema: object) =>
  createWideSchema(4, { allOf: [nextSchema, createWideSchema(1, stringSchema)] });
const doublingActions = [
  { target: "$", update: { x: ["a".repeat(9999)] } },
  ...mapRange(40, () => ({ target: "$.x", copy: "$.x" })),
];
const nestedWorkflows = mapRange(20, (index) => ({
  workflowId: `w${index}`,
  steps: mapRange(index < 19 ? 9 : 0, () => ({ workflowId: `w${index + 1}` })),
}));

test.for<[string, FileContents, RegExp]>([
  [
    "exponential alias expansion",
    { spec: `b: &b ${"b".repeat(999)}\n${createNestedAliases(40).replace("x", "*b")}` },
    /spec: the alias-expanded document/,
  ],
  ["a circular alias", { spec: "a: &a {b: *a}" }, /spec#\/a(\/b){7}\/…\/b\/b: .* is circular/],
  ["deep JSON", { spec: `${"[".repeat(99_999)}${"]".repeat(99_999)}` }, /nested too deeply/],
  ["deep YAML", { spec: `a: ${"[".repeat(99_999)}` }, /spec:1: the document is nested too deeply/],
  ["exponential allOf expansion", { spec: createSchemaChain(40, createAllOfLink) }, /expand to too many nodes/],
  [
    "a long chain of allOf",
    { spec: createSchemaChain(300, (nextSchema) => ({ allOf: [nextSchema, createWideSchema(1, stringSchema)] })) },
    /chain of schema references/,
  ],
  [
    "a long chain of anyOf",
    { spec: createSchemaChain(300, (nextSchema) => ({ anyOf: [nextSchema, stringSchema] })) },
    /chain of schema references/,
  ],
  ["a wide object", { spec: createSpecWithBody(createWideSchema(5001, stringSchema)) }, /too many properties/],
  [
    "a long name",
    { spec: createOpenApiSpec({ "GET /a": { operationId: "a".repeat(2001) } }) },
    /operationId: the value is too long/,
  ],
  [
    "exponential overlay growth",
    { overlays: { overlay: "1.1.0", actions: doublingActions } },
    /overlays#\/actions\/\d+: .* too large/,
  ],
  [
    "exponential workflow expansion",
    { arazzo: { arazzo: "1.0.0", workflows: nestedWorkflows } },
    /arazzo#.* expand to too many nodes/,
  ],
  ["a circular alias in mcpgen.yaml", { "mcpgen.yaml": "glossary: &a {b: *a}" }, /mcpgen\.yaml#.* is circular/],
])("rejects %s, and reports the location and the limit", async ([, files, expectedMessage]) => {
  const errorMessage = await planFromFiles(files).catch((error) => error.message);
  expect(errorMessage).toMatch(expectedMessage);
  expect(errorMessage).toMatch(/^.{1,250}; the limit is \d.{0,60}$/);
});

test("skips only the operation or value that exceeds a limit", async () => {
  const spec = createOpenApiSpec({
    "GET /wide": { parameters: mapRange(2001, (index) => createParameter("query", `p${index}`)) },
    [`GET ${"/a".repeat(101)}`]: {},
    "GET /things": {
      parameters: [createParameter("query", "kind", { ...stringSchema, enum: mapRange(10_001, String) })],
    },
    "POST /things": createRequestBody(
      createObjectSchema({ a: { $ref: "%" }, b: { $ref: "spec/inner" }, c: { $ref: "loop#/a" } }),
    ),
  });
  const { plan, warnings } = await planFromFiles({ spec, loop: { $ref: "loop#/a" } });
  expect(plan.skipped.map(({ reason }) => /limit of (.*)\./.exec(reason)?.[1])).toEqual([
    "2,000 parameters",
    "100 segments",
  ]);
  expect(warnings.map(({ cause }) => cause).join()).toMatch(
    /limit of 10,000 values.*invalid URI.*spec\/inner: no such file.*is circular/,
  );
});

test("rejects an oversized file and an unbounded download within a 128 MB heap", async () => {
  const paddingChunk = Buffer.alloc(2 ** 20, " ");
  const server = createServer((_, response) => {
    new Readable({
      read() {
        this.push(paddingChunk);
      },
    }).pipe(response);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  registerCleanup(() => server.close());
  const file = path.join(createTempDirectory({ spec: "" }), "spec");
  truncateSync(file, 2 ** 27 + 1);
  for (const source of [file, `http://127.0.0.1:${(server.address() as AddressInfo).port}/spec`]) {
    const { status, stderr } = await runMcpgen(["tools", source], {
      env: { NODE_OPTIONS: "--max-old-space-size=128" },
    });
    expect([status, stderr]).toEqual([2, `mcpgen: ${source}: the file is too large; the limit is 128 MB.\n`]);
  }
});
