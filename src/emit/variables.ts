import type { EnvironmentVariable } from "../model/environment-variables.js";
import type { Plan } from "../model/plan.js";
import { getPlugin } from "../sources/registry.js";
import { listReferencedVariables } from "../text/variables.js";

/** Returns the environment variables that the plan's sources read, deduplicated by name. */
export function listSourceVariables({ sources }: Plan): EnvironmentVariable[] {
  const variablesByName = Map.groupBy(
    sources.flatMap((source) => getPlugin(source.connection).listEnvironmentVariables(source)),
    (variable) => variable.name,
  );
  return [...variablesByName.values()].map(
    (duplicates) => duplicates.find((variable) => variable.isRequired) ?? (duplicates[0] as EnvironmentVariable),
  );
}

/** These variables apply only with `--http`, so none is marked as required. */
export function listHttpServerVariables({ team }: Plan): EnvironmentVariable[] {
  if (!team) return [];
  const { oauth, gateway, redis, tracing } = team;
  const { issuer, audience, jwksUrl } = oauth ?? gateway ?? {};
  const issuerVariables = listReferencedVariables([issuer, audience, jwksUrl].join(" "));
  const descriptions = {
    MCP_API_KEYS: "the callers' API keys, as NAME:KEY,NAME:KEY.",
    MCP_PUBLIC_URL: "the public endpoint URL, such as https://mcp.example.com/mcp",
    MCP_STATE_KEY: "the key that signs cursors and confirmations. At least 32 characters, identical on every replica.",
    ...Object.fromEntries(
      issuerVariables.map((name) => [name, "referenced by the token issuer settings in mcpgen.yaml."]),
    ),
    ...(redis && { MCP_REDIS_URL: "the URL of the Redis server that replicas share, such as redis://host:6379" }),
    ...(tracing && { OTEL_EXPORTER_OTLP_ENDPOINT: "the OTLP endpoint for traces." }),
  };
  return Object.entries(descriptions).map(([name, text]) => ({
    name,
    description: `With --http: ${text}`,
    isRequired: false,
  }));
}
