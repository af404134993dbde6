import { memoizeByObject } from "../cache/memoize.js";
import { deduplicate, getOwnProperty, omitUndefined } from "../json/values.js";
import type { Definitions, ObjectSchema, Schema, SchemaType } from "../model/schema.js";

/** One branch of a resolved schema. It has no unions, and `$ref` only records the originating definition. */
export interface SchemaVariant extends Schema {
  type?: SchemaType;
}

/** Equal to the maximum number of branches in one schema. */
const MAX_VARIANTS = 5000;
/** Nested unions grow exponentially, so above this many variants each definition is expanded only once. */
const MAX_VARIANTS_WITH_REPEATS = 200;

/** Large specs query the same schema thousands of times. Callers must not mutate the schema or the result. */
export function memoizeBySchema<T>(compute: (schema: Schema, definitions: Definitions) => T): typeof compute {
  const bindDefinitions = memoizeByObject((definitions: Definitions) =>
    memoizeByObject((schema: Schema) => compute(schema, definitions)),
  );
  return (schema, definitions) => bindDefinitions(definitions)(schema);
}

const getCachedVariants = memoizeBySchema(expandVariants);
const getCachedObjectSchema = memoizeBySchema(mergeObjectVariants);

export function getSchemaVariants(schema: Schema, definitions: Definitions): readonly SchemaVariant[] {
  return isSingleVariant(schema) ? [schema] : getCachedVariants(schema, definitions);
}

function isSingleVariant(schema: Schema): schema is SchemaVariant {
  return schema.$ref === undefined && !schema.anyOf && !Array.isArray(schema.type);
}

function expandVariants(schema: Schema, definitions: Definitions): SchemaVariant[] {
  const variants: SchemaVariant[] = [];
  const visitedRefs = new Set<string>();
  const visitSchema = (subschema: Schema, outerSchema: Schema): void => {
    const { $ref } = subschema;
    if (variants.length >= MAX_VARIANTS) return;
    if ($ref !== undefined) {
      if (variants.length >= MAX_VARIANTS_WITH_REPEATS && visitedRefs.has($ref)) return;
      visitedRefs.add($ref);
    }
    const { anyOf, ...mergedSchema } = mergeSchemas(outerSchema, subschema);
    if ($ref !== undefined) visitSchema(getOwnProperty(definitions, $ref) ?? {}, mergedSchema);
    else if (anyOf) for (const branch of anyOf) visitSchema(branch, mergedSchema);
    else for (const type of [mergedSchema.type].flat()) variants.push({ ...mergedSchema, type });
  };
  visitSchema(schema, {});
  return variants;
}

/** Keywords of `outerSchema` take precedence, except for `type` and `$ref`. */
function mergeSchemas(outerSchema: Schema, innerSchema: Schema): Schema {
  const mergedSchema: Schema = { ...innerSchema, ...outerSchema };
  if (innerSchema.type) mergedSchema.type = innerSchema.type;
  if (innerSchema.$ref) mergedSchema.$ref = innerSchema.$ref;
  if (outerSchema.properties && innerSchema.properties)
    mergedSchema.properties = { ...outerSchema.properties, ...innerSchema.properties };
  if (outerSchema.required && innerSchema.required)
    mergedSchema.required = deduplicate([...outerSchema.required, ...innerSchema.required]);
  return mergedSchema;
}

/** Merges the object variants of `schema`: the union of `properties` and the intersection of `required`. */
export function getObjectSchema(schema: Schema | undefined, definitions: Definitions): ObjectSchema | undefined {
  if (!schema || (isSingleVariant(schema) && schema.type !== "object")) return undefined;
  return getCachedObjectSchema(schema, definitions);
}

export function getSchemaProperties(schema: Schema | undefined, definitions: Definitions): Record<string, Schema> {
  return getObjectSchema(schema, definitions)?.properties ?? {};
}

export function isReadOnlySchema(schema: Schema, definitions: Definitions): boolean {
  return schema.readOnly ?? (schema.$ref !== undefined && definitions[schema.$ref]?.readOnly === true);
}

export function listWritableFields(schema: Schema | undefined, definitions: Definitions): [string, Schema][] {
  const fields = Object.entries(getSchemaProperties(schema, definitions));
  return fields.filter(([, field]) => !isReadOnlySchema(field, definitions));
}

function mergeObjectVariants(schema: Schema, definitions: Definitions): ObjectSchema | undefined {
  const variants = getSchemaVariants(schema, definitions).filter((variant) => variant.type === "object");
  const [firstVariant] = variants;
  if (!firstVariant) return undefined;
  if (variants.length === 1) return { ...firstVariant, type: "object", properties: firstVariant.properties ?? {} };
  const schemasByName = new Map<string, Set<Schema>>();
  for (const [name, property] of variants.flatMap((variant) => Object.entries(variant.properties ?? {}))) {
    schemasByName.set(name, (schemasByName.get(name) ?? new Set()).add(property));
  }
  const properties = [...schemasByName].map(([name, schemas]) => [name, createUnionSchema([...schemas])]);
  return omitUndefined({
    type: "object",
    description: schema.description,
    properties: Object.fromEntries(properties),
    required: firstVariant.required?.filter((name) => variants.every((variant) => variant.required?.includes(name))),
    additionalProperties: variants.find((variant) => variant.additionalProperties)?.additionalProperties,
  });
}

export function createUnionSchema(schemas: Schema[]): Schema {
  return schemas.length === 1 && schemas[0] ? schemas[0] : { anyOf: schemas };
}

/** Returns the first non-null variant of `schema`, or an empty schema. */
export function getPrimaryVariant(schema: Schema | undefined, definitions: Definitions): SchemaVariant {
  return (schema && getSchemaVariants(schema, definitions).find((variant) => variant.type !== "null")) ?? {};
}
