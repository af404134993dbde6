import { memoize } from "../cache/memoize.js";
import { matchSubstring, matchSuffix, matchWholeText } from "./word-list.js";
import { splitWords } from "./words.js";

/** Common names of paging inputs and fields. Match them against the result of `normalizeFieldName`. */
export const PAGE_INPUT_PATTERN = matchWholeText("page page(no|num|number|index|idx) currentpage curpage current pn");
export const OFFSET_INPUT_PATTERN =
  /^(page|result)?(offset|skip|skipcount|start|startat|startindex|startrow|startposition|from|firstresult|first)$/;
export const TOKEN_INPUT_PATTERN =
  /^(page|next|nextpage|paging|pagination|continuation|start|skip|scroll|after)?(cursor|marker)$|^(page|next|nextpage|paging|pagination|continuation|skip|scroll)token$|^(page)?after$|^(continue|continuefrom|continuation|next|nextpage|nextpageoffset|bookmark|scrollid|cursormark)$|^(exclusivestart|start|page|next|pagination|continuation)key$/;
export const AFTER_INPUT_PATTERN = matchWholeText(`
  startingafter startafter afterid sinceid lastid exclusivestart\\w*(id|name)`);
/** An input that takes the id of the last item in a newest-first list. */
export const BEFORE_INPUT_PATTERN = matchWholeText("before beforeid maxid untilid");
/** Size inputs whose names contain "page", which pair with a page number. */
export const PAGE_SIZE_INPUT_PATTERN = /^(max|maximum)?page(size|len|length|limit)$|perpage(count)?$/;
export const SIZE_INPUT_PATTERN = new RegExp(
  `${PAGE_SIZE_INPUT_PATTERN.source}|^(limit|size|count|pagecount|max(results?|resultcount|items|records|count|entries|rows)?|top|take|rows|length|ps)$`,
);
/** Names that are equally common for a time, a range or a measurement. */
export const AMBIGUOUS_INPUT_PATTERN = matchWholeText(`
  start from first after size count max top length rows current next continue ps pn startkey startposition`);
/** A field that holds the next page's token or URL. */
export const NEXT_PAGE_FIELD_PATTERN =
  /^next(page|records|results)?(token|cursor|cursormark|marker|offset|after|link|url|uri|href|key|number|start|continuationtoken)?$|^(odatanextlink|continuation(token)?|continue|continuefrom|endcursor|aftercursor|cursor|after|bookmark|scrollid|pagetoken|paginationtoken|lastevaluated\w+)$|^next(?!back|sync)\w+(token|cursor)$/;
/** A link or token for the previous, first or last page. */
export const OTHER_PAGE_FIELD_PATTERN =
  /^prev(ious)?(page)?(token|cursor|marker|offset|link|url|uri|href)?$|^(first|last)page(link|url|uri)$|^startcursor$|^hasprev(ious)?(page)?$/;
export const HAS_MORE_FIELD_PATTERN =
  /^(has)?(more|next)(pages?|items|results|records|data)?(available)?$|^istruncated$/;
/** True means that items are missing, but false does not mean that this is the last page. */
export const TRUNCATED_FIELD_PATTERN = /^(results?)?truncated$|^(is)?(incomplete|partial)(results?)?$/;
export const LAST_PAGE_FIELD_PATTERN = /^(is)?last(page)?$/;
export const TOTAL_FIELD_PATTERN =
  /^(odata)?total(count|results|items|records|elements|size|entries|hits|rows)?$|^odatacount$/;
export const PAGE_COUNT_FIELD_PATTERN = matchWholeText("totalpages? pagecount pages lastpage numpages");
/** Response objects that contain paging fields. */
export const PAGING_CONTAINER_PATTERN = matchWholeText(`
  (page|result|response)?(meta|metadata|info) paging pagination page pages links cursors? next nextpage data
  result`);
/** A response header that holds the next page's token or URL. */
export const NEXT_PAGE_HEADER_PATTERN = matchSuffix(`
  next(page)?(token|cursor|marker|offset|key|link|url)? cursor(next)? continuation(token)? pagetoken`);
export const PAGE_COUNT_HEADER_PATTERN = matchSuffix("totalpages pagecount");
export const TOTAL_HEADER_PATTERN = /total(count|items|results|records)?$/;
export const OTHER_LINK_RELATION_PATTERN = /^(prev(ious)?|first|last)([-_]?page)?$/;
export const BACKWARD_HEADER_PATTERN = matchSubstring("prev before start");
export const POSITION_INPUT_PATTERN = matchWholeText("p position since pageinfo endingbefore id(after|before)");
/** Link parameters that qualify the position. */
export const DIRECTION_NAME_PATTERN = matchWholeText("dir direction pagination");
/** If a sibling field matches, `total` is a monetary amount. */
export const AMOUNT_FIELD_PATTERN = matchSubstring("currency subtotal tax discount shipping balance amount price");

export const normalizeFieldName = memoize((name) => splitWords(name).join(""));
/** A cheap prefilter that skips most standard header names. */
export const PAGING_HEADER_HINT_PATTERN = matchSubstring("next cursor continuation token total marker count");
