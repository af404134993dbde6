import { matchAnyWord, matchSubstring, matchWholeText } from "./word-list.js";

export const PAGING_TEXT_PATTERN =
  /pag(e|in)|cursor|offset|\bresults?\b|\bitems?\b|records?|entries|next set|to (return|retrieve|skip|fetch)|returned|页|条/i;
export const MEASUREMENT_TEXT_PATTERN = matchAnyWord("time timestamp date epoch pixels? bytes", "i");
export const DOCUMENTED_DEFAULT_PATTERN = /defaults?\D{0,16}(\d+)/i;
export const DOCUMENTED_MAXIMUM_PATTERN =
  /(?:\bmax(?:imum)?(?: value)?(?: is| of|:|\.)? ?|between 1 and )(\d+)\b(?!,\d)/i;
export const TOKEN_TEXT_PATTERN = matchSubstring(
  "token cursor opaque next_?page previous~(call|response|request|page)",
  "i",
);
export const LAST_ID_TEXT_PATTERN =
  /\b(id|name|key) of the last\b|\blast[- ](seen |returned )?(item|record|object|id)\b/i;
export const NUMERIC_TEXT_PATTERN = /\bskip|number of|\d/i;
export const TOKEN_CAPABLE_INPUT_PATTERN = matchWholeText("page offset start");
export const FIRST_PAGE_TEXT_PATTERN = matchSubstring("first initial empty", "i");
export const LAST_ID_INPUT_PATTERN = matchWholeText("marker after");
export const PAGING_OBJECT_PATTERN = matchWholeText("page paging pagination pageable");
export const NESTED_PAGING_FIELD_PATTERN = matchWholeText("size number after");
export const FIRST_PAGE_NUMBER_TEXT_PATTERN =
  /\b([01])-(?:based|indexed)|(?:start|begin)\w* (?:at|from|with) ([01])\b|从([01])开始/i;
export const ZERO_BASED_TEXT_PATTERN = /zero-(based|indexed)/i;
