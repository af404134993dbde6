import { deduplicate, getOwnProperty, omitUndefined, type Scalar } from "../../json/values.js";
import { formatTruncatedList } from "../../language/words.js";
import type { Schema } from "../../model/schema.js";
import type { TaggedUnion, Variant } from "./discriminators.js";
import { coerceScalar } from "./schema-keywords.js";
import { type MergeContext, mergeSchemas } from "./schema-merge.js";

const MAX_DESCRIBED_VALUES = 12;

/** Builds a union in which each variant constrains the discriminator property to the values that select it. */
export function buildTaggedUnion(
  union: TaggedUnion,
  sharedSchema: Schema,
  readVariant: (variant: Variant) => Schema,
  context: MergeContext,
): Schema {
  const { propertyName, hasMapping, hasDefault } = union;
  const getTagSchema = (schema: Schema): Schema | undefined => {
    const tagSchema = getOwnProperty(context.expandReference(schema).properties, propertyName);
    return tagSchema && context.expandReference(tagSchema);
  };
  const sharedTagSchema = getTagSchema(sharedSchema);
  const variants = union.variants.map((variant) => {
    const schema = readVariant(variant);
    const tagSchema = getTagSchema(schema) ?? sharedTagSchema;
    const { type, anyOf } = context.expandReference(schema);
    // A variant that is itself a union defines its own discriminator values.
    const isTaggable =
      (type === undefined || [type].flat().includes("object")) && !(anyOf && variant.mappedValues.length === 0);
    const values = isTaggable ? listTagValues(variant, tagSchema) : [];
    return { schema, tag: tagSchema, values, isEnforced: hasMapping && !variant.isDefault };
  });
  // The parent's enum may contain values that map to no subtype.
  const selectedValues = new Set(variants.flatMap(({ values }) => values));
  const hasUnconstrainedVariant = variants.some(({ values, isEnforced }) => !isEnforced || values.length === 0);
  const unselectedValues =
    union.isInherited || hasUnconstrainedVariant
      ? []
      : (sharedTagSchema?.enum?.filter((value) => !selectedValues.has(value)) ?? []);
  if (unselectedValues.length > 0)
    variants.push({ schema: {}, tag: sharedTagSchema, values: unselectedValues, isEnforced: true });

  const valueHint = describeValues([...selectedValues], hasDefault);
  const branches = variants.map(({ schema, tag: tagSchema, values, isEnforced }) => {
    if (values.length === 0 && isEnforced) return schema;
    const isOpen = !isEnforced && !tagSchema?.enum;
    const constraint: Schema = omitUndefined({
      type: tagSchema ? undefined : "string",
      enum: isEnforced ? values : undefined,
      examples: values.length > 0 ? values : undefined,
      description:
        isOpen || hasDefault ? `${valueHint} ${tagSchema?.description ?? ""}`.trim() || undefined : undefined,
    });
    if (values.length === 0 && !hasDefault) return schema;
    const requiredNames = !tagSchema && !hasDefault && isEnforced && variants.length > 1 ? [propertyName] : undefined;
    const property = tagSchema ? mergeSchemas(tagSchema, constraint, context) : constraint;
    return mergeSchemas(
      schema,
      omitUndefined({ type: "object", properties: { [propertyName]: property }, required: requiredNames }),
      context,
    );
  });
  const [firstBranch] = branches;
  if (firstBranch && branches.length === 1) return mergeSchemas(sharedSchema, firstBranch, context);
  return mergeSchemas(sharedSchema, { anyOf: branches, discriminator: propertyName }, context);
}

function listTagValues({ mappedValues, implicitValue, isDefault }: Variant, tagSchema: Schema | undefined): Scalar[] {
  const types = [tagSchema?.type ?? []].flat();
  const coercedValues = mappedValues.map((value) => coerceScalar(value, types));
  const declaredValues = tagSchema?.enum;
  if (coercedValues.length > 0)
    return declaredValues?.length === 1 ? deduplicate([...coercedValues, ...declaredValues]) : coercedValues;
  if (implicitValue === undefined || isDefault) return declaredValues ?? [];
  const matchingValues = declaredValues?.filter((value) => String(value).toLowerCase() === implicitValue.toLowerCase());
  return matchingValues?.length ? matchingValues : (declaredValues ?? [implicitValue]);
}

function describeValues(values: Scalar[], hasDefault: boolean): string {
  if (values.length === 0) return "";
  return `One of ${formatTruncatedList(values, MAX_DESCRIBED_VALUES)}${hasDefault ? ", another value, or none" : ""}.`;
}
