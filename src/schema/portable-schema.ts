import { deduplicate, omitUndefined } from "../json/values.js";
import { formatTruncatedList } from "../language/words.js";
import type { InputUsage } from "../model/http.js";
import type { Definitions, Schema, SchemaType } from "../model/schema.js";
import { inferDisplayType, inferItemType } from "./untyped-schema.js";
import { describeVariantField } from "./variant-fields.js";
import {
  createUnionSchema,
  getObjectSchema,
  getSchemaVariants,
  isReadOnlySchema,
  listWritableFields,
  type SchemaVariant,
} from "./variants.js";

/** Limits on the size of a portable schema. */
export interface SchemaDetailLevel {
  /** The number of object levels whose properties are included. */
  depth: number;
  maxEnumValues: number;
  /** Truncates or omits the description `text` of a value at nesting depth `level`. */
  formatDescription(text: string, level: number): string | undefined;
}

/** The position of a subschema within the root schema. */
interface ConversionContext {
  /** The number of enclosing objects. */
  level: number;
  /** The `$ref` of each enclosing definition. */
  ancestorRefs: readonly string[];
  /** The name of the nearest property. */
  name?: string;
  /** The type inferred from context, used if the schema declares none. */
  likelyType?: SchemaType;
  isInArray?: boolean;
}

const ANY_VALUE_HINT = "Any JSON value.";
/** Matches the text rather than a flag, because descriptions from the source state constraints in the same words. */
const CONSTRAINT_TEXT_PATTERN = /\b(One of|Needs) /;
/** Mutually referencing schemas grow exponentially when inlined, so the node count is capped. */
const MAX_SCHEMA_NODES = 400;
const TYPE_PREFERENCE_ORDER: SchemaType[] = ["array", "object", "string", "number", "integer", "boolean"];
const FORMAT_HINTS: Record<string, string> = {
  date: "YYYY-MM-DD.",
  "date-time": "RFC 3339 time.",
  "local-date-time": "YYYY-MM-DD HH:MM:SS.",
  byte: "Base64.",
};

const FILE_FIELDS = ["text", "base64", "path", "filename", "media_type"];
const FILE_PROPERTIES = Object.fromEntries(FILE_FIELDS.map((name): [string, Schema] => [name, { type: "string" }]));

/**
 * Converts `root` to a schema that every MCP client accepts: one type per value, no references or unions, and only
 * string enums. The result may be narrower than `root`. Constraints without a portable keyword go into `description`.
 */
