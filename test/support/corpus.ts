import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { Ajv } from "ajv";
import { expect } from "vitest";
import { parse } from "yaml";
import { indexOperations } from "../corpus/spec-operations.ts";
import { getToolReport, runMcpgen } from "./cli.ts";
import { connectStdioClient, getServerEntryPath } from "./client.ts";
import { createTempDirectory } from "./files.ts";

const draft07Validator = new Ajv();

/** Returns the JSON and YAML files under `directory`, as relative paths. */
export function listDocumentFiles(directory: string): string[] {
  return readdirSync(directory, { recursive: true, encoding: "utf8" })
    .filter((file) => /\.(json|ya?ml)$/.test(file))
    .sort();
}

/** Parses `file` without mcpgen, as an independent reference. Returns undefined if it is not an OpenAPI document. */
export function readDeclaredOperations(file: string): string[] | undefined {
  const spec = parse(readFileSync(file, "utf8"), { uniqueKeys: false, maxAliasCount: -1 });
  if (!spec?.openapi && !spec?.swagger) return undefined;
  return [...indexOperations(spec).keys()];
}

/**
 * If `file` has operations, expects a server that starts and reports each of them. Otherwise expects a specific error.
 */
export async function expectGeneratedOrRejected(file: string): Promise<"generated" | "refused"> {
  const declaredIds = readDeclaredOperations(file);
  const projectDirectory = path.join(createTempDirectory(), "server");
  const { status, stderr } = await runMcpgen(["generate", file, "-o", projectDirectory]);
  if (!declaredIds?.length) {
    expect(stderr).toMatch(declaredIds ? /^.*has no operation.*\n$/ : /^.*not an OpenAPI description.*\n$/);
    expect([status, existsSync(projectDirectory)]).toEqual([2, false]);
    return "refused";
  }
  expect(status, stderr).toBe(0);

  const { client } = await connectStdioClient([getServerEntryPath(projectDirectory)], { MCP_ACCESS: "all" });
  const { tools: listedTools } = await client.listTools();
  await client.close();
  const { tools, skipped: skippedOperations } = await getToolReport(projectDirectory, "--access", "all");
  expect(listedTools.map(({ name }) => name)).toEqual(tools.filter((tool) => tool.listed).map(({ name }) => name));
  expect(tools.filter(({ inputSchema }) => !draft07Validator.validateSchema(inputSchema))).toEqual([]);
  const unsupportedOperations = skippedOperations.filter(({ reason }) =>
    /TRACE|Unsupported (HTTP method|request body)|\$ref|--allow-ref/.test(reason),
  );
  const reportedIds = [
    ...tools.flatMap(({ operations }) => operations),
    ...unsupportedOperations.map(({ operation }) => operation),
  ];
  expect(new Set(reportedIds), JSON.stringify(skippedOperations)).toEqual(new Set(declaredIds));
  return "generated";
}
