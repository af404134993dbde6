/** The prefixes of the description sentence that explains how an update treats omitted fields. */
export const MERGE_CAVEAT = "Omitted fields keep their values";
export const REPLACEMENT_CAVEAT = "It replaces the whole record";

/** Removes the trailing caveat from `purpose`. All updates share it, so it does not distinguish tools. */
export function omitUpdateCaveat(purpose: string): string {
  const index = Math.max(purpose.lastIndexOf(MERGE_CAVEAT), purpose.lastIndexOf(REPLACEMENT_CAVEAT));
  return index > 0 ? purpose.slice(0, index).trimEnd() : purpose;
}
