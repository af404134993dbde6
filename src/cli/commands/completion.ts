import path from "node:path";
import yargs from "yargs";
import { InputError } from "../../errors/input-error.js";
import { type CommandArguments, SUPPORTED_SHELLS } from "../command-definitions.js";
import { printLines } from "../output.js";

export async function runCommand({
  shell = path.basename(process.env.SHELL ?? ""),
}: CommandArguments<"completion">): Promise<void> {
  if (!SUPPORTED_SHELLS.includes(shell))
    throw new InputError(
      "invalid_option",
      `Unsupported shell "${shell}". Pass one of: ${SUPPORTED_SHELLS.join(", ")}.`,
    );
  // yargs detects the shell from these variables, both here and on each completion request.
  Object.assign(process.env, { SHELL: shell, ZSH_NAME: "" });
  await yargs()
    .scriptName("mcpgen")
    .completion()
    .parseAsync(["completion"], {}, (_error, _arguments, script) => {
      const lines = script
        .replace("mcpgen --get-yargs-completions", `env SHELL=${shell} $&`)
        // The -f flag would disable file name completion in fish.
        .replace("complete -f ", "complete ");
      printLines(lines.trimEnd().split("\n"));
    });
}
