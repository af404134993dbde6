import { matchSubstring, matchWholeText } from "./word-list.js";

export const MASK_WORD_PATTERN = /^[<[](redacted|hidden|masked|filtered)[>\]]$|^REDACTED$/i;
export const EXAMPLE_VALUE_PATTERN = /^(pass(word)?|secret|token|\$\w+|\?|:\w+)$/i;
export const EXAMPLE_MARKER_PATTERN = matchSubstring("example your xxxxxx placeholder", "i");
export const PLACEHOLDER_PATTERN = matchSubstring("example sample dummy your xxxx 0000 12345 abcde password", "i");
/** Matches the passwords typical of example URLs in specs. */
export const EXAMPLE_PASSWORD_PATTERN = /^(pass|pwd|secret|token|api)|^.{0,5}$|[^\w.%!~+=-]/i;
/** Matches a mask, a variable reference, or an instruction such as "your-key-here". */
export const PLACEHOLDER_VALUE_PATTERN = new RegExp(
  `^(?:${[
    "<[\\w .:-]+>|\\[[a-z _-]+\\]|\\$?\\{\\{.*\\}\\}|\\$?\\{[\\w.]+(?::?[-?])?\\}|\\$\\([\\w ./-]+\\)|%\\w+%|%s",
    "[\\w-]{0,8}(?:[*•]{3,}|x{4,}|\\.{3}|…)[\\w-]{0,4}",
    "(?:your|insert|enter|replace)[ _-][\\w -]+|[a-z_-]+[_-]here|your[a-z]+|placeholder|redacted",
  ].join("|")})$`,
  "i",
);
export const UPPER_CASE_PLACEHOLDER_PATTERN =
  /^(\$[A-Z_][A-Z_\d]*|(EXAMPLE|SAMPLE|MY)_[A-Z_]+|(API|ACCESS|CLIENT)_(KEY|TOKEN|SECRET))$/;
export const STATE_WORD_PATTERN = matchWholeText(
  "true false yes no on off null nil none undefined enabled disabled required optional n\\/a",
  "i",
);
export const FUNCTION_WORD_PATTERN =
  /(?:^| )(?:an?|the|is|are|was|be|been|has|have|must|should|can|cannot|not|no|to|of|for|in|too|or|and|your|this|required|invalid|missing|expired|incorrect)(?:[ .,]|$)/i;
export const TEST_RESULT_VALUE_PATTERN = matchWholeText("[\\d.%]{1,4} ok pass(ed)? fail(ed)?", "i");
