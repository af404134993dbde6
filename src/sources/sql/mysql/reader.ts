import { deduplicate, type Json, omitUndefined } from "../../../json/values.js";
import { type ForeignKey, fetchRows, type Session } from "../../../runtime/backends/sql/index.js";
import { driver } from "../../../runtime/backends/sql/mysql/driver.js";
import {
  createDatabaseHandle,
  type DatabaseHandle,
  formatObjectId,
  groupRows,
  INTROSPECTION_TIMEOUT_MS,
  type IntrospectedColumn,
  type IntrospectedTable,
  type Introspection,
} from "../schema.js";
import { listFunctionReferences, listReferencedNames } from "../script/tokens.js";
import { MYSQL_SYNTAX } from "./syntax.js";
import { convertToViewColumn, createColumnFromType, detectJsonColumns, isNonTransactionalEngine } from "./types.js";

export { openScripts } from "./ddl/index.js";

type Row = Record<string, string>;

/** `schemas` lists the databases to read. It defaults to the database in `url`, whose tables are then unqualified. */
export async function openDatabase(url: string, schemas: string[] = []): Promise<DatabaseHandle> {
  const session = await driver.connect({ url, timeoutMs: INTROSPECTION_TIMEOUT_MS });
  return createDatabaseHandle(session, () => introspectDatabase(session, schemas));
}

async function introspectDatabase(session: Session, schemas: string[]): Promise<Introspection> {
  const [row] = await fetchRows(session, "SELECT DATABASE(), VERSION()");
  const [currentDatabase, version] = row as [string | null, string];
  const schemaNames = schemas.length > 0 ? deduplicate(schemas) : currentDatabase === null ? [] : [currentDatabase];
  const isMariaDb = /mariadb/i.test(version);
  const getQualifier = (schema: string): string | undefined =>
    schemaNames.length === 1 && schema === currentDatabase ? undefined : schema;
  const schemaResults = [];
  for (const schema of schemaNames)
    schemaResults.push(await introspectSchema(session, schema, getQualifier, isMariaDb));
  return {
    tables: schemaResults.flatMap(({ tables }) => tables),
    functions: schemaResults.flatMap(({ functions }) => functions),
    diagnostics: [],
    getResultColumns: async ({ text }) => (await driver.runQuery(session, { text, maxRows: 0 })).columns,
  };
}

