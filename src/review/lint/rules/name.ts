import { STANDALONE_VERB_PATTERN } from "../../../language/lint-words.js";
import { getVerbKind } from "../../../language/verbs.js";
import { formatSettingLocation, type LintRule } from "../rule.js";

export const nameRule: LintRule = {
  id: "name",
  title: "Name is not in verb_object format",
  *checkTool(item) {
    const { name, description } = item.tool;
    const violation = validateToolName(name, description.does);
    if (!violation) return;
    const fix = `Set ${formatSettingLocation(item, "name")} to a verb_object name such as list_orders.`;
    const reason = `The tool name ${name} ${violation}. Models select tools primarily by name.`;
    yield { severity: "warning", reason, fix };
  },
};

function validateToolName(name: string, description: string): string | undefined {
  const [verb = "", ...objectWords] = name.split("_");
  if (!/^[a-z][a-z0-9]*(_[a-z0-9]+)*$/.test(name)) return "is not in snake_case";
  if (!isVerb(verb, description)) return "does not begin with a verb";
  return objectWords.length === 0 && !STANDALONE_VERB_PATTERN.test(verb) ? "has no object after the verb" : undefined;
}

/** Also accepts a domain-specific verb if `description` starts with `word` followed by an article. */
function isVerb(word: string, description: string): boolean {
  const isKnownVerb = [word, word.replace(/^re(?=.{4})/, "")].some((candidate) => getVerbKind(candidate) !== undefined);
  return isKnownVerb || /(i[sz]e|ify)$/.test(word) || new RegExp(`^${word}s? (an?|the) `, "i").test(description);
}
