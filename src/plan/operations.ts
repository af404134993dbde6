import { isIfMatchHeader } from "../http/headers.js";
import { omitIfEmpty, omitUndefined } from "../json/values.js";
import type { Operation } from "../model/catalog.js";
import type { PlannedOperation, Visibility } from "../model/plan.js";
import type { RequestFormat } from "../model/request-format.js";
import type { OperationBinding } from "../model/source.js";

/** Returns `GET` and `/pets/{id}` for an HTTP operation, or `SELECT` and `film` for a SQL operation. */
export function getMethodAndPath({ id, binding }: Operation): { method: string; path: string } {
  const request = getRequestFormat(binding);
  if (request) return request;
  const [method = "", ...pathWords] = id.split(" ");
  return { method, path: pathWords.join(" ") };
}

export function findIfMatchInput({ binding }: PlannedOperation): string | undefined {
  return Object.entries(binding.parameters ?? {}).find(([key, { name = key }]) => isIfMatchHeader(name))?.[0];
}

/** Returns undefined if the backend binds inputs as typed values instead of serializing them into a request. */
export function getRequestFormat(binding: OperationBinding): RequestFormat | undefined {
  return binding.method === undefined ? undefined : (binding as RequestFormat);
}

/** Returns undefined if `rules` list no paths. */
export function mergeVisibility(rules: Iterable<Visibility | undefined>): Visibility | undefined {
  const hiddenPaths = new Set<string>();
  const shownPaths = new Set<string>();
  for (const rule of rules) {
    for (const path of rule?.hide ?? []) hiddenPaths.add(path);
    for (const path of rule?.show ?? []) shownPaths.add(path);
  }
  return omitIfEmpty(omitUndefined({ hide: omitIfEmpty([...hiddenPaths]), show: omitIfEmpty([...shownPaths]) }));
}
