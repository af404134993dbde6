import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parseOpenApi } from "../../../src/sources/openapi/index.ts";
import { createLibraryProject, LIBRARY_CONFIG } from "../../review/library-project.ts";
import { getStdout, getToolReport, runMcpgen } from "../../support/cli.ts";
import { createTempDirectory, type FileContents } from "../../support/files.ts";
import { startMockApi } from "../../support/mock-api.ts";
import { createObjectSchema, createOpenApiSpec, createRequestBody, stringSchema } from "../../support/spec.ts";

const api = await startMockApi();
const encodeUtf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
const writeSpecFile = (content: FileContents[string], name = "spec.yaml") =>
  path.join(
    createTempDirectory({ [name]: content, "größe.json": createObjectSchema({ nickname: stringSchema }) }),
    name,
  );
const parseCatalog = async (content: FileContents[string]) =>
  (await parseOpenApi({ spec: writeSpecFile(content) })).catalog;

const JSON_SPEC = JSON.stringify(
  createOpenApiSpec({ "POST /cafés": createRequestBody({ $ref: "größe.json" }) }),
  null,
  "\t",
);
const YAML_SPEC = `openapi: 3.0
info: {title: Tides, version: 1.10}
x-query: &query {in: query}
paths:
  /tides:
    get:
      parameters:
        - {<<: *query, name: release, schema: {type: string, enum: [1.0, 1.10, 007, 12345678901234567890]}}
        - {<<: *query, name: day, schema: {type: string, enum: [2024-01-02, no]}}
        - {<<: *query, name: height, schema: {type: number, maximum: 1.50}}
`;

test.for([
  ["UTF-16", encodeUtf16(JSON_SPEC)],
  ["big-endian UTF-16", encodeUtf16(JSON_SPEC).swap16()],
  ["comments", `// Ours.\n${JSON_SPEC.replace('"paths"', '// All of them.\n/* One. */ "paths"')}`],
  ["trailing commas", JSON_SPEC.replace(/(?<!,|\{)\n/g, ",\n")],
  ["document markers", `---\n${JSON_SPEC}\n---\n`],
] as const)("parses a spec with %s to the same catalog", async ([, content]) => {
  expect(await parseCatalog(content)).toEqual(await parseCatalog(JSON_SPEC));
});

test("preserves the source text of unquoted versions, codes and dates where a string is expected", async () => {
  const [{ inputSchema }] = (await getToolReport(writeSpecFile(YAML_SPEC, "Mes données/TIDES 1.YML"))).tools;
  expect(inputSchema.properties).toMatchObject({
    release: { enum: ["1.0", "1.10", "007", "12345678901234567890"] },
    day: { enum: ["2024-01-02", "no"] },
    height: { maximum: 1.5 },
  });
  expect((await parseCatalog(YAML_SPEC)).version).toBe("1.10");
});

test.for([
  [`${YAML_SPEC}  /tides:\n    post: {}\n`, 11],
  [JSON_SPEC.replace('"info"', '"paths": {},\n"info"'), 8],
] as const)("warns about a duplicate key with its line number", async ([content, line]) => {
  const [warning] = (await parseCatalog(content)).diagnostics;
  expect(warning).toEqual({ location: { file: "spec.yaml", line }, cause: expect.stringContaining("Duplicate key") });
});

test.for([
  [
    '<!-- UI -->\n<html><script>SwaggerUIBundle({ url: "/v3/docs?key=k" })</script>',
    /Swagger UI HTML page.*: \/v3\/docs$/,
  ],
  ["<!DOCTYPE html><redoc spec-url='api.yaml'></redoc>", /Redoc HTML page.*: api\.yaml$/],
  ['{"info": {"_postman_id": "1"}, "item": []}', /Postman collection/],
  ['{"collection": {"item": []}}', /Postman collection/],
  ["version https://git-lfs.github.com/spec/v1\nsize 1\n", /git lfs pull/],
  [`${YAML_SPEC}<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> theirs\n`, /:11: unresolved merge conflict/],
  [YAML_SPEC.replace("info: ", "info:\u00a0"), /:2: unexpected no-break space/],
  [`${YAML_SPEC}---\n${YAML_SPEC}`, /expected 1 YAML document, got 2/],
  [Buffer.from("openapi: 3.0.0\ninfo: café", "latin1"), /:2: file encoding is not UTF-8/],
] as const)("identifies the format or defect of an unusable spec: %#", async ([content, expectedMessage]) => {
  await expect(parseCatalog(content)).rejects.toThrow(expectedMessage);
});

test("a project with CRLF and UTF-16 files stays up to date, approved and authenticated", async () => {
  const project = await createLibraryProject();
  await project.runReview("--approve-all");
  for (const entry of readdirSync(project.directory, { recursive: true, withFileTypes: true })) {
    const file = path.relative(project.directory, path.join(entry.parentPath, entry.name));
    if (entry.isFile() && !file.startsWith("dist"))
      project.writeFiles({ [file]: project.readFile(file).replaceAll("\n", "\r\n") });
  }
  project.writeFiles({
    "mcpgen.yaml": encodeUtf16(LIBRARY_CONFIG.replaceAll("\n", "\r\n")),
    ".env": encodeUtf16(
      `export LIBRARY_TOKEN = "a#b" # Mine.\r\nLIBRARY_BASE_URL='${api.url}'\r\nMCP_APPROVED_ONLY=true\r\n`,
    ),
  });
  api.setResponses({ body: [] });
  const callListRooms = () => runMcpgen(["call", project.directory, "list_rooms"]);
  await Promise.all([callListRooms(), runMcpgen(["generate", "-o", project.directory, "--check"])].map(getStdout));
  expect(api.requests[0].headers.authorization).toBe("Bearer a#b");

  await getStdout(runMcpgen(["generate", "-o", project.directory, "--max-tools", "9"]));
  expect(readFileSync(path.join(project.directory, "mcpgen.yaml"), "utf8")).toBe(
    `${LIBRARY_CONFIG}maxTools: 9\n`.replaceAll("\n", "\r\n"),
  );
  project.writeFiles({ ".env": "LIBRARY_TOKEN=a#b\n" });
  expect((await callListRooms()).stderr).toContain(".env:1: an unquoted # truncates the value of LIBRARY_TOKEN.");
});
