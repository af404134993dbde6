import { readFileSync } from "node:fs";
import path from "node:path";
import { stringify } from "yaml";
import { getStdout, runMcpgen } from "../../support/cli.ts";
import { startProjectServer, type TestServer } from "../../support/client.ts";
import { createTempDirectory } from "../../support/files.ts";
import type { DatabaseEngine, TestDatabase } from "./engines.ts";

/** Writes an mcpgen.yaml with one source, without generating the project. */
export function createConfiguredProject(sourceConfig: object, sourceName = "db"): string {
  return createTempDirectory({ "mcpgen.yaml": stringify({ access: "all", sources: { [sourceName]: sourceConfig } }) });
}

export async function generateDatabaseProject({ name, url }: TestDatabase, sourceConfig: object = {}): Promise<string> {
  const project = createConfiguredProject(
    // biome-ignore lint/suspicious/noTemplateCurlyInString: mcpgen.yaml uses this syntax for environment variables.
    { spec: url.startsWith("file:") ? url.slice(5) : "${SOURCE}", ...sourceConfig },
    name,
  );
  await getStdout(runMcpgen(["generate", "-o", project], { env: { SOURCE: url } }));
  return project;
}

/** Runs the project's grants.sql, except for SQLite, and returns the least-privileged connection URL. */
export function applyProjectGrants(project: string, database: TestDatabase): string {
  if (!database.activateAccount) return database.url;
  database.run(readFileSync(path.join(project, "grants.sql"), "utf8"));
  return database.activateAccount(`${database.name}_mcp`);
}

/** Runs the server at UTC+14, so that time zone conversion bugs change the results. */
export function startDatabaseMcpServer(
  project: string,
  url: string,
  env: Record<string, string> = {},
): Promise<TestServer> {
  const [urlVariable] = /^\w+_DATABASE_URL/m.exec(
    readFileSync(path.join(project, ".env.example"), "utf8").replaceAll("# ", ""),
  );
  return startProjectServer(project, { [urlVariable]: url, TZ: "Pacific/Kiritimati", ...env });
}

/** Creates a database, generates its project, and starts the server with a least-privileged account. */
export async function createDatabaseFixture(
  engine: DatabaseEngine,
  name: string,
  scripts: (string | Buffer)[],
  sourceConfig: object = {},
) {
  const database = engine.createDatabase(name, ...scripts);
  const project = await generateDatabaseProject(database, sourceConfig);
  return { database, project, server: await startDatabaseMcpServer(project, applyProjectGrants(project, database)) };
}

export async function fetchAllItems(server: TestServer, tool: string, args: object = {}) {
  const items = [];
  let cursor: string | undefined;
  do {
    const page = await server.callExpectingSuccess(tool, { ...args, cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

export const getFieldValues = (items: Record<string, unknown>[], field = "id") =>
  items.map((item) => (item[field] === null ? null : String(item[field])));
