import { appendFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { getStdout, runMcpgen, spawnMcpgen } from "../support/cli.ts";
import { writeFiles } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import { REPOSITORY_ROOT } from "../support/paths.ts";
import { createOpenApiSpec } from "../support/spec.ts";
import { createGeneratedWorkspace, createNotesSpec, createWorkspace, expectInputError } from "./fixtures.ts";

const SPEC_WITH_LABELS = createNotesSpec({ "GET /labels": { tags: ["labels"] } });

describe("initial generation", () => {
  test("writes to NAME-mcp, and prints the next steps", async () => {
    const { runOrThrow, readFile } = createWorkspace();
    const summary = await runOrThrow("spec.json");
    expect(summary).toContain("4 operations in, 4 tools out");
    expect(summary).toMatch(/tools\/list contains 2 tools and costs \d+ tokens/);
    expect(summary).toContain("Set NOTES_BASE_URL in notes-mcp/.env");
    expect(summary).toContain("MCP_ACCESS=write adds 1 tool");
    expect(summary).toContain("node notes-mcp/dist/server.js");
    expect(parse(readFile("notes-mcp/mcpgen.yaml"))).toEqual({ sources: { notes: { spec: "../spec.json" } } });
    expect(readFile("notes-mcp/sources/notes/spec.json")).toBe(readFile("spec.json"));
  });

  test("produces identical files in any directory, without the installation path", async () => {
    const [firstWorkspace, secondWorkspace] = [createWorkspace(), createWorkspace()];
    for (const { cwd } of [firstWorkspace, secondWorkspace])
      await getStdout(spawnMcpgen(["generate", "spec.json", "-o", "out"], { cwd }));
    expect(firstWorkspace.readAllFiles("out")).toEqual(secondWorkspace.readAllFiles("out"));
    expect(Object.values(firstWorkspace.readAllFiles("out")).filter((text) => text.includes(REPOSITORY_ROOT))).toEqual(
      [],
    );
  });

  test("saves every option in mcpgen.yaml", async () => {
    const options = "--name diary --base-url http://127.0.0.1:1/v2 --access write --max-tools 9".split(" ");
    const { readFile } = await createGeneratedWorkspace(
      ...options,
      "--include",
      "notes",
      "--exclude",
      "deleteNote,getNote",
    );
    expect(parse(readFile("out/mcpgen.yaml"))).toEqual({
      access: "write",
      maxTools: 9,
      sources: {
        diary: {
          spec: "../spec.json",
          baseUrl: "http://127.0.0.1:1/v2",
          include: ["notes"],
          exclude: ["deleteNote", "getNote"],
        },
      },
    });
  });

  test("assigns distinct names to two sources with the same title", async () => {
    const { runJson, readFile } = createWorkspace({ "other.json": SPEC_WITH_LABELS });
    const { variables } = await runJson("spec.json", "other.json", "-o", "out", "--json");
    expect(variables).toEqual(["NOTES_BASE_URL", "NOTES_2_BASE_URL"]);
    expect(readFile("out/.env.example")).toMatch(/requires one\.\n# NOTES_TOKEN=.*# NOTES_2_TOKEN=/s);
    expect(readFile("out/sources/notes-2/other.json")).toBe(readFile("other.json"));
    expect((await runJson("other.json", "spec.json", "-o", "out", "--json")).written).not.toContain("mcpgen.yaml");
  });

  test.each([
    [["absent.json"], "absent.json: no such file."],
    [["text.txt"], "text.txt: not an OpenAPI description"],
    [[], "Missing source argument."],
    [["spec.json", "--access", "most"], "--access must be one of read, write, all."],
    [["spec.json", "--colour"], "generate has no option --colour."],
    [["spec.json", "--name", "../up"], "--name: must begin with a letter"],
    [["spec.json", "--max-tools", "few"], "--max-tools: must be a number."],
    [["spec.json", "--base-url", "http://me:secret@127.0.0.1:1"], "--base-url: must be an http or https URL, without"],
    [["spec.json", "--exclude", "noets"], '--exclude: "noets" matches no'],
    [["spec.json", "--header", "secret"], '--header: expected the format "Name: value".'],
    [["spec.json", "-o", "."], ".: the directory is not empty and is not an mcpgen project."],
    [["spec.json", "-o", "text.txt"], "text.txt: expected a directory, got a file."],
  ])("rejects %j without writing files", async (args, expectedMessage) => {
    const { runCli, readAllFiles } = createWorkspace({ "text.txt": "hello" });
    expect(await expectInputError(runCli("generate", ...args))).toContain(expectedMessage);
    expect(Object.keys(readAllFiles()).sort()).toEqual(["spec.json", "text.txt"]);
  });
});

describe("regeneration", () => {
  test("rewrites no files if the inputs are unchanged, from any working directory", async () => {
    const { cwd } = await createGeneratedWorkspace();
    const getModificationTimes = () =>
      ["mcpgen.lock", "dist/main.js"].map((file) => statSync(path.join(cwd, "out", file)).mtimeMs);
    const timesBefore = getModificationTimes();
    expect(await getStdout(runMcpgen(["generate"], { cwd: path.join(cwd, "out") }))).toContain("is up to date");
    expect(getModificationTimes()).toEqual(timesBefore);
  });

  test("preserves user files and comments, and removes obsolete files", async () => {
    const { cwd, runOrThrow, runJson, readFile } = createWorkspace({ "old.json": SPEC_WITH_LABELS });
    await runOrThrow("old.json", "-o", "out");
    const userFiles = {
      "out/.env": "NOTES_TOKEN=abc\n",
      "out/src/custom/index.ts": "export default {};\n",
      "out/package.json": '{ "name": "mine" }\n',
    };
    const configText =
      "# Top.\nsources:\n  notes:\n    spec: ../old.json # Pinned.\n    exclude: [deleteNote] # Never.\n";
    writeFiles(cwd, { ...userFiles, "out/mcpgen.yaml": configText });
    const { removed: removedFiles } = await runJson("spec.json", "-o", "out", "--access", "write", "--json");
    expect(removedFiles).toEqual(["sources/notes/old.json", "src/generated/tools/labels.ts"]);
    expect(readFile("out/mcpgen.yaml")).toBe(`${configText.replace("old.json", "spec.json")}access: write\n`);
    for (const [file, text] of Object.entries(userFiles)) expect(readFile(file)).toBe(text);
  });

  test("does not remove a source that has settings if the arguments omit it", async () => {
    const { cwd, runOrThrow, runCli, readFile } = createWorkspace({ "other.json": SPEC_WITH_LABELS });
    await runOrThrow("spec.json", "other.json", "-o", "out");
    const config = readFile("out/mcpgen.yaml").replace("../other.json\n", "../other.json\n    exclude: [deleteNote]\n");
    writeFiles(cwd, { "out/mcpgen.yaml": config });
    expect(await expectInputError(runCli("generate", "spec.json", "-o", "out"))).toMatch(
      /mcpgen\.yaml:\d+: sources\.notes-2: .*\(exclude\) would be lost/,
    );
    expect(readFile("out/mcpgen.yaml")).toBe(config);
    await runOrThrow("other.json", "-o", "out");
    expect(Object.keys(parse(readFile("out/mcpgen.yaml")).sources)).toEqual(["notes-2"]);
  });

  test("appends to the configured exclusions, unless they are cleared first", async () => {
    const { runOrThrow, readFile } = await createGeneratedWorkspace("--exclude", "deleteNote");
    const getExclusions = () => parse(readFile("out/mcpgen.yaml")).sources.notes.exclude;
    await runOrThrow("generate", "out", "--exclude", "getNote");
    expect(getExclusions()).toEqual(["deleteNote", "getNote"]);
    await runOrThrow("generate", "out", "--exclude", "", "--exclude", "getNote");
    expect(getExclusions()).toEqual(["getNote"]);
  });

  test("renames a single source with its settings, and clears a list for an empty option value", async () => {
    const { runOrThrow, readFile } = await createGeneratedWorkspace("--exclude", "deleteNote", "--include", "notes");
    await runOrThrow("generate", "out", "--name", "diary", "--include", "");
    expect(parse(readFile("out/mcpgen.yaml")).sources).toEqual({
      diary: { spec: "../spec.json", exclude: ["deleteNote"] },
    });
  });

  test.each([
    ["src/generated/server.ts", "Make the change in mcpgen.yaml or src/custom"],
    ["sources/notes/spec.json", "The file is a copy"],
  ])("fails on an edited %s until the file is deleted", async (file, expectedHint) => {
    const { cwd, runCli, runOrThrow, readAllFiles } = await createGeneratedWorkspace();
    appendFileSync(path.join(cwd, "out", file), "\n// Mine.\n");
    const filesBefore = readAllFiles();
    expect(await expectInputError(runCli("generate", "-o", "out", "--access", "all"))).toMatch(
      new RegExp(`^out/${file}: .*${expectedHint}`),
    );
    expect(readAllFiles()).toEqual(filesBefore);
    rmSync(path.join(cwd, "out", file));
    expect(await runOrThrow("generate", "-o", "out", "--access", "all")).toContain("files written");
  });

  test("ignores changed line endings", async () => {
    const { cwd, runOrThrow, readAllFiles } = await createGeneratedWorkspace();
    const trackedFiles = Object.entries(readAllFiles("out")).filter(([file]) => !file.startsWith("dist/"));
    writeFiles(
      path.join(cwd, "out"),
      Object.fromEntries(trackedFiles.map(([file, text]) => [file, text.replaceAll("\n", "\r\n")])),
    );
    expect(await runOrThrow("generate", "-o", "out")).toContain("is up to date");
  });

  test("does not overwrite a file that is not in the lockfile", async () => {
    const { runCli, readFile } = createWorkspace({
      "out/mcpgen.yaml": "sources: {notes: {spec: ../spec.json}}",
      "out/README.md": "Mine",
    });
    expect(await expectInputError(runCli("generate", "-o", "out"))).toContain(
      "out/README.md: the file was not generated by mcpgen",
    );
    expect(readFile("out/README.md")).toBe("Mine");
  });

  test("rejects a lockfile path outside the project", async () => {
    const { cwd, runCli, readFile } = await createGeneratedWorkspace();
    const lock = JSON.parse(readFile("out/mcpgen.lock"));
    lock.files["sources/../../spec.json"] = lock.files["sources/notes/spec.json"];
    writeFiles(cwd, { "out/mcpgen.lock": lock });
    expect(await expectInputError(runCli("generate", "-o", "out"))).toContain("spec.json: the lockfile is corrupt");
    expect(readFile("spec.json")).toContain("openapi");
  });

  test("reports the location of a compile error in custom code", async () => {
    const { cwd, runCli } = await createGeneratedWorkspace();
    writeFiles(cwd, { "out/src/custom/index.ts": '\nimport "./absent.js";\nexport default {};' });
    expect(await expectInputError(runCli("generate", "-o", "out"))).toContain(
      "out/src/custom/index.ts:2: the server cannot be compiled",
    );
  });
});

describe("a spec that requires authentication", async () => {
  const [specHost, otherSpecHost] = await Promise.all([startMockApi(), startMockApi()]);
  const spec = createOpenApiSpec({ "GET /notes": {} });

  test("is saved with variable references instead of secrets", async () => {
    specHost.setResponses({ body: spec });
    const { cwd, runOrThrow, runCli, readAllFiles } = createWorkspace();
    const url = `${specHost.url.replace("//", "//me:hush1@")}/spec?key=hush2`;
    const summary = await runOrThrow(url, "--header", "X-Key: hush3", "-o", "out");
    expect(summary).toContain("Set MOCK_SPEC_X_KEY");
    expect(summary + Object.values(readAllFiles("out")).join()).not.toMatch(/hush\d/);
    expect(await expectInputError(runCli("generate", "-o", "out"))).toContain("MOCK_SPEC_LOGIN is not set");

    writeFiles(cwd, { "out/.env": "MOCK_SPEC_LOGIN=me:hush1\nMOCK_SPEC_QUERY=key=hush2\nMOCK_SPEC_X_KEY=hush3\n" });
    expect(await runOrThrow("generate", "-o", "out")).toContain("is up to date");
    const expectedRequest = {
      url: "/spec?key=hush2",
      headers: { "x-key": "hush3", authorization: `Basic ${btoa("me:hush1")}` },
    };
    expect(specHost.requests).toMatchObject([expectedRequest, expectedRequest]);
  });

  test("does not send its headers to another origin", async () => {
    for (const api of [specHost, otherSpecHost]) api.setResponses({ body: spec });
    const { cwd, runOrThrow } = createWorkspace();
    await runOrThrow(`${specHost.url}/spec`, "--header", "X-Key: hush", "-o", "out");
    await getStdout(runMcpgen([`${otherSpecHost.url}/spec`, "-o", "out"], { cwd, env: { MOCK_SPEC_X_KEY: "hush" } }));
    expect(otherSpecHost.requests.map(({ headers }) => headers["x-key"])).toEqual([undefined]);
  });
});

test("reports the variables of the security schemes that most operations require", async () => {
  const createApiKeyScheme = (name: string) => ({ type: "apiKey", in: "header", name });
  const securedOperation = { security: [{ key: [], client: [] }] };
  const specOverrides = {
    servers: [{ url: "http://127.0.0.1:9" }],
    components: { securitySchemes: { key: createApiKeyScheme("K"), client: createApiKeyScheme("C") } },
  };
  const { runJson } = createWorkspace({
    "keys.json": createOpenApiSpec(
      { "GET /a": securedOperation, "GET /b": securedOperation, "GET /c": {} },
      specOverrides,
    ),
  });
  expect((await runJson("keys.json", "--name", "x", "-o", "out", "--json")).variables).toEqual(["X_KEY", "X_CLIENT"]);
});
