import { deduplicate, getOwnProperty, isEmpty } from "../json/values.js";
import type { Definitions, Schema } from "../model/schema.js";
import { getPrimaryVariant, getSchemaVariants } from "./variants.js";

const MAX_LISTED_VALUES = 4;

/** Returns a sentence that lists the variants of the discriminated `union` that have `field`, unless all of them do. */
export function describeVariantField(union: Schema, field: string, definitions: Definitions): string | undefined {
  const variants = getSchemaVariants(union, definitions).filter(({ type }) => type === "object");
  const tagName = variants[0]?.discriminator;
  if (tagName === undefined || field === tagName) return undefined;
  const declaringVariants = variants.filter(({ properties }) => getOwnProperty(properties, field));
  const valueLists = declaringVariants.map(({ properties }) => {
    const tagSchema = getPrimaryVariant(getOwnProperty(properties, tagName), definitions);
    return tagSchema.enum ?? tagSchema.examples ?? [];
  });
  const values = deduplicate(valueLists.flat());
  if (declaringVariants.length === variants.length) return undefined;
  if (values.length > MAX_LISTED_VALUES || valueLists.some(isEmpty)) return undefined;
  const isRequired = declaringVariants.every(({ required }) => required?.includes(field));
  return `${isRequired ? "Required" : "Only"} with ${tagName} ${values.join(" or ")}.`;
}
