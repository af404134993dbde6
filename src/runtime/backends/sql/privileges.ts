import { isSecretColumnName } from "../../../secrets/column-names.js";
import type { AccountPrivileges } from "./driver.js";
import { type DatabaseContents, findColumnByName, type HiddenRelation, type QualifiedName } from "./schema.js";

/** Returns why caller-supplied SQL is unsafe, or undefined if the database denies access to all hidden data. */
export function getQueryDisabledReason(privileges: AccountPrivileges, contents: DatabaseContents): string | undefined {
  const { privilege, definers, hasAuthorizer } = privileges;
  if (hasAuthorizer) return undefined;
  if (privilege) return `the database account ${privilege}`;
  const [readableColumn] = listReadableHiddenColumns(privileges, contents);
  if (readableColumn)
    return `the database account can read the hidden column ${readableColumn.name}.${readableColumn.columns}`;
  const findExposedFunctions = createNameLookup(contents.functions);
  const [, definer] = definers.find(([schema, name]) => findExposedFunctions(schema, name).length === 0) ?? [];
  return definer !== undefined && contents.hidden.length > 0
    ? `the database account can call the SECURITY DEFINER function ${definer}, which may read hidden data`
    : undefined;
}

/** Lists the columns that the account can read but that must be hidden from callers. */
export function listReadableHiddenColumns(
  { columns }: AccountPrivileges,
  contents: DatabaseContents,
): HiddenRelation[] {
  const findHiddenEntries = createNameLookup(contents.hidden);
  const findKnownTables = createNameLookup(Object.values(contents.tables));
  return columns.flatMap(([schema, table, column, isText]) => {
    const isHidden = findHiddenEntries(schema, table).some((entry) => entry.columns?.includes(column) ?? true);
    // A secret column may have been added after the server was generated.
    const isNewSecretColumn =
      isText &&
      isSecretColumnName(column, table) &&
      !findKnownTables(schema, table).some((knownTable) => findColumnByName(knownTable, column));
    return isHidden || isNewSecretColumn ? [{ name: table, columns: [column] }] : [];
  });
}

/** Matches case-insensitively, because some servers fold table names. A missing schema matches any schema. */
function createNameLookup<T extends QualifiedName>(entries: T[]): (schema: string | null, name: string) => T[] {
  const entriesByName = Map.groupBy(entries, ({ name }) => name.toLowerCase());
  return (schema, name) =>
    (entriesByName.get(name.toLowerCase()) ?? []).filter(
      (entry) => !schema || !entry.schema || entry.schema === schema,
    );
}
