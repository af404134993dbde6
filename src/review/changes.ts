import { diffWordsWithSpace } from "diff";
import { findDifferences } from "../snapshot/compare.js";
import type { Entries, SchemaTable } from "../snapshot/types.js";

/** A snapshot entry that differs from its approved value. `before` is omitted if it was added, `after` if removed. */
export interface SnapshotChange {
  what: string;
  before?: string;
  after?: string;
}

export interface DiffSegment {
  text: string;
  change?: "added" | "removed";
}

/** Above this edit distance in words, the old and new text are shown in full. */
const MAX_EDIT_DISTANCE = 400;

export function listChanges(approvedEntries: Entries, entries: Entries, schemaTable: SchemaTable): SnapshotChange[] {
  return findDifferences<string>(approvedEntries, entries, schemaTable).map(({ path, before, after }) => ({
    what: path.reduce((parentPath, label) => (label === "[]" ? parentPath + label : `${parentPath} › ${label}`)),
    before,
    after,
  }));
}

export function diffWords({ before = "", after = "" }: SnapshotChange): DiffSegment[] {
  const wordDiffs = diffWordsWithSpace(before, after, { maxEditLength: MAX_EDIT_DISTANCE });
  if (!wordDiffs)
    return [
      { text: before, change: "removed" },
      { text: after, change: "added" },
    ];
  const segments: DiffSegment[] = [];
  let [removedText, addedText] = ["", ""];
  function flushSegments(): void {
    if (removedText) segments.push({ text: removedText, change: "removed" });
    if (addedText) segments.push({ text: addedText, change: "added" });
    [removedText, addedText] = ["", ""];
  }
  for (const [index, { value, added, removed }] of wordDiffs.entries()) {
    // Changed words separated only by whitespace are merged into one removed and one added segment.
    const isSeparator = value.trim() === "" && index > 0 && index < wordDiffs.length - 1;
    if (added || removed || isSeparator) {
      if (!added) removedText += value;
      if (!removed) addedText += value;
    } else {
      flushSegments();
      segments.push({ text: value });
    }
  }
  flushSegments();
  return segments;
}
