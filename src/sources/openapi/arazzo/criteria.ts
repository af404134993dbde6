import { JSONPathError, jsonpath } from "json-p3";
import { formatJsonPointer } from "../../../json/pointer.js";
import { type Json, omitIfEmpty, omitUndefined } from "../../../json/values.js";
import type { Criterion } from "../../../model/tool.js";
import {
  EMBEDDED_EXPRESSION_PATTERN,
  listExpressions,
  parseAccessors,
  parseResponseSelector,
} from "../../../plan/criteria.js";
import type { SpecNode } from "../node.js";
import type { ExpressionEvaluator } from "./values.js";

/** Converts the `successCriteria` of `step`. Throws a `SpecError` for a criterion that the runtime cannot evaluate. */
export function convertCriteria(step: SpecNode, evaluateExpression: ExpressionEvaluator): Criterion<Json>[] {
  const nodes = step.get("successCriteria").getItems();
  return nodes.map((node) => {
    const criterion = readCriterion(node);
    const valueEntries = validateCriterionSyntax(criterion, node)
      .filter((expression) => !parseResponseSelector(expression))
      .map((expression) => [expression, evaluateExpression(convertAccessorsToPointer(expression), node) ?? null]);
    return omitUndefined({ ...criterion, values: omitIfEmpty(Object.fromEntries(valueEntries)) });
  });
}

function readCriterion(node: SpecNode): Criterion<Json> {
  const { value } = node.get("condition");
  if (typeof value !== "string" && typeof value !== "number")
    throw node.createError("Invalid criterion: missing condition.");
  const condition = String(value);
  const type = node.getString("type") ?? node.get("type").getString("type") ?? "simple";
  if (type === "simple") return { condition };
  if (type !== "regex" && type !== "jsonpath")
    throw node.createError(`Unsupported criterion type ${type}. Use simple, regex or jsonpath.`);
  const version = node.get("type").getString("version") ?? node.getString("version") ?? "rfc9535";
  if (version !== "rfc9535") throw node.createError(`Unsupported JSONPath version ${version}. Use rfc9535.`);
  const context = node.getString("context")?.replace(/^\{(.*)\}$/, "$1");
  if (context === undefined) throw node.createError(`A criterion of type ${type} requires a context field.`);
  return { type, context, condition };
}

/** Returns the runtime expressions in `criterion`. */
function validateCriterionSyntax(criterion: Criterion<Json>, node: SpecNode): string[] {
  try {
    const sampleCondition = criterion.condition.replace(EMBEDDED_EXPRESSION_PATTERN, "0");
    if (criterion.type === "regex") new RegExp(sampleCondition);
    if (criterion.type === "jsonpath") jsonpath.compile(sampleCondition);
    // Without the Unicode flag, JavaScript would parse these escapes as literal characters.
    if (criterion.type === "regex" && /(?<!\\)\\[pPAzZQhR]|\[:\w+:\]/.test(sampleCondition))
      throw new SyntaxError("unsupported regular expression syntax (expected ECMAScript)");
    return listExpressions(criterion);
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof JSONPathError || error instanceof RangeError)) throw error;
    throw node.createError(`Invalid condition: ${error.message}.`);
  }
}

/** Conditions use `.` and `[]` accessors where other runtime expressions use a JSON Pointer. */
function convertAccessorsToPointer(expression: string): string {
  const [, reference, accessors] =
    /^(\$(?:inputs|outputs|steps\.[^.]+\.outputs)\.[^.[#]+)([.[][^#]*)$/.exec(expression) ?? [];
  return accessors === undefined ? expression : `${reference}#${formatJsonPointer(parseAccessors(accessors))}`;
}
