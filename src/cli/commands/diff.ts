import { diffProject } from "../../app/generate/diff-project.js";
import { CHANGE_SEVERITIES, convertToPublicChange, getVersionBump } from "../../diff/change.js";
import { formatMarkdownDiff, formatTextDiff } from "../../diff/report.js";
import type { CommandArguments } from "../command-definitions.js";
import { logger } from "../hints.js";
import { printJson, printLines, printWarning } from "../output.js";
import { parseSourceOptions } from "../source-options.js";

export async function runCommand(args: CommandArguments<"diff">): Promise<void> {
  const { dir: directory, against: specs = [], recurate, failOn } = args;
  const request = { directory, specs, options: parseSourceOptions(args), recurate, logger };
  const { changes, baseline, compatibilityWarnings: warnings } = await diffProject(request);
  const format = args.format ?? (args.json ? "json" : args.markdown ? "markdown" : "text");
  if (format === "json")
    printJson({ changes: changes.map(convertToPublicChange), bump: getVersionBump(changes), misfits: warnings });
  else if (format === "markdown") printLines(formatMarkdownDiff(changes, baseline.profile.version, warnings, args.all));
  else {
    printLines(formatTextDiff(changes, baseline.profile.version, args.all));
    warnings.forEach(printWarning);
  }
  const failingSeverities = failOn === "never" ? [] : CHANGE_SEVERITIES.slice(0, CHANGE_SEVERITIES.indexOf(failOn) + 1);
  if (changes.some(({ severity }) => failingSeverities.includes(severity))) process.exitCode = 1;
}
