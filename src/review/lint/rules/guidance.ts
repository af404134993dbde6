import {
  GUIDANCE_FILLER_WORD_PATTERN,
  NEGATIVE_GUIDANCE_PATTERN,
  TOOL_REFERENCE_PATTERN,
} from "../../../language/lint-words.js";
import { getVerbKind } from "../../../language/verbs.js";
import { splitWords } from "../../../language/words.js";
import { GATEWAY_CALL_TOOLS, SEARCH_TOOL } from "../../../runtime/index.js";
import { formatSuggestion } from "../../../text/suggestion.js";
import { DESCRIPTION_SECTIONS, getDescriptionOverrides } from "../../item.js";
import { formatSettingLocation, type LintRule } from "../rule.js";

export const guidanceRule: LintRule = {
  id: "guidance",
  title: "Missing, empty or dangling negative guidance",
  *checkTool(item, { registry, access }) {
    const { does, when = "", avoid } = item.tool.description;
    const inlineGuidance = [does, when]
      .flatMap((text) => text.split(/(?<=\.) /))
      .find((sentence) => NEGATIVE_GUIDANCE_PATTERN.test(sentence));
    const guidanceText = avoid.at(-1)?.text.trim() || inlineGuidance;
    const fix = `Set ${formatSettingLocation(item, "description.avoid")}, for example to "Do not use to …: use …".`;
    if (guidanceText === undefined) {
      // A custom tool's description has no `avoid` section, and may contain guidance that the pattern misses.
      const severity = "custom" in item.tool ? "warning" : "error";
      yield { severity, reason: 'The description has no "Do not use" guidance.', fix };
    } else if (splitWords(guidanceText).every((word) => GUIDANCE_FILLER_WORD_PATTERN.test(word))) {
      yield { severity: "error", reason: `The guidance "${guidanceText}" specifies no condition.`, fix };
    }

    const { name: _name, does: _does, when: _when, avoid: _avoid, returns: _returns, ...otherEntries } = item.entries;
    const overrides = getDescriptionOverrides(item);
    for (const section of DESCRIPTION_SECTIONS) {
      const setting = `description.${section}`;
      for (const [, name = ""] of overrides[section]?.matchAll(TOOL_REFERENCE_PATTERN) ?? []) {
        const target = registry.findTool(name);
        const fix = `Refer to a different tool in ${formatSettingLocation(item, setting)}.`;
        if (target === item.tool && section === "avoid") {
          yield { severity: "error", reason: `${setting} refers to ${name}, which is the tool itself.`, fix };
        } else if (target && !registry.isPermitted(name) && registry.isPermitted(item.tool.name)) {
          const reason = `${setting} refers to ${name}, which ${access} access does not allow.`;
          yield { severity: "warning", reason, fix };
        } else if (!target && isLikelyToolName(name, section) && !JSON.stringify(otherEntries).includes(name)) {
          const toolNames = registry.permittedTools.map((tool) => tool.name);
          const reason = `${setting} refers to the unknown tool ${name}.${formatSuggestion(name, toolNames)}`;
          yield { severity: "error", reason, fix };
        }
      }
    }
  },
};

/** Excludes the search and call tools, which are valid references although the registry does not resolve them. */
function isLikelyToolName(name: string, section: string): boolean {
  if ([SEARCH_TOOL, ...GATEWAY_CALL_TOOLS].some((tool) => tool.name === name)) return false;
  return section === "avoid" || getVerbKind(name.split("_")[0]) !== undefined;
}
