import { SHORT_ID } from "./short-id.js";
import { groupWords, matchSubstring, matchSuffix, matchWholeText } from "./word-list.js";

const ACCOUNT_TYPES = groupWords("admin db database ftp imap ldap mail proxy root smtp sql ssh wifi");

// These patterns match the end of a name with separators removed, because many APIs and schemas omit them.
export const SECRET_NAME_PATTERN = matchSuffix(`
  pass(word|wd|phrase|code)s? secret connectionstrings? (secret|security)answer
  passw pswd pword (pw|pwd)hash passhash authenticationstring
  (api|secret|secretaccess|private|priv|signing|encryption|decryption|master|hmac|preshared|recovery|unseal)keys?
  (access|refresh|auth|api|bearer|session|security)tokens? (client|app|shared|signing|webhook)secrets
  (recovery|backup|scratch)codes? (onetime|mfa|otp|twofactor)codes (seed|recovery|secret|mnemonic)phrase
  (otp|mfa)(seed|key)
  (${ACCOUNT_TYPES}|auth|key|login|redis|require|server|store|user)(pass|pwd|pw)
  snmp\\w{0,10}community communitystring ^r[ow]community
  ^(pwd|jwt)`);
/** "Password" in other languages. */
export const TRANSLATED_PASSWORD_PATTERN = matchSuffix(`
  passwort kennwort contrase[nñ]a \\bsenha mot~?de~?passe wachtwoord l[oö]senord haslo`);

/** Matches names with the account as a suffix, such as `PASSWORD_DB`. */
export const ACCOUNT_PASSWORD_PATTERN = matchWholeText(`(password|passwd)${ACCOUNT_TYPES}`);
export const COLLECTION_NAME_PATTERN = matchSuffix("secrets tokens credentials? creds");
const KEY_QUALIFIERS = groupWords(`
  access account admin app application auth client consumer crypto? ingest ingestion integration licen[cs]e server
  service session shared ssl stream subscription tls write`);
export const AMBIGUOUS_KEY_PATTERN = matchSuffix(`${KEY_QUALIFIERS}keys?`);
export const AMBIGUOUS_LAST_WORD_PATTERN = matchWholeText(`
  pass pwd pw psk auth authorization cookies? jwt t?otp pin cv[cv] mnemonic kubeconfig keytab sas`);
const CURSOR_QUALIFIERS = groupWords(`
  page paging pagination next prev previous continuation continue sync cursor delta skip scroll resume resumption
  start starting change idempotency request after before forward backward offset marker sequence concurrency`);
export const CURSOR_NAME_PATTERN = matchSuffix(`${CURSOR_QUALIFIERS}token cursor`);
/** A token that confirms a change to one of these fields is a credential. */
export const ACCOUNT_FIELD_PATTERN = matchSubstring("password email phone");
/** Suffixes for the encoding, copy or environment of a secret, as in `secret_key_base` and `pass_crypt`. */
export const VARIANT_SUFFIX_PATTERN = matchWholeText(`
  \\d+ v\\d value plain plaintext clear cleartext raw string data json hash hashed digest salt crypt enc encrypted
  base base64 b64 hex pem md5 sha\\d* confirm confirmation old new current primary secondary prod production
  staging dev live test sandbox text history`);
export const PUBLIC_WORDS = "public publishable pub";
export const PUBLIC_WORD_PATTERN = matchWholeText(PUBLIC_WORDS);
const PASS_QUALIFIERS = groupWords(`
  boarding season day annual guest bus battle mountain first second single multi render low high band`);
/** Uses of "pass" for a ticket, a processing stage or a signal filter. */
export const NON_SECRET_PASS_PATTERN = matchSuffix(`${PASS_QUALIFIERS}pass`);
/** These fields hold the name of a stored secret, not its value. */
export const SECRET_REFERENCE_PATTERN = /(pull|existing)secrets?$/;
const METADATA_WORDS = groupWords(`
  ids? uuid (?!sid)${SHORT_ID} arn ref slug title description summary note comment message status state scopes? roles?
  permissions? format version algorithm provider source method url uri href link endpoint host port region file
  path prefix suffix hint fingerprint thumbprint symbol address owner user username login email account tenant
  project namespace environment database visibility pattern at on by date time created updated modified expires
  expiry expiration count total certificate cert`);
/** Matches space-separated names of metadata about a secret, such as `secret_name` and `password_updated_at`. */
export const SECRET_METADATA_PATTERN = matchSubstring(`(^|~)${METADATA_WORDS}$ (^|~)public~`);
export const QUALIFIED_SECRET_PATTERN = /(^| )(password|secret|api ?key|private key) \w+$/;
export const KEY_VARIABLE_PATTERN = /^[A-Z][A-Z\d_]*_(KEY|SALT)$/;
export const REVEAL_FLAG_PATTERN =
  /^(?:(?:include|show|reveal|with|return|expose|display|fetch|get|decrypt|unmask) (?:\w+ )?(?:secrets?|passwords?|credentials?|sensitive|private keys?|api keys?|decryption|decrypted|unmasked)(?: (?:values?|data|fields|keys?))?|(?:reveal|unmask|unredact|decrypt)(?:ed)?(?: values?)?)$/;
/** Names of record ids and content hashes. Application ids are excluded, because they often act as keys. */
export const IDENTIFIER_NAME_PATTERN =
  /(?<!app|application|api)(ids?|uuid|guid|sid)$|(sha|hash|digest|checksum|commit|ref|revision|version|etag|address|fingerprint)$/;
export const CREDENTIAL_CONSTANT_NAME_PATTERN = matchWholeText("authorization cookie signature auth");
/** Omits "pub", which is a substring of unrelated words. */
export const PUBLIC_NAME_PATTERN = matchSubstring("public publishable");
const ASSET_QUALIFIERS = groupWords(`
  base quote from to in out input output buy sell payment reward native fee gas collateral source target src dst
  staking underlying wrapped`);
export const ASSET_NAME_PATTERN = matchSubstring(`^(${ASSET_QUALIFIERS}~)?token~?(\\d|value)?$`);
export const NUMERIC_SECRET_NAME_PATTERN = matchWholeText("password passwd passcode pin t?otp cv[cv]");
export const PATH_CAPABLE_NAME_PATTERN = matchWholeText("pwd key");
export const SHORT_PASSWORD_NAME_PATTERN = matchWholeText("pass pwd pw psk");
export const DESIGN_TOKEN_PATTERN = /^(design|colou?r|theme)tokens?$/;
export const ENCRYPTION_HINT_PATTERN = matchSubstring("crypt hash salt enc", "i");
