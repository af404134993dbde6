import path from "node:path";
import { type ConnectResult, connectClient } from "../../app/connect/connect-client.js";
import type { CommandArguments } from "../command-definitions.js";
import { applyStyle, printLines, printWarning, quoteShellArgument } from "../output.js";

export async function runCommand({ dir: directory, ...options }: CommandArguments<"connect">): Promise<void> {
  const result = await connectClient({ ...options, directory });
  if (result.kind === "manual") return printManualSetup(result);
  if (result.kind === "printed") {
    printLines(result.entryText.trimEnd().split("\n"));
    return printWarning(`Add this entry to ${result.file}.`);
  }
  const { client, name, file, scope, isChanged, missingVariables } = result;
  const lines = [
    isChanged ? `Added ${name} to ${file}.` : `${name} is already configured in ${file}.`,
    scope === "project" &&
      `${client.title} loads the server in this directory only. Use --scope user for all directories.`,
    missingVariables?.length &&
      `The client does not inherit this shell's environment variables. Set ${missingVariables.join(", ")} in ${path.join(directory, ".env")}.`,
    missingVariables && `Check the settings: mcpgen doctor ${quoteShellArgument(directory)}`,
    client.file?.reloadHint,
  ];
  printLines(lines.filter((line) => typeof line === "string"));
}

function printManualSetup({ client, menuPath, fields, serverFile }: ConnectResult & { kind: "manual" }): void {
  const labelWidth = Math.max(...Object.keys(fields).map(({ length }) => length)) + 2;
  printLines([
    `In ${client.title}, open ${menuPath}:`,
    ...Object.entries(fields).map(([label, text]) => [`  ${label.padEnd(labelWidth)}`, applyStyle("cyan", text)]),
  ]);
  if (serverFile)
    printLines([
      `Run the server: node ${quoteShellArgument(serverFile)} --http 3000`,
      "For a remote or containerized client, also set --host, MCP_PUBLIC_URL and MCP_API_KEYS.",
    ]);
}
