import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createDoctorFixture } from "../doctor/doctor-fixture.ts";
import { createDatabaseFixture, getFieldValues } from "../sources/sql/project.ts";
import { testRentalQueries } from "../sources/sql/rental-suite.ts";
import { listAllTools } from "../sources/sql/sources-suite.ts";
import { describeDatabaseBehavior } from "../sources/sql/suite.ts";
import { expectTablesToMatchSql } from "../sources/sql/table-comparison.ts";
import { registerCleanup } from "../support/cleanup.ts";
import { generateTempProject } from "../support/cli.ts";
import { getSharedDataPath } from "../support/paths.ts";
import { startPostgres } from "./postgres.ts";

const postgres = await startPostgres();
registerCleanup(postgres.stop);
const readScript = (file: string) => readFileSync(getSharedDataPath("sql", file));

await describeDatabaseBehavior(postgres);

describe("Pagila", async () => {
  const scripts = ["schema", "data"].map((scriptKind) => readScript(`pagila/postgres-${scriptKind}.sql`));
  const { database, server } = await createDatabaseFixture(
    postgres,
    "pagila",
    [...scripts, "REFRESH MATERIALIZED VIEW rental_by_category"],
    {
      functions: ["inventory_in_stock", "film_in_stock"],
    },
  );
  testRentalQueries(server, database);

  test("results match direct SQL for every table, and partitions have no tools", async () => {
    expect(await expectTablesToMatchSql(server, postgres, database)).toBe(21);
    expect(JSON.stringify(server.tools)).not.toMatch(/payment_p\d/);
  });

  test("the dump and the live database generate identical tools", async () => {
    expect(await listAllTools(getSharedDataPath("sql/pagila/postgres-schema.sql"))).toEqual(
      await listAllTools(database.url),
    );
  });
});

describe("Northwind", async () => {
  const { database, server } = await createDatabaseFixture(postgres, "northwind", [
    readScript("northwind/postgres.sql"),
  ]);

  test("results match direct SQL for every table", async () => {
    expect(await expectTablesToMatchSql(server, postgres, database)).toBe(12);
  });

  test("creates an order with its details", async () => {
    const orderDetails = [11, 42].map((productId) => ({
      product_id: productId,
      unit_price: 9.8,
      quantity: 2,
      discount: 0,
    }));
    await server.callExpectingSuccess("create_order", {
      order_id: 20000,
      customer_name: "Around the Horn",
      details: orderDetails,
    });
    const storedRows = await database.query(
      "SELECT customer_id, product_id FROM orders JOIN order_details USING (order_id) WHERE order_id = 20000 ORDER BY 2",
    );
    expect(storedRows.map(Object.values)).toEqual([
      ["AROUT", "11"],
      ["AROUT", "42"],
    ]);
  });
});

test("Umami's migrations and the migrated database generate identical tools", async () => {
  const migrationsDirectory = getSharedDataPath("sql/umami/migrations");
  const migrationNames = readdirSync(migrationsDirectory)
    .filter((name) => /^\d/.test(name))
    .sort();
  const { database, server } = await createDatabaseFixture(
    postgres,
    "umami",
    migrationNames.map((migrationName) => readScript(`umami/migrations/${migrationName}/migration.sql`)),
  );
  expect(await listAllTools(migrationsDirectory)).toEqual(await listAllTools(database.url));
  const { team_id: teamId } = (await server.callExpectingSuccess("create_team", { name: "Docs" })).data;
  const { website_id: websiteId } = (
    await server.callExpectingSuccess("create_website", { name: "Manual", team_name: "Docs" })
  ).data;
  expect(
    getFieldValues(
      (await server.callExpectingSuccess("get_team", { team_id: teamId, include: ["websites"] })).included.websites
        .items,
      "website_id",
    ),
  ).toEqual([websiteId]);
});

