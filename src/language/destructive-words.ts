import { groupWords, matchAnyWord, matchSubstring, matchWholeText } from "./word-list.js";

export const DESTRUCTIVE_FLAG_PATTERN = /^(delete|purge|destroy|erase|remove)( (after|on|when) \w+)?$/;
export const ACCESS_NOUN_PATTERN = matchWholeText(`
  member membership collaborator user admin owner role permission access grant key token credential team account
  invitation group policy rule secret certificate`);
/** Associations between records. Removing one loses no data, because it can be recreated. */
export const ASSOCIATION_NOUN_PATTERN = matchWholeText(`
  label tag topic reaction follower following assignee reviewer dependency dependent star favorite favourite
  bookmark like watcher badge pin lock block vote`);
export const TOGGLE_NOUN_PATTERN = matchWholeText("star lock pin like favou?rite following bookmark");
export const POSITION_FIELD_PATTERN = /^(insert|position|before|after)/;
export const ASSOCIATION_VERB_PATTERN = matchWholeText("add attach assign link make");
export const IRREVERSIBLE_TEXT_PATTERN =
  /cannot be (undone|reversed|recovered|restored)|can't be undone|irreversibl|irrecoverabl|permanently (delet|remov|destroy|eras)|(?<!\b(?:no|not|any) (?:\w{1,20} )?)\bdata (?:(?!not |never )\w+ ){0,4}(?:will be|is) (?:lost|erased|wiped|destroyed)|不可恢复/i;
export const UNDO_VERB_PATTERN = /^(un|disable$|deactivate$|conceal$|detach$|mark$)/;
export const GENERIC_ACTION_PATTERN = matchWholeText(`
  action batch bulk multiple command operation parallel transact commit mutate mutation`);
export const WRITE_OR_DELETE_PATTERN =
  /(?:\b(?:puts?|writes?|inserts?|upserts?|creates?|updates?|adds?|index(?:es)?|saves?|replaces?|modif(?:y|ies)),? (?:(?:and\/)?or |and )?)deletes?\b/i;
export const DELETION_FIELD_PATTERN = /^(to )?delet(e|es|ions)( (requests?|items?|ids|keys|operations?))?$/;
const DESTRUCTION_NOUNS = groupWords(`
  deletion removal erasure destruction eviction revocation termination truncation redaction anonymi[sz]ation`);
/** Creating one of these resources is destructive, as in `POST /pods/{name}/eviction`. */
export const DESTRUCTION_NOUN_PATTERN = matchSubstring(`(^|~)${DESTRUCTION_NOUNS}(~(request|job|task))?$`);
export const DESTRUCTIVE_OPTION_VERB_PATTERN = matchWholeText("delete destroy purge erase wipe terminate rebuild");
export const TERMINATION_VERB_PATTERN = matchWholeText("cancel close");
export const TERMINABLE_NOUN_PATTERN = /\b(subscription|account|membership)$/;
export const USER_REMOVAL_VERB_PATTERN = matchWholeText("kick ban");
export const STORAGE_DEVICE_PATTERN = /\b(disk|drive|partition|volume|filesystem|sd ?card)s?\b/i;
export const RESET_VERB_PATTERN = matchWholeText("reset reimage rebuild");
export const DATA_RESET_TEXT_PATTERN = matchAnyWord("data database factory disk all everything", "i");
/** Also matches a missing verb. */
export const REQUEST_VERB_PATTERN = /^(|create|request|submit|start|schedule|initiate)$/;
