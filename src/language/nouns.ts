import pluralize from "pluralize";
import { memoize } from "../cache/memoize.js";
import {
  MODIFIER_EXCEPTION_PATTERN,
  MODIFIER_PATTERN,
  POSTMODIFIER_PREPOSITION_PATTERN,
  PREPOSITION_SEPARATOR_PATTERN,
} from "./function-words.js";
import {
  MASS_NOUN_PATTERN,
  SIBILANT_NOUN_PATTERN,
  UNINFLECTED_WORD_PATTERN,
  VOWEL_SOUND_PATTERN,
} from "./inflection-words.js";
import { parseWordMap } from "./word-list.js";
import { splitWords } from "./words.js";

const MAX_ACRONYM_LENGTH = 4;
const ABBREVIATIONS = parseWordMap(`
  repo:repository org:organization msg:message addr:address img:image acct:account txn:transaction usr:user
  dept:department pwd:password cfg:config pkg:package svc:service attr:attribute dir:directory`);

const IRREGULAR_PLURALS = parseWordMap(`
  base:bases schema:schemas index:indexes cache:caches cookie:cookies alias:aliases leave:leaves sku:skus cpu:cpus
  gpu:gpus menu:menus api:apis uri:uris wiki:wikis emoji:emojis lens:lenses`);
const IRREGULAR_SINGULARS = new Map([...IRREGULAR_PLURALS].map(([singular, plural]) => [plural, singular]));

function createInflector(inflectWord: (word: string) => string): (word: string) => string {
  return memoize((word) => (UNINFLECTED_WORD_PATTERN.test(word) || !/^[a-z]+$/.test(word) ? word : inflectWord(word)));
}

export const singularizeWord = createInflector(
  (word) =>
    IRREGULAR_SINGULARS.get(word) ??
    (IRREGULAR_PLURALS.has(word) || !/s$|^people$|^children$/.test(word) ? word : pluralize.singular(word) || word),
);
const pluralizeRegularWord = createInflector(
  (word) => IRREGULAR_PLURALS.get(word) ?? (isPlural(word) || isModifier(word) ? word : pluralize.plural(word)),
);

export function pluralizeWord(word: string): string {
  return SIBILANT_NOUN_PATTERN.test(word) ? `${word}es` : pluralizeRegularWord(word);
}

export function isPlural(word: string | undefined): boolean {
  return word !== undefined && singularizeWord(word) !== word;
}

export function isModifier(word: string): boolean {
  return MODIFIER_PATTERN.test(word) && !MODIFIER_EXCEPTION_PATTERN.test(word);
}

export function singularizeLastWord(words: readonly string[] = []): string {
  return singularizeWord(words.at(-1) ?? "");
}

/** Whether the singular of any of `words` matches `pattern`. */
export function hasMatchingNoun(words: readonly string[], pattern: RegExp): boolean {
  return words.some((word) => pattern.test(singularizeWord(word)));
}

export function singularizePhrase(words: readonly string[]): string[] {
  return inflectHeadNoun(words, singularizeWord);
}

export function pluralizePhrase(words: readonly string[]): string[] {
  return inflectHeadNoun(words, pluralizeWord);
}

/** Inflects the head noun of `words`: the word before the first preposition, or else the last word. */
function inflectHeadNoun(words: readonly string[], inflectWord: (word: string) => string): string[] {
  const prepositionIndex = words.findIndex(
    (word, index) => index > 0 && words[index - 1] !== "add" && POSTMODIFIER_PREPOSITION_PATTERN.test(word),
  );
  const headIndex = prepositionIndex > 0 ? prepositionIndex - 1 : words.length - 1;
  return words.map((word, index) => (index === headIndex ? inflectWord(word) : word));
}

/** Splits `text` into lower-case ASCII words, removing accents and expanding common abbreviations. */
export function splitNormalizedWords(text: string): string[] {
  // This is the hottest loop in curation, and `flatMap` is several times slower.
  const words: string[] = [];
  for (const token of text.split(" ")) words.push(...normalizeToken(token));
  return words;
}

const normalizeToken = memoize((text): readonly string[] => {
  return splitWords(
    text
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .replace(/OAuth/g, "Oauth")
      .replace(/\b([A-Z])[a-z]?([A-Z])([a-z]+)?\b/g, lowercaseShortAcronym),
  )
    .filter((word) => /^[a-z0-9]+$/.test(word))
    .map((word) => {
      const expansion = ABBREVIATIONS.get(singularizeWord(word));
      return expansion === undefined ? word : isPlural(word) ? pluralizeWord(expansion) : expansion;
    });
});

/** Prevents `IPv6` and `VMs` from being split into two words. */
function lowercaseShortAcronym(word: string): string {
  return word.length <= MAX_ACRONYM_LENGTH ? word.toLowerCase() : word;
}

/** Returns the same key for the singular and plural of `words`. */
export function getNounKey(words: readonly string[]): string {
  return words.map(singularizeWord).join(" ");
}

export function parseNounKey(text: string): string {
  return getNounKey(splitNormalizedWords(text));
}

export function isSameNoun(a: readonly string[], b: readonly string[]): boolean {
  return getNounKey(a) === getNounKey(b);
}

export function addIndefiniteArticle(noun: string): string {
  const [headPhrase = ""] = noun.split(PREPOSITION_SEPARATOR_PATTERN);
  const isMassNoun = MASS_NOUN_PATTERN.test(noun);
  if (isMassNoun || isPlural(headPhrase.split(" ").at(-1))) return noun;
  return VOWEL_SOUND_PATTERN.test(noun) ? `an ${noun}` : `a ${noun}`;
}

export function formatEnumeration(items: readonly string[], conjunction = "and"): string {
  return items.length <= 1 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

/** Concatenates `leadingWords` and `trailingWords`, removing the overlap. */
export function joinWords(leadingWords: readonly string[], trailingWords: readonly string[]): string[] {
  const trailingWordSet = new Set(trailingWords.map(singularizeWord));
  if (leadingWords.every((word) => trailingWordSet.has(singularizeWord(word)))) return [...trailingWords];
  const overlapIndex = leadingWords.findIndex((_, index) =>
    isSameNoun(trailingWords.slice(0, leadingWords.length - index), leadingWords.slice(index)),
  );
  return [...(overlapIndex === -1 ? leadingWords : leadingWords.slice(0, overlapIndex)), ...trailingWords];
}
