import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { Backend, BackendOptions } from "../../../backend.js";
import { createSqlBackend } from "../backend.js";
import { type AccountPrivileges, DatabaseError, type Driver, type Session, type SessionOptions } from "../driver.js";
import { bindParameter, type Fragment, type Parameter, sql } from "../fragment.js";
import { ProcessSession } from "../process-session.js";
import { containsName } from "../query-text.js";
import { type HiddenRelation, isDateColumn } from "../schema.js";
import { fetchRows, initializeSession, runStatements } from "../session.js";
import { dynamicTypes } from "./dynamic-types.js";
import { SQLITE_INFO } from "./info.js";

export const SQLITE_PROGRAM = "sqlite-process.cjs";

const PERIOD_FORMATS = { year: "%Y", month: "%Y-%m", day: "%Y-%m-%d" };

/** Skips views, because they expose only data from tables and `pragma_table_xinfo` fails on a broken view. */
const COLUMNS_SQL = `
  SELECT NULL, t.name, c.name, c.type NOT LIKE '%INT%' AND c.type NOT LIKE 'BOOL%'
  FROM pragma_table_list t, pragma_table_xinfo(t.name) c WHERE t.schema = 'main' AND t.type = 'table'`;

/** Selects the tables that contain copies or sizes of other tables' values. */
const INTERNAL_TABLES_SQL = `
  SELECT name FROM pragma_table_list WHERE type = 'shadow' OR name GLOB 'sqlite_stat[2-4]'
  UNION VALUES ('dbstat'), ('sqlite_dbpage')`;
const INDIRECT_OBJECTS_SQL = `SELECT name FROM pragma_table_list WHERE type IN ('view', 'virtual') UNION ${INTERNAL_TABLES_SQL}`;

export const driver: Driver = {
  ...SQLITE_INFO,
  connect: openSession,
  resolveFile,
  async runQuery(session, query) {
    const { text, hiddenObjects = [] } = query;
    assertNoImplicitJoin(text, hiddenObjects);
    // Only a single query is valid both as a subquery and standalone, so ATTACH, VACUUM and PRAGMA never run.
    await session.runStatement({ text: `SELECT EXISTS (\n${text}\n)`, maxRows: 0 });
    return session.runStatement(query);
  },
  currentSchemaSql: "'main'",
  canReferenceOuterCtes: true,
  getPrivileges: async (session) => ({
    hasAuthorizer: true,
    columns: (await fetchRows(session, COLUMNS_SQL)) as AccountPrivileges["columns"],
    definers: [],
    indirect: (await fetchRows(session, INDIRECT_OBJECTS_SQL)).map(String),
    internalTables: (await fetchRows(session, INTERNAL_TABLES_SQL)).map(String),
  }),
  getBeginStatements: (mode) =>
    mode === "write" ? ["PRAGMA query_only = 0", "BEGIN IMMEDIATE"] : ["PRAGMA query_only = 1", "BEGIN"],

  async getColumnCaveat(table, column) {
    const note = `${table.id}.${column.name} contains values of another type, such as empty strings, which distort comparisons and aggregates.`;
    return (await dynamicTypes.findTypedOperand(table, column)) && note;
  },

  bindValue({ kind }, value) {
    const isNumeric = /^(integer|boolean|decimal|float|any|date|datetime)$/.test(kind);
    return bindParameter(isNumeric && typeof value === "string" ? parseNumericParameter(value) : value);
  },
  normalizeOperand: (column, expression) => (isDateColumn(column) ? convertToJulianDay(expression) : expression),
  // Times in mixed formats or zones do not sort chronologically as text.
  buildAggregate(functionName, column, operand) {
    if (!isDateColumn(column)) return undefined;
    const chronologicalKey = sql`iif(typeof(${operand}) = 'text' AND ${convertToJulianDay(operand)}, printf('%017.9f', ${convertToJulianDay(operand)}) || ${operand}, NULL)`;
    return sql`iif(typeof(${functionName}(${operand})) = 'text', COALESCE(substr(${functionName}(${chronologicalKey}), 18), ${functionName}(${operand})), ${functionName}(${operand}))`;
  },
  castToText: (expression) => sql`CAST(${expression} AS TEXT)`,
  buildPatternMatch: (expression, pattern) =>
    sql`(typeof(${expression}) <> 'blob' AND lower(${expression}) REGEXP ${bindParameter(pattern)})`,
  // Use GLOB with character classes, because LIKE is case-insensitive only for ASCII.
  buildTextMatch(expression, text, isExact) {
    const pattern = [...text].map(createCaseInsensitiveGlob).join("");
    return sql`${expression} GLOB ${bindParameter(isExact ? pattern : `*${pattern}*`)}`;
  },
  formatPeriod: (expression, period) =>
    `strftime('${PERIOD_FORMATS[period]}', ${convertToJulianDay([expression]).join("")})`,
  // A write transaction already locks the entire database file.
  lockingClause: "",
  // Overrides ON CONFLICT REPLACE in the schema, which would delete other rows.
  conflictClause: " OR ABORT",
  defaultValuesClause: "DEFAULT VALUES",
  hasReturning: true,
  hasTypedResults: false,
  dynamicTypes,
};

