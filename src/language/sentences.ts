import { decodeHTML } from "entities";
import { removeInvisibleCharacters } from "../text/invisible-characters.js";
import {
  ABBREVIATION_PATTERN,
  ADMONITION_PATTERN,
  CLAUSE_BREAK_PATTERN,
  CROSS_REFERENCE_PATTERN,
  METHOD_PURPOSE_PATTERN,
  PARENTHESIZED_REFERENCE_PATTERN,
  TRAILING_REFERENCE_PATTERN,
} from "./documentation-text.js";
import { getBaseVerb, getVerbKind } from "./verbs.js";

const MAX_TEXT_CHARS = 6000;
const MIN_CLAUSE_CHARS = 15;
const INLINE_TAG_PATTERN =
  /<\/?(a|b|i|u|em|strong|code|span|font|small|sup|sub|tt|kbd|img|abbr|var|mark|s|del)\b[^<>]*>/gi;
const BLOCK_TAG_PATTERN =
  /<\/?(p|div|br|hr|ul|ol|dl|dt|dd|note|important|blockquote|details|summary|section|center|aside|para|fullname)\b[^<>]*>/gi;
const OMITTED_BLOCK_PATTERN = /<!--.*?-->|<(pre|table|script|style|h[1-6])\b.*?<\/\1>|```.*?(```|$)/gis;

const sentenceCache = new Map<string, string[]>();

