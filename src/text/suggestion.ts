import { distance } from "fastest-levenshtein";

function normalizeName(name: string): string {
  return name
    .slice(0, 200)
    .toLowerCase()
    .replace(/[_\s-]/g, "");
}

/** Returns the entry of `validNames` most similar to `input`, or undefined if none is similar enough. */
export function findClosestName(input: string, validNames: Iterable<string>): string | undefined {
  const normalizedInput = normalizeName(input);
  let bestMatch: { name: string; cost: number } | undefined;
  for (const name of validNames) {
    const candidate = normalizeName(name);
    const isSuffixMatch =
      Math.min(normalizedInput.length, candidate.length) > 1 &&
      (candidate.endsWith(normalizedInput) || normalizedInput.endsWith(candidate));
    const editRatio = distance(normalizedInput, candidate) / Math.max(normalizedInput.length, candidate.length);
    const cost = Math.min(editRatio, isSuffixMatch ? 0.39 : 1);
    if (cost <= 0.4 && cost < (bestMatch?.cost ?? 1)) bestMatch = { name, cost };
  }
  return bestMatch?.name;
}

export function formatSuggestion(input: string, validNames: Iterable<string>): string {
  const name = findClosestName(input, validNames);
  return name === undefined ? "" : ` Did you mean ${name}?`;
}

/** Returns the shortest of `names` that has all words of `removedName` and at most one additional word. */
export function findLikelySuccessor(removedName: string, names: string[]): string | undefined {
  const splitToolName = (name: string): string[] =>
    name
      .split("_")
      .map((word) => word.replace(/s$/, ""))
      .filter((word) => word !== "deprecated");
  const requiredWords = splitToolName(removedName);
  const candidates = names.filter((name) => {
    const words = splitToolName(name);
    return words.length <= requiredWords.length + 1 && requiredWords.every((word) => words.includes(word));
  });
  return candidates.sort((a, b) => a.length - b.length)[0];
}
