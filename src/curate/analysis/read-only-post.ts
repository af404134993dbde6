import { isEmpty } from "../../json/values.js";
import { CREATE_OR_UPDATE_PATTERN } from "../../language/action-verbs.js";
import { isPlural, singularizeWord } from "../../language/nouns.js";
import {
  AMBIGUOUS_READ_VERB_PATTERN,
  BATCH_READ_PATTERN,
  COMMON_READ_VERB_PATTERN,
  POST_AUXILIARY_VERB_PATTERN,
  QUERY_NOUN_PATTERN,
  READ_COMMAND_PATTERN,
  RESULT_GERUND_PATTERN,
  SCAN_VERB_PATTERN,
  UNAMBIGUOUS_READ_VERB_PATTERN,
  VALIDATION_VERB_PATTERN,
} from "../../language/read-words.js";
import { SHORT_ID_PATTERN } from "../../language/short-id.js";
import { STATEMENT_WORD_PATTERN } from "../../language/statement-words.js";
import { getCanonicalVerb, getVerbKind, getVerbKinds } from "../../language/verbs.js";
import { hasMatch } from "../../language/word-list.js";
import { splitWords } from "../../language/words.js";
import {
  CONVERSION_SUMMARY_PATTERN,
  IN_PLACE_VERB_PATTERN,
  MODIFYING_VERB_PATTERN,
  SALE_LISTING_SUMMARY_PATTERN,
  SAVED_SEARCH_MODIFIER_PATTERN,
  SECONDARY_WRITE_PATTERN,
} from "../../language/write-words.js";
import type { Definitions } from "../../model/schema.js";
import { getPrimaryVariant } from "../../schema/variants.js";
import {
  type Action,
  getOpeningText,
  getPayloadFields,
  hasModifyingMethod,
  hasRecordId,
  parseDescriptionPhrase,
} from "./action.js";
import { isQueryByStructure, isReadInContext } from "./contextual-read.js";

/** A later word of the summary is too far from the auxiliary verb to be its object. */
const MAX_QUERY_WORD_DISTANCE = 5;

/** Whether a POST is read-only. Requires evidence of a read and no evidence of a write. */
export function isReadOnlyPost(action: Action, definitions: Definitions): boolean {
  const { operation, summary, label, command } = action;
  // Some frameworks declare 201 for every POST, so a read verb in the path overrides the status.
  if (operation.output.outcome === "created" && !UNAMBIGUOUS_READ_VERB_PATTERN.test(command?.verb ?? "")) return false;
  const isReadVerb = (verb: string | undefined): verb is string =>
    getVerbKind(verb) === "read" || isReadInContext(verb, action, definitions);
  const labelVerb = isReadLabel(action) || getVerbKind(label.verb) === "neutral" ? label.verb : undefined;
  const pathVerb = command?.verb ?? findImpliedVerb(action);
  const readVerbs = [pathVerb, summary.verb, summary.secondaryVerb, labelVerb, label.secondaryVerb].filter(isReadVerb);
  const verbKinds = getVerbKinds([
    command?.verb,
    isAuxiliaryQueryVerb(action, definitions) ? undefined : summary.verb,
    summary.secondaryVerb,
    label.isCertain ? label.verb : undefined,
    label.secondaryVerb,
  ]);
  return (
    (readVerbs.length > 0 || isQueryByStructure(action, definitions)) &&
    !verbKinds.includes("change") &&
    !verbKinds.includes("destroy") &&
    !hasWriteEvidence(action, readVerbs) &&
    !readVerbs.some((verb) => hasWriteSense(verb, action, definitions))
  );
}

/** Returns the read verb implied by a last segment such as `/_msearch`, `/advanced-search` or `/by-ids`. */
function findImpliedVerb(action: Action): string | undefined {
  const { segments, resource } = action;
  const words = segments.at(-1)?.words ?? [];
  const text = words.join(" ");
  if (SCAN_VERB_PATTERN.test(text)) return text;
  const isStored = resource.hasItems || hasRecordId(action) || resource.actions.some(isUpdateOrDelete);
  if (isStored || hasMatch(words, SAVED_SEARCH_MODIFIER_PATTERN)) return undefined;
  if (text === "by ids") return "get";
  if (READ_COMMAND_PATTERN.test(text)) return "read";
  return /ed search$/.test(text) ? "search" : BATCH_READ_PATTERN.exec(text)?.groups?.verb;
}

/** At `/search`, "make" in "Make several queries" is not a write verb. */
function isAuxiliaryQueryVerb(action: Action, definitions: Definitions): boolean {
  const { summary, command, output, operation } = action;
  // "Starts returning the entries" describes a listing.
  if (summary.verb === "start" && RESULT_GERUND_PATTERN.test(summary.words[1] ?? ""))
    return COMMON_READ_VERB_PATTERN.test(command?.verb ?? "");
  const hasQueryWord = hasMatch(summary.words.slice(1, 1 + MAX_QUERY_WORD_DISTANCE), QUERY_NOUN_PATTERN);
  if (!POST_AUXILIARY_VERB_PATTERN.test(summary.verb ?? "") || !hasQueryWord || operation.output.outcome) return false;
  if (command?.verb !== "query") return COMMON_READ_VERB_PATTERN.test(command?.verb ?? "");
  // A text query may contain any statement.
  const fields = getPayloadFields(action, definitions);
  const hasTextQuery = ["query", "q"].some((name) => getPrimaryVariant(fields[name], definitions).type === "string");
  return output.items !== undefined && !isEmpty(fields) && !hasTextQuery;
}

