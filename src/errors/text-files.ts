import { decodeText } from "../text/decoding.js";
import { InputError } from "./input-error.js";

/** Rejects other encodings, because guessing one could silently corrupt values. */
export function decodeTextFile(bytes: Uint8Array, file: string): string {
  try {
    return decodeText(bytes, { fatal: true });
  } catch {
    const lineNumber = decodeText(bytes).split("\ufffd", 1)[0]?.split("\n").length;
    throw new InputError("invalid_input", `${file}:${lineNumber}: file encoding is not UTF-8. Save the file as UTF-8.`);
  }
}

const EDITING_ARTIFACTS: [RegExp, string][] = [
  [/^<{7} /m, "unresolved merge conflict marker. Resolve the conflict."],
  [/^```/m, "unexpected Markdown code fence. Remove the line."],
  [/(^ *|^ *[\w"-]+:)\u00a0/m, "unexpected no-break space (U+00A0). Replace it with a regular space."],
];

/** Call after a parse failure: reports merge conflict markers and paste artifacts more clearly than the parser does. */
export function assertNoEditingArtifacts(text: string, file: string): void {
  for (const [pattern, cause] of EDITING_ARTIFACTS) {
    const matchIndex = text.search(pattern);
    if (matchIndex >= 0)
      throw new InputError("invalid_input", `${file}:${text.slice(0, matchIndex).split("\n").length}: ${cause}`);
  }
}
