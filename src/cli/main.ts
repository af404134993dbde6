import type { AddressInfo } from "node:net";
import { getSystemErrorMap } from "node:util";
import yargs, { type Argv, type FallbackCompletionFunction } from "yargs";
import { InputError } from "../errors/input-error.js";
import { readPackageManifest } from "../installation.js";
import { COMMAND_DEFINITIONS } from "./command-definitions.js";
import { COMMANDS } from "./commands/index.js";
import { HELP_EXAMPLES } from "./examples.js";
import { formatNotice } from "./hints.js";
import { printWarning } from "./output.js";
import { addDefaultCommand, createUsageError, rejectEmptyValues } from "./usage-errors.js";

const HELP_WIDTH_COLUMNS = 80;

export async function main(rawArgs: string[]): Promise<void> {
  try {
    const args = addDefaultCommand(rawArgs);
    const parser = createParser();
    await parser
      .check(rejectEmptyValues)
      .fail((message, error) => {
        throw message ? createUsageError(message, args, getOptionNames(parser)) : error;
      })
      .parseAsync(args);
  } catch (error) {
    printWarning(formatError(error));
    process.exitCode = 2;
  }
}

/** Returns the help text by command name, with "" for the top level. The build writes it to dist/help.json. */
export async function renderHelpPages(): Promise<Record<string, string>> {
  const pages: Record<string, string> = {};
  for (const name of ["", ...Object.keys(COMMAND_DEFINITIONS)]) {
    const examples = (HELP_EXAMPLES[name] ?? []).flatMap(([description, exampleArgs]) => [
      `  # ${description}`,
      `  mcpgen ${exampleArgs}`,
    ]);
    await createParser().parseAsync([name, "--help"].filter(Boolean), {}, (_error, _arguments, text) => {
      pages[name] = [removeTypeLabels(text), "", "Examples:", ...examples].join("\n");
    });
  }
  return pages;
}

function createParser(): Argv {
  return yargs()
    .scriptName("mcpgen")
    .locale("en")
    .usage("$0 <command>\n\nGenerate an MCP server from an OpenAPI description or a SQL schema")
    .parserConfiguration({
      "boolean-negation": false,
      "greedy-arrays": false,
      "dot-notation": false,
      "parse-positional-numbers": false,
    })
    .command(COMMANDS)
    .completion("complete", false, filterCompletions)
    .version(readPackageManifest().version)
    .alias("help", "h")
    .strict()
    .wrap(HELP_WIDTH_COLUMNS);
}

/** Completes options only after a dash, because the shell completes file names only if the result is empty. */
const filterCompletions: FallbackCompletionFunction = (currentArg, _arguments, getDefaultCompletions, onComplete) =>
  getDefaultCompletions((_error, completions = []) =>
    onComplete(
      completions.filter((completion) => !(currentArg.startsWith("-") ? /^--\w\b(?!-)/ : /^-/).test(completion)),
    ),
  );

/** The yargs setting that hides type labels also hides the choices. */
function removeTypeLabels(helpText: string): string {
  return helpText
    .replace(/\s*\[(boolean|string|number|array)\]$/gm, "")
    .replace(/\[(boolean|string|number|array)\] /g, ({ length }) => " ".repeat(length));
}

/** Returns the options of the command being parsed. `getOptions` is missing from the yargs typings. */
function getOptionNames(parser: Argv): string[] {
  return Object.keys((parser as unknown as { getOptions(): { key: object } }).getOptions().key);
}

/** Rethrows an internal error, because a bug report needs its stack trace. */
function formatError(error: unknown): string {
  if (error instanceof InputError) return formatNotice(error);
  if (!(error instanceof Error && "syscall" in error)) throw error;
  const { errno = 0, path, address, port, message } = error as NodeJS.ErrnoException & Partial<AddressInfo>;
  const location = path ?? (address && `${address}:${port}`);
  const [, cause] = getSystemErrorMap().get(errno) ?? [];
  return location && cause ? `${location}: ${cause}.` : message;
}
