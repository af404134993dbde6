import { runInNewContext } from "node:vm";
import { getOwnProperty, getValueAtPath, type Json, type JsonObject, omitUndefined } from "../../json/values.js";
import type { Binding, Criterion, Step } from "../../model/tool.js";
import {
  type ComparisonOperator,
  type ConditionNode,
  EMBEDDED_EXPRESSION_PATTERN,
  listExpressions,
  parseCondition,
  parseResponseSelector,
} from "../../plan/criteria.js";
import { ToolError } from "../errors.js";
import type { CriteriaContext } from "./module-types.js";

/** Guards against exponential regular expression backtracking on a response. */
const MATCH_TIMEOUT_MS = 2000;
const NUMERIC_STRING_PATTERN = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** Throws unless the response meets every success criterion of `step`. */
export function assertCriteria(step: Step, context: CriteriaContext): void {
  const { status, body } = context.response;
  for (const criterion of step.criteria ?? []) {
    const result = evaluateCriterion(criterion, context);
    if (result === true) continue;
    const criterionText = criterion.type ? `${criterion.context} matches ${criterion.condition}` : criterion.condition;
    const cause = result === false ? "does not meet" : `cannot be evaluated (${result.error}) against`;
    throw new ToolError(
      `The response of step "${step.id}" (status ${status}) ${cause} its success criterion \`${criterionText}\`, so the remaining steps were skipped.`,
      omitUndefined({ failed_step: step.operation, status, upstream: body }) as JsonObject,
    );
  }
}

/**
 * True if `criteria` accept an error response. They must reference the field that signals the error, so a condition on
 * the body alone cannot accept a 500 status.
 */
export function isAcceptedFailure(criteria: Criterion<Binding>[], context: CriteriaContext): boolean {
  const responseField = context.response.status >= 300 ? "status" : "body";
  return (
    criteria.flatMap(listExpressions).some((expression) => parseResponseSelector(expression)?.part === responseField) &&
    criteria.every((criterion) => evaluateCriterion(criterion, context) === true)
  );
}

export function evaluateCriterion(
  criterion: Criterion<Binding>,
  context: CriteriaContext,
): boolean | { error: string } {
  const getValue = (expression: string): Json => resolveExpression(expression, criterion, context);
  try {
    if (!criterion.type) return isTruthy(evaluateNode(parseCondition(criterion.condition), getValue));
    const subject = getValue(criterion.context ?? "");
    if (subject === null) return false;
    const condition = substituteValues(criterion, getValue);
    const matchesCondition = (): boolean | undefined =>
      criterion.type === "regex"
        ? new RegExp(condition).test(convertToString(subject))
        : context.matchesJsonPath?.(condition, subject);
    return runInNewContext("match()", { match: matchesCondition }, { timeout: MATCH_TIMEOUT_MS }) === true;
  } catch (error) {
    // Other error messages can contain response content, which must appear only in `details`.
    return { error: error instanceof ToolError ? error.message : "the evaluation failed or timed out" };
  }
}

function resolveExpression(expression: string, { values }: Criterion<Binding>, context: CriteriaContext): Json {
  const { status, headers, body } = context.response;
  const selector = parseResponseSelector(expression);
  if (!selector) {
    const binding = getOwnProperty(values, expression);
    return ((binding && context.resolveBinding(binding)) ?? null) as Json;
  }
  if (selector.part === "status") return status;
  if (selector.part === "header") {
    const header = getOwnProperty(headers, selector.name) ?? null;
    return Array.isArray(header) ? header.join(", ") : header;
  }
  if (typeof body === "string" && selector.path.length > 0)
    throw new ToolError("the body is not a JSON object or array");
  return getValueAtPath(body, selector.path) ?? null;
}

/** Escapes each substituted value, so it cannot inject regular expression or JSONPath syntax. */
function substituteValues({ type, condition }: Criterion<Binding>, getValue: (expression: string) => Json): string {
  const formatValue = (expression: string, quote?: string): string => {
    const value = getValue(expression);
    if (type === "regex") return RegExp.escape(convertToString(value));
    if (!quote) return JSON.stringify(typeof value === "object" && value !== null ? convertToString(value) : value);
    const escapedText = JSON.stringify(convertToString(value)).slice(1, -1);
    return quote === '"' ? escapedText : escapedText.replaceAll('\\"', '"').replaceAll("'", "\\'");
  };
  const substituteExpressions = (text: string, quote?: string): string =>
    text.replace(EMBEDDED_EXPRESSION_PATTERN, (_, expression: string) => formatValue(expression, quote));
  // Segments at odd indexes are string literals.
  const segments = condition.split(/("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')/);
  return segments
    .map((segment, index) => substituteExpressions(segment, index % 2 === 1 ? segment[0] : undefined))
    .join("");
}

function evaluateNode(node: ConditionNode, getValue: (expression: string) => Json): Json {
  if ("literal" in node) return node.literal;
  if ("expression" in node) return getValue(node.expression);
  const evaluateOperand = (operand: ConditionNode): Json => evaluateNode(operand, getValue);
  if ("not" in node) return !isTruthy(evaluateOperand(node.not));
  const { operator, left, right } = node;
  if (operator === "&&") return isTruthy(evaluateOperand(left)) && isTruthy(evaluateOperand(right));
  if (operator === "||") return isTruthy(evaluateOperand(left)) || isTruthy(evaluateOperand(right));
  const [leftValue, rightValue] = [evaluateOperand(left), evaluateOperand(right)];
  if (leftValue !== null && rightValue !== null) return compareValues(leftValue, operator, rightValue);
  // Comparing null with a non-null value is false, except for `!=` against a null literal.
  const isNullCheck = [left, right].some((operand) => "literal" in operand && operand.literal === null);
  return leftValue === rightValue ? operator === "==" : operator === "!=" && isNullCheck;
}

/** String comparison is case-insensitive. Numeric strings compare as numbers against a number or with `<` and `>`. */
function compareValues(leftValue: Json, operator: ComparisonOperator, rightValue: Json): boolean {
  const isEquality = operator === "==" || operator === "!=";
  const isStringComparison = typeof leftValue === "string" && typeof rightValue === "string";
  const isNumericComparison = isNumeric(leftValue) && isNumeric(rightValue) && !(isStringComparison && isEquality);
  if (!isEquality && !isNumericComparison && !isStringComparison) return false;
  const [a, b] = [leftValue, rightValue].map((value) =>
    isNumericComparison ? convertToNumber(value) : convertToString(value).toLowerCase(),
  ) as [number, number];
  const isLess = a < b;
  const isGreater = a > b;
  const isEqual = !isLess && !isGreater;
  return { "==": isEqual, "!=": !isEqual, "<": isLess, "<=": !isGreater, ">": isGreater, ">=": !isLess }[operator];
}

function isNumeric(value: Json): boolean {
  return typeof value === "number" || (typeof value === "string" && NUMERIC_STRING_PATTERN.test(value));
}

function convertToNumber(value: Json): number | bigint {
  return typeof value === "string" && /^-?\d+$/.test(value) ? BigInt(value) : Number(value);
}

function isTruthy(value: Json): boolean {
  return Boolean(value) && !(typeof value === "string" && value.toLowerCase() === "false");
}

function convertToString(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
