import {
  getKeyword,
  getTokenEnd,
  splitAtCommas,
  type Token,
  tokenizeSqlWithGroups,
  unquoteToken,
} from "../script/tokens.js";
import { SQLITE_SYNTAX } from "./syntax.js";

/**
 * Extracts comments and checks from CREATE TABLE text. SQLite has no COMMENT clause but stores the original SQL: a
 * trailing line comment documents the column on that line, or the table if it follows the opening parenthesis.
 */
export function parseTableDefinition(text: string): {
  comment?: string;
  columnDefinitions: Map<string, { text: string; comment?: string }>;
  checks: string[];
} {
  const bodyToken = tokenizeSqlWithGroups(text, SQLITE_SYNTAX, true).find(({ kind }) => kind === "group");
  const tokens = bodyToken?.items ?? [];
  const lineComments = tokens.filter((token) => token.text.startsWith("--"));
  const commentsByEndOffset = new Map(lineComments.map((token) => [getTokenEnd(token), token.text.slice(2).trim()]));
  const getTrailingComment = (offset: number): string | undefined =>
    /^[ \t,]*--/.test(text.slice(offset, offset + 200))
      ? commentsByEndOffset.get(text.indexOf("\n", offset)) || undefined
      : undefined;
  const elements = splitAtCommas(tokens.filter(({ kind }) => kind !== "comment"));
  const columnEntries = elements.map((element) => {
    const [nameToken, end] = [element[0] as Token, getTokenEnd(element.at(-1) as Token)];
    const definition = { text: text.slice(nameToken.start, end), comment: getTrailingComment(end) };
    return [unquoteToken(nameToken).toLowerCase(), definition] as const;
  });
  return {
    comment: bodyToken && getTrailingComment(bodyToken.start + 1),
    columnDefinitions: new Map(columnEntries.toReversed()),
    checks: elements.flatMap((element) =>
      element.flatMap((token, index) => (getKeyword(element[index - 1]) === "CHECK" ? `CHECK ${token.text}` : [])),
    ),
  };
}
