import { isDeepStrictEqual } from "node:util";
import { deduplicate, getOwnProperty, isObject } from "../json/values.js";
import type { SchemaTable } from "./types.js";

/** `before` is undefined for an added value, and `after` for a removed value. */
export interface Difference<Value = unknown> {
  path: string[];
  before?: Value;
  after?: Value;
}

type Members = Record<string, unknown>;

/**
 * Compares two versions of a part of a snapshot, breadth first. Arrays are unordered, and `false` equals an omitted
 * value. An entry that references `schemaTable` is compared by its text and its members, and a schema that is reachable
 * by several paths is reported once, at the shortest path.
 */
export function findDifferences<Value>(
  oldRoot: object,
  newRoot: object,
  schemaTable: SchemaTable = {},
): Difference<Value>[] {
  const resolveEntry = (node: unknown): { value: unknown; hash?: string; members?: Members } => {
    const members = Array.isArray(node) && getOwnProperty(schemaTable, node[1]);
    return members ? { value: node[0], hash: node[1], members } : { value: node };
  };
  const differences: Difference[] = [];
  const visitedPairs = new Set<string>();
  const queue = [{ path: [] as string[], oldMembers: oldRoot as Members, newMembers: newRoot as Members }];
  for (const { path: parentPath, oldMembers, newMembers } of queue) {
    for (const key of deduplicate([...Object.keys(newMembers), ...Object.keys(oldMembers)])) {
      const path = [...parentPath, key];
      const oldNode = resolveEntry(getOwnProperty(oldMembers, key));
      const newNode = resolveEntry(getOwnProperty(newMembers, key));
      const [before, after] = [oldNode.value, newNode.value];
      if (isObject(before) && isObject(after)) queue.push({ path, oldMembers: before, newMembers: after });
      else if (!isEquivalent(before, after)) differences.push({ path, before, after });

      const hashPair = `${oldNode.hash} ${newNode.hash}`;
      if (before === undefined || after === undefined || oldNode.hash === newNode.hash || visitedPairs.has(hashPair))
        continue;
      visitedPairs.add(hashPair);
      queue.push({ path, oldMembers: oldNode.members ?? {}, newMembers: newNode.members ?? {} });
    }
  }
  return differences as Difference<Value>[];
}

function isEquivalent(a: unknown, b: unknown): boolean {
  return Array.isArray(a) && Array.isArray(b)
    ? isDeepStrictEqual(a.toSorted(), b.toSorted())
    : (a ?? false) === (b ?? false);
}
