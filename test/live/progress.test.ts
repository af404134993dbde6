import path from "node:path";
import { expect, test } from "vitest";
import { getStdout, runProcess } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";
import { CLI_PATH, SAMPLE_SPEC_PATH } from "../support/paths.ts";

test("on a TTY, generate prints each stage and clears the last one before the summary", async () => {
  const env = {
    NODE: process.execPath,
    CLI: CLI_PATH,
    SAMPLE_SPEC: SAMPLE_SPEC_PATH,
    OUT: path.join(createTempDirectory(), "out"),
    TERM: "xterm",
  };
  // util-linux `script` allocates a pseudo-terminal for the command.
  const terminalOutput = await getStdout(
    runProcess("script", ["-qec", '"$NODE" "$CLI" "$SAMPLE_SPEC" -o "$OUT"', "/dev/null"], { env }),
  );
  const [, ...lines] = terminalOutput.split("\x1b[1G\x1b[2K");
  expect(lines.map((line) => line.replace(/\d+/, "N"))).toEqual([
    "Reading the sources…",
    "Generating tools from N operations…",
    "Writing N tools…",
    "Compiling the server…",
    expect.stringContaining("files written"),
  ]);
});
