import { getOwnProperty } from "../../json/values.js";
import type { LockState } from "../../model/lock-state.js";
import type { NamedCandidate, ToolCandidate } from "../candidate.js";
import { findSiblings } from "../descriptions/siblings.js";

/** Finds each tool's siblings, preferring the locked sibling, and writes the first sibling back to `lockState`. */
export function resolveSiblings(tools: NamedCandidate[], lockState: LockState): Map<ToolCandidate, ToolCandidate[]> {
  const toolsByCandidate = new Map(tools.map((tool) => [tool.candidate, tool]));
  const candidatesByKey = new Map(tools.map(({ key, candidate }) => [key, candidate]));
  const getLockedTool = (candidate: ToolCandidate) =>
    getOwnProperty(lockState.tools, toolsByCandidate.get(candidate)?.key ?? "");
  const siblings = findSiblings(
    [...toolsByCandidate.keys()].filter(({ isWorkflow, source }) => !isWorkflow && !source.hasHints),
    (candidate) => toolsByCandidate.get(candidate)?.toolset as string,
    (candidate) => candidatesByKey.get(getLockedTool(candidate)?.sibling ?? ""),
  );
  for (const [candidate, [sibling]] of siblings) {
    const lockedTool = getLockedTool(candidate);
    if (lockedTool && sibling) lockedTool.sibling = toolsByCandidate.get(sibling)?.key;
    else delete lockedTool?.sibling;
  }
  return siblings;
}
