import { deduplicate, isEmpty, mapValues, omitIfEmpty, omitUndefined } from "../../../json/values.js";
import { addIndefiniteArticle, formatEnumeration } from "../../../language/nouns.js";
import type { Input, Operation } from "../../../model/catalog.js";
import type { ObjectSchema, Schema } from "../../../model/schema.js";
import {
  type Column,
  findColumnByName,
  type ReverseForeignKey,
  shouldGenerateUuid,
  type WriteAction,
} from "../../../runtime/backends/sql/index.js";
import type { Dialect } from "../dialect.js";
import { isRequiredColumn } from "./column-roles.js";
import { buildColumnInputSchema } from "./column-schemas.js";
import { type Entity, reverseForeignKey } from "./entities.js";
import { getReferenceTarget } from "./filters.js";
import { createKeyInputs, createTableOperation, type OperationContext } from "./operation.js";

/** A request body field that contains rows of a related table. */
interface NestedRowsField {
  name: string;
  itemSchema: Schema;
  referrers: ReverseForeignKey;
  /** The ID of the table that the field requires access to. */
  dependencyId: string;
}

const MAX_NESTED_ROWS = 100;

export function createWriteOperations(entity: Entity, context: OperationContext): Operation[] {
  const { isView, key } = entity.table;
  if (isView) return [];
  const insertOperations = canInsert(entity, context) ? [createInsertOperation(entity, context)] : [];
  if (key.length === 0 || key.includes("body")) return insertOperations;
  return [...insertOperations, ...createUpdateOperations(entity, context), createDeleteOperation(entity, context)];
}

function canInsert({ table }: Entity, { visibility }: OperationContext): boolean {
  return visibility.findHiddenRequiredColumn(table) === undefined;
}

function buildColumnSchemas(columns: Column[], dialect: Dialect, isInsert: boolean): ObjectSchema["properties"] {
  return Object.fromEntries(columns.map((column) => [column.name, buildColumnInputSchema(column, dialect, isInsert)]));
}

/** `inheritedColumns` are filled from the parent row, so the schema omits them. */
function buildInsertSchema(
  { table }: Entity,
  { dialect }: OperationContext,
  inheritedColumns: string[] = [],
): ObjectSchema {
  const isSurrogateKey = ({ name, isSerial }: Column): boolean | undefined =>
    isSerial && String(table.key) === name && table.foreignKeys.every(({ columns }) => !columns.includes(name));
  const columns = table.columns.filter(
    (column) => !column.isGenerated && !inheritedColumns.includes(column.name) && !isSurrogateKey(column),
  );
  // If the INSERT cannot return a default key, the caller must supply the key so that the row can be read back.
  const isUnreturnableKey = ({ name, isSerial }: Column): boolean =>
    dialect.canReturnOnlySerialKeys === true && table.key.includes(name) && !isSerial;
  const requiredColumns = columns.filter(
    (column) => (isRequiredColumn(column) || isUnreturnableKey(column)) && !shouldGenerateUuid(column, table),
  );
  return omitUndefined({
    type: "object",
    properties: buildColumnSchemas(columns, dialect, true),
    required: omitIfEmpty(requiredColumns.map(({ name }) => name)),
    additionalProperties: false,
  });
}

/** Returns a field for each writable many-to-many relation. */
function createPeerFields({ peers, table }: Entity, prefix: string, context: OperationContext): NestedRowsField[] {
  return peers.flatMap(({ name, joinEntity, sourceKey, targetKey, entity }) => {
    if (!canInsert(joinEntity, context) || joinEntity.table.lacksTransactions || table.lacksTransactions) return [];
    const rowSchema = buildInsertSchema(joinEntity, context, sourceKey.columns);
    const peerKeyColumns = targetKey.columns.filter((column) => !sourceKey.columns.includes(column));
    const required = deduplicate([...peerKeyColumns, ...(prefix === "remove_" ? [] : (rowSchema.required ?? []))]);
    const properties = Object.fromEntries(
      Object.entries(rowSchema.properties).filter(([column]) => required.includes(column)),
    );
    const itemSchema: Schema = { type: "object", additionalProperties: false, properties, required };
    const referrers = reverseForeignKey(joinEntity, sourceKey);
    return { name: prefix + name, itemSchema, referrers, dependencyId: entity.id };
  });
}

