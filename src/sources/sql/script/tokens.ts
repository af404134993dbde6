import { deduplicate } from "../../../json/values.js";
import { isSecretName } from "../../../secrets/field-names.js";
import type { SqlSyntax } from "../syntax.js";

export interface Token {
  /**
   * A `word` is unquoted, and a `name` is a quoted identifier. A `group` spans a pair of parentheses. An `unclosed`
   * token is an unterminated quote or comment, and extends to the end of the input.
   */
  kind: "word" | "name" | "string" | "number" | "symbol" | "comment" | "group" | "unclosed";
  text: string;
  start: number;
  items?: Token[];
  /** Set on a string in which a backslash starts an escape sequence. */
  hasEscapes?: boolean;
}

const ESCAPE_SEQUENCES: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", 0: "\0", Z: "\x1a" };

/** Returns the first token at or after `offset`. */
export function readToken(text: string, offset: number, syntax: SqlSyntax): Token | undefined {
  const pattern = syntax.tokenPattern;
  pattern.lastIndex = offset;
  const match = pattern.exec(text);
  if (!match) return undefined;
  const [, comment, opener, number, word, symbol = ""] = match;
  const tokenText = comment ?? opener ?? number ?? word ?? symbol;
  const start = pattern.lastIndex - tokenText.length;
  if (!opener)
    return { kind: comment ? "comment" : number ? "number" : word ? "word" : "symbol", text: tokenText, start };

  const isQuotedIdentifier = /^[`[]/.test(opener) || (opener === '"' && !syntax.hasDoubleQuotedStrings);
  const end = findTokenEnd(text, pattern.lastIndex, opener, syntax);
  const kind = end === undefined ? "unclosed" : opener === "/*" ? "comment" : isQuotedIdentifier ? "name" : "string";
  return { kind, text: text.slice(start, end), start, hasEscapes: kind === "string" && syntax.hasBackslashEscapes };
}

/** Returns the offset after the closing delimiter, or undefined if the token is unterminated. */
function findTokenEnd(text: string, startOffset: number, opener: string, syntax: SqlSyntax): number | undefined {
  if (opener === "/*" && syntax.hasNestedComments) return findNestedCommentEnd(text, startOffset);
  const closer = opener === "/*" ? "*/" : opener === "[" ? "]" : opener.replace(/^E/i, "");
  const isQuote = /^['"`]$/.test(closer);
  const hasEscapes = isQuote && (syntax.hasBackslashEscapes ? closer !== "`" : closer !== opener);
  for (let endOffset = startOffset; ;) {
    const closerOffset = text.indexOf(closer, endOffset);
    if (closerOffset < 0) return undefined;
    let backslashCount = 0;
    while (hasEscapes && text[closerOffset - backslashCount - 1] === "\\") backslashCount++;
    endOffset = closerOffset + closer.length;
    if (backslashCount % 2 === 1) continue;
    if (!isQuote || text[endOffset] !== closer) return endOffset;
    endOffset++;
  }
}

function findNestedCommentEnd(text: string, startOffset: number): number | undefined {
  const delimiterPattern = /\/\*|\*\//g;
  delimiterPattern.lastIndex = startOffset;
  for (let depth = 1, match = delimiterPattern.exec(text); match; match = delimiterPattern.exec(text)) {
    depth += match[0] === "/*" ? 1 : -1;
    if (depth === 0) return delimiterPattern.lastIndex;
  }
  return undefined;
}

export function getTokenEnd({ start, text }: Token): number {
  return start + text.length;
}

export function tokenizeSql(text: string, syntax: SqlSyntax): Token[] {
  const tokens: Token[] = [];
  for (let token = readToken(text, 0, syntax); token; token = readToken(text, getTokenEnd(token), syntax))
    tokens.push(token);
  return tokens;
}

/** Collapses balanced parentheses into `group` tokens. An unmatched parenthesis remains a `symbol`. */
export function tokenizeSqlWithGroups(text: string, syntax: SqlSyntax, shouldKeepComments = false): Token[] {
  const tokens: Token[] = [];
  const openingIndexes: number[] = [];
  for (const token of tokenizeSql(text, syntax)) {
    if (token.text === "(") openingIndexes.push(tokens.length);
    const openingIndex = token.text === ")" ? openingIndexes.pop() : undefined;
    if (openingIndex !== undefined) {
      const [{ start }, ...items] = tokens.splice(openingIndex) as [Token, ...Token[]];
      tokens.push({ kind: "group", text: text.slice(start, getTokenEnd(token)), start, items });
    } else if (shouldKeepComments || token.kind !== "comment") tokens.push(token);
  }
  return tokens;
}

