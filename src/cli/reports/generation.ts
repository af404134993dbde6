import path from "node:path";
import type { GenerationResult } from "../../app/generate/generate-project.js";
import type { GenerationSummary } from "../../app/generate/summary.js";
import { CLIENT_LOADERS } from "../../connect/clients/index.js";
import { formatTextDiff } from "../../diff/report.js";
import { formatDiagnostic } from "../../errors/diagnostics.js";
import { deduplicate } from "../../json/values.js";
import { formatCount } from "../../text/format-count.js";
import { formatHint, formatNotice } from "../hints.js";
import { applyStyle, type OutputLine, quoteShellArgument, truncateList } from "../output.js";

const MAX_SECTION_ITEMS = 5;

export function formatGenerationSummary(
  summary: GenerationSummary,
  { changes, baseline, sources, warnings }: GenerationResult,
): OutputLine[] {
  const { folder: directory, written: writtenFiles, removed: removedFiles, variables, locked: addedCounts } = summary;
  const envFile = path.join(directory, ".env");
  const removedSuffix = removedFiles.length > 0 ? `, ${removedFiles.length} removed` : "";
  const accessHints = [
    addedCounts.write &&
      `MCP_ACCESS=write adds ${formatCount(addedCounts.write, "tool")} for create and update operations`,
    addedCounts.all &&
      `MCP_ACCESS=all adds ${formatCount(addedCounts.all, "tool")} for delete and credential operations`,
  ].filter(Boolean);
  // The skip reasons are stored in the lockfile, so they do not include these hints.
  const skipHints = sources.flatMap(({ catalog }) =>
    catalog.diagnostics.flatMap(({ skipped, hint }) => (skipped && hint ? formatHint(hint) : [])),
  );
  const warningLines = warnings.map((warning) =>
    formatNotice({ message: formatDiagnostic(warning), hint: warning.hint }),
  );
  return [
    ...(changes && baseline ? [...formatTextDiff(changes, baseline.profile.version), ""] : []),
    writtenFiles.length + removedFiles.length > 0
      ? `${directory}: ${formatCount(writtenFiles.length, "file")} written${removedSuffix}.`
      : `${directory} is up to date.`,
    `${formatCount(summary.operations, "operation")} in, ${formatCount(summary.tools, "tool")} out${summary.permitted < summary.tools ? `, of which ${summary.access} access allows ${summary.permitted}` : ""}.`,
    `tools/list contains ${formatCount(summary.listed, "tool")} and costs ${formatCount(summary.tokens, "token")}.`,
    ...formatSection(
      `${summary.skipped.length} skipped:`,
      summary.skipped.map(({ operation, reason }) => `${operation}: ${reason}`),
    ),
    ...deduplicate(skipHints),
    ...formatSection(`${formatCount(warnings.length, "warning")}:`, warningLines),
    ...(summary.attention.length > 0 ? ["Action required:", ...summary.attention.map((line) => `  ${line}`)] : []),
    "",
    ...Object.entries(summary.specVariables).map(
      ([name, description]) =>
        `Not saved, because it may be a secret: ${description}. Set ${name} to this value before regenerating.`,
    ),
    ...(variables.length > 0 ? [`Set ${variables.join(", ")} in ${envFile} (see .env.example).`] : []),
    ...summary.databases,
    ...(accessHints.length > 0 ? [`In ${envFile}, ${accessHints.join("; ")}.`] : []),
    ...[
      ["List the tools:", `mcpgen tools ${quoteShellArgument(directory)}`],
      ["Check the settings:", `mcpgen doctor ${quoteShellArgument(directory)}`],
      ["Connect a client:", `mcpgen connect CLIENT ${quoteShellArgument(directory)}`],
      ["Run the server:", `node ${quoteShellArgument(path.join(directory, "dist", "server.js"))}`],
    ].map(([label = "", command = ""]) => [label.padEnd(20), applyStyle("cyan", command)]),
    `CLIENT is one of ${Object.keys(CLIENT_LOADERS).join(", ")}.`,
  ];
}

function formatSection(heading: string, items: string[]): string[] {
  if (items.length === 0) return [];
  return [heading, ...truncateList(items, MAX_SECTION_ITEMS).map((item) => `  ${item}`)];
}
