import { getNounKey, pluralizePhrase } from "../../language/nouns.js";
import type { Description } from "../../model/tool.js";
import { isDeprecated, type ToolCandidate } from "../candidate.js";
import { createGuidance } from "./guidance.js";
import { getVerbFamily } from "./siblings.js";

/**
 * Builds "Do not use" sentences for tools with the same action kind and resource name in different sources.
 * `candidates` must be sorted by rank.
 */
export function buildCrossSourceGuidance(
  candidates: ToolCandidate[],
  getToolName: (candidate: ToolCandidate) => string,
): Map<ToolCandidate, Description["avoid"]> {
  if (candidates.every(({ source }) => source === candidates[0]?.source)) return new Map();
  const eligibleCandidates = candidates.filter((candidate) => !isDeprecated(candidate) && candidate.object.length > 0);
  const guidance = new Map<ToolCandidate, Description["avoid"]>();
  for (const group of Map.groupBy(eligibleCandidates, getActionKey).values()) {
    const sourceGroups = [...Map.groupBy(group, ({ source }) => source).values()];
    const topCandidates = sourceGroups.map(([topCandidate]) => topCandidate as ToolCandidate);
    const describeAlternative = (alternative: ToolCandidate) => {
      const pluralNoun = pluralizePhrase(alternative.object).join(" ");
      return createGuidance(`for the ${pluralNoun} in ${alternative.source.catalog.name}`, getToolName(alternative));
    };
    for (const candidate of group)
      guidance.set(
        candidate,
        topCandidates.filter(({ source }) => source !== candidate.source).map(describeAlternative),
      );
  }
  return guidance;
}

function getActionKey(candidate: ToolCandidate): string {
  const family = getVerbFamily(candidate);
  return `${family === "other" || candidate.verb === "count" ? candidate.verb : family} ${getNounKey(candidate.object)}`;
}
