import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { jsonFormat } from "../../src/connect/formats/json.ts";
import { tomlFormat } from "../../src/connect/formats/toml.ts";
import { createWorkspace, expectInputError } from "../cli/fixtures.ts";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { createTempDirectory, type FileContents, writeFiles } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";

const TOKEN = "tok-77c1e0b2";
const api = await startMockApi();
const projectWorkspace = createWorkspace();
await projectWorkspace.runOrThrow("spec.json", "-o", "my notes");
const projectDirectory = path.join(projectWorkspace.cwd, "my notes");
writeFiles(projectDirectory, { ".env": `NOTES_BASE_URL=${api.url}\nNOTES_TOKEN=${TOKEN}` });

/** Creates a temporary home directory. Its `work` subdirectory is the working directory. */
function createHomeDirectory(files: FileContents = {}) {
  const homeDirectory = createTempDirectory({ "work/.keep": "", ...files });
  const options = { cwd: path.join(homeDirectory, "work"), env: { HOME: homeDirectory, USERPROFILE: homeDirectory } };
  return {
    homeDirectory,
    runConnect: (client: string, ...args: string[]) =>
      runMcpgen(["connect", client, projectDirectory, ...args], options),
    readFile: (file: string) => readFileSync(path.join(homeDirectory, file), "utf8"),
  };
}

test.each([
  ["claude-desktop", ".config/Claude/claude_desktop_config.json", "mcpServers"],
  ["claude-code", "work/.mcp.json", "mcpServers"],
  ["cursor", ".cursor/mcp.json", "mcpServers"],
  ["vscode", "work/.vscode/mcp.json", "servers"],
  ["codex", ".codex/config.toml", "mcp_servers"],
  ["gemini", ".gemini/settings.json", "mcpServers"],
])("%s starts the server from its entry, which contains no secret", async (name, file, serversKey) => {
  const { runConnect, readFile } = createHomeDirectory();
  await getStdout(runConnect(name));
  expect(readFile(file)).not.toContain(TOKEN);
  const { command, args } = (
    file.endsWith(".toml") ? tomlFormat.parse(readFile(file), file) : JSON.parse(readFile(file))
  )[serversKey].notes;
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: { PATH: "" }, stderr: "ignore" }));
  await client.callTool({ name: "get_note", arguments: { note_id: 1 } }).finally(() => client.close());
  expect(api.requests).toMatchObject([{ path: "/notes/1", headers: { authorization: `Bearer ${TOKEN}` } }]);
});

test("preserves the symlink, file mode and formatting, and is idempotent", async () => {
  const lines = ["\uFEFF// Mine", "{", '\t"servers": {', '\t\t"other": { "command": "x" }, // Keep', "\t},", "}", ""];
  const { homeDirectory, runConnect, readFile } = createHomeDirectory({
    "dotfiles/mcp.json": lines.join("\r\n"),
    ".config/Code/User/.keep": "",
  });
  const linkPath = path.join(homeDirectory, ".config/Code/User/mcp.json");
  symlinkSync(path.join(homeDirectory, "dotfiles/mcp.json"), linkPath);
  chmodSync(linkPath, 0o600);
  await getStdout(runConnect("vscode", "--scope", "user"));
  const writtenText = readFile("dotfiles/mcp.json");
  expect(writtenText.replace(/\t\t"notes": \{.*?\r\n\t\t\},\r\n/s, "")).toBe(lines.join("\r\n"));
  expect(jsonFormat.parse(writtenText.slice(1), linkPath)).toHaveProperty("servers.notes.type", "stdio");
  expect([lstatSync(linkPath).isSymbolicLink(), statSync(linkPath).mode & 0o777]).toEqual([true, 0o600]);
  expect(await getStdout(runConnect("vscode", "--scope", "user"))).toContain("already");
  expect(readFile("dotfiles/mcp.json")).toBe(writtenText);
});

test("rejects an invalid config file without modifying it", async () => {
  const invalidJson = '{\n  "a": 1\n  "b": 2\n}';
  const { runConnect, readFile } = createHomeDirectory({ ".cursor/mcp.json": invalidJson });
  expect(await expectInputError(runConnect("cursor"))).toMatch(/mcp\.json:3: not valid JSON: comma expected\.$/);
  expect(readFile(".cursor/mcp.json")).toBe(invalidJson);
});

test("prints an HTTP entry that references the key variable, without writing files", async () => {
  const { homeDirectory, runConnect } = createHomeDirectory();
  const url = "https://notes.example.com/mcp";
  expect(
    JSON.parse(await getStdout(runConnect("cursor", "--print", "--url", url, "--key-variable", "NOTES_KEY"))),
  ).toEqual({
    mcpServers: { notes: { url, headers: { Authorization: `Bearer \${env:NOTES_KEY}` } } },
  });
  expect(existsSync(path.join(homeDirectory, ".cursor"))).toBe(false);
  expect(await getStdout(runConnect("dify", "--print", "--url", url, "--name", "My-Notes"))).toMatch(
    /Server ID +my-notes/,
  );
  expect(await expectInputError(runConnect("cursor", "--url", url, "--key-variable", TOKEN))).not.toContain(TOKEN);
});
