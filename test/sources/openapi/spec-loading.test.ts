import { existsSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { getToolReport, runMcpgen } from "../../support/cli.ts";
import { createTempDirectory, type FileContents } from "../../support/files.ts";
import { startMockApi } from "../../support/mock-api.ts";
import { SAMPLE_SPEC_PATH } from "../../support/paths.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  stringSchema,
} from "../../support/spec.ts";

const [specServer, crossOriginServer] = [await startMockApi(), await startMockApi()];
const createSpecWithReference = ($ref: string) =>
  createOpenApiSpec({ "GET /weather": {}, "POST /pets": createRequestBody({ $ref }) });
const PET_SCHEMA = createObjectSchema({ nickname: stringSchema });

async function generateProject(source: string, ...args: string[]) {
  const projectDirectory = path.join(createTempDirectory(), "server");
  const { status, stdout, stderr } = await runMcpgen([
    "generate",
    source,
    "-o",
    projectDirectory,
    "--access",
    "all",
    ...args,
  ]);
  const tools = status === 0 ? JSON.stringify((await getToolReport(projectDirectory)).tools) : "";
  return { status, output: stdout + stderr, tools, isWritten: existsSync(projectDirectory) };
}
const createTempFile = (files: FileContents, name = "api/spec.json") => path.join(createTempDirectory(files), name);

test("ignores a byte order mark, CRLF and blank lines", async () => {
  const paddedSpec = `\ufeff\n\n${readFileSync(SAMPLE_SPEC_PATH, "utf8")}\n\n`.replaceAll("\n", "\r\n");
  expect(await getToolReport(createTempFile({ "a.yaml": paddedSpec }, "a.yaml"))).toEqual(
    await getToolReport(SAMPLE_SPEC_PATH),
  );
});

test.concurrent.for([
  ["an empty file", "", /is empty/],
  ["an HTML page", "<!DOCTYPE html><html></html>", /HTML page/],
  ["invalid YAML", "openapi: 3.0.0\npaths:\n  - [\n", /spec\.json:\d+: invalid JSON or YAML/],
  ["non-OpenAPI JSON", { name: "x" }, /not an OpenAPI description/],
  ["an unsupported version", { openapi: "4.0.0" }, /version "4\.0\.0"/],
  ["a spec without operations", createOpenApiSpec({}), /has no operation/],
  ["binary data", Buffer.from([0xff, 0xd8, 0xff, 0]), /not UTF-8/],
] as const)(
  "rejects %s with one error line and status 2, and writes no files",
  async ([, content, expectedMessage]) => {
    const { status, output, isWritten } = await generateProject(createTempFile({ "api/spec.json": content }));
    expect(output).toMatch(expectedMessage);
    expect([status, output.trim().split("\n").length, isWritten]).toEqual([2, 1, false]);
  },
);

test("skips only the invalid operation, and reports its location", async () => {
  const spec = createOpenApiSpec({
    "GET /weather": {},
    "GET /tides": { $ref: "#/components/x-operations/gone" },
  });
  const { tools, skipped: skippedOperations } = await getToolReport(spec);
  expect(tools.flatMap(({ operations }) => operations)).toEqual(["GET /weather"]);
  expect(skippedOperations).toEqual([
    { operation: "GET /tides", reason: expect.stringContaining("x-operations/gone") },
  ]);
  expect((await generateProject(createTempFile({ "api/spec.json": spec }))).output).toContain("/paths/~1tides/get");
});

test("an operation inherits path item parameters, and can override them", async () => {
  const spec = createOpenApiSpec({
    "GET /weather": { parameters: [createParameter("query", "days", { type: "integer" })] },
  });
  spec.paths["/weather"].parameters = [createParameter("query", "days"), createParameter("query", "city")];
  const [{ inputSchema }] = (await getToolReport(spec)).tools;
  expect(inputSchema.properties).toMatchObject({ days: { type: "integer" }, city: { type: "string" } });
});