/** Converts Markdown or HTML `text` to complete plain-text sentences. */
export function extractSentences(text: string | undefined): string[] {
  if (!text) return [];
  let sentences = sentenceCache.get(text);
  if (!sentences) {
    const blocks = /[<&*`[#|\n_\\]|[^ -~]/.test(text) ? extractTextBlocks(text) : [text];
    sentences = blocks
      .flatMap(splitSentences)
      .map(removeCrossReference)
      .map(removeMethodName)
      .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence) && !CROSS_REFERENCE_PATTERN.test(sentence))
      .map(normalizeSentence);
    if (text.length > MAX_TEXT_CHARS) sentences.pop();
    sentenceCache.set(text, sentences);
  }
  return sentences;
}

/** Removes markup from non-sentence `text`, such as a title. */
export function stripMarkup(text: string): string {
  return extractTextBlocks(text).join(" ");
}

/** Joins the `sentences` that fit in `maxChars`. An oversized first sentence is cut at a clause, or yields "". */
export function joinSentencesToLimit(sentences: readonly string[], maxChars: number): string {
  let text = "";
  for (const sentence of sentences) {
    const candidate = text === "" ? truncateSentence(sentence, maxChars) : sentence;
    if (candidate === undefined) break;
    if (text.length + candidate.length < maxChars + 1) text += (text && " ") + candidate;
  }
  return text;
}

function truncateSentence(sentence: string, maxChars: number): string | undefined {
  if (sentence.length <= maxChars) return sentence;
  const text = sentence.replace(/ ?\([^()]*\)/g, "");
  if (text.length <= maxChars) return text;
  const clauseBreaks = [...text.slice(0, maxChars).matchAll(CLAUSE_BREAK_PATTERN)];
  const endIndex = clauseBreaks.at(-1)?.index ?? 0;
  return endIndex >= MIN_CLAUSE_CHARS ? normalizeSentence(text.slice(0, endIndex)) : undefined;
}

function extractTextBlocks(text: string): string[] {
  const markdown = text
    .slice(0, MAX_TEXT_CHARS)
    .replace(/\r\n?|\\n/g, "\n")
    .replace(OMITTED_BLOCK_PATTERN, "\n\n")
    .replace(/(?:(?<!\s)\s+)?<li\b[^<>]*>\s*(<p>)?/gi, "\n- ")
    .replace(/(<\/p>)?(?:(?<!\s)\s+)?<\/li>|<[uo]l>/gi, "")
    .replace(BLOCK_TAG_PATTERN, "\n\n")
    .replace(INLINE_TAG_PATTERN, "");
  const strippedText = removeInvisibleCharacters(
    markdown.includes("&")
      ? decodeHTML(markdown).replace(INLINE_TAG_PATTERN, "").replace(BLOCK_TAG_PATTERN, "\n\n")
      : markdown,
  )
    .replace(/^[ \t]*(#{1,6} .*|\|.*|[-=*_]{3,}\s*|\[[^\]\n]+\]: .*|:::.*)$/gm, "\n")
    .replace(/^[ \t]*> ?(\[!\w+\])?/gm, "")
    .replace(/!\[[^\]]*\]\([^)]*\)/g, "")
    .replace(/\[([^[\]]*)\](\((?:[^()]|\([^()]*\))*\)|\[[^[\]]*\])/g, "$1")
    .replace(/<(https?:[^<>]+)>/g, "$1")
    .replace(/(\*\*|__)(?=\S)([^\n]{1,200}?)\1|(?<![\w*])([*_])(?=\w)([^*_\n]{1,200})\3(?![\w*])/g, "$2$4")
    .replace(/`+|\\(?=[_*[\]()<>-])/g, "")
    .replace(/:\s*\n\s*(?=[-*+•] |\d+\. )/g, ":\n");
  return strippedText
    .split(/\n\s*\n/)
    .map(inlineListItems)
    .filter(Boolean);
}

/** Merges list items into the sentence that introduces them. */
function inlineListItems(block: string): string {
  const [introduction = "", ...items] = block
    .split(/(?:^|\n)\s*(?:[-*+•]|\d+\.) +/)
    .map((fragment) => fragment.replace(/\s+/g, " ").trim());
  const joinedItems = items.map((item) => item.replace(/[.;,]$/, "")).join("; ");
  const text =
    introduction.endsWith(":") || items.length === 0
      ? `${introduction} ${joinedItems}`
      : [introduction, ...items].filter(Boolean).map(normalizeSentence).join(" ");
  return text
    .replace(/ ([.,;])(?= |$)/g, "$1")
    .replace(ADMONITION_PATTERN, "")
    .trim();
}

function splitSentences(block: string): string[] {
  const sentences: string[] = [];
  for (const fragment of block.split(/(?<=[.!?]["”)]?) +(?=[^a-z])|(?<=[。！？])/)) {
    const previousSentence = sentences.at(-1);
    const isIncomplete =
      previousSentence !== undefined &&
      (ABBREVIATION_PATTERN.test(previousSentence) ||
        previousSentence.lastIndexOf("(") > previousSentence.lastIndexOf(")"));
    if (isIncomplete) sentences[sentences.length - 1] = `${previousSentence} ${fragment}`;
    else sentences.push(fragment.trim());
  }
  return sentences;
}

function removeCrossReference(sentence: string): string {
  return sentence.replace(PARENTHESIZED_REFERENCE_PATTERN, "").replace(TRAILING_REFERENCE_PATTERN, "");
}

/** Go and Protocol Buffers comments start with the method name: "GetOrder returns an order". */
function removeMethodName(sentence: string): string {
  const [, firstWord = "", remainder = ""] = /^([A-Z][a-z]+)(?:[A-Z][A-Za-z\d]*)+ (.*)$/s.exec(sentence) ?? [];
  if (!getVerbKind(firstWord.toLowerCase())) return sentence;
  const [, purpose] = METHOD_PURPOSE_PATTERN.exec(remainder) ?? [];
  return purpose ?? (getBaseVerb(/^[a-z]+s(?= )/.exec(remainder)?.[0] ?? "") ? remainder : sentence);
}

function normalizeSentence(sentence: string): string {
  const text = sentence.replace(/(?<![\s,;，])[\s,;，]+$/, "");
  // An API identifier as the first word keeps its case.
  const capitalizedText = /^[a-z]+( |$)/.test(text) ? capitalizeText(text) : text;
  if (/[.!?。！？]["”')]?$/.test(capitalizedText)) return capitalizedText;
  return capitalizedText + (/[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]$/u.test(text) ? "。" : ".");
}

export function capitalizeText(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
