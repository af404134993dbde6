import { OBJECT_TYPE_PREFIX_PATTERN, WORD_SUFFIX_PATTERN } from "../../../language/column-names.js";
import {
  getNounKey,
  pluralizePhrase,
  singularizePhrase,
  singularizeWord,
  splitNormalizedWords,
} from "../../../language/nouns.js";
import { romanizeName } from "../../../text/romanize.js";
import { formatObjectId, type IntrospectedTable } from "../schema.js";

export interface TableNaming {
  /** Singular noun for a row, such as ["order", "line"]. */
  noun: string[];
  /** Transliterated names are not pluralized. */
  pluralNoun: string[];
  /** The schema name or table name prefix shared with related tables. */
  namespace?: string;
}

const MAX_SHORT_PREFIX_LENGTH = 4;
const MIN_PREFIXED_TABLE_RATIO = 0.8;
/** Applies to prefixes longer than `MAX_SHORT_PREFIX_LENGTH`. */
const MIN_TABLES_PER_LONG_PREFIX = 8;
const MIN_SUBWORD_LENGTH = 4;

/** Returns the naming of each table by ID. A noun keeps its prefix and schema only to avoid a name collision. */
export function buildTableNamings(tables: IntrospectedTable[]): Map<string, TableNaming> {
  const splitCompoundWord = createWordSplitter(tables);
  const tokenizedTables = tables.map((table) => {
    const words = splitNormalizedWords(romanizeName(table.name));
    const hasTypePrefix = words.length > 1 && OBJECT_TYPE_PREFIX_PATTERN.test(words[0] as string);
    return { table, words: hasTypePrefix ? words.slice(1) : words };
  });
  const tableNounKeys = new Set(tokenizedTables.map(({ words }) => getNounKey(words)));
  const multiWordTables = tokenizedTables.filter(({ words }) => words.length > 1);
  const tablesByFirstWord = Map.groupBy(multiWordTables, ({ words }) => words[0] as string);
  const prefixGroups = [...tablesByFirstWord].filter(
    ([word, groupTables]) =>
      groupTables.length >= (word.length <= MAX_SHORT_PREFIX_LENGTH ? 3 : MIN_TABLES_PER_LONG_PREFIX) &&
      !tableNounKeys.has(singularizeWord(word)),
  );
  const prefixedTables = new Set(prefixGroups.flatMap(([, groupTables]) => groupTables));
  const hasPrefixConvention = prefixedTables.size >= MIN_PREFIXED_TABLE_RATIO * tables.length;
  const hasMultipleSchemas = new Set(tables.map(({ schema }) => schema)).size > 1;

  const candidates = tokenizedTables.map((entry) => {
    const { table, words } = entry;
    const hasPrefix = hasPrefixConvention && prefixedTables.has(entry);
    const baseWords = words.length === 0 ? ["row"] : words.slice(hasPrefix ? 1 : 0).flatMap(splitCompoundWord);
    const schema = hasMultipleSchemas && table.schema !== "public" ? table.schema : undefined;
    const qualifiedWords = [
      ...splitNormalizedWords(romanizeName(schema ?? "")),
      ...(words.length === 0 ? baseWords : splitNormalizedWords(romanizeName(table.name))),
    ];
    const namespace = schema ?? (hasPrefix && prefixGroups.length > 1 ? words[0] : undefined);
    return { table, baseWords, qualifiedWords, namespace };
  });
  const candidatesByNoun = Map.groupBy(candidates, ({ baseWords }) => getNounKey(baseWords));
  return new Map(
    candidates.map(({ table, baseWords, qualifiedWords, namespace }) => {
      const words = candidatesByNoun.get(getNounKey(baseWords))?.length === 1 ? baseWords : qualifiedWords;
      if (romanizeName(table.name) !== table.name)
        return [formatObjectId(table), { noun: words, pluralNoun: words, namespace }];
      const noun = singularizePhrase(words);
      return [formatObjectId(table), { noun, pluralNoun: pluralizePhrase(noun), namespace }];
    }),
  );
}

/** The returned function splits `postmeta` if a table is named `post` and any table or column name contains `meta`. */
function createWordSplitter(tables: IntrospectedTable[]): (word: string) => string[] {
  const tableNouns = new Set(tables.flatMap(({ name }) => splitNormalizedWords(name).slice(-1).map(singularizeWord)));
  const schemaObjects = tables.flatMap((table) => [table, ...table.columns]);
  const vocabulary = new Set(schemaObjects.flatMap(({ name }) => splitNormalizedWords(name).map(singularizeWord)));
  return function splitCompoundWord(word): string[] {
    for (let prefixLength = word.length - MIN_SUBWORD_LENGTH; prefixLength >= MIN_SUBWORD_LENGTH; prefixLength--) {
      const [prefix, suffix] = [word.slice(0, prefixLength), word.slice(prefixLength)];
      if (tableNouns.has(prefix) && vocabulary.has(singularizeWord(suffix)) && !WORD_SUFFIX_PATTERN.test(suffix))
        return [prefix, ...splitCompoundWord(suffix)];
    }
    return [word];
  };
}
