import type { Argv } from "yargs";
import { CONFIG_SCOPES } from "../connect/client.js";
import { CLIENT_LOADERS } from "../connect/clients/index.js";
import { CHANGE_SEVERITIES } from "../diff/change.js";
import { defineChoices, LIST_OPTION, NUMBER_OPTION, STRING_OPTION } from "./options.js";
import { addSourceOptions, SOURCE_OPTIONS } from "./source-options.js";

export const SUPPORTED_SHELLS = ["bash", "zsh", "fish"];

const REQUIRED_DIRECTORY_ARGUMENT = { type: "string", demandOption: true, describe: "The project directory" } as const;
const RECURATE_OPTION = {
  type: "boolean",
  describe: "Discard the locked tool names, grouping and rank",
} as const;
const DIRECTORY_ARGUMENT = { type: "string", default: ".", describe: "The project directory" } as const;
const SOURCES_ARGUMENT = {
  type: "string",
  array: true,
  describe: "OpenAPI descriptions, databases, SQL files or migration directories",
} as const;

/** The key order determines the order in the help output. */
export const COMMAND_DEFINITIONS = {
  generate: {
    command: "generate [sources..]",
    describe: "Create or update a server project",
    builder: (command: Argv) =>
      addSourceOptions(command)
        .positional("sources", SOURCES_ARGUMENT)
        .option("output", { ...STRING_OPTION, alias: "o", describe: "The project directory. Default: NAME-mcp" })
        .option("json", { type: "boolean", describe: "Print the summary as JSON" })
        .option("offline", { type: "boolean", describe: "Read the copies in sources/ instead of the sources" })
        .option("check", { type: "boolean", describe: "Fail if --offline would change files; do not write" })
        .option("force", {
          type: "boolean",
          describe: "Back up and overwrite edited files, and ignore stale restrictions",
        })
        .option("watch", { type: "boolean", describe: "Regenerate when a source or mcpgen.yaml changes" })
        .option("recurate", RECURATE_OPTION)
        .option("admit", { ...LIST_OPTION, describe: "Admit the pending operations that match" })
        .conflicts("watch", ["check", "offline"]),
  },
  doctor: {
    command: "doctor [dir]",
    describe: "Check a project against the live API or database",
    builder: (command: Argv) =>
      command
        .positional("dir", DIRECTORY_ARGUMENT)
        .option("json", { type: "boolean", describe: "Print the report as JSON" }),
  },
  connect: {
    command: "connect <client> [dir]",
    describe: "Add a project's server to an MCP client",
    builder: (command: Argv) =>
      command
        .positional("client", {
          type: "string",
          choices: Object.keys(CLIENT_LOADERS),
          demandOption: true,
          describe: "The MCP client to configure",
        })
        .positional("dir", DIRECTORY_ARGUMENT)
        .option("print", { type: "boolean", describe: "Print the entry without writing it" })
        .option("scope", {
          ...defineChoices(CONFIG_SCOPES),
          requiresArg: true,
          describe: "Write the user-level or the project-level config file",
        })
        .option("name", { ...STRING_OPTION, describe: "The server name in the client" })
        .option("url", { ...STRING_OPTION, describe: "Connect to a running server over HTTP" })
        .option("key-variable", {
          ...STRING_OPTION,
          implies: "url",
          describe: "The environment variable that holds the API key",
        })
        .option("force", { type: "boolean", describe: "Replace an existing server with the same name" }),
  },
  tools: {
    command: "tools [sources..]",
    describe: "Show the tools of a spec or a project",
    builder: (command: Argv) =>
      addSourceOptions(command)
        .positional("sources", {
          type: "string",
          array: true,
          describe: "Sources, as for generate, or a project directory",
        })
        .option("json", { type: "boolean", describe: "Print the permitted tools and skipped operations as JSON" })
        .option("format", {
          ...defineChoices(["openai", "anthropic", "gemini"]),
          describe: "Export the permitted tools for a vendor's function calling",
        })
        .option("all", { type: "boolean", describe: "Ignore the vendor's limit on tools per request" })
        .implies("all", "format"),
  },
  call: {
    command: "call <dir> <tool> [arguments]",
    describe: "Call a tool of a project",
    builder: (command: Argv) =>
      command
        .positional("dir", REQUIRED_DIRECTORY_ARGUMENT)
        .positional("tool", { type: "string", demandOption: true, describe: "The tool name" })
        .positional("arguments", { type: "string", describe: "The tool arguments, as a JSON object" })
        .option("dry-run", { type: "boolean", describe: "Show the requests instead of sending them" })
        .option("access", { ...SOURCE_OPTIONS.access, describe: "The access level for this call" })
        .option("json", { type: "boolean", describe: "Print the full MCP result, including images and files" }),
  },
  serve: {
    command: "serve <sources..>",
    describe: "Run a server without generating a project",
    builder: (command: Argv) =>
      addSourceOptions(command)
        .positional("sources", { ...SOURCES_ARGUMENT, demandOption: true })
        .option("watch", { type: "boolean", describe: "Reload when a source changes, and notify the client" })
        .option("http", { type: "string", conflicts: "watch", describe: "Serve HTTP on this port instead of stdio" })
        .option("host", {
          type: "string",
          implies: "http",
          describe: "The IP address to listen on. Default: 127.0.0.1",
        }),
  },
  diff: {
    command: "diff [dir]",
    describe: "Show how regenerating would change the tools",
    builder: (command: Argv) =>
      addSourceOptions(command)
        .positional("dir", DIRECTORY_ARGUMENT)
        .option("against", { ...LIST_OPTION, describe: "A source to read instead of the configured source" })
        .option("format", { ...defineChoices(["text", "markdown", "json"]), describe: "The report format" })
        .option("json", { type: "boolean", describe: "Short for --format json" })
        .option("markdown", { type: "boolean", describe: "Short for --format markdown" })
        .option("all", { type: "boolean", describe: "List every change without truncation" })
        .option("recurate", RECURATE_OPTION)
        .option("fail-on", {
          ...defineChoices([...CHANGE_SEVERITIES, "never"]),
          default: CHANGE_SEVERITIES[0],
          describe: "The minimum severity that causes exit status 1",
        }),
  },
  review: {
    command: "review [dir..]",
    describe: "Inspect, lint, edit and approve a project's tools",
    builder: (command: Argv) =>
      command
        .usage("$0 review [dir]\n\nInspect, lint, edit and approve a project's tools")
        .positional("dir", { type: "string", array: true, describe: "The project directory. Default: ." })
        .option("web", { type: "boolean", describe: "Review in a browser" })
        .option("port", { ...NUMBER_OPTION, describe: "The port for --web" })
        .option("check", { type: "boolean", describe: "Exit with status 1 if a tool is unapproved or has an error" })
        .option("approve", { ...LIST_OPTION, describe: "Approve these tools or toolsets" })
        .option("approve-all", { type: "boolean", describe: "Approve every exposed tool that has no error" })
        .option("revoke", { ...LIST_OPTION, describe: "Revoke the approval of these tools or toolsets" })
        .option("show", { ...LIST_OPTION, describe: "Print these tools or toolsets in full" })
        .option("access", {
          ...SOURCE_OPTIONS.access,
          describe: "Review at this access level instead of the project's",
        })
        .option("format", { ...defineChoices(["text", "markdown", "json", "sarif"]), describe: "The report format" })
        .option("json", { type: "boolean", describe: "Short for --format json" })
        .option("markdown", { type: "boolean", describe: "Short for --format markdown" })
        .option("sarif", { type: "boolean", describe: "Short for --format sarif" })
        .option("all", { type: "boolean", describe: "Do not truncate lists" })
        .implies("port", "web")
        .conflicts("web", ["check", "approve", "approve-all", "revoke", "show", "format", "json", "markdown", "sarif"])
        .conflicts("show", ["check", "approve", "approve-all", "revoke", "format", "json", "markdown", "sarif"])
        .conflicts("revoke", ["approve", "approve-all"]),
  },
  eval: {
    command: "eval <dir> <cases>",
    describe: "Measure tool search recall on labeled requests",
    builder: (command: Argv) =>
      command
        .positional("dir", REQUIRED_DIRECTORY_ARGUMENT)
        .positional("cases", { type: "string", demandOption: true, describe: "A JSON Lines file of requests" })
        .option("min", { ...NUMBER_OPTION, describe: "Exit with status 1 if recall@5 is below this value" })
        .option("json", { type: "boolean", describe: "Print the report as JSON" }),
  },
  pack: {
    command: "pack [dir]",
    describe: "Build an npm tarball, a Claude Desktop bundle and server.json",
    builder: (command: Argv) =>
      command
        .positional("dir", DIRECTORY_ARGUMENT)
        .option("output", {
          ...STRING_OPTION,
          alias: "o",
          describe: "The output directory. Default: release/ in the project",
        })
        .option("json", { type: "boolean", describe: "Print the result as JSON" }),
  },
  completion: {
    command: "completion [shell]",
    describe: "Print a shell's completion script",
    builder: (command: Argv) =>
      command.positional("shell", { type: "string", choices: SUPPORTED_SHELLS, describe: "Default: $SHELL" }),
  },
};

export type CommandName = keyof typeof COMMAND_DEFINITIONS;

export type CommandArguments<Name extends CommandName> = Awaited<
  ReturnType<(typeof COMMAND_DEFINITIONS)[Name]["builder"]>["argv"]
>;
