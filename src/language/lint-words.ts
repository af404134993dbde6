import { matchWholeText } from "./word-list.js";

export const IRREVERSIBLE_CLAIM_PATTERN =
  /\b(?:(?:cannot|can't) be (?:undone|recovered)|is irreversible|permanently (?:deletes|removes|erases))\b/i;
export const ERASURE_VERB_PATTERN = matchWholeText("destroy purge erase wipe truncate");
export const NEGATIVE_GUIDANCE_PATTERN = /\b(do not|don['’]t|never) (use|call)\b|\bnot (for|to be used)\b/i;
/** Words that specify no condition on their own. */
export const GUIDANCE_FILLER_WORD_PATTERN = matchWholeText(`
  do don t not never use call this it tool for to when if n a none todo tbd unless needed necessary otherwise
  incorrectly wrongly`);
export const TOOL_REFERENCE_PATTERN = /(?:\b(?:use|call|see|try|prefer)|→|->)\s+`?([a-z]+(?:_[a-z0-9]+)+)\b/gi;
/** Verbs that are a complete tool name without an object. */
export const STANDALONE_VERB_PATTERN = matchWholeText(`
  log(in|out|on|off) sign(in|out|up) ping search authenticate authorize checkout register`);
/** Argument names that need no description. */
export const SELF_EXPLANATORY_NAME_PATTERN = matchWholeText(`
  ids? uuid name title description email url username password phone note comment message query text`);
/** Argument names that imply an enum or a syntax that a model cannot infer. */
export const AMBIGUOUS_NAME_PATTERN = matchWholeText(`
  type kind mode status flags? level format filters? sort params? arg\\d*`);
export const KNOWN_SHORT_NAME_PATTERN = matchWholeText("id ip q to cc x y os");
