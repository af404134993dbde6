import { deduplicate, getOwnProperty, mapValues, omitIfEmpty, omitUndefined } from "../json/values.js";
import type { ListShape, PlannedSource } from "../model/plan.js";
import type { Definitions, Schema } from "../model/schema.js";
import type { Step, Tool } from "../model/tool.js";
import type { listArgumentUsages } from "../plan/argument-usages.js";
import { listArgumentPaths } from "../plan/steps.js";
import { getObjectSchema, getPrimaryVariant, getSchemaVariants } from "../schema/variants.js";
import { hashTexts } from "./entries.js";
import type { ArgumentSnapshot, FlattenedUnion, ToolSnapshot } from "./types.js";

export type SourceOperation = PlannedSource["operations"][string];

export function buildArguments(
  { inputSchema, controls = {} }: Tool,
  usagesByName: Map<string, ReturnType<typeof listArgumentUsages>>,
): ToolSnapshot["arguments"] {
  const buildArgument = (name: string): ArgumentSnapshot => {
    const usages = usagesByName.get(name) ?? [];
    const isControl = Object.values(controls).includes(name);
    const exactSchema = isControl ? undefined : usages.find(({ schema }) => schema)?.schema;
    const isSometimesRequired = usages.some(({ isRequired }) => isRequired);
    return {
      required: inputSchema.required?.includes(name) ? "always" : isSometimesRequired ? "sometimes" : undefined,
      schema: normalizeSchema(exactSchema ?? getOwnProperty(inputSchema.properties, name) ?? {}),
      locations: omitIfEmpty(deduplicate(usages.flatMap(({ sentIn }) => sentIn ?? [])).sort()),
      descriptionHash: exactSchema && hashTexts(collectDescriptions(exactSchema, "").map(String)),
    };
  };
  const names = deduplicate([...Object.keys(inputSchema.properties), ...usagesByName.keys()]);
  return Object.fromEntries(names.map((name) => [name, buildArgument(name)]));
}

/** A paging argument is accepted but not visible, because the tool's schema lists `limit` and `cursor` instead. */
export function isArgumentVisible(snapshot: ToolSnapshot, name: string): boolean {
  const { inputSchema, abridged = [] } = snapshot.tool;
  const isAbridged = Object.hasOwn(snapshot.arguments, name) && abridged.includes(name);
  return isAbridged || Object.hasOwn(inputSchema.properties, name);
}

export function getResultSchema({ output = {}, envelope, list }: SourceOperation, definitions: Definitions): Schema {
  const payload = getSchemaAtPath(output, envelope?.data ?? [], definitions);
  return normalizeSchema(normalizeListSchema(payload, list, definitions));
}

function getSchemaAtPath(root: Schema, path: string[], definitions: Definitions): Schema {
  return path.reduce((node, key) => getOwnProperty(getObjectSchema(node, definitions)?.properties, key) ?? {}, root);
}

/** Moves the list to `items`, where tool results return it regardless of the upstream field name. */
function normalizeListSchema(payload: Schema, list: ListShape | undefined, definitions: Definitions): Schema {
  const [key, ...nestedKeys] = list?.items ?? [];
  if (!list || nestedKeys.length > 0) return payload;
  if (key === undefined)
    return getPrimaryVariant(payload, definitions).type === "array"
      ? { type: "object", properties: { items: payload } }
      : payload;
  const { [key]: items = payload, ...otherProperties } = getObjectSchema(payload, definitions)?.properties ?? {};
  return { type: "object", properties: { ...otherProperties, items } };
}

export function findFlattenedUnions(step: Step, { operations, definitions }: PlannedSource): FlattenedUnion[] {
  const { operation, input } = step;
  const argumentPaths = listArgumentPaths({ fields: input });
  const argumentsByParent = Map.groupBy(argumentPaths, ([, path]) => JSON.stringify(path.slice(0, -1)));
  return [...argumentsByParent].flatMap(([parent, members]) => {
    const path = JSON.parse(parent) as string[];
    const schema = getSchemaAtPath(getOwnProperty(operations, operation)?.input ?? {}, path, definitions);
    if (getSchemaVariants(schema, definitions).filter(({ type }) => type === "object").length < 2) return [];
    const argumentNames = Object.fromEntries(members.map(([name, fieldPath]) => [fieldPath.at(-1), name]));
    return [{ operation, path, schema: normalizeSchema(schema), argumentNames }];
  });
}

export function collectDescriptions(schema: Schema, path: string): [path: string, text: string][] {
  const nestedDescriptions = [
    ...(schema.items ? collectDescriptions(schema.items, `${path}[]`) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, field]) => collectDescriptions(field, `${path}.${key}`)),
  ];
  return schema.description === undefined ? nestedDescriptions : [[path, schema.description], ...nestedDescriptions];
}

/** Removes `description`, `examples` and `not`, and sorts `enum` and `required`, so equivalent schemas are equal. */
export function normalizeSchema(schema: Schema): Schema {
  const { description: _description, examples: _examples, not: _not, ...keywords } = schema;
  const { properties, anyOf, items, additionalProperties } = schema;
  return omitUndefined({
    ...keywords,
    enum: schema.enum?.toSorted(),
    required: schema.required?.toSorted(),
    properties: properties && mapValues(properties, normalizeSchema),
    anyOf: anyOf?.map(normalizeSchema),
    items: items && normalizeSchema(items),
    additionalProperties:
      typeof additionalProperties === "object" ? normalizeSchema(additionalProperties) : additionalProperties,
  });
}
