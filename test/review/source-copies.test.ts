import { rmSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { computeHash, hashConfig } from "../../src/project/lock.ts";
import { selectValidCopies } from "../../src/project/source-copies.ts";
import { runMcpgen } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";
import { createLibraryProject, createLibrarySpec, LIBRARY_CONFIG } from "./library-project.ts";

const OVERLAY = {
  overlay: "1.0.0",
  info: { title: "Wording", version: "1" },
  actions: [{ target: "$.paths['/rooms'].get", update: { summary: "List reading halls" } }],
};
const CONFIG = `${LIBRARY_CONFIG}    overlays: [wording.json]\n`;

let baseProject: Awaited<ReturnType<typeof createLibraryProject>>;

beforeAll(async () => {
  baseProject = await createLibraryProject({ "mcpgen.yaml": CONFIG, "wording.json": OVERLAY });
});

test("--offline and --check do not use the copy of a spec whose location changed", async () => {
  const project = baseProject.copyProject();
  const lock = project.readFile("mcpgen.lock");
  project.writeFiles({ "v2/library.json": createLibrarySpec(), "mcpgen.yaml": CONFIG.replace("spec: ", "spec: v2/") });
  expect(await runMcpgen(["generate", project.directory, "--offline"])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/sources\.library .* location changed.* without --offline/),
  });
  expect(await runMcpgen(["generate", project.directory, "--check"])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/out of date:\n {2}sources\/library\nRun: mcpgen generate -o /),
  });
  expect(project.readFile("mcpgen.lock")).toBe(lock);
});

test("uses an overlay's stored copy only for its original path", async () => {
  const project = baseProject.copyProject();
  rmSync(path.join(project.directory, "wording.json"));
  expect((await runMcpgen(["generate", project.directory, "--check"])).status).toBe(0);
  project.writeFiles({ "mcpgen.yaml": CONFIG.replace("wording.json", "other/wording.json") });
  expect(await runMcpgen(["generate", project.directory, "--offline"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("other/wording.json"),
  });
});

describe("a copy in lockfile format 1, after mcpgen.yaml has changed", () => {
  const SCHEMA_FILE = "database-schema.json";
  test.each([
    ["api.json", "api.json", true],
    ["api.json", "absent/api.json", true],
    ["api.json", "v2/api.json", false],
    ["api.json", "absent/other.json", false],
    ["https://api.example/v1.json", "https://api.example/v1.json?lang=en", true],
    ["https://api.example/v1.json", "https://api.example/v2.json", false],
    [SCHEMA_FILE, "shop.sql", true],
    [SCHEMA_FILE, "other.sql", false],
  ])("of %s is valid for the spec %s: %s", (mainDocument, spec, expected) => {
    const directory = createTempDirectory({
      "api.json": "1",
      "v2/api.json": "2",
      copy: { source: { name: "shop.sql" } },
    });
    const lock = {
      settings: hashConfig({ sources: {} }),
      copies: {
        shop: {
          kind: mainDocument === SCHEMA_FILE ? "sql" : "openapi",
          main: mainDocument,
          documents: { [mainDocument]: "copy" },
        },
      },
      files: { copy: computeHash("1") },
    };
    expect("shop" in selectValidCopies(directory, lock as never, { sources: { shop: { spec } } })).toBe(expected);
  });
});
