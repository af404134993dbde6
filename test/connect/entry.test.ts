import { expect, test } from "vitest";
import { CLIENT_LOADERS } from "../../src/connect/clients/index.ts";
import { upsertServerEntry } from "../../src/connect/server-entry.ts";

const [command, serverFile] = ["C:\\Program Files\\nodejs\\node.exe", "C:\\Users\\Zoë\\new notes\\dist\\server.js"];
const EXPECTED_TABLE = `[mcp_servers.notes]\ncommand = ${JSON.stringify(command)}\nargs = [${JSON.stringify(serverFile)}]\n`;

function addNotesEntry(format: "json" | "toml", text: string, force?: boolean): string {
  const client = { format, serversKey: format === "json" ? "mcpServers" : "mcp_servers" };
  return upsertServerEntry(text, "file", { client, name: "notes", value: { command, args: [serverFile] } }, force);
}

test.each([
  'model = "x" # Mine',
  '# Mine\r\n[mcp_servers.other]\r\ncommand = "x"\r\n',
  "since = 2024-01-02T03:04:05Z\nnote = '''\n[mcp_servers.notes]\n'''\n[[hooks]]\nlimit = inf\n",
  'mcp_servers.other.command = "x"\n',
])("appends a table with Windows paths, and preserves the existing TOML: %j", (text) => {
  const updatedText = addNotesEntry("toml", text);
  expect(updatedText.slice(0, text.length)).toBe(text);
  expect(updatedText.slice(text.length).trimStart()).toBe(
    text.includes("\r") ? EXPECTED_TABLE.replaceAll("\n", "\r\n") : EXPECTED_TABLE,
  );
  expect(addNotesEntry("toml", updatedText)).toBe(updatedText);
});

test("updates the entry of a moved project, and preserves user-added fields", () => {
  const formatTable = (commandLiteral: string, fileLiteral: string) =>
    `[mcp_servers."notes"] # Mine\ncommand = ${commandLiteral} # Node\nargs = [${fileLiteral}]\n[mcp_servers.notes.env]\nA = "b"\n`;
  expect(addNotesEntry("toml", formatTable('"node"', "'/gone/dist/server.js'"))).toBe(
    formatTable(JSON.stringify(command), JSON.stringify(serverFile)),
  );
  const entry = { command: "wrapper", args: ["node", "/gone/dist/server.js"], env: { MCP_ACCESS: "write" } };
  expect(JSON.parse(addNotesEntry("json", JSON.stringify({ mcpServers: { notes: entry } })))).toEqual({
    mcpServers: { notes: { ...entry, args: ["node", serverFile] } },
  });
});

test("replaces a different server with the same name only with --force", () => {
  const text =
    '[mcp_servers.notes]\n# Old\nurl = "https://a.example"\n[mcp_servers.notes.env]\nA = "b"\n[tui]\nx = 1\n';
  expect(() => addNotesEntry("toml", text)).toThrow("a different server named notes already exists");
  expect(addNotesEntry("toml", text, true)).toBe(`# Old\n[tui]\nx = 1\n\n${EXPECTED_TABLE}`);
});

test.each(["", " \n", "// Nothing yet\n", "{}", '{"a": 12345678901234567890.0}'])(
  "preserves the existing JSON %j",
  (text) => {
    const updatedText = addNotesEntry("json", text);
    expect(JSON.parse(updatedText.replace("// Nothing yet", "")).mcpServers.notes).toEqual({
      command,
      args: [serverFile],
    });
    for (const token of text.match(/[\w.]+/g) ?? []) expect(updatedText).toContain(token);
  },
);

test.each([
  ["toml", "a = 1\na = 2\n", "file:2: not valid TOML"],
  ["toml", 'mcp_servers = { other = { command = "x" } }', "cannot be edited automatically"],
  ["json", '{"mcpServers": {}, "mcpServers": {}}', "cannot be edited automatically"],
  ["json", '{"mcpServers": []}', "mcpServers must be an object"],
  ["json", '{"mcpServers": null}', "mcpServers must be an object"],
  ["json", "null", "top-level value must be an object"],
] as const)("rejects the %s %j", (format, text, expectedMessage) => {
  expect(() => addNotesEntry(format, text)).toThrow(expectedMessage);
});

test.each([
  ["claude-desktop", "win32", { APPDATA: "D:\\Data" }, "D:\\Data\\Claude\\claude_desktop_config.json"],
  ["claude-desktop", "darwin", {}, "/Users/a/Library/Application Support/Claude/claude_desktop_config.json"],
  ["vscode", "win32", {}, "C:\\Users\\a\\AppData\\Roaming\\Code\\User\\mcp.json"],
  ["codex", "win32", {}, "C:\\Users\\a\\.codex\\config.toml"],
  ["codex", "darwin", { CODEX_HOME: "/codex" }, "/codex/config.toml"],
  ["claude-code", "darwin", { CLAUDE_CONFIG_DIR: "/claude" }, "/claude/.claude.json"],
] as const)("resolves the user-level config file of %s on %s with %j", async (name, platform, env, expectedPath) => {
  const { client } = await CLIENT_LOADERS[name]();
  expect(
    client.file.pathsByScope.user({ platform, env, homeDirectory: platform === "win32" ? "C:\\Users\\a" : "/Users/a" }),
  ).toBe(expectedPath);
});
