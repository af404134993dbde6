import { LINE_ITEM_NOUNS } from "./common-words.js";
import { groupWords, matchLastSegment, matchSubstring, matchSuffix, matchWholeText } from "./word-list.js";

/** Words that end in "id" without being a compound such as `hostid`. */
export const NON_ID_WORD_PATTERN = matchSuffix("aid valid void grid uuid guid liquid solid rapid hybrid android");
export const KEY_SUFFIX_WORD_PATTERN = matchWholeText("id uuid key fk no code");
export const DELETION_TIMESTAMP_PATTERN =
  /^((soft_?)?deleted|discarded)(_?(at|on|date|time|timestamp|ts|unix|utc))?$|^(date_?deleted|(delete|deletion)_?(date|time))$/;
export const DELETION_FLAG_PATTERN =
  /^(is_?)?(soft_?)?deleted$|^(is_?del(ete)?|del(ete|eted)?_?(flag|flg|status|yn|ind|mark))$/;
/** In a table with a column that matches this pattern, an integer `deleted` column is a count, not a flag. */
export const CHANGE_COUNT_PATTERN = matchWholeText("added inserted updated changed modified skipped");
export const TOMBSTONE_TABLE_PATTERN = matchSubstring("deleted deletion trash tombstone", "i");
export const AUDIT_TIMESTAMP_PATTERN = /^(last|date)?(creat|updat|modif|insert|assign|add)[a-z]*$/;
export const LINE_ITEM_TABLE_PATTERN = matchWholeText(`${LINE_ITEM_NOUNS} detail`);
export const CATEGORY_NAME_PATTERN = matchLastSegment(`
  status state type kind category country city role email username code sku slug`);
const QUANTITY_WORDS = groupWords(`
  amount total price cost rate balance salary revenue sales score quantity length duration stock`);
export const QUANTITY_NAME_PATTERN = matchSubstring(`(^|_)${QUANTITY_WORDS}(_|$)`);
export const MODIFICATION_NAME_PATTERN = /(^|_)(update|modif|delete)/;
export const FIRST_NAME_COLUMN_PATTERN = /^(first|given)_?name$/;
export const LAST_NAME_COLUMN_PATTERN = matchWholeText("last_?name family_?name surname");
const AMOUNT_WORDS = groupWords(`
  amount amt (sub)?total sum price cost fees? tax discount balance budget salary revenue sales cents score rating
  points votes views clicks likes quantity qty stock units num number_of attempts size bytes len length weight
  duration (milli)?seconds minutes hours days`);
export const AMOUNT_NAME_PATTERN = matchSubstring(`(^|_)${AMOUNT_WORDS}(_|$) (?<!ac)count(er)?$`);
const NON_ADDITIVE_WORDS = groupWords(`
  state code level method format source category role priority severity gender sex namespace port position sort
  rank index idx seq sequence no number parent owner author creator by [gpu]id hash year month day date at unix
  lat(itude)? lng lon(gitude)?`);
/** Matches codes, ordinals, references, timestamps and coordinates. */
export const NON_ADDITIVE_NAME_PATTERN = matchSubstring(
  `(type|status|mode|kind|flags?|version|(?<!on_)order|timestamp)$ (^|_)${NON_ADDITIVE_WORDS}$`,
);
export const BOOLEAN_COLUMN_PREFIX_PATTERN =
  /(^|_)(is|has|can)_|^(allow|enable|use|show|require|must|should|was|notify|verify|ignore|skip)_/;
export const BOOLEAN_COLUMN_SUFFIX_PATTERN =
  /(ed|able|(^|_)(active|public|private|visible|hidden|default|primary|draft))$/;
export const SESSION_ID_PATTERN = matchWholeText("sess(ion)?_?id sid");
export const SESSION_DATA_PATTERN = matchLastSegment("data payload content vars sess session");
/** Matches columns that distinguish authentication sessions from conference or chat sessions. */
export const AUTH_SESSION_COLUMN_PATTERN = /expir|^last_?(access|activ)|^(ip|ip_?addr\w*|remote_?addr\w*|user_?agent)$/;
export const SETTING_KEY_COLUMN_PATTERN = matchLastSegment("key name variable setting option property");
export const SETTING_VALUE_COLUMN_PATTERN = matchLastSegment("value val");
export const READ_FUNCTION_VERB_PATTERN = matchWholeText("get list find search count check calculate");
export const OBJECT_TYPE_PREFIX_PATTERN = matchWholeText("tbl tb t v vw mv");
export const WORD_SUFFIX_PATTERN = /^(ship|less|able|hood|line|load|ward)s?$/;
