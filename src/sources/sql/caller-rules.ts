import { getOwnProperty, isEmpty } from "../../json/values.js";
import type { CallerRules, RowOwner } from "../../model/identity.js";
import type { PlannedSource } from "../../model/plan.js";
import type { SqlBinding, SqlConnection, Table } from "../../runtime/backends/sql/index.js";
import { matchesWildcardPattern } from "../../text/wildcard.js";
import { assertAllScoped, assertBindingsUsed, assertCallerKeys } from "../caller-rules.js";
import type { PlanContext } from "../plugin.js";
import { getDialect } from "./registry.js";

export function planCallerRules(
  { connection, operations }: PlannedSource<SqlConnection, SqlBinding>,
  tables: Record<string, Table>,
  context: PlanContext,
): CallerRules | undefined {
  const { config, isScopedToCaller } = context;
  if (!config.caller) return undefined;
  const { callerKeys = [], productName } = getDialect(connection);
  assertCallerKeys(context, callerKeys, productName);
  const { shared = [], ...rules } = config.caller;
  const { bind } = rules;
  if (!bind) return rules;
  const isShared = (name: string): boolean => shared.some((pattern) => matchesWildcardPattern(name, pattern));
  const owners = resolveRowOwners(tables, bind, isShared);
  const operationIds = Object.keys(operations);
  const isUnscopedStatement = (id: string): boolean =>
    operations[id]?.binding.action === "statement" &&
    ![id, id.replace(/^\S+ /, "")].some(isShared) &&
    !isScopedToCaller(id, bind);
  assertAllScoped(context, [
    ...Object.keys(tables).filter((id) => !getOwnProperty(owners, id)),
    ...operationIds.filter(isUnscopedStatement),
  ]);
  const isUsed = (entry: Record<string, string>): boolean =>
    Object.entries(tables).some(([id, table]) => !isEmpty(findBoundColumns(id, table, entry))) ||
    operationIds.some((id) => isScopedToCaller(id, entry));
  assertBindingsUsed(context, "column", isUsed);
  return { ...rules, owners };
}

/** Tables whose row ownership cannot be determined have no entry in the result. */
function resolveRowOwners(
  tables: Record<string, Table>,
  bind: Record<string, string>,
  isShared: (id: string) => boolean,
): Record<string, RowOwner> {
  const entries = Object.entries(tables);
  const listDeclaredKeys = ({ foreignKeys }: Table) => foreignKeys.filter(({ origin }) => origin !== "inferred");
  const owners = new Map<string, RowOwner>();
  for (const [id, table] of entries) {
    const columns = findBoundColumns(id, table, bind);
    if (!isEmpty(columns)) owners.set(id, { columns });
    else if (isShared(id)) owners.set(id, {});
  }
  // The table that the bound columns reference is the tenant table.
  for (const [id, table] of entries) {
    for (const { columns, table: parentTable, references } of listDeclaredKeys(table)) {
      const claim =
        columns.length === 1 ? getOwnProperty(findBoundColumns(id, table, bind), columns[0] as string) : undefined;
      if (claim && !owners.has(parentTable)) owners.set(parentTable, { columns: { [references[0] as string]: claim } });
    }
  }
  for (let previousCount = -1; previousCount < owners.size;) {
    previousCount = owners.size;
    const scopedTableIds = new Set([...owners].filter(([, owner]) => !isEmpty(owner)).map(([id]) => id));
    for (const [id, table] of entries.filter(([tableId]) => !owners.has(tableId))) {
      const isRequired = (name: string): boolean =>
        table.columns.some((column) => column.name === name && !column.isNullable);
      const parents = listDeclaredKeys(table)
        .filter((key) => scopedTableIds.has(key.table) && key.columns.every(isRequired))
        .map(({ columns, table, references }) => ({ columns, table, references }));
      if (parents.length > 0) owners.set(id, { parents });
    }
  }
  return Object.fromEntries(owners);
}

/** A key of `bind` is either `TABLE.COLUMN` or a column name that applies to every table. */
function findBoundColumns(id: string, { columns }: Table, bind: Record<string, string>): Record<string, string> {
  const claims = new Map(Object.entries(bind).map(([name, claim]) => [name.toLowerCase(), claim]));
  return Object.fromEntries(
    columns.flatMap(({ name }) => {
      const claim = claims.get(`${id}.${name}`.toLowerCase()) ?? claims.get(name.toLowerCase());
      return claim === undefined ? [] : [[name, claim]];
    }),
  );
}
