import type { Column, QualifiedName } from "../../../../runtime/backends/sql/index.js";
import { groupRows } from "../../schema.js";
import { getKeyword, getTokenEnd, isIdentifier, splitAtCommas, type Token, unquoteToken } from "../../script/tokens.js";
import { type ExpressionScope, inferExpressionType } from "./expression.js";
import { assertElementCount, isSameName } from "./table.js";
import { SqlParseError, TokenCursor } from "./token-cursor.js";

interface QuerySource {
  alias: string;
  columns: Column[];
}

interface SelectScope {
  /** Returns the columns of a table or view. Throws if it does not exist. */
  resolveRelation(name: QualifiedName): Column[];
  /** Throws on any unresolved column reference. */
  isStrict: boolean;
  /** The sources that column references can resolve to, innermost first. */
  sources: QuerySource[];
}

/** The limit that MySQL enforces. */
const MAX_JOINED_TABLES = 61;
const KEYWORDS_AFTER_WHERE = "GROUP|HAVING|WINDOW|ORDER|LIMIT|FOR|LOCK|WITH|INTO";
const KEYWORDS_AFTER_FROM = `WHERE|${KEYWORDS_AFTER_WHERE}`;
const SET_OPERATORS = "UNION|EXCEPT|INTERSECT";
const JOIN_SEPARATORS = ",|JOIN|STRAIGHT_JOIN";
const NON_ALIAS_KEYWORDS = `${JOIN_SEPARATORS}|ON|USING|INNER|CROSS|LEFT|RIGHT|NATURAL|USE|FORCE|IGNORE|PARTITION`;
const SELECT_OPTIONS =
  "ALL|DISTINCT|DISTINCTROW|HIGH_PRIORITY|STRAIGHT_JOIN|SQL_NO_CACHE|SQL_CALC_FOUND_ROWS|SQL_BIG_RESULT|SQL_SMALL_RESULT";

/** Unquoted words that are not treated as column references. */
const KEYWORDS = new Set(
  `AGAINST ALL AND ANY AS ASC BETWEEN BINARY BOOLEAN BOTH BY CASE CHAR CHARACTER COLLATE CROSS CURRENT CURRENT_DATE
  CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DATE DATETIME DAY DECIMAL DESC DISTINCT DIV DOUBLE ELSE END ESCAPE EXISTS
  EXPANSION FALSE FETCH FIRST FLOAT FOLLOWING FOR FORCE FROM GROUP HAVING HOUR IGNORE IN INDEX INNER INT INTEGER INTERVAL
  IS JOIN JSON KEY LANGUAGE LATERAL LEADING LEFT LIKE LIMIT LOCALTIME LOCALTIMESTAMP MEMBER MICROSECOND MINUTE MOD MODE
  MONTH NATURAL NEXT NOT NULL OF OFFSET ON ONLY OR ORDER OUTER OVER PARTITION PRECEDING QUARTER QUERY RANGE REGEXP RIGHT
  RLIKE ROLLUP ROW ROWS SECOND SEPARATOR SET SIGNED SOME SOUNDS STRAIGHT_JOIN THEN TIME TIMESTAMP TRAILING TRUE UNBOUNDED
  UNKNOWN UNSIGNED USE USING UTC_DATE UTC_TIME UTC_TIMESTAMP WEEK WHEN WHERE WINDOW WITH XOR YEAR YEAR_MONTH`.split(
    /\s+/,
  ),
);

function prependSources(scope: SelectScope, ...sources: QuerySource[]): SelectScope {
  return { ...scope, sources: [...sources, ...scope.sources] };
}

export function parseQueryColumns(tokens: Token[], outerScope: SelectScope): Column[] {
  const cursor = new TokenCursor(tokens);
  const cteColumnsByName = new Map<string, Column[]>();
  const resolveRelation = (name: QualifiedName): Column[] =>
    (name.schema === undefined && cteColumnsByName.get(name.name.toLowerCase())) || outerScope.resolveRelation(name);
  const scope = { ...outerScope, resolveRelation };
  if (cursor.accept("WITH")) {
    cursor.accept("RECURSIVE");
    do parseCte(cursor, cteColumnsByName, { ...scope, sources: [] });
    while (cursor.accept(","));
  }
  const columns = parseSelect(cursor.readUntil(SET_OPERATORS), scope);
  while (scope.isStrict && cursor.accept(SET_OPERATORS)) {
    cursor.accept("ALL|DISTINCT");
    // A union's ORDER BY references the column names of its first SELECT.
    parseSelect(cursor.readUntil(SET_OPERATORS), prependSources(scope, { alias: "", columns }));
  }
  return columns;
}

