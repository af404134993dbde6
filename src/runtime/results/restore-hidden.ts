import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "lossless-json";
import { detectIndent } from "../../json/text.js";
import { getOwnProperty, isJsonObject, isObject, type Json } from "../../json/values.js";
import { ELEMENT_ID_KEYS } from "../../language/record-fields.js";
import { ToolError } from "../errors.js";
import { REDACTED } from "../secrets.js";
import { redactFields } from "./redact.js";

/**
 * Copies the redacted content of `storedValue` into `input`. `redactedValue` is `storedValue` after redaction.
 * Otherwise a read-modify-write would erase hidden members or store their placeholders.
 */
export function restoreHiddenMembers(
  input: unknown,
  storedValue: Json,
  redactedValue: Json,
  path: string[] = [],
): unknown {
  if (isDeepStrictEqual(storedValue, redactedValue)) return input;
  if (isDeepStrictEqual(input, redactedValue)) return storedValue;
  if (typeof input === "string" && typeof storedValue === "string" && typeof redactedValue === "string")
    return input.includes(REDACTED) ? restoreText(input, storedValue, redactedValue, path) : input;
  if (Array.isArray(input) && Array.isArray(storedValue) && Array.isArray(redactedValue))
    return restoreElements(input, storedValue, redactedValue, path);
  if (!isObject(input) || !isJsonObject(storedValue) || !isJsonObject(redactedValue)) return input;
  const hiddenMembers = Object.entries(storedValue).filter(([key]) => !Object.hasOwn(redactedValue, key));
  const members = Object.entries(input).map(([key, member]) => {
    const [storedMember, redactedMember] = [getOwnProperty(storedValue, key), getOwnProperty(redactedValue, key)];
    const isComparable = storedMember !== undefined && redactedMember !== undefined;
    return [key, isComparable ? restoreHiddenMembers(member, storedMember, redactedMember, [...path, key]) : member];
  });
  return Object.fromEntries([...hiddenMembers, ...members]);
}

/** Replaces each placeholder in `input` with its stored secret. The word before each placeholder must be unchanged. */
function restoreText(input: string, storedText: string, redactedText: string, path: string[]): string {
  const documents = [input, storedText, redactedText].map(parseDocument);
  if (!documents.includes(undefined)) {
    const [inputJson, storedJson, redactedJson] = documents as [Json, Json, Json];
    const restoredJson = restoreHiddenMembers(inputJson, storedJson, redactedJson, path);
    const restoredText = stringify(restoredJson, null, detectIndent(input)) as string;
    // A placeholder moved to another member would be stored literally.
    if (!restoredText.includes(REDACTED) || storedText.includes(REDACTED)) return restoredText;
  }
  const [inputSegments, redactedSegments] = [input.split(REDACTED), redactedText.split(REDACTED)];
  const secrets = extractSecrets(storedText, redactedSegments);
  const getLabel = (segment = ""): string => /\w*\W*$/.exec(segment.slice(-100))?.[0] ?? "";
  const isAligned = (_: string, index: number): boolean =>
    getLabel(inputSegments[index]) === getLabel(redactedSegments[index]);
  if (secrets?.length === inputSegments.length - 1 && secrets.every(isAligned)) {
    const restoredText = inputSegments.map((segment, index) => segment + (secrets[index] ?? "")).join("");
    // An edit can remove the context that identified a secret, which would expose it on the next read.
    const isStillHidden = (secret: string): boolean =>
      countUnredactedOccurrences(restoredText, secret) <= countUnredactedOccurrences(storedText, secret);
    if (secrets.every(isStillHidden)) return restoredText;
  }
  throw new ToolError(
    `Nothing was written: the ${REDACTED} placeholders in ${path.join(".") || "the text"} do not match the stored ` +
      "secrets. Preserve their order and preceding names, or provide the actual values.",
  );
}

function countUnredactedOccurrences(text: string, secret: string): number {
  return String(redactFields(text, { redactText: (value) => value }, new Set())).split(secret).length - 1;
}

function parseDocument(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the substrings of `storedText` between the given segments, or undefined if the segments do not match. */
function extractSecrets(storedText: string, [firstSegment = "", ...otherSegments]: string[]): string[] | undefined {
  if (!storedText.startsWith(firstSegment)) return undefined;
  const secrets: string[] = [];
  let start = firstSegment.length;
  for (const [index, segment] of otherSegments.entries()) {
    const isLast = index === otherSegments.length - 1;
    const end = isLast ? storedText.length - segment.length : storedText.indexOf(segment, start + 1);
    if (end < start || !storedText.startsWith(segment, end)) return undefined;
    secrets.push(storedText.slice(start, end));
    start = end + segment.length;
  }
  return secrets;
}

function restoreElements(input: unknown[], storedItems: Json[], redactedItems: Json[], path: string[]): unknown[] {
  const unmatchedIndexes = new Set(redactedItems.keys());
  const takeMatch = (isMatch: (element: Json) => boolean): number | undefined => {
    const index = unmatchedIndexes.values().find((candidate) => isMatch(redactedItems[candidate] as Json));
    if (index !== undefined) unmatchedIndexes.delete(index);
    return index;
  };
  const storedIndexes = input
    .map((element) => takeMatch((candidate) => isDeepStrictEqual(candidate, element)))
    .map((index, inputIndex) => index ?? takeMatch((candidate) => hasSameKey(candidate, input[inputIndex])));
  // Unmatched elements on both sides are ambiguous: an edit should keep the secret, but a replacement must not.
  const hasUnmatchedHiddenMembers = unmatchedIndexes
    .values()
    .some((index) => !isDeepStrictEqual(storedItems[index], redactedItems[index]));
  if (hasUnmatchedHiddenMembers && storedIndexes.includes(undefined)) {
    throw new ToolError(
      `Nothing was written: elements of ${path.join(".") || "the array"} have hidden fields, and the modified elements ` +
        "do not match any stored element. Remove and add elements in separate calls.",
    );
  }
  return input.map((element, inputIndex) => {
    const index = storedIndexes[inputIndex];
    if (index === undefined) return element;
    const elementPath = [...path, String(inputIndex)];
    return restoreHiddenMembers(element, storedItems[index] as Json, redactedItems[index] as Json, elementPath);
  });
}

function hasSameKey(redactedElement: Json, input: unknown): boolean {
  if (!isJsonObject(redactedElement) || !isObject(input)) return false;
  const key = ELEMENT_ID_KEYS.find((name) => Object.hasOwn(redactedElement, name));
  return key !== undefined && redactedElement[key] === input[key];
}
