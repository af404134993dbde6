import { BATCH_WORDS, LINE_ITEM_NOUNS } from "./common-words.js";
import { matchSubstring, matchWholeText } from "./word-list.js";

const ACCOUNT_HOLDER_NOUNS = "user customer member account";

export const BATCH_WORD_PATTERN = matchWholeText(BATCH_WORDS);
export const MULTIPLE_WORD_PATTERN = matchWholeText(`${BATCH_WORDS} many multiple`);
export const PATH_FILLER_WORD_PATTERN = matchWholeText("get by id api v\\d+");
export const SINGLETON_RESOURCE_PATTERN = matchSubstring("setting detail stat preference");
export const UTILITY_RESOURCE_PATTERN = matchWholeText("tool util utility misc common service rpc method function");
export const GENERIC_NOUN_PATTERN = matchWholeText(`
  item object resource entry entity record data detail information info list id name result value one metadata
  state status content`);
export const BOILERPLATE_SEGMENT_PATTERN =
  /^(api|apis|rest|restapi|v\d+.*|\d[\d._-]*(preview|beta)?|-|_|~|json|xml|php|do|aspx?|ashx|cgi|index)$/i;
export const CURRENT_USER_PATTERN = matchWholeText("me my self myself whoami current~user");
export const CONTROLLER_SUFFIX_PATTERN = /(?<=[a-z])(Api|Controller)$/;
export const PLURAL_QUALIFIER_PATTERN = matchWholeText("settings stats statistics sales insights metrics operations");
export const SINGLETON_NAMESPACE_PATTERN = matchWholeText("setting stat statistic preference");
export const CRUD_PATH_SEGMENT_PATTERN = /\/(get|update|edit)(?=\/|$)/;
export const TAG_FILLER_WORD_PATTERN = matchWholeText("controller api endpoints? resource");
export const ACCOUNT_HOLDER_NOUN_PATTERN = matchWholeText(ACCOUNT_HOLDER_NOUNS);
/** Child resources that are normally created together with their parent. */
export const LINE_ITEM_NOUN_PATTERN = matchWholeText(LINE_ITEM_NOUNS);
export const JOB_NOUN_PATTERN = matchWholeText(`
  job operation export import report analysis conversion transcription render batch`);
/** These nouns denote a job only with a 202 response. Otherwise "task" may be a to-do item. */
export const BACKGROUND_JOB_NOUN_PATTERN = matchWholeText("job operation task execution");
export const JOB_RESULT_NOUN_PATTERN = matchWholeText("result output download file content");
export const PERSON_NOUN_PATTERN = matchWholeText(`
  ${ACCOUNT_HOLDER_NOUNS} contact person employee subscriber agent admin client profile`);
