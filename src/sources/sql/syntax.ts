/** Character class contents for the first character of an unquoted identifier. */
export const IDENTIFIER_START_CHARS = "A-Za-z_\\u0080-\\uffff";

/** A dialect's lexical rules.  */
export interface SqlSyntax {
  /** The result of `buildTokenPattern`. */
  tokenPattern: RegExp;
  hasNestedComments?: boolean;
  /** Double quotes delimit string literals instead of identifiers. */
  hasDoubleQuotedStrings?: boolean;
  /** Backslash escapes apply in all string literals, not only in `E'…'` literals. */
  hasBackslashEscapes?: boolean;
  /** A string literal after `=` may be a table name, as in the options of a virtual table. */
  hasTableNamesInStrings?: boolean;

  /** Starts a meta-command of the dialect's CLI client. A keyword command sets the statement delimiter. */
  clientCommandPrefix: string;
  /** Scripts may contain inline row data after `COPY … FROM stdin`. */
  hasInlineCopy?: boolean;
  /** A block comment that starts with `!` and a version number contains SQL for that server version and later. */
  hasVersionedComments?: boolean;
  /** The project's database is created from its script, so INSERT statements must be executed too. */
  shouldLoadData?: boolean;
}

/**
 * `lineComment` and `openingQuote` are RegExp sources. The result matches only the opening delimiter of a string, quoted
 * identifier or block comment, and the tokenizer scans for the closing delimiter to avoid regex backtracking.
 */
export function buildTokenPattern(lineComment: string, openingQuote: string): RegExp {
  const number = `\\d+(?:\\.\\d*)?(?:[Ee][+-]?\\d+)?(?![\\d${IDENTIFIER_START_CHARS}])`;
  const word = `[\\d${IDENTIFIER_START_CHARS}][\\d$${IDENTIFIER_START_CHARS}]*`;
  return new RegExp(`\\s*(?:(${lineComment})|(/\\*|${openingQuote})|(${number})|(${word})|(::|\\S))`, "y");
}
