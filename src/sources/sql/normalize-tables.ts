import { omitIfEmpty, omitUndefined } from "../../json/values.js";
import { type Column, type ForeignKey, findColumnByName, type Table } from "../../runtime/backends/sql/index.js";
import { formatObjectId, type IntrospectedTable, sortUniqueBy } from "./schema.js";
import { getKeyword, isIdentifier, tokenizeSql, unquoteToken } from "./script/tokens.js";
import type { SqlSyntax } from "./syntax.js";

/** History tables of migration tools. They exist in a live database but not in its migration scripts. */
const MIGRATION_TABLE_PATTERN =
  /^(_prisma_migrations|schema_migrations|ar_internal_metadata|flyway_schema_history|databasechangelog(lock)?|alembic_version|django_migrations|knex_migrations(_lock)?|goose_db_version|gorp_migrations|sequelizemeta|__drizzle_migrations|__efmigrationshistory|__diesel_schema_migrations|_sqlx_migrations)$/i;

const ENUM_CHECK_KEYWORD_PATTERN = /^(CHECK|ARRAY|TEXT|CHARACTER|VARYING|BPCHAR|_UTF8\w*)$/;

/** Sorts tables and normalizes identifier case, so that a live database and its scripts produce identical output. */
export function normalizeTables(tables: IntrospectedTable[], syntax: SqlSyntax): IntrospectedTable[] {
  const isUserTable = ({ name, columns }: Table): boolean => !MIGRATION_TABLE_PATTERN.test(name) && columns.length > 0;
  const userTables = sortUniqueBy(tables.filter(isUserTable), formatObjectId);
  const tablesById = new Map([
    ...userTables.map((table) => [formatObjectId(table).toLowerCase(), table] as const),
    ...userTables.map((table) => [formatObjectId(table), table] as const),
  ]);
  return userTables.map((table) => {
    const foreignKeys = table.foreignKeys.flatMap((foreignKey): ForeignKey[] => {
      const parentTable = tablesById.get(foreignKey.table) ?? tablesById.get(foreignKey.table.toLowerCase());
      if (!parentTable) return [];
      const references = resolveColumnNames(parentTable, omitIfEmpty(foreignKey.references) ?? parentTable.key);
      const columns = resolveColumnNames(table, foreignKey.columns);
      return references.length === columns.length
        ? [{ ...foreignKey, columns, table: formatObjectId(parentTable), references }]
        : [];
    });
    const uniqueKeys = normalizeColumnLists(table, table.uniqueKeys);
    const areAllNonNullable = (names: string[]): boolean =>
      names.every((name) => !findColumnByName(table, name)?.isNullable);
    const primaryKey =
      table.key.length > 0 ? resolveColumnNames(table, table.key) : (uniqueKeys.find(areAllNonNullable) ?? []);
    const columns = table.columns.map((column) =>
      omitUndefined({
        ...column,
        isNullable: primaryKey.includes(column.name) ? undefined : column.isNullable,
        values: column.values ?? extractCheckEnumValues(column, table.checks, syntax),
      }),
    );
    return omitUndefined({
      ...table,
      columns,
      key: primaryKey,
      uniqueKeys: uniqueKeys.filter((names) => String(names) !== String(primaryKey)),
      indexes: normalizeColumnLists(table, table.indexes),
      foreignKeys: sortUniqueBy(foreignKeys, (key) => `${key.columns} ${key.table}`),
      checks: table.checks.toSorted(),
    });
  });
}

/** Returns the declared spelling of each of `names` that is a column of `table`. */
function resolveColumnNames(table: Table, names: string[]): string[] {
  const findIgnoringCase = (name: string) =>
    table.columns.find((column) => column.name.toLowerCase() === name.toLowerCase());
  return names.flatMap((name) => (findColumnByName(table, name) ?? findIgnoringCase(name))?.name ?? []);
}

/** Omits a list that is empty or contains an expression. */
function normalizeColumnLists(table: Table, columnLists: string[][]): string[][] {
  const resolvedLists = columnLists.map((names) => resolveColumnNames(table, names));
  return sortUniqueBy(
    resolvedLists.filter((names, index) => names.length > 0 && names.length === columnLists[index]?.length),
    String,
  );
}

/** Treats `CHECK (state IN ('open', 'paid'))` as an enum. PostgreSQL reports it as `= ANY (ARRAY[…])`, with casts. */
function extractCheckEnumValues(column: Column, checks: string[], syntax: SqlSyntax): string[] | undefined {
  for (const check of column.kind === "text" && !column.isArray ? checks : []) {
    const tokens = tokenizeSql(check, syntax);
    const identifiers = tokens.filter(
      (token) => isIdentifier(token) && !ENUM_CHECK_KEYWORD_PATTERN.test(getKeyword(token)),
    );
    const [name, operator = "", ...otherNames] = identifiers.map((token) => unquoteToken(token).toLowerCase());
    if (name !== column.name.toLowerCase() || !/^(in|any)$/.test(operator) || otherNames.length > 0) continue;
    if (tokens.every((token) => token.kind === "string" || isIdentifier(token) || /^([()[\],=]|::)$/.test(token.text)))
      return tokens.filter(({ kind }) => kind === "string").map(unquoteToken);
  }
  return undefined;
}
