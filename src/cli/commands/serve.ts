import path from "node:path";
import { serveSources } from "../../app/serve/serve-sources.js";
import { InputError } from "../../errors/input-error.js";
import { isValidPort } from "../../http/port.js";
import { isProject } from "../../project/project-directory.js";
import type { CommandArguments } from "../command-definitions.js";
import { logger } from "../hints.js";
import { quoteShellArgument } from "../output.js";
import { parseSourceOptions } from "../source-options.js";

export async function runCommand(args: CommandArguments<"serve">): Promise<void> {
  const { sources: specs, watch, http: port, host = "" } = args;
  if (port !== undefined && !isValidPort(Number(port)))
    throw new InputError("invalid_option", `--http requires a port from 0 to 65535, got "${port}".`);
  const directory = specs.find(isProject);
  if (directory !== undefined) {
    const command = `node ${quoteShellArgument(path.join(directory, "dist/server.js"))}`;
    throw new InputError("invalid_option", `${directory} is a generated project, not a source. Run: ${command}`);
  }
  const http = port === undefined ? undefined : { port, host };
  await serveSources({ specs, options: parseSourceOptions(args), watch, http }, logger);
}
