import { isEmpty } from "../../json/values.js";
import { hasMatchingNoun, singularizeWord } from "../../language/nouns.js";
import {
  ANALYSIS_VERB_PATTERN,
  BOOLEAN_QUERY_PATTERN,
  LISTING_SEGMENT_PATTERN,
  QUERY_FIELD_PATTERN,
  REPORT_SEGMENT_PATTERN,
  RETURN_TEXT_PATTERN,
  TIME_RANGE_FIELD_PATTERN,
} from "../../language/read-words.js";
import { MULTIPLE_WORD_PATTERN } from "../../language/resource-words.js";
import { getVerbKind } from "../../language/verbs.js";
import { hasMatch } from "../../language/word-list.js";
import { splitWords } from "../../language/words.js";
import {
  LONG_POLL_VERB_PATTERN,
  MARKABLE_NOUN_PATTERN,
  MARKING_WORD_PATTERN,
  READABLE_ITEM_NOUN_PATTERN,
  SIDE_EFFECT_CHECK_PATTERN,
  WRITE_RESULT_FIELD_PATTERN,
} from "../../language/write-words.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { getPrimaryVariant } from "../../schema/variants.js";
import {
  type Action,
  getOpeningText,
  getPayloadFields,
  getPayloadInput,
  hasRecordId,
  parseDescriptionPhrase,
} from "./action.js";
import { listVerbs } from "./route.js";

/** One filter or paging field alone is not evidence of a query. */
const MIN_QUERY_FIELDS = 2;

/** Whether `verb`, which is a read in some APIs and a write in others, is a read in this POST operation. */
export function isReadInContext(verb: string | undefined, action: Action, definitions: Definitions): boolean {
  const { operation, segments, command } = action;
  if (verb === undefined || operation.output.outcome) return false;
  if (verb === "check" && /[^a-z]exists$/i.test(operation.id)) return true;
  if (!hasDataResponse(action)) return hasUndeclaredResponse(action) && isReadByRequestShape(verb, action, definitions);
  const openingText = getOpeningText(action);
  if (/long-running/i.test(openingText) || LONG_POLL_VERB_PATTERN.test(action.label.verb ?? "")) return false;
  if (verb === "read" || verb === "view") return isDataRead(verb, action);
  if (verb === "scan") {
    // A table scan accepts paging or filter fields. A virus or device scan starts a job.
    const minFieldCount = RETURN_TEXT_PATTERN.test(openingText) ? 1 : MIN_QUERY_FIELDS;
    const isQuery = countQueryFields(action, definitions) >= minFieldCount;
    return isQuery && hasArrayResponse(action, definitions) && !hasRecordId(action);
  }
  if (verb === "aggregate") return isReadOnlyAggregation(action, definitions);
  if (verb === "check") {
    const text = `${openingText} ${command?.trailingWords.join(" ") ?? ""}`;
    return (
      BOOLEAN_QUERY_PATTERN.test(text) &&
      !SIDE_EFFECT_CHECK_PATTERN.test(text) &&
      !/^(in|out)$/.test(command?.trailingWords[0] ?? "")
    );
  }
  // An identifier in the path or the response indicates that the result may be stored.
  const isStateless = segments.every(({ ids }) => ids.length === 0) && !hasRecordId(action);
  return ANALYSIS_VERB_PATTERN.test(verb) && isStateless && getPayloadInput(action) !== undefined;
}

