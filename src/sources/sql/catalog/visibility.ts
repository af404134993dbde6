import { ConfigError } from "../../../errors/input-error.js";
import { deduplicate, omitUndefined } from "../../../json/values.js";
import {
  canHoldText,
  type DatabaseContents,
  type Dependent,
  type ForeignKey,
  type QualifiedName,
} from "../../../runtime/backends/sql/index.js";
import { formatSuggestion } from "../../../text/suggestion.js";
import { matchesWildcardPattern } from "../../../text/wildcard.js";
import type { DatabaseConfig } from "../config.js";
import { getDialect } from "../registry.js";
import {
  type DatabaseSchema,
  formatObjectId,
  type IntrospectedColumn,
  type IntrospectedTable,
  type StoredFunction,
} from "../schema.js";
import { listReferencedNames, SECRET_LITERAL_MARKER } from "../script/tokens.js";
import { isRequiredColumn } from "./column-roles.js";
import { findExposedSecret, findSecretColumns } from "./secrets.js";

type SchemaObject = IntrospectedTable | IntrospectedColumn;

/** Resolves the tables and columns hidden by config or by default, and the views and columns that expose them. */
export class SchemaVisibility {
  private readonly hiddenObjects: Set<SchemaObject>;
  private readonly shownObjects: Set<SchemaObject>;
  private readonly functionsByName: Map<string, StoredFunction[]>;
  private readonly tablesByName: Map<string, IntrospectedTable[]>;
  private readonly tablesById: Map<string, IntrospectedTable>;
  private readonly referrersById: Map<string, { table: IntrospectedTable; key: ForeignKey }[]>;
  /** Maps each implicitly hidden view to the hidden object that it may expose. */
  readonly hiddenViewDependencies = new Map<IntrospectedTable, string>();

  constructor(
    private readonly schema: DatabaseSchema,
    config: DatabaseConfig,
    configPath: string[],
  ) {
    const { tables } = schema;
    this.tablesByName = Map.groupBy(tables, ({ name }) => name.toLowerCase());
    this.tablesById = new Map(tables.map((table) => [formatObjectId(table), table]));
    const foreignKeys = tables.flatMap((table) => table.foreignKeys.map((key) => ({ table, key })));
    this.referrersById = Map.groupBy(foreignKeys, ({ key }) => key.table);
    this.functionsByName = Map.groupBy(schema.functions, ({ name }) => name.toLowerCase());
    for (const table of tables)
      for (const { name } of table.partitions ?? []) this.tablesByName.set(name.toLowerCase(), [table]);
    const schemaNames = deduplicate(tables.flatMap((table) => table.schema ?? []));
    for (const [index, name] of config.schemas?.entries() ?? []) {
      if (schemaNames.length === 0 || schemaNames.includes(name)) continue;
      const message = `Schema ${name} does not exist or has no tables.${formatSuggestion(name, schemaNames)}`;
      throw new ConfigError([...configPath, "schemas", index], message);
    }
    this.hiddenObjects = resolvePatterns(config.hide ?? [], tables, [...configPath, "hide"]);
    this.shownObjects = resolvePatterns(config.show ?? [], tables, [...configPath, "show"]);
    for (const column of findSecretColumns(tables).difference(this.shownObjects)) this.hiddenObjects.add(column);
    for (const table of tables) {
      const hiddenNames = this.getHiddenColumnNames(table);
      for (const column of table.columns) {
        const isDerivedFromSecret = column.mentions?.includes(SECRET_LITERAL_MARKER) && canHoldText(column);
        const isExposingHiddenData = isDerivedFromSecret || column.mentions?.some((name) => hiddenNames.includes(name));
        if (isExposingHiddenData && !this.shownObjects.has(column)) this.hiddenObjects.add(column);
      }
      const isInExcludedSchema = config.schemas && table.schema !== undefined && !config.schemas.includes(table.schema);
      if (isInExcludedSchema || table.columns.every((column) => this.hiddenObjects.has(column)))
        this.hiddenObjects.add(table);
    }
    const views = tables.filter((table) => table.isView && !this.shownObjects.has(table));
    // Views can reference other views, so iterate to a fixed point.
    for (let previousCount = -1; previousCount < this.hiddenObjects.size;) {
      previousCount = this.hiddenObjects.size;
      for (const view of views) if (!this.hiddenObjects.has(view)) this.hideViewIfExposing(view);
    }
  }

  /** Returns the visible tables without the columns, keys, indexes and checks that reference hidden objects. */
  getVisibleTables(): IntrospectedTable[] {
    const visibleTables = this.schema.tables.filter((table) => !this.hiddenObjects.has(table));
    const hiddenNamesByTable = new Map(
      visibleTables.map((table) => [formatObjectId(table), this.getHiddenColumnNames(table)]),
    );
    const areVisible = (id: string, names: string[]): boolean => {
      const hiddenNames = hiddenNamesByTable.get(id);
      return hiddenNames !== undefined && names.every((name) => !hiddenNames.includes(name.toLowerCase()));
    };
    return visibleTables.map((table) => {
      const areColumnsVisible = (names: string[]): boolean => areVisible(formatObjectId(table), names);
      return {
        ...table,
        columns: table.columns.filter((column) => !this.hiddenObjects.has(column)),
        key: areColumnsVisible(table.key) ? table.key : [],
        uniqueKeys: table.uniqueKeys.filter(areColumnsVisible),
        indexes: table.indexes.filter(areColumnsVisible),
        foreignKeys: table.foreignKeys.filter(
          (key) => areColumnsVisible(key.columns) && areVisible(key.table, key.references),
        ),
        checks: table.checks.filter((check) => areColumnsVisible(listReferencedNames(check, getDialect(this.schema)))),
      };
    });
  }

