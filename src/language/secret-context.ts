import { PUBLIC_WORDS } from "./secret-names.js";
import { matchAnyWord, matchSubstring, matchSuffix, matchWholeText } from "./word-list.js";

const SECRET_MAP_NAMES = "secrets passwords keys";

export const COLUMNS_KEY_PATTERN = matchWholeText("columns? cols fields headers? column_?names", "i");
export const DESCRIPTOR_KEY_PATTERN = matchSuffix(
  "alg algo algorithm cipher type kind object encryption security method scheme usage",
  "i",
);
/** Matches schemes that have no public key. */
export const SYMMETRIC_SCHEME_PATTERN = matchAnyWord(`
  hmac\\w* aes\\d* x?chacha\\d* 3?des hs\\d{3} symmetric psk\\d? wpa\\d? wep tsig [th]otp
  (private|secret|api|access)~?key`);
export const SYMMETRIC_PARENT_PATTERN = /\b(encryption|cipher|crypto|signing|webhook|jwt)$/;
/** A record with a matching key is an access grant. */
export const GRANT_KEY_PATTERN = matchWholeText("scopes (is_?)?revoked(_?at)? last_?used(_?(at|on|date))?", "i");
/** Any record can have these keys, so they indicate a grant only if the value is not a UUID. */
export const PERMISSIONS_KEY_PATTERN = matchWholeText("permissions rights acl", "i");
/** If a sibling matches, `key` identifies an entry or a stored file. */
export const LOOKUP_KEY_PATTERN = matchWholeText(
  "value etag bucket (file_?)?size (content|mime)_?type file_?name",
  "i",
);
export const PUBLIC_KEY_TEXT_PATTERN = matchAnyWord(PUBLIC_WORDS);
export const ASYMMETRIC_SCHEME_PATTERN = matchAnyWord("rsa ec ecdsa\\w* ed25519 x25519 [re]s\\d{3}");
export const PAIRED_KEY_PREFIX_PATTERN = /^(primary|secondary|key_?[12]$)/i;
export const KEY_MATERIAL_NAME_PATTERN = /^key( (data|value|bytes|hex|base64))?$/;
export const PAIRED_KEY_NAME_PATTERN = matchWholeText("(primary|secondary)~(\\w+~)?key key~?[12]");
export const VALUE_MEMBER_PATTERN = /(^| )(values?|val|default)$|^value (string|text|json)$|^v$/;
export const CONTENT_MEMBER_PATTERN =
  /^(string |binary )?(data|contents?|text|payload|plain ?text|raw|hash|code|current|previous|primary|secondary|access|refresh)$/;
export const CHANGE_MEMBER_PATTERN = matchWholeText("old new before after from to");
export const SECRECY_FLAG_MEMBER_PATTERN = /^(is )?(secret|sensitive|secured?|masked|encrypted|password|concealed)$/;
export const TYPE_MEMBER_PATTERN = /(^| )(type|kind)$|^object$/;
export const NAME_MEMBER_PATTERN =
  /(^| )(key|name|variable|var|param|parameter|setting|option|property|attribute|field|header|macro)$|^(k|id|path|label)$/;
export const SECRET_TYPE_PATTERN = matchWholeText(`
  secure~?(string|text) opaque sensitive encrypted concealed secret~text`);
/** If a sibling matches, `token` is a lexical token or a crypto asset. */
export const LEXICAL_OR_ASSET_KEY_PATTERN = matchWholeText(
  "log_?probs? (start_?|end_?)?offset position pos lemma token_?str symbol decimals chain(_?id)? blockchain",
  "i",
);
export const PAGING_PARENT_PATTERN = matchWholeText(
  "paging pagination page page_?info (next|prev|previous)(_?page)?(_?(url|link))? cursors? continuation",
  "i",
);
export const MESSAGE_PARENT_PATTERN = matchSuffix(
  "errors? messages? warnings? violations labels descriptions translations model_?state",
  "i",
);
/** These keys have many uses, so their value is a setting name only if it is compound, like `SMTP_PASSWORD`. */
export const AMBIGUOUS_NAME_KEY_PATTERN = matchWholeText(
  "code slug title env config conf identifier item entry pref preference",
  "i",
);
/** If a sibling or the parent matches, `pass` is a password. */
export const AUTH_CONTEXT_PATTERN =
  /user|login|host|server|^port$|mail|account|database|^db|ssid|url|auth|cred|smtp|conn|config|proxy/i;
/** Matches a word or a ticket number, excluding common default passwords. */
export const TICKET_VALUE_PATTERN =
  /^(?!(?:secret|pass\w*|change\w*|admin|root|letmein|qwerty)$)(?:[A-Z]?[a-z]{2,12}|[A-Z]{1,4}-\d+)$/;
export const CONTENT_KEY_PATTERN = matchWholeText("data content");
export const SECRET_ENTRIES_NAME_PATTERN = matchSuffix(`${SECRET_MAP_NAMES} credentials`, "i");
export const DATA_MAP_KEY_PATTERN = /^(string|binary)?data$/i;
export const CHANGED_FIELD_KEY_PATTERN = /^(field|attribute|property)/i;
export const SECRET_PAYLOAD_KEY_PATTERN = /data$|^(payload|text)$/i;
export const SECRET_OBJECT_TYPE_PATTERN = matchWholeText("secret(_?text)? opaque", "i");
export const NUMERIC_SECRET_HINT_PATTERN = matchSubstring("pass pin", "i");
export const SIGNED_FORM_FIELD_PATTERN = /credential$|security-token$/i;
/** Every value of such a map is a secret. `credentials` is excluded, because it also holds user names. */
export const SECRET_MAP_NAME_PATTERN = matchSuffix(SECRET_MAP_NAMES, "i");
export const SECRET_LIST_NAME_PATTERN = matchSuffix("keys codes passwords", "i");
export const XML_ITEM_TAG_PATTERN = matchWholeText("string item member code", "i");
/** A prefilter that matches a substring of every potentially secret name. */
export const SECRET_NAME_HINT_PATTERN =
  /pass|pw|pswd|kennwort|contrase|senha|wachtwoord|senord|haslo|secret|token|key|cred|auth|cookie|codes?\b|phrase|connection_?string|jwt|otp|psk|community|pin\b|cv[cv]|salt|secure|sensitive|mnemonic|"kty"|opaque|encrypted|concealed|masked|hmac|\baes|\bssid|"scopes"/i;
/** Matches hints that mark a sibling's value as secret. */
export const DECLARATION_HINT_PATTERN =
  /^(secure|sensitive|"kty"|opaque|encrypted|concealed|masked|hmac|aes|ssid|"scopes")$/i;
export const ACCESSOR_KEY_PATTERN = /accessor|^role_?id$/i;