/** Whether a POST without a verb is a query: it accepts filter or paging fields and returns a list. */
export function isQueryByStructure(action: Action, definitions: Definitions): boolean {
  const { operation, output, resource, isItem } = action;
  const hasVerb = [...listVerbs(action), parseDescriptionPhrase(action).verb].some(Boolean);
  // If a GET has the same path, the POST inserts into that collection.
  if (hasVerb || isItem || operation.output.outcome || resource.hasItems) return false;
  if (resource.actions.some((sibling) => sibling !== action && !sibling.command)) return false;
  const queryFieldCount = countQueryFields(action, definitions);
  const isListing = LISTING_SEGMENT_PATTERN.test(resource.segment.words.join(" ")) && resource.parent !== undefined;
  if (isListing && queryFieldCount >= MIN_QUERY_FIELDS && (output.items || hasUndeclaredResponse(action))) return true;
  if (!output.items) return false;
  const isReport = REPORT_SEGMENT_PATTERN.test(resource.segment.words.at(-1) ?? "") && resource.parent !== undefined;
  const hasOnlyNouns = resource.segment.words.every((word) => !/change|destroy/.test(getVerbKind(word) ?? ""));
  if (!hasOnlyNouns) return false;
  if (!isReport) return queryFieldCount >= MIN_QUERY_FIELDS && action.paging?.position !== undefined;
  return queryFieldCount > 0 || hasMatch(Object.keys(getPayloadFields(action, definitions)), TIME_RANGE_FIELD_PATTERN);
}

function hasUndeclaredResponse({ operation, output }: Action): boolean {
  return operation.output.kind !== "none" && !output.items && isEmpty(output.fields);
}

/** Fallback for an undeclared response: `verb` is a read if the request has filters, paging or a batch of ids. */
function isReadByRequestShape(verb: string, action: Action, definitions: Definitions): boolean {
  const { segments, command, summary } = action;
  const queryFieldCount = countQueryFields(action, definitions);
  if (verb === "scan") return queryFieldCount >= MIN_QUERY_FIELDS;
  if (verb === "aggregate") return isReadOnlyAggregation(action, definitions);
  const words = [...segments.flatMap((segment) => segment.words), ...(command?.trailingWords ?? []), ...summary.object];
  if (verb !== "read" || containsMarkingWord(action) || hasMatchingNoun(words, MARKABLE_NOUN_PATTERN)) return false;
  const isBatch = hasMatch(words, MULTIPLE_WORD_PATTERN) && getPayloadInput(action) !== undefined;
  return queryFieldCount > 0 || (isBatch && !hasMatchingNoun(words, READABLE_ITEM_NOUN_PATTERN));
}

/** A pipeline stage can write its result. */
function isReadOnlyAggregation(action: Action, definitions: Definitions): boolean {
  return countQueryFields(action, definitions) > 0 && !("pipeline" in getPayloadFields(action, definitions));
}

function containsMarkingWord(action: Action): boolean {
  const words = [...action.summary.words, ...action.label.words, ...parseDescriptionPhrase(action).words];
  return hasMatch(words, MARKING_WORD_PATTERN);
}

function isDataRead(verb: string, action: Action): boolean {
  const { command, segments, summary, resource, output } = action;
  if (containsMarkingWord(action)) return false;
  if (getVerbKind(command?.verb) === "read") return true;
  if (hasMatchingNoun([...resource.noun, ...summary.object], MARKABLE_NOUN_PATTERN)) return false;
  // `/videos/{id}/view` records a view.
  const isInPath = command?.verb === verb || segments.at(-1)?.words.some((word) => singularizeWord(word) === verb);
  return !isInPath || (verb === "read" && output.items !== undefined);
}

/** Whether the declared response contains more than status fields. */
function hasDataResponse({ operation, output, command }: Action): boolean {
  const fieldNames = Object.keys(output.fields);
  if (operation.output.kind === "none") return false;
  if (output.items || getVerbKind(command?.verb) === "read") return true;
  return fieldNames.some((name) => !WRITE_RESULT_FIELD_PATTERN.test(name));
}

function hasArrayResponse({ output }: Action, definitions: Definitions): boolean {
  const isArray = (field: Schema): boolean => getPrimaryVariant(field, definitions).type === "array";
  return output.items !== undefined || Object.values(output.fields).some(isArray);
}

function countQueryFields(action: Action, definitions: Definitions): number {
  const inputNames = action.operation.inputs.map(({ name }) => name);
  const names = [...Object.keys(getPayloadFields(action, definitions)), ...inputNames];
  return new Set(names.map((name) => splitWords(name).join(" ")).filter((name) => QUERY_FIELD_PATTERN.test(name))).size;
}
