import { type EvaluationReport, evaluateProject } from "../../app/evaluate/evaluate-project.js";
import { OptionError } from "../../errors/input-error.js";
import { formatCount } from "../../text/format-count.js";
import type { CommandArguments } from "../command-definitions.js";
import { logger } from "../hints.js";
import { printJson, printLines, reportFailure } from "../output.js";

export async function runCommand({ dir, cases, min: minRecall = 0, json }: CommandArguments<"eval">): Promise<void> {
  if (!(minRecall >= 0 && minRecall <= 1))
    throw new OptionError("min", `must be a number from 0 to 1, got ${minRecall}.`);
  const report = await evaluateProject(dir, cases, logger);
  if (json) printJson(report);
  else printLines(formatReport(report));
  if (report.recallAt5 < minRecall)
    reportFailure(`recall@5 is ${report.recallAt5.toFixed(3)}, which is below --min ${minRecall}.`);
}

function formatReport({ cases, recallAt1, recallAt5, operationsPerTool, misses }: EvaluationReport): string[] {
  return [
    ...misses.flatMap((miss) => [
      `line ${miss.line}: ${miss.request}`,
      `  missing: ${miss.missing.join(", ")}`,
      `  found:   ${miss.found.join(", ") || "none"}`,
      ...miss.notes.map((note) => `  ${note}`),
      "",
    ]),
    `${formatCount(cases, "case")}, ${misses.length} with missing results.`,
    `recall@1 ${recallAt1.toFixed(3)}, recall@5 ${recallAt5.toFixed(3)}, ${operationsPerTool.toFixed(2)} operations per returned tool.`,
  ];
}
