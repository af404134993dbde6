import { NAME_STOP_WORD_PATTERN } from "../../language/function-words.js";
import { joinWords } from "../../language/nouns.js";
import { getMethodAndPath } from "../../plan/operations.js";
import type { Action } from "../analysis/action.js";
import type { ToolCandidate } from "../candidate.js";
import { generateAlternativeNames } from "./alternative-names.js";

/** When names collide, the tool with the highest sum keeps the shortest name. */
const PRIORITY_WEIGHTS = {
  current: 1e7,
  original: 3e6,
  merged: 1e6,
  operation: 1e3,
  simplePath: 500,
  nonPut: 100,
  subtreeOperation: 15,
  identifier: -5,
};
const MAX_WEIGHTED_OPERATION_COUNT = 900;
const MIN_WEIGHTED_SUBTREE_SIZE = 3;
const MAX_WEIGHTED_SUBTREE_SIZE = 20;
/** A longer name keeps its second word, which identifies the parent, when it is shortened. */
const MAX_WORDS_WITHOUT_PARENT = 4;

export const GATEWAY_TOOL_NAMES = ["search_tools", "call_read_tool", "call_write_tool", "call_destructive_tool"];

export interface NamingOptions {
  maxLength: number;
  /** Returns the words to insert after the verb if the server has several sources. */
  getQualifier(candidate: ToolCandidate): string[];
  /** The name of each operation's tool before filters and splits are applied. */
  fixedNames: ReadonlyMap<Action, string>;
  /** Names that other tools use or previously used. */
  reservedNames: string[];
}

/** Assigns a unique name to each candidate. In a collision, the candidate with the higher priority keeps the name. */
export function assignToolNames(
  candidates: ToolCandidate[],
  { maxLength, getQualifier, fixedNames, reservedNames }: NamingOptions,
): Map<ToolCandidate, string> {
  const names = new Map<ToolCandidate, string>();
  const candidatesByName = new Map<string, ToolCandidate | undefined>(
    [...GATEWAY_TOOL_NAMES, ...fixedNames.values(), ...reservedNames].map((name) => [name, undefined]),
  );
  const assignName = (candidate: ToolCandidate, name: string): void => {
    names.set(candidate, name);
    candidatesByName.set(name, candidate);
  };
  const prioritizedCandidates = candidates
    .map((candidate) => ({ candidate, priority: getNamingPriority(candidate) }))
    .sort((a, b) => b.priority - a.priority)
    .map(({ candidate }) => candidate);
  for (const candidate of prioritizedCandidates) {
    const name = candidate.name ?? fixedNames.get(candidate.actions[0]);
    if (name !== undefined && !candidatesByName.get(name)) assignName(candidate, name);
  }
  const formatName = (candidate: ToolCandidate, [verb = "", ...object]: string[]): string =>
    shortenName([verb, ...joinWords(getQualifier(candidate), object)], maxLength).join("_");
  // Assign all default names first, so that no alternative name collides with one.
  for (const candidate of prioritizedCandidates) {
    const name = formatName(candidate, [candidate.verb, ...candidate.object]);
    if (!names.has(candidate) && !candidatesByName.has(name)) assignName(candidate, name);
  }
  // A record created without an explicit owner belongs to the caller, so "my" is redundant.
  for (const candidate of names.keys()) {
    const [possessive, ...objectWords] = candidate.object;
    const [action] = candidate.actions;
    const canRename = candidate.name === undefined && !fixedNames.has(action);
    if (candidate.verb !== "create" || possessive !== "my" || !canRename || action.resource.hasItems) continue;
    const shortName = formatName(candidate, ["create", ...objectWords]);
    if (!candidatesByName.has(shortName)) assignName(candidate, shortName);
  }
  for (const candidate of prioritizedCandidates) {
    if (names.has(candidate)) continue;
    const conflictingCandidate = candidatesByName.get(formatName(candidate, [candidate.verb, ...candidate.object]));
    const alternatives = generateAlternativeNames(candidate, conflictingCandidate);
    const name = alternatives.map((words) => formatName(candidate, words)).find((name) => !candidatesByName.has(name));
    assignName(candidate, name as string);
  }
  return new Map(candidates.map((candidate) => [candidate, names.get(candidate) as string]));
}

function getNamingPriority({ actions }: ToolCandidate): number {
  const [{ operation, resource, segments, subtreeSize, isItem, isDuplicate }] = actions;
  const isSimplePath = !/\}[^/]|[?#]/.test(getMethodAndPath(operation).path);
  const hasSubtree = isItem && subtreeSize >= MIN_WEIGHTED_SUBTREE_SIZE;
  const subtreeWeight = hasSubtree ? Math.min(subtreeSize, MAX_WEIGHTED_SUBTREE_SIZE) : 0;
  return (
    Number(!operation.deprecated) * PRIORITY_WEIGHTS.current +
    Number(!isDuplicate) * PRIORITY_WEIGHTS.original +
    Number(actions.length > 1) * PRIORITY_WEIGHTS.merged +
    Math.min(resource.operationCount, MAX_WEIGHTED_OPERATION_COUNT) * PRIORITY_WEIGHTS.operation +
    Number(isSimplePath) * PRIORITY_WEIGHTS.simplePath +
    subtreeWeight * PRIORITY_WEIGHTS.subtreeOperation +
    Number(operation.form !== "replace") * PRIORITY_WEIGHTS.nonPut +
    segments.flatMap(({ ids }) => ids).length * PRIORITY_WEIGHTS.identifier -
    operation.route.length
  );
}

/** Removes middle words until the name fits `maxLength`, because the last words identify the resource. */
function shortenName(words: string[], maxLength: number): string[] {
  const nameWords = words.filter((word, index) => word !== "" && (index < 2 || word !== words[index - 1]));
  while (nameWords.join("_").length > maxLength && nameWords.length > 2) {
    const index = nameWords.length > MAX_WORDS_WITHOUT_PARENT ? 2 : 1;
    nameWords.splice(index, 1);
    while (nameWords.length > index + 1 && NAME_STOP_WORD_PATTERN.test(nameWords[index] as string))
      nameWords.splice(index, 1);
  }
  return nameWords.join("_").length > maxLength ? [nameWords.join("_").slice(0, maxLength)] : nameWords;
}
