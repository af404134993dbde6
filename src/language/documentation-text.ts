import { matchAnyWord } from "./word-list.js";

/** A match in the same sentence negates `PARTIAL_UPDATE_TEXT_PATTERN`. */
export const REPLACEMENT_TEXT_PATTERN = matchAnyWord(
  `cleared reset removed erased deleted lost PATCH~(instead|method|endpoint) use~(an?~|the~)?PATCH
  (not|never)(~be)?~(supported|allowed|possible|preserved|kept|retained) unsupported`,
  "i",
);
export const FULL_UPDATE_TEXT_PATTERN =
  /\b(replaces|overwrites) (all( of)?( its| the)? (fields|properties|attributes)|the (entire|whole))|\b(omitted|unspecified) (fields|properties|attributes) (are|will be) (cleared|reset|removed)/i;
/** Matches sentences that list allowed values or formats, which a model needs to build a valid argument. */
export const ALLOWED_VALUES_PATTERN =
  /\b(supported|possible|valid|allowed|accepted|available) (values?|options?)\b|\b(one of|either|format(ted)?|separated)\b/i;
export const CONDITIONAL_ENCODING_TEXT_PATTERN = /\b(if|when|either|or|unless|url)\b|base64url/i;
export const MULTI_VALUE_TEXT_PATTERN = /s\n|list|comma|separated/i;
/** Matches sentences about limits and side effects. */
export const CAVEAT_PATTERN =
  /\b(only|cannot|can't|must|not be|at most|up to \d|maximum|limited to|permanently|irreversibl|will (also|be|not)|also (delet|remov|creat|send|cancel|updat)|notif|trigger|overwrit|replac|charge|billed|expire|asynchronous|instead|ignored|rate limit)|不能|不可|最多|仅|必须/i;
/** Matches HTTP usage instructions and token scope requirements, which are irrelevant to a model. */
export const HTTP_DETAIL_PATTERN =
  /\b(send|make|making|submit) an? (GET|POST|PUT|PATCH|DELETE)\b|\bmedia types?\b|application\/|\bscopes?\b.*\b(endpoint|token|required)|\b(required|requires|needs?) .*\bscopes?\b|\bJSON object with\b|\bresponse (body )?will (be|contain)\b|\b(status|response) code\b|\buse (the |our )?["“][\w-]+["”] API\b|\bthe following\b/i;
export const BACK_REFERENCE_PATTERN =
  /^(this (is|means|will|can|should)|these|those|that|however|otherwise|instead|also|but|if (so|not)|in (this|that) case|they|for example)\b|\b(this|that) (date|case|limit|value|parameter|field|option)\b/i;
export const PARTIAL_FIELDS_TEXT_PATTERN = /\bonly (the )?(fields|properties)/i;
export const REQUEST_INSTRUCTION_PATTERN =
  /^To (\w)(.{8,}?),? (?:send|make|submit) an? (?:GET|POST|PUT|PATCH|DELETE)\b/;
export const PREAMBLE_START_PATTERN = /^(this|use|the|allows?|lets) /i;
export const DOCUMENTATION_BOILERPLATE_PATTERN = matchAnyWord(
  "document(ation)? specification swagger openapi welcome",
  "i",
);
export const ABBREVIATION_PATTERN = /\b(e\.g|i\.e|etc|vs|approx|incl|no|max|min|ex|cf|inc|[A-Z])\.$/i;
/** Matches a sentence that only refers to other documentation or to omitted content. */
export const CROSS_REFERENCE_PATTERN =
  /^(for (more|further|additional|full)?\s*(information|info|details|examples?)|see |refer to|learn more|read more|more (info|details)|please (see|refer|visit|read)|visit |check out|to learn|click )|\b(see|refer to|described in|documented|available|found) (the \w+ )?(here|below|above)\b|https?:\/\/\S{25}|:$/i;
export const CLAUSE_BREAK_PATTERN =
  /[;:；] | [-–—] |, (?=which|such as|for example|e\.g|including|but|so|where|with|i\.e)|，/g;
export const ADMONITION_PATTERN = /^(note|important|warning|tip|caution)\b[:!]? *(that )?/i;
export const PARENTHESIZED_REFERENCE_PATTERN = / ?\((see |https?:)[^()]*\)/gi;
export const TRAILING_REFERENCE_PATTERN = /[,;]? (for more (information|details)|more info)\b.*$/i;
export const METHOD_PURPOSE_PATTERN = /^is (?:used|an? (?:\w+ )?(?:API|method|RPC)) to (.*)$/s;
/** Matches documentation that declares PATCH semantics for a PUT. */
export const PARTIAL_UPDATE_TEXT_PATTERN = new RegExp(
  [
    String.raw`\bonly\b[^.]{0,30}\b(fields?|properties|attributes|parameters|values)\b[^.]{0,60}\b(updated|changed|modified)`,
    String.raw`\b(unspecified|omitted|omit|left out|not (provided|specified|included|supplied|sent|given|passed))\b[^.]{0,60}\b(unchanged|unmodified|untouched|retain|preserved|kept|keeps?|not (be )?(changed|updated|modified|affected))`,
    String.raw`(?<!\b(not?|for)\b[^.]{0,30})\bpartial(ly)? updat`,
  ].join("|"),
  "i",
);
const SUCCESS_WORD_SOURCE = "(?:success|succeed|ok\\b|成功|正常)";
export const CODE_THEN_SUCCESS_PATTERN = new RegExp(
  `(?<![\\w非!-])(?<!non.|not )(-?\\d+)["'\`]?\\s*(?:[-:=：,，]|means|for|is|on|if|indicates|表示|为|代表)?\\s*(?:请求|操作)?${SUCCESS_WORD_SOURCE}`,
  "i",
);
export const SUCCESS_THEN_CODE_PATTERN = new RegExp(
  `${SUCCESS_WORD_SOURCE}\\w*\\s*(?:[:=：]|is|为|返回)\\s*(-?\\d+)`,
  "i",
);
