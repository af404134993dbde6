export default {
  AUTH_ERROR_PATTERN: ["Unauthorized, invalid_token, not logged in", "author not found, rate limited"],
  CURRENT_USER_PATH_PATTERN: ["/v1/me, /users/current.json", "/users, /me/orders"],
  SUPPLEMENTAL_SCHEME_PATTERN: ["SudoHeader, X-OTP, onBehalfOf", "bearerAuth, hotpot"],
  QUOTED_TOKEN_PREFIX_PATTERN: ['Prefix the key with "Token "', "Send the key in a header"],
  EXAMPLE_TOKEN_PREFIX_PATTERN: ["Authorization: Token <key>", "Authorization is required"],
  CREDENTIAL_INPUT_PATTERN: ["xapikey, authorization", "pagetoken, key"],
  CREDENTIAL_DESCRIPTION_PATTERN: ["Your API key, An authentication token", "The page token"],
  AMBIGUOUS_CREDENTIAL_INPUT_PATTERN: ["key, xtoken", "sortkey"],
  CREDENTIAL_HEADER_SUFFIX_PATTERN: ["X-Api-Key, Cookie", "monkey, Accept"],
  PUBLIC_VARIABLE_PATTERN: ["SHOP_BASE_URL, SHOP_CLIENT_ID", "SHOP_TOKEN, SHOP_DATABASE_URL"],
  CREDENTIAL_HEADER_SUBSTRING_PATTERN: ["X-Session-Id, Authorization", "Accept-Language"],
  CREDENTIAL_HINT_PATTERN: ["apiKey, passphrase", "owner"],
};
