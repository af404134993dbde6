import { ARTICLES, BATCH_WORDS, DETERMINERS, PREPOSITIONS } from "./common-words.js";
import { matchWholeText } from "./word-list.js";

export const ARTICLE_PATTERN = matchWholeText(ARTICLES);
export const PREPOSITION_PATTERN = matchWholeText(PREPOSITIONS);
/** The word after one of these is a noun. */
export const NOUN_MARKER_PATTERN = matchWholeText("for by of to per");
export const CONDITION_WORD_PATTERN = matchWholeText("if whether");
export const SEQUENCE_CONJUNCTION_PATTERN = matchWholeText("and or then");
export const UNIVERSAL_DETERMINER_PATTERN = matchWholeText("the all every each");
export const STATE_VERB_PATTERN = matchWholeText("is are has have can");
export const QUANTIFIER_PATTERN = matchWholeText("all one");
export const QUALIFIER_START_PATTERN = matchWholeText(`${PREPOSITIONS} ${BATCH_WORDS} as all async`);
export const SCOPE_PREPOSITION_PATTERN = matchWholeText("by for of");
export const ARGUMENT_STOP_WORD_PATTERN = matchWholeText(`
  ${ARTICLES} of for to on in this that is unique globally uniquely identifie[rs] operate parameter value field
  specified given which be whose data listed`);
export const NAME_STOP_WORD_PATTERN = matchWholeText(`
  ${ARTICLES} ${PREPOSITIONS} on and or is are this that its s api all given specified`);
export const PURPOSE_STOP_WORD_PATTERN = matchWholeText(`
  ${ARTICLES} all of for by its new existing single specific specified given one id detail information info about
  list s this endpoint api`);
export const DEFINITE_MODIFIER_PATTERN = /^(current|latest|default) /;
export const DEFINITE_PHRASE_PATTERN = /^(the|all) /;
/** Matches words that qualify a resource without naming one, such as `latest` and `pinned`. */
export const MODIFIER_PATTERN = matchWholeText(`
  .{2,}ed latest newest oldest popular upcoming trending recent current new active inactive pending open public
  private default top all available similar hot random unread overdue outstanding incoming outgoing raw next
  previous last first now today mine following running sent due`);
export const MODIFIER_EXCEPTION_PATTERN = matchWholeText("feed speed seed embed breed bed need");
export const POSTMODIFIER_PREPOSITION_PATTERN = matchWholeText(`${PREPOSITIONS} on`);
export const PREPOSITION_SEPARATOR_PATTERN = / (?:by|for|of|in|with|to) /;
export const CONJUNCTION_PATTERN = matchWholeText("or and");
export const DETERMINER_PATTERN = matchWholeText(DETERMINERS);
