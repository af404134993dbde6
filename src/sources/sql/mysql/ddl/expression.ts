import type { Column } from "../../../../runtime/backends/sql/index.js";
import { getKeyword, isIdentifier, splitAtCommas, type Token, unquoteToken } from "../../script/tokens.js";
import { createColumnFromType } from "../types.js";

export interface ExpressionScope {
  resolveColumn(path: string[]): Column | undefined;
  resolveSubquery(tokens: Token[]): Column | undefined;
}

type InferType = (operand?: Token[]) => Column;

/** Functions whose return type is independent of their arguments. */
const FUNCTION_RETURN_TYPES: [RegExp, string][] = [
  [
    /^(COUNT|\w*LENGTH|YEAR|MONTH|DAY\w*(?<!NAME)|WEEK\w*|QUARTER|HOUR|MINUTE|SECOND|DATEDIFF|TIMESTAMPDIFF|EXTRACT|ROW_NUMBER|(DENSE_)?RANK|NTILE|FLOOR|CEIL(ING)?|SIGN|LOCATE|INSTR|ISNULL|EXISTS)$/,
    "bigint",
  ],
  [
    /^(CONCAT(_WS)?|GROUP_CONCAT|UPPER|LOWER|[UL]CASE|[LR]?TRIM|SUBSTR\w*|LEFT|RIGHT|REPLACE|REPEAT|[LR]PAD|\w*FORMAT|\w+NAME|HEX|MD5|SHA\d?|JSON_(UNQUOTE|VALUE))$/,
    "text",
  ],
  [/^(DATE|CURDATE|CURRENT_DATE|LAST_DAY)$/, "date"],
  [/^(NOW|CURRENT_TIMESTAMP|SYSDATE|FROM_UNIXTIME|TIMESTAMP)$/, "datetime"],
  [/^(POW(ER)?|SQRT|EXP|LN|LOG\w*|RAND|STD\w*|VAR\w+|PERCENT_RANK)$/, "double"],
];
const TYPE_PRESERVING_FUNCTION_PATTERN =
  /^(MIN|MAX|ANY_VALUE|ABS|ROUND|TRUNCATE|NULLIF|LAG|LEAD|(FIRST|LAST)_VALUE|DATE_(ADD|SUB))$/;
const PREDICATE_OPERATOR_PATTERN = /^([=<>!]|IS|IN|LIKE|BETWEEN|AND|OR|NOT|REGEXP)$/;
const EXACT_NUMERIC_KIND_PATTERN = /^(boolean|integer|decimal)$/;
const MAX_CASE_DEPTH = 8;
/** When operands have different kinds, the later kind in this list wins. */
const KIND_PROMOTION_ORDER = ["boolean", "integer", "decimal", "float", "date", "datetime", "text", "other"];

