import type { HttpBinding, HttpConnection } from "../../model/http.js";
import type { SourcePlugin } from "../plugin.js";
import { describeBehavior, describeTarget } from "./behavior.js";
import { type OpenApiConfig, openApiConfigSchema } from "./config.js";
import { planSource } from "./plan.js";
import { listEnvironmentVariables } from "./variables.js";

export const openApiPlugin = {
  kind: "openapi",
  configSchema: openApiConfigSchema,
  configKeys: { path: ["ca", "allowRefs", "overlays", "arazzo"], copy: ["specHeaders", "allowRefs"] },
  // The parser explains why a file is not an OpenAPI description, so this kind is the fallback.
  matchesLocation: () => true,
  loadCatalog: async (config, context) => (await import("./load.js")).loadCatalog(config, context),
  planSource,
  listEnvironmentVariables,
  describeSetup: () => ({
    settings: {
      MCP_WAIT_SECONDS: "The maximum time that a tool polls a job before it returns a handle. Default: 25.",
      MCP_UPLOAD_DIR: "The only directory from which local files are uploaded. Default: none.",
    },
    supportsHooks: true,
  }),
  describeTarget,
  describeBehavior,
  runHealthChecks: async (context) => (await import("./health/index.js")).checkApi(context),
  listBackendModules({ connection, operations }) {
    const hasOAuth = Object.values(connection.credentials).some(({ kind }) => kind === "oauth2");
    const hasMultipart = Object.values(operations).some(({ binding }) => binding.body?.format === "multipart");
    return [
      "runtime/backends/http/backend",
      ...(hasOAuth ? ["runtime/backends/http/oauth"] : []),
      ...(hasMultipart ? ["runtime/backends/http/multipart"] : []),
      ...(connection.caller?.exchange ? ["runtime/backends/http/token-exchange"] : []),
    ];
  },
} satisfies SourcePlugin<OpenApiConfig, HttpConnection, HttpBinding>;
