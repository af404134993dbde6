import { ToolError } from "../../errors.js";
import { type Fragment, joinFragments, quoteQualifiedName, sql } from "./fragment.js";
import { containsNestedCte, containsQualifiedName, prependCtes, removeSchema } from "./query-text.js";
import type { Column } from "./schema.js";
import type { QueryScope, TableClient } from "./table-client.js";
import { assertNoTransformedSecret, ValueMasks } from "./value-masks.js";

/** Returns the masks of the `tables` in which a column selected by `getColumns` contains a hidden value. */
export async function findMasks(
  tables: TableClient[],
  getColumns: (table: TableClient, candidates: Column[]) => Column[] | Promise<Column[]>,
): Promise<ValueMasks[]> {
  const tableMasks: ValueMasks[] = [];
  for (const table of tables) {
    await assertNoTransformedSecret(table);
    const { candidateColumns } = new ValueMasks(table, table.definition.columns);
    tableMasks.push(await ValueMasks.scan(table, await getColumns(table, candidateColumns)));
  }
  return tableMasks.filter(({ maskedColumns }) => maskedColumns.length > 0);
}

/**
 * Shadows each masked table with a common table expression of the same name, so that every reference, including
 * `*` and whole-row references, resolves to masked values. Schema-qualified names would bypass it, and are rewritten or
 * rejected.
 */
export async function shadowTables(query: Fragment, tableMasks: ValueMasks[], scope: QueryScope): Promise<Fragment> {
  if (tableMasks.length === 0) return query;
  const { quoteIdentifier, currentSchemaSql, canReferenceOuterCtes } = scope.driver;
  const defaultSchema = String((await scope.runStatement([`SELECT ${currentSchemaSql}`])).rows[0]?.[0]);
  const definitions = tableMasks.map(({ table }) => table.definition);
  const removeSchemas = (segment: string): string =>
    definitions.reduce((text, { schema = defaultSchema, name }) => removeSchema(text, schema, name), segment);
  const unqualifiedQuery = query.map((segment) => (typeof segment === "string" ? removeSchemas(segment) : segment));
  const text = unqualifiedQuery.filter((segment) => typeof segment === "string").join(" ");
  const tableNames = Object.values(scope.tables).map(({ name }) => name.toLowerCase());
  const ctes = tableMasks.map((masks) => {
    const { table, maskedColumns } = masks;
    const { name, schema = defaultSchema, columns } = table.definition;
    const cause = `${table.id} contains hidden values, so`;
    if (tableNames.filter((tableName) => tableName === name.toLowerCase()).length > 1)
      throw new ToolError(`${cause} only its own tools can read ${maskedColumns.map(({ name }) => name).join(", ")}.`);
    if (containsQualifiedName(text, name))
      throw new ToolError(`${cause} reference it as ${quoteIdentifier(name)}, without a schema or other qualifier.`);
    if (!canReferenceOuterCtes && containsNestedCte(text))
      throw new ToolError(`${cause} WITH is allowed only at the start of the query.`);
    const selectExpressions = columns.map(
      (column) =>
        sql`${masks.getOperand(column, "display") ?? table.formatReference(column)} AS ${quoteIdentifier(column.name)}`,
    );
    return sql`${quoteIdentifier(name)} AS (SELECT ${joinFragments(selectExpressions, ", ")} FROM ${quoteQualifiedName({ schema, name }, quoteIdentifier)})`;
  });
  return prependCtes(joinFragments(ctes, ", "), unqualifiedQuery);
}

export function listMaskNotes(tableMasks: ValueMasks[]): string[] {
  return tableMasks.flatMap(({ table, maskedColumns, notes }) => {
    const names = maskedColumns.map(({ name }) => `${table.id}.${name}`).join(", ");
    return [
      `Secrets in ${names} are hidden: the query read them as [redacted], NULL or a missing JSON member.`,
      ...notes,
    ];
  });
}
