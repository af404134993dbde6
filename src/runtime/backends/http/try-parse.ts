/** Returns undefined if `parseInput` throws. */
export function tryParse<T>(parseInput: () => T): T | undefined {
  try {
    return parseInput();
  } catch {
    return undefined;
  }
}
