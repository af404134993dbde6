import * as z from "zod";
import type { Json } from "../json/values.js";
import type { Schema } from "../model/schema.js";
import type { Criterion } from "../model/tool.js";
import { ACCESS_LEVELS, EFFECTS } from "../plan/access.js";
import {
  createObjectSchema,
  createRecordSchema,
  jsonSchema,
  optionalBoolean,
  optionalString,
  optionalStringArray,
  scalarSchema,
} from "./schema-helpers.js";
import { callerSchema, teamSchema } from "./team-schema.js";

export const NAME_PATTERN = /^[A-Za-z][\w-]{0,63}$/;
export const INVALID_NAME_MESSAGE =
  "must begin with a letter, and contain only letters, digits, - and _ (at most 64 characters).";

export const nameSchema = z.string().regex(NAME_PATTERN, INVALID_NAME_MESSAGE);
const optionalNumber = z.number().optional();
const effectSchema = z.enum(EFFECTS).optional();

const visibilityFields = {
  hide: optionalStringArray.describe("Result fields, columns or tables to hide, each as a name or a dotted path."),
  show: optionalStringArray.describe("Result fields to exempt from secret redaction."),
};

const conventionFields = {
  ...visibilityFields,
  validation: z
    .enum(["strict", "lenient"])
    .optional()
    .describe("With lenient, values that violate the spec are sent, and the API validates them."),
  update: z
    .enum(["merge", "partial", "replace"])
    .optional()
    .describe(
      "Fields omitted from an update are fetched and resent (merge), preserved by the API (partial), or reset.",
    ),
  envelope: z
    .union([
      z.literal(false),
      createObjectSchema({ field: z.string(), success: z.array(scalarSchema), data: optionalString }),
    ])
    .optional()
    .describe("The response field that indicates success, and the field that contains the payload."),
  paging: z
    .union([
      z.literal(false),
      createObjectSchema({
        style: z.enum(["page", "offset", "token", "after"]),
        position: z.string(),
        size: optionalString,
        first: z.int().optional(),
        maxSize: z.int().min(1).optional(),
        next: optionalString,
        items: optionalString,
      }),
    ])
    .optional()
    .describe("The pagination parameters of list operations."),
};

const jobSchema = z
  .union([
    z.literal(false),
    createObjectSchema({
      status: z.string().describe("The operation that returns the job."),
      id: optionalString.describe(
        "The response field with the job's id. Default: the last segment of the Location header.",
      ),
      state: optionalString.describe("The field that contains the job state. Default: status."),
      succeeded: z.array(scalarSchema).optional(),
      failed: z.array(scalarSchema).optional(),
    }),
  ])
  .optional()
  .describe("The asynchronous job that the operation starts, which the tool polls until completion.");

const argumentConfigSchema = createRecordSchema(
  createObjectSchema({
    name: optionalString,
    description: optionalString,
    value: jsonSchema.optional().describe("A fixed value to send. Removes the argument from the tool."),
    hide: optionalBoolean.describe("Removes the argument from the tool and never sends it."),
  }),
).optional();

const descriptionSchema = z.union([
  z.string(),
  createObjectSchema({ does: optionalString, when: optionalString, avoid: optionalString, returns: optionalString }),
]);

const typeNameSchema = z.enum(["string", "number", "integer", "boolean", "object", "array", "null"]);
const nestedSchema: z.ZodType<Schema> = z.lazy(() =>
  createObjectSchema({ ...schemaKeywords, required: optionalStringArray }),
);
const schemaKeywords = {
  type: z.union([typeNameSchema, z.array(typeNameSchema)]).optional(),
  description: optionalString,
  format: optionalString,
  enum: z.array(scalarSchema).optional(),
  default: jsonSchema.optional(),
  examples: z.array(scalarSchema).optional(),
  anyOf: z.array(nestedSchema).optional(),
  properties: createRecordSchema(nestedSchema).optional(),
  additionalProperties: z.union([z.boolean(), nestedSchema]).optional(),
  items: nestedSchema.optional(),
  minimum: optionalNumber,
  maximum: optionalNumber,
  exclusiveMinimum: optionalNumber,
  exclusiveMaximum: optionalNumber,
  multipleOf: optionalNumber,
  minLength: optionalNumber,
  maxLength: optionalNumber,
  pattern: optionalString,
  minItems: optionalNumber,
  maxItems: optionalNumber,
  uniqueItems: optionalBoolean,
};

export const typedArgumentsSchema = createRecordSchema(
  createObjectSchema({ ...schemaKeywords, required: optionalBoolean }),
).optional();

const workflowSchema = createObjectSchema({
  description: descriptionSchema,
  source: optionalString,
  toolset: optionalString,
  arguments: typedArgumentsSchema,
  steps: z
    .array(
      createObjectSchema({
        id: optionalString,
        operation: z.string().describe("An operationId, or a method and a path."),
        source: optionalString.describe("Default: the workflow's source."),
        with: createRecordSchema(jsonSchema)
          .optional()
          .describe("Input values by parameter name, or under body. May reference $inputs.NAME and $steps.ID.FIELD."),
        if: optionalString.describe("The step runs only if this argument is provided."),
      }),
    )
    .min(1),
  output: jsonSchema.optional(),
});

