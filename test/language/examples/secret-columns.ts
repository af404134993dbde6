export default {
  SECRET_COLUMN_PATTERN: ["passwordhash, resetcode, smtppass", "compass, zipcode"],
  SECRET_PREFIX_PATTERN: ["token_last_eight, old_password_list", "tokenizer_name"],
  METADATA_SUFFIX_PATTERN: ["token_expires, password_changed_at", "password_history"],
  BOOLEAN_PREFIX_PATTERN: ["has_password, must_reset", "hash"],
  SECOND_FACTOR_TABLE_PATTERN: ["user_totp, two_factor", "user"],
  CONTENT_HASH_PATTERN: ["commit_hash, file_sha256_digest", "password_hash"],
  GENERIC_VALUE_COLUMN_PATTERN: ["key, Payload", "name"],
};
