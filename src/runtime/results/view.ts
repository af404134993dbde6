import {
  copyWithValueAtPath,
  deduplicate,
  getValueAtPath,
  isJsonObject,
  type Json,
  type JsonObject,
  omitIfEmpty,
  omitUndefined,
} from "../../json/values.js";
import { canHoldSecret } from "../../secrets/field-names.js";
import { decodeBase64Content } from "./base64-content.js";
import { compactItems, compactObject, listEmptyFields, listOmittedFields } from "./compact.js";
import { FieldSelector } from "./field-selector.js";
import { type ListPage, MAX_PAGE_ITEMS } from "./page.js";
import { type RedactionOptions, redactFields } from "./redact.js";
import {
  countItemsWithinLength,
  formatContinuationPath,
  getJsonLength,
  type Truncation,
  truncateJson,
} from "./truncate.js";

export interface ViewOptions {
  maxChars: number;
  fields?: string[];
  redactionOptions: RedactionOptions;
}

const MAX_REPORTED_FIELDS = 24;
const MAX_NAME_CHARS = 60;

/** Collects the fields that a view omits, redacts or truncates, so that the result can report them. */
class OmissionTracker {
  readonly redactedPaths = new Set<string>();
  readonly omittedFields = new Set<string>();
  readonly emptyFields = new Set<string>();
  readonly truncations: Truncation[] = [];
  selector?: FieldSelector;

  selectFields(fields: string[], values: Json[]): Json[] {
    const selector = new FieldSelector(fields);
    const selectedValues = values.map((value) => selector.selectFields(value));
    this.selector = selector;
    if (selector.unmatchedPaths.length > 0)
      for (const name of listOmittedFields(values, selectedValues)) this.omittedFields.add(name);
    return selectedValues;
  }

  buildReport(hasValues: boolean): JsonObject {
    const cutPaths = this.truncations.map((truncation) => formatContinuationPath(truncation, this.selector?.offsets));
    return omitUndefined({
      left_out: formatNames(this.omittedFields, MAX_REPORTED_FIELDS),
      empty: formatNames(this.emptyFields, MAX_REPORTED_FIELDS),
      cut: formatNames(cutPaths, 6, 120),
      hidden: formatNames(this.redactedPaths, 10),
      not_found: formatNames(hasValues ? (this.selector?.unmatchedPaths ?? []) : [], 10),
    }) as JsonObject;
  }
}

function formatNames(names: Iterable<string>, maxCount: number, maxChars = MAX_NAME_CHARS): string[] | undefined {
  const uniqueNames = deduplicate(names);
  const reportedNames = uniqueNames.slice(0, maxCount).map((name) => name.slice(0, maxChars));
  return uniqueNames.length > maxCount ? [...reportedNames, "…"] : omitIfEmpty(reportedNames);
}

/** Calls `buildView` with a decreasing budget until the view, including its omission report, is within `maxChars`. */
function buildWithinLimit(maxChars: number, buildView: (availableChars: number) => JsonObject): JsonObject {
  let availableChars = maxChars;
  for (;;) {
    const view = buildView(availableChars);
    const excessChars = getJsonLength(view) - maxChars;
    if (excessChars <= 0 || availableChars <= 0) return view;
    availableChars -= excessChars + 20;
  }
}