/** The keys that every source has. Each plugin adds the keys of its `configSchema`. */
export const sourceSchema = createObjectSchema({
  access: z.enum(ACCESS_LEVELS).optional().describe("The maximum access level for this source."),
  caller: callerSchema
    .optional()
    .describe("How the caller's identity is passed to the source and restricts data access."),
  include: optionalStringArray.describe("Include only the operations that match."),
  exclude: optionalStringArray.describe("Exclude the operations that match."),
  newOperations: z.enum(["add", "wait"]).optional().describe("With wait, new operations are excluded until admitted."),
  admit: optionalStringArray.describe("New operations that match are admitted automatically."),
  arguments: argumentConfigSchema.describe("Overrides by argument name, applied to every tool of this source."),
  operations: createRecordSchema(
    createObjectSchema({
      ...conventionFields,
      effect: effectSchema,
      job: jobSchema,
      separate: optionalBoolean.describe("Generates a separate tool for this operation."),
    }),
  )
    .optional()
    .describe("Overrides by operationId, or by method and path."),
  ...conventionFields,
});

const toolSchema = createObjectSchema({
  name: optionalString,
  aliases: optionalStringArray.describe("Alternative names for calling the tool, such as its name before a rename."),
  description: descriptionSchema.optional(),
  toolset: optionalString,
  effect: effectSchema,
  confirm: optionalBoolean.describe(
    "If true, each call requires user confirmation. If false, confirmation is never requested.",
  ),
  pin: optionalBoolean.describe("Lists this tool before all other tools."),
  split: optionalBoolean.describe("Generates a separate tool for each operation."),
  accept: optionalStringArray.describe("Lint rules whose findings are suppressed for this tool."),
  arguments: argumentConfigSchema,
  ...visibilityFields,
});

const promptSchema = createObjectSchema({
  description: z.string(),
  text: z.string().describe("The prompt text, in which {name} is an argument placeholder."),
  arguments: z
    .array(createObjectSchema({ name: z.string(), description: optionalString, required: optionalBoolean }))
    .optional(),
});

export const curationSchema = createObjectSchema({
  name: nameSchema.optional().describe("The server's name."),
  version: optionalString.describe("The server's version."),
  access: z.enum(ACCESS_LEVELS).optional().describe("The default access level. MCP_ACCESS overrides it."),
  maxTools: z.int().min(2).optional().describe("The maximum number of tools in tools/list."),
  maxTokens: z.int().min(500).optional().describe("The maximum size of tools/list, in tokens."),
  instructions: optionalString.describe("The server instructions that are sent to the model."),
  glossary: createRecordSchema(z.string()).optional().describe("Domain-specific terms and their definitions."),
  sources: z.record(nameSchema, sourceSchema),
  toolsets: createRecordSchema(
    createObjectSchema({ include: z.array(z.string()), description: optionalString, instructions: optionalString }),
  ).optional(),
  tools: createRecordSchema(toolSchema).optional().describe("Overrides by generated tool name."),
  groups: createRecordSchema(
    createObjectSchema({
      description: z.string(),
      source: optionalString,
      argument: z.string(),
      operations: createRecordSchema(z.string()),
    }),
  )
    .optional()
    .describe("Tools that combine several operations, with an argument that selects the operation."),
  workflows: createRecordSchema(workflowSchema).optional().describe("Tools that run a sequence of steps."),
  resources: createRecordSchema(
    createObjectSchema({ uri: z.string(), tool: z.string(), description: optionalString }),
  ).optional(),
  documents: optionalString.describe("A directory of Markdown files to publish as resources, relative to this file."),
  prompts: createRecordSchema(promptSchema).optional(),
  team: teamSchema.optional().describe("Authentication and authorization for the HTTP server."),
});

export type CurationConfig = z.infer<typeof curationSchema>;
export type SourceConfig = z.infer<typeof sourceSchema>;
export type OperationConfig = NonNullable<SourceConfig["operations"]>[string];
/** Settings that apply to a source or to one operation. */
export type ConventionsConfig = Pick<SourceConfig, keyof typeof conventionFields>;
export type UpdateStyle = NonNullable<SourceConfig["update"]>;
export type JobConfig = Exclude<z.infer<typeof jobSchema>, false | undefined>;
export type ToolConfig = z.infer<typeof toolSchema>;
export type ArgumentConfig = NonNullable<ToolConfig["arguments"]>[string];
export type DescriptionConfig = Exclude<z.infer<typeof descriptionSchema>, string>;
export type GroupConfig = NonNullable<CurationConfig["groups"]>[string];
/** Only an imported workflow has `criteria`. */
export type WorkflowStep = z.infer<typeof workflowSchema>["steps"][number] & { criteria?: Criterion<Json>[] };
export type Workflow = Omit<z.infer<typeof workflowSchema>, "steps"> & { steps: WorkflowStep[] };
