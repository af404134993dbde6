import { LIMITS } from "../../errors/limits.js";
import { deduplicate, getOwnProperty, mapValues } from "../../json/values.js";
import type { Definitions, Schema, SchemaType } from "../../model/schema.js";
import { getObjectSchema } from "../../schema/variants.js";

const ANNOTATION_KEYWORDS = new Set(["description", "default", "examples", "readOnly", "writeOnly", "deprecated"]);

export function hasOnlyAnnotations(schema: Schema): boolean {
  return Object.keys(schema).every((keyword) => ANNOTATION_KEYWORDS.has(keyword));
}

export interface MergeContext {
  definitions: Definitions;
  /** Replaces the `$ref` of `schema` with its definition, keeping the sibling keywords. */
  expandReference(schema: Schema): Schema;
}

/** Returns one schema for `allOf: [baseSchema, overrideSchema]`. On a conflict, `overrideSchema` takes precedence. */
export function mergeSchemas(baseSchema: Schema, overrideSchema: Schema, context: MergeContext): Schema {
  const isSameReference = baseSchema.$ref && baseSchema.$ref === overrideSchema.$ref;
  if (isSameReference || hasOnlyAnnotations(baseSchema) || hasOnlyAnnotations(overrideSchema))
    return { ...baseSchema, ...overrideSchema };
  const base = context.expandReference(baseSchema);
  const override = context.expandReference(overrideSchema);
  const mergedSchema: Schema = { ...base, ...override };
  if (base.type && override.type) mergedSchema.type = intersectTypes([base.type].flat(), [override.type].flat());
  if (base.required && override.required) mergedSchema.required = deduplicate([...base.required, ...override.required]);
  if (base.items && override.items) mergedSchema.items = mergeMembers(base.items, override.items, context);
  if (base.properties && override.properties) {
    const mergedProperties = mapValues(override.properties, (property, name) => {
      const baseProperty = getOwnProperty(base.properties, name);
      return baseProperty ? mergeMembers(baseProperty, property, context) : property;
    });
    mergedSchema.properties = { ...base.properties, ...mergedProperties };
  }
  if (base.anyOf && override.anyOf) {
    // Two unions cannot be merged into one `anyOf`, so the base union's fields become optional properties.
    const fields = getObjectSchema({ anyOf: base.anyOf.map(context.expandReference) }, context.definitions)?.properties;
    if (fields) mergedSchema.properties = { ...fields, ...mergedSchema.properties };
  }
  // `additionalProperties: false` in one subschema would unintentionally forbid the fields of the other.
  if (mergedSchema.additionalProperties === false && mergedSchema.anyOf) delete mergedSchema.additionalProperties;
  return mergedSchema;
}

/** Two references are not merged, since recursive definitions would cause infinite recursion. */
function mergeMembers(baseSchema: Schema, overrideSchema: Schema, context: MergeContext): Schema {
  return baseSchema.$ref && overrideSchema.$ref ? overrideSchema : mergeSchemas(baseSchema, overrideSchema, context);
}

function intersectTypes(baseTypes: SchemaType[], overrideTypes: SchemaType[]): Schema["type"] {
  const commonTypes = overrideTypes.filter((type) => baseTypes.includes(type) || type === "null");
  const types = commonTypes.some((type) => type !== "null") ? commonTypes : overrideTypes;
  return types.length === 1 ? types[0] : types;
}

export function makeNullable(schema: Schema): Schema {
  if (schema.$ref) {
    const { $ref, ...annotations } = schema;
    return { ...annotations, anyOf: [{ $ref }, { type: "null" }] };
  }
  const nullableSchema = { ...schema };
  if (schema.type) nullableSchema.type = [...new Set([schema.type, "null" as const].flat())];
  if (schema.enum && !schema.enum.includes(null)) nullableSchema.enum = [...schema.enum, null];
  if (schema.anyOf) nullableSchema.anyOf = [...schema.anyOf, { type: "null" }];
  return nullableSchema;
}

/** Removes the `anyOf` branches through which a definition references itself, since they would cause infinite loops. */
export function breakUnionCycles(
  definitions: Record<string, Schema>,
  createChainLimitError: (name: string) => Error,
): void {
  const chainLengths = new Map<string, number>();
  const getChainLength = ({ $ref, anyOf = [] }: Schema): number =>
    $ref === undefined ? Math.max(0, ...anyOf.map(getChainLength)) : 1 + (chainLengths.get($ref) ?? 0);
  const visitStates = new Map<string, "open" | "done">();
  const pruneCycles = (schema: Schema): Schema | undefined => {
    if (schema.$ref !== undefined) return visitDefinition(schema.$ref) ? schema : undefined;
    if (!schema.anyOf) return schema;
    const { anyOf, ...otherKeywords } = schema;
    const acyclicBranches = anyOf.flatMap((branch) => pruneCycles(branch) ?? []);
    return acyclicBranches.some((branch) => branch.type !== "null")
      ? { ...schema, anyOf: acyclicBranches }
      : otherKeywords;
  };
  const visitDefinition = (name: string): boolean => {
    if (visitStates.has(name)) return visitStates.get(name) === "done";
    visitStates.set(name, "open");
    // The definitions in the `open` state form the current reference chain.
    if (visitStates.size - chainLengths.size > LIMITS.referenceChain) throw createChainLimitError(name);
    const prunedSchema = pruneCycles(definitions[name] ?? {}) ?? {};
    definitions[name] = prunedSchema;
    chainLengths.set(name, getChainLength(prunedSchema));
    if (getChainLength(prunedSchema) > LIMITS.referenceChain) throw createChainLimitError(name);
    visitStates.set(name, "done");
    return true;
  };
  for (const name of Object.keys(definitions)) visitDefinition(name);
}
