import { getOwnProperty, mapValues, omitUndefined } from "../json/values.js";
import type { Definitions, Schema } from "../model/schema.js";

export function getSubschemas({ properties = {}, anyOf = [], items, additionalProperties }: Schema): Schema[] {
  const children = [...Object.values(properties), ...anyOf, items, additionalProperties];
  return children.filter((child) => typeof child === "object");
}

/** Returns a copy of `schema` with `convert` applied to each result of `getSubschemas`. */
export function mapSubschemas(schema: Schema, convert: (subschema: Schema) => Schema): Schema {
  const { properties, anyOf, items, additionalProperties } = schema;
  return omitUndefined({
    ...schema,
    properties: properties && mapValues(properties, convert),
    anyOf: anyOf?.map(convert),
    items: items && convert(items),
    additionalProperties:
      typeof additionalProperties === "object" ? convert(additionalProperties) : additionalProperties,
  });
}

/** Returns the definitions that `roots` reference transitively, in order of first use. */
export function collectReachableDefinitions(roots: readonly Schema[], definitions: Definitions): Definitions {
  const targetsByRef = new Map<string, Schema>();
  const queue = [...roots];
  for (const schema of queue) {
    const { $ref } = schema;
    const target = $ref !== undefined && !targetsByRef.has($ref) && getOwnProperty(definitions, $ref);
    if (target) {
      targetsByRef.set($ref, target);
      queue.push(target);
    }
    for (const child of getSubschemas(schema)) queue.push(child);
  }
  return Object.fromEntries(targetsByRef);
}
