import { isJsonMediaType, isTextMediaType } from "../../../http/media-types.js";
import { parseJsonPointer } from "../../../json/pointer.js";
import type { Catalog, Operation } from "../../../model/catalog.js";
import { formatSuggestion } from "../../../text/suggestion.js";
import { FORM_MEDIA_TYPE, getBaseMediaType, isJsonPatch } from "../media-types.js";
import type { SpecNode } from "../node.js";
import {
  convertStepValue,
  EMBEDDED_EXPRESSION_PATTERN,
  type ExpressionEvaluator,
  replaceNestedValue,
  type StepValue,
} from "./values.js";

const STRING_OR_EXPRESSION_PATTERN = new RegExp(`"(?:[^"\\\\]|\\\\.)*"|${EMBEDDED_EXPRESSION_PATTERN.source}`, "g");

/** Returns the operation that `step` calls, and the name of the source description if the reference includes it. */
export function findStepOperation(step: SpecNode, { operations }: Catalog): { operation: Operation; source?: string } {
  const reference = step.getString("operationId") ?? step.getString("operationPath");
  if (reference === undefined || step.get("action").exists)
    throw step.createError("Unsupported step: expected an HTTP operationId or operationPath.");
  const [, source, operationReference = reference] = /^\{?\$sourceDescriptions\.([\w-]+)\.(.*)$/.exec(reference) ?? [];
  const [, path, method = ""] = parseJsonPointer(
    operationReference.replace(/^[^#]*#?/, "").replace(/%7[BD]/gi, decodeURI),
  );
  const operationName = step.getString("operationId")
    ? operationReference
    : `${method.toUpperCase()} ${path ?? operationReference}`.trim();
  const operationNames = operations.map(({ id, label = id }) => (step.getString("operationId") ? label : id));
  const operation = operations[operationNames.indexOf(operationName)];
  if (!operation)
    throw step.createError(`Unknown operation "${operationName}".${formatSuggestion(operationName, operationNames)}`);
  return { operation, source };
}

export interface StepParameter {
  name: string;
  in?: string;
  value: SpecNode;
  node: SpecNode;
}

/** A later parameter overrides an earlier one of the same name and location. */
export function readStepParameters(parameterLists: SpecNode[]): StepParameter[] {
  const parameters = parameterLists
    .flatMap((list) => list.getItems())
    .map((node): StepParameter => {
      const definition = resolveReusableObject(node);
      const value = node.get("value").value === undefined ? definition.get("value") : node.get("value");
      return { name: definition.getString("name") ?? "", in: definition.getString("in"), value, node };
    });
  return [...new Map(parameters.map((parameter) => [`${parameter.in} ${parameter.name}`, parameter])).values()];
}

/** Returns the component that a Reusable Object references, or `node` itself if it has no `reference`. */
export function resolveReusableObject(node: SpecNode): SpecNode {
  const reference = node.getString("reference");
  if (reference === undefined) return node;
  const [, kind = "", name = ""] = /^\$components\.(\w+)\.(.+)$/.exec(reference) ?? [];
  const component = node.getRoot().get("components").get(kind).get(name);
  if (!component.exists) throw node.createError(`Cannot resolve the component reference ${reference}.`);
  return component;
}

/** Returns the key of the operation input that corresponds to `parameter`. */
export function getInputKey({ id, binding }: Operation, parameter: StepParameter): string {
  const normalizeName = (name: string): string => (parameter.in === "header" ? name.toLowerCase() : name);
  const declaredParameters = Object.entries(("path" in binding && binding.parameters) || {})
    .filter(([, { in: location }]) => location === (parameter.in ?? location))
    .map(([key, { name = key }]) => ({ key, name }));
  const matchedParameter = declaredParameters.find(({ name }) => normalizeName(name) === normalizeName(parameter.name));
  if (matchedParameter) return matchedParameter.key;
  const declaredNames = declaredParameters.map(({ name }) => name);
  const hint = formatSuggestion(parameter.name, declaredNames);
  throw parameter.node.createError(`${id} has no ${parameter.in ?? "such"} parameter ${parameter.name}.${hint}`);
}

export function convertRequestBody(
  body: SpecNode,
  { id, binding }: Operation,
  evaluateExpression: ExpressionEvaluator,
): StepValue {
  if (!("body" in binding) || !binding.body) throw body.createError(`${id} does not accept a request body.`);
  const { format, mediaType } = binding.body;
  const contentType = body.getString("contentType") ?? mediaType;
  const payload = body.get("payload");
  // An object converts losslessly between JSON and form encoding. A JSON Patch or text in another format does not.
  const isIncompatibleText =
    format === "json" &&
    !isJsonMediaType(contentType) &&
    isTextMediaType(contentType) &&
    getBaseMediaType(contentType) !== FORM_MEDIA_TYPE &&
    typeof payload.value === "string";
  if (isIncompatibleText || (Array.isArray(payload.value) && isJsonPatch(contentType) && !isJsonPatch(mediaType)))
    throw body
      .get("contentType")
      .createError(`Unsupported contentType for ${id}: expected ${mediaType}, got ${contentType}.`);
  let value = convertStepValue(parsePayload(payload, contentType), evaluateExpression, payload);
  for (const replacement of body.get("replacements").getItems()) {
    const targetPointer = replacement.getString("target") ?? "";
    if (!targetPointer.startsWith("/"))
      throw replacement.createError(`Invalid replacement target "${targetPointer}": expected a JSON Pointer.`);
    const replacementValue = convertStepValue(replacement.get("value").value, evaluateExpression, replacement);
    value = replaceNestedValue(value, parseJsonPointer(targetPointer), replacementValue, replacement);
  }
  return value;
}

/** Parses a string `payload` before substitution, so that an argument cannot alter its structure. */
function parsePayload(payload: SpecNode, mediaType: string): unknown {
  const { value } = payload;
  if (typeof value !== "string" || /^\$\S+$/.test(value)) return value;
  if (getBaseMediaType(mediaType) === FORM_MEDIA_TYPE) return Object.fromEntries(new URLSearchParams(value.trim()));
  if (!isJsonMediaType(mediaType)) {
    if (/xml/i.test(mediaType) && value.search(EMBEDDED_EXPRESSION_PATTERN) >= 0)
      throw payload.createError("Unsupported payload: runtime expressions cannot be embedded safely in XML.");
    return value;
  }
  try {
    return JSON.parse(
      value.replace(STRING_OR_EXPRESSION_PATTERN, (text, unquotedExpression?: string) =>
        unquotedExpression ? JSON.stringify(unquotedExpression) : text,
      ),
    );
  } catch {
    throw payload.createError(`Invalid payload: expected valid JSON for ${mediaType}.`);
  }
}
