import { cpSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { ToolSnapshot } from "../../src/snapshot/types.ts";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { createTempDirectory, writeFiles } from "../support/files.ts";
import { createBaseSpec, SPEC_MUTATIONS } from "./mutations.ts";
import { createShopProject, readProjectFiles } from "./shop-project.ts";

const USER_FILES = { ".env": "SHOP_TOKEN=kept\n", "src/custom/extra.ts": "export const kept = 1;\n" };
const originalProject = await createShopProject(
  "tools:\n  get_product: {description: Shows one product.} # Reworded.\n",
  USER_FILES,
);
const originalFiles = readProjectFiles(originalProject.directory);
const parseTools = (files: Record<string, string>) => JSON.parse(files["sources/snapshot.json"] as string).tools;

test("regeneration after any set of mutations keeps names and user files, reports each severity and is idempotent", async () => {
  const property = fc.asyncProperty(fc.shuffledSubarray(SPEC_MUTATIONS, { minLength: 2 }), async (mutations) => {
    const directory = createTempDirectory();
    cpSync(originalProject.directory, directory, { recursive: true });
    const spec = createBaseSpec();
    for (const { mutateSpec } of mutations) mutateSpec(spec);
    writeFiles(directory, { "shop.json": spec });
    const runGenerate = async () => JSON.parse(await getStdout(runMcpgen(["generate", directory, "--json"])));

    const { changes } = await runGenerate();
    for (const { tool, severity } of mutations.filter((mutation) => mutation.tool)) {
      expect(changes).toContainEqual(expect.objectContaining({ tool, severity }));
    }
    const brokenTools = changes.filter(({ severity }) => severity === "breaking").map(({ tool }) => tool);
    expect(new Set(brokenTools)).toEqual(
      new Set(mutations.filter(({ severity }) => severity === "breaking").map(({ tool }) => tool)),
    );

    const updatedFiles = readProjectFiles(directory);
    for (const [name, { tool, arguments: toolArguments }] of Object.entries<ToolSnapshot>(parseTools(originalFiles))) {
      if (brokenTools.includes(name)) continue;
      expect(parseTools(updatedFiles)[name]?.tool.toolset, name).toBe(tool.toolset);
      expect(Object.keys(parseTools(updatedFiles)[name].arguments)).toEqual(
        expect.arrayContaining(Object.keys(toolArguments)),
      );
    }
    for (const file of ["mcpgen.yaml", "src/custom/index.ts", ...Object.keys(USER_FILES)])
      expect(updatedFiles[file]).toBe(originalFiles[file]);
    expect(await runGenerate()).toMatchObject({ written: [], removed: [], changes: [] });
  });
  await fc.assert(property, { seed: 11, numRuns: 8, endOnFailure: true });
}, 240_000);
