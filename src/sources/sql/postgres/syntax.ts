import { buildTokenPattern, IDENTIFIER_START_CHARS, type SqlSyntax } from "../syntax.js";

export const POSTGRES_SYNTAX: SqlSyntax = {
  tokenPattern: buildTokenPattern(
    "--[^\\n\\r]*",
    `[Ee]?'|"|\\$(?:[${IDENTIFIER_START_CHARS}][\\d${IDENTIFIER_START_CHARS}]*)?\\$`,
  ),
  hasNestedComments: true,
  clientCommandPrefix: "\\",
  hasInlineCopy: true,
};