/** Returns an unnamed column with the type of a select expression. An unknown type gets kind `other`. */
export function inferExpressionType(tokens: Token[], scope: ExpressionScope, caseDepth = 0): Column {
  const inferType = (operand: Token[] = []): Column => inferExpressionType(operand, scope, caseDepth);
  const [firstToken, secondToken] = tokens;
  const keyword = getKeyword(firstToken);
  if (keyword === "CASE" && getKeyword(tokens.at(-1)) === "END") {
    if (caseDepth >= MAX_CASE_DEPTH) return createType("");
    const branches = splitAtSeparators(tokens.slice(1, -1), /^(WHEN|THEN|ELSE)$/);
    const results = branches.filter(({ separator }) => /THEN|ELSE/.test(separator)).map(({ operand }) => operand);
    return inferWidestType(results, (operand = []) => inferExpressionType(operand, scope, caseDepth + 1));
  }
  if (splitAtSeparators(tokens, PREDICATE_OPERATOR_PATTERN).length > 1) {
    const hasJsonArrow = tokens.some(({ text }, index) => text === "-" && tokens[index + 1]?.text === ">");
    return createType(hasJsonArrow ? "text" : "bigint");
  }
  const operands = splitAtSeparators(tokens, /^([-+*/%]|DIV|MOD)$/).filter(({ operand }) => operand.length > 0);
  if (operands.length > 1 || firstToken?.text === "-") {
    if (tokens.some((token) => getKeyword(token) === "INTERVAL")) return inferType(operands[0]?.operand);
    const kinds = operands.map(({ operand }) => inferType(operand).kind);
    if (kinds.some((kind) => !EXACT_NUMERIC_KIND_PATTERN.test(kind))) return createType("double");
    const hasDivision = operands.some(({ separator }) => separator === "/");
    return createType(hasDivision || kinds.includes("decimal") ? "decimal" : "bigint");
  }
  if (firstToken?.items)
    return /^(SELECT|WITH)$/.test(getKeyword(firstToken.items[0]))
      ? (scope.resolveSubquery(firstToken.items) ?? createType(""))
      : inferType(firstToken.items);
  if (firstToken?.kind === "number")
    return createType(/e/i.test(firstToken.text) ? "double" : firstToken.text.includes(".") ? "decimal" : "bigint");
  if (tokens.at(-1)?.kind === "string") return createType("text");
  if (keyword === "TRUE" || keyword === "FALSE") return createType("bigint");
  const returnType = FUNCTION_RETURN_TYPES.find(([pattern]) => pattern.test(keyword))?.[1];
  if (secondToken?.items)
    return returnType ? createType(returnType) : inferCallType(keyword, secondToken.items, inferType);
  return scope.resolveColumn(tokens.filter(isIdentifier).map(unquoteToken)) ?? createType(returnType ?? "");
}

/** Handles functions whose return type depends on their arguments. */
function inferCallType(functionName: string, argumentTokens: Token[], inferType: InferType): Column {
  const args = splitAtCommas(argumentTokens.filter((token) => getKeyword(token) !== "DISTINCT"));
  if (functionName === "SUM" || functionName === "AVG")
    return createType(EXACT_NUMERIC_KIND_PATTERN.test(inferType(args[0]).kind) ? "decimal" : "double");
  if (/^(IF|IFNULL|COALESCE|GREATEST|LEAST)$/.test(functionName))
    return inferWidestType(args.slice(functionName === "IF" ? 1 : 0), inferType);
  if (TYPE_PRESERVING_FUNCTION_PATTERN.test(functionName)) return inferType(args[0]);
  const castTarget = /^(CAST|CONVERT)$/.test(functionName)
    ? splitAtSeparators(argumentTokens, /^(AS|,|USING)$/).at(-1)
    : undefined;
  const type = castTarget?.separator === "USING" ? "CHAR" : getKeyword(castTarget?.operand[0]);
  return createType(/^((UN)?SIGNED|INTEGER)$/.test(type) ? "bigint" : type === "CHAR" ? "text" : type.toLowerCase());
}

function createType(type: string): Column {
  return createColumnFromType("", type);
}

function inferWidestType(branches: Token[][], inferType: InferType): Column {
  const kinds = branches.filter(([token]) => getKeyword(token) !== "NULL").map((operand) => inferType(operand).kind);
  const kind = kinds.sort((a, b) => KIND_PROMOTION_ORDER.indexOf(b) - KIND_PROMOTION_ORDER.indexOf(a))[0] ?? "other";
  return { name: "", kind: kind === "boolean" ? "integer" : kind, type: kind };
}

/** Splits `tokens` at `separatorPattern`, except inside CASE … END. Each segment includes its preceding separator. */
function splitAtSeparators(tokens: Token[], separatorPattern: RegExp): { separator: string; operand: Token[] }[] {
  const segments = [{ separator: "", operand: [] as Token[] }];
  let caseDepth = 0;
  for (const token of tokens) {
    const text = token.kind === "symbol" ? token.text : getKeyword(token);
    caseDepth += Number(text === "CASE") - Number(text === "END");
    if (caseDepth === 0 && separatorPattern.test(text)) segments.push({ separator: text, operand: [] });
    else segments.at(-1)?.operand.push(token);
  }
  return segments;
}
