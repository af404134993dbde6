import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PageWindow } from "../../../src/runtime/backends/sql/page-window.ts";
import { ToolError } from "../../../src/runtime/errors.ts";
import { buildDatabaseCatalog } from "../../../src/sources/sql/catalog/index.ts";
import { openScripts } from "../../../src/sources/sql/mysql/ddl/index.ts";
import { MYSQL_SYNTAX } from "../../../src/sources/sql/mysql/syntax.ts";
import { normalizeTables } from "../../../src/sources/sql/normalize-tables.ts";
import { POSTGRES_SYNTAX } from "../../../src/sources/sql/postgres/syntax.ts";
import { DIALECTS } from "../../../src/sources/sql/registry.ts";
import { splitStatements } from "../../../src/sources/sql/script/statements.ts";
import { getTokenEnd, tokenizeSql, unquoteToken } from "../../../src/sources/sql/script/tokens.ts";
import { MYSQL_MIGRATIONS } from "./mysql-migrations.ts";

const FUZZ_OPTIONS = { seed: 6, numRuns: 100 };
const sqlFragments = fc.string({
  unit: fc.constantFrom(..."; \n\\-#/*$()[]\"`'aE1.é😀", "/*", "*/", "--", "$a$", "/*!", "BEGIN", "END", "DELIMITER "),
  size: "medium",
});
const parseMySqlScript = (text: string) => openScripts([{ file: "a.sql", text }]);

describe.each(DIALECTS)("SQL for $name", (dialect) => {
  test("tokenization drops only whitespace", () => {
    const expectLosslessTokens = (text: string) => {
      const tokens = tokenizeSql(text, dialect);
      const gaps = [0, ...tokens.map(getTokenEnd)].map((gapStart, index) => text.slice(gapStart, tokens[index]?.start));
      expect(gaps.join("").trim()).toBe("");
      expect(gaps.map((gap, index) => gap + (tokens[index]?.text ?? "")).join("")).toBe(text);
    };
    fc.assert(fc.property(sqlFragments, expectLosslessTokens), FUZZ_OPTIONS);
  });

  test("round-trips a string literal", () => {
    const expectLiteralRoundTrip = (text: string) => {
      const literal = `'${text.replace(dialect.name === "mysql" ? /['\\]/g : /'/g, "$&$&")}'`;
      expect(tokenizeSql(`${literal} x`, dialect).map((token) => unquoteToken(token))).toEqual([text, "x"]);
    };
    fc.assert(fc.property(sqlFragments, expectLiteralRoundTrip), FUZZ_OPTIONS);
  });

  test("yields the first statement regardless of trailing input", () => {
    const expectFirstStatement = (trailingText: string) => {
      const statements = [...splitStatements({ file: "", text: `DROP TABLE a;${trailingText}` }, dialect, [])];
      const lines = statements.map(({ location }) => location.line);
      expect(statements[0].text).toBe("DROP TABLE a");
      expect(lines).toEqual(lines.toSorted((a, b) => a - b));
      expect(lines.at(-1)).toBeLessThanOrEqual(trailingText.split("\n").length);
    };
    fc.assert(fc.property(sqlFragments, expectFirstStatement), FUZZ_OPTIONS);
  });

  // These inputs would time out if each opening delimiter were scanned to the end of the text.
  test.each(["/* ", "\\'", "$a$ [", "("])("terminates on repeated unclosed %s", (openingDelimiter) => {
    const diagnostics = [];
    const text = `SELECT ${Array.from({ length: 99_999 }, (_, index) => openingDelimiter.replace("a", `a${index}`)).join("")}`;
    expect([...splitStatements({ file: "", text }, dialect, diagnostics)].length + diagnostics.length).toBe(1);
  });
});

test("tokenizes nested PostgreSQL comments", () => {
  expect(tokenizeSql("/* a /* b /* c */ ; */ ; */ d", POSTGRES_SYNTAX).map(({ kind }) => kind)).toEqual([
    "comment",
    "word",
  ]);
});

