import { deduplicate, getOwnProperty, mapValues, omitUndefined } from "../json/values.js";
import type { Catalog, Operation } from "../model/catalog.js";
import type { LockedOperation, LockState } from "../model/lock-state.js";
import { removeParameterNames } from "../snapshot/path-template.js";

/** For each source, maps the previous ID of every remaining operation to its current ID. */
export type OperationIdMap = Record<string, Map<string, string>>;

type OperationIdentity = Pick<Operation, "id" | "label">;
type PrefixChange = [oldPrefix: string, newPrefix: string];

const MAX_PREFIX_SEGMENTS = 4;

/** Rekeys `lockState` by current operation IDs, and records each operation's previous names in `formerly`. */
export function remapLockState(
  lockState: LockState,
  catalogs: Catalog[],
): { lockState: LockState; operationIdMap: OperationIdMap } {
  const operationIdMap: OperationIdMap = {};
  const operations: LockState["operations"] = {};
  const toolNames = new Map(
    Object.entries(lockState.tools).flatMap(([name, { source, members }]) =>
      members.map(({ operation }) => [`${source} ${operation}`, name] as const),
    ),
  );
  for (const catalog of catalogs) {
    const lockedOperations = getOwnProperty(lockState.operations, catalog.name);
    if (!lockedOperations) continue;
    const oldOperations = Object.entries(lockedOperations).map(([id, { label }]) => ({ id, label }));
    const { matches, prefixChange } = matchOperations(oldOperations, catalog.operations);
    const previousIds = new Map([...matches].map(([oldId, newId]) => [newId, oldId]));
    const getLockedOperation = ({ id }: Operation): LockedOperation | undefined =>
      getOwnProperty(lockedOperations, previousIds.get(id) ?? "");
    const operationsByGroup = Map.groupBy(catalog.operations.filter(getLockedOperation), ({ groups }) => groups[0]);
    const entries = catalog.operations.map((operation): [string, LockedOperation] => {
      const [previousId, lockedOperation] = [previousIds.get(operation.id), getLockedOperation(operation)];
      const currentNames = [operation.id, getOperationPath(operation.id), operation.label, ...operation.groups];
      // An `exclude` pattern for a renamed group or path prefix must also match operations added under the new name.
      const renamedGroups = (operationsByGroup.get(operation.groups[0]) ?? [])
        .flatMap((sibling) => getLockedOperation(sibling)?.groups?.[0] ?? [])
        .filter((group) => !operationsByGroup.has(group));
      const oldId = previousId ?? (prefixChange && replacePathPrefix(operation.id, prefixChange[1], prefixChange[0]));
      const names = [
        oldId,
        oldId && getOperationPath(oldId),
        lockedOperation?.label,
        ...(lockedOperation ? (lockedOperation.groups ?? []) : renamedGroups),
        ...(lockedOperation?.formerly ?? []),
        toolNames.get(`${catalog.name} ${previousId}`),
      ];
      const oldNames = names.filter((name): name is string => name !== undefined && !currentNames.includes(name));
      return [
        operation.id,
        omitUndefined({ ...(lockedOperation ?? { isNew: true }), formerly: deduplicate(oldNames) }),
      ];
    });
    operationIdMap[catalog.name] = matches;
    operations[catalog.name] = Object.fromEntries(entries);
  }
  const tools = mapValues(lockState.tools, (tool) => {
    // A removed operation's ID may now belong to a different operation. The suffix prevents a false match.
    const remapId = (id: string): string =>
      getOwnProperty(operationIdMap, tool.source)?.get(id) ??
      `${id}${getOwnProperty(getOwnProperty(operations, tool.source), id) ? " (gone)" : ""}`;
    const members = tool.members.map((member) => ({ ...member, operation: remapId(member.operation) }));
    return omitUndefined({ ...tool, members, parts: tool.parts && mapValues(tool.parts, remapId) });
  });
  return { lockState: { ...lockState, tools, operations }, operationIdMap };
}

/** Matches operations by these keys, most reliable first: ID, normalized path, path with a changed prefix, label. */
function matchOperations(
  oldOperations: OperationIdentity[],
  newOperations: OperationIdentity[],
): { matches: Map<string, string>; prefixChange?: PrefixChange } {
  const matches = new Map<string, string>();
  let [unmatchedOld, unmatchedNew] = [oldOperations, newOperations];
  const matchByKey = (getOldKey: (operation: OperationIdentity) => string | undefined, getNewKey = getOldKey): void => {
    const candidates = Map.groupBy(unmatchedNew, getNewKey);
    for (const [key, [operation, ...oldDuplicates]] of Map.groupBy(unmatchedOld, getOldKey)) {
      const [match, ...newDuplicates] = candidates.get(key) ?? [];
      if (key !== undefined && operation && match && oldDuplicates.length + newDuplicates.length === 0)
        matches.set(operation.id, match.id);
    }
    const matchedIds = new Set(matches.values());
    unmatchedOld = unmatchedOld.filter(({ id }) => !matches.has(id));
    unmatchedNew = unmatchedNew.filter(({ id }) => !matchedIds.has(id));
  };
  matchByKey(({ id }) => id);
  matchByKey(getNormalizedId);
  const prefixChange = detectPrefixChange(unmatchedOld, unmatchedNew, matches.size);
  if (prefixChange) matchByKey((entry) => replacePathPrefix(getNormalizedId(entry), ...prefixChange), getNormalizedId);
  // Frameworks reassign the numeric suffixes of generated labels on every build.
  matchByKey(({ label }) => (label === undefined || /_\d+$/.test(label) ? undefined : label));
  return { matches, prefixChange };
}

/** Returns the path prefix change that matches the most unmatched operations, if it covers most of the source. */
function detectPrefixChange(
  oldOperations: OperationIdentity[],
  newOperations: OperationIdentity[],
  matchCount: number,
): PrefixChange | undefined {
  const listPathSplits = (operation: OperationIdentity): { prefix: string; tail: string }[] => {
    const [method, ...segments] = getNormalizedId(operation).split("/");
    return segments.slice(0, MAX_PREFIX_SEGMENTS + 1).map((_, length) => ({
      prefix: ["", ...segments.slice(0, length)].join("/"),
      tail: `${method}/${segments.slice(length).join("/")}`,
    }));
  };
  const splitsByTail = Map.groupBy(newOperations.flatMap(listPathSplits), ({ tail }) => tail);
  const candidateChanges = oldOperations.flatMap(listPathSplits).flatMap(({ prefix, tail }) =>
    // A tail that has only path parameters would match any operation.
    /\/[^{/]/.test(tail)
      ? (splitsByTail.get(tail) ?? []).slice(0, 50).map((newSplit): PrefixChange => [prefix, newSplit.prefix])
      : [],
  );
  const [largestGroup = []] = [...Map.groupBy(candidateChanges, String).values()].sort(
    (a, b) => b.length - a.length || String(a[0]).length - String(b[0]).length,
  );
  const minCount = Math.max(Math.min(oldOperations.length, newOperations.length) / 2, matchCount);
  return largestGroup.length > minCount ? largestGroup[0] : undefined;
}

function getNormalizedId({ id }: OperationIdentity): string {
  return removeParameterNames(id).replace(/(?<=\w|\})\/$/, "");
}

function getOperationPath(id: string): string {
  return id.replace(/^\S+ /, "");
}

function replacePathPrefix(id: string, oldPrefix: string, newPrefix: string): string | undefined {
  const path = getOperationPath(id);
  if (!path.startsWith(`${oldPrefix}/`)) return undefined;
  return id.slice(0, -path.length) + newPrefix + path.slice(oldPrefix.length);
}
