import { checkProjectHealth } from "../../app/doctor/index.js";
import type { CommandArguments } from "../command-definitions.js";
import { formatGenerateCommand } from "../hints.js";
import { printJson, printLines } from "../output.js";
import { formatHealthReport } from "../reports/health.js";

export async function runCommand({ dir: directory, json }: CommandArguments<"doctor">): Promise<void> {
  const report = await checkProjectHealth({ directory, generateCommand: formatGenerateCommand(directory) });
  if (json) printJson(report);
  else printLines(formatHealthReport(report));
  if (report.findings.length > 0) process.exitCode = 1;
}
