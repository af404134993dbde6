import { omitUndefined } from "../../../../json/values.js";
import type { Diagnostic } from "../../../../model/diagnostic.js";
import type { DatabaseHandle } from "../../schema.js";
import type { SqlScript } from "../../script/files.js";
import { createSkippedStatementDiagnostic, splitStatements } from "../../script/statements.js";
import { listFunctionReferences, tokenizeSqlWithGroups } from "../../script/tokens.js";
import { MYSQL_SYNTAX } from "../syntax.js";
import { applyAlterClause, dropConstraint, INDEX_KINDS, type TableRenames } from "./alter.js";
import { SchemaBuilder } from "./schema-builder.js";
import {
  addConstraint,
  addTableElement,
  cloneTable,
  hasColumn,
  parseColumnType,
  parseKeyColumns,
  parseTableOptions,
  type TableDefinition,
} from "./table.js";
import { SqlParseError, TokenCursor } from "./token-cursor.js";

// MySQL has no embeddable engine, and the SQL parsers on npm reject much of mysqldump's output.

const NON_DDL_STATEMENT_PATTERN =
  /^(INSERT|REPLACE|UPDATE|DELETE|TRUNCATE|LOAD|SELECT|WITH|CALL|DO|SET|LOCK|UNLOCK|START|BEGIN|COMMIT|ROLLBACK|GRANT|REVOKE|FLUSH|ANALYZE|OPTIMIZE|SHOW|PREPARE|DEALLOCATE) /;
const OBJECT_TYPE_KEYWORDS =
  "TABLE|TABLES|VIEW|INDEX|FUNCTION|DATABASE|SCHEMA|PROCEDURE|TRIGGER|EVENT|USER|ROLE|SEQUENCE|SERVER|TABLESPACE|TEMPORARY";

export async function openScripts(scripts: SqlScript[]): Promise<DatabaseHandle> {
  const builder = new SchemaBuilder();
  const diagnostics: Diagnostic[] = [];
  for (const script of scripts) {
    for (const statement of splitStatements(script, MYSQL_SYNTAX, diagnostics)) {
      try {
        if (!NON_DDL_STATEMENT_PATTERN.test(statement.leadingKeywords)) applyStatement(statement.text, builder);
      } catch (error) {
        if (!(error instanceof SqlParseError)) throw error;
        diagnostics.push(createSkippedStatementDiagnostic(statement, error.message));
      }
    }
  }
  builder.refreshViews();
  return {
    ...builder.buildSchema(),
    diagnostics,
    getResultColumns: async ({ text }) => builder.inferQueryColumns(text, true).map(({ name }) => name),
    close: async () => {},
  };
}

