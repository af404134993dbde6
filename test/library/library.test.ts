import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { expect, test } from "vitest";
import { createNotesSpec } from "../cli/fixtures.ts";
import { getToolReport, runMcpgen, runProcess } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import { SAMPLE_SPEC_PATH } from "../support/paths.ts";

const require = createRequire(import.meta.url);
const { read, curate, diff, emit } = require("mcpgen");
const [api, otherOriginApi] = [await startMockApi(), await startMockApi()];

const FLAG_OR_COMMAND_PATTERN = /(^|\s)(--[a-z]|-o\b|mcpgen [a-zA-Z]+ -|mcpgen (generate|diff|openapi))/;

test("read, curate, emit and diff produce the same results as the CLI", async () => {
  const tempDirectory = createTempDirectory({ "api.yaml": readFileSync(SAMPLE_SPEC_PATH) });
  const [specPath, projectDirectory] = [path.join(tempDirectory, "api.yaml"), path.join(tempDirectory, "out")];
  const sources = await read(specPath, { project: projectDirectory });
  expect(sources.operations.toolshed).toContain("GET /items/{item_id}");
  expect(curate(sources, { include: ["GET /me"] }).tools.map(({ name }) => name)).toEqual(["get_current_user"]);

  const server = curate(sources, { access: "write" });
  expect([diff(server), existsSync(projectDirectory)]).toEqual([[], false]);
  expect((await emit(server)).written).toContain("mcpgen.lock");
  expect((await getToolReport(projectDirectory)).tools).toEqual(JSON.parse(JSON.stringify(server.tools)));
  expect((await runMcpgen(["generate", "--check", "-o", projectDirectory])).status).toBe(0);
  await expect(emit(server)).rejects.toMatchObject({ code: "conflict" });

  writeFileSync(specPath, readFileSync(specPath, "utf8").replace("  /me:", "  x-me:"));
  expect(diff(curate(await read([], { project: projectDirectory })))).toContainEqual(
    expect.objectContaining({ tool: "get_current_user", severity: "breaking" }),
  );
});

test("rejects an object that read() did not return", () => {
  expect(() => curate({ project: "x", operations: {} })).toThrow("read()");
});

const INPUT_FILES = {
  "spec.json": createNotesSpec(),
  "outside.json": { get: {} },
  "nested/spec.json": { openapi: "3.1.0", paths: { "/notes": { $ref: "../outside.json" } } },
  "overlay.json": { overlay: "1.0.0" },
  "plain.sql": "CREATE TABLE a (id integer PRIMARY KEY);",
  "invalid/mcpgen.yaml": "access: most",
  "unset/mcpgen.yaml": `sources: {notes: {spec: "\${NOTES_SPEC_URL}"}}`,
  "oversized/mcpgen.yaml": `# ${"x".repeat(5_000_000)}`,
};

test.each([
  { source: "absent.yaml", code: "source_unavailable", text: "absent.yaml: no such file." },
  { source: api.url, code: "unauthorized", text: "specHeaders", flag: "--header" },
  { source: "plain.sql", code: "invalid_input", text: "dialect", flag: "--dialect" },
  { source: "overlay.json", code: "invalid_input", text: "overlays", flag: "--overlay" },
  { source: "nested/spec.json", code: "invalid_input", text: "allowRefs", flag: "--allow-ref" },
  { source: "spec.json", project: "nested", code: "invalid_project", text: "not empty", flag: "-o" },
  { source: "spec.json", option: ["name", "../up"], code: "invalid_option", text: "name: must", flag: "--name:" },
  { source: "spec.json", option: ["baseUrl", "x"], code: "invalid_option", text: "baseUrl: must", flag: "--base-url:" },
  { code: "invalid_option", text: "Missing source", flag: "mcpgen openapi.yaml" },
  { project: "invalid", code: "invalid_config", text: "mcpgen.yaml:1: access" },
  { project: "unset", code: "missing_setting", text: "NOTES_SPEC_URL" },
  { project: "oversized", code: "limit_exceeded", text: "too large" },
])(
  "throws $code for $text, and only the CLI names a flag",
  async ({ source, project = "out", option, code, text, flag }) => {
    api.setResponses({ status: 401 });
    const directory = createTempDirectory(INPUT_FILES);
    const sources = source === undefined ? [] : [URL.canParse(source) ? source : path.join(directory, source)];
    const options = { project: path.join(directory, project), ...Object.fromEntries(option ? [option] : []) };
    const error = await read(sources, options)
      .then(curate)
      .catch((readError) => readError);
    expect(error).toMatchObject({ name: "InputError", code, message: expect.stringContaining(text) });
    expect(error.message).not.toMatch(FLAG_OR_COMMAND_PATTERN);
    if (!flag) return;
    const optionArgs = option ? [flag.replace(":", ""), option[1]] : [];
    expect((await runMcpgen(["generate", ...sources, "-o", options.project, ...optionArgs])).stderr).toContain(
      ` ${flag}`,
    );
  },
);

test("throws conflict instead of overwriting an edited file", async () => {
  const directory = createTempDirectory({
    "spec.json": createNotesSpec(),
    "out/mcpgen.yaml": "sources: {notes: {spec: ../spec.json}}",
    "out/TOOLS.md": "My notes",
  });
  const error = await emit(curate(await read([], { project: path.join(directory, "out") }))).catch((cause) => cause);
  expect(error).toMatchObject({ code: "conflict", message: expect.stringContaining("TOOLS.md") });
  expect(error.message).not.toMatch(FLAG_OR_COMMAND_PATTERN);
});

test("returns warnings, and writes nothing to stdout or stderr", async () => {
  otherOriginApi.setResponses({ body: createNotesSpec() });
  const cwd = createTempDirectory({
    "moved/mcpgen.yaml": `sources: {notes: {spec: "${api.url}/spec.json", specHeaders: {X-Team: docs}}}`,
    "seed.sql": "CREATE TABLE tags (id INTEGER PRIMARY KEY AUTOINCREMENT);\nINSERT INTO tags VALUES (1), (1);",
    "build.cjs": `
      const { read, curate, emit } = require(${JSON.stringify(require.resolve("mcpgen"))});
      (async () => {
        const curated = curate(await read("${otherOriginApi.url}/spec.json", { project: "moved" }));
        const emitted = await emit(curate(await read("seed.sql", { project: "seeded" })));
        require("node:fs").writeFileSync("warnings.json", JSON.stringify([curated.warnings, emitted.warnings]));
      })();`,
  });
  expect(await runProcess(process.execPath, ["build.cjs"], { cwd })).toEqual({ status: 0, stdout: "", stderr: "" });
  const warnings = JSON.parse(readFileSync(path.join(cwd, "warnings.json"), "utf8"));
  expect(warnings).toEqual([
    [expect.stringContaining("Dropped specHeaders")],
    [expect.stringContaining("some rows could not be imported")],
  ]);
  expect(warnings.flat().join(" ")).not.toMatch(FLAG_OR_COMMAND_PATTERN);
});
