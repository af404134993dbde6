import type { ConventionsConfig, SourceConfig } from "../config/schema.js";
import { deduplicate, getOwnProperty, mapValues, omitIfEmpty, omitUndefined } from "../json/values.js";
import { getNounKey, splitNormalizedWords } from "../language/nouns.js";
import { extractSentences, joinSentencesToLimit } from "../language/sentences.js";
import type { Operation } from "../model/catalog.js";
import type { PlannedSource } from "../model/plan.js";
import type { Definitions, ObjectSchema, Schema } from "../model/schema.js";
import { mergeVisibility } from "../plan/operations.js";
import { collectReachableDefinitions, mapSubschemas } from "../schema/definitions.js";
import { isIdField, selectSummaryFields } from "../schema/summary-fields.js";
import { isUntyped } from "../schema/untyped-schema.js";
import { getSchemaProperties, isReadOnlySchema } from "../schema/variants.js";
import { getPlugin } from "../sources/registry.js";
import {
  type Action,
  findResourceIdFields,
  getAncestorResources,
  getIdentifierKeys,
  type Resource,
} from "./analysis/action.js";
import { listSecretPaths } from "./analysis/credential-result.js";
import { hasErrorShapedData } from "./analysis/envelope.js";
import type { Analysis } from "./analysis/index.js";
import type { ToolCandidate } from "./candidate.js";
import { isScopedToCaller, planInjectedInputs } from "./injected-inputs.js";
import { OperationSelector } from "./overrides/selection.js";
import { listExposedHeaders } from "./response-headers.js";
import { RouteCollisionIndex } from "./route-collisions.js";

const MAX_DESCRIPTION_CHARS = 400;

/** Returns the runtime data of `source`: the operations that `candidates` call, with their exact input schemas. */
export function planSource(
  source: Analysis,
  candidates: ToolCandidate[],
  config: SourceConfig,
  resolveVisibility: (action: Action) => ConventionsConfig[],
): PlannedSource {
  const { catalog } = source;
  const { name, definitions, connection, metadata } = catalog;
  const steps = candidates.flatMap((candidate) => candidate.steps);
  const calledOperationIds = new Set(
    steps.flatMap(({ operation, merge }) => (merge ? [operation, merge.operation] : operation)),
  );
  const actions = source.actions.filter(({ operation }) => calledOperationIds.has(operation.id));
  const linkedFieldsByList = new Map<Action, string[]>();
  for (const { link } of candidates.flatMap(({ args }) => args))
    if (link?.field) for (const list of link.lists) linkedFieldsByList.getOrInsert(list, []).push(link.field);

  const routeCollisions = new RouteCollisionIndex(source.actions, calledOperationIds);
  const itemResources = source.resources.filter(({ hasItems }) => hasItems);
  const resourcesByTitle = Map.groupBy(itemResources, ({ title }) => getNounKey(title));

  const operations = actions.map((action) => {
    const { operation, effect, envelope, output, paging } = action;
    const identifierKeys = source.hasHints ? action.resource.actions.flatMap(getIdentifierKeys) : [];
    const summaryFields = deduplicate([
      ...identifierKeys,
      ...findResourceIdFields(action),
      ...(linkedFieldsByList.get(action) ?? []),
      ...listUnscopedParentFields(action, resourcesByTitle),
      ...listDiscriminatorFields(action, resourcesByTitle, definitions),
    ]);
    const secretPaths = effect === "credential" || source.hasHints ? [] : listSecretPaths(action, definitions);
    const plannedOperation = omitUndefined({
      summary: joinSentencesToLimit(extractSentences(operation.summary ?? operation.description).slice(0, 1), 200),
      effect,
      input: buildExactSchema(action, routeCollisions, definitions),
      lenientInputs: action.lenientInputs,
      binding: omitUndefined({ ...operation.binding, responseHeaders: listExposedHeaders(action) }),
      injectedInputs: omitIfEmpty(planInjectedInputs(action, definitions, config.caller)),
      envelope,
      isBodyData: source.hasHints ? undefined : action.hasNoEnvelope || hasErrorShapedData(action) || undefined,
      isPaged: (action.unusedPaging?.position !== undefined && operation.output.kind !== "none") || undefined,
      list: action.isList
        ? omitUndefined({
            items: output.items ?? [],
            fields: operation.hints?.list?.includesAllFields
              ? ["*"]
              : output.recordSchema && selectSummaryFields(output.recordSchema, definitions, summaryFields),
            paging,
          })
        : undefined,
      visibility: mergeVisibility([{ hide: secretPaths }, ...resolveVisibility(action)]),
      output: operation.output.schema,
    });
    return [operation.id, plannedOperation] as const;
  });
  const inputSchemas = operations.map(([, { input }]) => input);
  const outputSchemas = operations.flatMap(([, { output }]) => output ?? []);
  const inputDefinitions = collectReachableDefinitions(inputSchemas, definitions);
  const plannedSource = omitUndefined({
    name,
    connection,
    operations: Object.fromEntries(operations),
    definitions: mapValues(inputDefinitions, (schema) => convertToRequestSchema(schema, definitions)),
    outputDefinitions: collectReachableDefinitions(outputSchemas, definitions),
    metadata,
    visibility: mergeVisibility([config]),
  });
  const operationsById = new Map(actions.map(({ operation }) => [operation.id, operation]));
  return getPlugin(connection).planSource(plannedSource, {
    catalog,
    config,
    selectOperations(patterns, configPath) {
      const selectedActions = new OperationSelector(actions, () => []).selectActions(patterns, configPath);
      return new Set([...selectedActions].map(({ operation }) => operation.id));
    },
    isScopedToCaller: (id, bind) => isScopedToCaller(operationsById.get(id) as Operation, definitions, bind),
  });
}

