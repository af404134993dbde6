import * as z from "zod";
import type { CallerConfig } from "../model/identity.js";
import type { TeamConfig } from "../model/team-config.js";
import { ACCESS_LEVELS } from "../plan/access.js";
import {
  createObjectSchema,
  createRecordSchema,
  jsonSchema,
  optionalBoolean,
  optionalString,
  optionalStringArray,
} from "./schema-helpers.js";

/** RFC 6749's scope-token. */
const scopeSchema = z.string().regex(/^[!#-[\]-~]+$/, "must be one scope, without spaces or quotes.");
const headerNameSchema = z.string().regex(/^[\w-]+$/, "must be a valid HTTP header name.");

const issuerFields = {
  issuer: z.string().min(1).describe("The exact value of the tokens' iss claim."),
  rolesClaim: optionalString.describe("The claim that lists a caller's roles. Default: roles."),
};

const roleSchema = createObjectSchema({
  scope: scopeSchema.optional().describe("A token with this scope has the role."),
  access: z.enum(ACCESS_LEVELS).optional().describe("Default: read."),
  toolsets: optionalStringArray,
  tools: optionalStringArray,
  sources: optionalStringArray.describe("Restricts the role to the tools of these sources."),
  prompts: optionalStringArray.describe("The standalone prompts that the role may use."),
  documents: optionalBoolean.describe("Whether the role may read the documents directory."),
});

export const teamSchema = createObjectSchema({
  keys: createRecordSchema(
    createObjectSchema({ roles: optionalStringArray, claims: createRecordSchema(jsonSchema).optional() }),
  )
    .optional()
    .describe("Roles and claims by key name in MCP_API_KEYS."),
  oauth: createObjectSchema({
    ...issuerFields,
    audience: optionalString.describe("Default: the server's public URL."),
    jwksUrl: optionalString.describe("Default: from the issuer's metadata."),
    scopes: z.array(scopeSchema).optional().describe("The scopes that every token must have."),
  })
    .optional()
    .describe("The authorization server whose tokens are accepted."),
  gateway: createObjectSchema({
    ...issuerFields,
    header: headerNameSchema,
    audience: z.string().min(1),
    jwksUrl: z.string().min(1),
  })
    .optional()
    .describe("The gateway whose signed header identifies the caller."),
  roles: createRecordSchema(roleSchema)
    .optional()
    .describe("Permissions by role name. A caller has the union of their roles' permissions."),
  redact: optionalStringArray.describe("Arguments to redact from the audit log, in addition to detected secrets."),
  sse: optionalBoolean.describe("Also serve the HTTP+SSE transport, at /sse."),
  redis: optionalBoolean.describe("Share limits and confirmations between replicas, through MCP_REDIS_URL."),
  metrics: optionalBoolean.describe("Serve Prometheus metrics on MCP_METRICS_PORT."),
  tracing: optionalBoolean.describe("Send OpenTelemetry traces to OTEL_EXPORTER_OTLP_ENDPOINT."),
}) satisfies z.ZodType<TeamConfig>;

const claimSchema = z.string().min(1);

export const callerSchema = createObjectSchema({
  bind: createRecordSchema(claimSchema)
    .optional()
    .describe("Maps an input or column name to the claim that supplies its value."),
  shared: optionalStringArray.describe(
    "Operations and tables that are exempt from bind and available to every caller.",
  ),
  headers: z
    .record(headerNameSchema, claimSchema)
    .optional()
    .describe("Maps a header name to the claim that supplies its value."),
  exchange: createObjectSchema({
    tokenUrl: z.string().min(1),
    audience: optionalString,
    resource: optionalString,
    scope: optionalString,
  })
    .optional()
    .describe("Exchange the caller's token for a token whose audience is the API."),
  role: claimSchema.optional().describe("PostgreSQL: the claim that names each transaction's role."),
  settings: z
    .record(z.string().regex(/^\w+(\.\w+)+$/, "must have a prefix, as in app.tenant."), claimSchema)
    .optional()
    .describe("PostgreSQL: maps a setting name to the claim that supplies its value in each transaction."),
}) satisfies z.ZodType<CallerConfig>;
