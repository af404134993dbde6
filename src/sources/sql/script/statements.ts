import { formatLocation } from "../../../errors/diagnostics.js";
import { InputError } from "../../../errors/input-error.js";
import { LIMITS } from "../../../errors/limits.js";
import type { Diagnostic, SourceLocation } from "../../../model/diagnostic.js";
import type { SqlSyntax } from "../syntax.js";
import type { SqlScript } from "./files.js";
import { getKeyword, getTokenEnd, readToken, type Token, tokenizeSql } from "./tokens.js";

export interface ScriptStatement {
  text: string;
  /** The statement's first words in uppercase, each followed by a space. */
  leadingKeywords: string;
  location: SourceLocation;
}

const MAX_LEADING_KEYWORDS = 10;
const NESTING_ERROR = `Parenthesis nesting depth exceeds the limit of ${LIMITS.nestingDepth}`;
const DATA_STATEMENT_PATTERN = /^(INSERT|REPLACE) /;
/** Fast path for row data: none of these characters ends a statement or starts a quote or comment. */
const NUMERIC_DATA_PATTERN = /[\d\s(),.]*/y;
const COMPOUND_STATEMENT_PATTERN = /^CREATE (?:(?!TABLE |VIEW |INDEX )\S+ )*?(TRIGGER|FUNCTION|PROCEDURE|EVENT|RULE) /;
const VERSIONED_COMMENT_PATTERN = /^\/\*!(\d{5,6})?/;

/** Splits a script like psql, the mysql client and the sqlite3 shell. Syntax errors are appended to `diagnostics`. */
export function* splitStatements(
  { file, text, hasInvalidUtf8 }: SqlScript,
  syntax: SqlSyntax,
  diagnostics: Diagnostic[],
): Generator<ScriptStatement> {
  const getLineNumber = createLineCounter(text);
  let delimiter = ";";
  let offset = 0;
  let builder = new StatementBuilder();
  const getLocation = (position: number): SourceLocation => ({ file, line: getLineNumber(position) });

  for (;;) {
    const token = readToken(text, offset, syntax);
    const delimiterOffset = token && findDelimiterOffset(text, token, delimiter);
    if (!token || (delimiterOffset !== undefined && (delimiter !== ";" || !builder.isInBody))) {
      const end = delimiterOffset ?? text.length;
      const { startOffset, leadingKeywords } = builder;
      if (startOffset !== undefined) {
        const statement = { text: builder.getText(text, end), leadingKeywords, location: getLocation(startOffset) };
        if (builder.isNestingLimitExceeded)
          diagnostics.push(createSkippedStatementDiagnostic(statement, NESTING_ERROR));
        else yield statement;
      }
      if (!token) return;
      offset = end + delimiter.length;
      const isCopy = syntax.hasInlineCopy && leadingKeywords.startsWith("COPY ");
      if (isCopy && /\bfrom\s+stdin\b/i.test(text.slice(startOffset, end))) {
        const dataEnd = text.indexOf("\n\\.", offset);
        offset = dataEnd < 0 ? text.length : dataEnd + 3;
      }
      builder = new StatementBuilder();
      continue;
    }
    offset = getTokenEnd(token);
    if (token.kind === "unclosed") {
      const cause = `Unterminated ${token.text.startsWith("/*") ? "block comment" : "string or quoted identifier"}.`;
      diagnostics.push({ location: getLocation(token.start), cause, skipped: "the rest of the file" });
      return;
    }
    // Skipped row data may contain raw bytes, as in mysqldump output.
    const isSignificant = token.kind !== "comment" && (syntax.shouldLoadData || !builder.isDataStatement);
    if (hasInvalidUtf8 && isSignificant && token.text.includes("\ufffd")) {
      const location = formatLocation(getLocation(token.start));
      throw new InputError("invalid_input", `${location}: invalid UTF-8. Save the file as UTF-8.`);
    }
    if (builder.isDataStatement && delimiter === ";") {
      NUMERIC_DATA_PATTERN.lastIndex = offset;
      NUMERIC_DATA_PATTERN.test(text);
      offset = NUMERIC_DATA_PATTERN.lastIndex;
      continue;
    }
    if (builder.startOffset === undefined && (getKeyword(token) || token.text) === syntax.clientCommandPrefix) {
      const line = /.*/.exec(text.slice(token.start))?.[0] ?? "";
      if (token.kind === "word") delimiter = /^\w+\s+(\S{1,15})/.exec(line)?.[1] ?? delimiter;
      offset = token.start + line.length;
    } else if (token.kind !== "comment") builder.addToken(token);
    else if (syntax.hasVersionedComments && VERSIONED_COMMENT_PATTERN.test(token.text)) {
      if (!builder.addVersionedComment(token, syntax)) {
        diagnostics.push({
          location: getLocation(token.start),
          cause: "Skipped the definition in a MySQL-only versioned comment, which MariaDB ignores.",
          remedy: "Generate from the database URL to include it.",
        });
      }
    }
  }
}

