import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { generateTempProject, getStdout, getToolReport, runMcpgen } from "../../support/cli.ts";
import { connectStdioClient } from "../../support/client.ts";
import { createTempDirectory, writeFiles } from "../../support/files.ts";
import { CLI_PATH } from "../../support/paths.ts";
import { buildClinicSchema, CLINIC_DATA } from "./clinic.ts";
import type { DatabaseEngine } from "./engines.ts";
import { createConfiguredProject } from "./project.ts";
import { readAllProjectFiles } from "./secrets-suite.ts";

const MIGRATION_SQL = `
ALTER TABLE pets DROP COLUMN grams;
ALTER TABLE owners ADD COLUMN phone varchar(20);
ALTER TABLE remarks RENAME COLUMN stars TO rating;
CREATE TABLE kennels (id integer PRIMARY KEY, name varchar(20) NOT NULL);
DROP VIEW vet_names;
`;

export const listAllTools = async (source: string, ...args: string[]) =>
  (await getToolReport(source, "--name", "db", "--access", "all", ...args)).tools;

/** Tests that schema files, dumps, migrations and a live database are equivalent sources. */
export function describeSourceKinds(engine: DatabaseEngine): void {
  const { dialect } = engine;
  const schema = buildClinicSchema(engine, true);

  describe("sources", () => {
    test("a schema file, its live database and its dump generate identical tools", async () => {
      const database = engine.createDatabase("same", schema, CLINIC_DATA);
      const directory = createTempDirectory({
        "schema.sql": schema,
        "dump.sql": database.dump?.() ?? `PRAGMA foreign_keys=OFF;\nBEGIN;${schema}${CLINIC_DATA}COMMIT;`,
      });
      const liveTools = await listAllTools(database.url);
      expect(liveTools.length).toBeGreaterThan(40);
      expect(await listAllTools(path.join(directory, "schema.sql"), "--dialect", dialect)).toEqual(liveTools);
      expect(await getToolReport(path.join(directory, "dump.sql"), "--name", "db", "--access", "all")).toMatchObject({
        tools: liveTools,
      });
    });

    test("diff reports a migration's changes by severity, and the tools match the migrated database", async () => {
      const migrationsDirectory = createTempDirectory({
        "1_start.up.sql": schema,
        "1_start.down.sql": "DROP TABLE remarks;",
      });
      const queries = { list_weights: { description: "List weights.", sql: "SELECT name, grams FROM pets" } };
      const project = createConfiguredProject({ spec: migrationsDirectory, dialect, queries });
      await getStdout(runMcpgen(["generate", "-o", project]));
      writeFiles(migrationsDirectory, {
        "10_change.up.sql": MIGRATION_SQL,
        "9_note.sql": "-- migrate:up\nCREATE INDEX by_name ON pets (name);\n-- migrate:down\nDROP TABLE visit_lines;",
      });

      const { status, stdout } = await runMcpgen(["diff", project, "--json"]);
      const getChangeSummaries = (tool: string, severity: string) =>
        JSON.parse(stdout)
          .changes.filter((change) => change.tool === tool && change.severity === severity)
          .map(({ summary }) => summary)
          .join(" ");
      expect(status).toBe(1);
      expect(getChangeSummaries("get_pet", "breaking")).toMatch(/Removed result fields: grams/);
      expect(getChangeSummaries("update_pet", "breaking")).toMatch(/Removed arguments: grams/);
      expect(getChangeSummaries("create_owner", "safe")).toMatch(/New optional arguments: phone/);
      expect(getChangeSummaries("search_remarks", "breaking")).toMatch(/stars/);
      for (const tool of ["search_vet_names", "list_weights"])
        expect(getChangeSummaries(tool, "breaking"), tool).not.toBe("");
      for (const tool of ["create_owner", "search_owners", "search_kennels", "search_visit_lines"])
        expect(getChangeSummaries(tool, "breaking"), tool).toBe("");
      expect(getChangeSummaries("search_kennels", "safe") + getChangeSummaries("search_kennels", "review")).not.toBe(
        "",
      );

      expect(await listAllTools(migrationsDirectory, "--dialect", dialect)).toEqual(
        await listAllTools(engine.createDatabase("migrated", schema, MIGRATION_SQL).url),
      );
    });

    test("a live database's project stores no password, regenerates offline, and detects schema changes", async () => {
      const database = engine.createDatabase("followed", schema);
      const project = await generateTempProject(database.url, "--name", "db");
      expect(readAllProjectFiles(project)).not.toContain("admin-pass");
      expect(await getStdout(runMcpgen(["generate", "-o", project, "--offline"]))).toMatch(/up to date/);
      database.run(MIGRATION_SQL);
      const env = { DB_DATABASE_URL: database.url };
      expect((await runMcpgen(["diff", project], { env })).stdout).toMatch(/grams/);
      await getStdout(runMcpgen(["generate", "-o", project], { env }));
      expect(readFileSync(path.join(project, "sources/db/database-schema.json"), "utf8")).toContain("kennels");

      const { client } = await connectStdioClient([CLI_PATH, "serve", database.url]);
      expect((await client.callTool({ name: "search_owners", arguments: {} })).structuredContent).toEqual({
        items: [],
      });
    });

    test.each([
      ["SELECT weight FROM pets", /queries.list_it.sql: Invalid query.*weight/],
      ["DELETE FROM pets", /queries.list_it.sql: Invalid query/],
      ["SELECT * FROM vets", /may read hidden data: vets.password_hash/],
      ...(dialect === "postgres"
        ? [["SELECT to_json(v) FROM vets v", /may read hidden data: vets.password_hash/]]
        : []),
      ["SELECT id FROM pets WHERE id = :pet", /:pet is not declared in arguments/],
    ])("generate rejects the configured query %s", async (sql, expectedError) => {
      const liveSpec = engine.createDatabase(`checked_${sql.length}`, schema).url.replace(/^file:/, "");
      // MySQL scripts are validated by mcpgen's DDL parser instead of an engine, so both code paths are tested.
      const specs =
        dialect === "mysql"
          ? [liveSpec, path.join(createTempDirectory({ "schema.sql": schema }), "schema.sql")]
          : [liveSpec];
      for (const spec of specs) {
        const { status, stderr } = await runMcpgen([
          "generate",
          "-o",
          createConfiguredProject({ spec, queries: { list_it: { description: "List it.", sql } } }),
        ]);
        expect([status, stderr]).toEqual([2, expect.stringMatching(expectedError)]);
        expect(stderr).toMatch(/mcpgen.yaml:\d+/);
      }
    });
  });
}
