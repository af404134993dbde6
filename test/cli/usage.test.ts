import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { getStdout, runMcpgen, runProcess as runProgram } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";
import { CLI_PATH } from "../support/paths.ts";
import { createWorkspace, expectInputError } from "./fixtures.ts";

const { cwd, runCli, runOrThrow, readAllFiles } = createWorkspace({
  "directory/a.txt": "",
  "terminal.cjs": "process.stdout.isTTY = true;",
});

test("every command's help has examples, which use only its own options", async () => {
  const commands = [.../Commands:(.*)Options:/s.exec(await runOrThrow("--help"))[1].matchAll(/^ {2}mcpgen (\w+)/gm)];
  expect(commands.map(([, name]) => name)).toEqual(expect.arrayContaining(["generate", "doctor", "connect"]));
  for (const [, name] of commands) {
    const [options, examples] = (await runOrThrow(name, "-h")).split("Examples:");
    expect(examples).toContain(`\n  mcpgen ${name} `);
    for (const flag of examples.match(/(?<= )--?[a-z-]+/g) ?? []) expect(options).toMatch(new RegExp(` ${flag}[ ,]`));
  }
});

test.each([
  [["genrate", "spec.json"], "genrate is not a command or an existing file. Did you mean generate?"],
  [["--json", "tools", "spec.json"], "The command must be the first argument"],
  [["spec.json", "--acess=write"], "generate has no option --acess. Did you mean --access?"],
  [["spec.json", "--no-output"], "generate has no option --no-output."],
  [["connect", "claude"], "Did you mean claude-code or claude-desktop?"],
  [["call", "out"], "Missing required argument. Usage: mcpgen call <dir> <tool> [arguments]."],
  [["doctor", ".", "postgres://ann:sesame@host/db"], /^Too many arguments\. (?!.*sesame)/],
  [["spec.json", "-o", ""], "The value for output is empty."],
  [["serve", "spec.json", "--http", "x"], '--http requires a port from 0 to 65535, got "x".'],
  [["generate", "-"], "standard input is unsupported"],
  [["eval", ".", "directory"], "directory: expected a JSON Lines file, got a directory."],
  [["eval", ".", "absent.jsonl"], "absent.jsonl: no such file or directory."],
])("rejects %j with a one-line error, without writing files", async (args, expectedMessage) => {
  const filesBefore = readAllFiles();
  expect(await expectInputError(runCli(...args))).toMatch(expectedMessage);
  expect(readAllFiles()).toEqual(filesBefore);
});

test("uses color only on a TTY, and not with NO_COLOR", async () => {
  const runHelpOnTty = (env = {}) =>
    getStdout(runProgram(process.execPath, ["-r", "./terminal.cjs", CLI_PATH, "-h"], { cwd, env }));
  expect(await runHelpOnTty({ TERM: "xterm" })).toContain("\x1b[1mCommands:");
  expect(await runHelpOnTty({ TERM: "xterm", NO_COLOR: "1" })).toBe(await runOrThrow("-h"));
  expect(await runOrThrow("-h")).not.toContain("\x1b");
});

test("exits with status 0 and no error if stdout is closed", async () => {
  const child = spawn(process.execPath, [CLI_PATH, "--help"]);
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [0, null]]);
});

test("completes choices and options, and delegates file names to the shell", async () => {
  expect(await runOrThrow("completion", "zsh")).toContain("env SHELL=zsh mcpgen --get-yargs-completions");
  const getCompletions = async (...args: string[]) =>
    (await getStdout(runMcpgen(["--get-yargs-completions", "mcpgen", ...args], { env: { SHELL: "bash" } }))).match(
      /\S+/g,
    );
  expect(await getCompletions("connect", "cl")).toEqual(["claude-code", "claude-desktop"]);
  expect(await getCompletions("doctor", "--")).toContain("--json");
  expect(await getCompletions("doctor", "")).toBeNull();
});

test.each([
  ["mcpgen.yaml", ["generate", "spec.json", "-o", "out"]],
  ["mcpgen.lock", ["generate", "spec.json", "-o", "out"]],
  [".env", ["tools", "out"]],
])("reports the path if %s is a directory", async (file, args) => {
  const testWorkspace = createWorkspace();
  if (file === ".env") await testWorkspace.runOrThrow("spec.json", "-o", "out");
  mkdirSync(path.join(testWorkspace.cwd, "out", file), { recursive: true });
  expect(await expectInputError(testWorkspace.runCli(...args))).toContain(
    `${path.join("out", file)}: expected a file, got a directory`,
  );
});

test("tools names the flag that would include a skipped operation", async () => {
  const paths = { "/notes": { get: {} }, "/tags": { $ref: "../tags.json" } };
  const cwd = createTempDirectory({ "api/spec.json": { openapi: "3.1.0", info: { title: "Notes" }, paths } });
  const { status, stderr } = await runMcpgen(["tools", "api/spec.json"], { cwd });
  expect([status, stderr]).toEqual([0, expect.stringContaining("--allow-ref")]);
});
