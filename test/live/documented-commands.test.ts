import { cpSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { SAMPLE_TOKEN, startToolshed } from "../../samples/toolshed-api.js";
import { registerCleanup } from "../support/cleanup.ts";
import { runProcess } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";
import { CLI_PATH, REPOSITORY_ROOT, SAMPLE_SPEC_PATH } from "../support/paths.ts";

/** The commands of each sequence run in order in one directory. */
const DOCUMENT_SEQUENCES = [
  ["README.md", "docs/regeneration.md"],
  ["docs/generate.md", "docs/commands.md", "docs/publishing.md"],
  ["docs/clients.md", "docs/databases.md", "samples/README.md"],
];

const api = await startToolshed();
registerCleanup(api.stop);
const shopSpec = readFileSync(SAMPLE_SPEC_PATH, "utf8").replace("title: Toolshed", "title: Shop");

function extractCodeBlocks(documentPath: string, language: string): string[] {
  const text = readFileSync(path.join(REPOSITORY_ROOT, documentPath), "utf8");
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map(([, block]) => block);
}

function createWorkspace(): string {
  const directory = createTempDirectory({
    "openapi.yaml": shopSpec,
    "shop.yaml": shopSpec,
    "v2.yaml": shopSpec,
    ".config/fish/completions/a": "",
  });
  const isSample = (file: string) => !/workshop.(dist|sources|data|mcpgen\.lock|\.env)|generated/.test(file);
  cpSync(path.join(REPOSITORY_ROOT, "samples"), path.join(directory, "samples"), { recursive: true, filter: isSample });
  return directory;
}

test.each(DOCUMENT_SEQUENCES)("runs the commands in the document sequence starting at %s", async (...documentPaths) => {
  const cwd = createWorkspace();
  const env = { HOME: cwd, NODE: process.execPath, CLI: CLI_PATH };
  for (const name of ["SHOP", "TOOLSHED"])
    Object.assign(env, { [`${name}_BASE_URL`]: api.url, [`${name}_TOKEN`]: SAMPLE_TOKEN });
  const lines = documentPaths
    .flatMap((documentPath) => extractCodeBlocks(documentPath, "sh"))
    .flatMap((block) => block.split("\n"));
  // `--web` blocks on user input, so `--approve-all` replaces it.
  const commands = lines
    .filter((line) => /^(\w+=\w+ )?mcpgen /.test(line))
    .map((line) => line.replace("--web", "--approve-all"));
  expect(commands.length).toBeGreaterThan(5);
  for (const command of commands) {
    const { status, stdout, stderr } = await runProcess("sh", ["-c", command.replace("mcpgen", '"$NODE" "$CLI"')], {
      cwd,
      env,
    });
    expect(status, `${command}\n${stdout}${stderr}`).toBe(0);
  }
});

test("runs the example in docs/library.md", async () => {
  const [example] = extractCodeBlocks("docs/library.md", "js");
  const script = example.replace('"mcpgen"', JSON.stringify(path.join(REPOSITORY_ROOT, "dist/library.cjs")));
  const { stdout } = await runProcess(process.execPath, ["--input-type=module", "-e", script], {
    cwd: createWorkspace(),
  });
  expect(stdout).toMatch(/^\d+ tools, 0 breaking changes/);
});
