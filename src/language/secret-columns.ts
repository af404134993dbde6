import { groupWords, matchSubstring, matchSuffix, matchWholeText } from "./word-list.js";

/** Matches the end of a column name with separators removed, because many schemas omit them. */
export const SECRET_COLUMN_PATTERN = matchSuffix(`
  hash digest salt pepper psk credentials? tokens secrets authorization encrypted ciphertext snmpcommunity
  session(data|payload)
  (access|auth|authorization|backup|invite|pass|recovery|reset|verification)codes?
  (access|activation|auth|crypt|crypto|hmac|master|priv|server|session|shared|ssl|stored|stream|tls)key
  (otp|mfa|twofactor)(seed|key|recover|recovery) securitystamp ^enckey
  (^|admin|auth|db|ftp|http|imap|ldap|login|mail|proxy|root|smtp|sql|user)(pass|pwd|pw)
  (password|passwd|secret|token|apikey|privatekey)(enc|hashed|value|plain|md|sha|new|current)
  (pass|password|passwd|pwd|pw)(crypt|crypted|bcrypt|scrypt|argon|enc|hashed|plain|clear|md|sha)
  (crypt|crypted|hashed|plain|clear)(pass|pwd|pw)
  ^(rands?|cvv|cvc|dsn|cookies?)`);
/** Matches columns that hold a fragment or a copy of a secret, such as `token_last_eight` and `password_history`. */
export const SECRET_PREFIX_PATTERN = /(^|_)(password|passwd|secret|token|api_key|private_key|encrypted)_/;
const METADATA_SUFFIXES = groupWords(`
  ids? uuid type kind name label description symbol address scopes? status state policy provider source method
  format version algo(rithm)? url uri endpoint path file count usage limit length at on by date time(stamp)?
  expir\\w+ changed? required enabled`);
/** Exceptions to `SECRET_PREFIX_PATTERN`: columns that hold only metadata about the secret. */
export const METADATA_SUFFIX_PATTERN = matchSubstring(`_${METADATA_SUFFIXES}$`);
export const BOOLEAN_PREFIX_PATTERN = /^(is|has|can|must|needs|requires?|force|allow)_/;
/** These tables store seeds and codes in a column with a generic name. */
export const SECOND_FACTOR_TABLE_PATTERN = /((^|_)t?otp|mfa|2fa|two_?factor)$/i;
const CONTENT_NOUNS = groupWords(`
  artifact asset attachment blob block body build chunk commit config content context document file geo git image
  layer manifest media migration package parent photo query revision row schema snapshot torrent transaction tree
  tx`);
/** Matches hashes that identify content and are not derived from a secret. */
export const CONTENT_HASH_PATTERN = matchSubstring(`(^|_)${CONTENT_NOUNS}_?(sha_?\\d*_|md_?5_)?(hash|digest)$`);
export const GENERIC_VALUE_COLUMN_PATTERN = matchWholeText("key value code data content payload", "i");