/** Whether the description, the response or the sibling operations indicate a write. */
function hasWriteEvidence(action: Action, readVerbs: string[]): boolean {
  const { operation, summary, label, command } = action;
  const isValidation = hasMatch(readVerbs, VALIDATION_VERB_PATTERN);
  // `on-find` is a callback that delivers results.
  if ((operation.output.kind === "none" && !isValidation) || command?.trailingWords[0] === "on") return true;
  if (hasMatch([command?.verb, isReadLabel(action) ? label.verb : undefined], COMMON_READ_VERB_PATTERN)) return false;

  const details = parseDescriptionPhrase(action);
  const sentences = [summary, details].map(({ words }) => words.join(" ")).join(". ");
  const hasWriteVerb =
    /^(change|destroy)$/.test(getVerbKind(details.verb) ?? "") && !POST_AUXILIARY_VERB_PATTERN.test(details.verb ?? "");
  const isAsynchronous = operation.output.outcome === "accepted" || /\basynchronous/.test(sentences);
  const isWriteLabel = hasMatch([label.verb, ...label.words.slice(0, 2)], CREATE_OR_UPDATE_PATTERN);
  const isJob = isAsynchronous && !COMMON_READ_VERB_PATTERN.test(summary.words[0]?.replace(/s$/, "") ?? "");
  const hasOnlyAmbiguousWords =
    readVerbs.length > 0 &&
    readVerbs.every((verb) => AMBIGUOUS_READ_VERB_PATTERN.test(verb)) &&
    !command &&
    !label.verb &&
    operation.output.kind !== "binary";
  return (
    (hasWriteVerb && details.isCertain) ||
    SECONDARY_WRITE_PATTERN.test(sentences) ||
    ((isWriteLabel || isJob) && !isValidation) ||
    /\bcreates? a new\b/i.test(getOpeningText(action)) ||
    hasOnlyAmbiguousWords ||
    isCollectionInsert(action)
  );
}

/** False for `runSearch` and `postConfigOfGetter`, where the read word is not the main verb. */
function isReadLabel({ label: { verb = "", words } }: Action): boolean {
  const isPrecededByWriteVerb =
    words[0] === "post" ? words.indexOf(verb) > 1 : getVerbKind(words[0]) === "change" && words[1] === verb;
  return getVerbKind(verb) === "read" && !isPrecededByWriteVerb;
}

/** A POST to a collection is an insert, even if its documentation describes only the response. */
function isCollectionInsert(action: Action): boolean {
  const { operation, summary, label, command, resource, isItem, output } = action;
  const collectionGetter = resource.actions.find(
    (sibling) => sibling.operation.form === "fetch" && !sibling.isItem && !sibling.command,
  );
  const isCollection = resource.hasItems || (isPlural(resource.segment.words.at(-1)) && collectionGetter?.output.items);
  if (command || isItem || !isCollection || isReadLabel(action)) return false;
  // `licenseVideos` at `/licenses` uses the collection's noun as its verb.
  if (operation.output.outcome === "accepted" || label.words[0] === resource.noun.at(-1)) return true;
  const hasSameSummary = collectionGetter?.summary.words.join() === summary.words.join();
  const hasReadSummary =
    summary.verb === "search"
      ? output.items !== undefined
      : COMMON_READ_VERB_PATTERN.test(getCanonicalVerb(summary.verb ?? ""));
  return !hasSameSummary && (!hasReadSummary || summary.verb === "return");
}

function hasWriteSense(verb: string, action: Action, definitions: Definitions): boolean {
  const { operation, summary, label, command, segments, isItem, output, resource } = action;
  const getFieldNames = (): string[] => Object.keys(getPayloadFields(action, definitions));
  const isNamedByVerb = command?.verb === verb || label.verb === verb;
  const isRecordConversion =
    CONVERSION_SUMMARY_PATTERN.test(operation.summary ?? "") && segments.some(({ ids }) => ids.length > 0);
  // "List a product for sale" creates a listing.
  const isSaleListing = SALE_LISTING_SUMMARY_PATTERN.test(operation.summary ?? "") && !summary.object.some(isPlural);
  if (verb === "list" && !output.items && isSaleListing) return true;
  switch (verb) {
    case "query":
      return STATEMENT_WORD_PATTERN.test(`${getOpeningText(action)} ${operation.id} ${getFieldNames().join(" ")}`);
    case "list":
    case "search":
    case "filter":
      // A single record with an id in the response means that a list or a search was created.
      return (
        command?.verb === verb &&
        hasRecordId(action) &&
        !action.paging &&
        (verb === "filter" || getVerbKind(summary.verb) !== "read")
      );
    case "return":
      // "Return" can refer to goods or payments.
      return isRecordConversion || isNamedByVerb || resource.segment.words.map(singularizeWord).includes(verb);
    case "select":
    case "display":
    case "obtain":
      return isNamedByVerb;
    case "convert":
      // Converting a stored record modifies it.
      return (
        isItem ||
        isRecordConversion ||
        getFieldNames().some((name) => SHORT_ID_PATTERN.test(splitWords(name).at(-1) ?? "")) ||
        resource.actions.some(isUpdateOrDelete)
      );
    default:
      return isItem && IN_PLACE_VERB_PATTERN.test(verb);
  }
}

function isUpdateOrDelete(action: Action): boolean {
  return hasModifyingMethod(action) || MODIFYING_VERB_PATTERN.test(getCanonicalVerb(action.command?.verb ?? ""));
}
