import { ConfigError, InputError } from "../../../errors/input-error.js";
import { LIMITS } from "../../../errors/limits.js";
import { omitUndefined } from "../../../json/values.js";
import type { Catalog } from "../../../model/catalog.js";
import type { Diagnostic } from "../../../model/diagnostic.js";
import type { Column, SqlConnection, Table } from "../../../runtime/backends/sql/index.js";
import type { DatabaseConfig } from "../config.js";
import { getDialect } from "../registry.js";
import { type DatabaseSchema, formatObjectId, type IntrospectedTable } from "../schema.js";
import { findDeletionMarker, markByteStringColumns } from "./column-roles.js";
import { buildRowSchema } from "./column-schemas.js";
import { createDescribeOperation, createQueryOperation } from "./database-operations.js";
import { buildEntities, type Entity } from "./entities.js";
import { addUndeclaredForeignKeys } from "./links.js";
import { createNamedQueryOperation } from "./named-queries.js";
import { formatTableOperationId, type OperationContext } from "./operation.js";
import { createReadOperations } from "./read-operations.js";
import { createFunctionOperation, resolveStoredFunction } from "./stored-functions.js";
import { buildTableNamings } from "./table-naming.js";
import { findTransformedColumns } from "./view-transforms.js";
import { SchemaVisibility } from "./visibility.js";
import { createWriteOperations } from "./write-operations.js";

interface CatalogSource {
  name: string;
  /** Path of the source's entry in mcpgen.yaml. */
  path: string[];
  connection: SqlConnection;
}

/** Converts a database schema to operations. No operation references a hidden table or column. */
export function buildDatabaseCatalog(
  storedSchema: DatabaseSchema,
  config: DatabaseConfig,
  { name, path: configPath, connection }: CatalogSource,
): Catalog {
  const schema = { ...storedSchema, tables: storedSchema.tables.map(markByteStringColumns) };
  const location = { file: schema.source.name };
  const visibility = new SchemaVisibility(schema, config, configPath);
  const context = { dialect: getDialect(schema), location, visibility };
  const hiddenObjects = visibility.listHiddenObjects();
  const namings = buildTableNamings(schema.tables);
  const visibleTables = visibility.getVisibleTables();
  const transformedColumnsByView = findTransformedColumns(visibleTables);
  const annotatedTables = visibleTables.map((table) => {
    const isShown = visibility.isExplicitlyShown(visibility.getUnfilteredTable(table));
    const transformedColumns = isShown ? undefined : transformedColumnsByView.get(table);
    return omitUndefined({ ...table, deletionMarker: findDeletionMarker(table), transformedColumns });
  });
  if (annotatedTables.length > LIMITS.tables) {
    throw new InputError(
      "limit_exceeded",
      `${location.file}: table and view count ${annotatedTables.length} exceeds the limit of ${LIMITS.tables}. Reduce it with schemas or hide in mcpgen.yaml.`,
    );
  }
  const shouldInferKeys = (table: IntrospectedTable): boolean =>
    !table.isView && visibility.getUnfilteredTable(table).foreignKeys.length === 0;
  const tables = addUndeclaredForeignKeys(annotatedTables, namings, shouldInferKeys, config, [...configPath, "links"]);
  const entities = buildEntities(tables, namings);
  const resourceEntities = entities.filter(({ isJoinTable }) => !isJoinTable);

  const functions = (config.functions ?? []).map((functionId, index) =>
    resolveStoredFunction(functionId, schema, [...configPath, "functions", index]),
  );
  const hiddenColumns = new Set(hiddenObjects.flatMap(({ columns = [] }) => columns));
  const queries = Object.entries(config.queries ?? {});
  const operations = [
    createDescribeOperation(context),
    createQueryOperation(context),
    ...queries.map(([key, query]) =>
      createNamedQueryOperation(key, query, schema.results, context, [...configPath, "queries", key]),
    ),
    ...functions.map((storedFunction) => createFunctionOperation(storedFunction, hiddenColumns, context)),
    ...resourceEntities.flatMap((entity) => [
      ...createReadOperations(entity, context),
      ...createWriteOperations(entity, context),
    ]),
  ];
  const toolNames = operations.map(({ hints }) => [hints?.verb, ...(hints?.object ?? [])].join("_"));
  for (const [key] of queries) {
    if (toolNames.indexOf(key) !== toolNames.lastIndexOf(key))
      throw new ConfigError([...configPath, "queries", key], `Duplicate tool name ${key}. Rename the query.`);
  }
  return {
    name,
    title: `${name} database`,
    operations,
    definitions: Object.fromEntries(resourceEntities.map(({ id, table }) => [id, buildRowSchema(table)])),
    connection,
    metadata: {
      tables: Object.fromEntries(entities.map(({ id, table }) => [id, convertToRuntimeTable(table, visibility)])),
      hidden: hiddenObjects,
      functions: functions.map(({ schema, name, parameters }) =>
        omitUndefined({ schema, name, signature: parameters.map(({ type }) => type).join(", ") }),
      ),
    },
    diagnostics: [...schema.diagnostics, ...listDiagnostics(entities, context)],
  };
}

/** Reports hidden views, skipped inserts and inferred foreign keys. */
function* listDiagnostics(entities: Entity[], { visibility, location }: OperationContext): Generator<Diagnostic> {
  for (const [view, hiddenId] of visibility.hiddenViewDependencies) {
    const id = formatObjectId(view);
    const remedy = `If it does not, add ${id} to show in mcpgen.yaml.`;
    yield { location, cause: `The view may expose hidden data: ${hiddenId}.`, remedy, skipped: `SELECT ${id}` };
  }
  for (const entity of entities.filter(({ isJoinTable, table }) => !isJoinTable && !table.isView)) {
    const columnName = visibility.findHiddenRequiredColumn(entity.table);
    const cause = `Required column ${entity.id}.${columnName} is hidden.`;
    if (columnName !== undefined) yield { location, cause, skipped: formatTableOperationId("create", entity) };
  }
  for (const { id, table } of entities) {
    const inferredKeys = table.foreignKeys.filter(({ origin }) => origin === "inferred");
    const links = inferredKeys.map((key) => `${id}.${key.columns} -> ${key.table}`).join(", ");
    const remedy = "Confirm or reject each one under links in mcpgen.yaml.";
    if (links) yield { location, cause: `Foreign keys inferred from column names: ${links}.`, remedy };
  }
}

function convertToRuntimeTable(introspectedTable: IntrospectedTable, visibility: SchemaVisibility): Table {
  const { mentions: _, partitions: __, lacksTransactions: ___, columns, ...table } = introspectedTable;
  const convertColumn = (column: Column): Column =>
    omitUndefined({ ...column, mentions: undefined, isShown: visibility.isExplicitlyShown(column) || undefined });
  return { ...table, columns: columns.map(convertColumn) };
}
