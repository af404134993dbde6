import { runInNewContext } from "node:vm";
import { JSONPathEnvironment, JSONPathError, type JSONPathNode } from "json-p3";
import { formatDiagnostic, formatLocation } from "../../errors/diagnostics.js";
import { InputError } from "../../errors/input-error.js";
import { formatMegabytes, getMaxExpandedSize, LIMITS, measureDocument } from "../../errors/limits.js";
import { parseJsonPointer } from "../../json/pointer.js";
import { getOwnProperty, getValueAtPath, isJsonObject, type Json, type JsonObject } from "../../json/values.js";
import { SpecError, type SpecNode } from "./node.js";

type OverlayState = { document: Json; remainingBytes: number };

const JSON_PATH_ENVIRONMENT = new JSONPathEnvironment({ maxRecursionDepth: LIMITS.nestingDepth });

/** Applies the actions in order to a copy of `spec`. An invalid action is fatal, since it may restrict access. */
export function applyOverlays(spec: unknown, overlays: SpecNode[]): Json {
  // A YAML alias shares its anchor's object, so `spec` is cloned to keep an update from affecting both.
  const specSize = measureDocument(spec, "", Infinity);
  const state = { document: cloneJson(spec), remainingBytes: getMaxExpandedSize(specSize) - specSize };
  try {
    for (const action of overlays.flatMap((overlay) => overlay.get("actions").getItems())) {
      const targets = selectNodes(state.document, action.get("target"));
      if (targets.length === 0) action.reportDiagnostic("The action's target matches no node in the spec.");
      applyAction(action.reference === undefined ? action : action.resolve().get("fields"), targets, state);
    }
  } catch (error) {
    throw error instanceof SpecError
      ? new InputError("invalid_input", formatDiagnostic({ location: error.node.location, cause: error.message }))
      : error;
  }
  return state.document;
}

function applyAction(action: SpecNode, targets: JSONPathNode[], state: OverlayState): void {
  const targetEntries = targets.map(({ location }) => {
    const path = location.map(String);
    const parent = (path.length === 0 ? state : getValueAtPath(state.document, path.slice(0, -1))) as JsonObject;
    return { parent, key: path.at(-1) ?? "document", path };
  });
  if (action.getBoolean("remove")) {
    if (targetEntries.some(({ parent }) => parent === state))
      throw action.createError("Invalid target: the document root cannot be removed.");
    // Array items are removed in descending index order, so that the remaining indexes stay valid.
    for (const { parent, key } of targetEntries.sort((a, b) => (Number(b.key) || 0) - (Number(a.key) || 0))) {
      if (Array.isArray(parent)) parent.splice(Number(key), 1);
      else delete parent[key];
    }
    return;
  }
  const patch = readActionPatch(action, state.document);
  const actionLocation = formatLocation(action.location);
  // The nesting limit applies to `patch` at the depth of its deepest target.
  const maxTargetDepth = targets.reduce((maxDepth, { location }) => Math.max(maxDepth, location.length), 0);
  state.remainingBytes -= targetEntries.length * measureDocument(patch, actionLocation, Infinity, maxTargetDepth);
  for (const { parent, key, path } of targetEntries) {
    const target = parent[key];
    if (!isJsonObject(patch) || !isJsonObject(target) || !hasIgnoredSiblings(target, path, patch)) continue;
    const resolvedTarget = resolveLocalReference(target, state.document);
    if (resolvedTarget) {
      state.remainingBytes -= measureDocument(resolvedTarget, actionLocation, Infinity, path.length);
      if (state.remainingBytes >= 0) parent[key] = cloneJson(resolvedTarget);
    } else {
      const cause = `The action's target is a $ref to "${target.$ref}", which an overlay cannot update. Remove the $ref, or edit the referenced file.`;
      action.reportDiagnostic(cause);
    }
  }
  if (state.remainingBytes < 0) {
    const limit = `${LIMITS.expansion.factor} times its original size, or ${formatMegabytes(LIMITS.expansion.bytes)}`;
    throw action.createLimitError("the action makes the spec too large", limit);
  }
  for (const { parent, key } of targetEntries) {
    const target = parent[key] as Json;
    const isSingleItem = Array.isArray(target) && !Array.isArray(patch);
    mergePatch(parent, key, cloneJson(isSingleItem ? [patch] : patch), action);
  }
}

