import { copyFileSync } from "node:fs";
import path from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { openSqliteDatabase, sqliteEngine } from "../sources/sql/engines.ts";
import { generateDatabaseProject, getFieldValues, startDatabaseMcpServer } from "../sources/sql/project.ts";
import { listAllTools } from "../sources/sql/sources-suite.ts";
import { expectTablesToMatchSql } from "../sources/sql/table-comparison.ts";
import { generateTempProject, getToolReport } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { createTempDirectory } from "../support/files.ts";
import { getSharedDataPath } from "../support/paths.ts";

describe("Chinook", async () => {
  const file = path.join(createTempDirectory(), "chinook.sqlite");
  copyFileSync(getSharedDataPath("sql/chinook/chinook.sqlite"), file);
  const database = openSqliteDatabase(file);
  const server = await startDatabaseMcpServer(await generateDatabaseProject(database), database.url);

  test("tool results match direct SQL for every table", async () => {
    expect(await expectTablesToMatchSql(server, sqliteEngine, database)).toBe(10);
  });

  test("totals invoices by year, and finds the tracks of a playlist", async () => {
    const { items } = await server.callExpectingSuccess("count_invoices", {
      group_by: ["InvoiceDate:year"],
      sum: ["Total"],
      BillingCountry: "USA",
    });
    const yearlyTotals = await database.query(
      "SELECT substr(InvoiceDate, 1, 4), COUNT(*), SUM(Total) FROM Invoice WHERE BillingCountry = 'USA' GROUP BY 1",
    );
    expect(items.map((group) => Object.values(group).map(String))).toEqual(yearlyTotals.map(Object.values));
    const tracks = await database.query(
      "SELECT TrackId FROM PlaylistTrack JOIN Playlist USING (PlaylistId) WHERE Name = 'Grunge' ORDER BY 1",
    );
    expect(
      getFieldValues(
        (await server.callExpectingSuccess("search_tracks", { playlist_name: "grunge" })).items,
        "TrackId",
      ),
    ).toEqual(getFieldValues(tracks, "TrackId"));
  });

  test("the SQL script produces the same tools and a populated database", async () => {
    const script = getSharedDataPath("sql/chinook/sqlite.sql");
    expect(await listAllTools(script)).toEqual(await listAllTools(file));
    expect(
      (await (await startProjectServer(await generateTempProject(script))).callExpectingSuccess("count_tracks")).items,
    ).toEqual([{ count: 3503 }]);
  });
});

test("parses all of Sakila for SQLite, including triggers and circular foreign keys", async () => {
  const { tools, skipped } = await getToolReport(getSharedDataPath("sql/sakila/sqlite-schema.sql"));
  expect(tools.find(({ name }) => name === "get_store")?.operations).toContain("SELECT staff");
  expect(skipped.map(({ operation }) => operation)).toEqual([]);
});

test.each([
  [
    "mall/mysql.sql",
    ["search_products", "get_order", "count_orders", "search_members"],
    "get_order",
    ["member", "items"],
  ],
  [
    "umami/migrations",
    ["search_websites", "get_website", "count_website_events", "search_sessions"],
    "get_website",
    ["team", "events"],
  ],
])(
  "%s produces linked tools within the budget, without password columns",
  async (source, expectedToolNames, getterName, expectedIncludes) => {
    const { client, getTool, tools } = await startProjectServer(
      await generateTempProject(getSharedDataPath("sql", source)),
    );
    const { tools: listedTools } = await client.listTools();
    expect(listedTools.length).toBeLessThanOrEqual(40);
    expect(countTokens(JSON.stringify(listedTools))).toBeLessThanOrEqual(8000);
    expect(listedTools.map(({ name }) => name)).toEqual(expect.arrayContaining(expectedToolNames));
    expect(getTool(getterName).inputSchema.properties.include.items.enum).toEqual(
      expect.arrayContaining(expectedIncludes),
    );
    expect(JSON.stringify(tools)).not.toMatch(/password/);
  },
);
