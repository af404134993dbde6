import { getValueAtPath, isJsonObject, type Json, type JsonObject } from "../../json/values.js";
import type { ListShape } from "../../model/plan.js";
import type { OperationCall } from "../backend.js";
import { ToolError } from "../errors.js";
import { compactItems } from "../results/compact.js";
import { fetchPage, MAX_PAGE_ITEMS } from "../results/page.js";
import type { OperationSender } from "../results/page-reader.js";
import type { LookupOptions } from "./module-types.js";

const MAX_PAGES = 10;
/** A read scans at least this many pages for a duplicate match. */
const MIN_PAGES_FOR_READ = 3;
const MAX_CANDIDATES = 10;

/** Finds the single item that matches `name`. Otherwise throws with candidates, even if only one is a partial match. */
export async function findItemByName(
  sendCall: OperationSender,
  call: OperationCall,
  listShape: ListShape,
  { argument, name, fields, isStrict }: LookupOptions,
): Promise<{ item: JsonObject; notes: string[] }> {
  const normalizeName = (text: string): string => (isStrict ? text : text.normalize("NFKC").trim().toLowerCase());
  const getItemNames = (item: JsonObject): string[] =>
    fields.map((field) => getValueAtPath(item, field.split("."))).filter((value) => typeof value === "string");
  const isMatch = (item: JsonObject): boolean => getItemNames(item).map(normalizeName).includes(normalizeName(name));

  // An item can appear on two pages if the list order changes between requests.
  const uniqueItems = new Map<string, JsonObject>();
  let matches: JsonObject[] = [];
  let cursor: string | undefined;
  let isComplete = false;
  let hasShifted = false;
  for (let pageCount = 1; pageCount <= MAX_PAGES; pageCount++) {
    const { page } = await fetchPage(sendCall, call, listShape, { cursor, limit: MAX_PAGE_ITEMS });
    for (const item of page?.items.filter(isJsonObject) ?? []) uniqueItems.set(JSON.stringify(item), item);
    hasShifted ||= page?.hasShifted ?? false;
    matches = [...uniqueItems.values()].filter(isMatch);
    cursor = page?.getNextCursor(page.items.length);
    isComplete = page !== undefined && !cursor && !page.incompleteReason && !hasShifted;
    if (!cursor || matches.length > 1 || (!isStrict && matches.length === 1 && pageCount >= MIN_PAGES_FOR_READ)) break;
  }

  const [item] = matches;
  if (item && matches.length === 1 && (isComplete || !isStrict)) {
    const note = `${argument} matched once in the first ${uniqueItems.size} results; the list may have more.`;
    return { item, notes: isComplete ? [] : [note] };
  }
  const isPartialMatch = (candidate: JsonObject): boolean =>
    getItemNames(candidate).some((text) => text.toLowerCase().includes(name.toLowerCase()));
  const rankedItems = [...uniqueItems.values()].sort((a, b) => Number(isPartialMatch(b)) - Number(isPartialMatch(a)));
  const candidates: Json[] = (item ? matches : rankedItems).slice(0, MAX_CANDIDATES);
  const cause = describeLookupFailure(matches.length, isComplete);
  const hint = candidates.length > 0 ? "Retry with the ID of an item in candidates." : "Verify the name.";
  throw new ToolError(`${cause} ${argument}. ${hint}`, {
    candidates: compactItems(candidates, listShape.fields, []) ?? candidates,
  });
}

function describeLookupFailure(matchCount: number, isComplete: boolean): string {
  if (matchCount > 1) return "Multiple items match this";
  if (matchCount === 1) return "The list was only partially read, so other items may match this";
  if (isComplete) return "No item exactly matches this";
  return "The list was only partially read, and no fetched item matches this";
}
