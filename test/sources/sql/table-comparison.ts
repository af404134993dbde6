import { expect } from "vitest";
import type { TestServer } from "../../support/client.ts";
import { quoteIdentifier } from "./clinic.ts";
import type { DatabaseEngine, TestDatabase } from "./engines.ts";
import { fetchAllItems, getFieldValues } from "./project.ts";

const MAX_PAGE_COUNT = 3;

/** Compares each table's count, first pages, get result and relations with direct SQL. Returns the table count. */
export async function expectTablesToMatchSql(
  server: TestServer,
  engine: DatabaseEngine,
  database: TestDatabase,
): Promise<number> {
  const quoteName = (name: string) => quoteIdentifier(engine, name);
  const findTool = (verb: string, table: string) =>
    server.tools.find(({ name, operations }) => name.startsWith(`${verb}_`) && operations[0] === `SELECT ${table}`);
  const tables = (await fetchAllItems(server, "describe_tables")).filter(({ table }) => findTool("search", table));

  for (const { table, is_view: isView, soft_deleted_by: deletionMarker } of tables) {
    const [{ key: keyColumns = [], columns, references = [] }] = (
      await server.callExpectingSuccess("describe_tables", { tables: [table] })
    ).items;
    const where = deletionMarker && { [deletionMarker]: { not_in: [] } };
    const searchToolName = findTool("search", table).name;
    const [{ total: rowCount }] = await database.query(`SELECT COUNT(*) AS total FROM ${quoteName(table)}`);
    expect((await server.callExpectingSuccess(findTool("count", table).name, { where })).items, table).toEqual([
      { count: Number(rowCount) },
    ]);
    if (isView || keyColumns.length === 0 || rowCount === "0") {
      expect((await server.callExpectingSuccess(searchToolName, { limit: 3, where })).items.length, table).toBe(
        Math.min(3, Number(rowCount)),
      );
      continue;
    }

    const rows = await database.query(
      `SELECT * FROM ${quoteName(table)} ORDER BY ${keyColumns.map((name) => `${quoteName(name)} DESC`)} LIMIT ${MAX_PAGE_COUNT * 40}`,
    );
    const items = [];
    for (
      let cursor: string | undefined, pageIndex = 0;
      pageIndex < MAX_PAGE_COUNT && (pageIndex === 0 || cursor);
      pageIndex++
    ) {
      const result = await server.callExpectingSuccess(searchToolName, {
        descending: true,
        limit: 40,
        fields: keyColumns,
        where,
        cursor,
      });
      items.push(...result.items);
      cursor = result.next_cursor;
    }
    for (const name of keyColumns) expect(getFieldValues(items, name), table).toEqual(getFieldValues(rows, name));

    // An inferred foreign key is not enforced, so it may reference a missing row.
    const canHaveDanglingReferences = references.some((reference) => reference.includes("inferred"));
    const getTool = findTool("get", table);
    const relationNames = getTool.inputSchema.properties.include?.items.enum;
    const { data, included: relations = {} } = await server.callExpectingSuccess(getTool.name, {
      ...items[0],
      include: relationNames,
    });
    const comparableColumns = Object.keys(data).filter(
      (name, index) => !/bytea|blob|\[\]|geometry/.test(columns[index].slice(name.length)),
    );
    const formatAsDatabaseText = (value: unknown) =>
      typeof value === "boolean"
        ? engine.dialect === "postgres"
          ? `${value}`[0]
          : `${Number(value)}`
        : value === null
          ? null
          : String(value);
    expect(
      comparableColumns.map((name) => formatAsDatabaseText(data[name])),
      table,
    ).toEqual(comparableColumns.map((name) => rows[0][name]));
    expect(
      Object.entries(relations).filter(
        ([, relationResult]) => relationResult.error && !(canHaveDanglingReferences && relationResult.status === 404),
      ),
      table,
    ).toEqual([]);
  }
  return tables.length;
}
