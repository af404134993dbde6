import { deduplicate, getOwnProperty, isObject } from "../../json/values.js";

export interface DuplicateReport {
  /** Each repeated key, with its path from the document root. */
  keys: { keyPath: (string | number)[]; line: number }[];
  /** Each value that a later entry with the same key overwrites. */
  shadowedValues: { parent: object; key: string; value: unknown }[];
}

export interface DuplicateWarning {
  line: number;
  cause: string;
}

type PathItem = Record<string, unknown>;

/**
 * The last duplicate key takes precedence, as in `JSON.parse`. That would drop the operations of a duplicate path, so
 * its path items are merged into `document`. Returns a warning for each duplicate.
 */
export function resolveDuplicateKeys(document: unknown, report: DuplicateReport): DuplicateWarning[] {
  const isInPaths = (keyPath: unknown[]): boolean => keyPath[0] === "paths" && keyPath.length <= 2;
  const hasDuplicatePath = report.keys.some(({ keyPath }) => isInPaths(keyPath));
  const overriddenOperations = isObject(document) && hasDuplicatePath ? mergePaths(document, report) : undefined;
  return report.keys.map(({ keyPath, line }) => {
    const messagePrefix = `Duplicate key ${JSON.stringify(keyPath.at(-1))}`;
    if (!overriddenOperations || !isInPaths(keyPath))
      return { line, cause: `${messagePrefix}. Only the last value is used.` };
    const operationIds =
      keyPath.length === 1
        ? [...overriddenOperations.values()].flat()
        : (overriddenOperations.get(String(keyPath[1])) ?? []);
    const overrideNote =
      operationIds.length > 0 ? `, using the last definition of ${deduplicate(operationIds).join(", ")}` : "";
    return { line, cause: `${messagePrefix}. The operations of both entries are merged${overrideNote}.` };
  });
}

/** Returns, by path, the operations that are defined more than once. */
function mergePaths(document: PathItem, { keys, shadowedValues }: DuplicateReport): Map<string, string[]> {
  // A YAML key that overrides a `<<` merge key also shadows a value, but is not a duplicate.
  const duplicateKeyPaths = new Set(keys.map(({ keyPath }) => keyPath.join("\n")));
  const shadowedByParent = Map.groupBy(shadowedValues, ({ parent }) => parent);
  const listShadowedEntries = (parent: object, ...prefix: string[]): [string, unknown][] =>
    (shadowedByParent.get(parent) ?? [])
      .filter(({ key }) => duplicateKeyPaths.has([...prefix, key].join("\n")))
      .map(({ key, value }) => [key, value]);
  const shadowedPathsObjects = listShadowedEntries(document).flatMap(([key, value]) =>
    key === "paths" ? [value] : [],
  );
  const entries = [...shadowedPathsObjects, document.paths]
    .filter(isObject)
    .flatMap((paths) => [...listShadowedEntries(paths, "paths"), ...Object.entries(paths)]);

  const overriddenOperations = new Map<string, string[]>();
  const mergedEntries = [...Map.groupBy(entries, ([path]) => path)].map(([path, group]) => {
    const pathItems = group.map(([, pathItem]) => pathItem).filter(isObject);
    if (pathItems.length < 2) return [path, pathItems[0] ?? group.at(-1)?.[1]];
    if (pathItems.some((pathItem) => "$ref" in pathItem || "additionalOperations" in pathItem)) {
      overriddenOperations.set(path, [path]);
      return [path, pathItems.at(-1)];
    }
    const methods = pathItems.flatMap((pathItem) =>
      Object.keys(pathItem)
        .filter((key) => isOperation(key, pathItem[key]))
        .map((key) => key.toUpperCase()),
    );
    const duplicateMethods = [...Map.groupBy(methods, String)].filter(([, occurrences]) => occurrences.length > 1);
    const operationIds = duplicateMethods.map(([method]) => `${method} ${path}`);
    overriddenOperations.set(path, operationIds);
    return [path, Object.fromEntries(pathItems.flatMap(inlineSharedFields))];
  });
  document.paths = Object.fromEntries(mergedEntries);
  return overriddenOperations;
}

/** The other fields of a path item are strings, arrays or extensions. */
function isOperation(key: string, value: unknown): value is Record<string, unknown> {
  return isObject(value) && !key.startsWith("x-");
}

/** Returns the entries of a path item, with its shared `parameters` and `servers` copied into each operation. */
function inlineSharedFields({ parameters, servers, ...pathItem }: PathItem): [string, unknown][] {
  return Object.entries(pathItem).map(([key, operation]) => {
    if (!isOperation(key, operation)) return [key, operation];
    // A later parameter overrides an earlier parameter with the same name and location.
    const mergedParameters = [parameters, getOwnProperty(operation, "parameters")].filter(Array.isArray).flat();
    return [key, { ...(servers !== undefined && { servers }), ...operation, parameters: mergedParameters }];
  });
}
