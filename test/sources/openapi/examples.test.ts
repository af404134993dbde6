import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { runMcpgen } from "../../support/cli.ts";
import { expectGeneratedOrRejected, listDocumentFiles } from "../../support/corpus.ts";
import { REPOSITORY_ROOT } from "../../support/paths.ts";

const examplesDirectory = path.join(REPOSITORY_ROOT, "node_modules/@readme/oas-examples");
const exampleFiles = listDocumentFiles(examplesDirectory).filter((file) => /^\d\.\d/.test(file));

test("finds more than 100 example specs in the package", () => {
  expect(exampleFiles.length).toBeGreaterThan(100);
});

test.concurrent.for(exampleFiles)("%s", async (file, { annotate }) => {
  const [specPath, jsonPath] = [file, file.replaceAll("yaml", "json")].map((name) =>
    path.join(examplesDirectory, name),
  );
  const parseFile = (name: string) => parse(readFileSync(name, "utf8"));
  // Most examples exist in both YAML and JSON, and building an identical server twice adds no coverage.
  if (jsonPath !== specPath && existsSync(jsonPath) && isDeepStrictEqual(parseFile(specPath), parseFile(jsonPath))) {
    const listTools = async (name: string) => {
      const { status, stdout } = await runMcpgen(["tools", name, "--json", "--access", "all"]);
      return { status, tools: stdout && JSON.parse(stdout).tools };
    };
    expect(await listTools(specPath)).toEqual(await listTools(jsonPath));
  } else await annotate(await expectGeneratedOrRejected(specPath));
});
