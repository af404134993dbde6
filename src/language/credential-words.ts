import { matchLastWord, matchSubstring, matchSuffix, matchWholeText } from "./word-list.js";

const RENEWAL_VERBS = "renew refresh";
const REISSUING_VERBS = `${RENEWAL_VERBS} generate issue`;

export const CREDENTIAL_NOUN_PATTERN = matchLastWord(`
  token secret password credential kubeconfig jwt connection~string
  (api|access|secret|private|auth|account|admin)~key`);
export const CREDENTIAL_VALUE_FIELD_PATTERN = matchWholeText(
  "value key sha\\d+ plaintext secretstring secretvalue primarykey secondarykey keys",
  "i",
);
export const SECRET_CONTENT_FIELD_PATTERN = /^((string|binary|secret)_?)?(data|values|payload|contents?|binary)$/i;
export const ACCESS_URL_PATTERN = /(^| )(sso|login|sign (in|on)|sas|upload) ?(url|uri|link|request)$/;
export const LOGIN_VERB_PATTERN = matchWholeText("login signin logon authenticate impersonate");
export const NON_ISSUING_VERB_PATTERN = matchWholeText("count check verify validate update set change test");
export const ROTATION_VERB_PATTERN = matchWholeText("rotate regenerate roll reroll reissue rekey recreate cycle");
export const ROTATION_NOUN_PATTERN = /^(rotation|regeneration|rollover)s?$/;
export const ROTATABLE_NOUN_PATTERN = matchLastWord("\\w*key secret token password credential (recovery|backup)~code");
export const ISSUING_VERB_PATTERN = matchWholeText(`${REISSUING_VERBS} create get regenerate rotate`);
export const STORED_SECRET_NOUN_PATTERN = matchLastWord("secret credential password");
export const REISSUING_VERB_PATTERN = matchWholeText(REISSUING_VERBS);
/** Also matches a missing verb. */
export const JOB_CREATION_VERB_PATTERN = /^(|create|start)$/;
export const RESETTABLE_NOUN_PATTERN = matchLastWord("key secret token");
export const RESET_TOKEN_PATTERN = matchSubstring("password~reset reset~token");
export const RENEWAL_VERB_PATTERN = matchWholeText(RENEWAL_VERBS);
export const KEY_FIELD_SUFFIX_PATTERN = matchSuffix("keys?\\d? value codes?", "i");
/** Unlike `CREDENTIAL_NOUN_PATTERN`, matches any key, since listing with POST is itself evidence of a secret. */
export const LISTED_CREDENTIAL_NOUN_PATTERN = matchLastWord("key secret token credential connection~string");
export const NON_SECRET_KEY_NOUN_PATTERN = /(public|tag|partition|row|dimension|object) key$/;
export const CREDENTIAL_SEGMENT_PATTERN = /^(credential|kubeconfig)s?$/;
export const KEY_SEGMENT_PATTERN = matchWholeText("(api|access|secret|private)~key secret");
export const NON_CREDENTIAL_TOKEN_PATTERN = /\b(page|sync|device|push|count|verification|public) (token|key)$/;