describe("PostgreSQL-specific features", async () => {
  const schema = `
    CREATE SCHEMA depot;
    CREATE SCHEMA payroll;
    CREATE TYPE grade AS ENUM ('low', 'high');
    CREATE DOMAIN code AS varchar(4) NOT NULL;
    CREATE TABLE crates (id serial PRIMARY KEY, name text);
    CREATE TABLE depot.crates (
      id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, outer_id int REFERENCES public.crates, code code,
      tags text[], grades grade[], sizes bigint[], grade grade, seen timestamptz, keeps interval, ratio float8);
    COMMENT ON TABLE depot.crates IS 'What is in the depot.';
    COMMENT ON COLUMN depot.crates.code IS 'Painted on its side.';
    CREATE TABLE payroll.wages (id int PRIMARY KEY, cents int);
    CREATE TABLE badges (id int, holder text, door_token text) PARTITION BY RANGE (id);
    CREATE TABLE badges_low PARTITION OF badges FOR VALUES FROM (0) TO (10);
    CREATE FUNCTION peek() RETURNS text SECURITY DEFINER LANGUAGE sql AS 'SELECT max(door_token) FROM badges';
    CREATE FUNCTION bump() RETURNS int LANGUAGE sql AS 'INSERT INTO crates DEFAULT VALUES RETURNING id';
    CREATE FUNCTION spread(low int, high int DEFAULT 3, OUT step int, OUT square int) RETURNS SETOF record
      LANGUAGE sql AS 'SELECT n, n * n FROM generate_series(low, high) n';`;
  const { database, server } = await createDatabaseFixture(postgres, "special", [schema], {
    schemas: ["public", "depot"],
    functions: ["spread"],
  });

  test("distinguishes same-named tables by schema and preserves their comments", () => {
    expect(server.getTool("search_depot_crates").description).toContain("What is in the depot.");
    expect(server.getTool("create_depot_crate").inputSchema).toMatchObject({
      required: ["code"],
      properties: { code: { description: "Painted on its side." } },
    });
    expect(server.getTool("get_crate").operations).toEqual(["SELECT crates", "SELECT depot.crates"]);
  });

  test("round-trips arrays, timestamptz and other types", async () => {
    const row = {
      code: "A1",
      tags: ['a"b', "c,d", "NULL", null, "\\"],
      grades: ["high"],
      sizes: [1, "9007199254740993"],
      keeps: "3 days",
      ratio: 0.1,
    };
    const { data } = await server.callExpectingSuccess("create_depot_crate", {
      ...row,
      seen: "2024-05-17T14:30:00.000001+02:00",
    });
    expect(data).toMatchObject({ ...row, seen: "2024-05-17 12:30:00.000001+00" });
    expect(
      (await server.callExpectingSuccess("count_depot_crates", { where: { tags: "c,d", keeps: "3 days" } })).items,
    ).toEqual([{ count: 1 }]);
  });

  test("fetches a row after a migration changes a column type", async () => {
    const { id } = (await server.callExpectingSuccess("create_crate", { name: "Pine" })).data;
    await server.callExpectingSuccess("get_crate", { id });
    database.run("ALTER TABLE crates ALTER name TYPE varchar(20)");
    expect((await server.callExpectingSuccess("get_crate", { id })).data.name).toBe("Pine");
  });

  test("applies a function parameter's default", async () => {
    expect((await server.callExpectingSuccess("call_spread", { low: 2 })).items).toEqual([
      { step: 2, square: 4 },
      { step: 3, square: 9 },
    ]);
  });

  test("rejects functions that write or use SECURITY DEFINER", async () => {
    expect((await server.callExpectingError("query_database", { sql: "SELECT bump()" })).error).toMatch(
      /connection is read-only/,
    );
    for (const sql of ["SELECT peek()", "SELECT * FROM payroll.wages"])
      expect((await server.callExpectingError("query_database", { sql })).error).toMatch(/hidden or unauthorized/);
  });

  test.each([
    ["EXECUTE ON FUNCTION peek", /call the SECURITY DEFINER function peek/],
    ["SELECT ON badges_low", /read the hidden column badges.door_token/],
    ["pg_read_server_files", /files on the database server/],
  ])("disables query_database for an account with %s", async (privilege, expectedError) => {
    database.run(`GRANT ${privilege} TO special_mcp`);
    const { error } = await server.callExpectingError("query_database", { sql: "SELECT 1" });
    database.run(`REVOKE ${privilege} FROM special_mcp`);
    expect(error).toMatch(expectedError);
  });
});

test("doctor detects a wrong password and missing SELECT privileges", async () => {
  const database = postgres.createDatabase(
    "depot",
    `CREATE TABLE crates (id int PRIMARY KEY, label text, cost int); CREATE TABLE wages (id int PRIMARY KEY);
    CREATE ROLE porter LOGIN; GRANT SELECT (id, label) ON crates TO porter;`,
  );
  const {
    setEnv,
    runDoctor,
    applyFixes,
    fixAndVerify: applyAllFixes,
  } = createDoctorFixture(await generateTempProject(database.url), ["tools-pass", "wrong-pass"]);
  setEnv(`DEPOT_DATABASE_URL=${database.activateAccount("porter").replace("tools-pass", "wrong-pass")}`);
  const { findings } = await runDoctor();
  expect(findings).toMatchObject([
    {
      kind: "credentials",
      message: expect.stringMatching(/^The database rejected the credentials in \w+_DATABASE_URL\.$/),
    },
  ]);
  await applyFixes(findings, { password: "tools-pass" });
  expect(await applyAllFixes()).toMatchObject([{ mends: [{ text: "    hide: [crates.cost, wages]" }] }]);
});
