import { deduplicate } from "../../json/values.js";
import { findNonLatinRuns } from "../../language/non-latin.js";
import { splitNormalizedWords } from "../../language/nouns.js";
import { extractSentences, joinSentencesToLimit } from "../../language/sentences.js";
import type { ToolCandidate } from "../candidate.js";

const MAX_DESCRIPTION_CHARS = 300;
const MAX_DESCRIPTION_SENTENCES = 2;

/** Returns search keywords from the source's text for the tool's operations, excluding words in `listedText`. */
export function extractKeywords({ actions, includedActions }: ToolCandidate, listedText: string): string {
  const operationTexts = actions.flatMap(({ operation: { summary, description, label, id, groups } }) => [
    extractSentences(summary)[0],
    joinSentencesToLimit(extractSentences(description).slice(0, MAX_DESCRIPTION_SENTENCES), MAX_DESCRIPTION_CHARS),
    label,
    id.replace(/^\S+|\{[^}]*\}/g, " "),
    ...groups,
  ]);
  const includedTexts = includedActions.map(({ operation }) => extractSentences(operation.summary)[0]);
  const text = [...operationTexts, ...includedTexts].join(" ");
  const listedWords = new Set(splitNormalizedWords(listedText));
  const nonLatinTerms = deduplicate(findNonLatinRuns(text)).filter((term) => !listedText.includes(term));
  const words = deduplicate(splitNormalizedWords(text)).filter((word) => word.length > 1 && !listedWords.has(word));
  return [...words, ...nonLatinTerms].join(" ");
}
