import type { QualifiedName } from "../../../../runtime/backends/sql/index.js";
import { getKeyword, isIdentifier, splitAtCommas, type Token, unquoteToken } from "../../script/tokens.js";

/** Thrown for a statement that is invalid in MySQL or unsupported by this parser. */
export class SqlParseError extends Error {}

/** Consumes the tokens of a statement or clause sequentially. */
export class TokenCursor {
  private position = 0;

  constructor(private readonly tokens: Token[]) {}

  get isAtEnd(): boolean {
    return this.position >= this.tokens.length;
  }

  peek(offset = 0): Token | undefined {
    return this.tokens[this.position + offset];
  }

  /** Tests the next tokens against space-separated keywords or symbols, with alternatives as in `KEY|INDEX`. */
  matches(pattern: string): boolean {
    return pattern.split(" ").every((alternatives, offset) => {
      const token = this.peek(offset);
      return alternatives.split("|").includes(token?.kind === "symbol" ? token.text : getKeyword(token));
    });
  }

  accept(pattern: string): boolean {
    const isMatch = this.matches(pattern);
    if (isMatch) this.position += pattern.split(" ").length;
    return isMatch;
  }

  expect(pattern: string): void {
    if (!this.accept(pattern)) this.throwUnexpectedToken(pattern.replaceAll("|", " or "));
  }

  readToken(): Token {
    return this.tokens[this.position++] ?? this.throwUnexpectedToken("another token");
  }

  readName(): string {
    const isName = isIdentifier(this.peek()) || this.peek()?.text.startsWith('"');
    return isName ? unquoteToken(this.readToken()) : this.throwUnexpectedToken("an identifier");
  }

  readQualifiedName(): QualifiedName {
    const firstIdentifier = this.readName();
    return this.accept(".") ? { schema: firstIdentifier, name: this.readName() } : { name: firstIdentifier };
  }

  /** Skips the optional `=` before the value. */
  readOptionValue(): string {
    this.accept("=");
    return unquoteToken(this.readToken());
  }

  get isAtGroup(): boolean {
    return this.peek()?.kind === "group";
  }

  readGroup(): Token {
    return this.isAtGroup ? this.readToken() : this.throwUnexpectedToken("a list in balanced parentheses");
  }

  /** Returns a cursor for each comma-separated item of the next parenthesized group. */
  readList(): TokenCursor[] {
    return new TokenCursor(this.readGroup().items ?? []).readCommaSeparated();
  }

  readCommaSeparated(): TokenCursor[] {
    return splitAtCommas(this.readRemaining()).map((itemTokens) => new TokenCursor(itemTokens));
  }

  /** Consumes tokens up to the first match of `alternatives`, or to the end. */
  readUntil(alternatives: string): Token[] {
    const startIndex = this.position;
    while (!this.isAtEnd && !this.matches(alternatives)) this.position++;
    return this.tokens.slice(startIndex, this.position);
  }

  readRemaining(): Token[] {
    return this.readUntil("\0");
  }

  throwUnexpectedToken(expectedText: string): never {
    const actualText = this.isAtEnd ? "end of input" : `"${this.peek()?.text.slice(0, 30)}"`;
    throw new SqlParseError(`Expected ${expectedText}, got ${actualText}`);
  }
}