describe("the MySQL parser", () => {
  const tokens = tokenizeSql(Object.values(MYSQL_MIGRATIONS).join(""), MYSQL_SYNTAX)
    .filter(({ kind }) => kind !== "comment")
    .map(({ text }) => (text === ";" || text === "$$" ? `${text}\n` : text));
  const position = fc.integer({ min: 0, max: tokens.length - 1 });
  const edits = fc.array(fc.tuple(position, fc.nat(2), fc.array(position, { maxLength: 2 })), { maxLength: 6 });

  test("returns operations or diagnostics with line numbers for a mutated script", async () => {
    const expectValidCatalog = async (changes: [number, number, number[]][]) => {
      const mutatedTokens = [...tokens];
      for (const [startIndex, deleteCount, insertedIndexes] of changes)
        mutatedTokens.splice(startIndex, deleteCount, ...insertedIndexes.map((index) => tokens[index]));
      const { tables, functions, diagnostics } = await parseMySqlScript(
        `CREATE TABLE kept (id int);${mutatedTokens.join(" ")}`,
      );
      const source = { name: "a.sql", form: "script", hasData: false } as const;
      const { operations } = buildDatabaseCatalog(
        {
          dialect: "mysql",
          source,
          tables: normalizeTables(tables, MYSQL_SYNTAX),
          functions,
          results: {},
          diagnostics,
        },
        {},
        { name: "a", path: [], connection: { dialect: "mysql", urlVariable: "A" } },
      );
      expect(operations.map(({ id }) => id)).toContain("SELECT kept");
      expect(diagnostics.filter(({ location }) => !location.line)).toEqual([]);
    };
    await fc.assert(fc.asyncProperty(edits, expectValidCatalog), FUZZ_OPTIONS);
  });

  test.each([
    [`${"(".repeat(9999)}1${")".repeat(9999)}`, /nesting depth exceeds the limit of 200/],
    [`${"1,".repeat(4096)}1`, /columns \(4097\) exceeds the limit of 4096/],
    [`1 FROM a${", a".repeat(61)}`, /Joined table count exceeds the limit of 61/],
  ])("skips a view that exceeds a limit (%#)", async (query, expectedCause) => {
    const { diagnostics } = await parseMySqlScript(`CREATE TABLE a (id int);\nCREATE VIEW v AS SELECT ${query};`);
    expect(diagnostics).toMatchObject([{ location: { line: 2 }, cause: expect.stringMatching(expectedCause) }]);
  });
});

describe("a page token", () => {
  const createPageToken = (position) =>
    new PageWindow({ size: 1 }).createResponse([position, position], {
      formatRow: String,
      identifyRow: String,
      getPosition: (row) => row,
    }).paging.token as string;

  test("encodes the position of the last row", () => {
    const cell = fc.oneof(fc.string({ unit: "binary" }), fc.integer(), fc.boolean(), fc.constant(null));
    const expectPositionRoundTrip = (position) => {
      expect(new PageWindow({ after: createPageToken(position) })).toMatchObject({ offset: 1, lastPosition: position });
    };
    fc.assert(fc.property(fc.array(cell, { maxLength: 3 }), expectPositionRoundTrip), FUZZ_OPTIONS);
  });

  test("is either rejected or decoded to an integer offset and scalar values", () => {
    const [fingerprint] = JSON.parse(createPageToken([]));
    const forgedTokens = fc
      .tuple(fc.oneof(fc.integer(), fc.jsonValue()), fc.oneof(fc.array(fc.jsonValue()), fc.jsonValue()))
      .map((tokenFields) => JSON.stringify([fingerprint, ...tokenFields]));
    const expectRejectedOrValid = (pageToken: string) => {
      let pageWindow: PageWindow;
      try {
        pageWindow = new PageWindow({ after: pageToken });
      } catch (error) {
        return void expect(error).toBeInstanceOf(ToolError);
      }
      expect(pageWindow.limitClause).toMatch(/^ LIMIT 2[67] OFFSET \d+$/);
      expect((pageWindow.lastPosition ?? []).filter((cell) => typeof cell === "object" && cell !== null)).toEqual([]);
    };
    fc.assert(fc.property(fc.oneof(forgedTokens, fc.json(), fc.string()), expectRejectedOrValid), FUZZ_OPTIONS);
  });
});
