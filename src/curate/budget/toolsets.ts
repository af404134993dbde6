import { deduplicate } from "../../json/values.js";
import { containsNonLatinLetters } from "../../language/non-latin.js";
import { getNounKey, isPlural, parseNounKey, pluralizePhrase, splitNormalizedWords } from "../../language/nouns.js";
import { TAG_FILLER_WORD_PATTERN } from "../../language/resource-words.js";
import { type Action, getBaseResource, type Resource } from "../analysis/action.js";
import type { Analysis } from "../analysis/index.js";
import type { ToolCandidate } from "../candidate.js";

/** A toolset with more operations is split by sub-resource. */
const TOOLSET_SPLIT_THRESHOLD = 60;
const MIN_SPLIT_OPERATION_COUNT = 9;
const MAX_NAME_WORDS = 4;
const MAX_LISTED_RESOURCES = 5;

/** Assigns each operation to a toolset named after its first tag, or else after the top-level resource of its route. */
export function assignToolsets({ actions }: Analysis): Map<Action, string> {
  const hasDistinctTags = deduplicate(actions.map(getTagName)).length > 1;
  const getDefaultToolset = (action: Action): string =>
    (hasDistinctTags && getTagName(action)) || formatToolsetName(action.resourcePath[0] as Resource);
  const toolsets = new Map(actions.map((action) => [action, getDefaultToolset(action)]));
  const getSubresourceToolset = ({ resourcePath: [, child] }: Action) => child && formatToolsetName(child);
  for (const [toolset, members] of Map.groupBy(actions, getDefaultToolset)) {
    if (members.length <= TOOLSET_SPLIT_THRESHOLD) continue;
    for (const [name, subgroup] of Map.groupBy(members, getSubresourceToolset)) {
      if (name && parseNounKey(name) !== parseNounKey(toolset) && subgroup.length >= MIN_SPLIT_OPERATION_COUNT)
        for (const action of subgroup) toolsets.set(action, name);
    }
  }
  return toolsets;
}

function getTagName({ operation }: Action): string {
  const words = splitNormalizedWords(operation.groups[0] ?? "").filter((word) => !TAG_FILLER_WORD_PATTERN.test(word));
  // A non-Latin tag would reduce to arbitrary letters and digits.
  return containsNonLatinLetters(operation.groups[0] ?? "") ? "" : words.slice(0, MAX_NAME_WORDS).join("_");
}

function getResourceWords({ noun, hasItems, segment }: Resource): string[] {
  return hasItems || isPlural(segment.words.at(-1)) ? pluralizePhrase(noun) : noun;
}

function formatToolsetName(resource: Resource): string {
  return getResourceWords(resource).slice(0, MAX_NAME_WORDS).join("_") || "general";
}

/** Lists the resources of `rankedCandidates` in rank order. */
export function describeToolset(rankedCandidates: ToolCandidate[]): string {
  const resources = rankedCandidates.map(({ actions: [{ resource }] }) => getBaseResource(resource));
  const groups = Map.groupBy(resources.map(getResourceWords), getNounKey);
  const names = [...groups.values()].map(([words = []]) => words.join(" "));
  return names.slice(0, MAX_LISTED_RESOURCES).join(", ") + (names.length > MAX_LISTED_RESOURCES ? ", etc." : "");
}