export function buildDataView(payload: Json, { maxChars, fields, redactionOptions }: ViewOptions): JsonObject {
  const omissions = new OmissionTracker();
  let content = unwrapPayload(payload, fields);
  // The wrapper's key may be the only indication that its content is secret or hidden.
  const wrapperPath = content === payload ? [] : Object.keys(payload as JsonObject).filter((key) => key !== "data");
  const decodedContent = decodeBase64Content(content);
  if (decodedContent && !redactionOptions.hide?.some((path) => path.toLowerCase() === decodedContent.key)) {
    content = copyWithValueAtPath(content, ["content_text"], decodedContent.text);
    for (const key of [decodedContent.key, "encoding"]) {
      if (fields || !getValueAtPath(content, [key])) continue;
      content = copyWithValueAtPath(content, [key], undefined);
      omissions.omittedFields.add(key);
    }
  }
  // Compaction only drops whole members, so it can safely run first and reduce the data to scan for secrets.
  const omittedPaths = new Set<string>();
  if (!fields) content = compactObject(content, omittedPaths);
  const redactedContent = redactFields(content, redactionOptions, omissions.redactedPaths, wrapperPath);
  for (const path of omittedPaths) omissions.omittedFields.add(redactionOptions.redactText(path));
  const [data = null] = fields ? omissions.selectFields(fields, [redactedContent]) : [redactedContent];
  return buildWithinLimit(maxChars, (availableChars) => {
    omissions.truncations.length = 0;
    return { data: truncateJson(data, availableChars - 10, omissions.truncations), ...omissions.buildReport(true) };
  });
}

export function buildPageView(
  page: ListPage,
  plannedFields: string[] | undefined,
  limit: number | undefined,
  options: ViewOptions,
): JsonObject {
  const { maxChars, fields, redactionOptions } = options;
  const omissions = new OmissionTracker();
  const pageItems = page.items.slice(0, Math.min(limit ?? MAX_PAGE_ITEMS, MAX_PAGE_ITEMS));
  // Items of a list such as `recovery_codes` are identifiable as secrets only by the list's name.
  const itemsPath = page.itemsName !== undefined && canHoldSecret(page.itemsName) ? [page.itemsName] : [];
  const redactedItems = redactFields(pageItems, redactionOptions, omissions.redactedPaths, itemsPath) as Json[];
  const compactedItems = fields ? undefined : compactItems(redactedItems, plannedFields, omissions.truncations);
  const items = fields ? omissions.selectFields(fields, redactedItems) : (compactedItems ?? redactedItems);
  if (compactedItems) {
    for (const name of listOmittedFields(redactedItems, compactedItems)) omissions.omittedFields.add(name);
    for (const name of listEmptyFields(redactedItems)) omissions.emptyFields.add(name);
  }
  const otherFields = page.otherFields && redactFields(page.otherFields, redactionOptions, omissions.redactedPaths);
  const pagingFields = page.pagingFields.slice(0, MAX_REPORTED_FIELDS).map((name) => name.slice(0, MAX_NAME_CHARS));
  const initialTruncationCount = omissions.truncations.length;

  return buildWithinLimit(maxChars, (availableChars) => {
    omissions.truncations.length = initialTruncationCount;
    const dataTruncations: Truncation[] = [];
    const data =
      otherFields &&
      truncateJson(otherFields, Math.max(availableChars / 3, availableChars - getJsonLength(items)), dataTruncations);
    const remainingChars = availableChars - (data ? getJsonLength(data) : 0);
    // Items over the budget move to the next page. An item is truncated only if it exceeds the budget alone.
    const itemCount = countItemsWithinLength(items, remainingChars);
    const returnedItems =
      itemCount > 0
        ? items.slice(0, itemCount)
        : items.slice(0, 1).map((item) => truncateJson(item, remainingChars, omissions.truncations));
    return omitUndefined({
      items: returnedItems,
      total: page.total,
      next_cursor: page.getNextCursor(returnedItems.length),
      data,
      data_is_cut: dataTruncations.length > 0 || undefined,
      paging_fields: omitIfEmpty(pagingFields),
      ...omissions.buildReport(items.length > 0),
    }) as JsonObject;
  });
}

/** Removes a sole `data` wrapper. If `fields` is set, removes any sole wrapper that no path refers to. */
function unwrapPayload(payload: Json, fields: string[] | undefined): Json {
  const [firstEntry, ...otherEntries] = isJsonObject(payload) ? Object.entries(payload) : [];
  if (!firstEntry || otherEntries.length > 0 || typeof firstEntry[1] !== "object") return payload;
  const [key, content] = firstEntry;
  const shouldUnwrap = fields ? !fields.some((path) => path.startsWith(key) || path === "*") : key === "data";
  return shouldUnwrap ? content : payload;
}
