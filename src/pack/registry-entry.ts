import { ACCESS_LEVELS } from "../plan/access.js";
import { ACCESS_DESCRIPTION, encodeJsonFile, type Release } from "./release.js";

const SERVER_SCHEMA_URL = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const MAX_FIELD_CHARS = 100;

/** Builds server.json for the MCP registry. Its `name` must equal the npm package's `mcpName`. */
export function createRegistryEntry({ manifest, title, access, variables, githubUrl }: Release): Buffer {
  const { name, mcpName, version, description, homepage } = manifest;
  const environmentVariables = [
    ...variables,
    { name: "MCP_ACCESS", description: ACCESS_DESCRIPTION, default: access, choices: ACCESS_LEVELS },
  ];
  return encodeJsonFile({
    $schema: SERVER_SCHEMA_URL,
    name: mcpName,
    title: truncateText(title, MAX_FIELD_CHARS),
    description: truncateText(description, MAX_FIELD_CHARS),
    version,
    websiteUrl: homepage,
    repository: githubUrl && { url: githubUrl, source: "github" },
    packages: [{ registryType: "npm", identifier: name, version, transport: { type: "stdio" }, environmentVariables }],
  });
}

function truncateText(text: string, maxLength: number): string {
  const characters = [...text];
  return characters.length <= maxLength ? text : `${characters.slice(0, maxLength - 1).join("")}…`;
}