async function introspectSchema(
  session: Session,
  schema: string,
  getQualifier: (schema: string) => string | undefined,
  isMariaDb: boolean,
): Promise<Pick<DatabaseHandle, "tables" | "functions">> {
  async function queryRows(view: string, schemaColumn: string, clauses = ""): Promise<Row[]> {
    const text = `SELECT * FROM information_schema.${view} WHERE ${schemaColumn} = ? ${clauses}`;
    const { columns, rows } = await session.runStatement({ text, values: [schema] });
    const listEntries = (row: Json[]): string[][] =>
      columns.flatMap((column, index) => (row[index] === null ? [] : [[column.toLowerCase(), String(row[index])]]));
    return rows.map((row) => Object.fromEntries(listEntries(row)));
  }
  // Joins between information_schema views are slow, so each is queried separately.
  const queryByTable = async (view: string, clauses = "", schemaColumn = "table_schema") =>
    Map.groupBy(await queryRows(view, schemaColumn, clauses), (row) => row.table_name);
  const tables = await queryRows("tables", "table_schema", "AND table_type <> 'SEQUENCE'");
  const columns = await queryByTable("columns", "ORDER BY ordinal_position");
  const indexes = await queryByTable("statistics", "ORDER BY seq_in_index");
  const keys = await queryByTable(
    "key_column_usage",
    "AND referenced_table_name IS NOT NULL ORDER BY ordinal_position",
  );
  const rules = await queryByTable("referential_constraints", "", "constraint_schema");
  const views = await queryByTable("views");
  const routines = await queryRows("routines", "routine_schema", "AND routine_type = 'FUNCTION'");
  const parameterClauses = "AND routine_type = 'FUNCTION' AND ordinal_position > 0 ORDER BY ordinal_position";
  const parameters = await queryRows("parameters", "specific_schema", parameterClauses);
  // MySQL supports CHECK from 8.0.16, and stores a check's table name only in table_constraints.
  const checkJoin = isMariaDb
    ? ""
    : " JOIN information_schema.table_constraints USING (constraint_schema, constraint_name)";
  const checks = await queryByTable(`check_constraints${checkJoin}`, "", "constraint_schema").catch(() => undefined);

  function convertToForeignKey(keyRows: Row[]): ForeignKey {
    const { table_name: table, constraint_name: name, ...row } = keyRows[0] as Row;
    const parent = { schema: getQualifier(row.referenced_table_schema ?? ""), name: row.referenced_table_name ?? "" };
    const deleteRule = rules.get(table)?.find((rule) => rule.constraint_name === name)?.delete_rule;
    return omitUndefined({
      columns: listColumnNames(keyRows),
      table: formatObjectId(parent),
      references: keyRows.map((keyRow) => keyRow.referenced_column_name ?? ""),
      // The delete rule is invisible without table-level privileges, so a missing rule is treated as cascading.
      cascades: !/^(RESTRICT|NO ACTION)$/.test(deleteRule ?? "") || undefined,
    });
  }

  function convertToTable({ table_name: name = "", table_comment: comment, engine = "" }: Row): IntrospectedTable {
    const [view] = views.get(name) ?? [];
    const indexGroups = groupRows(indexes.get(name) ?? [], (row) => row.index_name);
    const tableColumns = (columns.get(name) ?? []).map((column) => convertToColumn(column, isMariaDb));
    const table = omitUndefined({
      schema: getQualifier(schema),
      name,
      isView: view && true,
      comment: (!view && comment) || undefined,
      columns: view ? tableColumns.map(convertToViewColumn) : tableColumns,
      key: listColumnNames(indexGroups.find(([row]) => row?.index_name === "PRIMARY") ?? []),
      uniqueKeys: indexGroups.filter(([row]) => row?.non_unique === "0").map(listColumnNames),
      indexes: indexGroups.filter(([row]) => row?.non_unique !== "0").map(listColumnNames),
      foreignKeys: groupRows(keys.get(name) ?? [], (row) => row.constraint_name).map(convertToForeignKey),
      checks: checks?.get(name)?.map((row) => `CHECK (${unescapeExpression(row.check_clause ?? "", isMariaDb)})`) ?? [],
      mentions: view?.view_definition ? listReferencedNames(view.view_definition, MYSQL_SYNTAX) : undefined,
      lacksTransactions: isNonTransactionalEngine(engine),
    });
    return detectJsonColumns(table);
  }

  const functions = routines.map((routine) =>
    omitUndefined({
      schema: getQualifier(schema),
      name: routine.routine_name ?? "",
      comment: routine.routine_comment || undefined,
      parameters: parameters
        .filter((row) => row.specific_name === routine.specific_name)
        .map((row) => createColumnFromType(row.parameter_name ?? "", row.dtd_identifier ?? "")),
      results: [],
      mentions: routine.routine_definition
        ? listFunctionReferences(routine.routine_definition, MYSQL_SYNTAX)
        : undefined,
    }),
  );
  return { tables: tables.map(convertToTable), functions };
}

function listColumnNames(keyRows: Row[]): string[] {
  return keyRows.map((row) => row.column_name ?? "");
}

function convertToColumn(row: Row, isMariaDb: boolean): IntrospectedColumn {
  const { column_default: defaultValue, extra: attributes = "", generation_expression: formula } = row;
  // MariaDB reports a default as a SQL expression. MySQL reports a literal default without quotes.
  const isSqlExpression =
    isMariaDb || /DEFAULT_GENERATED/.test(attributes) || /^(CURRENT_TIMESTAMP|b')/.test(defaultValue ?? "");
  const expression =
    defaultValue === undefined || isSqlExpression
      ? defaultValue && unescapeExpression(defaultValue, isMariaDb)
      : `'${defaultValue.replaceAll("\\", "\\\\").replaceAll("'", "''")}'`;
  return omitUndefined({
    ...createColumnFromType(row.column_name ?? "", row.column_type ?? ""),
    isNullable: row.is_nullable === "YES" || undefined,
    default: expression === "NULL" ? undefined : expression,
    isSerial: /auto_increment/i.test(attributes) || undefined,
    isGenerated: Boolean(formula) || undefined,
    comment: row.column_comment || undefined,
    mentions: formula ? listReferencedNames(unescapeExpression(formula, isMariaDb), MYSQL_SYNTAX) : undefined,
  });
}

/** MySQL, unlike MariaDB, reports expressions with string-literal escaping. */
function unescapeExpression(expression: string, isMariaDb: boolean): string {
  return isMariaDb ? expression : expression.replace(/\\(['\\])/g, "$1");
}
