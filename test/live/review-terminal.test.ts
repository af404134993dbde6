import { spawn } from "node:child_process";
import { expect, test, vi } from "vitest";
import { createLibraryProject, LIBRARY_CONFIG } from "../review/library-project.ts";
import { registerCleanup } from "../support/cleanup.ts";
import { CLI_PATH } from "../support/paths.ts";

const CLEAR_LINE = "\x15";
const WAIT_OPTIONS = { timeout: 60_000 };

function startInteractiveReview(directory: string) {
  // util-linux `script` allocates a pseudo-terminal for the command.
  const env = { ...process.env, NODE: process.execPath, CLI: CLI_PATH, TERM: "xterm" };
  const terminal = spawn("script", ["-qec", '"$NODE" "$CLI" review', "/dev/null"], { cwd: directory, env });
  registerCleanup(() => terminal.kill());
  let terminalOutput = "";
  terminal.stdout.on("data", (chunk) => {
    terminalOutput += chunk;
  });
  const waitForText = (text: string) => vi.waitFor(() => expect(terminalOutput).toContain(text), WAIT_OPTIONS);
  return {
    waitForText,
    async respondToPrompt(prompt: string, input: string) {
      await waitForText(prompt);
      terminalOutput = "";
      terminal.stdin.write(`${input}\r`);
    },
    waitForExit: (status: number, text: string) =>
      vi.waitFor(
        () => expect([terminal.exitCode, terminalOutput]).toEqual([status, expect.stringContaining(text)]),
        WAIT_OPTIONS,
      ),
  };
}

test("interactive review edits, approves, excludes and skips tools", async () => {
  const project = await createLibraryProject();
  const toolNames = (await project.getReport()).tools.map(({ name }) => name);
  const review = startInteractiveReview(project.directory);
  const promptInputs = [
    ["uit? ", "e"],
    ["name: ", ""],
    ["does: ", `${CLEAR_LINE}Browse the catalogue.`],
    ["when: ", ""],
    ["avoid: ", ""],
    ["returns: ", ""],
    ["argument descriptions? ", "n"],
    ["uit? ", "a"],
    ["uit? ", "x"],
    ["uit? ", "s"],
  ];
  for (const [prompt, input] of promptInputs) await review.respondToPrompt(prompt, input);
  await review.waitForExit(0, "1 of 2 tools");

  expect(project.readFile("TOOLS.md")).toContain("Browse the catalogue.");
  expect((await project.getReport()).tools.map(({ name, status }) => [name, status])).toEqual([
    [toolNames[0], "approved"],
    [toolNames[2], "new"],
  ]);
});

test("interactive review does not approve a tool that changed while it was displayed", async () => {
  const project = await createLibraryProject();
  const review = startInteractiveReview(project.directory);
  await review.waitForText("uit? ");
  project.writeFiles({ "mcpgen.yaml": `${LIBRARY_CONFIG}    headers: { X-Sudo: admin }\n` });
  await project.runGenerate();
  await review.respondToPrompt("uit? ", "a");
  await review.waitForText("changed after it was displayed");
  await review.waitForText("x-sudo: admin");

  project.writeFiles({ "mcpgen.yaml": LIBRARY_CONFIG });
  await review.respondToPrompt("uit? ", "a");
  await review.waitForExit(2, "mcpgen.yaml has changed");
  expect(JSON.parse(project.readFile("mcpgen.lock")).approvals).toBeUndefined();
});
