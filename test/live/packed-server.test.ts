import { readFileSync } from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { createLibraryProject } from "../review/library-project.ts";
import { registerCleanup } from "../support/cleanup.ts";
import { generateTempProject, getStdout, runMcpgen, runProcess } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import { getSharedDataPath } from "../support/paths.ts";
import { getInstallPrefix } from "./service.ts";

async function approveAndPack(directory: string) {
  await getStdout(runMcpgen(["review", directory, "--approve-all"]));
  return JSON.parse(await getStdout(runMcpgen(["pack", directory, "--json"])));
}

/** Installs `tarball` offline in an empty directory, and starts `command` through npx. */
async function installAndStart(tarball: string, command: string, env: Record<string, string>) {
  const cwd = createTempDirectory({ "package.json": {} });
  await getStdout(runProcess("npm", ["install", "--offline", "--no-audit", "--no-fund", tarball], { cwd }));
  const client = new Client({ name: "test", version: "1" });
  registerCleanup(() => client.close());
  await client.connect(
    new StdioClientTransport({ command: "npx", args: ["--offline", command], cwd, env, stderr: "ignore" }),
  );
  return {
    client,
    packageJson: JSON.parse(readFileSync(path.join(cwd, "node_modules", command, "package.json"), "utf8")),
  };
}

/** Unpacks a .mcpb bundle and starts it on Node 24, the version that Claude Desktop uses. */
async function startBundle(bundlePath: string, env: Record<string, string>) {
  const mcpbCommand = process.env.MCPB ?? "mcpb";
  const bundleDirectory = createTempDirectory();
  await getStdout(runProcess(mcpbCommand, ["unpack", bundlePath, bundleDirectory]));
  await getStdout(runProcess(mcpbCommand, ["validate", path.join(bundleDirectory, "manifest.json")]));
  const { server, compatibility } = JSON.parse(readFileSync(path.join(bundleDirectory, "manifest.json"), "utf8"));
  const command = path.join(getInstallPrefix("DESKTOP_NODE_PREFIX"), "bin/node");
  expect(await getStdout(runProcess(command, ["--version"]))).toMatch(/^v24\./);
  const args = server.mcp_config.args.map((argument: string) => argument.replace(/\$\{__dirname\}/, bundleDirectory));
  const client = new Client({ name: "test", version: "1" });
  registerCleanup(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, env, stderr: "ignore" }));
  return { client, nodeRange: compatibility.runtimes.node };
}

test("a packed server exposes only approved tools through npx and through its bundle", async () => {
  const api = await startMockApi();
  api.setResponses({ body: [{ id: "attic" }] });
  const { files } = await approveAndPack((await createLibraryProject()).directory);
  const env = { LIBRARY_BASE_URL: api.url, LIBRARY_TOKEN: "a-token", MCP_ACCESS: "all", MCP_APPROVED_ONLY: "false" };
  const { client, packageJson } = await installAndStart(files.npm, "library-mcp", env);
  expect(packageJson.mcpName).toBe(JSON.parse(readFileSync(files.registry, "utf8")).name);

  const bundleServer = await startBundle(files.mcpb, env);
  expect([packageJson.engines.node, bundleServer.nodeRange]).toEqual([">=26", ">=24.0.0"]);

  for (const mcpClient of [client, bundleServer.client]) {
    expect((await mcpClient.listTools()).tools.map(({ name }) => name).sort()).toEqual([
      "get_book",
      "list_books",
      "list_rooms",
    ]);
    expect(JSON.stringify(await mcpClient.callTool({ name: "list_rooms", arguments: {} }))).toContain("attic");
    await expect(mcpClient.callTool({ name: "delete_book", arguments: { book_id: "1" } })).rejects.toThrow(
      "Unknown tool",
    );
  }
});

test("a SQLite package is platform-independent, contains no data, and runs", async () => {
  const databasePath = getSharedDataPath("sql/chinook/chinook.sqlite");
  const { files } = await approveAndPack(await generateTempProject(databasePath, "--name", "music"));
  expect(await getStdout(runProcess("tar", ["tzf", files.npm]))).not.toMatch(/chinook|\.node$/im);
  const env = { MUSIC_DATABASE_URL: `file:${databasePath}` };
  const { client, packageJson } = await installAndStart(files.npm, "music-mcp", env);
  expect([packageJson.os, packageJson.cpu]).toEqual([undefined, undefined]);
  const bundleServer = await startBundle(files.mcpb, env);
  expect(bundleServer.nodeRange).toBe(">=24.15.0");
  for (const mcpClient of [client, bundleServer.client]) {
    const callTool = async (name, args) => JSON.stringify(await mcpClient.callTool({ name, arguments: args }));
    expect(await callTool("search_artists", { query: "Aero" })).toContain("Aerosmith");
    expect(await callTool("query_database", { sql: "SELECT Name FROM Artist WHERE ArtistId = 3" })).toContain(
      "Aerosmith",
    );
  }
});
