import { memoizeByObject } from "../../../cache/memoize.js";
import {
  CATEGORY_NAME_PATTERN,
  FIRST_NAME_COLUMN_PATTERN,
  LAST_NAME_COLUMN_PATTERN,
  MODIFICATION_NAME_PATTERN,
  QUANTITY_NAME_PATTERN,
} from "../../../language/column-names.js";
import type { Input, InputHints } from "../../../model/catalog.js";
import type { Schema } from "../../../model/schema.js";
import {
  AGGREGATE_FUNCTIONS,
  type Column,
  type Filter,
  findColumnByName,
  isDateColumn,
  isNumericColumn,
  RESERVED_INPUTS,
} from "../../../runtime/backends/sql/index.js";
import { findNameField, sortFieldsByScore } from "../../../schema/summary-fields.js";
import { matchesName } from "./column-names.js";
import { buildColumnValueSchema } from "./column-schemas.js";
import { type Entity, reverseForeignKey } from "./entities.js";
import { classifyNumericColumns } from "./numeric-columns.js";
import { createOptionInput } from "./operation.js";

interface FilterInput {
  input: Input;
  filter: Filter;
  hints: InputHints;
}

/** Excludes foreign key filters. The `where` argument covers all other columns without enlarging the tool schema. */
const MAX_EQUALITY_FILTERS = 4;
const MAX_RANGE_FILTERS = 2;
const RESERVED_INPUT_NAMES: readonly string[] = [...RESERVED_INPUTS, ...AGGREGATE_FUNCTIONS];

/** Returns the filters that are exposed as dedicated arguments. */
export const getFilterInputs = memoizeByObject(buildFilterInputs);

function buildFilterInputs(entity: Entity): FilterInput[] {
  const { table, parents, children, peers } = entity;
  const filters = new Map<string, FilterInput>();
  const addFilter = (candidateNames: string[], schema: Schema, filter: Filter, hints: InputHints = {}): void => {
    const isAvailable = (name: string): boolean => !filters.has(name) && !RESERVED_INPUT_NAMES.includes(name);
    let key = candidateNames.find(isAvailable) ?? `${candidateNames[0]}_is`;
    while (filters.has(key)) key += "_";
    filters.set(key, { input: createOptionInput(key, schema), filter, hints });
  };
  const hasFilter = (name: string): boolean =>
    filters.values().some(({ filter }) => filter.column === name && !filter.through);
  const addEqualityFilter = (name: string, hints?: InputHints): void => {
    const schema = buildColumnValueSchema(findColumnByName(table, name) as Column);
    if (!hasFilter(name)) addFilter([name], schema, { column: name, comparison: "eq" }, hints);
  };

  for (const { key, entity: parent } of parents)
    for (const name of key.columns) addEqualityFilter(name, { refersTo: getReferenceTarget(key, parent) });
  // If a child references non-primary-key columns, looking up its parent requires filters on those columns.
  for (const { key } of children.filter((child) => String(child.key.references) !== String(table.key)))
    for (const name of key.references) addEqualityFilter(name);
  for (const { joinEntity, sourceKey, targetKey, entity: peer } of peers) {
    for (const name of targetKey.columns) {
      const filter = { column: name, comparison: "eq" as const, through: reverseForeignKey(joinEntity, sourceKey) };
      const schema = {
        ...buildColumnValueSchema(findColumnByName(joinEntity.table, name) as Column),
        description:
          peer === entity
            ? `Only those that are the ${sourceKey.columns} of a ${joinEntity.label} with this ${name}.`
            : `Only those linked to this ${peer.label}.`,
      };
      addFilter([name, `${joinEntity.noun.join("_")}_${name}`], schema, filter, {
        refersTo: getReferenceTarget(targetKey, peer),
        requiredResources: [peer.id],
        displayLabels: [`SELECT ${joinEntity.id}`],
      });
    }
  }

  const remainingColumns = rankColumns(
    table.columns.filter(({ name }) => !hasFilter(name) && String(table.key) !== name),
  );
  const isUnique = ({ name }: Column): boolean => table.uniqueKeys.some((names) => String(names) === name);
  const isCategory = (column: Column): boolean =>
    /^(text|integer|uuid)$/.test(column.kind) && (isUnique(column) || matchesName(column, CATEGORY_NAME_PATTERN));
  const equalityColumns = remainingColumns.filter(
    (column) => column.values || column.kind === "boolean" || (isCategory(column) && !column.isArray),
  );
  for (const column of equalityColumns.slice(0, MAX_EQUALITY_FILTERS)) addEqualityFilter(column.name);

  const dateColumns = remainingColumns.filter(
    (column) => isDateColumn(column) && !matchesName(column, MODIFICATION_NAME_PATTERN),
  );
  const { summableColumns } = classifyNumericColumns(table);
  const amountColumns = remainingColumns
    .filter(
      (column) => isNumericColumn(column) && summableColumns.includes(column) && !equalityColumns.includes(column),
    )
    .filter((column) => matchesName(column, QUANTITY_NAME_PATTERN));
  const rangeColumns = [...dateColumns.slice(0, 1), ...amountColumns, ...dateColumns.slice(1)];
  for (const column of rangeColumns.slice(0, MAX_RANGE_FILTERS)) {
    const { name } = column;
    const [lowerSuffix, upperSuffix] = isDateColumn(column) ? ["from", "to"] : ["min", "max"];
    const lowerSchema = { ...buildColumnValueSchema(column), ...(isDateColumn(column) && { format: "date" }) };
    const { description: _, ...upperSchema } = lowerSchema;
    addFilter([`${name}_${lowerSuffix}`], lowerSchema, { column: name, comparison: "gte" });
    addFilter([`${name}_${upperSuffix}`], upperSchema, { column: name, comparison: "lte" });
  }
  return [...filters.values()];
}