describe("references", () => {
  test("resolve circularly within a spec directory whose name has special characters", async () => {
    const directoryName = "Mes données #1 (100%)";
    const { tools } = await generateProject(
      createTempFile(
        {
          [`${directoryName}/spec.json`]: createSpecWithReference("the models/pet.yaml#/Pet"),
          [`${directoryName}/the models/pet.yaml`]: { Pet: createObjectSchema({ keeper: { $ref: "keeper.json" } }) },
          [`${directoryName}/the models/keeper.json`]: createObjectSchema({
            nickname: stringSchema,
            pet: { $ref: "pet.yaml#/Pet" },
          }),
        },
        `${directoryName}/spec.json`,
      ),
    );
    expect(tools).toContain("nickname");
  });

  test.for(["../pet.json", "link.json", ".hidden/pet.json"])("to %s are denied with a warning", async (target) => {
    const spec = createTempFile({
      "api/spec.json": createSpecWithReference(target),
      "pet.json": PET_SCHEMA,
      "api/.hidden/pet.json": PET_SCHEMA,
    });
    symlinkSync("../pet.json", path.join(spec, "../link.json"));
    const { tools, output } = await generateProject(spec);
    expect(tools).not.toContain("nickname");
    expect(output).toMatch(/outside the spec's directory.*--allow-ref/);
  });

  test.for(["a#/%", "a%.json", "a%ff.json", "http://["])(
    "that are malformed, such as %s, omit only their parameter",
    async ($ref) => {
      const spec = createOpenApiSpec({
        "GET /tides": { parameters: [{ $ref }] },
        "GET /pets": { parameters: [{ $ref: "more.json#/kind" }] },
      });
      const referencedDocument = { kind: createParameter("query", "kind"), unused: { $ref } };
      const { output } = await generateProject(
        createTempFile({ "api/spec.json": spec, "api/more.json": referencedDocument }),
      );
      expect(output).toContain(`$ref "${$ref}"`);
      expect(output).toContain("2 operations in, 2 tools out");
    },
  );

  test("resolve in a directory allowed by --allow-ref", async () => {
    const spec = createTempFile({
      "api/spec.json": createSpecWithReference("../common/pet.json"),
      "common/pet.json": PET_SCHEMA,
    });
    expect((await generateProject(spec, "--allow-ref", path.join(spec, "../../common"))).tools).toContain("nickname");
  });

  test("resolve to a remote URL only with --allow-ref", async () => {
    crossOriginServer.setResponses({ body: PET_SCHEMA });
    const spec = createTempFile({ "api/spec.json": createSpecWithReference(`${crossOriginServer.url}/pet.json`) });
    expect((await generateProject(spec)).output).toContain(`--allow-ref ${crossOriginServer.url}`);
    expect(crossOriginServer.requests).toEqual([]);
    expect((await generateProject(spec, "--allow-ref", crossOriginServer.url)).tools).toContain("nickname");
  });
});

describe("a spec at a URL", () => {
  test("is downloaded with --header, as are its sibling files", async () => {
    specServer.setResponses(({ path, headers }) =>
      headers["x-key"] === "k"
        ? { body: path === "/docs/pet.json" ? PET_SCHEMA : createSpecWithReference("pet.json") }
        : { status: 401 },
    );
    expect((await generateProject(`${specServer.url}/docs/spec.json`)).output).toMatch(/returned HTTP 401.*--header/);
    expect((await generateProject(`${specServer.url}/docs/spec.json`, "--header", "X-Key: k")).tools).toContain(
      "nickname",
    );
  });

  test("does not forward --header on a cross-origin redirect", async () => {
    specServer.setResponses({ status: 302, headers: { location: `${crossOriginServer.url}/spec.json` } });
    crossOriginServer.setResponses({ body: createOpenApiSpec({ "GET /weather": {} }) });
    expect((await generateProject(`${specServer.url}/spec.json`, "--header", "X-Key: k")).status).toBe(0);
    expect(crossOriginServer.requests[0].headers).not.toHaveProperty("x-key");
  });

  test("cannot reference a local file", async () => {
    specServer.setResponses({
      body: createSpecWithReference(`file://${createTempFile({ "pet.json": PET_SCHEMA }, "pet.json")}`),
    });
    const { status, tools } = await generateProject(`${specServer.url}/spec.json`);
    expect(status).toBe(0);
    expect(tools).not.toContain("nickname");
  });
});