function applyStatement(text: string, builder: SchemaBuilder): void {
  const cursor = new TokenCursor(tokenizeSqlWithGroups(text, MYSQL_SYNTAX));
  if (cursor.accept("USE")) {
    builder.currentDatabase = cursor.readName();
    return;
  }
  if (cursor.matches("EXECUTE")) throw new SqlParseError("Dynamic SQL (EXECUTE) is unsupported");
  if (!cursor.matches("CREATE|ALTER|DROP|RENAME")) cursor.throwUnexpectedToken("CREATE, ALTER, DROP or RENAME");
  const command = cursor.readToken().text.toUpperCase();
  // Modifiers such as OR REPLACE, UNIQUE and DEFINER precede the object type.
  const modifiers = cursor.readUntil(OBJECT_TYPE_KEYWORDS).map((token) => token.text.toUpperCase());
  if (cursor.isAtEnd) cursor.throwUnexpectedToken("TABLE, VIEW or INDEX");
  const objectType = cursor.readToken().text.toUpperCase().replace("TABLES", "TABLE").replace("SCHEMA", "DATABASE");
  const hasExistenceCheck = cursor.accept("IF NOT EXISTS") || cursor.accept("IF EXISTS");
  const getRemainingText = (): string => text.slice(cursor.peek()?.start ?? text.length);

  switch (`${command} ${objectType}`) {
    case "CREATE TABLE": {
      const name = builder.qualifyName(cursor.readQualifiedName());
      const table = { ...name, columns: [], constraints: [] };
      if (!builder.findTable(name) || modifiers.includes("REPLACE"))
        builder.setTable(parseCreateTable(table, cursor, builder, getRemainingText));
      else if (!hasExistenceCheck) throw new SqlParseError(`Table ${name.name} already exists`);
      break;
    }
    case "ALTER TABLE": {
      const name = cursor.readQualifiedName();
      if (hasExistenceCheck && !builder.findTable(name)) break;
      // Clauses are applied to a copy, so that a failing statement leaves the table unchanged.
      const table = cloneTable(builder.getTable(name));
      const renames: TableRenames = { columns: [] };
      for (const clauseCursor of cursor.readCommaSeparated()) applyAlterClause(table, clauseCursor, renames);
      builder.setTable(table);
      builder.applyRenames(table, renames);
      break;
    }
    case "RENAME TABLE":
      for (const itemCursor of cursor.readCommaSeparated()) {
        const table = builder.getTable(itemCursor.readQualifiedName());
        itemCursor.expect("TO");
        builder.applyRenames(table, { table: itemCursor.readQualifiedName(), columns: [] });
      }
      break;
    case "CREATE VIEW":
    case "ALTER VIEW": {
      const name = builder.qualifyName(cursor.readQualifiedName());
      const columnNames = cursor.isAtGroup ? cursor.readList().map((itemCursor) => itemCursor.readName()) : undefined;
      cursor.expect("AS");
      const view = { query: getRemainingText(), names: columnNames };
      if (!hasExistenceCheck || !builder.findTable(name))
        builder.setTable({ ...name, view, columns: builder.inferViewColumns(view), constraints: [] });
      break;
    }
    case "DROP TABLE":
    case "DROP VIEW":
      for (const name of cursor.readCommaSeparated().map((itemCursor) => itemCursor.readQualifiedName())) {
        if (Boolean(builder.findTable(name)?.view) === (objectType === "VIEW")) builder.dropTable(name);
      }
      break;
    case "CREATE INDEX":
    case "DROP INDEX": {
      const name = cursor.readName();
      cursor.readUntil("ON");
      cursor.expect("ON");
      const table = builder.getTable(cursor.readQualifiedName());
      dropConstraint(table, name, INDEX_KINDS);
      const kind = modifiers.includes("UNIQUE") ? "unique" : "index";
      if (command === "CREATE") addConstraint(table, { kind, name, columns: parseKeyColumns(cursor) });
      break;
    }
    case "CREATE FUNCTION": {
      const name = builder.qualifyName(cursor.readQualifiedName());
      const parameters = cursor.readList().map((itemCursor) => parseColumnType(itemCursor.readName(), itemCursor));
      cursor.readUntil("COMMENT|BEGIN|RETURN");
      const comment = cursor.accept("COMMENT") ? cursor.readOptionValue() : undefined;
      const mentions = listFunctionReferences(getRemainingText(), MYSQL_SYNTAX);
      const storedFunction = omitUndefined({ ...name, comment, parameters, results: [], mentions });
      builder.functions.set(builder.getLookupKey(name), storedFunction);
      break;
    }
    case "DROP FUNCTION":
      builder.functions.delete(builder.getLookupKey(cursor.readQualifiedName()));
      break;
    case "DROP DATABASE":
      builder.dropDatabase(cursor.readName());
  }
}

function parseCreateTable(
  table: TableDefinition,
  cursor: TokenCursor,
  builder: SchemaBuilder,
  getRemainingText: () => string,
): TableDefinition {
  const likeCursor = cursor.isAtGroup ? new TokenCursor(cursor.peek()?.items ?? []) : cursor;
  if (likeCursor.accept("LIKE")) {
    const templateTable = cloneTable(builder.getTable(likeCursor.readQualifiedName()));
    const constraints = templateTable.constraints.filter(({ kind }) => kind !== "foreign");
    return { ...templateTable, schema: table.schema, name: table.name, constraints };
  }
  if (cursor.isAtGroup) for (const elementCursor of cursor.readList()) addTableElement(table, elementCursor);
  else if (cursor.matches("(")) cursor.readGroup();
  parseTableOptions(table, cursor);
  cursor.accept("AS");
  const queryColumns = cursor.isAtEnd ? [] : builder.inferQueryColumns(getRemainingText());
  const newColumns = queryColumns.filter(({ name }) => !hasColumn(table, name));
  table.columns.push(...newColumns.map(({ isSerial: _, isGenerated: __, ...column }) => column));
  if (table.columns.length === 0) cursor.throwUnexpectedToken("a column definition");
  return table;
}
