import { mkdirSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { type Json, omitUndefined } from "../../../json/values.js";
import type { Diagnostic } from "../../../model/diagnostic.js";
import {
  DatabaseError,
  fetchRows,
  ProcessSession,
  runStatements,
  type Session,
  type ValueKind,
} from "../../../runtime/backends/sql/index.js";
import { driver, SQLITE_PROGRAM } from "../../../runtime/backends/sql/sqlite/driver.js";
import { isMissingDependencyError, replayStatement, replayWithoutUnsupportedClauses } from "../replay.js";
import {
  createDatabaseHandle,
  type DatabaseHandle,
  groupRows,
  INTROSPECTION_TIMEOUT_MS,
  type IntrospectedTable,
  type Introspection,
} from "../schema.js";
import type { SqlScript } from "../script/files.js";
import { splitStatements } from "../script/statements.js";
import { listReferencedNames } from "../script/tokens.js";
import { parseTableDefinition } from "./definition.js";
import { SQLITE_SYNTAX } from "./syntax.js";

type TableRow = [name: string, type: string, isWithoutRowid: number, definition: string];
type ColumnRow = [name: string, type: string, isRequired: number, value: string | null, key: number, hidden: number];
type IndexRow = [name: string, isUnique: number, column: string | null];
type ForeignKeyRow = [id: number, table: string, column: string, reference: string | null, deleteRule: string];

/** The first match wins. Specific type names come first, followed by SQLite's type affinity rules. */
const VALUE_KIND_PATTERNS: [RegExp, ValueKind][] = [
  [/^BOOL/, "boolean"],
  [/^(DATETIME|TIMESTAMP)/, "datetime"],
  [/^DATE\b/, "date"],
  [/^JSON/, "json"],
  [/INT/, "integer"],
  [/CHAR|CLOB|TEXT|^(UUID|TIME|STRING)\b/, "text"],
  [/BLOB/, "binary"],
  [/REAL|FLOA|DOUB/, "float"],
  [/^(NUM|DEC|MONEY)/, "decimal"],
];

/** ATTACH, VACUUM and PRAGMA can access files, and an error inside a transaction would roll back earlier statements. */
const IGNORED_STATEMENT_PATTERN =
  /^(ATTACH|DETACH|VACUUM|PRAGMA|EXPLAIN|SELECT|ANALYZE|BEGIN|COMMIT|END|ROLLBACK|SAVEPOINT|RELEASE|CREATE TABLE (IF NOT EXISTS )?SQLITE_\w+) /;
const DML_STATEMENT_PATTERN = /^(INSERT|REPLACE|UPDATE|DELETE|WITH) /;

const TABLES_QUERY = `
  SELECT l.name, l.type, l.wr, s.sql FROM pragma_table_list l JOIN sqlite_schema s ON s.name = l.name AND s.type IN ('table', 'view')
  WHERE l.schema = 'main' AND l.type <> 'shadow' AND l.name NOT LIKE 'sqlite!_%' ESCAPE '!'`;
const COLUMNS_QUERY = `SELECT name, type, "notnull", dflt_value, pk, hidden FROM pragma_table_xinfo(?) WHERE hidden <> 1`;
const INDEXES_QUERY = `
  SELECT l.name, l."unique" AND NOT l.partial, i.name FROM pragma_index_list(?) l, pragma_index_info(l.name) i
  ORDER BY l.name, i.seqno`;
const FOREIGN_KEYS_QUERY = `SELECT id, "table", "from", "to", on_delete FROM pragma_foreign_key_list(?) ORDER BY id, seq`;

export async function openDatabase(file: string): Promise<DatabaseHandle> {
  const session = await driver.connect({ url: `file:${path.resolve(file)}`, timeoutMs: INTROSPECTION_TIMEOUT_MS });
  return createDatabaseHandle(session, () => introspectDatabase(session, [], path.basename(file)));
}

export async function openScripts(scripts: SqlScript[]): Promise<DatabaseHandle> {
  const session = new ProcessSession(SQLITE_PROGRAM, [":memory:"]);
  return createDatabaseHandle(session, async () =>
    introspectDatabase(session, await loadScripts(session, scripts, false), scripts.at(-1)?.file ?? ""),
  );
}

/** Creates `file` from `scripts`, including their row data.  */
export async function createDatabase(file: string, scripts: SqlScript[]): Promise<Diagnostic[]> {
  const tempPath = `${path.resolve(file)}.${process.pid}.tmp`;
  mkdirSync(path.dirname(tempPath), { recursive: true });
  const session = new ProcessSession(SQLITE_PROGRAM, [tempPath]);
  try {
    await runStatements(session, ["PRAGMA synchronous = OFF", "PRAGMA journal_mode = MEMORY"]);
    const diagnostics = await loadScripts(session, scripts, true);
    await session.close();
    renameSync(tempPath, file);
    return diagnostics;
  } finally {
    await session.close();
    rmSync(tempPath, { force: true });
  }
}

async function loadScripts(session: Session, scripts: SqlScript[], shouldLoadData: boolean): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  // A dump may insert child rows before their parents.
  await session.runStatement({ text: "PRAGMA foreign_keys = OFF" });
  for (const script of scripts) {
    for (const statement of splitStatements(script, SQLITE_SYNTAX, diagnostics)) {
      if (IGNORED_STATEMENT_PATTERN.test(statement.leadingKeywords)) continue;
      if (!shouldLoadData && DML_STATEMENT_PATTERN.test(statement.leadingKeywords)) continue;
      const failure = await replayStatement(session, statement);
      if (failure && isMissingDependencyError(statement, failure)) {
        const result = await replayWithoutUnsupportedClauses(session, statement, SQLITE_SYNTAX);
        diagnostics.push(...(result.failure ? [result.failure] : result.warnings));
      } else if (failure) diagnostics.push(failure);
    }
  }
  return diagnostics;
}

