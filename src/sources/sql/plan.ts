import { getOwnProperty, mapValues, omitUndefined } from "../../json/values.js";
import type { Operation } from "../../model/catalog.js";
import type { PlannedSource } from "../../model/plan.js";
import { mergeVisibility } from "../../plan/operations.js";
import type { DatabaseContents, SqlBinding, SqlConnection } from "../../runtime/backends/sql/index.js";
import { isSecretColumnName } from "../../secrets/column-names.js";
import type { PlanContext } from "../plugin.js";
import { planCallerRules } from "./caller-rules.js";

export type SqlSource = PlannedSource<SqlConnection, SqlBinding>;

export function planSource(source: SqlSource, context: PlanContext): SqlSource {
  const database = restrictTables(source, context.catalog.operations);
  // Hidden columns are already removed, so a remaining column with a secret name is listed under `show`.
  const shownSecretColumns = Object.values(database.tables).flatMap(({ name: table, columns }) =>
    columns.map(({ name }) => name).filter((name) => isSecretColumnName(name) && isSecretColumnName(name, table)),
  );
  return omitUndefined({
    ...source,
    connection: omitUndefined({ ...source.connection, caller: planCallerRules(source, database.tables, context) }),
    operations: mapValues(source.operations, (operation) => {
      const { binding, visibility = {} } = operation;
      const table = "table" in binding ? getOwnProperty(database.tables, binding.table) : undefined;
      const show = table?.columns.filter(({ isShown }) => isShown).map(({ name }) => name);
      return omitUndefined({ ...operation, visibility: mergeVisibility([{ show }, visibility]) });
    }),
    metadata: database,
    visibility: mergeVisibility([{ show: shownSecretColumns }]),
  });
}

/** Keeps the tables that `source` has operations on. Tables without a read operation are also hidden from raw SQL. */
function restrictTables(source: SqlSource, allOperations: Operation[]): DatabaseContents {
  const database = source.metadata as DatabaseContents;
  const tables = Object.entries(database.tables);
  const listRouteRoots = (operations: Operation[]): Set<string> =>
    new Set(operations.flatMap(({ route: [root] }) => (root && "text" in root ? root.text : [])));
  const idsWithOperations = listRouteRoots(allOperations);
  const selectTableIds = (isSelected: (operation: Operation) => boolean): Set<string> => {
    const selectedIds = listRouteRoots(allOperations.filter(isSelected));
    // A join table has no operations. It is retained if all tables that it references are.
    const retainedTables = tables.filter(([id, { foreignKeys }]) =>
      idsWithOperations.has(id) ? selectedIds.has(id) : foreignKeys.every(({ table }) => selectedIds.has(table)),
    );
    return new Set(retainedTables.map(([id]) => id));
  };
  const usedTableIds = selectTableIds(({ id }) => Object.hasOwn(source.operations, id));
  const readTableIds = selectTableIds(({ id }) => getOwnProperty(source.operations, id)?.effect === "read");
  const usedTables = tables.flatMap(([id, table]) => {
    const foreignKeys = table.foreignKeys.filter((key) => usedTableIds.has(key.table));
    return usedTableIds.has(id) ? [[id, { ...table, foreignKeys }]] : [];
  });
  const unreadableTables = tables
    .filter(([id]) => !readTableIds.has(id))
    .map(([, { schema, name }]) => omitUndefined({ schema, name }));
  return { ...database, tables: Object.fromEntries(usedTables), hidden: [...database.hidden, ...unreadableTables] };
}
