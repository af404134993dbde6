import type { Action } from "./action.js";
import { getRouteKey } from "./route.js";

/**
 * Sets `isDuplicate` on operations that have the same documentation, inputs and response as another, and either the
 * same route key or the same operationId plus a number. The shortest route is the original; ties go to the highest id.
 */
export function markDuplicates(actions: Action[]): void {
  const documentedActions = actions.filter(
    ({ operation }) => (operation.summary ?? operation.description) && !operation.deprecated,
  );
  const actionsBySignature = Map.groupBy(documentedActions, ({ operation }) => {
    const { form, summary, description, inputs, output } = operation;
    const inputNames = inputs.map(({ name }) => name);
    return JSON.stringify([form, summary, description, inputNames, output.kind, output.schema?.$ref]);
  });
  for (const group of actionsBySignature.values()) {
    const visitedKeys = new Set<string>();
    group.sort(({ operation: a }, { operation: b }) => a.route.length - b.route.length || (a.id < b.id ? 1 : -1));
    for (const action of group) {
      const { operation, segments, command } = action;
      const label = operation.label?.replace(/_?\d+$/, "");
      const keys = [`/${getRouteKey(segments)} ${command?.verb} ${command?.trailingWords}`, ...(label ? [label] : [])];
      if (keys.some((key) => visitedKeys.has(key))) action.isDuplicate = true;
      for (const key of keys) visitedKeys.add(key);
    }
  }
}
