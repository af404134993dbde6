import { joinAsCamelCase, splitWords } from "../language/words.js";

const MAX_NAME_LENGTH = 60;
const WINDOWS_DEVICE_PATTERN = /^(con|prn|aux|nul|com\d|lpt\d)$/;

/** Maps each of `names` through `formatName`, appending a number on collision. Adds the results to `usedNames`. */
export function assignUniqueNames(
  names: Iterable<string>,
  formatName: (name: string) => string,
  usedNames = new Set<string>(),
): Map<string, string> {
  const uniqueNames = new Map<string, string>();
  for (const name of names) {
    const baseName = formatName(name);
    let uniqueName = baseName;
    for (let suffix = 2; usedNames.has(uniqueName); suffix++) uniqueName = `${baseName}${suffix}`;
    usedNames.add(uniqueName);
    uniqueNames.set(name, uniqueName);
  }
  return uniqueNames;
}

/** Returns a name that is valid on every file system and cannot traverse directories. */
export function sanitizeFileName(name: string): string {
  const baseName = splitAsciiWords(name).join("-").slice(0, MAX_NAME_LENGTH) || "other";
  return WINDOWS_DEVICE_PATTERN.test(baseName) ? `${baseName}-api` : baseName;
}

export function convertToCamelCase(name: string): string {
  const identifier = joinAsCamelCase(splitAsciiWords(name));
  return /^[a-z]/.test(identifier) ? identifier : `api${identifier}`;
}

export function convertToPascalCase(name: string): string {
  return convertToCamelCase(name).replace(/^./, (firstLetter) => firstLetter.toUpperCase());
}

function splitAsciiWords(name: string): string[] {
  return splitWords(name).flatMap((word) => word.match(/[a-z0-9]+/g) ?? []);
}