/** Finds a `delimiter` that starts inside `token`. A custom delimiter such as `$$` can be part of a word token. */
function findDelimiterOffset(text: string, token: Token, delimiter: string): number | undefined {
  const canContainDelimiter = token.kind === "symbol" || (delimiter !== ";" && /^(word|number)$/.test(token.kind));
  const index = canContainDelimiter
    ? text.slice(token.start, getTokenEnd(token) + delimiter.length - 1).indexOf(delimiter)
    : -1;
  return index < 0 ? undefined : token.start + index;
}

/** Returns the label used in diagnostics, such as `CREATE TABLE film`. */
export function formatStatementTitle({ text }: ScriptStatement): string {
  return (/^[^(]{1,60}(?=\s|\(|$)/.exec(text)?.[0] ?? text.slice(0, 60)).replace(/\s+/g, " ").trim();
}

export function createSkippedStatementDiagnostic(statement: ScriptStatement, cause: string): Diagnostic {
  return { location: statement.location, cause: cause.replace(/\.?$/, "."), skipped: formatStatementTitle(statement) };
}

/** Tracks the state of the statement that is being scanned. */
class StatementBuilder {
  startOffset?: number;
  leadingKeywords = "";
  /** True for INSERT and REPLACE, which are scanned only for their delimiter. */
  isDataStatement = false;
  isNestingLimitExceeded = false;
  private previousTokenText = "";
  private keywordCount = 0;
  private hasBody = false;
  private parenthesisDepth = 0;
  private blockDepth = 0;
  /** The delimiters of versioned comments, which `getText` removes. */
  private readonly omittedRanges: [start: number, end: number][] = [];

  /** Inside a trigger or routine body, a semicolon does not end the outer statement. */
  get isInBody(): boolean {
    return this.hasBody && this.parenthesisDepth + this.blockDepth > 0;
  }

  addToken(token: Token): void {
    this.startOffset ??= token.start;
    const keyword = getKeyword(token);
    if (keyword && this.keywordCount++ < MAX_LEADING_KEYWORDS) {
      this.leadingKeywords += `${keyword} `;
      this.hasBody ||= COMPOUND_STATEMENT_PATTERN.test(this.leadingKeywords);
      this.isDataStatement = DATA_STATEMENT_PATTERN.test(this.leadingKeywords);
    }
    const isControlFlowEnd = this.previousTokenText === "END" && /^(IF|LOOP|WHILE|REPEAT)$/.test(keyword);
    const isBlockStart = keyword === "BEGIN" || (keyword === "CASE" && this.previousTokenText !== "END");
    const isKeyword = this.previousTokenText !== ".";
    if (token.text === "(") this.parenthesisDepth++;
    else if (token.text === ")") this.parenthesisDepth = Math.max(this.parenthesisDepth - 1, 0);
    else if (isControlFlowEnd || (isKeyword && isBlockStart)) this.blockDepth++;
    else if (isKeyword && keyword === "END") this.blockDepth--;
    this.isNestingLimitExceeded ||= this.parenthesisDepth > LIMITS.nestingDepth;
    this.previousTokenText = keyword || token.text;
  }

  /** Returns false if the comment is skipped and may contain a column definition. */
  addVersionedComment(comment: Token, syntax: SqlSyntax): boolean {
    const [prefix = "", version = "0"] = VERSIONED_COMMENT_PATTERN.exec(comment.text) ?? [];
    // MariaDB ignores versioned comments for MySQL 5.7 and later, so a column defined in such a comment may not exist.
    const isMysqlOnly = Number(version) >= 50700 && Number(version) <= 99999;
    if (isMysqlOnly)
      return this.previousTokenText !== "," || /^\s*\w* ?(KEY|INDEX)\b/i.test(comment.text.slice(prefix.length));
    for (const token of tokenizeSql(comment.text.slice(prefix.length, -2), syntax))
      this.addToken({ ...token, start: comment.start });
    const end = getTokenEnd(comment);
    if (this.startOffset !== undefined)
      this.omittedRanges.push([comment.start, comment.start + prefix.length], [end - 2, end]);
    return true;
  }

  getText(text: string, end: number): string {
    const boundaries = [this.startOffset ?? end, ...this.omittedRanges.flat(), end];
    return boundaries
      .flatMap((boundary, index) => (index % 2 === 0 ? text.slice(boundary, boundaries[index + 1]) : []))
      .join(" ")
      .trim();
  }
}

/** Counts incrementally from the previous offset, because offsets are requested in nearly ascending order. */
function createLineCounter(text: string): (offset: number) => number {
  let [currentOffset, line] = [0, 1];
  return (offset) => {
    for (; currentOffset > offset; currentOffset--) if (text[currentOffset - 1] === "\n") line--;
    let newlineOffset = text.indexOf("\n", currentOffset);
    for (; newlineOffset >= 0 && newlineOffset < offset; newlineOffset = text.indexOf("\n", newlineOffset + 1)) line++;
    currentOffset = offset;
    return line;
  };
}