export function createPortableSchema(
  root: Schema,
  definitions: Definitions,
  { depth, maxEnumValues, formatDescription }: SchemaDetailLevel,
  usage: InputUsage = {},
): Schema {
  let remainingNodeCount = MAX_SCHEMA_NODES;
  const hasDescription = (level: number): boolean => Boolean(formatDescription("Any.", level));

  function convertSchema(schema: Schema, context: ConversionContext): Schema {
    remainingNodeCount--;
    const { level, ancestorRefs, name, isInArray } = context;
    const allVariants = getSchemaVariants(schema, definitions);
    const variants = allVariants.filter((variant) => variant.type !== "null");
    const type =
      TYPE_PREFERENCE_ORDER.find((candidate) => variants.some((variant) => variant.type === candidate)) ??
      (usage.isJson ? inferDisplayType(variants[0] ?? {}, name, context.likelyType) : "string");
    const typedVariants = variants.filter((variant) => variant.type === type);
    const variant = typedVariants[0] ?? variants[0] ?? {};
    const sourceDescription = schema.description ?? variant.description;
    const text = sourceDescription === undefined ? undefined : formatDescription(sourceDescription, level);
    if (variant.format === "binary") {
      const description = joinSentences(text, "A file: give one of text, base64 or path.");
      return { type: "object", properties: FILE_PROPERTIES, description };
    }
    const enumValues = typedVariants.every((branch) => branch.enum)
      ? deduplicate(typedVariants.flatMap((branch) => branch.enum ?? [])).filter((value) => value !== null)
      : [];
    const isEnum =
      type === "string" && !usage.isLenient && enumValues.length <= maxEnumValues && !enumValues.includes("");
    const isRecursive = variant.$ref !== undefined && ancestorRefs.includes(variant.$ref);
    const nestedRefs = variant.$ref === undefined ? ancestorRefs : [...ancestorRefs, variant.$ref];
    const hints = hasDescription(level)
      ? listHints(variant, variants, isEnum ? [] : enumValues, text ?? "", maxEnumValues)
      : [];
    const isClearable =
      usage.isUpdate && !isInArray && variants.length < allVariants.length && !/\bnull\b/i.test(text ?? "");
    if (isClearable && (level === 0 || hasDescription(level))) hints.push("null clears it.");
    const portableNode: Schema = omitUndefined({
      type,
      description: joinSentences(text, ...hints),
      enum: isEnum && enumValues.length > 0 ? enumValues.map(String) : undefined,
      minimum: usage.isLenient ? undefined : getSignificantBound(typedVariants, "minimum"),
      maximum: usage.isLenient ? undefined : getSignificantBound(typedVariants, "maximum"),
    });
    if (type === "array") {
      const items = createUnionSchema(typedVariants.map((branch) => branch.items ?? {}));
      const likelyType = usage.isJson ? inferItemType(variants) : undefined;
      const { description = "", ...itemSchema }: Schema = isRecursive
        ? { type: "object" }
        : convertSchema(items, { level, ancestorRefs: nestedRefs, name, likelyType, isInArray: true });
      const hasConstraint =
        CONSTRAINT_TEXT_PATTERN.test(description) || (usage.isJson && description.includes(ANY_VALUE_HINT));
      portableNode.items =
        description && (!portableNode.description || hasConstraint) ? { ...itemSchema, description } : itemSchema;
    }
    if (type !== "object" || isRecursive) return portableNode;
    return addProperties(portableNode, schema, { ...context, ancestorRefs: nestedRefs });
  }

  function addProperties(node: Schema, schema: Schema, { level, ancestorRefs, isInArray }: ConversionContext): Schema {
    const objectSchema = getObjectSchema(schema, definitions);
    const enforcedFields = usage.isLenient || (usage.isPartial && !isInArray) ? [] : (objectSchema?.required ?? []);
    if (level >= depth || remainingNodeCount <= 0) {
      // The required fields are listed in the description, because a call without them always fails.
      const properties = objectSchema?.properties ?? {};
      const names = enforcedFields.filter((name) => !isReadOnlySchema(properties[name] ?? {}, definitions));
      if (names.length === 0 || !hasDescription(0)) return node;
      return appendHint(node, `Needs ${names.slice(0, 6).sort().join(", ")}.`);
    }
    const fields = listWritableFields(schema, definitions);
    if (fields.length === 0) return node;
    const entries = fields.map(([name, field]) => {
      const fieldSchema = convertSchema(field, { level: level + 1, ancestorRefs, name, isInArray });
      const hint = hasDescription(level + 1) && describeVariantField(schema, name, definitions);
      return [name, hint ? appendHint(fieldSchema, hint) : fieldSchema];
    });
    node.properties = Object.fromEntries(entries);
    const required = enforcedFields.filter((name) => fields.some(([field]) => field === name));
    return required.length > 0 ? { ...node, required } : node;
  }

  return convertSchema(root, { level: 0, ancestorRefs: [], name: usage.name });
}

function listHints(
  variant: SchemaVariant,
  variants: SchemaVariant[],
  enumValues: unknown[],
  text: string,
  maxEnumValues: number,
): string[] {
  const hints: string[] = [];
  if (enumValues.length > 0) {
    const literals = enumValues
      .toSorted((a, b) => String(a).localeCompare(String(b), "en", { numeric: true }))
      .map((value) => JSON.stringify(value));
    const maxCount = literals.length > maxEnumValues ? Math.min(maxEnumValues, 6) : maxEnumValues;
    hints.push(`One of ${formatTruncatedList(literals, maxCount)}.`);
  }
  const formatHint = variant.format && FORMAT_HINTS[variant.format];
  if (typeof formatHint === "string" && !/yyyy|8601|3339|base ?64/i.test(text)) hints.push(formatHint);
  const otherTypes = deduplicate(variants.map(({ type }) => type)).filter((type) => type !== variant.type);
  if (variant.type === undefined || otherTypes.includes(undefined)) hints.push(ANY_VALUE_HINT);
  else if (otherTypes.some((type) => type !== "integer")) hints.push(`Or ${otherTypes.join(" or ")}.`);
  const defaultJson = JSON.stringify(variant.default);
  if (defaultJson && !/^(null|""|false|\[\])$/.test(defaultJson) && defaultJson.length < 40 && !/default/i.test(text)) {
    hints.push(`Default ${typeof variant.default === "string" ? variant.default : defaultJson}.`);
  }
  return hints;
}

/** Omits bounds that only restate the range of a 32-bit or 64-bit integer. */
function getSignificantBound(variants: SchemaVariant[], keyword: "minimum" | "maximum"): number | undefined {
  const [variant] = variants;
  const bound = variants.length === 1 && /integer|number/.test(variant?.type ?? "") ? variant?.[keyword] : undefined;
  return bound !== undefined && Math.abs(bound) < 2 ** 31 - 1 ? bound : undefined;
}

function appendHint(schema: Schema, hint: string): Schema {
  return { ...schema, description: joinSentences(schema.description, hint) };
}

function joinSentences(...sentences: (string | undefined)[]): string | undefined {
  return sentences.filter(Boolean).join(" ") || undefined;
}
