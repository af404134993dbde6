import type { Phrase } from "../../language/phrase.js";
import type { Catalog, OperationHints } from "../../model/catalog.js";
import { getSchemaProperties } from "../../schema/variants.js";
import { type Action, createResource, type Resource } from "./action.js";
import type { OperationConfigResolver } from "./configured-conventions.js";

/** Each relation is weighted like the child route that an HTTP API would have for it. */
const OPERATIONS_PER_RELATION = 2;
const EMPTY_PHRASE: Phrase = { object: [], isCertain: false, words: [] };

/** Builds the actions of a source whose operations all have `hints`. A resource's key is its literal route segments. */
export function createActionsFromHints(
  { operations, definitions }: Catalog,
  getOperationConfig: OperationConfigResolver,
): { actions: Action[]; resources: Resource[] } {
  const resources = new Map<string, Resource>();
  const actions = operations.map((operation): Action => {
    const { verb, object, noun, effect, list, relations = [] } = operation.hints as OperationHints;
    const key = operation.route.flatMap((segment) => ("text" in segment ? segment.text : [])).join("/");
    const ids = operation.route.flatMap((segment) => ("input" in segment ? segment.input : []));
    const segment = { words: noun, ids };
    const resource = resources.getOrInsertComputed(key, () => createResource(key, segment, noun));
    const recordSchema = list ? operation.output.schema?.items : operation.output.schema;
    const action: Action = {
      operation,
      segments: [segment],
      summary: EMPTY_PHRASE,
      label: EMPTY_PHRASE,
      resource,
      resourcePath: [resource],
      verb,
      object,
      effect: getOperationConfig(operation).effect ?? effect,
      output: { items: list && [], wrapper: [], recordSchema, fields: getSchemaProperties(recordSchema, definitions) },
      paging: list?.paging,
      isList: list !== undefined,
      isItem: ids.length > 0,
      subtreeSize: relations.length,
    };
    resource.actions.push(action);
    resource.hasItems ||= action.isItem;
    resource.operationCount += 1 + OPERATIONS_PER_RELATION * relations.length;
    return action;
  });
  return { actions, resources: [...resources.values()] };
}