/** A list that spans several parent resources must include the field that identifies each item's parent. */
function listUnscopedParentFields(action: Action, resourcesByTitle: Map<string, Resource[]>): string[] {
  if (!action.isList) return [];
  const scopedResources = action.resourcePath.filter((_, index) => action.segments[index]?.ids.length);
  return (resourcesByTitle.get(getNounKey(action.resource.noun)) ?? [])
    .flatMap(getAncestorResources)
    .filter((ancestor) => ancestor.hasItems && !scopedResources.includes(ancestor))
    .map(({ noun }) => noun.join("_"));
}

/** Finds the fields whose presence indicates an item's subtype, such as `pull_request` on an issue. */
function listDiscriminatorFields(
  { output, resourcePath, resource }: Action,
  resourcesByTitle: Map<string, Resource[]>,
  definitions: Definitions,
): string[] {
  return Object.keys(output.fields).filter((name) => {
    const [matchedResource] = resourcesByTitle.get(getNounKey(splitNormalizedWords(name))) ?? [];
    if (!matchedResource || matchedResource.parent !== resource.parent) return false;
    const fields = Object.keys(getSchemaProperties(output.fields[name], definitions));
    return !resourcePath.includes(matchedResource) && fields.length > 0 && !fields.some(isIdField);
  });
}

function buildExactSchema(action: Action, collisions: RouteCollisionIndex, definitions: Definitions): ObjectSchema {
  const { inputs } = action.operation;
  const pagingKeys = [action.paging?.position, action.paging?.size].flatMap((path) => (path?.length === 1 ? path : []));
  const requiredKeys = inputs
    .filter(({ key, required }) => required && !pagingKeys.includes(key))
    .map(({ key }) => key);
  const properties = inputs.map(({ key, name, role, schema }) => {
    const values = role === "identifier" ? collisions.findCollidingValues(action, name) : [];
    const requestSchema = convertToRequestSchema(schema, definitions);
    return [key, values.length > 0 ? { ...requestSchema, not: { enum: values } } : requestSchema];
  });
  return omitUndefined({
    type: "object",
    properties: Object.fromEntries(properties),
    required: omitIfEmpty(requiredKeys),
    additionalProperties: false,
  });
}

/** Removes read-only fields from `required`, and shortens descriptions to plain text. */
function convertToRequestSchema(schema: Schema, definitions: Definitions): Schema {
  const { properties, items = {}, required, description } = schema;
  const isWritable = (name: string): boolean => !isReadOnlySchema(getOwnProperty(properties, name) ?? {}, definitions);
  const requestSchema = {
    ...schema,
    description: joinSentencesToLimit(extractSentences(description), MAX_DESCRIPTION_CHARS) || undefined,
    examples: isUntyped(schema) || (schema.type === "array" && isUntyped(items)) ? schema.examples : undefined,
    required: omitIfEmpty(required?.filter(isWritable)),
  };
  return mapSubschemas(requestSchema, (subschema) => convertToRequestSchema(subschema, definitions));
}