export function applyColumnAliases(columns: Column[], aliases: string[] | undefined): Column[] {
  return columns.map((column, index) => ({ ...column, name: aliases?.[index] ?? column.name }));
}

function parseCte(cursor: TokenCursor, cteColumnsByName: Map<string, Column[]>, scope: SelectScope): void {
  const name = cursor.readName().toLowerCase();
  const aliases = cursor.isAtGroup ? cursor.readList().map((itemCursor) => itemCursor.readName()) : undefined;
  cursor.expect("AS");
  const tokens = cursor.readGroup().items ?? [];
  cteColumnsByName.set(name, applyColumnAliases(parseQueryColumns(tokens, { ...scope, isStrict: false }), aliases));
  if (scope.isStrict) parseQueryColumns(tokens, scope);
}

function parseSelect(tokens: Token[], outerScope: SelectScope): Column[] {
  const cursor = new TokenCursor(tokens);
  if (cursor.isAtGroup) return parseQueryColumns(cursor.readGroup().items ?? [], outerScope);
  cursor.expect("SELECT");
  while (cursor.accept(SELECT_OPTIONS));
  const selectItems = splitAtCommas(cursor.readUntil(`FROM|${KEYWORDS_AFTER_FROM}`));
  assertElementCount(selectItems.length, "columns");
  const joinConditions: Token[][] = [];
  const localSources = cursor.accept("FROM")
    ? parseFromClause(cursor.readUntil(KEYWORDS_AFTER_FROM), outerScope, joinConditions)
    : [];
  const scope = prependSources(outerScope, ...localSources);
  const expressions = selectItems.map(splitAlias);
  const expressionScope: ExpressionScope = {
    resolveColumn: (path) => findColumn(scope.sources, path),
    resolveSubquery: (subqueryTokens) => parseQueryColumns(subqueryTokens, { ...scope, isStrict: false })[0],
  };

  const columns = expressions.flatMap(({ expression, alias }) => {
    const lastToken = expression.at(-1);
    if (!lastToken) throw new SqlParseError(`Expected an expression before AS ${alias}`);
    if (lastToken.text === "*") {
      const qualifier = expression.at(-3);
      const sourceColumns = localSources
        .filter((source) => !qualifier || isSameName(source.alias, unquoteToken(qualifier)))
        .flatMap((source) => source.columns);
      // Columns in a USING clause appear only once in the result.
      return groupRows(sourceColumns, ({ name }) => name.toLowerCase()).map(([column]) => column as Column);
    }
    const isColumn = expression.every((token, index) => (index % 2 === 0 ? isIdentifier(token) : token.text === "."));
    const defaultName = isColumn ? unquoteToken(lastToken) : formatExpression(expression);
    return [{ ...inferExpressionType(expression, expressionScope), name: alias ?? defaultName }];
  });
  assertElementCount(columns.length, "columns");
  if (!scope.isStrict) return columns;
  const clauses = [...expressions.map(({ expression }) => expression), ...joinConditions];
  validateColumnReferences([...clauses.flat(), ...cursor.readUntil(KEYWORDS_AFTER_WHERE)], scope);
  // Select aliases are in scope only in the clauses after WHERE.
  validateColumnReferences(cursor.readRemaining(), prependSources(outerScope, ...localSources, { alias: "", columns }));
  return columns;
}

