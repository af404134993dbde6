import { approveAllItems, approveItems, findItemsByName, revokeItems } from "../../app/review/approve.js";
import { reviewProject } from "../../app/review/project-review-store.js";
import { parsePatterns } from "../../app/source-options.js";
import { InputError } from "../../errors/input-error.js";
import { isProject } from "../../project/project-directory.js";
import { formatToolDetails } from "../../review/reports/text.js";
import { formatCount } from "../../text/format-count.js";
import type { CommandArguments } from "../command-definitions.js";
import { formatNotice, logger } from "../hints.js";
import { printLines, printWarning, quoteShellArgument } from "../output.js";
import { formatApprovalResult, printReviewLines, printReviewReport } from "../reports/review.js";

export async function runCommand(args: CommandArguments<"review">): Promise<void> {
  const { access, check, approve, approveAll, revoke, web, port } = args;
  const { directory, names } = parsePositionals(args);
  // `--web` also accepts a stale project, because the page can regenerate it.
  const { store, review } = await reviewProject({ directory, access, allowStale: web }, logger);
  if (web) {
    const url = await (await import("../../review/web/server.js")).serveReviewPage(store, {
      port,
      access,
      formatError: formatNotice,
    });
    return printLines([`Review at ${url}`, "Press Ctrl+C to stop the server."]);
  }
  if (args.show)
    return printReviewLines(findItemsByName(review, names).flatMap((item) => formatToolDetails(item, review)));

  const format = args.format ?? (["markdown", "json", "sarif"] as const).find((name) => args[name]);
  // Status lines go to stderr if stdout carries a machine-readable report.
  const printStatus = (lines: string[]): void =>
    format && format !== "text" ? lines.forEach(printWarning) : printReviewLines(lines);
  if (revoke) printStatus([`Revoked the approval of ${formatCount(await revokeItems(store, review, names), "tool")}.`]);
  if (approve || approveAll) {
    const result = await (approveAll ? approveAllItems : approveItems)(store, review, findItemsByName(review, names));
    printStatus(formatApprovalResult(result, review));
    if (result.itemsWithErrors.some(({ tool }) => names.includes(tool.name))) process.exitCode = 1;
  }
  if ((revoke || approve || approveAll) && !check && !format) return;

  printReviewReport(review, directory, format ?? "text", Boolean(args.all || (check && !format)));
  if (check && !review.isPassing()) process.exitCode = 1;
  if (check || format || review.listPendingItems().length === 0) return;
  if (process.stdin.isTTY && process.stdout.isTTY)
    await (await import("../interactive-review.js")).runInteractiveReview(store, review);
  else printLines([`To review the pending tools, run: mcpgen review ${quoteShellArgument(directory)} --web`]);
}

/** In `review DIR --approve a b` and `review --approve a b`, yargs parses `b` as a positional. */
function parsePositionals({ dir: positionals = [], approve, revoke, show }: CommandArguments<"review">): {
  directory: string;
  names: string[];
} {
  const optionValues = approve ?? revoke ?? show;
  const directory = positionals.find(isProject) ?? (optionValues && isProject(".") ? "." : (positionals[0] ?? "."));
  const extraPositionals = positionals.filter((positional) => positional !== directory);
  if (!optionValues && extraPositionals.length > 0)
    throw new InputError(
      "invalid_option",
      `Unexpected argument ${extraPositionals[0]}: expected one project directory. See mcpgen --help.`,
    );
  return { directory, names: parsePatterns([...(optionValues ?? []), ...extraPositionals]) ?? [] };
}
