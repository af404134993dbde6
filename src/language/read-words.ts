import { AUXILIARY_VERBS, INVOCATION_VERBS } from "./common-words.js";
import { matchAnyWord, matchWholeText } from "./word-list.js";

const UNAMBIGUOUS_READ_VERBS = "get list search find count";

/** Verbs that compute a result from the request body alone. */
export const ANALYSIS_VERB_PATTERN = matchWholeText("detect classify analy[sz]e decode determine predict");
export const BOOLEAN_QUERY_PATTERN =
  /\b(whether|availability|available|existence|exists?|validity|compatibility)\b|\bchecks? if\b/i;
export const QUERY_FIELD_PATTERN =
  /^(filters?|where|criteria|group by|sort|sort by|order by|limit|offset|page|page size|per page|cursor|(\w+ )?start key|next token)$|^filter /;
export const TIME_RANGE_FIELD_PATTERN = /^(start|from|since|after)(_?(date|time|at))?$/i;
export const REPORT_SEGMENT_PATTERN = matchWholeText("history statistics stats counts totals aggregations facets");
export const LISTING_SEGMENT_PATTERN = matchWholeText("all page paged paginated listing filtered");
export const RETURN_TEXT_PATTERN = matchAnyWord("returns? retrieves? reads?", "i");
/** On these resources, a selector input filters audit records or queries a permission. */
export const AUDIT_RESOURCE_PATTERN = matchWholeText(`
  log audit event activity history change changelog trail permission privilege access can authori[sz]ation metric
  stat statistic usage`);
export const FILTER_DESCRIPTION_PATTERN = /\bfilter|\bonly (return|include|show)/i;
export const READ_SELECTOR_VALUE_PATTERN = matchWholeText("read view status info");
/** Generic verbs, for which the rest of the sentence determines the action. */
export const GET_AUXILIARY_VERB_PATTERN = matchWholeText(`${AUXILIARY_VERBS} ${INVOCATION_VERBS} start`);
/** After a verb, these nouns name metadata about the action, as in `/cancel-reasons`. */
export const METADATA_NOUN_PATTERN = matchWholeText("reasons eligibility");
export const READ_WORD_PATTERN = matchWholeText(`
  search(es)? quer(y|ies) lookup list find get retriev(e|al) introspection check`);
export const CONNECTION_VERB_PATTERN = matchWholeText("resolve connect request");
export const LIGHT_READ_VERB_PATTERN = matchWholeText(`${AUXILIARY_VERBS} run`);
export const VIEW_TITLE_PATTERN = /^\w+ (view|list)$/;
/** After a plural noun, these words filter items, as in `/issues/open`. */
export const STATE_FILTER_PATTERN = matchWholeText("open complete empty trash pop on off star");
export const STATUS_NOUN_PATTERN = matchWholeText(`
  status state info detail history count log result setting config list stat time date id`);
export const READ_SUMMARY_VERB_PATTERN = matchWholeText("read check view provide give access");
/** With `on` or `off`, these words form a noun or a preposition. */
export const NON_SWITCH_PREFIX_PATTERN = matchWholeText(`
  add sign hands depends based time day days drop kick play pay`);
export const COMMON_READ_VERB_PATTERN = matchWholeText(`${UNAMBIGUOUS_READ_VERBS} describe query lookup`);
/** Verbs that can also be device commands: a device downloads an update, and a screen displays a page. */
export const AMBIGUOUS_READ_VERB_PATTERN = matchWholeText("download display select obtain browse");
/** The POST counterpart of `GET_AUXILIARY_VERB_PATTERN`. "Start" is excluded, because a POST can start a job. */
export const POST_AUXILIARY_VERB_PATTERN = matchWholeText(`
  ${AUXILIARY_VERBS} ${INVOCATION_VERBS} post submit call process`);
export const BATCH_READ_PATTERN = /^(?:m|multi|batch|bulk)(?<verb>search|get)$/;
export const UNAMBIGUOUS_READ_VERB_PATTERN = matchWholeText(UNAMBIGUOUS_READ_VERBS);
export const SCAN_VERB_PATTERN = matchWholeText("scan aggregate");
export const READ_COMMAND_PATTERN = /^read( many| multiple)?$/;
export const RESULT_GERUND_PATTERN = matchWholeText("returning listing");
export const QUERY_NOUN_PATTERN = matchWholeText("search(es)? quer(y|ies) lookups?");
export const VALIDATION_VERB_PATTERN = matchWholeText("validate lint exist");
