import { matchAnyWord, matchSubstring, matchSuffix } from "./word-list.js";

/** Some APIs report an authentication failure with status 400, or with 200 and an error envelope. */
export const AUTH_ERROR_PATTERN =
  /\b(un)?auth(?!or\b)|_auth|credential|api.?key|(access|invalid|missing|expired).token|log(ged)?.?in\b/i;
/** A current-user endpoint is the most reliable test of credentials. */
export const CURRENT_USER_PATH_PATTERN =
  /\/(me|self|whoami|user|account|profile|current[-_]?user|users?\/current)(\.json)?\/?$/i;
/** Matches schemes that supplement a primary credential: impersonation or a second factor. */
export const SUPPLEMENTAL_SCHEME_PATTERN = /sudo|impersonat|on.?behalf|(^|[^a-z])t?otp|two.?factor|2fa|mfa/i;
export const QUOTED_TOKEN_PREFIX_PATTERN =
  /(?:prepend|prefix|preced|start|begin)\w*[^."'`]{0,30}["'`]([A-Za-z][\w-]*) ?["'`]/i;
export const EXAMPLE_TOKEN_PREFIX_PATTERN = /(?:Authorization: *|["'`])([A-Za-z][\w-]*) +(?:[<{[$]|your|YOUR|xxx)/;
export const CREDENTIAL_INPUT_PATTERN =
  /^(x)?(\w+)?(apikey|apitoken|apisecret|accesstoken|authtoken|oauthtoken|subscriptionkey)$|^authorization$/;
export const CREDENTIAL_DESCRIPTION_PATTERN = matchAnyWord("api~key (auth\\w*|access|api)~token", "i");
export const AMBIGUOUS_CREDENTIAL_INPUT_PATTERN = /^(x)?(key|token)$/;
export const CREDENTIAL_HEADER_SUFFIX_PATTERN = matchSuffix("authorization cookie signature [-_]key [-_]auth", "i");
/** A variable that does not match is treated as a secret. */
export const PUBLIC_VARIABLE_PATTERN = /_(BASE_URL|TOKEN_URL|USERNAME|ID|SCOPES|TENANT|REGION|VERSION)$/;
export const CREDENTIAL_HEADER_SUBSTRING_PATTERN = matchSubstring("auth cookie key session signature", "i");
export const CREDENTIAL_HINT_PATTERN = matchSubstring("key token secret pass", "i");
