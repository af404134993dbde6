import { readFileSync } from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { planGeneration } from "../../../src/app/generate/plan-generation.ts";
import { InputError } from "../../../src/errors/input-error.ts";
import { getStdout, runMcpgen } from "../../support/cli.ts";
import { createTempDirectory, writeFiles } from "../../support/files.ts";
import { NOTES_ARAZZO, NOTES_CONFIG, NOTES_OVERLAY, NOTES_SPEC } from "./document-fixtures.ts";
import { createMutationArbitrary } from "./mutation.ts";

const { FUZZ_RUNS = 50, FUZZ_SEED = 1 } = process.env;
const LOCATION_PATTERN = /(spec|overlay|flows|mcpgen)\.(yaml|lock)|no such|not a file/;

const inputFiles = {
  "spec.yaml": NOTES_SPEC,
  "overlay.yaml": NOTES_OVERLAY,
  "flows.yaml": NOTES_ARAZZO,
  "mcpgen.yaml": NOTES_CONFIG,
};
const projectDirectory = createTempDirectory(inputFiles);
await getStdout(runMcpgen(["generate", "-o", projectDirectory]));
const files = {
  ...inputFiles,
  "mcpgen.lock": JSON.parse(readFileSync(path.join(projectDirectory, "mcpgen.lock"), "utf8")),
};

test.for(Object.keys(files))("any mutation of %s produces valid tools or an error with a location", async (file) => {
  writeFiles(projectDirectory, files);
  let planCount = 0;
  const property = fc.asyncProperty(
    createMutationArbitrary(files[file], file.endsWith("lock") ? "json" : "yaml"),
    async (bytes) => {
      writeFiles(projectDirectory, { [file]: bytes });
      try {
        const { plan } = await planGeneration({ specs: [], options: {}, directory: projectDirectory, isLenient: true });
        const toolNames = plan.tools.map(({ name }) => name);
        expect(toolNames).toEqual([...new Set(toolNames)].filter((name) => /^\w+$/.test(name)));
        planCount++;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        expect(error.message).toMatch(LOCATION_PATTERN);
      }
    },
  );
  await fc.assert(property, { numRuns: Number(FUZZ_RUNS), seed: Number(FUZZ_SEED) });
  expect(planCount).toBeGreaterThan(0);
});
