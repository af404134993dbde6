import { type CheckResult, checkProject } from "../../app/generate/check.js";
import { type GenerationResult, generateProject, watchProject } from "../../app/generate/generate-project.js";
import { createGenerationSummary } from "../../app/generate/summary.js";
import { parsePatterns } from "../../app/source-options.js";
import { InputError } from "../../errors/input-error.js";
import { isProject } from "../../project/project-directory.js";
import type { CommandArguments } from "../command-definitions.js";
import { formatNotice, logger } from "../hints.js";
import { printJson, printLines, quoteShellArgument, showProgress } from "../output.js";
import { formatGenerationSummary } from "../reports/generation.js";
import { parseSourceOptions } from "../source-options.js";

export async function runCommand(args: CommandArguments<"generate">): Promise<void> {
  const { sources = [], output, json, offline, check, force, recurate } = args;
  const [firstSource = "."] = sources;
  const isProjectArgument = output === undefined && sources.length <= 1 && isProject(firstSource);
  const [specs, directory] = isProjectArgument ? [[], firstSource] : [sources, output];
  if ((offline || check) && specs.length > 0)
    throw new InputError(
      "invalid_option",
      `--${check ? "check" : "offline"} reads the copies in sources/ and does not accept a source argument.`,
    );
  const [options, admitPatterns] = [parseSourceOptions(args), parsePatterns(args.admit)];
  const request = { specs, options, directory, offline, force, recurate, admitPatterns, logger };
  if (check) return printCheckResult(await checkProject(request), json);

  function printSummary(generation: GenerationResult): void {
    const summary = createGenerationSummary(generation);
    if (json) printJson(summary);
    else printLines(formatGenerationSummary(summary, generation));
  }
  const progressLogger = { ...logger, reportProgress: showProgress };
  const generation = await generateProject({ ...request, logger: progressLogger }).finally(showProgress);
  printSummary(generation);
  if (args.watch) await watchProject(generation, logger, printSummary);
}

function printCheckResult(result: CheckResult, json?: boolean): void {
  const { directory, outdatedPaths, compatibilityWarnings: warnings, copyError, isBuilt } = result;
  const statusLines =
    outdatedPaths.length === 0
      ? [`${directory} is up to date.`, ...(isBuilt ? [] : ["The server is not built: dist/server.js is missing."])]
      : [
          `${directory} is out of date:`,
          ...outdatedPaths.map((file) => `  ${file}`),
          `Run: mcpgen generate ${copyError ? "" : "--offline "}-o ${quoteShellArgument(directory)}`,
        ];
  if (json)
    printJson({
      folder: directory,
      outdated: outdatedPaths,
      misfits: copyError ? [formatNotice(copyError)] : warnings,
    });
  else printLines([...warnings, ...statusLines]);
  if (outdatedPaths.length > 0) process.exitCode = 1;
}
