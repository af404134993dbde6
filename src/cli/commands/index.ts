import type { CommandModule } from "yargs";
import { COMMAND_DEFINITIONS, type CommandArguments, type CommandName } from "../command-definitions.js";

/** Only the selected command is loaded, because loading all of them would dominate start-up time. */
const COMMAND_LOADERS: {
  [Name in CommandName]: () => Promise<{ runCommand(args: CommandArguments<Name>): Promise<void> }>;
} = {
  generate: () => import("./generate.js"),
  doctor: () => import("./doctor.js"),
  connect: () => import("./connect.js"),
  tools: () => import("./tools.js"),
  call: () => import("./call.js"),
  serve: () => import("./serve.js"),
  diff: () => import("./diff.js"),
  review: () => import("./review.js"),
  eval: () => import("./eval.js"),
  pack: () => import("./pack.js"),
  completion: () => import("./completion.js"),
};

export const COMMANDS: CommandModule[] = Object.entries(COMMAND_DEFINITIONS).map(([name, definition]) => ({
  ...definition,
  handler: async (args) => (await COMMAND_LOADERS[name as CommandName]()).runCommand(args as never),
}));
