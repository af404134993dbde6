import { matchSuffix, matchWholeText } from "./word-list.js";

/** API terms that the standard English inflection rules would inflect incorrectly. */
export const UNINFLECTED_WORD_PATTERN = matchWholeText(`
  .*data media status dns nfs tls cors https sms mms gps ios os aws kubernetes .*aas redis postgres prometheus
  analytics series news sos qos kms ddos canvas [a-z]s ats ons ins plus info history usage me my this its as is has
  previous various anonymous .*ss ims cms rss oidc v?\\d+`);
export const SIBILANT_NOUN_PATTERN = matchWholeText("status address class process business pass");
export const MASS_NOUN_PATTERN = matchSuffix("data info information metadata media content usage access");
export const VOWEL_SOUND_PATTERN = /^(?!us[ae]|uni|url|uri|uuid|one)[aeiou]|^(ssh|ssl|sms|nfs|hour|html|http)/;
export const NON_DERIVED_WORD_PATTERN = matchWholeText(`
  review research reason detail delist display discount recall resort design unread`);
/** Matches `deleteuser`, but not `deletedusers` or `getaway`. */
export const VERB_PREFIX_PATTERN =
  /^(get|create|update|delete|remove|cancel|send)(?!(?<=e)d[^aeio]|e[dr]|ing|lation|led|able|away|ting)([a-z]{4,})$/;
