import { parseJsonPointer } from "../json/pointer.js";
import type { Scalar } from "../json/values.js";
import type { Criterion } from "../model/tool.js";

export type ComparisonOperator = "==" | "!=" | "<" | "<=" | ">" | ">=";

/** A parsed simple condition. */
export type ConditionNode =
  | { literal: Scalar }
  | { expression: string }
  | { not: ConditionNode }
  | { operator: ComparisonOperator | "&&" | "||"; left: ConditionNode; right: ConditionNode };

/** The status, header or body path that a runtime expression selects. */
type ResponseSelector = { part: "status" } | { part: "header"; name: string } | { part: "body"; path: string[] };

/** A runtime expression inside a regex or JSONPath condition. */
export const EMBEDDED_EXPRESSION_PATTERN = /\{(\$[A-Za-z][^{}\s]*)\}/g;

const TOKEN_PATTERN = /\s*('(?:[^']|'')*'|"[^"]*"|[=!<>]=|&&|\|\||[!<>()]|[^\s=!<>&|()'"]+|\S)/gy;
/** Ordered from lowest to highest precedence. */
const BINARY_OPERATORS = [["||"], ["&&"], ["==", "!=", "<", "<=", ">", ">="]];
const MAX_TOKEN_COUNT = 500;

/** Throws a SyntaxError if `condition` is invalid. */
export function parseCondition(condition: string): ConditionNode {
  const tokens = [...condition.matchAll(TOKEN_PATTERN)].map((match) => match[1] as string);
  if (tokens.length > MAX_TOKEN_COUNT)
    throw new SyntaxError(`${tokens.length} tokens exceed the limit of ${MAX_TOKEN_COUNT}`);
  let index = 0;
  const createUnexpectedTokenError = (token: string | undefined): SyntaxError =>
    new SyntaxError(token === undefined ? "unexpected end of input" : `unexpected token ${token}`);

  function parseBinary(precedence: number): ConditionNode {
    const operators = BINARY_OPERATORS[precedence];
    if (!operators) return parseOperand();
    let left = parseBinary(precedence + 1);
    while (operators.includes(tokens[index] ?? "")) {
      const operator = tokens[index++] as ComparisonOperator;
      left = { operator, left, right: parseBinary(precedence + 1) };
    }
    return left;
  }

  function parseOperand(): ConditionNode {
    const token = tokens[index++];
    if (token === undefined) throw createUnexpectedTokenError(token);
    if (token === "!") return { not: parseOperand() };
    if (token === "(") {
      const groupedNode = parseBinary(0);
      if (tokens[index] !== ")") throw createUnexpectedTokenError(tokens[index]);
      index++;
      return groupedNode;
    }
    if (/^'.*'$/s.test(token)) return { literal: token.slice(1, -1).replaceAll("''", "'") };
    if (/^".*"$/s.test(token)) return { literal: token.slice(1, -1) };
    if (/^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)$/.test(token)) {
      // An unsafe integer remains a string, as it does in a parsed response.
      const isExact = !/^-?\d+$/.test(token) || Number.isSafeInteger(Number(token));
      return { literal: isExact ? (JSON.parse(token) as Scalar) : token };
    }
    const expression = token.replace(/^\{(.*)\}$/, "$1");
    if (expression.startsWith("$")) return { expression };
    throw createUnexpectedTokenError(token);
  }

  const root = parseBinary(0);
  if (index < tokens.length) throw createUnexpectedTokenError(tokens[index]);
  return root;
}

/** Returns the runtime expressions in `context` and `condition`. */
export function listExpressions({ type, context = "", condition }: Criterion<unknown>): string[] {
  if (type)
    return [context, ...[...condition.matchAll(EMBEDDED_EXPRESSION_PATTERN)].map((match) => match[1] as string)];
  const collectExpressions = (node: ConditionNode): string[] => {
    if ("expression" in node) return [node.expression];
    if ("not" in node) return collectExpressions(node.not);
    return "left" in node ? [...collectExpressions(node.left), ...collectExpressions(node.right)] : [];
  };
  return collectExpressions(parseCondition(condition));
}

/** Returns undefined if `expression` does not refer to the step's response. */
export function parseResponseSelector(expression: string): ResponseSelector | undefined {
  if (expression === "$statusCode") return { part: "status" };
  const [, name] = /^\$response\.headers?\.(.+)/.exec(expression) ?? [];
  if (name !== undefined) return { part: "header", name: name.toLowerCase() };
  const [, accessors] = /^\$response\.body((?:[#.[].*)?)$/.exec(expression) ?? [];
  return accessors === undefined ? undefined : { part: "body", path: parseAccessors(accessors) };
}

/** Splits `#/items/0/id` or `.items[0].id` into keys. */
export function parseAccessors(accessors: string): string[] {
  if (!accessors.startsWith("#")) return accessors.match(/[^.[\]]+/g) ?? [];
  return accessors === "#" ? [] : parseJsonPointer(accessors.replace(/^#\/?/, "/"));
}
