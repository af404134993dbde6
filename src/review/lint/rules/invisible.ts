import { escapeInvisibleCharacters, removeInvisibleCharacters } from "../../../text/invisible-characters.js";
import type { LintRule } from "../rule.js";

/** Variation selectors and joiners are valid inside an emoji sequence. */
const EMOJI_PATTERN = /\p{Extended_Pictographic}\ufe0f?(\u200d\p{Extended_Pictographic}\ufe0f?)*|[#*\d]\ufe0f\u20e3/gu;

/** Generation strips invisible characters from descriptions, but not from custom tools, argument names or enums. */
export const invisibleCharactersRule: LintRule = {
  id: "invisible",
  title: "Invisible characters",
  *checkText({ text, location, fix, isUpstreamOnly }) {
    if (isUpstreamOnly || !/[^\n -~]/.test(text)) return;
    const textWithoutEmoji = text.replace(EMOJI_PATTERN, "");
    if (removeInvisibleCharacters(textWithoutEmoji) === textWithoutEmoji) return;
    const [codePoint] = /<U\+\w+>/.exec(escapeInvisibleCharacters(textWithoutEmoji)) ?? [];
    const reason = `Found the invisible character ${codePoint} in ${location}. A model reads it, but a reviewer cannot see it.`;
    yield { severity: "error", reason, fix };
  },
};
