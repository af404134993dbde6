import type { SqlSyntax } from "../syntax.js";
import { getKeyword, getTokenEnd, splitAtCommas, type Token, tokenizeSqlWithGroups } from "./tokens.js";

/** A CREATE TABLE or ALTER TABLE clause that can be removed without losing the table or a column. */
export interface OptionalClause {
  start: number;
  end: number;
  /** Excludes the leading comma that the `start` to `end` range may include. */
  text: string;
}

const TABLE_CONSTRAINT_PATTERN = /^(FOREIGN|CHECK|EXCLUDE)$/;
const OPTIONAL_CLAUSE_PATTERN = /^(DEFAULT|REFERENCES|CHECK|COLLATE|GENERATED)$/;
const COLUMN_CLAUSE_PATTERN = /^(DEFAULT|REFERENCES|CHECK|COLLATE|GENERATED|CONSTRAINT|PRIMARY|UNIQUE|NOT|NULL)$/;

/** Returns the clauses in source order. */
export function findOptionalClauses(statement: string, syntax: SqlSyntax): OptionalClause[] {
  const tokens = tokenizeSqlWithGroups(statement, syntax);
  const isAlter = getKeyword(tokens[0]) === "ALTER";
  const bodyIndex = tokens.findIndex(({ kind }) => kind === "group");
  const bodyTokens = isAlter ? tokens : (tokens[bodyIndex]?.items ?? []);
  const createClause = (clause: Token[], start = (clause[0] as Token).start): OptionalClause => {
    const end = getTokenEnd(clause.at(-1) as Token);
    return { start, end, text: statement.slice(clause[0]?.start, end) };
  };
  const bodyClauses = splitAtCommas(bodyTokens).flatMap((elementTokens) => {
    const keywords = elementTokens.map(getKeyword).slice(getKeyword(elementTokens[0]) === "ADD" ? 1 : 0);
    const commaToken = bodyTokens[bodyTokens.indexOf(elementTokens[0] as Token) - 1];
    if (commaToken && TABLE_CONSTRAINT_PATTERN.test(keywords[keywords[0] === "CONSTRAINT" ? 2 : 0] ?? ""))
      return [createClause(elementTokens, commaToken.start)];
    return splitColumnClauses(elementTokens)
      .filter((clause) =>
        OPTIONAL_CLAUSE_PATTERN.test(getKeyword(clause[getKeyword(clause[0]) === "CONSTRAINT" ? 2 : 0])),
      )
      .map((clause) => createClause(clause));
  });
  const optionTokens = isAlter ? [] : tokens.slice(bodyIndex + 1);
  const storageClauses = optionTokens.flatMap((token, index) =>
    /^(TABLESPACE|USING|INHERITS)$/.test(getKeyword(token)) ||
    (getKeyword(token) === "WITH" && optionTokens[index + 1]?.kind === "group")
      ? [createClause(optionTokens.slice(index, index + 2))]
      : [],
  );
  return [...bodyClauses, ...storageClauses];
}

/** Returns the clauses that follow a column's name and type. */
function splitColumnClauses(elementTokens: Token[]): Token[][] {
  const clauses: Token[][] = [];
  for (const [index, token] of elementTokens.entries()) {
    const [keyword, previousKeyword] = [getKeyword(token), getKeyword(elementTokens[index - 1])];
    const isContinuation =
      getKeyword(elementTokens[index - 2]) === "CONSTRAINT" ||
      /^(NOT|BY|DEFAULT)$/.test(previousKeyword) ||
      (previousKeyword === "SET" && getKeyword(clauses.at(-1)?.[0]) === "REFERENCES") ||
      (keyword === "NOT" && getKeyword(elementTokens[index + 1]) !== "NULL");
    if (index > 0 && COLUMN_CLAUSE_PATTERN.test(keyword) && !isContinuation) clauses.push([token]);
    else clauses.at(-1)?.push(token);
  }
  return clauses;
}
