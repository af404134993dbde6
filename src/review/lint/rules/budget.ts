import { formatSettingLocation, type LintRule } from "../rule.js";

/** A listed tool above this fraction of the token budget displaces several other tools. */
const MAX_BUDGET_FRACTION = 0.2;

export const budgetRule: LintRule = {
  id: "budget",
  title: "Tool exceeds the tools/list budget",
  *checkTool(item, { registry, profile: { budget } }) {
    const { tool } = item;
    if (registry.callTools.length === 0 || tool.deprecated || !registry.isPermitted(tool.name)) return;
    const fix = `Shorten the description, hide some of ${formatSettingLocation(item, "arguments")}, or raise maxTokens.`;
    const isListed = registry.listedTools.includes(tool);
    const findFirstUnlistedTool = (): unknown =>
      registry.permittedTools.find((candidate) => !candidate.deprecated && !registry.listedTools.includes(candidate));
    if (tool.tokens > budget.tokens * MAX_BUDGET_FRACTION && (isListed || findFirstUnlistedTool() === tool)) {
      const outcome = isListed ? "which displaces other tools" : "so it and all lower-ranked tools are unlisted";
      const reason = `The tool uses ${tool.tokens} of the ${budget.tokens} tokens allowed for tools/list, ${outcome}.`;
      yield { severity: "warning", reason, fix };
    } else if (!isListed && tool.rank < 0) {
      const reason = `The tool is prioritized for tools/list, but exceeds the limit of ${budget.tools} tools and ${budget.tokens} tokens.`;
      yield { severity: "warning", reason, fix: "Raise maxTools or maxTokens in mcpgen.yaml, or pin fewer tools." };
    }
  },
};
