import {
  AUTH_SESSION_COLUMN_PATTERN,
  SESSION_DATA_PATTERN,
  SESSION_ID_PATTERN,
  SETTING_KEY_COLUMN_PATTERN,
  SETTING_VALUE_COLUMN_PATTERN,
} from "../../../language/column-names.js";
import { canHoldText } from "../../../runtime/backends/sql/index.js";
import { isSecretColumnName } from "../../../secrets/column-names.js";
import { formatObjectId, type IntrospectedColumn, type IntrospectedTable } from "../schema.js";
import { SECRET_LITERAL_MARKER, STRING_LITERAL_MARKER } from "../script/tokens.js";
import { matchesName } from "./column-names.js";

/** Numeric, boolean and date columns can only store metadata about a secret, such as its expiry. */
const SECRET_CAPABLE_KIND_PATTERN = /^(text|uuid|binary|json|any|other)$/;

/** Returns the columns that are hidden unless `show` in mcpgen.yaml lists them. */
export function findSecretColumns(tables: IntrospectedTable[]): Set<IntrospectedColumn> {
  const listCandidates = ({ columns }: IntrospectedTable): IntrospectedColumn[] =>
    columns.filter(({ kind }) => SECRET_CAPABLE_KIND_PATTERN.test(kind));
  const findColumns = (searchedTables: IntrospectedTable[], ...patterns: RegExp[]): IntrospectedColumn[] =>
    searchedTables.flatMap(listCandidates).filter((column) => matchesName(column, ...patterns));
  const sessionTables = tables.filter(isAuthSessionTable);
  // Without a token column, the session ID is the cookie value and therefore a secret.
  const tokenlessTables = sessionTables.filter((table) => findColumns([table], /^(session_?)?token/).length === 0);
  const sessionIdColumns = findColumns(tokenlessTables, /^id$/, SESSION_ID_PATTERN);
  return new Set([
    ...tables.flatMap((table) => listCandidates(table).filter(({ name }) => isSecretColumnName(name, table.name))),
    ...findColumns(sessionTables, SESSION_DATA_PATTERN),
    ...sessionIdColumns,
    ...(sessionIdColumns.length > 0 ? findColumns(tables, /^session_?id$/) : []),
  ]);
}

/**
 * Detects a view that selects a secret without the key that redaction depends on: an extracted JSON property, or the
 * value column of a key-value table. Returns a description of the source column.
 */
export function findExposedSecret(
  view: IntrospectedTable,
  referencedNames: string[],
  sourceTables: IntrospectedTable[],
  shownObjects: Set<IntrospectedTable | IntrospectedColumn>,
): string | undefined {
  const hasSecretLiteral = referencedNames.includes(SECRET_LITERAL_MARKER);
  for (const table of sourceTables.filter((sourceTable) => sourceTable !== view)) {
    const isExposed = (column: IntrospectedColumn): boolean =>
      referencedNames.includes(column.name.toLowerCase()) && !shownObjects.has(column);
    const jsonColumn = table.columns.find((column) => column.kind === "json" && isExposed(column));
    if (jsonColumn && hasSecretLiteral) return `a property of ${formatObjectId(table)}.${jsonColumn.name}`;
    const valueColumn = findValueColumn(table);
    const hasOnlyNonSecretLiterals = referencedNames.includes(STRING_LITERAL_MARKER) && !hasSecretLiteral;
    if (valueColumn && isExposed(valueColumn) && !findValueColumn(view) && !hasOnlyNonSecretLiterals)
      return `a secret in ${formatObjectId(table)}.${valueColumn.name}`;
  }
  return undefined;
}

function findValueColumn({ columns }: IntrospectedTable): IntrospectedColumn | undefined {
  const textColumns = columns.filter(canHoldText);
  const hasKeyColumn = textColumns.some((column) => matchesName(column, SETTING_KEY_COLUMN_PATTERN));
  return hasKeyColumn ? textColumns.find((column) => matchesName(column, SETTING_VALUE_COLUMN_PATTERN)) : undefined;
}

function isAuthSessionTable({ name, columns }: IntrospectedTable): boolean {
  const hasColumn = (...patterns: RegExp[]): boolean => columns.some((column) => matchesName(column, ...patterns));
  return (
    /sessions?$/i.test(name) && hasColumn(AUTH_SESSION_COLUMN_PATTERN, SESSION_DATA_PATTERN) && !hasColumn(/^title$/)
  );
}
