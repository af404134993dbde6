import { getOwnProperty } from "../../../json/values.js";
import { type Column, findColumnByName, type Table } from "../../../runtime/backends/sql/index.js";

type TableMap = Record<string, Table>;

/** Describes what `liveTables` lacks or changes of `usedTables`, then what it adds to `recordedTables`. */
export function diffTables(usedTables: TableMap, recordedTables: TableMap, liveTables: TableMap): string[] {
  const changeMessages = Object.entries(usedTables).flatMap(([id, table]) => {
    const liveTable = getOwnProperty(liveTables, id);
    if (!liveTable) return `${id} is missing`;
    return table.columns.flatMap((column) => {
      const mismatch = diffColumn(column, findColumnByName(liveTable, column.name), table);
      return mismatch ? `${id}.${column.name} ${mismatch}` : [];
    });
  });
  const additionMessages = Object.entries(liveTables).flatMap(([id, table]) => {
    const recordedTable = getOwnProperty(recordedTables, id);
    if (!recordedTable) return `${id} is new`;
    if (!getOwnProperty(usedTables, id)) return [];
    const newColumns = table.columns.filter(({ name }) => !findColumnByName(recordedTable, name));
    return newColumns.map(({ name }) => `${id}.${name} is new`);
  });
  return [...changeMessages, ...additionMessages];
}

function diffColumn(column: Column, liveColumn: Column | undefined, { isView }: Table): string | undefined {
  if (!liveColumn) return "is missing";
  // The type of a view column cannot always be inferred from a SQL script.
  if (isView) return undefined;
  if (liveColumn.kind !== column.kind || Boolean(liveColumn.isArray) !== Boolean(column.isArray))
    return `has type ${liveColumn.type}, expected ${column.type}`;
  const hasSameValues = String(liveColumn.values?.toSorted()) === String(column.values?.toSorted());
  return hasSameValues ? undefined : "has different enum values";
}