/** Whether `target` is a Reference Object, for which OpenAPI ignores the `$ref` siblings that `patch` adds. */
function hasIgnoredSiblings(target: JsonObject, path: string[], patch: JsonObject): boolean {
  if (typeof target.$ref !== "string" || "$ref" in patch) return false;
  const isPathItem = path.length === 2 && path[0] === "paths";
  const isSchema = path.some((key) => /^(schemas?|itemSchema|definitions)$/.test(key));
  return !isPathItem && !isSchema && Object.keys(patch).some((key) => !/^(summary|description|x-.*)$/.test(key));
}

/** Merges the target of `reference` with its siblings. Returns undefined for an external or unresolvable `$ref`. */
function resolveLocalReference(reference: JsonObject, document: Json): JsonObject | undefined {
  let resolvedObject = reference;
  for (let hopCount = 0; hopCount < LIMITS.referenceChain; hopCount++) {
    const { $ref, ...siblings } = resolvedObject;
    if (typeof $ref !== "string") return resolvedObject;
    const target = $ref.startsWith("#/") ? getValueAtPath(document, parseJsonPointer($ref.slice(1))) : undefined;
    if (!isJsonObject(target)) return undefined;
    resolvedObject = { ...target, ...siblings };
  }
  return undefined;
}

function readActionPatch(action: SpecNode, document: Json): Json {
  const [updateNode, copyNode] = [action.get("update"), action.get("copy")];
  if (copyNode.exists === (updateNode.value !== undefined))
    throw action.createError("Invalid action: expected exactly one of update, copy or remove.");
  if (!copyNode.exists) return updateNode.value as Json;
  const [sourceMatch, ...extraMatches] = selectNodes(document, copyNode);
  if (!sourceMatch || extraMatches.length > 0)
    throw copyNode.createError("The copy expression must match exactly one node in the spec.");
  return cloneJson(sourceMatch.value);
}

function mergePatch(parent: JsonObject, key: string, patch: Json, action: SpecNode): void {
  const target = getOwnProperty(parent, key);
  if (isJsonObject(target) && isJsonObject(patch)) {
    for (const [name, value] of Object.entries(patch)) mergePatch(target, name, value, action);
  } else if (Array.isArray(target) && Array.isArray(patch)) {
    for (const item of patch) target.push(item);
  } else if (target === undefined || target === null || describeJsonType(target) === describeJsonType(patch)) {
    // An assignment to `__proto__` would set the prototype.
    Object.defineProperty(parent, key, { value: patch, enumerable: true, writable: true, configurable: true });
  } else {
    throw action.createError(
      `Cannot merge ${describeJsonType(patch)} into "${key}", which is ${describeJsonType(target)}. Remove "${key}" first.`,
    );
  }
}

function describeJsonType(value: Json): string {
  return Array.isArray(value) ? "an array" : isJsonObject(value) ? "an object" : "a scalar";
}

/** Deduplicates matches by location, so that a node which matches several times is updated once. */
function selectNodes(document: Json, queryNode: SpecNode): JSONPathNode[] {
  if (typeof queryNode.value !== "string")
    throw queryNode.createError(`Invalid ${queryNode.key}: expected a JSONPath expression string.`);
  const [expression, nodesByLocation] = [queryNode.value, new Map<string, JSONPathNode>()];
  const runQuery = (): void => {
    for (const node of JSON_PATH_ENVIRONMENT.lazyQuery(expression, document))
      nodesByLocation.set(JSON.stringify(node.location), node);
  };
  try {
    // Only a `node:vm` timeout can interrupt a long-running query or regular expression.
    runInNewContext("run()", { run: runQuery }, { timeout: LIMITS.querySeconds * 1000 });
    return [...nodesByLocation.values()];
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" || error instanceof RangeError)
      throw queryNode.createError(
        `The JSONPath query is too complex to complete within ${LIMITS.querySeconds} seconds.`,
      );
    throw error instanceof JSONPathError
      ? queryNode.createError(`Invalid JSONPath (RFC 9535): ${error.message}.`)
      : error;
  }
}

function cloneJson(value: unknown): Json {
  return JSON.parse(JSON.stringify(value)) as Json;
}
