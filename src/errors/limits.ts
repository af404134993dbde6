import { formatJsonPointer } from "../json/pointer.js";
import { formatLocation } from "./diagnostics.js";
import { InputError } from "./input-error.js";

const BYTES_PER_MB = 1024 * 1024;

/** Input limits, documented in docs/limits.md. */
export const LIMITS = {
  /** The combined size of a spec and its referenced files. */
  specBytes: 128 * BYTES_PER_MB,
  specFiles: 10_000,
  configBytes: 4 * BYTES_PER_MB,
  valueCount: 5_000_000,
  nestingDepth: 200,
  mergedKeys: 1_000_000,
  nameChars: 2000,
  descriptionChars: 20_000,
  /** Node visits per document, counting repeats: `base` plus one per byte, up to `max`. */
  visitedNodes: { base: 200_000, max: 10_000_000 },
  referenceChain: 100,
  properties: 5000,
  parameters: 2000,
  pathSegments: 100,
  enumValues: 10_000,
  /** YAML aliases or an overlay may expand a document to `factor` times its size, or to `bytes` if that is larger. */
  expansion: { factor: 20, bytes: 10 * BYTES_PER_MB },
  scriptBytes: 256 * BYTES_PER_MB,
  /** Includes partitions, and tables that a later migration drops. */
  createdTables: 10_000,
  /** Generation uses almost 1 MB of memory per table. */
  tables: 4000,
  downloadSeconds: 120,
  idleSeconds: 20,
  querySeconds: 10,
};

/** Always fatal, even where other input errors only produce a diagnostic. */
export class LimitError extends InputError {
  constructor(location: string, reason: string, limit: string | number) {
    super("limit_exceeded", `${location}: ${reason}; the limit is ${limit.toLocaleString("en")}.`);
  }
}

export function formatMegabytes(bytes: number): string {
  return `${Math.round(bytes / BYTES_PER_MB)} MB`;
}

export function getMaxExpandedSize(size: number): number {
  return Math.min(Math.max(size * LIMITS.expansion.factor, LIMITS.expansion.bytes), LIMITS.specBytes);
}

export function createValueLimitError(file: string): LimitError {
  return new LimitError(file, "the document has too many values", LIMITS.valueCount);
}

/**
 * Checks `document` against the limits with all aliases expanded, so later traversals terminate. Returns its size,
 * which is a lower bound of its serialized length.
 */
export function measureDocument(document: unknown, file: string, maxSize: number, depth = 0): number {
  const path: string[] = [];
  let [size, valueCount] = [0, 0];
  function visitValue(value: unknown): void {
    size += typeof value === "string" ? value.length + 2 : 2;
    if (size > maxSize)
      throw new LimitError(file, "the alias-expanded document is too large", formatMegabytes(maxSize));
    if (++valueCount > LIMITS.valueCount) throw createValueLimitError(file);
    if (typeof value !== "object" || value === null) return;
    if (depth + path.length >= LIMITS.nestingDepth)
      throw new LimitError(
        formatCurrentLocation(),
        "the value is nested too deeply or is circular",
        `${LIMITS.nestingDepth} levels`,
      );
    const isArray = Array.isArray(value);
    for (const key of Object.keys(value)) {
      if (key.length > LIMITS.nameChars)
        throw new LimitError(
          formatCurrentLocation(),
          `a key of ${key.length} characters is too long`,
          `${LIMITS.nameChars} characters`,
        );
      if (!isArray) size += key.length;
      path.push(key);
      visitValue((value as Record<string, unknown>)[key]);
      path.pop();
    }
  }
  const formatCurrentLocation = (): string => formatLocation({ file, pointer: formatJsonPointer(path) });
  visitValue(document);
  return size;
}