  /** Returns the table with its hidden columns and keys. */
  getUnfilteredTable(table: QualifiedName): IntrospectedTable {
    return this.tablesById.get(formatObjectId(table)) as IntrospectedTable;
  }

  /** Returns the name of a hidden column that an INSERT into `table` requires. */
  findHiddenRequiredColumn(table: QualifiedName): string | undefined {
    const { columns } = this.getUnfilteredTable(table);
    return columns.find((column) => isRequiredColumn(column) && this.hiddenObjects.has(column))?.name;
  }

  /** Returns the foreign keys that reference the table `id`, including the cascading keys of hidden tables. */
  listDependents(id: string): Dependent[] {
    return (this.referrersById.get(id) ?? []).flatMap(({ table, key: { columns, references, cascades } }) => {
      const dependent = { table: formatObjectId(table), schema: table.schema, name: table.name, columns, references };
      return cascades || !this.hiddenObjects.has(table) ? omitUndefined(dependent) : [];
    });
  }

  /** Returns the IDs of the visible tables and views that `view` reads. */
  listViewDependencies(view: IntrospectedTable): string[] {
    const tables = this.findTables(view.mentions ?? []).filter((table) => !this.hiddenObjects.has(table));
    return tables.map(formatObjectId).filter((id) => id !== formatObjectId(view));
  }

  isExplicitlyShown(schemaObject: SchemaObject): boolean {
    return this.shownObjects.has(schemaObject);
  }

  listHiddenObjects(): DatabaseContents["hidden"] {
    return this.schema.tables.flatMap((table) => {
      const columns = table.columns.filter((column) => this.hiddenObjects.has(column)).map(({ name }) => name);
      const hiddenScope = this.hiddenObjects.has(table) ? {} : columns.length > 0 ? { columns } : undefined;
      const physicalTables = hiddenScope ? [table, ...(table.partitions ?? [])] : [];
      return physicalTables.map(({ schema, name }) => omitUndefined({ schema, name, ...hiddenScope }));
    });
  }

  findTables(referencedNames: string[]): IntrospectedTable[] {
    return referencedNames.flatMap((name) => this.tablesByName.get(name) ?? []);
  }

  /** Returns the ID of the first hidden table or column that `referencedNames` may refer to. */
  findHiddenReference(referencedNames: string[], referencingView?: IntrospectedTable): string | undefined {
    const isReferenced = (name: string): boolean => referencedNames.includes(name) || referencedNames.includes("*");
    for (const table of this.findTables(referencedNames)) {
      if (table === referencingView) continue;
      if (this.hiddenObjects.has(table)) return formatObjectId(table);
      const columnName = this.getHiddenColumnNames(table).find(isReferenced);
      if (columnName !== undefined) return `${formatObjectId(table)}.${columnName}`;
    }
    return undefined;
  }

  private hideViewIfExposing(view: IntrospectedTable): void {
    const names = view.mentions && this.expandFunctionReferences(view.mentions);
    const unknownObject = this.hiddenObjects.size > 0 ? "any table (view definition unreadable)" : undefined;
    const exposedObject = names
      ? (this.findHiddenReference(names, view) ??
        findExposedSecret(view, names, this.findTables(names), this.shownObjects))
      : unknownObject;
    if (exposedObject === undefined) return;
    this.hiddenObjects.add(view);
    this.hiddenViewDependencies.set(view, exposedObject);
  }

  /** Adds the identifiers that the referenced stored functions reference, transitively. */
  private expandFunctionReferences(referencedNames: string[]): string[] {
    const expandedNames = new Set(referencedNames);
    for (const name of expandedNames)
      for (const storedFunction of this.functionsByName.get(name) ?? [])
        for (const nestedName of storedFunction.mentions ?? []) expandedNames.add(nestedName);
    return [...expandedNames];
  }

  private getHiddenColumnNames({ columns }: IntrospectedTable): string[] {
    return columns.filter((column) => this.hiddenObjects.has(column)).map(({ name }) => name.toLowerCase());
  }
}

/** Throws if a pattern has no match, because a typo in `hide` would expose a secret. */
function resolvePatterns(patterns: string[], tables: IntrospectedTable[], configPath: string[]): Set<SchemaObject> {
  if (patterns.length === 0) return new Set();
  const candidates = tables.flatMap((table): (readonly [string, SchemaObject])[] => {
    const tableNames = table.schema === undefined ? [table.name] : [table.name, `${table.schema}.${table.name}`];
    const prefixes = ["", ...tableNames.map((name) => `${name}.`)];
    const columns = table.columns.flatMap((column) =>
      prefixes.map((prefix) => [prefix + column.name, column] as const),
    );
    return [...tableNames.map((name) => [name, table] as const), ...columns];
  });
  const matchedObjects = patterns.flatMap((pattern, index) => {
    const matches = candidates.filter(([name]) => matchesWildcardPattern(name, pattern));
    if (matches.length > 0) return matches.map(([, schemaObject]) => schemaObject);
    const suggestion = formatSuggestion(pattern, new Map(candidates).keys());
    throw new ConfigError([...configPath, index], `Pattern "${pattern}" matches no table or column.${suggestion}`);
  });
  return new Set(matchedObjects);
}
