import { rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { generateTempProject, getStdout, runProcess } from "../support/cli.ts";
import { connectStdioClient, getServerEntryPath } from "../support/client.ts";
import { createTempDirectory } from "../support/files.ts";
import { SAMPLE_SCHEMA_PATH, SAMPLE_SPEC_PATH } from "../support/paths.ts";

test("a generated project installs, builds the same server, and passes its own tests", {
  timeout: 600_000,
}, async () => {
  const project = await generateTempProject(SAMPLE_SPEC_PATH, "--access", "all");
  const listTools = async () =>
    (await (await connectStdioClient([getServerEntryPath(project)])).client.listTools()).tools;
  // `process.env` provides the user's npm registry configuration.
  const runNpm = (...args: string[]) => getStdout(runProcess("npm", args, { cwd: project, env: process.env }));
  const originalTools = await listTools();

  rmSync(path.join(project, "dist"), { recursive: true });
  await runNpm("install", "--no-audit", "--no-fund");
  await runNpm("run", "build");
  expect(await listTools()).toEqual(originalTools);
  expect(await runNpm("test")).toMatch(/pass [1-9]/);
});

test("a project with all three SQL dialects installs and passes its own tests", { timeout: 600_000 }, async () => {
  const createTableSql = "CREATE TABLE notes (id integer PRIMARY KEY, body text);";
  const directory = createTempDirectory({
    "first.sql": `-- PostgreSQL database dump\n${createTableSql}`,
    "second.sql": `-- MySQL dump\n${createTableSql}`,
  });
  const project = await generateTempProject(
    SAMPLE_SCHEMA_PATH,
    ...["first.sql", "second.sql"].map((file) => path.join(directory, file)),
  );
  const runNpm = (...args: string[]) => getStdout(runProcess("npm", args, { cwd: project, env: process.env }));

  rmSync(path.join(project, "dist"), { recursive: true });
  await runNpm("install", "--no-audit", "--no-fund", "--ignore-scripts");
  expect(await runNpm("test")).toMatch(/pass [1-9]/);
  rmSync(path.join(project, "node_modules"), { recursive: true });
  const { client } = await connectStdioClient([getServerEntryPath(project)]);
  expect((await client.callTool({ name: "count_bakery_orders" })).structuredContent).toEqual({ items: [{ count: 6 }] });
});
