import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { generateTempProject, getStdout, runMcpgen } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";
import { SAMPLE_SCHEMA_PATH, SAMPLE_SPEC_PATH } from "../support/paths.ts";

test("warns about a key of another kind of source", async () => {
  const directory = createTempDirectory({
    "mcpgen.yaml": JSON.stringify({ sources: { shed: { spec: SAMPLE_SPEC_PATH, schemas: ["public"] } } }),
  });
  const { warnings } = JSON.parse(await getStdout(runMcpgen(["generate", "-o", directory, "--json"])));
  expect(warnings).toEqual([
    expect.stringContaining("sources.shed.schemas does not apply to a source of kind openapi"),
  ]);
});

test("records an option only for the sources that support it", async () => {
  const directory = await generateTempProject(SAMPLE_SPEC_PATH, SAMPLE_SCHEMA_PATH, "--dialect", "sqlite");
  const { sources } = parse(readFileSync(path.join(directory, "mcpgen.yaml"), "utf8"));
  expect([sources.toolshed.dialect, sources.bakery.dialect]).toEqual([undefined, "sqlite"]);
});
