import { SHORT_ID } from "./short-id.js";
import {
  groupWords,
  matchLastSegment,
  matchSubstring,
  matchSuffix,
  matchWholeText,
  parseWordList,
} from "./word-list.js";

export const SELF_URL_FIELD_PATTERN = /^(html_?|web_?)?url$|^(self|href)$/i;
export const ID_KEY_PATTERN = /^_?(id|uu?id|guid)$|(_id|Id|ID)$/;
/** Keys that match an edited array element to its stored version. */
export const ELEMENT_ID_KEYS = parseWordList("id uuid key name");
const STRING_FIELDS = groupWords("id uuid name title description text message comment email url uri date tag label");
export const STRING_FIELD_PATTERN = matchWholeText(`${STRING_FIELDS}s?`);
export const ID_FIELD_PATTERN = matchWholeText(`
  id uid uuid guid sid arn key number no code sha fingerprint identifier pk`);
/** Display name fields, in order of preference. */
export const NAME_FIELDS = parseWordList(
  "title login username user_name full_name name display_name subject summary label slug filename email",
);
const NOISE_WORDS = groupWords("etag avatar icon thumbnail checksum signature");
export const NOISE_FIELD_PATTERN = matchSubstring(`(^|_)${NOISE_WORDS}(_|$) ^(kind|object|self|links?)$`);
export const WEB_URL_FIELD_PATTERN = matchWholeText("(html|web)_(url|link) permalink(_url)?");
export const URL_FIELD_PATTERN = matchLastSegment("urls? uri href links?");
export const MINOR_FIELD_PATTERN = /^(original|external|has|allow)_|_format(_name)?$/;
export const LIFECYCLE_FIELD_PATTERN = matchWholeText("state status", "i");
export const CONTENT_FIELD_PATTERN = matchWholeText(`
  message text body content comment description path ref version value role`);
export const VALUE_FIELD_PATTERN = matchWholeText(`
  type amount total price currency quantity balance score priority severity category date start end`);
export const RELATION_FIELD_PATTERN = matchWholeText(`
  user author owner assignees? labels tags customer sender from to`);
const FLAG_WORDS = groupWords("private public active enabled archived draft merged completed done deleted visibility");
export const FLAG_FIELD_PATTERN = matchWholeText(`(is_)?${FLAG_WORDS}`);
export const DATE_FIELD_PATTERN =
  /^(created|updated|modified|due|starts?|ends?|published|release|expires?)(_?(at|on|date|time))?$/;
export const ATTRIBUTE_FIELD_PATTERN = matchWholeText(`
  language location address city country region size colou?r department overview rating`);
export const QUALIFIED_VALUE_FIELD_PATTERN =
  /_(name|title|status|state|type|date|amount|price|average|number|code)$|^default_[a-z]+$/;
export const OPEN_COUNT_FIELD_PATTERN = /^(open|unread|pending)_\w+_(count|counter)$/;
export const REFERENCE_FIELD_PATTERN = matchSuffix(`_${SHORT_ID} _uuid _key`);
export const COUNT_OR_TIME_FIELD_PATTERN = /(_count|_total|_at|_on|_time)$|^(count|time|timestamp)$/;
export const SETTING_FIELD_PATTERN = /^(can|enable|ignore|use|is)_/;
export const LONG_TEXT_FIELD_PATTERN = matchWholeText("body content text notes html");
