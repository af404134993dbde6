import * as z from "zod";
import { type SourceConfig, typedArgumentsSchema } from "../../config/schema.js";
import { createObjectSchema, createRecordSchema, optionalStringArray } from "../../config/schema-helpers.js";
import { DIALECT_NAMES } from "./registry.js";

export const sqlConfigSchema = z.object({
  dialect: z.enum(DIALECT_NAMES).optional().describe("The dialect of SQL files, if it cannot be detected."),
  schemas: optionalStringArray.describe("The database schemas to include."),
  links: createRecordSchema(z.union([z.string(), z.literal(false)]))
    .optional()
    .describe("Maps table.column to the referenced table, or to false for no reference."),
  queries: createRecordSchema(
    createObjectSchema({
      description: z.string(),
      sql: z.string().describe("A single SELECT statement, in which :name is an argument placeholder."),
      arguments: typedArgumentsSchema,
    }),
  )
    .optional()
    .describe("Queries that become tools, by name."),
  functions: optionalStringArray.describe("The stored functions that become tools."),
});

export type DatabaseConfig = SourceConfig & z.infer<typeof sqlConfigSchema>;
export type NamedQuery = NonNullable<DatabaseConfig["queries"]>[string];
