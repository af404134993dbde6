import { visit } from "jsonc-parser/lib/esm/main.js";
import { LIMITS, LimitError } from "../../errors/limits.js";
import type { DuplicateReport } from "./duplicate-keys.js";

/** `JSON.parse` does not report duplicate keys, but `value` then has fewer keys than `text`. */
export function hasDuplicateKeys(text: string, value: unknown): boolean {
  return countKeysInText(text) !== countKeys(value);
}

/** Reparses valid JSON with a slower parser, to find duplicate keys and the values that they overwrite. */
export function parseJsonWithDuplicates(text: string, file: string): { value: unknown; duplicates: DuplicateReport } {
  const duplicates: DuplicateReport = { keys: [], shadowedValues: [] };
  const roots: unknown[] = [];
  const stack: (unknown[] | Record<string, unknown>)[] = [roots];
  let key = "";
  function addValue(value: unknown): void {
    const parent = stack.at(-1);
    if (Array.isArray(parent)) parent.push(value);
    // An assignment to `__proto__` would set the prototype.
    else Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
  }
  function beginCollection(collection: unknown[] | Record<string, unknown>): void {
    // The parser is recursive, and the depth of shadowed values has not been checked yet.
    if (stack.length > LIMITS.nestingDepth)
      throw new LimitError(file, "the document is nested too deeply", `${LIMITS.nestingDepth} levels`);
    addValue(collection);
    stack.push(collection);
  }
  visit(text, {
    onObjectBegin: () => beginCollection({}),
    onArrayBegin: () => beginCollection([]),
    onObjectEnd: () => void stack.pop(),
    onArrayEnd: () => void stack.pop(),
    onLiteralValue: addValue,
    onObjectProperty(name, _offset, _length, lineIndex, _column, getPath) {
      const parent = stack.at(-1) as Record<string, unknown>;
      key = name;
      if (!Object.hasOwn(parent, name)) return;
      duplicates.keys.push({ keyPath: [...getPath(), name], line: lineIndex + 1 });
      duplicates.shadowedValues.push({ parent, key, value: parent[name] });
    },
  });
  return { value: roots[0], duplicates };
}

/** In valid JSON, each colon outside a string follows a key. */
function countKeysInText(text: string): number {
  const [quoteCode, backslashCode, colonCode] = [0x22, 0x5c, 0x3a];
  let keyCount = 0;
  let isInString = false;
  for (let index = 0; index < text.length; index++) {
    const charCode = text.charCodeAt(index);
    if (charCode === quoteCode) isInString = !isInString;
    else if (charCode === backslashCode) index++;
    else if (charCode === colonCode && !isInString) keyCount++;
  }
  return keyCount;
}

function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const members = Object.values(value);
  return members.reduce((sum: number, member) => sum + countKeys(member), Array.isArray(value) ? 0 : members.length);
}