export function getReferenceTarget({ references }: { references: string[] }, parent: Entity): InputHints["refersTo"] {
  return references.length === 1 ? { resource: parent.id, field: references[0] as string } : undefined;
}

/** Returns the free-text columns for the `query` argument, highest rank first. */
export function getSearchableColumns({ table }: Entity): string[] {
  const foreignKeyColumns = table.foreignKeys.flatMap(({ columns }) => columns);
  const isFreeText = ({ kind, name, values }: Column): boolean =>
    (kind === "text" || kind === "any") && !values && !foreignKeyColumns.includes(name);
  return rankColumns(table.columns.filter(isFreeText)).map(({ name }) => name);
}

/** Returns the columns that make up a row's display name, such as first name and last name. */
export function findDisplayNameColumns({ table, noun }: Entity): string[] | undefined {
  const textColumns = table.columns.filter(
    ({ kind, isArray, values, name }) => kind === "text" && !isArray && !values && !table.key.includes(name),
  );
  const findColumnName = (pattern: RegExp): string | undefined =>
    textColumns.find((column) => matchesName(column, pattern))?.name;
  const [firstNameColumn, lastNameColumn] = [FIRST_NAME_COLUMN_PATTERN, LAST_NAME_COLUMN_PATTERN].map(findColumnName);
  if (firstNameColumn && lastNameColumn) return [firstNameColumn, lastNameColumn];
  const nounPattern = `(${noun.join("_")}|${noun.at(-1)})`;
  const nameColumn =
    findColumnName(new RegExp(`^(${nounPattern}_)?(name|title)$`)) ??
    findColumnName(/^company_name$/) ??
    findNameField(textColumns.map((column) => column.name)) ??
    findColumnName(new RegExp(`^${nounPattern}$`));
  return nameColumn === undefined ? undefined : [nameColumn];
}

function rankColumns(columns: Column[]): Column[] {
  const columnsByName = new Map(columns.map((column) => [column.name, column]));
  const schemas = Object.fromEntries(columns.map((column) => [column.name, buildColumnValueSchema(column)]));
  return sortFieldsByScore(schemas, {}).map((name) => columnsByName.get(name) as Column);
}
