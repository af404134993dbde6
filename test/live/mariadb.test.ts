import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { MYSQL_MIGRATIONS } from "../sources/sql/mysql-migrations.ts";
import { createDatabaseFixture, fetchAllItems, getFieldValues } from "../sources/sql/project.ts";
import { testRentalQueries } from "../sources/sql/rental-suite.ts";
import { listAllTools } from "../sources/sql/sources-suite.ts";
import { describeDatabaseBehavior } from "../sources/sql/suite.ts";
import { expectTablesToMatchSql } from "../sources/sql/table-comparison.ts";
import { registerCleanup } from "../support/cleanup.ts";
import { createTempDirectory } from "../support/files.ts";
import { getSharedDataPath } from "../support/paths.ts";
import { startMariaDb } from "./mariadb.ts";

const mariadb = await startMariaDb();
registerCleanup(mariadb.stop);
const readScript = (file: string) => readFileSync(getSharedDataPath("sql", file));

await describeDatabaseBehavior(mariadb);

describe("Sakila", async () => {
  const scripts = ["schema", "data"].map((scriptKind) => readScript(`sakila/mysql-${scriptKind}.sql`));
  const { database, server } = await createDatabaseFixture(mariadb, "sakila", scripts, {
    functions: ["inventory_in_stock"],
  });
  testRentalQueries(server, database);

  test("results match direct SQL for every table", async () => {
    expect(await expectTablesToMatchSql(server, mariadb, database)).toBe(21);
  });

  test("the script, the dump and the live database generate identical tools", async () => {
    const liveTools = await listAllTools(database.url);
    expect(await listAllTools(getSharedDataPath("sql/sakila/mysql-schema.sql"))).toEqual(liveTools);
    expect(await listAllTools(path.join(createTempDirectory({ "dump.sql": database.dump() }), "dump.sql"))).toEqual(
      liveTools,
    );
  });

  test("paginates by an enum column in ordinal order", async () => {
    const films = await fetchAllItems(server, "search_films", { sort: "rating", where: { length: { lt: 70 } } });
    expect(getFieldValues(films, "film_id")).toEqual(
      getFieldValues(
        await database.query("SELECT film_id FROM film WHERE length < 70 ORDER BY rating, film_id"),
        "film_id",
      ),
    );
  });
});

describe("mall schema", async () => {
  const { database, server } = await createDatabaseFixture(mariadb, "mall", [readScript("mall/mysql.sql")]);

  test("results match direct SQL for every table", async () => {
    expect(await expectTablesToMatchSql(server, mariadb, database)).toBeGreaterThan(60);
  });

  test("follows inferred foreign keys and matches Chinese text", async () => {
    const { included: relations } = await server.callExpectingSuccess("get_order", { id: 12, include: ["items"] });
    expect(getFieldValues(relations.items.items)).toEqual(
      getFieldValues(await database.query("SELECT id FROM oms_order_item WHERE order_id = 12 ORDER BY id")),
    );
    const expectedProducts = await database.query(
      "SELECT id FROM pms_product WHERE brand_id = (SELECT id FROM pms_brand WHERE name = '小米') AND delete_status = 0 ORDER BY id",
    );
    expect(getFieldValues(await fetchAllItems(server, "search_products", { brand_name: "小米" }))).toEqual(
      getFieldValues(expectedProducts),
    );
  });

  test("the dump and the live database generate identical tools", async () => {
    expect(await listAllTools(getSharedDataPath("sql/mall/mysql.sql"))).toEqual(await listAllTools(database.url));
  });
});

describe("MySQL-specific features", async () => {
  const { database, server } = await createDatabaseFixture(mariadb, "special", Object.values(MYSQL_MIGRATIONS));

  test("the DDL parser and the server produce the same schema from migrations", async () => {
    expect(await listAllTools(createTempDirectory(MYSQL_MIGRATIONS))).toEqual(await listAllTools(database.url));
  });

  test("round-trips unsigned, bit, float, set and geometry values", async () => {
    const row = {
      serial_no: "18446744073709551615",
      is_lit: true,
      flags: 5,
      level: 0.1,
      colours: "red,blue",
      spot: "POINT(1 2)",
      built: 1999,
    };
    const { data } = await server.callExpectingSuccess("create_beacon", row);
    expect(data).toMatchObject(row);
    expect((await server.callExpectingSuccess("count_beacons", { where: row })).items).toEqual([{ count: 1 }]);
    expect(
      (await server.callExpectingSuccess("count_beacons", { where: { serial_no: "18446744073709551614" } })).items,
    ).toEqual([{ count: 0 }]);
  });
});