export function splitAtCommas(tokens: Token[]): Token[][] {
  const segments: Token[][] = [[]];
  for (const token of tokens) {
    if (token.text === ",") segments.push([]);
    else segments.at(-1)?.push(token);
  }
  return segments.filter((segment) => segment.length > 0);
}

/** Returns an unquoted word in uppercase, or an empty string for any other token. */
export function getKeyword(token: Token | undefined): string {
  return token?.kind === "word" ? token.text.toUpperCase() : "";
}

export function isIdentifier(token: Token | undefined): token is Token & { kind: "word" | "name" } {
  return token?.kind === "word" || token?.kind === "name";
}

/** Decodes a quoted identifier or string literal. Other tokens are returned verbatim. */
export function unquoteToken({ kind, text, hasEscapes }: Token): string {
  if (kind !== "name" && kind !== "string") return text;
  const quoteChar = text.at(-1) as string;
  const content = text.slice(quoteChar === "]" ? 1 : text.indexOf(quoteChar) + 1, -1);
  if (!hasEscapes) return content.replaceAll(quoteChar + quoteChar, quoteChar);
  return content.replace(new RegExp(`\\\\([^])|${quoteChar}${quoteChar}`, "g"), (_, escapedChar?: string) =>
    escapedChar === undefined ? quoteChar : (ESCAPE_SEQUENCES[escapedChar] ?? escapedChar),
  );
}

/** Markers in the result of `listReferencedNames` for any string literal, and for one with a secret's name. */
export const STRING_LITERAL_MARKER = "'";
export const SECRET_LITERAL_MARKER = "'secret";
/** Prefixes an identifier passed to a text transform. Followed by `*` if a subquery may have aliased any column. */
export const TRANSFORM_MARKER_PREFIX = "(";
/** Functions that can strip the key or format that redaction uses to detect a secret. */
const TEXT_TRANSFORM_PATTERN =
  /^(substr(ing(_index)?)?|mid|left|right|split_part|replace|translate|overlay|reverse|upper|ucase|lower|lcase|initcap|hex|encode|to_base64|string_to_(array|table)|regexp_\w+|jsonb?_(each|each_text|tree))$/i;

/** Also scans the string literals in `body`, because they may contain dynamic SQL. */
export function listFunctionReferences(body: string, syntax: SqlSyntax): string[] {
  const stringTokens = tokenizeSql(body, syntax).filter(({ kind }) => kind === "string");
  const texts = [body, ...stringTokens.map(unquoteToken)];
  return deduplicate(texts.flatMap((text) => listReferencedNames(text, syntax))).sort();
}

/** Returns the sorted lowercase identifiers in `text`, plus `*` if it selects all columns of a table. */
export function listReferencedNames(text: string, syntax: SqlSyntax): string[] {
  const tokens = tokenizeSql(text, syntax).filter(({ kind }) => kind !== "comment");
  const names = tokens.flatMap((token, index) => {
    const previousText = tokens[index - 1]?.text.toUpperCase() ?? "";
    if (token.text === "*" ? /^(SELECT|DISTINCT|ALL|,|\.)$/.test(previousText) : getKeyword(token) === "TABLE")
      return ["*"];
    // An unterminated token cannot be parsed, so assume that it references every column.
    if (token.kind === "unclosed") return ["*", ...token.text.toLowerCase().split(/[^\p{L}\p{N}_$]+/u)];
    const isNameInString = token.kind === "string" && previousText === "=" && syntax.hasTableNamesInStrings;
    const tokenNames = isIdentifier(token) || isNameInString ? [unquoteToken(token).toLowerCase()] : [];
    if (token.kind !== "string") return tokenNames;
    const isSecret = token.text.split(/[^\w-]+/).some(isSecretName);
    return [...tokenNames, STRING_LITERAL_MARKER, ...(isSecret ? [SECRET_LITERAL_MARKER] : [])];
  });
  return deduplicate([...names, ...listTransformedNames(tokens).map((name) => TRANSFORM_MARKER_PREFIX + name)]).sort();
}

function listTransformedNames(tokens: Token[]): string[] {
  const names: string[] = [];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    const previousToken = tokens[index - 1];
    const isTransformCall = isIdentifier(previousToken) && TEXT_TRANSFORM_PATTERN.test(unquoteToken(previousToken));
    if (token.text === "(" && (depth > 0 || isTransformCall)) depth++;
    else if (token.text === ")" && depth > 0) depth--;
    else if (depth > 0 && isIdentifier(token)) names.push(unquoteToken(token).toLowerCase());
  }
  const hasSubquery = tokens.filter((token) => getKeyword(token) === "SELECT").length > 1;
  return names.length > 0 && hasSubquery ? ["*"] : names;
}
