import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { DatabaseEngine } from "./engines.ts";
import { createDatabaseFixture, fetchAllItems, getFieldValues } from "./project.ts";

const COMMON_SCHEMA = `
  CREATE TABLE customers (id integer PRIMARY KEY, name varchar(40) NOT NULL, deleted_at timestamp NULL);
  INSERT INTO customers VALUES (1, 'Acme', '2024-01-01 00:00:00'), (2, 'Bolt', NULL);
  CREATE TABLE tags (id integer PRIMARY KEY, name varchar(40), is_deleted boolean NOT NULL DEFAULT FALSE);
  INSERT INTO tags VALUES (1, 'old', TRUE), (2, 'new', FALSE);
  CREATE TABLE scores (points integer);
  INSERT INTO scores VALUES (1), (2), (3), (4);`;

const SCHEMA_BY_DIALECT = {
  postgres: `
    CREATE TABLE payments (id serial PRIMARY KEY, amount real);
    INSERT INTO payments (amount) SELECT 19.99 FROM generate_series(1, 100000);
    CREATE TABLE invoices (id int PRIMARY KEY, total int, tag_id int REFERENCES tags ON DELETE CASCADE);
    INSERT INTO invoices VALUES (1, 10, NULL), (2, 20, 2);
    ALTER TABLE invoices ENABLE ROW LEVEL SECURITY;
    CREATE POLICY reads ON invoices FOR SELECT USING (id = 1);
    CREATE POLICY locks ON invoices FOR UPDATE USING (id = 1);
    CREATE VIEW totals WITH (security_invoker) AS SELECT total FROM invoices;`,
  mysql: `
    CREATE TABLE page (page_id int PRIMARY KEY, page_title varbinary(255), touched binary(14), guid binary(4), body blob);
    INSERT INTO page VALUES (1, 'Main_Page', '20240101000000', x'00ff10fe', NULL), (2, x'ff00', 'short', NULL, NULL);`,
  sqlite: `
    CREATE TABLE skus (sku text PRIMARY KEY, name text);
    INSERT INTO skus VALUES (NULL, 'n1'), (NULL, 'n2'), ('a', 'n3'), ('b', 'n4');
    CREATE TABLE blobs (id blob PRIMARY KEY, name text);
    INSERT INTO blobs VALUES ('u1', 'a'), ('u2', 'b'), ('u3u3', 'c'), (x'00', 'd'), (7, 'e');
    CREATE TABLE readings (id integer PRIMARY KEY, value numeric, name text);
    INSERT INTO readings (value, name) VALUES (1, 'a'), ('x', x'01'), (2.5, CAST(x'61e9' AS text)), (NULL, CAST(x'61ea' AS text)), (x'00ff', NULL);
    CREATE TABLE files (id integer PRIMARY KEY, size integer, pages, saved_at datetime);
    INSERT INTO files (size, pages, saved_at) VALUES (10, '9', '2024-01-01T09:00:00'), ('', '', ''), (30, '11', '2024-01-01 10:00:00'), ('', NULL, NULL);
    CREATE TABLE jobs (id integer PRIMARY KEY, command text, state text);
    INSERT INTO jobs (id, command) VALUES (1, 'valid'), (2, CAST(x'636166e9' AS text));
    CREATE VIEW valid_jobs AS SELECT id FROM jobs WHERE command = "valid";
    CREATE TRIGGER queued AFTER INSERT ON jobs BEGIN UPDATE jobs SET state = "queued" WHERE id = new.id; END;`,
};

