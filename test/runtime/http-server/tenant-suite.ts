import { describe, expect, test } from "vitest";
import type { DatabaseEngine } from "../../sources/sql/engines.ts";
import { generateDatabaseProject, startDatabaseMcpServer } from "../../sources/sql/project.ts";
import { getToolReport } from "../../support/cli.ts";

const SCHEMA = `
  CREATE TABLE tenants (id int PRIMARY KEY, name varchar(20));
  CREATE TABLE countries (id int PRIMARY KEY, name varchar(20));
  CREATE TABLE customers (
    id int PRIMARY KEY, tenant_id int NOT NULL, name varchar(20), email varchar(40) UNIQUE, country_id int,
    FOREIGN KEY (tenant_id) REFERENCES tenants (id), FOREIGN KEY (country_id) REFERENCES countries (id));
  CREATE TABLE orders (
    id int PRIMARY KEY, customer_id int NOT NULL, note varchar(20), FOREIGN KEY (customer_id) REFERENCES customers (id));
  CREATE TABLE parcels (
    id int PRIMARY KEY, order_id int NOT NULL, grams int, FOREIGN KEY (order_id) REFERENCES orders (id));
  INSERT INTO tenants VALUES (1, 'North'), (2, 'South');
  INSERT INTO countries VALUES (1, 'Peru');
  INSERT INTO customers VALUES (1, 1, 'Ann', 'ann@example.com', 1), (2, 2, 'Bob', 'bob@example.com', 1);
  INSERT INTO orders VALUES (1, 1, 'north'), (2, 2, 'south');
  INSERT INTO parcels VALUES (1, 1, 10), (2, 2, 500);`;
const bind = { tenant_id: "tenant" };

/** Defines the tests of claim-bound columns that every dialect must pass. */
export function describeTenantIsolation(engine: DatabaseEngine): void {
  describe(`a bound column in ${engine.dialect}`, async () => {
    const database = engine.createDatabase("tenancy", SCHEMA);
    const project = await generateDatabaseProject(database, { caller: { bind, shared: ["countries"] } });
    const northServer = await startDatabaseMcpServer(project, database.url, { MCP_CLAIMS: '{"tenant": 1}' });
    const getIds = ({ items }) => items.map(({ id }) => id);
    const queryProtectedRows = () =>
      Promise.all(
        [
          "customers WHERE tenant_id = 2",
          "orders WHERE customer_id = 2",
          "parcels WHERE order_id = 2",
          "countries",
        ].map((fromClause) => database.query(`SELECT * FROM ${fromClause}`)),
      );

    test("returns only the tenant's rows, including in child tables", async () => {
      for (const table of ["tenants", "customers", "orders", "parcels"])
        expect(getIds(await northServer.callExpectingSuccess(`search_${table}`))).toEqual([1]);
      expect((await northServer.callExpectingSuccess("count_parcels", { sum: ["grams"] })).items).toMatchObject([
        { count: 1 },
      ]);
      expect(getIds(await northServer.callExpectingSuccess("search_customers", { where: { tenant_id: 2 } }))).toEqual(
        [],
      );
      expect(
        getIds(
          (await northServer.callExpectingSuccess("get_country", { id: 1, include: ["customers"] })).included.customers,
        ),
      ).toEqual([1]);
      expect(await northServer.callExpectingError("get_parcel", { id: 2 })).toMatchObject({ status: 404 });
      expect(await northServer.callExpectingError("get_customer", { customer_name: "Bob" })).toMatchObject({
        candidates: [],
      });
    });

    test.each([
      ["update_customer", { id: 2, name: "Mine" }, /No row/],
      ["delete_parcel", { id: 2 }, /No row/],
      ["create_parcel", { id: 3, order_id: 2 }, /order_id matches no row/],
      ["update_order", { id: 1, customer_id: 2 }, /customer_id matches no row/],
      ["update_customer", { id: 1, tenant_id: 2 }, /not an argument/],
      ["update_country", { id: 1, name: "Mine" }, /shared by all callers/],
    ])("%s with %j does not modify other tenants' or shared rows", async (tool, args, expectedError) => {
      const originalRows = await queryProtectedRows();
      expect((await northServer.callExpectingError(tool, args)).error).toMatch(expectedError);
      expect(await queryProtectedRows()).toEqual(originalRows);
    });

    test("does not reveal another tenant's row in a unique violation", async () => {
      expect(
        await northServer.callExpectingError("create_customer", { id: 4, email: "bob@example.com" }),
      ).not.toHaveProperty("existing");
    });

    test("assigns new rows to the caller's tenant", async () => {
      expect((await northServer.callExpectingSuccess("create_customer", { id: 5, name: "Cy" })).data).toMatchObject({
        tenant_id: 1,
      });
      await northServer.callExpectingSuccess("create_order", { id: 5, customer_id: 5 });
      expect((await northServer.callExpectingSuccess("update_order", { id: 5, note: "soon" })).data).toMatchObject({
        note: "soon",
      });
      await northServer.callExpectingSuccess("delete_order", { id: 5 });
    });

    test("omits the raw SQL tool and rejects a table without a row owner", async () => {
      const { tools } = await getToolReport(project);
      expect(tools.filter(({ inputSchema }) => "sql" in inputSchema.properties)).toEqual([]);
      await expect(generateDatabaseProject(database, { caller: { bind } })).rejects.toThrow(
        /No binding restricts countries to/,
      );
    });
  });
}