/** Returns the sources of a FROM clause, and appends their ON clauses to `joinConditions`. */
function parseFromClause(tokens: Token[], scope: SelectScope, joinConditions: Token[][]): QuerySource[] {
  const cursor = new TokenCursor(tokens);
  const sources: QuerySource[] = [];
  do {
    if (cursor.accept("DUAL")) continue;
    cursor.accept("LATERAL");
    const groupTokens = cursor.isAtGroup ? (cursor.readGroup().items ?? []) : undefined;
    if (groupTokens && !isSubquery(groupTokens)) sources.push(...parseFromClause(groupTokens, scope, joinConditions));
    else {
      const name = groupTokens ? { name: "" } : cursor.readQualifiedName();
      const columns = groupTokens
        ? parseQueryColumns(groupTokens, prependSources(scope, ...sources))
        : scope.resolveRelation(name);
      const hasAlias = cursor.accept("AS") || (isIdentifier(cursor.peek()) && !cursor.matches(NON_ALIAS_KEYWORDS));
      sources.push({ alias: hasAlias ? cursor.readName() : name.name, columns });
    }
    cursor.readUntil(`ON|${JOIN_SEPARATORS}`);
    joinConditions.push(cursor.readUntil(JOIN_SEPARATORS));
    if (sources.length > MAX_JOINED_TABLES)
      throw new SqlParseError(`Joined table count exceeds the limit of ${MAX_JOINED_TABLES}`);
  } while (cursor.accept(JOIN_SEPARATORS));
  return sources;
}

function isSubquery([firstToken, secondToken]: Token[]): boolean {
  if (firstToken?.kind !== "group") return /^(SELECT|WITH)$/.test(getKeyword(firstToken));
  return (
    isSubquery(firstToken.items ?? []) &&
    (!secondToken || `${SET_OPERATORS}|ORDER|LIMIT`.split("|").includes(getKeyword(secondToken)))
  );
}

function splitAlias(itemTokens: Token[]): { expression: Token[]; alias?: string } {
  const [previousToken, lastToken] = [itemTokens.at(-2), itemTokens.at(-1) as Token];
  const alias = unquoteToken(lastToken);
  const keyword = getKeyword(previousToken);
  if (keyword === "AS") return { expression: itemTokens.slice(0, -2), alias };
  const isOperator = KEYWORDS.has(keyword) && !/^(END|NULL|DATE|TIME|YEAR|MONTH|DAY)$/.test(keyword);
  const isAfterOperand = previousToken && previousToken.kind !== "symbol" && !isOperator;
  return isAfterOperand && isIdentifier(lastToken) && !KEYWORDS.has(getKeyword(lastToken))
    ? { expression: itemTokens.slice(0, -1), alias }
    : { expression: itemTokens };
}

function findColumn(sources: QuerySource[], path: string[]): Column | undefined {
  const [name = "", qualifier] = path.toReversed();
  const candidates = sources.filter(({ alias }) => qualifier === undefined || isSameName(alias, qualifier));
  return candidates.flatMap(({ columns }) => columns).find((column) => isSameName(column.name, name));
}

function validateColumnReferences(tokens: Token[], scope: SelectScope): void {
  let path: string[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.text === ";" || token.text === "(" || token.text === ")" || getKeyword(token) === "INTO")
      throw new SqlParseError(`Unexpected "${token.text}": expected a single query with balanced parentheses`);
    if (token.items && isSubquery(token.items)) parseQueryColumns(token.items, scope);
    else if (token.items) validateColumnReferences(token.items, scope);
    if (!isIdentifier(token)) {
      if (token.text !== ".") path = [];
      continue;
    }
    const [previousToken, nextToken] = [tokens[index - 1], tokens[index + 1]];
    path = [...(previousToken?.text === "." ? path : []), unquoteToken(token)];
    // Skips qualifiers, function names, character set introducers, and window, collation and variable names.
    const isNonColumnIdentifier =
      nextToken?.text === "." ||
      (token.kind === "word" && (nextToken?.kind === "group" || nextToken?.kind === "string")) ||
      /^(OVER|WINDOW|COLLATE|USING|SET|AS|@)$/i.test(previousToken?.text ?? "");
    if (isNonColumnIdentifier || (path.length === 1 && KEYWORDS.has(getKeyword(token)))) continue;
    if (!findColumn(scope.sources, path)) throw new SqlParseError(`Unknown column '${path.join(".")}'`);
  }
}

/** MySQL names an unaliased result column after its expression's source text. */
function formatExpression(tokens: Token[]): string {
  const hasGap = (index: number, { start }: Token): boolean =>
    index > 0 && getTokenEnd(tokens[index - 1] as Token) < start;
  return tokens.map((token, index) => (hasGap(index, token) ? ` ${token.text}` : token.text)).join("");
}
