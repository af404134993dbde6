import { DETERMINERS, PREPOSITIONS } from "./common-words.js";
import { groupWords, matchSubstring, matchWholeText } from "./word-list.js";

export const FILLER_WORD_PATTERN = matchWholeText(`
  ${DETERMINERS} many single specific specified given existing particular individual certain new requested
  available matching authenticated current currently more s`);
export const PHRASE_BOUNDARY_PATTERN = matchWholeText(`
  ${PREPOSITIONS} into on onto within without at as that which who whose where when if whether using via and or
  based according associated belonging across under about through is are has have can i so given`);
/** The object of "a list of X" and "details of X" is X. */
export const WRAPPER_NOUN_PATTERN = matchWholeText(`
  list collection array set page details? information info metadata instance data record`);
export const PREAMBLE_PATTERN =
  /^((this|the) (api |rest )?(endpoint|method|operation|call|api|request|resource|route|service|action|function)( (will|is used to|can be used to|(allows|enables) (\w+ ){1,3}?to|lets you|to))?|use this (\w+ )?to|(this |it )?(can be|is) used to|used to|(allows?|enables) (\w+ ){0,3}?to|lets you|you can( use \w+ to)?|(partially|permanently|bulk|batch|manually|asynchronously|force|forcibly|immediately|temporarily)) /i;
/** After a noun, these words start a relative clause, as in "issues assigned to". */
export const CLAUSE_START_PATTERN =
  /^(\w{2,}[^e]ed|corresponding|containing|belongs?|related|accessible|visible|eligible)$/;
const NON_VERBS = groupWords(`
  all only once after before while unlike like both not was use uses see note just also but since until upon per
  represents? contains? supports? requires? takes? needs? accepts? handles? manages? expects?`);
export const NON_VERB_PATTERN = matchSubstring(`(ly|ing|ed)$ ^${NON_VERBS}$`);
export const PHRASAL_VERB_PATTERN = /^(log|sign|check)s? ?(out|in|up|off)\b(?! (if|whether))/i;
export const INDICATION_PHRASE_PATTERN = /^(indicates?|tells?) (if|whether)/i;
export const PERFORMED_SEARCH_PATTERN =
  /^(?:perform|execute|run|do)(?:e?s)? (?:an? )?((?:[\w-]+ ){0,2}?)(search|lookup)\b/i;
export const HEADING_VERB_PATTERN = matchWholeText("create update delete remove");
/** After a word with a noun sense, these words show that it is a noun. */
export const NOUN_FOLLOWER_PATTERN = matchWholeText("of for by details? list history status info");
export const RELATIVE_CLAUSE_PATTERN = / (?:which|who|whose|can) /;
export const COORDINATED_VERB_PATTERN = /(?:\band|\bor|\bthen) (\w+) (?:it|them|a|an|the|one|its)\b/g;
export const WRAPPER_PREPOSITION_PATTERN = matchWholeText("of about on for");
export const WRAPPER_ADJECTIVE_PATTERN = matchWholeText("paginated paged detailed full complete basic");
export const FILLER_NOUN_PATTERN = matchWholeText("details? information info objects? resources? list");
