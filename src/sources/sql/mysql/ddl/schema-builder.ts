import { deduplicate, omitUndefined } from "../../../../json/values.js";
import type { Column, QualifiedName } from "../../../../runtime/backends/sql/index.js";
import { formatObjectId, type IntrospectedTable, type StoredFunction } from "../../schema.js";
import { listReferencedNames, tokenizeSqlWithGroups } from "../../script/tokens.js";
import { MYSQL_SYNTAX } from "../syntax.js";
import { convertToViewColumn, detectJsonColumns } from "../types.js";
import type { TableRenames } from "./alter.js";
import { applyColumnAliases, parseQueryColumns } from "./select.js";
import { isSameName, type TableConstraint, type TableDefinition } from "./table.js";
import { SqlParseError } from "./token-cursor.js";

/** Accumulates the tables, views and functions that a script's statements define. */
export class SchemaBuilder {
  /** Set by USE. */
  currentDatabase?: string;
  readonly functions = new Map<string, StoredFunction>();
  private readonly tables = new Map<string, TableDefinition>();
  /** Maps a lowercase table name to the lookup keys of the tables that may reference it. */
  private readonly referrerKeysByName = new Map<string, Set<string>>();

  qualifyName({ schema = this.currentDatabase, name }: QualifiedName): QualifiedName {
    return { schema, name };
  }

  getLookupKey(name: QualifiedName): string {
    return JSON.stringify(this.qualifyName(name)).toLowerCase();
  }

  /** A script without USE may still qualify table names, so the lookup falls back to the unqualified name. */
  findTable(name: QualifiedName): TableDefinition | undefined {
    return (
      this.tables.get(this.getLookupKey(name)) ??
      (this.currentDatabase === undefined ? this.tables.get(this.getLookupKey({ name: name.name })) : undefined)
    );
  }

  getTable(name: QualifiedName): TableDefinition {
    const table = this.findTable(name);
    if (!table) throw new SqlParseError(`Unknown table ${formatObjectId(name)}`);
    return table;
  }

  setTable(table: TableDefinition): void {
    const key = this.getLookupKey(table);
    for (const { parent } of table.constraints) {
      if (!parent) continue;
      parent.schema ??= table.schema;
      this.getReferrerKeys(parent).add(key);
    }
    this.tables.set(key, table);
  }

  dropTable(name: QualifiedName): void {
    this.tables.delete(this.getLookupKey(this.findTable(name) ?? name));
  }

  dropDatabase(schema: string): void {
    for (const table of this.tables.values()) if (table.schema === schema) this.dropTable(table);
  }

  /** Also updates the foreign keys that reference the renamed table or columns. */
  applyRenames(table: TableDefinition, { table: newTableName, columns: columnRenames }: TableRenames): void {
    if (!newTableName && columnRenames.length === 0) return;
    const name = this.qualifyName(newTableName ?? table);
    const referrerKeys = [...this.getReferrerKeys(table)];
    for (const key of referrerKeys) this.getReferrerKeys(name).add(key);
    const inboundForeignKeys = referrerKeys
      .flatMap((key) => this.tables.get(key)?.constraints ?? [])
      .filter(({ parent }) => parent && this.findTable(parent) === table);
    for (const foreignKey of inboundForeignKeys) {
      foreignKey.parent = { ...name };
      foreignKey.references = foreignKey.references?.map(
        (column) => columnRenames.find(([oldName]) => isSameName(oldName, column))?.[1] ?? column,
      );
    }
    for (const constraint of table.constraints)
      if (constraint.name.startsWith(`${table.name}_ibfk_`))
        constraint.name = name.name + constraint.name.slice(table.name.length);
    this.dropTable(table);
    this.setTable(Object.assign(table, name));
  }

  inferQueryColumns(query: string, isStrict = false): Column[] {
    const resolveRelation = (name: QualifiedName): Column[] => this.getTable(name).columns;
    return parseQueryColumns(tokenizeSqlWithGroups(query, MYSQL_SYNTAX), { resolveRelation, isStrict, sources: [] });
  }

  inferViewColumns({ query, names: columnNames }: NonNullable<TableDefinition["view"]>): Column[] {
    return applyColumnAliases(this.inferQueryColumns(query), columnNames).map(convertToViewColumn);
  }

  /** If the script defines only one database, names are left unqualified, because the connection URL selects it. */
  buildSchema(): { tables: IntrospectedTable[]; functions: StoredFunction[] } {
    const definitions = [...this.tables.values()];
    const isSingleDatabase = deduplicate(definitions.map(({ schema }) => schema)).length <= 1;
    const normalizeName = ({ schema, name }: QualifiedName): QualifiedName =>
      omitUndefined({ schema: isSingleDatabase ? undefined : schema, name });
    return {
      tables: definitions.map((definition) => convertToTable(definition, normalizeName)),
      functions: [...this.functions.values()].map((storedFunction) =>
        omitUndefined({ ...storedFunction, schema: normalizeName(storedFunction).schema }),
      ),
    };
  }

  /** Later statements may alter the base tables of a view, and mysqldump first emits placeholder views. */
  refreshViews(): void {
    const views = [...this.tables.values()].filter(({ view }) => view);
    const { currentDatabase } = this;
    for (const definition of [...views, ...views]) {
      this.currentDatabase = definition.schema;
      try {
        const currentColumns = this.inferViewColumns(definition.view as NonNullable<TableDefinition["view"]>);
        definition.columns = definition.columns.map(
          (column) => currentColumns.find(({ name }) => name === column.name) ?? column,
        );
      } catch (error) {
        // The view references a dropped table, so the server would reject every query on it.
        if (!(error instanceof SqlParseError)) throw error;
        this.dropTable(definition);
      }
    }
    this.currentDatabase = currentDatabase;
  }

  private getReferrerKeys({ name }: QualifiedName): Set<string> {
    return this.referrerKeysByName.getOrInsert(name.toLowerCase(), new Set());
  }
}

function convertToTable(
  definition: TableDefinition,
  normalizeName: (name: QualifiedName) => QualifiedName,
): IntrospectedTable {
  const { columns, constraints, comment, lacksTransactions, view } = definition;
  const filterConstraints = (constraintKind: TableConstraint["kind"]): TableConstraint[] =>
    constraints.filter(({ kind }) => kind === constraintKind);
  // Non-transactional engines parse foreign keys but ignore them.
  const foreignKeys = (lacksTransactions ? [] : filterConstraints("foreign")).map((constraint) => {
    const { columns, parent = definition, references = [], cascades } = constraint;
    return omitUndefined({
      columns,
      table: formatObjectId(normalizeName(parent)),
      references,
      cascades: cascades || undefined,
    });
  });
  const table = omitUndefined({
    ...normalizeName(definition),
    isView: view && true,
    comment,
    columns,
    key: filterConstraints("primary")[0]?.columns ?? [],
    uniqueKeys: filterConstraints("unique").map((constraint) => constraint.columns),
    indexes: filterConstraints("index").map((constraint) => constraint.columns),
    foreignKeys,
    checks: filterConstraints("check").map(({ text = "" }) => text),
    mentions: view && listReferencedNames(view.query, MYSQL_SYNTAX),
    lacksTransactions,
  });
  return detectJsonColumns(table);
}
