import { buildTokenPattern, type SqlSyntax } from "../syntax.js";

export const SQLITE_SYNTAX: SqlSyntax = {
  tokenPattern: buildTokenPattern("--[^\\n]*", "['\"`[]"),
  hasTableNamesInStrings: true,
  clientCommandPrefix: ".",
  shouldLoadData: true,
};
