import { isEmpty } from "../../json/values.js";
import { SINGLETON_RESOURCE_PATTERN } from "../../language/resource-words.js";
import type { Effect } from "../../model/access.js";
import type { Catalog, Operation } from "../../model/catalog.js";
import { listLenientInputs } from "../arguments/lenient.js";
import type { Action, Resource } from "./action.js";
import { type OperationConfigResolver, resolveEnvelope, resolvePaging } from "./configured-conventions.js";
import { markDuplicates } from "./duplicates.js";
import { inferEffect } from "./effect.js";
import { findEnvelopes } from "./envelope.js";
import { createActionsFromHints } from "./hinted-actions.js";
import { inferIntent } from "./intent.js";
import { LinkResolver } from "./links.js";
import { inferOutputShape } from "./output.js";
import { parseRoutes } from "./parse-routes.js";
import { nameResources, resolveResourcePath } from "./resources.js";
import { hasListVerb, hasPluralLastSegment, hasTrailingIdentifier } from "./route.js";
import { canUpdateRecord, findRecordReader, getPathTemplate, isFullReplacement } from "./update-style.js";

export interface Analysis {
  catalog: Catalog;
  actions: Action[];
  resources: Resource[];
  links: LinkResolver;
  /** Every operation has `hints`, so nothing is inferred. */
  hasHints: boolean;
}

/** Infers each operation's action and resource. Takes the unfiltered `catalog`, so filters cannot change tool names. */
export function analyzeCatalog(catalog: Catalog, getConfig: OperationConfigResolver): Analysis {
  const hasHints = catalog.operations.every(({ hints }) => hints);
  const { actions, resources } = (hasHints ? createActionsFromHints : inferActions)(catalog, getConfig);
  return { catalog, actions, resources, hasHints, links: new LinkResolver(actions, resources, catalog.definitions) };
}

function inferActions(catalog: Catalog, getConfig: OperationConfigResolver): Pick<Analysis, "actions" | "resources"> {
  const { definitions } = catalog;
  const envelopes = findEnvelopes(catalog);
  const resources = new Map<string, Resource>();
  const prefixOccurrences = Map.groupBy(catalog.operations.flatMap(getPathPrefixes), String);

  const actions = parseRoutes(catalog).map((route): Action => {
    const { operation } = route;
    const resourcePath = resolveResourcePath(route, resources);
    const resource = resourcePath.at(-1) as Resource;
    const config = getConfig(operation);
    const envelope = resolveEnvelope(config, envelopes.get(operation));
    const paging = resolvePaging(config, operation, definitions);
    const output = inferOutputShape(route, envelope, paging?.position !== undefined, definitions);
    const { items: itemsPath } = config.paging || {};
    if (paging && itemsPath) output.items = itemsPath.split(".");
    const action = {
      ...route,
      resourcePath,
      resource,
      envelope,
      paging,
      lenientInputs: listLenientInputs(operation, config, definitions),
      output,
      hasNoEnvelope: config.envelope === false,
      updateStyle: config.update,
      job: config.job,
      isItem: hasTrailingIdentifier(route),
      subtreeSize: prefixOccurrences.get(getPathPrefixes(operation).at(-1) ?? "")?.length ?? 0,
      isList: false,
      effect: "read" as const,
      verb: "",
      object: [],
    };
    resource.actions.push(action);
    return action;
  });

  markDuplicates(actions);
  nameResources([...resources.values()], actions.length);
  for (const action of actions) {
    setEffect(action, getConfig(action.operation).effect ?? inferEffect(action, definitions));
    Object.assign(action, inferIntent(action, definitions));
  }
  // `findRecordReader` requires the effects of all actions, so this is a second pass.
  const actionsByTemplate = Map.groupBy(actions, getPathTemplate);
  for (const action of actions.filter(canUpdateRecord)) {
    action.reader = findRecordReader(action, actionsByTemplate, definitions);
    const { updateStyle, reader, verb } = action;
    const isReplacement = updateStyle ? updateStyle === "replace" : !reader && isFullReplacement(action, definitions);
    if (verb === "update" && isReplacement) action.verb = "replace";
  }
  return { actions, resources: [...resources.values()] };
}

/** Also updates `isList` and `paging`. Only reads are paged, because following a cursor repeats the call. */
export function setEffect(action: Action, effect: Effect): void {
  action.effect = effect;
  if (action.isList || action.operation.hints) return;
  const paging = action.paging ?? action.unusedPaging;
  action.isList = effect === "read" && isListOperation({ ...action, paging });
  action.paging = action.isList ? paging : undefined;
  action.unusedPaging = action.isList ? undefined : paging;
}

function getPathPrefixes({ route }: Operation): string[] {
  const segments = route.map((segment) => ("text" in segment ? segment.text : "*"));
  return segments.map((_, index) => segments.slice(0, index + 1).join("/"));
}

function isListOperation(action: Action): boolean {
  const { output, operation, paging, isItem, command, resource } = action;
  // A stream cannot be resumed from an offset.
  if (operation.output.kind === "stream") return false;
  if (output.items) return true;
  if (operation.form === "probe") return false;
  const { kind } = operation.output;
  const isPaged = paging?.position !== undefined;
  const hasNoFields = kind === "json" && isEmpty(output.fields);
  const hasUndeclaredResponse = kind === "unknown" || (hasNoFields && !output.recordSchema?.type?.includes("string"));
  if (!hasUndeclaredResponse) return hasNoFields && isPaged && !isItem;
  const isCollection =
    !command && hasPluralLastSegment(action) && (resource.hasItems || !SINGLETON_RESOURCE_PATTERN.test(resource.key));
  return isPaged || (!isItem && (hasListVerb(action) || isCollection));
}
