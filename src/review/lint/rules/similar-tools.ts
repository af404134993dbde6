import { deduplicate } from "../../../json/values.js";
import { ARTICLE_PATTERN } from "../../../language/function-words.js";
import { splitWords } from "../../../language/words.js";
import { getDescriptionOverrides, type ReviewItem } from "../../item.js";
import { formatSettingLocation, type LintContext, type LintRule, quoteExcerpt } from "../rule.js";

/** Name suffixes, such as `_v2` or `_via_post`, that do not help a model choose between tools. */
const DISAMBIGUATION_SUFFIX_PATTERN = /_via_[a-z]+$|_v?\d+(?=_|$)/g;

const groupCache = new WeakMap<LintContext, Map<string, ReviewItem[]>>();

export const similarToolsRule: LintRule = {
  id: "alike",
  title: "Tools with the same description and required arguments",
  *checkTool(item, context) {
    const groups = groupCache.getOrInsertComputed(context, () => Map.groupBy(context.exposedItems, getPurposeKey));
    // Generated `avoid` text disambiguates only the generated description, not an override.
    const isOverridden = getDescriptionOverrides(item).does !== undefined;
    const ambiguousItems = (groups.get(getPurposeKey(item)) ?? []).filter(
      (sibling) => sibling !== item && (isOverridden || !isDisambiguated(item, sibling)),
    );
    const nameCollision = ambiguousItems.find((sibling) => isOverridden || getNameKey(item) === getNameKey(sibling));
    const similarItem = nameCollision ?? ambiguousItems[0];
    if (similarItem)
      yield {
        severity: nameCollision ? "warning" : "note",
        reason: `${similarItem.tool.name} has the same required arguments and the same description, ${quoteExcerpt(item.tool.description.does)}.`,
        fix: `Describe the difference in ${formatSettingLocation(item, "description.does")}, or exclude one of the tools.`,
      };
  },
};

/** Returns a key made of the description's distinct words and the required arguments, ignoring order. */
function getPurposeKey({ tool: { description, inputSchema } }: ReviewItem): string {
  const text = `${description.does} ${description.when ?? ""}`;
  const words = splitWords(text).filter((word) => !ARTICLE_PATTERN.test(word));
  return JSON.stringify([deduplicate(words).sort(), inputSchema.required?.toSorted()]);
}

/** Returns true if the effects differ or either tool's `avoid` text names the other tool. */
function isDisambiguated(item: ReviewItem, otherItem: ReviewItem): boolean {
  const mentionsTool = ({ tool }: ReviewItem, { tool: { name } }: ReviewItem): boolean =>
    tool.description.avoid.some(({ text }) => text.split(/\W+/).includes(name));
  return item.tool.effect !== otherItem.tool.effect || mentionsTool(item, otherItem) || mentionsTool(otherItem, item);
}

/** Returns the sorted words of the tool's name, without its verb and disambiguation suffixes. */
function getNameKey({ tool }: ReviewItem): string {
  return tool.name.replace(DISAMBIGUATION_SUFFIX_PATTERN, "").split("_").slice(1).sort().join();
}
