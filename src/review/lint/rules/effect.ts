import { ERASURE_VERB_PATTERN, IRREVERSIBLE_CLAIM_PATTERN } from "../../../language/lint-words.js";
import { getVerbKind, hasNounSense } from "../../../language/verbs.js";
import { splitWords } from "../../../language/words.js";
import { SIDE_EFFECT_SENTENCE_PATTERN } from "../../../language/write-words.js";
import type { ReviewItem } from "../../item.js";
import { formatSettingLocation, type LintRule, quoteExcerpt } from "../rule.js";

export const effectRule: LintRule = {
  id: "effect",
  title: "Effect may be too weak",
  *checkTool(item) {
    const { effect } = item.tool;
    if (effect !== "read" && effect !== "write") return;
    const [verb = ""] = splitWords(item.tool.name);
    const mismatch = effect === "read" ? findReadMismatch(item, verb) : findWriteMismatch(item, verb);
    if (!mismatch) return;
    const reason = `The tool's effect is ${effect}, so ${effect} access allows it, but ${mismatch}.`;
    yield { severity: "warning", reason, fix: `Set ${formatSettingLocation(item, "effect")}.` };
  },
};

function findReadMismatch(item: ReviewItem, verb: string): string | undefined {
  const mutatingEndpoint = item.endpoints.find(({ form }) => /^(remove|replace|patch)$/.test(form));
  if (mutatingEndpoint) return `it calls ${mutatingEndpoint.id}`;
  if (item.config?.effect) return undefined;
  if (/^(change|destroy)$/.test(getVerbKind(verb) ?? "") && !hasNounSense(verb))
    return `its name starts with "${verb}"`;
  return findDescriptionMatch(item, SIDE_EFFECT_SENTENCE_PATTERN);
}

function findWriteMismatch(item: ReviewItem, verb: string): string | undefined {
  if (item.config?.effect && !item.endpoints.some(({ form }) => form === "remove")) return undefined;
  if (ERASURE_VERB_PATTERN.test(verb) || (item.config?.effect && verb === "delete"))
    return `its name starts with "${verb}"`;
  return findDescriptionMatch(item, IRREVERSIBLE_CLAIM_PATTERN);
}

function findDescriptionMatch({ endpoints, tool }: ReviewItem, pattern: RegExp): string | undefined {
  const texts = endpoints.filter(({ isMain }) => isMain).flatMap(({ summary, description }) => [summary, description]);
  const [matchedText] = pattern.exec([tool.description.does, ...texts].join("\n")) ?? [];
  return matchedText && `its description contains ${quoteExcerpt(matchedText.replace(/^\W+/, ""))}`;
}
