import { AUXILIARY_VERBS } from "./common-words.js";
import { matchWholeText, parseWordMap } from "./word-list.js";

const BASIC_WRITE_VERBS = "create add update set";
const BASIC_CRUD_VERBS = `${BASIC_WRITE_VERBS} delete remove get list`;
const CREATION_VERBS = "create add upload register import";
const LISTING_VERBS = "list search discover count";
const PATH_VERBS = "list count query update upload download set";

export const COMMON_COMMAND_VERB_PATTERN = matchWholeText(`
  search discover find get create add delete remove update edit`);
export const INSPECTION_VERB_PATTERN = matchWholeText("get check");
export const VERB_SUFFIX_PATTERN = /..(ize|ify)$/;
/** Verbs with a noun sense that are still verbs in a path segment. */
export const VERB_IN_PATH_PATTERN = matchWholeText(PATH_VERBS);
export const BASIC_CRUD_VERB_PATTERN = matchWholeText(BASIC_CRUD_VERBS);
export const GET_OR_LIST_PATTERN = matchWholeText("get list");
export const BASIC_WRITE_VERB_PATTERN = matchWholeText(BASIC_WRITE_VERBS);
export const LISTING_VERB_PATTERN = matchWholeText(LISTING_VERBS);
export const RECORD_PRODUCING_VERB_PATTERN = matchWholeText(`${CREATION_VERBS} send submit start`);
export const GENERIC_READ_VERB_PATTERN = matchWholeText("get list find query filter");
/** Read verbs that are preserved in the tool name. */
export const SPECIFIC_READ_VERB_PATTERN = matchWholeText(`
  search check download export compare count validate verify render preview convert calculate estimate translate
  discover suggest resolve ping watch generate geocode autocomplete test`);
export const GENERIC_WRITE_VERB_PATTERN = matchWholeText(`
  ${BASIC_WRITE_VERBS} replace delete remove upsert upload save register`);
/** Verbs that are too generic for a tool name. Unlike the lists for effects, it omits "run" and "send". */
export const NAMING_AUXILIARY_VERB_PATTERN = matchWholeText(`
  ${AUXILIARY_VERBS} turn call request process initiate use`);
export const LIST_OR_SEARCH_PATTERN = matchWholeText("list search");
export const CREATE_OR_UPDATE_PATTERN = matchWholeText("create update");
export const CRUD_VERB_PATTERN = matchWholeText(`${BASIC_CRUD_VERBS} search replace`);
export const UPDATE_VERB_PATTERN = matchWholeText("update set replace upsert save");
export const CREATION_VERB_PATTERN = matchWholeText(CREATION_VERBS);
/** Unlike `UPDATE_VERB_PATTERN`, these verbs need not write a record: a model only confuses them with an update. */
export const UPDATE_FAMILY_VERB_PATTERN = matchWholeText("update set replace rename move");
export const UPDATE_OR_SET_PATTERN = matchWholeText("update set");
export const CREATE_OR_ADD_PATTERN = matchWholeText("create add");
/** The parent resource follows these verbs with "of". */
export const POSSESSIVE_VERB_PATTERN = matchWholeText("get list update");
export const LIST_FAMILY_VERB_PATTERN = matchWholeText(`${LISTING_VERBS} query`);
export const GET_FAMILY_VERB_PATTERN = matchWholeText("get check download export");
export const DELETE_FAMILY_VERB_PATTERN = matchWholeText("delete remove clear purge");
export const PARENT_CREATION_VERB_PATTERN = matchWholeText("create add open place start submit");
export const METHOD_GROUP_VERB_PATTERN = matchWholeText("get create update delete");
/** Verbs with a noun sense that are still verbs inside an operationId. */
export const VERB_IN_OPERATION_ID_PATTERN = matchWholeText(`${PATH_VERBS} patch post`);
/** Maps non-verb final segments of RPC-style routes to the verb that they imply. */
export const IMPLIED_VERBS = parseWordMap("info:get detail:get details:get new:create exists:check contains:check");
