import { describe, expect, test } from "vitest";
import type { DatabaseEngine } from "./engines.ts";
import { createDatabaseFixture, fetchAllItems, getFieldValues } from "./project.ts";

const TICKET_COUNT = 30_000;
const HOOK_COUNT = 300;

const SCHEMA = `
  CREATE TABLE digits (digit integer);
  INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
  CREATE VIEW numbers AS SELECT a.digit + 10 * b.digit + 100 * c.digit + 1000 * d.digit + 10000 * e.digit AS number
    FROM digits a, digits b, digits c, digits d, digits e WHERE e.digit < 3;
  CREATE TABLE tickets (id integer PRIMARY KEY, body text);
  INSERT INTO tickets SELECT number, 'Re: I forgot my password' FROM numbers;
  CREATE VIEW ticket_bodies AS SELECT body FROM tickets WHERE id < 6000;
  CREATE TABLE hooks (id integer PRIMARY KEY, name varchar(20), target text);
  INSERT INTO hooks SELECT number, 'mail', 'amqp://app:url-secret@queue/a' FROM numbers WHERE number < ${HOOK_COUNT};
  INSERT INTO hooks VALUES (${HOOK_COUNT}, 'chat', 'see the key: ring');
  CREATE VIEW hook_suffixes AS SELECT id, substr(target, 12) AS suffix FROM hooks;
  CREATE VIEW copied_suffixes AS SELECT suffix FROM hook_suffixes;
  CREATE VIEW hook_labels AS SELECT id, upper(name) AS label, target FROM hooks;
  CREATE TABLE commits (id bigint PRIMARY KEY, hash varchar(40) NOT NULL);
  CREATE TABLE members (id integer PRIMARY KEY, hash varchar(40));
  INSERT INTO members VALUES (1, 'row-secret');
  CREATE TABLE posts (id integer PRIMARY KEY, is_deleted char(1) DEFAULT 'N');
  INSERT INTO posts VALUES (1, 'N'), (2, 'Y'), (3, NULL);
  CREATE TABLE menus (id integer PRIMARY KEY, del_flag char(1) DEFAULT '0');
  INSERT INTO menus VALUES (1, '0'), (2, '2'), (3, '0');
  CREATE TABLE drafts (id integer PRIMARY KEY, deleted_at timestamp NOT NULL DEFAULT '1970-01-02 00:00:00');
  INSERT INTO drafts (id) VALUES (1), (3);
  INSERT INTO drafts VALUES (2, '2024-01-01 00:00:00');
  CREATE TABLE events (id integer PRIMARY KEY, starts_at timestamp NULL);`;

/** Tests that redaction and soft-delete filtering do not alter the results for unaffected rows. */
export async function describeNonSecretData(engine: DatabaseEngine): Promise<void> {
  const { database, server } = await createDatabaseFixture(engine, "helpdesk", [SCHEMA]);
  const queryRows = async (sql: string) => (await server.callExpectingSuccess("query_database", { sql })).data.rows;

  describe("non-secret data", () => {
    test("is counted completely when many rows contain a secret keyword", async () => {
      const args = { query: "password" };
      expect(await server.callExpectingSuccess("count_tickets", args)).toEqual({ items: [{ count: TICKET_COUNT }] });
      expect(await server.callExpectingSuccess("count_ticket_bodies", args)).toEqual({ items: [{ count: 6000 }] });
      expect(await queryRows("SELECT COUNT(*) AS n FROM tickets WHERE body LIKE '%forgot%'")).toEqual([
        { n: TICKET_COUNT },
      ]);
    });

    test("is returned from a table with hundreds of redacted values", async () => {
      const sql = `SELECT substr(target, 9) AS part FROM hooks WHERE id >= ${HOOK_COUNT - 1} ORDER BY id`;
      expect(await queryRows(sql)).toEqual([{ part: null }, { part: "key: ring" }]);
      expect((await server.callExpectingSuccess("count_hooks", { query: "url-secret" })).items).toEqual([{ count: 0 }]);
    });

    test("a query that only selects a column returns it redacted and supports EXPLAIN", async () => {
      const sql = "SELECT h.* FROM hooks h WHERE h.id IN (299, 400) AND name = 'mail' ORDER BY id DESC LIMIT 5";
      expect(await queryRows(sql)).toEqual([{ id: 299, name: "mail", target: "amqp://app:[redacted]@queue/a" }]);
      expect(await queryRows(`EXPLAIN ${sql}`)).not.toEqual([]);
      expect(await queryRows("SELECT * FROM hooks WHERE target LIKE '%url-secret%'")).toEqual([]);
      if (engine.dialect === "postgres")
        expect(await queryRows("SELECT id FROM hooks h WHERE h.concat LIKE '%url-secret%'")).toEqual([]);
    });

    test("a view is rejected only if it transforms a column with redacted values", async () => {
      const errorResults = [
        await server.callExpectingError("search_hook_suffixes", {}),
        await server.callExpectingError("count_copied_suffixes", { group_by: ["suffix"] }),
        await server.callExpectingError("query_database", { sql: "SELECT suffix FROM hook_suffixes" }),
      ];
      for (const { error } of errorResults) expect(error).toMatch(/may transform hooks.target/);
      expect((await server.callExpectingSuccess("search_hook_labels", { where: { id: 1 } })).items).toEqual([
        { id: 1, label: "MAIL", target: "amqp://app:[redacted]@queue/a" },
      ]);
    });

    test("a hash column is visible in a content table and hidden in other tables", async () => {
      expect((await server.callExpectingSuccess("create_commit", { id: 1, hash: "9fceb02" })).data).toEqual({
        id: 1,
        hash: "9fceb02",
      });
      expect((await server.callExpectingSuccess("get_member", { id: 1 })).data).toEqual({ id: 1 });
    });

    test.each(["post", "menu", "draft"])(
      "a soft-deleted %s is excluded, and the filter in the note selects it",
      async (noun) => {
        const { items, notes } = await server.callExpectingSuccess(`count_${noun}s`);
        expect(items).toEqual([{ count: 2 }]);
        const where = JSON.parse(/\{.*\}/.exec(notes[0])?.[0] ?? "");
        expect(getFieldValues(await fetchAllItems(server, `search_${noun}s`, { where }))).toEqual(["2"]);
        expect((await server.callExpectingSuccess(`get_${noun}`, { id: 1 })).notes).toBeUndefined();
        expect((await server.callExpectingSuccess(`get_${noun}`, { id: 2 })).notes).toEqual([
          expect.stringMatching(/marked as deleted/),
        ]);
      },
    );

    if (engine.dialect !== "sqlite") return;
    test("timestamps in mixed formats and time zones sort chronologically", async () => {
      database.run(`INSERT INTO events VALUES (3, '2024-01-01T09:00:00Z'), (4, '2024-01-01 10:00:00'), (6, NULL),
        (1, '2024-01-01T12:00:00+05:00'), (5, '2024-01-02'), (2, 1704096000)`);
      const ids = getFieldValues(await fetchAllItems(server, "search_events", { sort: "starts_at", limit: 2 }));
      expect(ids).toEqual(["1", "2", "3", "4", "5", "6"]);
    });
  });
}
