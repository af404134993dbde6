import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { generateTempProject } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";
import { createDoctorFixture } from "./doctor-fixture.ts";

const SCHEMA_SQL = `
CREATE TABLE shelves (id INTEGER PRIMARY KEY AUTOINCREMENT, label TEXT);
CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT, pages INTEGER, isbn TEXT, password TEXT);`;

const directory = createTempDirectory({ "library.sql": SCHEMA_SQL });
const { fixAndVerify } = createDoctorFixture(
  await generateTempProject(path.join(directory, "library.sql"), "--dialect", "sqlite"),
  [],
);
const databaseFile = path.join(directory, "library.sqlite");
const executeSql = (script: string) => {
  const database = new DatabaseSync(databaseFile);
  database.exec(script);
  database.close();
};

test("reports a missing database URL", async () => {
  executeSql(SCHEMA_SQL);
  expect(await fixAndVerify({ path: databaseFile })).toMatchObject([
    { kind: "variable", message: "LIBRARY_DATABASE_URL is not set." },
  ]);
});

test("reports tables that differ from the schema script", async () => {
  executeSql(`DROP TABLE shelves; CREATE TABLE loans (id INTEGER PRIMARY KEY);
    ALTER TABLE books DROP isbn; ALTER TABLE books DROP pages; ALTER TABLE books ADD pages TEXT; ALTER TABLE books ADD year INT`);
  const [finding] = await fixAndVerify();
  expect(finding.details).toEqual([
    "books.pages has type text, expected integer",
    "books.isbn is missing",
    "shelves is missing",
    "books.year is new",
    "loans is new",
  ]);
});
