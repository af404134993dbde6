export default {
  MASK_WORD_PATTERN: ["[hidden], REDACTED", "hidden"],
  EXAMPLE_VALUE_PATTERN: ["password, $TOKEN", "hunter2"],
  EXAMPLE_MARKER_PATTERN: ["sk-your-key, EXAMPLEKEY", "sk-12345"],
  PLACEHOLDER_PATTERN: ["dummy, sk-12345", "k9Qz7"],
  EXAMPLE_PASSWORD_PATTERN: ["password1, abc", "k9Qz7wLm"],
  PLACEHOLDER_VALUE_PATTERN: ["your-key-here, ****, <token>", "hunter2"],
  UPPER_CASE_PLACEHOLDER_PATTERN: ["$TOKEN, API_KEY", "AB12_CD34"],
  STATE_WORD_PATTERN: ["enabled, N/A", "hunter2"],
  FUNCTION_WORD_PATTERN: ["token is invalid", "correct horse battery staple"],
  TEST_RESULT_VALUE_PATTERN: ["passed, 98%", "hunter2"],
};
