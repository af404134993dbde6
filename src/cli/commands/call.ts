import { isSafeNumber, parse } from "lossless-json";
import { callProjectTool } from "../../app/tools/call-tool.js";
import { InputError } from "../../errors/input-error.js";
import { isObject } from "../../json/values.js";
import { getErrorMessage } from "../../runtime/index.js";
import type { CommandArguments } from "../command-definitions.js";
import { logger } from "../hints.js";
import { printJson, quoteShellArgument } from "../output.js";

export async function runCommand(options: CommandArguments<"call">): Promise<void> {
  const { dir: directory, tool: toolName, access, dryRun } = options;
  const args = parseArguments(options.arguments ?? "{}");
  const result = await callProjectTool({ directory, toolName, args, access, dryRun }, logger);
  printJson(options.json ? result : result.structuredContent);
  if (result.isError) process.exitCode = 1;
}

function parseArguments(argumentsJson: string): Record<string, unknown> {
  let value: unknown;
  try {
    // Tools accept a number that exceeds double precision as a string of digits.
    value = parse(argumentsJson, null, (digits) => (isSafeNumber(digits) ? Number(digits) : digits));
  } catch (error) {
    throw new InputError(
      "invalid_option",
      `The arguments are not valid JSON: ${getErrorMessage(error)}. Quote them for your shell, as in ${quoteShellArgument('{"id": 1}')}.`,
    );
  }
  if (!isObject(value))
    throw new InputError("invalid_option", `The arguments must be a JSON object, as in '{"id": 1}'.`);
  return value;
}
