import * as z from "zod";
import type { Json } from "../json/values.js";
import { formatSuggestion } from "../text/suggestion.js";

export function createObjectSchema<Shape extends z.ZodRawShape>(shape: Shape) {
  const validKeys = Object.keys(shape);
  const formatKeyHint = (key = ""): string =>
    formatSuggestion(key, validKeys) || ` Valid keys: ${validKeys.join(", ")}.`;
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? `is not a setting.${formatKeyHint(issue.keys[0])}` : undefined,
  });
}

export const createRecordSchema = <Value extends z.ZodType>(valueSchema: Value) => z.record(z.string(), valueSchema);
export const optionalString = z.string().optional();
export const optionalStringArray = z.array(z.string()).optional();
export const optionalBoolean = z.boolean().optional();
export const jsonSchema: z.ZodType<Json> = z.json();
export const scalarSchema = z.union([z.string(), z.number(), z.boolean(), z.null()]);
