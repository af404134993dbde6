import type { Logger } from "../app/logger.js";
import { type Notice, OptionError } from "../errors/input-error.js";
import type { Hint } from "../model/hint.js";
import { printWarning, quoteShellArgument } from "./output.js";

const HINT_FORMATTERS: Record<Hint["action"], (value: string) => string> = {
  generate: (directory) => `Run: ${formatGenerateCommand(directory)}`,
  generateOnline: () => "Run mcpgen generate without --offline.",
  createProject: (directory) => `To create one, run: mcpgen SOURCE -o ${quoteShellArgument(directory)}`,
  passSource: () => "For example: mcpgen openapi.yaml",
  passAgainst: () => "Pass a project directory, and the new source with --against.",
  passOutput: () => "Pass another directory with -o.",
  passDialect: (dialects) => `Pass --dialect ${dialects}.`,
  passHeader: () => 'Or pass --header "Name: value".',
  passCa: () => "Or pass --ca FILE.",
  passName: () => "Pass --name NAME to set the source's name.",
  passOverlay: () => "Or pass it with --overlay, in addition to the spec.",
  passArazzo: () => "Or pass it with --arazzo, in addition to the spec.",
  allowRef: (location) => `To allow the reference, pass --allow-ref ${quoteShellArgument(location)}`,
  overwriteFile: () => "Pass --force to back it up and overwrite it.",
  ignoreRestrictions: () => "Or pass --force to continue. mcpgen diff lists all stale restrictions.",
  replaceEntry: () => "Choose another --name, or replace it with --force.",
  printEntry: () => "Add the output of --print manually.",
  raiseAccess: () => "Add --access all, or pass the tool names.",
  exportAll: () => "Select tools with MCP_TOOLSETS, or export all tools with --all.",
};

/** The options whose flag is not their name in kebab case. */
const FLAGS_BY_OPTION: Record<string, string> = {
  specHeaders: "header",
  allowRefs: "allow-ref",
  overlays: "overlay",
};

export function formatGenerateCommand(directory: string): string {
  return `mcpgen generate -o ${quoteShellArgument(directory)}`;
}

export function formatHint({ action, value = "" }: Hint): string {
  return HINT_FORMATTERS[action](value);
}

/** Formats `notice` in terms of flags and commands. */
export function formatNotice(notice: Notice): string {
  const { message, hint } = notice;
  if (!(notice instanceof OptionError)) return hint ? `${message} ${formatHint(hint)}` : message;
  const flag = FLAGS_BY_OPTION[notice.option] ?? notice.option.replace(/[A-Z]/g, "-$&").toLowerCase();
  return `--${flag}: ${notice.reason}`;
}

export const logger: Logger = { warn: (notice) => printWarning(formatNotice(notice)) };
