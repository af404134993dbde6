import { canHoldText } from "../../../runtime/backends/sql/index.js";
import { formatObjectId, type IntrospectedTable } from "../schema.js";
import { TRANSFORM_MARKER_PREFIX } from "../script/tokens.js";

/** Maps each view to the base table text columns that it may truncate or encode, directly or through other views. */
export function findTransformedColumns(tables: IntrospectedTable[]): Map<IntrospectedTable, Record<string, string[]>> {
  const tablesByName = Map.groupBy(tables, ({ name }) => name.toLowerCase());
  const columnsByView = new Map<IntrospectedTable, Record<string, string[]>>();
  for (const view of tables.filter(({ isView }) => isView)) {
    const referencedNames = new Set(view.mentions);
    const sourceTables = new Set<IntrospectedTable>();
    for (const name of referencedNames) {
      for (const sourceTable of tablesByName.get(name) ?? []) {
        if (sourceTable !== view) sourceTables.add(sourceTable);
        for (const nestedName of sourceTable.mentions ?? []) referencedNames.add(nestedName);
      }
    }
    // A nested view may have aliased the column.
    const canTransformAnyColumn =
      referencedNames.has(`${TRANSFORM_MARKER_PREFIX}*`) ||
      ([...sourceTables].some(({ isView }) => isView) &&
        [...referencedNames].some((name) => name.startsWith(TRANSFORM_MARKER_PREFIX)));
    const entries = [...sourceTables].flatMap((sourceTable) => {
      const isTransformed = (name: string): boolean =>
        referencedNames.has(TRANSFORM_MARKER_PREFIX + name) ||
        (canTransformAnyColumn && (referencedNames.has(name) || referencedNames.has("*")));
      const columnNames = sourceTable.columns
        .filter((column) => canHoldText(column) && isTransformed(column.name.toLowerCase()))
        .map(({ name }) => name);
      return sourceTable.isView || columnNames.length === 0 ? [] : [[formatObjectId(sourceTable), columnNames]];
    });
    if (entries.length > 0) columnsByView.set(view, Object.fromEntries(entries));
  }
  return columnsByView;
}
