import {
  copyWithValueAtPath,
  getValueAtPath,
  isJsonObject,
  isObject,
  type Json,
  mapValues,
  omitUndefined,
} from "../../../json/values.js";
import type { SpecNode } from "../node.js";

/** A workflow step value whose strings may be expressions. An undefined value is omitted from the request. */
export type StepValue = Json | undefined;

/** Evaluates one runtime expression, such as `$steps.find.outputs.id`. */
export type ExpressionEvaluator = (expression: string, sourceNode: SpecNode) => StepValue;

const EXPRESSION_SOURCES =
  "url|method|statusCode|request|response|message|inputs|outputs|steps|workflows|sourceDescriptions|components|self";
const EXPRESSION_PATTERN = new RegExp(`^\\$(${EXPRESSION_SOURCES})([.#]\\S*)?$`);
export const EMBEDDED_EXPRESSION_PATTERN = new RegExp(`\\{(\\$(?:${EXPRESSION_SOURCES})(?:[.#][^{}\\s]*)?)\\}`, "g");
const CONVERTED_EXPRESSION_PATTERN = /^\$(inputs|steps)\./;

/** Converts the Arazzo runtime expressions in `value` to mcpgen workflow expressions. */
export function convertStepValue(
  value: unknown,
  evaluateExpression: ExpressionEvaluator,
  sourceNode: SpecNode,
): StepValue {
  sourceNode.countNodes(typeof value === "string" ? 1 + Math.floor(value.length / 100) : 1);
  const convertMember = (member: unknown): StepValue => convertStepValue(member, evaluateExpression, sourceNode);
  if (Array.isArray(value)) return value.map(convertMember).filter((item) => item !== undefined);
  if (isObject(value)) {
    if ("selector" in value && "context" in value) return evaluateSelector(value, evaluateExpression, sourceNode);
    return omitUndefined(mapValues(value, convertMember)) as Json;
  }
  if (typeof value !== "string") return value as StepValue;
  const unwrappedText = value.replace(/^\{(.*)\}$/, "$1");
  if (EXPRESSION_PATTERN.test(unwrappedText) && !/[{}]/.test(unwrappedText))
    return evaluateExpression(unwrappedText, sourceNode);
  return value.replace(EMBEDDED_EXPRESSION_PATTERN, (_, expression: string) => {
    const embeddedValue = evaluateExpression(expression, sourceNode);
    if (embeddedValue === undefined || typeof embeddedValue === "object")
      throw sourceNode.createError(`${expression} cannot be embedded in a string: expected a scalar value.`);
    return typeof embeddedValue === "string" && CONVERTED_EXPRESSION_PATTERN.test(embeddedValue)
      ? `{${embeddedValue}}`
      : String(embeddedValue);
  });
}

function evaluateSelector(
  { context, selector, type }: Record<string, unknown>,
  evaluateExpression: ExpressionEvaluator,
  sourceNode: SpecNode,
): StepValue {
  if (type !== "jsonpointer") throw sourceNode.createError("Unsupported selector type: expected jsonpointer.");
  return evaluateExpression(`${context}${String(context).includes("#") ? "" : "#"}${selector}`, sourceNode);
}

/** Returns the value or expression at `path` in an already converted `value`. */
export function getNestedValue(value: StepValue, path: string[], sourceNode: SpecNode): StepValue {
  const [key, ...remainingPath] = path;
  if (key === undefined || value === undefined) return value;
  if (typeof value !== "string") return getNestedValue(getValueAtPath(value, [key]), remainingPath, sourceNode);
  if (!value.startsWith("$steps.") || !path.every((name) => /^[\w-]+$/.test(name))) {
    throw sourceNode.createError(
      `Unsupported field access ${path.join("/")}: expected a step result and keys of letters, digits, _ or -.`,
    );
  }
  return [value, ...path].join(".");
}

export function replaceNestedValue(
  value: StepValue,
  [key, ...remainingPath]: string[],
  replacement: StepValue,
  sourceNode: SpecNode,
): StepValue {
  if (key === undefined) return replacement;
  const isItem = Array.isArray(value) && Number(key) in value;
  if (!isItem && value !== undefined && !isJsonObject(value))
    throw sourceNode.createError(`Invalid replacement target: the payload has no field ${key}.`);
  const member = replaceNestedValue(getValueAtPath(value, [key]), remainingPath, replacement, sourceNode);
  return isItem ? value.with(Number(key), member ?? null) : copyWithValueAtPath(value, [key], member);
}