/** Tests that counts, sums and pages are correct for irregular data, or include a note about their scope. */
export async function describeResultAccuracy(engine: DatabaseEngine): Promise<void> {
  const { dialect } = engine;
  const { database, server } = await createDatabaseFixture(engine, "ledger", [
    COMMON_SCHEMA,
    SCHEMA_BY_DIALECT[dialect],
  ]);
  const findIds = async (tool: string, args: object = {}) => getFieldValues(await fetchAllItems(server, tool, args));

  describe("result accuracy", () => {
    test("excludes soft-deleted rows with a note unless the call references the marker column", async () => {
      expect(await server.callExpectingSuccess("count_customers")).toEqual({
        items: [{ count: 1 }],
        notes: [expect.stringMatching(/^1 row marked as deleted by deleted_at is excluded/)],
      });
      expect([await findIds("search_customers"), await findIds("search_tags")]).toEqual([["2"], ["2"]]);
      expect(await findIds("search_customers", { where: { deleted_at: { ne: null } } })).toEqual(["1"]);
      expect((await server.callExpectingSuccess("count_tags", { group_by: ["is_deleted"] })).items).toHaveLength(2);
      expect((await server.callExpectingSuccess("get_customer", { id: 1 })).notes).toEqual([
        expect.stringMatching(/marked as deleted/),
      ]);
      const { notes } = await server.callExpectingSuccess("query_database", { sql: "SELECT COUNT(*) FROM customers" });
      expect(notes).toEqual([expect.stringMatching(/includes the rows of customers/)]);
    });

    test("a soft-deleted row cannot be updated by name but can be restored by key", async () => {
      const { error } = await server.callExpectingError("update_customer", { customer_name: "Acme", name: "Apex" });
      expect(error).toMatch(/No item exactly matches/);
      await server.callExpectingSuccess("update_customer", { id: 1, deleted_at: null });
      expect(await server.callExpectingSuccess("count_customers")).toEqual({ items: [{ count: 2 }] });
    });

    test("offset pagination adds a note when rows have shifted", async () => {
      const { next_cursor: cursor } = await server.callExpectingSuccess("search_scores", { limit: 2 });
      expect(await server.callExpectingSuccess("search_scores", { limit: 2, cursor })).toEqual({
        items: [{ points: 3 }, { points: 4 }],
      });
      database.run("DELETE FROM scores WHERE points = 1");
      expect((await server.callExpectingSuccess("search_scores", { limit: 2, cursor })).notes).toEqual([
        expect.stringMatching(/missing or repeated/),
      ]);
    });

    test("query_database accepts EXPLAIN for reads and rejects it for writes", async () => {
      const explainPrefix = {
        postgres: "EXPLAIN (ANALYZE, FORMAT JSON)",
        mysql: "EXPLAIN FORMAT=JSON",
        sqlite: "EXPLAIN QUERY PLAN",
      }[dialect];
      const { data } = await server.callExpectingSuccess("query_database", {
        sql: `-- plan\n${explainPrefix} SELECT points FROM scores;`,
      });
      expect(JSON.stringify(data.rows)).toContain("scores");
      expect(
        (await server.callExpectingSuccess("query_database", { sql: "explain select 1" })).data.row_count,
      ).toBeGreaterThan(0);
      await server.callExpectingError("query_database", { sql: `${explainPrefix} DELETE FROM scores` });
    });

    if (dialect === "postgres") {
      test("sums real values without precision loss", async () => {
        const { items } = await server.callExpectingSuccess("count_payments", { sum: ["amount"], avg: ["amount"] });
        expect(items).toEqual([{ count: 100000, sum_amount: 1999000, avg_amount: 19.99 }]);
        expect(
          (await server.callExpectingSuccess("query_database", { sql: "SELECT sum(amount) FROM payments" })).notes,
        ).toEqual([expect.stringMatching(/loses precision/)]);
      });

      test.each([
        ["count_invoices", {}],
        ["search_invoices", {}],
        ["count_totals", {}],
        ["query_database", { sql: "SELECT count(*) FROM invoices" }],
      ])("%s adds a note that row-level security applies", async (tool, args) => {
        expect((await server.callExpectingSuccess(tool, args)).notes).toEqual([
          expect.stringMatching(/Row-level security applies/),
        ]);
      });

      test("a delete fails if a policy blocks it or hides rows that it would cascade to", async () => {
        expect((await server.callExpectingError("get_invoice", { id: 2 })).error).toMatch(/Row-level security/);
        expect((await server.callExpectingError("delete_invoice", { id: 1 })).error).toMatch(/skipped the deletion/);
        expect((await server.callExpectingError("delete_tag", { id: 2 })).error).toMatch(
          /hidden by row-level security/,
        );
        await server.callExpectingSuccess("delete_tag", { id: 1 });
        expect(await database.query("SELECT id FROM invoices")).toHaveLength(2);
      });
    }

    if (dialect === "mysql") {
      test("returns binary strings as text, or as base64 if they are not text", async () => {
        const rows = await fetchAllItems(server, "search_pages", { limit: 1, sort: "page_title", fields: ["*"] });
        expect(rows).toEqual([
          { page_id: 1, page_title: "Main_Page", touched: "20240101000000", guid: "AP8Q/g==" },
          { page_id: 2, page_title: "base64:/wA=", touched: "short", guid: null },
        ]);
        for (const where of rows)
          expect((await server.callExpectingSuccess("count_pages", { where })).items).toEqual([{ count: 1 }]);
        expect((await server.callExpectingSuccess("search_pages", { query: "main" })).items).toHaveLength(1);
        await server.callExpectingSuccess("update_page", { page_id: 1, page_title: "New_Title" });
        expect(await database.query("SELECT page_title FROM page WHERE page_id = 1")).toEqual([
          { page_title: "New_Title" },
        ]);
        expect((await server.callExpectingError("update_page", { page_id: 1, body: "New_Title" })).error).toMatch(
          /must be base64/,
        );
        await server.callExpectingSuccess("update_page", {
          page_id: 1,
          body: Buffer.from("Welcome").toString("base64"),
        });
        expect((await server.callExpectingError("update_page", { page_id: 1, body: "Home" })).error).toMatch(
          /contains text/,
        );
        expect((await server.callExpectingSuccess("update_page", { page_id: 1, body: "base64:Home" })).data.body).toBe(
          "Home",
        );
      });
    }

    if (dialect !== "sqlite") return;
    test("paginates each row exactly once for any key and sort value type", async () => {
      const paginationCases = fc.constantFrom(
        ["skus", "name", undefined, 4],
        ["skus", "name", "sku", 4],
        ["blobs", "name", undefined, 5],
        ["readings", "id", "value", 5],
        ["readings", "id", "name", 5],
        ["files", "id", "pages", 4],
        ["files", "id", "saved_at", 4],
      );
      const completenessProperty = fc.asyncProperty(
        paginationCases,
        fc.integer({ min: 1, max: 3 }),
        fc.boolean(),
        async ([table, field, sort, rowCount], limit, isDescending) => {
          const values = getFieldValues(
            await fetchAllItems(server, `search_${table}`, { sort, limit, descending: isDescending }),
            field,
          );
          expect([values.length, new Set(values).size]).toEqual([rowCount, rowCount]);
        },
      );
      await fc.assert(completenessProperty, { seed: 6, numRuns: 60 });
      for (const id of ["u1", "u3u3", "AA=="])
        expect((await server.callExpectingSuccess("get_blob", { id })).data.id).toBe(id);
      expect((await server.callExpectingSuccess("get_reading", { id: 5 })).data.value).toBe("base64:AP8=");
    });

    test("treats empty strings in numeric and date columns as NULL", async () => {
      const { items, notes } = await server.callExpectingSuccess("count_files", {
        avg: ["size", "pages"],
        max: ["size", "pages", "saved_at"],
        min: ["saved_at"],
      });
      expect(items).toEqual([
        {
          count: 4,
          avg_size: 20,
          avg_pages: 10,
          max_size: 30,
          max_pages: 11,
          min_saved_at: "2024-01-01T09:00:00",
          max_saved_at: "2024-01-01 10:00:00",
        },
      ]);
      expect(notes).toContainEqual(expect.stringMatching(/files.size that are not numbers/));
      expect(await findIds("search_files", { where: { size: { gt: 20 } } })).toEqual(["3"]);
      expect(await findIds("search_files", { sort: "size", descending: true })).toEqual(["3", "1", "4", "2"]);
    });

    test("reads invalid UTF-8 and preserves its bytes on update", async () => {
      const { data, notes } = await server.callExpectingSuccess("get_job", { id: 2 });
      expect([data.command, notes]).toEqual(["caf\ufffd", [expect.stringMatching(/not UTF-8/)]]);
      await server.callExpectingSuccess("update_job", { ...data, state: "done" });
      expect(await database.query("SELECT hex(command) AS bytes FROM jobs WHERE id = 2")).toEqual([
        { bytes: "636166E9" },
      ]);
    });

    test("runs views and triggers with double-quoted strings", async () => {
      expect(await findIds("search_valid_jobs")).toEqual(["1"]);
      expect((await server.callExpectingSuccess("create_job", { command: "new" })).data.state).toBe("queued");
    });
  });
}
