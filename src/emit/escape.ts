const IDENTIFIER_PATTERN = /^[A-Za-z_$][\w$]*$/;
/** Line separators terminate a comment, and bidirectional controls can disguise code. */
const UNSAFE_CHARACTER_PATTERN = /[\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Returns JSON that is also safe as JavaScript, including inside a line comment. */
export function stringifySafeJson(value: unknown): string {
  return JSON.stringify(value).replace(
    UNSAFE_CHARACTER_PATTERN,
    (character) => `\\u${character.charCodeAt(0).toString(16)}`,
  );
}

export function formatPropertyName(name: string): string {
  return IDENTIFIER_PATTERN.test(name) ? name : stringifySafeJson(name);
}

export function collapseWhitespace(text: string): string {
  return text
    .replace(UNSAFE_CHARACTER_PATTERN, " ")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
}

/** Escapes `text` so that it cannot terminate a doc comment or add a JSDoc tag. */
export function escapeCommentText(text: string): string {
  return collapseWhitespace(text).replaceAll("*/", "*\\/").replaceAll("@", "\\@");
}
