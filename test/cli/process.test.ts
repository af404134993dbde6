/** Most tests call these commands in the CLI worker, so each one also runs here as a user starts it. */

import { expect, test } from "vitest";
import { getStdout, runMcpgen, spawnMcpgen } from "../support/cli.ts";
import { createNotesSpec, createWorkspace } from "./fixtures.ts";

const { cwd } = createWorkspace({
  "next.json": createNotesSpec({}, { paths: { "/labels": { get: {} } } }),
  "cases.jsonl": { request: "get a note", tools: ["get_note"] },
});
await getStdout(spawnMcpgen(["spec.json", "-o", "out"], { cwd }));
await getStdout(runMcpgen(["review", "out", "--approve-all"], { cwd }));

test.each([
  ["generate out", 0, "up to date"],
  ["generate absent.json", 2, "absent.json"],
  ["tools spec.json", 0, "list_notes"],
  ["tools out --json", 0, "list_notes"],
  ["diff out --against next.json", 1, "list_notes"],
  ["review out --check --json", 0, "list_notes"],
  ["eval out cases.jsonl", 0, "recall@5"],
  ["connect cursor out --print", 0, "server.js"],
  ["pack out --json", 0, ".mcpb"],
])("mcpgen %s exits with status %i, with the same output as in the worker", async (command, status, expectedText) => {
  const args = command.split(" ");
  const result = await spawnMcpgen(args, { cwd });
  expect(result.stdout + result.stderr).toContain(expectedText);
  expect(result.status).toBe(status);
  expect(await runMcpgen(args, { cwd })).toEqual(result);
});