export const createBackend = (options: BackendOptions): Backend => createSqlBackend(options, driver);

function resolveFile(url: string, baseDirectory = ""): string {
  return url.startsWith("file:///")
    ? fileURLToPath(url)
    : path.resolve(baseDirectory, url.replace(/^(file|sqlite):(\/\/)?|\?\w+=.*/gi, ""));
}

async function openSession({ url, baseDirectory, timeoutMs, canWrite }: SessionOptions): Promise<Session> {
  const file = resolveFile(url, baseDirectory);
  if (!existsSync(file)) throw new DatabaseError("unreachable", `The SQLite file ${file} does not exist.`);
  const session = new ProcessSession(SQLITE_PROGRAM, [file, canWrite ? "write" : "read"]);
  const pragmas = ["PRAGMA foreign_keys = 1", `PRAGMA busy_timeout = ${Math.ceil(timeoutMs / 2)}`];
  await initializeSession(session, () => runStatements(session, pragmas));
  return session;
}

/** SQLite does not call the authorizer for columns compared by USING or NATURAL joins. */
function assertNoImplicitJoin(query: string, hiddenObjects: HiddenRelation[]): void {
  const isNatural = containsName(query, "natural") && containsName(query, "join");
  if (!isNatural && !containsName(query, "using")) return;
  const isCompared = ({ name, columns }: HiddenRelation): boolean =>
    containsName(query, name) && (isNatural || (columns?.some((column) => containsName(query, column)) ?? true));
  if (hiddenObjects.some(isCompared))
    throw new DatabaseError("denied", "USING or NATURAL could compare a hidden column. Use JOIN with ON instead.");
}

/** node:sqlite binds a number as REAL, so integers must be bound as BigInt. */
function parseNumericParameter(text: string): Parameter {
  if (/^-?(0|[1-9]\d*)$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text)) return BigInt(text);
  return /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(text) ? Number(text) : text;
}

/** Accepts every SQLite time representation: text, a Julian day, or Unix seconds or milliseconds. */
function convertToJulianDay(time: Fragment): Fragment {
  return sql`julianday(iif(typeof(${time}) = 'integer' AND abs(${time}) > 99999999999, ${time} / 1000.0, ${time}), 'auto')`;
}

function createCaseInsensitiveGlob(character: string): string {
  const caseVariants = new Set(
    [character, character.toLowerCase(), character.toUpperCase()].filter((variant) => [...variant].length === 1),
  );
  return caseVariants.size > 1 || /[*?[]/.test(character) ? `[${[...caseVariants].join("")}]` : character;
}
