import { packProject } from "../../app/pack/pack-project.js";
import { formatCount } from "../../text/format-count.js";
import type { CommandArguments } from "../command-definitions.js";
import { logger } from "../hints.js";
import { printJson, printLines, quoteShellArgument, reportFailure } from "../output.js";
import { printReviewReport } from "../reports/review.js";

export async function runCommand({ dir: directory, output, json }: CommandArguments<"pack">): Promise<void> {
  const result = await packProject({ directory, outputDirectory: output }, logger);
  if ("failedReview" in result) {
    printReviewReport(result.failedReview, directory, json ? "json" : "text", true);
    return reportFailure(`Cannot pack: the review check failed. Run: mcpgen review ${quoteShellArgument(directory)}`);
  }
  if ("leaks" in result) {
    if (json) printJson(result);
    else printLines(result.leaks);
    return reportFailure("Cannot pack: the packages would contain a secret.");
  }
  const { files, toolNames, unapprovedCount, placeholderName } = result;
  if (json) return printJson({ files, tools: toolNames, leftOut: unapprovedCount });
  printLines([
    `Packed ${formatCount(toolNames.length, "approved tool")}${unapprovedCount > 0 ? `, and omitted ${unapprovedCount} unapproved` : ""}.`,
    `  npm package:    ${files.npm}`,
    `  Claude Desktop: ${files.mcpb}`,
    `  MCP registry:   ${files.registry}`,
  ]);
  if (placeholderName)
    printLines([
      `The registry rejects the placeholder name ${placeholderName}. Set repository or mcpName in package.json first.`,
    ]);
}
