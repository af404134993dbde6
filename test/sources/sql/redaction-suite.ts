import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { DatabaseEngine } from "./engines.ts";
import { createDatabaseFixture, fetchAllItems, getFieldValues } from "./project.ts";

const SECRET_PATTERN = /(row|json|text|url|loose)-secret|cm93LXNlY3|726f772d736563/i;
const PEM_HEX = Buffer.from(`-----BEGIN PRIVATE KEY-----\n${"row-secret-4".repeat(9)}`).toString("hex");

/** Tests secrets detected by value or by a sibling column: no tool can read them, and updates preserve them. */
export async function describeValueRedaction(engine: DatabaseEngine): Promise<void> {
  const { dialect } = engine;
  const jsonType = dialect === "postgres" ? "jsonb" : "json";
  const buildJsonExtraction = (name: string) =>
    dialect === "postgres"
      ? `config->>'${name}'`
      : dialect === "mysql"
        ? `JSON_VALUE(config, '$.${name}')`
        : `config->>'$.${name}'`;
  const { database, server } = await createDatabaseFixture(
    engine,
    "vault",
    [
      `CREATE TABLE options (id integer PRIMARY KEY, option_name varchar(60), option_value text);
    INSERT INTO options VALUES (1, 'mailserver_pass', 'row-secret-1'), (2, 'site_name', 'Shop'), (3, 'token_ttl', 'row 60'), (4, 'zone', NULL), (5, 'smtp_password', 'Zrow-secret-2');
    CREATE TABLE integrations (id integer PRIMARY KEY, name varchar(40), config ${jsonType}, extra text, database_url text);
    INSERT INTO integrations VALUES
      (1, 'mail', '{"host":"a.test","password":"json-secret-1"}', '{"host":"a.test","password":"text-secret-1"}', 'postgres://app:url-secret-1@db/x'),
      (2, 'chat', '{"host":"b.test"}', 'key: facts', 'postgres://db/y');
    CREATE TABLE caches (id integer PRIMARY KEY, content ${dialect === "postgres" ? "bytea" : "blob"});
    INSERT INTO caches VALUES (1, ${dialect === "postgres" ? `'\\x${PEM_HEX}'` : `x'${PEM_HEX}'`}), (2, NULL);
    CREATE TABLE macros (id integer PRIMARY KEY, macro varchar(40), value text);
    INSERT INTO macros VALUES (1, '{$DB.PASSWORD}', 'row-secret-3'), (2, '{$PORT}', '80');
    CREATE TABLE two_factors (id integer PRIMARY KEY, data text, totp_recover text);
    CREATE TABLE relays (config ${jsonType}, relay_login text GENERATED ALWAYS AS (${buildJsonExtraction("password")}) STORED);
    CREATE TABLE commands (id integer PRIMARY KEY, line varchar(80));
    INSERT INTO commands VALUES (1, 'curl -u app:Zq7xK2m a.test'), (2, 'curl a.test');
    CREATE TABLE themes (id integer PRIMARY KEY, name varchar(40), value text);
    INSERT INTO themes VALUES (1, 'accent_token', 'teal-500');
    CREATE TABLE logs (line varchar(80));
    INSERT INTO logs VALUES ('started'), ('password=loose-secret-1');
    CREATE TABLE users (id integer PRIMARY KEY, name varchar(40), pass_crypt varchar(60), pass_salt varchar(60));
    CREATE VIEW option_values AS SELECT option_value AS content FROM options;
    CREATE VIEW mail_logins AS SELECT ${buildJsonExtraction("password")} AS login FROM integrations;
    CREATE VIEW hosts AS SELECT ${buildJsonExtraction("host")} AS host FROM integrations;`,
    ],
    { show: ["themes.value"] },
  );
  const findIds = async (tool: string, args: object) => getFieldValues(await fetchAllItems(server, tool, args));
  const queryRows = async (sql: string) => (await server.callExpectingSuccess("query_database", { sql })).data.rows;

  describe("redacted values", () => {
    test("are listed in `hidden`, while other values are returned", async () => {
      const { data, hidden: hiddenPaths } = await server.callExpectingSuccess("get_integration", { id: 1 });
      expect(data).toMatchObject({ config: { host: "a.test" }, database_url: "postgres://app:[redacted]@db/x" });
      expect(hiddenPaths).toEqual(["config.password", "extra.password", "database_url"]);
      const optionRows = await fetchAllItems(server, "search_options", { fields: ["*"] });
      expect(optionRows.map((row) => row.option_value)).toEqual([undefined, "Shop", "row 60", null, undefined]);
      expect(JSON.stringify([data, server.tools])).not.toMatch(
        /secret-|pass_crypt|totp_recover|relay_login|option_values|mail_logins/,
      );
      expect(
        (await server.callExpectingSuccess("describe_tables", { tables: ["two_factors"] })).items[0].columns,
      ).toHaveLength(1);
      expect(getFieldValues(await fetchAllItems(server, "search_hosts"), "host")).toEqual(["a.test", "b.test"]);
    });

    test.each([
      ["search_options", { query: "row" }, ["3"]],
      ["search_options", { query: "smtp" }, ["5"]],
      ["search_options", { where: { option_value: "row-secret-1" } }, []],
      ["search_options", { where: { option_value: { not_in: ["row-secret-1", "Shop"] } } }, ["1", "3", "4", "5"]],
      ["search_options", { where: { option_value: { gte: "row-", lt: "row-t" }, id: 1 } }, []],
      ["search_options", { where: { option_value: null } }, ["4"]],
      ["search_commands", { query: "Zq7" }, []],
      ["search_commands", { query: "a.test" }, ["1", "2"]],
      ["search_integrations", { query: "text-secret" }, []],
      ["search_integrations", { query: "a.test" }, ["1"]],
      ["search_integrations", { where: { database_url: { contains: "app:u" } } }, []],
      ["search_integrations", { where: { database_url: "postgres://app:url-secret-1@db/x" } }, []],
    ])("do not affect the result of %s with %j", async (tool, args, expected) => {
      const result = await server.callExpectingSuccess(tool, args);
      expect([getFieldValues(result.items), result.notes]).toEqual([expected, undefined]);
      expect((await server.callExpectingSuccess(tool.replace("search", "count"), args)).items).toEqual([
        { count: expected.length },
      ]);
    });

    test("sort last at every page size and never appear in a cursor", async () => {
      const sortOrderProperty = fc.asyncProperty(
        fc.integer({ min: 1, max: 5 }),
        fc.boolean(),
        async (limit, isDescending) => {
          const args = { sort: "option_value", limit, descending: isDescending };
          expect((await findIds("search_options", args)).slice(2)).toEqual(
            isDescending ? ["5", "4", "1"] : ["1", "4", "5"],
          );
          const { next_cursor: cursor = "" } = await server.callExpectingSuccess("search_options", args);
          expect(Buffer.from(cursor.slice(1), "base64url").toString()).not.toMatch(SECRET_PATTERN);
        },
      );
      await fc.assert(sortOrderProperty, { seed: 6, numRuns: 10 });
    });

    test("are returned only for a column listed in show", async () => {
      expect((await server.callExpectingSuccess("search_themes", { query: "teal" })).items).toEqual([
        { id: 1, name: "accent_token", value: "teal-500" },
      ]);
      expect((await server.callExpectingSuccess("get_macro", { id: 1 })).hidden).toEqual(["value"]);
    });

    test("are aggregated into one group", async () => {
      const { items } = await server.callExpectingSuccess("count_options", { group_by: ["option_value"] });
      expect([items.length, items[0]]).toEqual([4, { option_value: "[redacted]", count: 2 }]);
    });

    test("are excluded from a search with a note if the table has no primary key", async () => {
      const { items, notes } = await server.callExpectingSuccess("search_logs", { where: { line: { gt: "a" } } });
      expect([items, notes]).toEqual([
        [{ line: "started" }],
        [expect.stringMatching(/logs.line .* may be incomplete/)],
      ]);
    });

    test("are replaced with placeholders in query_database", async () => {
      const { data, notes } = await server.callExpectingSuccess("query_database", {
        sql: `SELECT ${buildJsonExtraction("password")} AS a, ${buildJsonExtraction("host")} AS b FROM integrations WHERE id = 1`,
      });
      expect([data.rows, notes]).toEqual([[{ a: null, b: "a.test" }], [expect.stringMatching(/integrations.config/)]]);
      expect(await queryRows("SELECT option_value AS a FROM options WHERE id < 3 ORDER BY id")).toEqual([
        { a: "[redacted]" },
        { a: "Shop" },
      ]);
      expect(await queryRows("SELECT COUNT(*) AS n FROM options WHERE option_value LIKE '%secret%'")).toEqual([
        { n: 0 },
      ]);
      expect(
        await server.callExpectingSuccess("query_database", { sql: "SELECT name FROM integrations WHERE id = 1" }),
      ).toEqual({
        data: { row_count: 1, rows: [{ name: "mail" }] },
      });
    });

    const nestedCteQuery = "SELECT a FROM (WITH t AS (SELECT option_value AS a FROM options) SELECT a FROM t) AS u";
    const schema = { postgres: "public", mysql: "vault", sqlite: "main" }[dialect];
    test.each([
      "SELECT substr(extra, 29) AS a, substr(database_url, 16) AS b FROM integrations",
      "SELECT substr(line, 10) AS a FROM logs",
      "SELECT substr(content, 29) AS a FROM caches",
      "SELECT value AS a FROM macros",
      `SELECT option_value AS a FROM ${schema}.options`,
      "/* first */ WITH RECURSIVE t AS (SELECT option_value AS a FROM options) SELECT a FROM t",
      ...(dialect === "mysql" ? [] : [nestedCteQuery]),
      "WITH t AS (SELECT (SELECT MAX(option_value) FROM options p WHERE p.id = o.id) AS a FROM options o) SELECT t.a FROM t, t u",
      "SELECT 0 AS a, '' AS b, '' AS c UNION ALL SELECT * FROM options",
      ...(dialect === "postgres"
        ? ["SELECT replace(o::text, ',', ' ') AS a FROM options o", "SELECT c FROM options AS o(a, b, c)"]
        : []),
    ])("are not exposed by %s", async (sql) => {
      const rows = await queryRows(sql);
      expect([rows.length > 1, JSON.stringify(rows)]).toEqual([true, expect.not.stringMatching(SECRET_PATTERN)]);
    });

    test.each([
      `SELECT option_value FROM ${schema} . /* x */ options`,
      "SELECT content FROM option_values",
      "EXPLAIN SELECT * FROM options WHERE id = 1",
      ...(dialect === "mysql" ? [nestedCteQuery] : []),
      ...(dialect === "postgres"
        ? [
            "SELECT query_to_xml('SELECT option_' || 'value FROM opt' || 'ions', true, true, '')",
            "SELECT histogram_bounds FROM pg_stats",
            'SELECT option_value FROM U&"\\006fptions"',
          ]
        : []),
    ])("cause query_database to reject %s", async (sql) => {
      expect((await server.callExpectingError("query_database", { sql })).error).toMatch(/hidden/);
    });

    test("cannot be exposed by updating their key column", async () => {
      const { error } = await server.callExpectingError("update_option", { id: 1, option_name: "greeting" });
      expect(error).toMatch(/would expose a hidden value of option_value/);
      expect(await database.query("SELECT option_name FROM options WHERE id = 1")).toEqual([
        { option_name: "mailserver_pass" },
      ]);
    });

    test("are preserved by a read-modify-write update", async () => {
      const {
        config,
        extra: extraText,
        database_url: url,
      } = (await server.callExpectingSuccess("get_integration", { id: 1 })).data;
      await server.callExpectingSuccess("update_integration", {
        id: 1,
        config: { ...config, host: "c.test" },
        extra: extraText.replace("a.test", "c.test"),
        database_url: url.replace("/x", "/z"),
      });
      const [row] = await database.query("SELECT * FROM integrations WHERE id = 1");
      expect([JSON.parse(row.config), JSON.parse(row.extra), row.database_url]).toEqual([
        { host: "c.test", password: "json-secret-1" },
        { host: "c.test", password: "text-secret-1" },
        "postgres://app:url-secret-1@db/z",
      ]);
      expect(
        (await server.callExpectingError("update_integration", { id: 1, database_url: "see [redacted]" })).error,
      ).toMatch(/Nothing was written/);
      await server.callExpectingSuccess("update_integration", { id: 1, config: { password: "new" } });
      const [{ config: updatedConfig }] = await database.query("SELECT config FROM integrations WHERE id = 1");
      expect(JSON.parse(updatedConfig)).toEqual({ password: "new" });
    });
  });
}
