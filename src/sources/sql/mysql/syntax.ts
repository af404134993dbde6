import { buildTokenPattern, type SqlSyntax } from "../syntax.js";

export const MYSQL_SYNTAX: SqlSyntax = {
  tokenPattern: buildTokenPattern("(?:--(?=\\s|$|> statement-breakpoint)|#)[^\\n]*", "['\"`]"),
  hasDoubleQuotedStrings: true,
  hasBackslashEscapes: true,
  clientCommandPrefix: "DELIMITER",
  hasVersionedComments: true,
};
