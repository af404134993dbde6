import { matchAnyWord, matchWholeText } from "./word-list.js";

const DIRECTIONS = "up down left right";
const ACKNOWLEDGEMENT_FIELDS = "ok success status code message msg error result";

/** Resources for which "read" or "view" means "mark as read". */
export const MARKABLE_NOUN_PATTERN = matchWholeText(`
  notification message mail email inbox thread conversation chat channel alert notice announcement post story
  article comment mention receipt feed`);
export const WRITE_RESULT_FIELD_PATTERN = matchWholeText(`${ACKNOWLEDGEMENT_FIELDS} count updated affected`, "i");
/** Checking these resources consumes them or contacts another system. */
export const SIDE_EFFECT_CHECK_PATTERN = matchAnyWord(
  "codes? otp pin tokens? passwords? connection connectivity coupon voucher updates",
  "i",
);
/** Resources that feed readers and task lists mark as read in batches. */
export const READABLE_ITEM_NOUN_PATTERN = matchWholeText(`
  item entry activity event update task todo ticket document book chapter news`);
export const LONG_POLL_VERB_PATTERN = matchWholeText("poll pull wait");
export const MARKING_WORD_PATTERN = matchWholeText("mark(s|ed)? unread seen acknowledges?");
export const WRITE_FLAG_PATTERN = matchWholeText(`
  mark~(as~)?(read|seen|unread) turn toggle reboot restart consume dequeue (auto~)?ack acknowledge`);
export const STATE_INPUT_PATTERN = matchWholeText("state power switch set value", "i");
export const CONSUMING_VERB_PATTERN = matchWholeText("receive consume");
export const LOGOUT_PATTERN = /^(log|sign) ?(out|off)$/;
/** Generating one of these secrets sends a message or invalidates the previous secret. */
export const ONE_TIME_SECRET_PATTERN = /\b(otp|passcode|pin|captcha|(verification|activation|confirmation|sms) code)$/;
export const READ_THEN_WRITE_PATTERN =
  /^(?:gets?|returns?|retrieves?|fetches|reads?) [^.]{1,80} (?:and|then) (?<verb>deletes|removes|clears|resets) (?:it|them)\b/i;
/** Words that can be nouns or adjectives, but are usually commands at the end of a path. */
export const IMPERATIVE_WORD_PATTERN = matchWholeText(`
  on off open pop push mark set update lock block flag like star pin vote play run trigger switch turn import
  upload merge upgrade claim complete drop empty trash exit arm disarm dim wake sleep press ring buzz shut halt
  take ban poweron poweroff acquire dispense lower honk beep blink recheck rescan vacuum calibrate rewind boot incr
  decr engage disengage hibernate standby cleanup warmup warm bump silence b?[lr]pop [lr]push`);
/** Commands when they follow an item, unless the response is a separate resource. Excludes `log` and `schedule`. */
export const ITEM_COMMAND_PATTERN = matchWholeText(`
  archive refund capture transfer share invite fork clone copy checkout checkin charge forward reply favorite
  bookmark dispute hold reverse ship sign split book mount dispatch spam`);
export const ACKNOWLEDGEMENT_FIELD_PATTERN = matchWholeText(ACKNOWLEDGEMENT_FIELDS, "i");
export const DIRECTION_PATTERN = matchWholeText(`${DIRECTIONS} next prev previous forward back backward`);
/** A direction after one of these nouns is a command. */
export const CONTROL_NOUN_PATTERN = matchWholeText(`
  volume brightness temperature speed zoom pan tilt ptz blind shutter shade curtain cover dimmer player playback
  remote slideshow`);
/** Objects of a command, as in `/open-door`. In contrast, `/open-orders` is a list. */
export const ACTUATOR_NOUN_PATTERN = matchWholeText(`
  door gate garage barrier valve relay lock window blinds? shutters? drawer lid trunk bell alarm`);
export const PARTICLE_PATTERN = matchWholeText("up down now all");
export const QUEUE_NOUN_PATTERN = matchWholeText("queue stack inbox mailbox buffer job task message list");
export const WRITE_RESULT_WORD_PATTERN = matchWholeText("new updated resulting success ok");
export const DEQUEUE_VERB_PATTERN = matchWholeText("pop dequeue take claim");
export const QUEUE_POLL_VERB_PATTERN = matchWholeText("pull poll shift");
export const SETTER_VERB_PATTERN = matchWholeText("mark set turn switch trigger update");
export const SWITCH_STATE_PATTERN = matchWholeText("on off");
/** Verbs with a noun sense that are still commands before a path parameter. */
export const ID_SETTER_VERB_PATTERN = matchWholeText("set mark open turn trigger");
export const MOVEMENT_DIRECTION_PATTERN = matchWholeText(DIRECTIONS);
export const SUCCESS_FIELD_PATTERN = matchWholeText("ok success", "i");
export const SECONDARY_WRITE_PATTERN = /\b(and|or|then) (creat|updat|delet|remov|stor|sav)es?\b/i;
/** After one of these modifiers, "search" is a stored resource. */
export const SAVED_SEARCH_MODIFIER_PATTERN = matchWholeText(`
  saved stored scheduled recent pinned shared named favou?rited? new async default`);
export const CONVERSION_SUMMARY_PATTERN = /^(convert|return)s? .* (to|into) (an?|the) /i;
export const SALE_LISTING_SUMMARY_PATTERN = /^lists? (an?|the|this) [\w ]{1,30} for (sale|rent|auction)\b/i;
/** On a stored record, these verbs can save their result. */
export const IN_PLACE_VERB_PATTERN = matchWholeText("translate validate calculate compute render");
export const MODIFYING_VERB_PATTERN = matchWholeText("update delete");
export const ADDITIVE_VERB_PATTERN = matchWholeText(`
  create add append insert post send comment reply invite register copy clone duplicate fork`);
export const REPLACEMENT_SUMMARY_PATTERN = /\b(replace|overwrite|update|upsert)/i;
/** Matches a sentence that declares a side effect of the call. */
export const SIDE_EFFECT_SENTENCE_PATTERN =
  /(?:^|[.\n][^\S\n]*)(?:(?:this|the) (?:call|endpoint|method|operation|request) |calling this \w+ |it |this )?(?:also |will (?:also )?)?(?:(?<verb>creates|deletes|removes|updates|resets|revokes|charges|increments) (?:an?|the|all|your)|marks [\w ]{1,30} as)\b[^.\n]*/i;
