import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

// Tests start real processes, so the timeouts only catch a hang and leave room for a busy machine.
const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };
// These suites run huge specs and real services, so each command gets its own process. See test/support/cli.ts.
const spawnEnv = { MCPGEN_TEST_SPAWN: "true" };

/** Without earlier timings, vitest starts the largest files first, and these small files would finish last, alone. */
const SLOW_FILE_PATTERN = /\/(examples|sqlite|properties)\.test\.ts$/;

class SlowFilesFirstSequencer extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }: TestSpecification) => Number(SLOW_FILE_PATTERN.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    // The default keeps a core free, which on two cores runs one file at a time.
    maxWorkers: "100%",
    sequence: { sequencer: SlowFilesFirstSequencer },
    projects: [
      {
        test: {
          ...timeouts,
          name: "product",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{shared,live}/**"],
          // Importing the MCP clients and the tokenizer takes longer than most test files do.
          isolate: false,
          setupFiles: "test/support/reset-modules.ts",
        },
      },
      { test: { ...timeouts, name: "shared", include: ["test/shared/**/*.test.ts"], env: spawnEnv } },
      { test: { ...timeouts, name: "live", include: ["test/live/**/*.test.ts"], env: spawnEnv } },
    ],
  },
});
