import { getOwnProperty, omitUndefined } from "../../json/values.js";
import type { SourceContents } from "../../model/plan.js";
import type { ObjectSchema } from "../../model/schema.js";
import type { Tool } from "../../model/tool.js";
import { getInputUsage } from "../../plan/input-usage.js";
import { listArgumentPaths } from "../../plan/steps.js";
import { createPortableSchema, type SchemaDetailLevel } from "../../schema/portable-schema.js";
import { findSchemaAtPath } from "../arguments/validate.js";

const BASE_ENUM_VALUES = 20;
const ENUM_VALUES_PER_DEPTH = 40;
/** Pairs of schema depth and description depth, from most to least detailed. */
const DETAIL_LEVELS: SchemaDetailLevel[] = (
  [
    [6, 6],
    [3, 3],
    [3, 1],
    [2, 0],
    [1, 0],
    [0, 0],
  ] as const
).map(([depth, descriptionDepth]) => ({
  depth,
  maxEnumValues: BASE_ENUM_VALUES + depth * ENUM_VALUES_PER_DEPTH,
  formatDescription: (text, level) => (level < descriptionDepth ? text : undefined),
}));

/** Expands the abridged arguments of `listedSchema` from their operations' schemas, within `maxChars`. */
export function expandInputSchema(
  tool: Tool,
  listedSchema: ObjectSchema,
  { operations, definitions }: SourceContents,
  maxChars: number,
): ObjectSchema {
  const exactSchemas = tool.steps.flatMap((step) =>
    listArgumentPaths({ fields: step.input }).flatMap(([argument, path]) => {
      const operation = step.source ? undefined : getOwnProperty(operations, step.operation);
      if (!operation || !tool.abridged?.includes(argument)) return [];
      const schema = findSchemaAtPath(operation.input, path, definitions);
      const usage = getInputUsage(operation, path);
      return schema
        ? [{ argument, usage, schema: step.each === argument ? { type: "array" as const, items: schema } : schema }]
        : [];
    }),
  );
  for (const detail of DETAIL_LEVELS) {
    const properties = { ...listedSchema.properties };
    const sizesByArgument = new Map<string, number>();
    let charCount = 0;
    for (const { argument, schema, usage } of exactSchemas.toReversed()) {
      const expandedSchema = createPortableSchema(schema, definitions, detail, usage);
      const shortDescription = getOwnProperty(listedSchema.properties, argument)?.description ?? "";
      const fullDescription = expandedSchema.description ?? "";
      // Sentences that occur only in `shortDescription` come from mcpgen or mcpgen.yaml, and are preserved.
      const extraSentences = shortDescription
        .split(/(?<=\.) /)
        .filter((sentence) => !fullDescription.includes(sentence.slice(0, -1)));
      const description = [fullDescription, ...extraSentences].join(" ").trim() || undefined;
      properties[argument] = omitUndefined({ ...expandedSchema, description });
      // Expanding the remaining arguments after this level exceeds `maxChars` would take quadratic time.
      const size = tool.spread?.includes(argument) ? 0 : JSON.stringify(properties[argument]).length;
      charCount += size - (sizesByArgument.get(argument) ?? 0);
      sizesByArgument.set(argument, size);
      if (charCount > maxChars) break;
    }
    for (const name of tool.spread ?? []) delete properties[name];
    if (charCount <= maxChars && JSON.stringify(properties).length <= maxChars) return { ...listedSchema, properties };
  }
  return listedSchema;
}
