/** Matches control, zero-width and bidirectional formatting characters. */
const INVISIBLE_CHARACTER_PATTERN = /[^\P{C}\n\r\t]|\p{Default_Ignorable_Code_Point}/gu;

export function removeInvisibleCharacters(text: string): string {
  return text.replace(INVISIBLE_CHARACTER_PATTERN, "");
}

/** Replaces each invisible character in `text` with its code point, such as `<U+202E>`. */
export function escapeInvisibleCharacters(text: string): string {
  return text.replace(
    INVISIBLE_CHARACTER_PATTERN,
    (character) => `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}
