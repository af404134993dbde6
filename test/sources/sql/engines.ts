import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { createTempDirectory } from "../../support/files.ts";

/** Direct access to a test database, bypassing mcpgen. */
export interface TestDatabase {
  name: string;
  url: string;
  /** Returns every non-null value as a string. */
  query(sql: string): Promise<Record<string, string | null>[]>;
  run(script: string): void;
  /** This method and the following methods are not implemented for SQLite. */
  dump?(): Buffer;
  activateAccount?(account: string): string;
  listRunningQueries?(): Promise<unknown[]>;
  disconnectAll?(): Promise<unknown>;
}

export interface DatabaseEngine {
  dialect: "postgres" | "mysql" | "sqlite";
  createDatabase(name: string, ...scripts: (string | Buffer)[]): TestDatabase;
}

export function openSqliteDatabase(file: string): TestDatabase {
  const database = new DatabaseSync(file, { readBigInts: true, enableDoubleQuotedStringLiterals: true });
  const stringifyValues = (row: object) =>
    Object.fromEntries(Object.entries(row).map(([name, value]) => [name, value === null ? null : String(value)]));
  return {
    name: path.basename(file, ".sqlite"),
    url: `file:${file}`,
    query: async (sql) => database.prepare(sql).all().map(stringifyValues),
    run: (script) => database.exec(script),
  };
}

export const sqliteEngine: DatabaseEngine = {
  dialect: "sqlite",
  createDatabase(name, ...scripts) {
    const database = openSqliteDatabase(path.join(createTempDirectory(), `${name}.sqlite`));
    for (const script of ["PRAGMA journal_mode = WAL", ...scripts]) database.run(String(script));
    return database;
  },
};
