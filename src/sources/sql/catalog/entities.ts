import { AUDIT_TIMESTAMP_PATTERN, LINE_ITEM_TABLE_PATTERN } from "../../../language/column-names.js";
import { getNounKey, pluralizePhrase } from "../../../language/nouns.js";
import { splitWords } from "../../../language/words.js";
import {
  type Column,
  type ForeignKey,
  findColumnByName,
  isDateColumn,
  type ReverseForeignKey,
} from "../../../runtime/backends/sql/index.js";
import { formatObjectId, type IntrospectedTable } from "../schema.js";
import { getColumnStem, stripColumnPrefix } from "./column-names.js";
import type { TableNaming } from "./table-naming.js";

/** A table with its relations to other tables. */
export interface Entity extends TableNaming {
  id: string;
  table: IntrospectedTable;
  /** `noun` and `pluralNoun` as text. */
  label: string;
  pluralLabel: string;
  /** True if the table only implements a many-to-many relation. */
  isJoinTable: boolean;
  parents: { name: string; key: ForeignKey; entity: Entity }[];
  children: { name: string; key: ForeignKey; entity: Entity; isLineItems: boolean }[];
  /** Many-to-many relations. In the join table, `sourceKey` references this entity and `targetKey` the peer. */
  peers: { name: string; joinEntity: Entity; sourceKey: ForeignKey; targetKey: ForeignKey; entity: Entity }[];
}

export function buildEntities(tables: IntrospectedTable[], namings: Map<string, TableNaming>): Entity[] {
  const referencedTableIds = new Set(tables.flatMap(({ foreignKeys }) => foreignKeys.map(({ table }) => table)));
  const entities = new Map<string, Entity>();
  for (const table of tables) {
    const id = formatObjectId(table);
    const naming = namings.get(id) as TableNaming;
    const labels = { label: naming.noun.join(" "), pluralLabel: naming.pluralNoun.join(" ") };
    const isJoinTable = !referencedTableIds.has(id) && hasJoinTableStructure(table);
    entities.set(id, { ...naming, ...labels, id, table, isJoinTable, parents: [], children: [], peers: [] });
  }
  const getReferencedEntity = ({ table }: ForeignKey): Entity => entities.get(table) as Entity;

  for (const entity of entities.values()) {
    const { foreignKeys } = entity.table;
    for (const key of foreignKeys) {
      const parent = getReferencedEntity(key);
      const targetKey = foreignKeys.find((otherKey) => otherKey !== key);
      if (entity.isJoinTable && targetKey) {
        const peer = getReferencedEntity(targetKey);
        const name =
          peer === parent
            ? pluralizePhrase(getRelationRole(targetKey, entity, parent)).join("_")
            : getRelativePluralName(peer, parent);
        parent.peers.push({ name, joinEntity: entity, sourceKey: key, targetKey, entity: peer });
      } else {
        const role = getRelationRole(key, entity, parent);
        const name = getChildRelationName(entity, key, parent, role);
        entity.parents.push({ name: role.join("_"), key, entity: parent });
        parent.children.push({ name, key, entity, isLineItems: isLineItemRelation(entity, key, parent) });
      }
    }
  }
  for (const entity of entities.values()) disambiguateRelationNames(entity);
  return [...entities.values()];
}

export function reverseForeignKey({ id }: Entity, { columns, references }: ForeignKey): ReverseForeignKey {
  return { table: id, columns, references };
}

/** A join table has exactly two foreign keys, and otherwise only a surrogate key and audit timestamps. */
function hasJoinTableStructure(table: IntrospectedTable): boolean {
  const { columns, key: primaryKey, uniqueKeys, foreignKeys, isView } = table;
  const foreignKeyColumns = foreignKeys.flatMap((foreignKey) => foreignKey.columns);
  const isExtension = foreignKeys.some((foreignKey) => String(foreignKey.columns) === String(primaryKey));
  if (isView || foreignKeys.length !== 2 || isExtension) return false;
  const otherColumns = columns.filter(({ name }) => !foreignKeyColumns.includes(name) && String(primaryKey) !== name);
  const isAuditTimestamp = (column: Column): boolean =>
    isDateColumn(column) && AUDIT_TIMESTAMP_PATTERN.test(splitWords(column.name).join(""));
  // If a pair can repeat, a timestamp makes each row an event, not an association.
  const isPairUnique = [primaryKey, ...uniqueKeys].some(
    (names) => names.length > 1 && names.every((name) => foreignKeyColumns.includes(name)),
  );
  return otherColumns.length === 0 || (isPairUnique && otherColumns.every(isAuditTimestamp));
}

/** Line items, such as the lines of an order, are inserted in the same transaction as their parent. */
function isLineItemRelation({ noun, table }: Entity, foreignKey: ForeignKey, parent: Entity): boolean {
  if (parent.table === table || table.lacksTransactions || parent.table.lacksTransactions) return false;
  const hasParentPrefix = hasEntityPrefix(noun, parent);
  const suffixWords = noun.slice(hasParentPrefix ? parent.noun.length : 0);
  const isRequiredCascade =
    foreignKey.cascades && foreignKey.columns.every((name) => !findColumnByName(table, name)?.isNullable);
  const isLineItemName = suffixWords.length > 0 && suffixWords.every((word) => LINE_ITEM_TABLE_PATTERN.test(word));
  return isLineItemName && (hasParentPrefix || Boolean(isRequiredCascade));
}

function hasEntityPrefix(noun: string[], parent: Entity): boolean {
  return getNounKey(noun.slice(0, parent.noun.length)) === getNounKey(parent.noun);
}

function getRelationRole({ columns }: ForeignKey, { table }: Entity, parent: Entity): string[] {
  const stem = columns.length === 1 ? getColumnStem(columns[0] as string) : [];
  return stem.length > 0 ? stripColumnPrefix(stem, table) : parent.noun;
}

/** Names a one-to-many relation. `role` is appended if the child's plural noun alone is ambiguous. */
function getChildRelationName(child: Entity, foreignKey: ForeignKey, parent: Entity, role: string[]): string {
  if (parent === child && role.join() === "parent") return "children";
  const isOnlyKey = child.table.foreignKeys.filter(({ table }) => table === foreignKey.table).length === 1;
  const isUnambiguous = parent !== child && (isOnlyKey || getNounKey(role) === getNounKey(parent.noun));
  const pluralName = getRelativePluralName(child, parent);
  return isUnambiguous ? pluralName : `${pluralName}_by_${role.join("_")}`;
}

/** Strips the noun of `parent` from the plural: "order lines" becomes "lines" relative to "order". */
function getRelativePluralName({ noun, pluralNoun }: Entity, parent: Entity): string {
  const hasParentPrefix = noun.length > parent.noun.length && hasEntityPrefix(noun, parent);
  return pluralNoun.slice(hasParentPrefix ? parent.noun.length : 0).join("_");
}

/** Appends the table and key columns to each relation name that collides with an earlier name. */
function disambiguateRelationNames({ parents, children, peers }: Entity): void {
  for (const collidingRelations of Map.groupBy([...parents, ...children, ...peers], ({ name }) => name).values()) {
    for (const relation of collidingRelations.slice(1)) {
      const qualifiers =
        "joinEntity" in relation
          ? [relation.joinEntity.id, ...relation.targetKey.columns]
          : [relation.entity.id, ...relation.key.columns];
      relation.name += `_by_${splitWords(qualifiers.join(" ")).join("_")}`;
    }
  }
}
