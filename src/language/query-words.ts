import { matchAnyWord, matchWholeText, parseWordList } from "./word-list.js";

export const FILLER_PREFIX_PATTERN =
  /^(please |(can|could|would) you |i (want|need|would like|'d like) to |how (do|can) i |how to |help me |\w{4,}ly )+/i;
export const QUERY_BOUNDARY_PATTERN =
  /\b(?:associated|belonging|named|called|titled|with|for|from|to|in|into|on|of|by|as|at|that|which|whose|where|using|so|and)\b|[.,;]/i;
/** The text after a match usually describes argument values. */
export const SECONDARY_CLAUSE_PATTERN =
  /[.;] |, |\b(?:by (?:setting|changing|giving)|and (?:set|limit|sort|filter|include|use)|setting|limit(?:ed|ing)? |sorted|ordered)\b/i;
export const WRAPPER_PHRASE_PATTERN =
  /\b(?:(?:a|the) )?(?:(?:full|complete) )?(?:list|details?|records?|information|info|metadata) (?:of|for|about|on)\b/i;
export const VERB_OR_NOUN_PATTERN = matchWholeText("file request schedule open", "i");
export const QUESTION_WORD_PATTERN = matchWholeText(
  "who what when where which how is are does do did has have tell give",
  "i",
);
export const VERB_WITH_OBJECT_PATTERN = /^\w+ (an?|the|my|our|this|that|all)\b/i;
export const PLURAL_QUANTIFIER_PATTERN = matchAnyWord("all every multiple", "i");
export const TRAILING_FILLER_NOUN_PATTERN = /(?<=\w) +(records?|objects?|details?|info(rmation)?) *$/i;
export const STOP_WORDS = new Set(
  parseWordList(`
  a an the of for to in on at by with from and or is are was were be been it its this that these those i we you your
  please can could would should do does did have has had want need like me us some any what which who whom whose when
  where how there their them they as into about using use via given specified specific existing called named also then
  if so not no s just will tell`),
);
