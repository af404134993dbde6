import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createWorkspace, expectInputError } from "../cli/fixtures.ts";

const BASE_CONFIG = "sources:\n  notes:\n    spec: ../spec.json\n";
const RENAME_CONFIG = `${BASE_CONFIG}access: write\ntools:\n  get_note:\n    name: read_note\n`;

test.each([
  ["acess: all", "4: acess: is not a setting. Did you mean access?"],
  ["access: wirte", "4: access: must be read, write, or all. Did you mean write?"],
  ["version: 1.0", "4: version: must be a string. Quote the value."],
  ["maxTools: 1", "4: maxTools: must be at least 2."],
  ["    include: notes", "4: sources.notes.include: must be a list."],
  ["    paging:\n      style: page", "4: sources.notes.paging.position: is missing."],
  ["    paging: 5", "4: sources.notes.paging: must be false or a mapping."],
  [
    "tools:\n  get_note:\n    description:\n      retruns: Reads.",
    "7: tools.get_note.description.retruns: is not a setting. Did you mean returns?",
  ],
  ["documents: runbooks", "4: documents: Directory runbooks does not exist."],
  [
    "tools:\n  create_note: {arguments: {text: {value: 1.5}}}",
    "Invalid value for text: 1.5. Quote the value if it is a string.",
  ],
  ["sources: {}", "4: not valid YAML: Map keys must be unique."],
  ["    exclude:\n      - notes\n      - delteNote", /6: sources.notes.exclude.1: .* Did you mean delete_?note\?/i],
  ["tools:\n  get_nte: {pin: true}", /5: tools.get_nte: .* Did you mean get_note\?/],
  [
    "workflows:\n  w:\n    description: W.\n    steps:\n      - operation: getNot",
    /8: workflows.w.steps.0.operation: .*getNote\?/,
  ],
])("reports the line and the cause for %j", async (extraYaml, expectedMessage) => {
  const { runCli, readAllFiles } = createWorkspace({ "out/mcpgen.yaml": `${BASE_CONFIG}${extraYaml}\n` });
  const errorMessage = await expectInputError(runCli("generate", "-o", "out"));
  expect(errorMessage).toMatch(/^out\/mcpgen.yaml:\d/);
  expect(errorMessage).toMatch(expectedMessage);
  expect(Object.keys(readAllFiles("out"))).toEqual(["mcpgen.yaml"]);
});

test("reports a config file without sources", async () => {
  const { runCli } = createWorkspace({ "out/mcpgen.yaml": "# Nothing yet." });
  expect(await expectInputError(runCli("generate", "-o", "out"))).toContain("out/mcpgen.yaml:1: sources: is missing.");
});

test("a byte order mark, CRLF, blank lines and empty sections do not affect the output", async () => {
  const variants = [
    RENAME_CONFIG,
    `\uFEFF${RENAME_CONFIG}`,
    RENAME_CONFIG.replaceAll("\n", "\r\n\r\n"),
    `${RENAME_CONFIG}glossary:\n`,
  ];
  const projects = variants.map(async (text) => {
    const { runOrThrow, readAllFiles } = createWorkspace({ "out/mcpgen.yaml": text });
    await runOrThrow("generate", "-o", "out");
    const { "mcpgen.yaml": configText, ...generatedFiles } = readAllFiles("out");
    expect(configText).toBe(text);
    return generatedFiles;
  });
  const [baseProject, ...variantProjects] = await Promise.all(projects);
  expect(baseProject?.["src/generated/tools/notes.ts"]).toContain('name: "read_note"');
  for (const project of variantProjects) expect(project).toEqual(baseProject);
});

test("sends a fixed value verbatim for a string parameter, and as a number for a numeric parameter", async () => {
  const fixedArgumentsYaml = "tools:\n  create_note:\n    arguments: {text: {value: 1.10}, stars: {value: 2.0}}\n";
  const { runOrThrow, runJson } = createWorkspace({
    "out/mcpgen.yaml": `${BASE_CONFIG}access: write\n${fixedArgumentsYaml}`,
  });
  await runOrThrow("generate", "-o", "out", "--base-url", "http://127.0.0.1:9");
  const { requests } = await runJson("call", "out", "create_note", "--dry-run");
  expect(JSON.parse(requests[0].body)).toEqual({ text: "1.10", stars: 2 });
});

test("mcpgen.schema.json agrees with config validation", async () => {
  const { runOrThrow, readFile } = createWorkspace();
  await runOrThrow("spec.json", "-o", "out");
  const validateConfig = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(readFile("out/mcpgen.schema.json")));
  expect(validateConfig(parse(RENAME_CONFIG))).toBe(true);
  expect(validateConfig(parse(`${BASE_CONFIG}acess: all`))).toBe(false);
});
