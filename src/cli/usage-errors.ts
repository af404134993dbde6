import { existsSync } from "node:fs";
import { InputError } from "../errors/input-error.js";
import { findClosestName, formatSuggestion } from "../text/suggestion.js";
import { COMMAND_DEFINITIONS, type CommandName } from "./command-definitions.js";

const COMMAND_NAMES = Object.keys(COMMAND_DEFINITIONS);

/** `mcpgen SOURCE` is shorthand for `mcpgen generate SOURCE`, so a mistyped command would be parsed as a file. */
export function addDefaultCommand(args: string[]): string[] {
  const [firstArg = ""] = args;
  if (firstArg === "--get-yargs-completions") return args;
  // yargs silently drops "-" and the arguments after "--".
  if (args.includes("-") || args.slice(0, -1).includes("--"))
    throw new InputError(
      "invalid_option",
      "Reading from standard input is unsupported. Pass a file path, prefixed with ./ if it starts with a dash.",
    );
  if (COMMAND_NAMES.includes(firstArg)) return args;
  if (/^[a-z][a-z-]*$/i.test(firstArg) && !existsSync(firstArg))
    throw new InputError(
      "invalid_option",
      `${firstArg} is not a command or an existing file.${formatSuggestion(firstArg, [...COMMAND_NAMES, "help"])} See mcpgen --help.`,
    );
  const misplacedCommand = args.find(
    (arg, index) => COMMAND_NAMES.includes(arg) && !existsSync(arg) && !/^-(?!-json$)/.test(args[index - 1] ?? ""),
  );
  if (misplacedCommand)
    throw new InputError(
      "invalid_option",
      `The command must be the first argument, as in: mcpgen ${misplacedCommand} …`,
    );
  return ["generate", ...args];
}

/** An unset shell variable expands to an empty argument, which would resolve to the working directory. */
export function rejectEmptyValues({ sources, ...values }: Record<string, unknown>): true {
  const emptyOption = Object.keys(values).find((name) => name.length > 1 && values[name] === "");
  if (emptyOption) throw new Error(`The value for ${emptyOption} is empty.`);
  if (Array.isArray(sources) && sources.includes("")) throw new Error("A source argument is empty.");
  return true;
}

/** Rewrites a yargs `message` in terms of CLI flags. Omits unexpected values, because they may be secrets. */
export function createUsageError(
  message: string,
  [command = "", ...args]: string[],
  optionNames: string[],
): InputError {
  return new InputError(
    "invalid_option",
    `${formatUsageMessage(message, command, args, optionNames.map(formatFlag))} See mcpgen ${command} --help.`,
  );
}

function formatUsageMessage(message: string, command: string, args: string[], flags: string[]): string {
  const usage = `Usage: mcpgen ${COMMAND_DEFINITIONS[command as CommandName]?.command ?? command}.`;
  if (/^Unknown arguments?: /.test(message))
    return describeUnknownOption(command, args, flags) ?? `Too many arguments. ${usage}`;
  const [, name = "", inputValue = "", choices] =
    /Argument: (\S+), Given: "?(.*?)"?, Choices: (.*)/.exec(message) ?? [];
  if (choices !== undefined) {
    const isOption = args.some((arg) => arg.startsWith(`--${name}`));
    return describeInvalidChoice(isOption ? `--${name}` : name, inputValue, choices.replaceAll('"', "").split(", "));
  }
  const [, optionWithoutValue] = /^Not enough arguments following: (.*)/.exec(message) ?? [];
  if (optionWithoutValue !== undefined) return `${formatFlag(optionWithoutValue)} requires a value.`;
  if (/^Not enough non-option/.test(message)) return `Missing required argument. ${usage}`;
  return message
    .replace(/\s+/g, " ")
    .replace(/\.?$/, ".")
    .replace(/^Arguments (\S+) and (\S+) are mutually exclusive/, "--$1 and --$2 are mutually exclusive")
    .replace(/^(?:Missing dependent arguments|Implications failed): (\S+) -> ([\w-]+)/, "--$1 requires --$2");
}

function describeUnknownOption(command: string, args: string[], flags: string[]): string | undefined {
  const unknownFlag = args
    .map((arg) => arg.split("=")[0] as string)
    .find((arg) => arg.startsWith("-") && !flags.includes(arg));
  if (!unknownFlag) return undefined;
  const suggestedFlag =
    flags.find((flag) => unknownFlag.length > 3 && flag.startsWith(unknownFlag)) ?? findClosestName(unknownFlag, flags);
  return `${command} has no option ${unknownFlag}.${suggestedFlag ? ` Did you mean ${suggestedFlag}?` : ""}`;
}

function describeInvalidChoice(name: string, inputValue: string, choices: string[]): string {
  const suggestedChoices = choices.filter((choice) => inputValue.startsWith(choice) || choice.startsWith(inputValue));
  const hint =
    suggestedChoices.length > 0 && inputValue !== ""
      ? ` Did you mean ${suggestedChoices.join(" or ")}?`
      : formatSuggestion(inputValue, choices);
  return `${name} must be one of ${choices.join(", ")}.${hint}`;
}

function formatFlag(option: string): string {
  return `${option.length > 1 ? "--" : "-"}${option}`;
}
