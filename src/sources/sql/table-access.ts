import { memoizeByObject } from "../../cache/memoize.js";
import { deduplicate, getOwnProperty, mapValues } from "../../json/values.js";
import type { Catalog, Operation } from "../../model/catalog.js";
import type { PlannedOperation } from "../../model/plan.js";
import type { Schema } from "../../model/schema.js";
import type { Binding, Step, Tool } from "../../model/tool.js";
import { canHaveValue } from "../../plan/steps.js";
import {
  type DatabaseContents,
  type QualifiedName,
  type SqlBinding,
  type SqlConnection,
  shouldGenerateUuid,
  type Table,
  type WriteAction,
} from "../../runtime/backends/sql/index.js";
import { isSecretColumnName } from "../../secrets/column-names.js";
import type { ServedSource, SourceBehavior } from "../plugin.js";

const ACCESS_VERBS = ["Describes", "Reads and can return", "Reads", "Inserts", "Updates", "Deletes"] as const;

/** A step's access to one table. `targets` holds column names, or a phrase if no column list applies. */
interface TableAccess {
  table: string;
  verb: (typeof ACCESS_VERBS)[number];
  targets: string[];
}

export function describeBehavior(
  tool: Tool,
  steps: Step[],
  source: ServedSource<SqlConnection, SqlBinding>,
  catalog?: Catalog,
): SourceBehavior {
  const database = source.metadata as DatabaseContents;
  const accesses = steps.flatMap((step) =>
    listTableAccess(
      step,
      source.operations[step.operation] as PlannedOperation<SqlBinding>,
      database,
      tool.operationLabels,
    ),
  );
  const viewTables = catalog && getViewTables(catalog);
  const accessesByTable = Map.groupBy(addViewAccess(accesses, viewTables), ({ table }) => table);
  const tables = mapValues(Object.fromEntries(accessesByTable), (tableAccesses, id) =>
    formatTableAccess(tableAccesses, getOwnProperty(database.tables, id)),
  );
  return { tables, describedFields: source.visibility?.show };
}

type ViewTables = Map<string, string[] | undefined>;
const getViewTables = memoizeByObject(indexViewTables);

/** The search operation of a view lists the view's base tables in its hints. */
function indexViewTables({ operations }: Catalog): ViewTables {
  const entries = (operations as Operation<SqlBinding>[]).flatMap(({ binding, hints }) =>
    binding.action === "search" ? [[binding.table, hints?.requiredResources] as const] : [],
  );
  return new Map(entries);
}

/**
 * Returns the tables and columns that `step` can read or write with any arguments. `operationLabels` is the tool's
 * `operationLabels`, which names the tables of a user-defined statement.
 */
function listTableAccess(
  step: Step,
  { binding, input }: PlannedOperation<SqlBinding>,
  database: DatabaseContents,
  operationLabels: string[] = [],
): TableAccess[] {
  const tableIds = Object.keys(database.tables);
  switch (binding?.action) {
    case undefined:
      return [];
    case "get":
      return [createFullReadAccess(binding.table, database)];
    // `where`, `sort` and `group_by` accept any column.
    case "search":
    case "count":
      return [
        createFullReadAccess(binding.table, database),
        ...Object.entries(binding.filters).flatMap(([key, { column, through: joinTable }]): TableAccess[] =>
          joinTable && canHaveValue(getOwnProperty(step.input, key))
            ? [{ table: joinTable.table, verb: "Reads", targets: [...joinTable.columns, column] }]
            : [],
        ),
      ];
    case "insert":
    case "update":
      return listWriteAccess(binding, step, getOwnProperty(input.properties, "body"), database);
    // A delete returns the deleted row and counts the rows that reference it.
    case "delete":
      return [
        ...listDeleteAccess(binding.table, database),
        ...binding.dependents.map(({ table, columns }): TableAccess => ({ table, verb: "Reads", targets: columns })),
      ];
    case "describe":
      return tableIds.map((id) => ({ ...createFullReadAccess(id, database), verb: "Describes" }));
    case "query": {
      const hiddenTables = new Set(database.hidden.filter(({ columns }) => !columns).map(formatQualifiedName));
      const readableIds = tableIds.filter((id) => !hiddenTables.has(formatQualifiedName(database.tables[id] as Table)));
      const targets = ["any other table that the connection may read and that is not hidden"];
      return [
        ...readableIds.map((id) => createFullReadAccess(id, database)),
        { table: "*", verb: "Reads and can return", targets },
      ];
    }
    case "statement":
      return tableIds
        .filter((id) => operationLabels.includes(`SELECT ${id}`))
        .map((table) => ({ table, verb: "Reads", targets: ["the columns that its SQL names"] }));
  }
}

