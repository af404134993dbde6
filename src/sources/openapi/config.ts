import * as z from "zod";
import type { SourceConfig } from "../../config/schema.js";
import { createRecordSchema, optionalString, optionalStringArray } from "../../config/schema-helpers.js";

export const openApiConfigSchema = z.object({
  specHeaders: createRecordSchema(z.string()).optional().describe("Headers for downloading the description."),
  ca: optionalString.describe("A CA certificate file for downloading the description."),
  allowRefs: optionalStringArray.describe("Additional directories and URL prefixes that a $ref may resolve to."),
  overlays: optionalStringArray.describe("OpenAPI Overlay files, applied in order."),
  arazzo: optionalStringArray.describe("Arazzo files, whose workflows become tools."),
  baseUrl: z
    .string()
    .regex(/^https?:\/\/[^\s/?#@]+(\/[^\s?#]*)?$/i, "must be an http or https URL, without credentials or a query.")
    .optional()
    .describe("The API base URL."),
  headers: createRecordSchema(z.string()).optional().describe("Headers for every request to the API."),
});

export type OpenApiConfig = SourceConfig & z.infer<typeof openApiConfigSchema>;
