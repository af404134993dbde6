import { formatSettingLocation, type LintRule, quoteExcerpt } from "../rule.js";

export const findableRule: LintRule = {
  id: "findable",
  title: "Tool missing from the search results for its own description",
  *checkTool(item, { registry, search }) {
    const { tool } = item;
    // A listed tool needs no search, and a deprecated tool intentionally ranks below its replacement.
    if (tool.deprecated || registry.listedTools.includes(tool) || !registry.isPermitted(tool.name)) return;
    const [firstSentence = ""] = tool.description.does.split(/(?<=[.!?]) |(?<=。)/);
    const searchResults = search.findTools(firstSentence);
    if (searchResults.includes(tool)) return;
    const topResultNames = searchResults.slice(0, 3).map(({ name }) => name);
    yield {
      severity: "warning",
      reason: `The tool is not in tools/list, and a search for ${quoteExcerpt(firstSentence)} returns ${topResultNames.length > 0 ? `${topResultNames.join(", ")} instead` : "no results"}.`,
      fix: `Start ${formatSettingLocation(item, "description.does")} with the action and the resource, or rename the tool.`,
    };
  },
};