/** Returns `accesses` plus a read of each table that is reachable only through a view. */
function addViewAccess(accesses: TableAccess[], viewTables: ViewTables | undefined): TableAccess[] {
  const directTables = new Set(accesses.map(({ table }) => table));
  const visitedTables = new Set(directTables);
  const indirectAccesses: TableAccess[] = [];
  // Set iteration includes tables added during the loop, so nested views are followed.
  for (const view of visitedTables) {
    for (const table of viewTables?.get(view)?.filter((id) => !directTables.has(id)) ?? []) {
      visitedTables.add(table);
      indirectAccesses.push({ table, verb: "Reads", targets: [`what the view ${view} selects`] });
    }
  }
  return [...accesses, ...indirectAccesses];
}

/** Formats all `accesses` to `table`, for example "Reads and can return id, name. Updates name." */
function formatTableAccess(accesses: TableAccess[], table: Table | undefined): string {
  const sentences = ACCESS_VERBS.flatMap((verb) => {
    const targets = deduplicate(accesses.filter((access) => access.verb === verb).flatMap((access) => access.targets));
    return targets.length > 0 ? [`${verb} ${targets.sort().join(", ")}.`] : [];
  });
  if (table && accesses.some(({ verb }) => verb === "Reads and can return")) {
    // A column with a secret name is in `targets` only if `show` lists it, so it is already covered.
    const unredactedColumns = table.columns.flatMap(({ name, isShown }) =>
      isShown && !isSecretColumnName(name) ? name : [],
    );
    if (unredactedColumns.length > 0) sentences.push(`Redacts no secret in ${unredactedColumns.sort().join(", ")}.`);
    if (table.deletionMarker !== undefined) sentences.push(`${table.deletionMarker} marks deleted rows.`);
  }
  return sentences.join(" ");
}

function listWriteAccess(
  { action, table: id, added, removed }: WriteAction,
  step: Step,
  bodySchema: Schema | undefined,
  database: DatabaseContents,
): TableAccess[] {
  const { properties = {} } = bodySchema ?? {};
  const fields = listBoundFields(getOwnProperty(step.input, "body"), Object.keys(properties));
  const createInsertAccess = (tableId: string, columnNames: string[]): TableAccess => {
    const table = database.tables[tableId] as Table;
    const columns = table.columns.filter(
      (column) => columnNames.includes(column.name) || shouldGenerateUuid(column, table),
    );
    const targets = columns.length > 0 ? columns.map(({ name }) => name) : ["rows of default values"];
    return { table: tableId, verb: "Inserts", targets };
  };
  // A written row is read back for the result if its table has a key.
  const createReadBackAccess = (tableId: string): TableAccess[] =>
    getOwnProperty(database.tables, tableId)?.key.length ? [createFullReadAccess(tableId, database)] : [];
  const columnFields = fields.filter((field) => !getOwnProperty(added, field) && !getOwnProperty(removed, field));
  return [
    action === "insert" ? createInsertAccess(id, columnFields) : { table: id, verb: "Updates", targets: columnFields },
    ...createReadBackAccess(id),
    ...fields.flatMap((field): TableAccess[] => {
      const [insertion, removal] = [getOwnProperty(added, field), getOwnProperty(removed, field)];
      if (removal) return listDeleteAccess(removal.table, database);
      if (!insertion || !getOwnProperty(database.tables, insertion.table)) return [];
      const itemFields = Object.keys(getOwnProperty(properties, field)?.items?.properties ?? {});
      const columnNames = [...insertion.columns, ...itemFields];
      return [createInsertAccess(insertion.table, columnNames), ...createReadBackAccess(insertion.table)];
    }),
  ];
}

/** Returns the fields in `allFields` that `body` can set. Fields whose arguments are hidden are omitted. */
function listBoundFields(body: Binding | undefined, allFields: string[]): string[] {
  if (!canHaveValue(body)) return [];
  if (typeof body === "string" || !("fields" in body)) return allFields;
  return allFields.filter((field) => canHaveValue(getOwnProperty(body.fields, field) ?? body.rest));
}

function createFullReadAccess(id: string, { tables }: DatabaseContents): TableAccess {
  const targets = getOwnProperty(tables, id)?.columns.map(({ name }) => name) ?? [];
  return { table: id, verb: "Reads and can return", targets };
}

function listDeleteAccess(id: string, database: DatabaseContents): TableAccess[] {
  return [createFullReadAccess(id, database), { table: id, verb: "Deletes", targets: ["rows"] }];
}

function formatQualifiedName({ schema, name }: QualifiedName): string {
  return JSON.stringify([schema, name]);
}
