import { GENERIC_TITLE_WORD_PATTERN } from "../language/source-names.js";
import { splitWords } from "../language/words.js";

/** Clients prefix each tool name with the server name, and some limit the combined length to 57 characters. */
const MAX_SOURCE_NAME_LENGTH = 16;

/** Derives a short source name from `title` or `file`, such as `pet-shop` for "The Pet Shop REST API v2". */
export function deriveSourceName(title: string | undefined, file: string): string {
  for (const text of [title ?? "", file.split("/").at(-1) ?? ""]) {
    const words =
      text
        .replace(/\w{17,}/g, (identifier) => splitWords(identifier).join(" "))
        .normalize("NFKD")
        .toLowerCase()
        .replace(/\p{M}|['’]s\b/gu, "")
        .match(/[a-z0-9]+/g) ?? [];
    const significantWords = words.filter((word) => !GENERIC_TITLE_WORD_PATTERN.test(word));
    let name = significantWords.shift();
    if (name === undefined) continue;
    for (const word of significantWords) {
      if (name.length + 1 + word.length > MAX_SOURCE_NAME_LENGTH) break;
      name += `-${word}`;
    }
    return /^\d/.test(name) ? `api-${name}` : name;
  }
  return "api";
}