async function introspectDatabase(session: Session, diagnostics: Diagnostic[], file: string): Promise<Introspection> {
  const tables: IntrospectedTable[] = [];
  for (const row of await fetchRows(session, TABLES_QUERY)) {
    try {
      tables.push(await readTable(session, row as TableRow));
    } catch (error) {
      // A view may reference a dropped table, and a virtual table may require a missing extension.
      if (!(error instanceof DatabaseError) || !session.isOpen) throw error;
      diagnostics.push({ location: { file }, cause: `${error.message}.`, skipped: `SELECT ${row[0]}` });
    }
  }
  return {
    tables,
    functions: [],
    diagnostics,
    getResultColumns: async ({ text }) => (await driver.runQuery(session, { text, maxRows: 0 })).columns,
  };
}

async function readTable(
  session: Session,
  [name, type, isWithoutRowid, definition]: TableRow,
): Promise<IntrospectedTable> {
  const queryRows = async <Row extends Json[]>(text: string): Promise<Row[]> =>
    (await session.runStatement({ text, values: [name] })).rows as Row[];
  const columns = await queryRows<ColumnRow>(COLUMNS_QUERY);
  const indexes = groupRows(await queryRows<IndexRow>(INDEXES_QUERY), ([indexName]) => indexName);
  const foreignKeys = groupRows(await queryRows<ForeignKeyRow>(FOREIGN_KEYS_QUERY), ([id]) => id);
  const keyColumns = columns.filter((column) => column[4] > 0).sort((a, b) => a[4] - b[4]);
  // Only a single-column INTEGER PRIMARY KEY is an alias for the rowid.
  const isRowidKey = keyColumns.length === 1 && /^integer$/i.test(keyColumns[0]?.[1] ?? "") && !isWithoutRowid;
  const isView = type !== "table";
  const { comment, columnDefinitions, checks } = parseTableDefinition(isView ? "" : definition);
  const listIndexColumns = (isUnique: boolean): string[][] =>
    indexes.filter(([row]) => Boolean(row?.[1]) === isUnique).map((rows) => rows.map(([, , column]) => column ?? ""));

  return omitUndefined({
    name,
    isView: isView || undefined,
    comment,
    columns: columns.map(([columnName, declaredType, isRequired, defaultValue, keyPosition, generatedKind]) => {
      const columnDefinition = columnDefinitions.get(columnName.toLowerCase());
      return omitUndefined({
        name: columnName,
        kind: VALUE_KIND_PATTERNS.find(([pattern]) => pattern.test(declaredType.toUpperCase()))?.[1] ?? "any",
        type: declaredType.toLowerCase(),
        isNullable: !isRequired || undefined,
        default: defaultValue === null || /^null$/i.test(defaultValue) ? undefined : defaultValue,
        isSerial: (isRowidKey && keyPosition > 0) || undefined,
        isGenerated: generatedKind > 0 || undefined,
        comment: columnDefinition?.comment,
        mentions:
          generatedKind > 0 ? listReferencedNames(columnDefinition?.text ?? definition, SQLITE_SYNTAX) : undefined,
      });
    }),
    key: keyColumns.map(([columnName]) => columnName),
    uniqueKeys: listIndexColumns(true),
    indexes: listIndexColumns(false),
    foreignKeys: foreignKeys.map((keyRows) =>
      omitUndefined({
        columns: keyRows.map(([, , childColumn]) => childColumn),
        table: keyRows[0]?.[1] ?? "",
        references: keyRows.flatMap(([, , , parentColumn]) => parentColumn ?? []),
        cascades: /^(CASCADE|SET)/.test(keyRows[0]?.[4] ?? "") || undefined,
      }),
    ),
    checks,
    mentions: isView ? listReferencedNames(definition, SQLITE_SYNTAX) : undefined,
  });
}
