import { exportTools } from "../../app/tools/function-calling.js";
import { loadServer } from "../../app/tools/load-server.js";
import { createToolReports, type ToolReport } from "../../app/tools/tool-report.js";
import { InputError } from "../../errors/input-error.js";
import { deduplicate } from "../../json/values.js";
import type { Plan } from "../../model/plan.js";
import { isProject } from "../../project/project-directory.js";
import { formatCount } from "../../text/format-count.js";
import type { CommandArguments } from "../command-definitions.js";
import { logger } from "../hints.js";
import { applyStyle, type OutputLine, printJson, printLines } from "../output.js";
import { parseSourceOptions, SOURCE_OPTIONS } from "../source-options.js";

export async function runCommand(args: CommandArguments<"tools">): Promise<void> {
  const { sources: specs = [], format } = args;
  const [firstSpec = "."] = specs;
  const directory = specs.length <= 1 && isProject(firstSpec) ? firstSpec : undefined;
  const flag = Object.keys(SOURCE_OPTIONS).find((option) => option !== "access" && option in args);
  if (directory !== undefined && flag)
    throw new InputError("invalid_option", `--${flag} modifies the project. Pass it to mcpgen generate instead.`);
  const options = parseSourceOptions(args);
  const { service, skippedOperations } = await loadServer({ directory, specs, options }, logger);
  const { registry } = service;
  if (format) printJson(exportTools(registry, { format, shouldExportAll: args.all }, logger));
  else if (args.json) printJson({ tools: createToolReports(registry), skipped: skippedOperations });
  else printLines(formatToolReports(createToolReports(registry), registry.policy.access, skippedOperations));
}

function formatToolReports(tools: ToolReport[], access: string, skippedOperations: Plan["skipped"]): OutputLine[] {
  const listedCount = tools.filter((tool) => tool.listed).length;
  return [
    ...deduplicate(tools.map(({ toolset }) => toolset)).flatMap((toolset) => [
      [applyStyle("bold", toolset)],
      ...tools.filter((tool) => tool.toolset === toolset).flatMap(formatToolReport),
      "",
    ]),
    ...skippedOperations.map(({ operation, reason }) => `Skipped ${operation}: ${reason}`),
    `${formatCount(tools.length, "tool")} at ${access} access, ${listedCount} of them listed. A ? marks an optional argument.`,
  ];
}

function formatToolReport({ name, description, inputSchema, effect, listed: isListed }: ToolReport): OutputLine[] {
  const args = Object.keys(inputSchema.properties ?? {}).map((key) =>
    inputSchema.required?.includes(key) ? key : `${key}?`,
  );
  const label = effect === "destructive" ? " [destructive]" : effect === "read" ? "" : " [writes]";
  return [
    [
      applyStyle("cyan", `  ${name}`),
      `(${args.join(", ")})`,
      applyStyle("yellow", label),
      isListed ? "" : " [found by search]",
    ],
    `    ${description}`,
  ];
}
