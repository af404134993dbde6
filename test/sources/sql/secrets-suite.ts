import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { getToolReport } from "../../support/cli.ts";
import { buildClinicSchema, CLINIC_DATA } from "./clinic.ts";
import type { DatabaseEngine } from "./engines.ts";
import { applyProjectGrants, createDatabaseFixture, fetchAllItems } from "./project.ts";

const PASSWORD_HASH = "hash-7d1f0b";

export function readAllProjectFiles(project: string): string {
  const files = readdirSync(project, { recursive: true, encoding: "utf8" }).map((file) => path.join(project, file));
  return files
    .filter((file) => statSync(file).isFile())
    .map((file) => readFileSync(file, "latin1"))
    .join("\n");
}

/** Tests that no tool can read data that is hidden by default, by `hide` or by `exclude`. */
export async function describeHiddenColumns(engine: DatabaseEngine): Promise<void> {
  const { database, project, server } = await createDatabaseFixture(
    engine,
    "guarded",
    [buildClinicSchema(engine, true), CLINIC_DATA, `UPDATE vets SET password_hash = '${PASSWORD_HASH}' WHERE id = 1;`],
    { hide: ["vets.salary", "remarks"], exclude: ["diets", "owners"] },
  );

  describe("hidden columns and tables", () => {
    test("do not appear in tools, results or project files", async () => {
      expect(JSON.stringify(server.tools)).not.toMatch(/password|salary|remark|diet|login|_owner|owners|pet_counts/);
      const results = [
        await server.callExpectingSuccess("get_vet", { id: 2, include: ["mentor"], fields: ["*"] }),
        await server.callExpectingSuccess("search_vets", { fields: ["password_hash", "salary", "name"] }),
        await server.callExpectingSuccess("update_vet", { id: 1, name: "Reid" }),
        await server.callExpectingSuccess("search_vet_names"),
      ];
      expect(JSON.stringify(results)).not.toMatch(new RegExp(`${PASSWORD_HASH}|5100`));
      const tables = await fetchAllItems(server, "describe_tables");
      expect(
        JSON.stringify([tables, await server.callExpectingSuccess("describe_tables", { tables: ["vets", "pets"] })]),
      ).not.toMatch(/password|salary|remark|diet|login|owners/);
      expect(readAllProjectFiles(project)).not.toMatch(new RegExp(`${PASSWORD_HASH}|admin-pass|Quill`));
    });

    test.each([
      ["search_vets", { where: { password_hash: { contains: "hash" } } }],
      ["search_vets", { sort: "salary" }],
      ["count_vets", { group_by: ["password_hash"] }],
      ["count_vets", { where: { salary: { gt: 5000 } } }],
      ["update_vet", { id: 1, password_hash: "x" }],
      ["search_pets", { diet_id: 2 }],
      ["get_pet", { id: 1, include: ["owner"] }],
      ["describe_tables", { tables: ["remarks"] }],
    ])("cannot be accessed through %s with %j", async (tool, args) => {
      expect((await server.callExpectingError(tool, args)).error).toMatch(/^Invalid arguments/);
    });

    test("are not searched, and views that expose them are skipped", async () => {
      expect((await server.callExpectingSuccess("search_vets", { query: PASSWORD_HASH })).items).toEqual([]);
      const { skipped: skippedOperations } = await getToolReport(project);
      const getSkipReason = (operationId: string) =>
        skippedOperations.find(({ operation }) => operation === operationId)?.reason;
      expect(getSkipReason("SELECT logins")).toMatch(/hidden data: vets.password_hash/);
      expect(getSkipReason("SELECT old_logins")).toMatch(/hidden data: logins/);
      expect(getSkipReason("SELECT pet_counts")).toMatch(/owners, which is excluded/);
    });

    test("are denied to query_database by the database", async () => {
      expect(
        (await server.callExpectingSuccess("query_database", { sql: "SELECT COUNT(name) AS vets FROM vets" })).data
          .rows,
      ).toEqual([{ vets: 2 }]);
      for (const sql of [
        "password_hash FROM vets",
        "* FROM vets",
        "id FROM vets ORDER BY salary",
        "* FROM logins",
        "* FROM remarks",
        "* FROM pet_diets",
        "* FROM owners",
        "COUNT(*) FROM remarks",
        "id FROM vets WHERE password_hash LIKE 'h%'",
        "proof FROM old_logins",
      ]) {
        expect((await server.callExpectingError("query_database", { sql: `SELECT ${sql}` })).error, sql).toMatch(
          /hidden/,
        );
      }
    });

    if (engine.dialect === "sqlite") {
      test.each([
        `SELECT id FROM vets JOIN (SELECT '${PASSWORD_HASH}' AS password_hash) USING (password_hash)`,
        "SELECT id FROM vets NATURAL JOIN (SELECT 5100 AS salary)",
        "SELECT id FROM pets JOIN remarks USING (stars)",
        "SELECT * FROM dbstat",
        "SELECT api_token FROM pets",
      ])("cannot be read by %s", async (sql) => {
        if (sql.includes("api_token")) database.run("ALTER TABLE pets ADD api_token text");
        expect((await server.callExpectingError("query_database", { sql })).error).toMatch(/hidden/);
      });
      return;
    }

    test("disable query_database when the account gains access to them", async () => {
      database.run("GRANT SELECT ON vets TO guarded_mcp;");
      expect((await server.callExpectingError("query_database", { sql: "SELECT 1" })).error).toMatch(
        /disabled: the database account can read the hidden column vets\.(salary|password_hash)/,
      );
      applyProjectGrants(project, database);
      await server.callExpectingSuccess("query_database", { sql: "SELECT 1" });
      database.run("ALTER TABLE pets ADD api_token varchar(40);");
      expect((await server.callExpectingError("query_database", { sql: "SELECT 1" })).error).toMatch(/pets\.api_token/);
    });
  });
}
