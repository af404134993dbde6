import { deduplicate } from "../../json/values.js";
import { getNounKey, splitNormalizedWords } from "../../language/nouns.js";
import type { Visibility } from "../../model/plan.js";
import type { Definitions, Schema } from "../../model/schema.js";
import { getPrimaryVariant, getSchemaProperties, getSchemaVariants } from "../../schema/variants.js";
import { type Action, getBaseResource } from "../analysis/action.js";
import { isSameRecordType } from "../analysis/output.js";
import type { NamedCandidate } from "../candidate.js";
import type { ConfiguredSource } from "./sources.js";

/** The maximum nesting depth at which a response is searched for an embedded resource. */
const MAX_EMBEDDING_DEPTH = 3;

/**
 * Returns a function that resolves the configured `hide` and `show` rules of an operation. A field hidden on one tool
 * or operation is hidden in every response that contains the same resource, unless `show` lists it there.
 */
export function createVisibilityResolver(
  { analysis, getOperationConfig }: ConfiguredSource,
  tools: NamedCandidate[],
): (action: Action) => Visibility[] {
  const { definitions } = analysis.catalog;
  const listHiddenPaths = (rules: Visibility[]): string[] => rules.flatMap((rule) => rule.hide ?? []);
  const configuredTools = tools.filter(({ config }) => config.hide ?? config.show);
  const getConfiguredRules = (action: Action): Visibility[] => [
    getOperationConfig(action),
    ...configuredTools
      .filter(({ candidate }) => candidate.actions.includes(action) || candidate.includedActions.includes(action))
      .map(({ config }) => config),
  ];
  const origins = analysis.actions.flatMap((action) => {
    // A tool's `hide` also applies to its `include` and workflow steps, which may return other resources.
    const primaryTools = configuredTools.filter(
      ({ candidate }) => candidate.actions.includes(action) && !candidate.isWorkflow,
    );
    const primaryPaths = listHiddenPaths([getOperationConfig(action), ...primaryTools.map(({ config }) => config)]);
    const isReturned = (path: string): boolean => Object.hasOwn(action.output.fields, path.split(".")[0] as string);
    const paths = listHiddenPaths(getConfiguredRules(action))
      .filter((path) => primaryPaths.includes(path) || isReturned(path))
      .map((path) => removeWrapper(path, action));
    return paths.length > 0 ? [{ action, paths }] : [];
  });

  return (action) => {
    const configuredRules = getConfiguredRules(action);
    const shownPaths = configuredRules.flatMap((rule) => rule.show ?? []);
    const inheritedPaths = origins.flatMap(({ action: origin, paths }) => {
      const prefixes = findEmbeddingFields(action.output.recordSchema, origin, definitions);
      const embeddedPaths = prefixes.flatMap((prefix) => paths.map((path) => `${prefix}.${path}`));
      return origin !== action && hasSameResource(origin, action) ? [...paths, ...embeddedPaths] : embeddedPaths;
    });
    const hiddenPaths = [...listHiddenPaths(configuredRules), ...inheritedPaths];
    // An entry matches the end of a path, so `notes` already covers `parent.notes`.
    const isCovered = (path: string): boolean => hiddenPaths.some((hiddenPath) => path.endsWith(`.${hiddenPath}`));
    const addedPaths = deduplicate(inheritedPaths).filter((path) => !shownPaths.includes(path) && !isCovered(path));
    return [...configuredRules, { hide: addedPaths }];
  };
}

/** Strips the response wrapper from `path`, so that `order.total` also matches `total` in an unwrapped order. */
function removeWrapper(path: string, { output }: Action): string {
  const prefix = `${(output.items ?? output.wrapper).at(-1)}.`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : path;
}

function hasSameResource(a: Action, b: Action): boolean {
  if (b.operation.output.kind === "none") return false;
  if (isSameRecordType(a.output, b.output) || getBaseResource(a.resource) === getBaseResource(b.resource)) return true;
  // `/users/{id}/orders` and `/orders/search` return the same resource as `/orders/{id}`, even if their schemas differ.
  const isSubroute =
    b.resource.parent === getBaseResource(a.resource) && !b.resource.hasItems && !b.segments.at(-2)?.ids.length;
  return isSubroute || getNounKey(a.resource.noun) === getNounKey(b.resource.noun);
}

/** Returns the names of the fields in `schema` that embed the resource returned by `origin`. */
function findEmbeddingFields(schema: Schema | undefined, origin: Action, definitions: Definitions): string[] {
  const names = new Set<string>();
  const visitedSchemas = new Set<Schema>();
  let levelSchemas = schema ? [schema] : [];
  for (let depth = 0; depth < MAX_EMBEDDING_DEPTH; depth++) {
    levelSchemas = levelSchemas
      .flatMap((parentSchema) => Object.entries(getSchemaProperties(parentSchema, definitions)))
      .flatMap(([name, field]) => {
        if (visitedSchemas.has(field)) return [];
        visitedSchemas.add(field);
        const recordSchema = getPrimaryVariant(field, definitions).items ?? field;
        const fields = getSchemaProperties(recordSchema, definitions);
        const isObject = getSchemaVariants(recordSchema, definitions).some(({ type = "object" }) => type === "object");
        const hasSameName = isObject && getNounKey(splitNormalizedWords(name)) === getNounKey(origin.resource.noun);
        if (hasSameName || isSameRecordType(origin.output, { wrapper: [], recordSchema, fields })) names.add(name);
        return [recordSchema];
      });
  }
  return [...names];
}