/** Builds the body input and the binding of a write. A nested field with the name of a column is omitted. */
function buildWriteDefinition(
  entity: Entity,
  action: WriteAction["action"],
  rowSchema: ObjectSchema,
  addFields: NestedRowsField[],
  removeFields: NestedRowsField[] = [],
) {
  const indexFields = (fields: NestedRowsField[]): Record<string, NestedRowsField> =>
    Object.fromEntries(
      fields.flatMap((field) => (findColumnByName(entity.table, field.name) ? [] : [[field.name, field]])),
    );
  const [addedFields, removedFields] = [indexFields(addFields), indexFields(removeFields)];
  const fields = { ...addedFields, ...removedFields };
  const fieldSchemas = mapValues(
    fields,
    ({ itemSchema }): Schema => ({ type: "array", items: itemSchema, maxItems: MAX_NESTED_ROWS }),
  );
  const schema = { ...rowSchema, properties: { ...rowSchema.properties, ...fieldSchemas } };
  const referenceHints = entity.parents.flatMap(({ key, entity: parent }) =>
    key.columns.map((name) => [name, { refersTo: getReferenceTarget(key, parent) }]),
  );
  const fieldHints = mapValues(fields, ({ name, dependencyId, referrers }) => ({
    requiredResources: [dependencyId],
    displayLabels: [`${Object.hasOwn(removedFields, name) ? "DELETE" : "INSERT"} ${referrers.table}`],
  }));
  const input: Input = { key: "body", name: "body", role: "payload", required: action === "insert", schema };
  const getReferrers = ({ referrers }: NestedRowsField): ReverseForeignKey => referrers;
  const [added, removed] = [mapValues(addedFields, getReferrers), mapValues(removedFields, getReferrers)];
  return {
    inputs: isEmpty(schema.properties) ? [] : [input],
    inputHints: { ...Object.fromEntries(referenceHints), ...fieldHints },
    binding: { action, table: entity.id, added, removed },
  };
}

function createInsertOperation(entity: Entity, context: OperationContext): Operation {
  const { table, children, label } = entity;
  const lineItemFields = children.flatMap(({ name, key, entity: child, isLineItems }) => {
    if (!isLineItems || !canInsert(child, context)) return [];
    const { properties, required, ...rowSchema } = buildInsertSchema(child, context, key.columns);
    const itemSchema = omitUndefined({ ...rowSchema, properties, required });
    return { name, itemSchema, referrers: reverseForeignKey(child, key), dependencyId: child.id };
  });
  const hasKey = table.key.length > 0;
  // Nested rows need the parent's primary key.
  const fields = hasKey ? [...lineItemFields, ...createPeerFields(entity, "", context)] : [];
  const definition = buildWriteDefinition(entity, "insert", buildInsertSchema(entity, context), fields);
  return createTableOperation("create", entity, context, {
    ...definition,
    rankBonus: lineItemFields.length > 0 ? 0 : -1.5,
    does: `Add ${addIndefiniteArticle(label)}${isEmpty(definition.binding.added) ? "" : " and the rows that are listed with it, all or nothing"}.`,
    avoid: [
      { text: `to change an existing ${label}`, instead: "update" },
      { text: "again after a timeout without checking: it may add a second row" },
    ],
    returns: hasKey ? `Returns the new row with its ${formatEnumeration(table.key)}.` : "Returns only a confirmation.",
  });
}

function createUpdateOperations(entity: Entity, context: OperationContext): Operation[] {
  const { id, table, label, pluralLabel } = entity;
  // Updating a referenced column would cascade to the referencing rows.
  const immutableColumns = [...table.key, ...context.visibility.listDependents(id).flatMap((key) => key.references)];
  const columns = table.columns.filter(({ name, isGenerated }) => !isGenerated && !immutableColumns.includes(name));
  const definition = buildWriteDefinition(
    entity,
    "update",
    { type: "object", properties: buildColumnSchemas(columns, context.dialect, false), additionalProperties: false },
    createPeerFields(entity, "add_", context),
    createPeerFields(entity, "remove_", context),
  );
  if (definition.inputs.length === 0) return [];
  const operation = createTableOperation("update", entity, context, {
    ...definition,
    inputs: [...createKeyInputs(entity), ...definition.inputs],
    rankBonus: -1,
    does: `Change the given fields of one ${label}${columns.some(({ isNullable }) => isNullable) ? "; null empties a field" : ""}.`,
    avoid: [{ text: `to add a new ${label}`, instead: "create" }, { text: `for several ${pluralLabel} at once` }],
    returns: "Returns the changed row.",
  });
  return [operation];
}

function createDeleteOperation(entity: Entity, context: OperationContext): Operation {
  const { id, label } = entity;
  const dependents = context.visibility.listDependents(id);
  return createTableOperation("delete", entity, context, {
    inputs: createKeyInputs(entity),
    output: { type: "object", properties: { deleted: { $ref: id } } },
    binding: { action: "delete", table: id, dependents },
    does: `Delete one ${label} for good${dependents.length > 0 ? ", unless other rows refer to it" : ""}.`,
    avoid: [
      { text: `just to change ${addIndefiniteArticle(label)}`, instead: "update" },
      { text: "on a guess: the row does not come back" },
    ],
    returns: "Returns the deleted row.",
  });
}
