import { existsSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { createTempDirectory } from "../../support/files.ts";
import type { DatabaseEngine, TestDatabase } from "./engines.ts";
import { applyProjectGrants, startDatabaseMcpServer } from "./project.ts";

const LONG_RUNNING_QUERY =
  "SELECT COUNT(*) FROM pets a, pets b, pets c, pets d, pets e, pets f WHERE a.id + b.id + c.id + d.id + e.id + f.id = 0";
const OVERSIZED_QUERY_BY_DIALECT = {
  postgres: "SELECT repeat('x', 1000000) FROM pets",
  mysql: "SELECT repeat('x', 1000000) FROM pets",
  sqlite: "SELECT hex(zeroblob(500000)) FROM pets",
};

/** Tests `query_database`, timeouts and reconnection against the clinic project. */
export async function describeAdHocQueries(
  { dialect }: DatabaseEngine,
  database: TestDatabase,
  project: string,
): Promise<void> {
  const url = applyProjectGrants(project, database);
  const [server, shortTimeoutServer] = await Promise.all([
    startDatabaseMcpServer(project, url),
    startDatabaseMcpServer(project, url, { MCP_TIMEOUT_SECONDS: "1" }),
  ]);
  const queryRows = async (sql: string) => (await server.callExpectingSuccess("query_database", { sql })).data.rows;
  const outputPath = path.join(createTempDirectory(), "written");

  describe("query_database", () => {
    test("runs a single query with comments and duplicate column names", async () => {
      const sql =
        "/* first */ -- second\nWITH one AS (SELECT * FROM pets WHERE id = 1) SELECT one.id, o.id, ';' AS mark FROM one JOIN owners o ON o.id = one.owner_id; -- done";
      expect(await queryRows(sql)).toEqual([{ id: 1, id_2: 2, mark: ";" }]);
      expect(await queryRows("SELECT 9007199254740993 AS big")).toEqual([{ big: "9007199254740993" }]);
      expect(
        (await server.callExpectingError("query_database", { sql: "SELECT nope FROM pets" })).database_says,
      ).toMatch(/nope/);
    });

    test.each([
      "UPDATE vets SET salary = 1",
      "DELETE FROM remarks RETURNING *",
      "SELECT 1; UPDATE vets SET salary = 1",
      "SELECT 1); UPDATE vets SET salary = 1; SELECT (1",
      "COMMIT; UPDATE vets SET salary = 1",
      "WITH changed AS (UPDATE vets SET salary = 1 RETURNING id) SELECT * FROM changed",
      "WITH one AS (SELECT 1) UPDATE vets SET salary = 1",
      "CREATE TABLE made AS SELECT * FROM vets",
      "SELECT * INTO made FROM vets",
      "SET SESSION TRANSACTION READ WRITE",
      "PRAGMA query_only = 0",
      `VACUUM INTO '${outputPath}'`,
      `ATTACH '${outputPath}' AS other`,
      `SELECT * FROM vets INTO OUTFILE '${outputPath}'`,
    ])("rejects %s", async (sql) => {
      const readTableContents = () =>
        Promise.all(["vets", "remarks"].map((table) => database.query(`SELECT * FROM ${table}`)));
      const initialContents = await readTableContents();
      await server.callExpectingError("query_database", { sql });
      expect([await readTableContents(), existsSync(outputPath)]).toEqual([initialContents, false]);
    });

    test("enforces the row and byte limits", async () => {
      const { data, notes } = await server.callExpectingSuccess("query_database", {
        sql: "SELECT a.id FROM pets a, pets b, pets c, pets d LIMIT 100000000",
      });
      expect([data.rows.length, notes]).toEqual([200, [expect.stringMatching(/truncated to 200 rows/)]]);
      expect(
        (await server.callExpectingError("query_database", { sql: OVERSIZED_QUERY_BY_DIALECT[dialect] })).error,
      ).toMatch(/limit of 32 MB/);
      await server.callExpectingSuccess("update_vet", { id: 2, salary: 4301 });
    });
  });

  describe("connections", () => {
    test("cancels a timed-out query in the database", async () => {
      expect(
        (await shortTimeoutServer.callExpectingError("query_database", { sql: LONG_RUNNING_QUERY })).error,
      ).toMatch(/exceeded the timeout/);
      if (database.listRunningQueries) await expect.poll(database.listRunningQueries, { timeout: 900 }).toEqual([]);
      // In SQLite, an active reader would block the WAL checkpoint.
      else expect(await database.query("PRAGMA wal_checkpoint(TRUNCATE)")).toMatchObject([{ busy: "0" }]);
      expect((await shortTimeoutServer.callExpectingSuccess("get_vet", { id: 1 })).data.name).toBe("Reed");
    });

    test("reports a missing or unreachable database and still lists the tools", async () => {
      const unreachableUrl = dialect === "sqlite" ? `file:${outputPath}` : url.replace(/:\d+\//, ":1/");
      const disconnectedServer = await startDatabaseMcpServer(project, unreachableUrl);
      expect((await disconnectedServer.client.listTools()).tools.length).toBeGreaterThan(10);
      const errorJson = JSON.stringify(await disconnectedServer.callExpectingError("get_vet", { id: 1 }));
      expect(errorJson).toMatch(/is unreachable/);
      expect([errorJson.includes("tools-pass"), existsSync(outputPath)]).toEqual([false, false]);
    });

    if (dialect === "sqlite") return;
    test("reconnects after the database closes all connections", async () => {
      await server.callExpectingSuccess("get_vet", { id: 1 });
      await database.disconnectAll?.();
      expect((await server.callExpectingSuccess("update_vet", { id: 2, salary: 4302 })).data.salary).toBe(4302);
    });

    test("disables query_database for a superuser and reports the reason", async () => {
      const superuserServer = await startDatabaseMcpServer(project, database.url);
      expect((await superuserServer.client.listTools()).tools.map(({ name }) => name)).not.toContain("query_database");
      expect((await superuserServer.callExpectingError("query_database", { sql: "SELECT 1" })).error).toMatch(
        /disabled: the database account.*grants script/,
      );
      expect(superuserServer.client.getInstructions()).toMatch(/query_database is disabled/);
      expect(superuserServer.getStderr()).toMatch(/tool_withheld/);
    });
  });
}
