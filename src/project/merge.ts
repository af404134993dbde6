import { isDeepStrictEqual } from "node:util";
import { diff3Merge } from "node-diff3";
import { deduplicate, getOwnProperty, isObject } from "../json/values.js";

interface MergeResult {
  text: string;
  /** Whether both sides changed the same line or key. The user's version is kept. */
  hasConflict: boolean;
}

/** Three-way merge: applies the changes from `baseText` to `incomingText` to the user's `localText`. */
export function mergeFile(file: string, localText: string, baseText: string, incomingText: string): MergeResult {
  if (baseText === incomingText) return { text: localText, hasConflict: false };
  const result =
    (file === "package.json" && mergeManifest(localText, baseText, incomingText)) ||
    mergeLines(localText, baseText, incomingText);
  return localText.includes("\r\n") ? { ...result, text: result.text.replace(/\r?\n/g, "\r\n") } : result;
}

function mergeLines(...texts: [localText: string, baseText: string, incomingText: string]): MergeResult {
  const [localLines = [], baseLines = [], incomingLines = []] = texts.map((text) => text.split(/\r?\n/));
  let hasConflict = false;
  const lines = diff3Merge(localLines, baseLines, incomingLines).flatMap(({ ok: cleanLines, conflict }) => {
    if (!conflict) return cleanLines ?? [];
    // Lines that the user inserted next to changed lines are not a conflict.
    const baseIndex = conflict.a.findIndex((_, index) =>
      isDeepStrictEqual(conflict.a.slice(index, index + conflict.o.length), conflict.o),
    );
    hasConflict ||= baseIndex < 0;
    return baseIndex < 0 ? conflict.a : conflict.a.toSpliced(baseIndex, conflict.o.length, ...conflict.b);
  });
  return { text: lines.join("\n"), hasConflict };
}

/** Merges by key, because npm reformats and sorts package.json. Returns undefined if `localText` is invalid JSON. */
function mergeManifest(...texts: [localText: string, baseText: string, incomingText: string]): MergeResult | undefined {
  let hasConflict = false;
  function mergeValue(localValue: unknown, baseValue: unknown, incomingValue: unknown): unknown {
    if (isDeepStrictEqual(localValue, baseValue)) return incomingValue;
    if (!isObject(localValue) || !isObject(baseValue) || !isObject(incomingValue)) {
      hasConflict ||= !isDeepStrictEqual(baseValue, incomingValue) && !isDeepStrictEqual(localValue, incomingValue);
      return localValue;
    }
    const keys = deduplicate([...Object.keys(localValue), ...Object.keys(incomingValue)]);
    return Object.fromEntries(
      keys.map((key) => [
        key,
        mergeValue(getOwnProperty(localValue, key), getOwnProperty(baseValue, key), getOwnProperty(incomingValue, key)),
      ]),
    );
  }
  try {
    const [localManifest, baseManifest, incomingManifest] = texts.map((text) => JSON.parse(text));
    const text = `${JSON.stringify(mergeValue(localManifest, baseManifest, incomingManifest), null, /^[ \t]+/m.exec(texts[0])?.[0] ?? 2)}\n`;
    return { text, hasConflict };
  } catch {
    return undefined;
  }
}
