import { createInterface } from "node:readline/promises";
import { approveItems, findItemsByName } from "../app/review/approve.js";
import { InputError } from "../errors/input-error.js";
import { isEmpty } from "../json/values.js";
import { DESCRIPTION_SECTIONS, type ReviewItem } from "../review/item.js";
import { formatReviewSummary } from "../review/reports/counts.js";
import { formatToolDetails } from "../review/reports/text.js";
import type { Review } from "../review/review.js";
import type { ReviewStore } from "../review/review-store.js";
import {
  getEditableSections,
  listEditableArguments,
  requireGeneratedTool,
  type ToolEdit,
} from "../review/tool-edit.js";
import { removeInvisibleCharacters } from "../text/invisible-characters.js";
import { formatNotice } from "./hints.js";
import { formatApprovalResult, printReviewLines } from "./reports/review.js";

/** Reads a line that is prefilled with `initialText`. */
type Prompt = (label: string, initialText?: string) => Promise<string>;

const ACTIONS_BY_KEY = { a: "approve", t: "toolset", e: "edit", s: "skip", x: "exclude", q: "quit" } as const;
const ACTION_PROMPT = "[a]pprove, approve [t]oolset, [e]dit, [s]kip, e[x]clude, [q]uit? ";

/** Prompts for each pending tool in priority order. Saves each decision immediately, so the user can quit at any time. */
export async function runInteractiveReview(store: ReviewStore, { access }: Review): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout, historySize: 0 });
  const closeController = new AbortController();
  terminal.on("SIGINT", () => terminal.close()).on("close", () => closeController.abort());
  const promptForText: Prompt = async (label, initialText = "") => {
    const input = terminal.question(label, { signal: closeController.signal });
    terminal.write(initialText);
    return (await input).trim();
  };
  const skippedKeys = new Set<string>();
  let currentKey: string | undefined;
  try {
    for (;;) {
      const review = await store.loadCurrentReview(access);
      const remainingItems = review.listPendingItems().filter(({ key }) => !skippedKeys.has(key));
      const item = remainingItems.find(({ key }) => key === currentKey) ?? remainingItems[0];
      if (!item) break;
      printReviewLines([
        "",
        `── ${remainingItems.length} remaining ${"─".repeat(40)}`,
        ...formatToolDetails(item, review),
      ]);
      const action = await promptForAction(promptForText);
      if (action === "quit") break;
      if (action === "skip") skippedKeys.add(item.key);
      currentKey = item.key;
      try {
        if (action === "edit") await editTool(store, review, item, promptForText);
        else if (action === "exclude") printReviewLines((await store.excludeTool(item)).warnings);
        else if (action !== "skip") {
          const items = action === "toolset" ? findItemsByName(review, [item.tool.toolset]) : [item];
          printReviewLines(formatApprovalResult(await approveItems(store, review, items), review));
        }
      } catch (error) {
        // A stale project aborts the interactive review, as it aborts the command.
        if (!(error instanceof InputError) || store.getStaleReason()) throw error;
        printReviewLines([formatNotice(error)]);
      }
    }
  } catch (error) {
    if (!closeController.signal.aborted) throw error;
  } finally {
    terminal.close();
  }
  printReviewLines(["", formatReviewSummary(await store.loadCurrentReview(access))]);
}

async function promptForAction(promptForText: Prompt): Promise<(typeof ACTIONS_BY_KEY)[keyof typeof ACTIONS_BY_KEY]> {
  for (;;) {
    const input = (await promptForText(ACTION_PROMPT)).toLowerCase();
    const [, action] = Object.entries(ACTIONS_BY_KEY).find((names: string[]) => names.includes(input)) ?? [];
    if (action) return action;
  }
}

async function editTool(store: ReviewStore, review: Review, item: ReviewItem, promptForText: Prompt): Promise<void> {
  const tool = requireGeneratedTool(item);
  printReviewLines(["Edit the value and press Enter, or press Enter to keep it. Ctrl+U clears the line."]);
  const promptForChanges = async (fields: [label: string, text: string][]): Promise<Record<string, string>> => {
    const changedValues: Record<string, string> = {};
    for (const [label, text] of fields) {
      const initialText = removeInvisibleCharacters(text).replace(/\s+/g, " ").trim();
      const input = await promptForText(`${removeInvisibleCharacters(label)}: `, initialText);
      if (input !== initialText) changedValues[label] = input;
    }
    return changedValues;
  };
  const sections = getEditableSections(item, review);
  const { name } = await promptForChanges([["name", tool.name]]);
  const description = await promptForChanges(DESCRIPTION_SECTIONS.map((section) => [section, sections[section]]));
  const argumentNames = listEditableArguments(item);
  const shouldEditArguments =
    argumentNames.length > 0 && /^y/i.test(await promptForText("Edit argument descriptions? [y/N] "));
  const { properties } = tool.inputSchema;
  const argumentDescriptions = await promptForChanges(
    shouldEditArguments ? argumentNames.map((key) => [key, properties[key]?.description ?? ""]) : [],
  );
  const changes: ToolEdit = { name, description, arguments: argumentDescriptions };
  if (name !== undefined || !isEmpty(description) || !isEmpty(argumentDescriptions))
    printReviewLines((await store.editTool(item, changes, item.config)).warnings);
}
