import { ConfigError } from "../../../errors/input-error.js";
import { getOwnProperty } from "../../../json/values.js";
import { getNounKey, isPlural, splitNormalizedWords } from "../../../language/nouns.js";
import { type Column, type ForeignKey, findColumnByName } from "../../../runtime/backends/sql/index.js";
import { formatSuggestion } from "../../../text/suggestion.js";
import type { DatabaseConfig } from "../config.js";
import { formatObjectId, type IntrospectedTable } from "../schema.js";
import { getColumnStem, hasIdSuffix, stripColumnPrefix } from "./column-names.js";
import type { TableNaming } from "./table-naming.js";

/** Adds the foreign keys configured in `links`, and infers others from column names where `shouldInferKeys` is true. */
export function addUndeclaredForeignKeys(
  tables: IntrospectedTable[],
  namings: Map<string, TableNaming>,
  shouldInferKeys: (table: IntrospectedTable) => boolean,
  { links = {} }: DatabaseConfig,
  configPath: string[],
): IntrospectedTable[] {
  const getNaming = (table: IntrospectedTable): TableNaming => namings.get(formatObjectId(table)) as TableNaming;
  const targetTables = tables.filter(({ key }) => key.length === 1);
  const tablesByNoun = Map.groupBy(targetTables, (table) => getNounKey(getNaming(table).noun));
  const tablesByFullName = Map.groupBy(targetTables, ({ name }) => getNounKey(splitNormalizedWords(name)));
  const tablesByJoinedNoun = Map.groupBy(targetTables, (table) => getNounKey([getNaming(table).noun.join("")]));
  const createForeignKeys = (target: IntrospectedTable, { name }: Column, origin: ForeignKey["origin"]) => [
    { columns: [name], table: formatObjectId(target), references: target.key, origin },
  ];

  /** Requires an ID suffix or an indexed integer column, a unique target table, and a primary key of the same kind. */
  function inferForeignKeys(table: IntrospectedTable, column: Column): ForeignKey[] {
    const stem = getColumnStem(column.name);
    const isIndexed = [table.key, ...table.uniqueKeys, ...table.indexes].some((names) => names[0] === column.name);
    const isReference = hasIdSuffix(column) || (column.kind === "integer" && isIndexed && !isPlural(stem.at(-1)));
    if (stem.length === 0 || !isReference || column.isArray || String(table.key) === column.name) return [];
    const target =
      resolveTargetTable(table, column, stem) ?? resolveTargetTable(table, column, stripColumnPrefix(stem, table));
    const keyColumn = target && findColumnByName(target, target.key[0] as string);
    return target && keyColumn?.kind === column.kind ? createForeignKeys(target, column, "inferred") : [];
  }

  function resolveTargetTable(table: IntrospectedTable, column: Column, stem: string[]): IntrospectedTable | undefined {
    const { noun } = getNaming(table);
    // Prefer the qualified name: in `articles`, `category_id` references `article_categories` before `categories`.
    const lookupKeys = [hasIdSuffix(column) ? [...noun, ...stem] : stem, stem].map(getNounKey);
    const matchesByKey = lookupKeys.map((key) => {
      const matchedTables = tablesByNoun.get(key) ?? tablesByFullName.get(key) ?? tablesByJoinedNoun.get(key) ?? [];
      return matchedTables.filter((otherTable) => otherTable !== table);
    });
    // In `build_run_jobs`, `task_id` may reference `build_tasks` or `tasks`, unless `build_tasks` also has `task_id`.
    const isAmbiguous = noun
      .slice(1)
      .flatMap((_, index) => tablesByNoun.get(getNounKey([...noun.slice(0, index + 1), ...stem])) ?? [])
      .some((otherTable) => otherTable !== table && !findColumnByName(otherTable, column.name));
    if (isAmbiguous && matchesByKey[0]?.length === 0) return undefined;
    if (stem.join() === "parent") return targetTables.includes(table) ? table : undefined;
    const candidates = matchesByKey.find((matchedTables) => matchedTables.length > 0) ?? [];
    const preferredCandidates =
      candidates.length > 1 ? candidates.filter(({ schema }) => schema === table.schema) : candidates;
    return preferredCandidates.length === 1 ? preferredCandidates[0] : undefined;
  }

  function resolveConfiguredForeignKeys(columnId: string, column: Column): ForeignKey[] {
    const targetId = getOwnProperty(links, columnId);
    const target = targetTables.find((table) => formatObjectId(table) === targetId);
    if (target || !targetId) return target ? createForeignKeys(target, column, "stated") : [];
    throw new ConfigError(
      [...configPath, columnId],
      `Invalid link target ${targetId}: expected a table with a single-column primary key.${formatSuggestion(targetId, targetTables.map(formatObjectId))}`,
    );
  }

  const unusedLinks = new Set(Object.keys(links));
  const linkedTables = tables.map((table) => {
    const addedKeys = table.columns.flatMap((column) => {
      const columnId = `${formatObjectId(table)}.${column.name}`;
      if (unusedLinks.delete(columnId)) return resolveConfiguredForeignKeys(columnId, column);
      return shouldInferKeys(table) ? inferForeignKeys(table, column) : [];
    });
    return { ...table, foreignKeys: [...table.foreignKeys, ...addedKeys] };
  });
  for (const id of unusedLinks) {
    const columnIds = tables.flatMap((table) => table.columns.map(({ name }) => `${formatObjectId(table)}.${name}`));
    throw new ConfigError([...configPath, id], `Unknown column ${id}.${formatSuggestion(id, columnIds)}`);
  }
  return linkedTables;
}
