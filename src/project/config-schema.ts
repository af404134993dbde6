import * as z from "zod";
import { curationSchema, nameSchema, sourceSchema } from "../config/schema.js";
import { createObjectSchema } from "../config/schema-helpers.js";
import type { ProjectSourceConfig } from "../sources/registry.js";
import { PLUGIN_CONFIG_FIELDS } from "../sources/registry.js";

const projectSourceSchema = createObjectSchema({
  spec: z.string().min(1).describe("The location of the source: a URL, or a path relative to this file."),
  ...PLUGIN_CONFIG_FIELDS,
  ...sourceSchema.shape,
});

export const configSchema = createObjectSchema({
  ...curationSchema.shape,
  sources: z.record(nameSchema, projectSourceSchema),
});

/** The settings that determine where and how a source is read. */
export type SourceLocationConfig = Pick<
  ProjectSourceConfig,
  "spec" | "dialect" | "specHeaders" | "ca" | "allowRefs" | "overlays" | "arazzo"
>;

/** Returns the JSON Schema of mcpgen.yaml, for validation and completion in editors. */
export function formatConfigJsonSchema(): string {
  return `${JSON.stringify(z.toJSONSchema(configSchema, { target: "draft-7" }), null, 2)}\n`;
}
