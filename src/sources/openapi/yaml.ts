import {
  CORE_SCHEMA,
  constructFromEvents,
  EVENT_ID,
  type Event,
  floatCoreTag,
  getScalarValue,
  intCoreTag,
  mapTag,
  mergeTag,
  parseEvents,
  type ScalarTagDefinition,
  YAMLException,
} from "js-yaml";
import { LIMITS } from "../../errors/limits.js";
import type { DuplicateReport } from "./duplicate-keys.js";

/** An unquoted scalar such as `1.10` or `007`, whose source text would be lost in conversion to a number. */
class NumericLiteral {
  constructor(
    readonly text: string,
    readonly number: number,
  ) {}
}

const STRING_KEY_PATTERN = /^(version|name|title|summary|description|operationId|tags|pattern)$/;
const VALUE_KEY_PATTERN = /^(enum|const|default|examples?)$/;

function preserveSourceText(tag: ScalarTagDefinition<number>): ScalarTagDefinition {
  return {
    ...tag,
    resolve(text, ...context) {
      const number = tag.resolve(text, ...context);
      return typeof number === "number" && String(number) !== text ? new NumericLiteral(text, number) : number;
    },
  };
}

const normalizeKey = (key: unknown): unknown => (key instanceof NumericLiteral ? key.text : key);

/** If `shadowedValues` is passed, the schema appends each value that a duplicate key overwrites. */
function createYamlSchema(shadowedValues?: DuplicateReport["shadowedValues"]): typeof CORE_SCHEMA {
  return CORE_SCHEMA.withTags(mergeTag, preserveSourceText(intCoreTag), preserveSourceText(floatCoreTag), {
    ...mapTag,
    has: (map, key) => mapTag.has(map, normalizeKey(key)),
    addPair(map, rawKey, value) {
      const key = normalizeKey(rawKey);
      if (shadowedValues && mapTag.has(map, key))
        shadowedValues.push({ parent: map, key: String(key), value: map[String(key)] });
      return mapTag.addPair(map, key, value);
    },
  } satisfies typeof mapTag);
}

const DEFAULT_YAML_SCHEMA = createYamlSchema();

/** Returns the non-empty documents in `source`. The last duplicate key takes precedence, as in `JSON.parse`. */
export function parseYaml(source: string): { documents: unknown[]; duplicates?: DuplicateReport } {
  const events = parseEvents(source, { maxDepth: LIMITS.nestingDepth });
  const constructDocuments = (schema: typeof DEFAULT_YAML_SCHEMA, shouldAllowDuplicates: boolean): unknown[] =>
    constructFromEvents(events, {
      source,
      schema,
      json: shouldAllowDuplicates,
      maxTotalMergeKeys: LIMITS.mergedKeys,
    }).filter((document) => document !== null);
  try {
    return { documents: constructDocuments(DEFAULT_YAML_SCHEMA, false) };
  } catch (error) {
    if (!(error instanceof YAMLException && error.reason.startsWith("duplicated"))) throw error;
    const shadowedValues: DuplicateReport["shadowedValues"] = [];
    const documents = constructDocuments(createYamlSchema(shadowedValues), true);
    const keys = findDuplicateKeys(source, events);
    // `findDuplicateKeys` compares source text, so it misses an alias used as a key, or `~` duplicating `null`.
    if (keys.length === 0)
      keys.push({ keyPath: [shadowedValues.at(-1)?.key ?? ""], line: (error.mark?.line ?? 0) + 1 });
    return { documents, duplicates: { keys, shadowedValues } };
  }
}

function findDuplicateKeys(source: string, events: Event[]): DuplicateReport["keys"] {
  const duplicateKeys: DuplicateReport["keys"] = [];
  // A frame for the document, and one for each open collection. Only a mapping has `keys`.
  const frames: { keys?: Set<string>; key: string | number; nodeCount: number }[] = [];
  let [line, offset] = [1, 0];
  for (const event of events) {
    const frame = frames.at(-1);
    if (event.type === EVENT_ID.POP) {
      frames.pop();
      continue;
    }
    const index = frame ? frame.nodeCount++ : 0;
    if (frame && !frame.keys) frame.key = index;
    else if (frame?.keys && index % 2 === 0 && event.type === EVENT_ID.SCALAR) {
      frame.key = getScalarValue(source, event);
      if (frame.keys.has(frame.key) && frame.key !== "<<") {
        for (; offset < event.valueStart; offset++)
          if (source[offset] === "\n" || (source[offset] === "\r" && source[offset + 1] !== "\n")) line++;
        duplicateKeys.push({ keyPath: frames.slice(1).map(({ key }) => key), line });
      }
      frame.keys.add(frame.key);
    }
    if (event.type !== EVENT_ID.SCALAR && event.type !== EVENT_ID.ALIAS)
      frames.push({ keys: event.type === EVENT_ID.MAPPING ? new Set() : undefined, key: 0, nodeCount: 0 });
  }
  return duplicateKeys;
}

/**
 * Converts each `NumericLiteral` to a string where OpenAPI expects a string, and otherwise to a number. It traverses
 * aliases, so check the size limits first.
 */
export function resolveNumericLiterals(value: unknown, isStringExpected = false): unknown {
  if (value instanceof NumericLiteral) return isStringExpected ? value.text : value.number;
  if (typeof value !== "object" || value === null) return value;
  const members = value as Record<string, unknown>;
  const isStringSchema = [members.type].flat().includes("string");
  for (const [key, member] of Object.entries(members)) {
    if (typeof member !== "object") continue;
    const isStringMember = Array.isArray(value)
      ? isStringExpected
      : STRING_KEY_PATTERN.test(key) || (isStringSchema && VALUE_KEY_PATTERN.test(key));
    members[key] = resolveNumericLiterals(member, isStringMember);
  }
  return value;
}
