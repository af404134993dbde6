import { SHORT_ID } from "./short-id.js";
import { matchAnyWord, matchSubstring, matchWholeText, parseWordList } from "./word-list.js";

/** Unlike `QUERY_NAME_PATTERN`, includes `text`, which is a query only if the verb already implies a search. */
export const SEARCH_INPUT_PATTERN = matchWholeText("q query search keywords? term text", "i");
export const OPAQUE_ID_PATTERN = matchWholeText(`${SHORT_ID} uuid guid pk`);
export const SERIAL_NUMBER_PATTERN = matchWholeText("number index no num");
export const ID_TEXT_PATTERN = matchAnyWord(`${SHORT_ID}s? unique~identifier`, "i");
export const READABLE_ID_TEXT_PATTERN = matchAnyWord("name slug username login");
export const READABLE_ID_PATTERN = matchWholeText("name slug key sha code username");
export const RESPONSE_SHAPING_INPUT_PATTERN = /^(if-|.*(fields|select|expand|include|embed|mask))/i;
export const QUERY_NAME_PATTERN = matchWholeText(
  "q query search keywords? terms? search_?(term|text|query|string)",
  "i",
);
export const WRAPPER_NAME_PATTERN = matchWholeText("data input payload request params body");
export const SERIAL_ID_FIELD_PATTERN = matchWholeText("number index sha");
export const NON_IDENTIFYING_INPUT_PATTERN = /format|version|s$/i;
export const PRESENTATION_INPUT_PATTERN = matchSubstring(
  "sort order direction fields expand include format lang version",
  "i",
);
export const IDEMPOTENCY_KEY_PATTERN = /^(x[-_])?idempotency[-_]?(key|token)$/i;
/** Options that have the same meaning for a resource and its sub-resources. */
export const SHARED_OPTION_PATTERN = matchWholeText("language lang locale api_?version", "i");
export const JOB_ID_WORDS = parseWordList("id uid uuid");
export const STATE_FILTER_INPUT_PATTERN = matchSubstring("stat(e|us) archived active closed deleted hidden visib", "i");
export const BARE_IDENTIFIER_PATTERN = matchWholeText(`${SHORT_ID} uuid name slug key`, "i");
