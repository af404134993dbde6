import { isObject } from "../../json/values.js";
import type { SpecNode } from "./node.js";

/** Returns the example values of a Schema, Parameter or Media Type Object. */
export function listExamples(node: SpecNode): unknown[] {
  if (!isObject(node.value)) return [];
  const { example, examples, "x-example": extensionExample } = node.value;
  const namedExamples = isObject(examples) ? node.get("examples").getMembers() : [];
  const values = namedExamples.map((entry) => {
    const target = entry.tryResolve();
    return target?.get("dataValue").value ?? target?.get("value").value;
  });
  return [example, extensionExample, ...(Array.isArray(examples) ? examples : values)].filter(
    (value) => value !== undefined,
  );
}

/** Returns the first example array as JSON, truncated to one item. It indicates the item type if `items` is untyped. */
export function findArrayExample(node: SpecNode): string | undefined {
  const [item] = (listExamples(node).find((value) => Array.isArray(value) && value.length > 0) as unknown[]) ?? [];
  if (item === undefined) return undefined;
  return JSON.stringify([typeof item === "object" ? {} : item]);
}
