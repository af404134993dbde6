import { existsSync } from "node:fs";
import path from "node:path";
import { CLI_PATH } from "../support/paths.ts";
import { findToolsByOperation } from "../support/tool-lookup.ts";
import { installPackage, runNode, runNpm, WORKSPACE_DIRECTORY } from "./workspace.ts";

/** The base URL stored in generated servers. Benchmarks that make calls override it. */
export const PLACEHOLDER_BASE_URL = "http://127.0.0.1:9";

const getPeerExecutable = (packageSpec, name) => path.join(installPackage(packageSpec), ".bin", name);
const getGeneratorExecutable = () => getPeerExecutable("openapi-mcp-generator@4.0.1", "openapi-mcp-generator");

export function generatePeerSources(spec, directory, ...options) {
  runNode(getGeneratorExecutable(), "-i", spec, "-o", directory, "-b", PLACEHOLDER_BASE_URL, "--force", ...options);
}

export function buildPeerProject(spec, directory, ...options) {
  generatePeerSources(spec, directory, ...options);
  runNpm(directory, "install", "--prefer-offline");
  runNpm(directory, "run", "build");
}

/**
 * `build` generates a runnable server, `getCommand` returns its launch options with all tools enabled, and
 * `getToolName` returns the tool name for a subject's operation. mcpgen must be first.
 */
export const CONTENDERS = [
  {
    name: "mcpgen",
    build: (spec, directory) =>
      runNode(CLI_PATH, "generate", spec, "-o", directory, "--name", "bench", "--base-url", PLACEHOLDER_BASE_URL),
    getCommand: ({ directory, url }) => ({
      args: [path.join(directory, "dist/server.js")],
      env: { BENCH_BASE_URL: url, MCP_ACCESS: "all" },
    }),
    getToolName: ({ directory, operation }) =>
      findToolsByOperation(JSON.parse(runNode(CLI_PATH, "tools", directory, "--json")).tools, operation)[0].name,
  },
  {
    name: "openapi-mcp-generator",
    prepare: getGeneratorExecutable,
    build: buildPeerProject,
    getCommand: ({ directory, url }) => ({
      args: [path.join(directory, "build/index.js")],
      env: { API_BASE_URL: url },
    }),
    getToolName: ({ peerTools }) => peerTools.generator,
  },
  {
    name: "openapi-mcp-server",
    getCommand: ({ spec, url }) => ({
      args: [getPeerExecutable("@ivotoby/openapi-mcp-server@1.16.1", "openapi-mcp-server"), "-u", url, "-s", spec],
    }),
    getToolName: ({ peerTools }) => peerTools.proxy,
  },
];

export function getProjectDirectory(contender, subject) {
  return path.join(WORKSPACE_DIRECTORY, `${contender.name}-${subject.name}`);
}

/** Returns the launch options of the server for `subject`. Builds the server if its directory does not exist. */
export function getServerCommand(contender, subject, url = PLACEHOLDER_BASE_URL) {
  const [spec, directory] = [subject.getSpecPath(), getProjectDirectory(contender, subject)];
  if (!existsSync(directory)) contender.build?.(spec, directory);
  return contender.getCommand({ spec, directory, url });
}
