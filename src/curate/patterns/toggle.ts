import { addIndefiniteArticle, getNounKey } from "../../language/nouns.js";
import { capitalizeText, extractSentences } from "../../language/sentences.js";
import { getPastParticiple, hasNounSense, isInverseVerb } from "../../language/verbs.js";
import { getIdentifierKeys } from "../analysis/action.js";
import { addConditionToSteps, findUnusedName, hasArgument } from "../arguments/argument.js";
import { applyMerges, type ToolCandidate } from "../candidate.js";
import { alignIdentifiers, canCallWithIdentifiersOnly, canMerge, mergeCandidates } from "./merge.js";
import type { Pattern, PatternContext } from "./pattern.js";

/** Captures the text after the verb of a summary that is short enough to quote. */
const SHORT_OBJECT_PATTERN = /^\w+ ([^.]{3,80})\.$/;

/** Lock and unlock become `set_issue_lock(locked)`. */
export const togglePattern: Pattern = { kind: "merge", order: 40, transformCandidates: mergeToggles };

function mergeToggles(candidates: ToolCandidate[], { definitions }: PatternContext): ToolCandidate[] {
  const writeCandidates = candidates.filter(({ effect }) => effect === "write");
  const groups = Map.groupBy(writeCandidates, ({ actions: [action], object }) => {
    const { resourcePath, segments } = action;
    const target = resourcePath.findLast((_, index) => segments[index]?.ids.length) ?? resourcePath[0];
    return [target?.key, getIdentifierKeys(action).length, getNounKey(object)].join();
  });
  const mergedMembers = new Set<ToolCandidate>();
  const merges = [...groups.values()].flatMap((group) =>
    group.flatMap((enabler) => {
      const inverse = group.find((member) => isInverseVerb(member.verb, enabler.verb) && !mergedMembers.has(member));
      if (!inverse || mergedMembers.has(enabler)) return [];
      const disabler = alignIdentifiers(inverse, enabler);
      const hasSameRequiredArgs = disabler.args.every(({ name, required }) => !required || hasArgument(enabler, name));
      const isCallable = hasSameRequiredArgs || canCallWithIdentifiersOnly(disabler);
      if (!isCallable || !canMerge([enabler, disabler], definitions)) return [];
      mergedMembers.add(enabler).add(inverse);
      return { members: [enabler, inverse], mergedCandidate: createToggleCandidate(enabler, disabler) };
    }),
  );
  return applyMerges(candidates, merges);
}

function createToggleCandidate(enabler: ToolCandidate, disabler: ToolCandidate): ToolCandidate {
  const { verb, object } = enabler;
  const state = getPastParticiple(verb);
  const name = findUnusedName({ args: [...enabler.args, ...disabler.args] }, state, `is_${state}`);
  const members = [enabler, disabler].map((member) =>
    addConditionToSteps(member, { chosen: { argument: name, value: member === enabler } }),
  );
  const candidate = mergeCandidates(members, [`when ${name}`, `when not ${name}`]);
  const [{ resource, resourcePath, operation, summary }] = enabler.actions;
  // "Subscribe a user to an issue" modifies the subscriptions, not the user.
  const isObjectOutsideRoute = !resourcePath.some(
    ({ noun, segment }) => segment.isSelf || noun.at(-1) === object.at(-1),
  );
  const [, summaryObject] = SHORT_OBJECT_PATTERN.exec(extractSentences(operation.summary)[0] ?? "") ?? [];
  const objectPhrase = (summary.verb === verb && summaryObject) || addIndefiniteArticle(object.join(" "));
  return {
    ...candidate,
    verb: "set",
    object: isObjectOutsideRoute ? resource.title : [...object, hasNounSense(verb) ? verb : state],
    args: [...candidate.args, { name, schema: { type: "boolean" }, required: true, role: "dispatch" }],
    descriptionOverrides: { does: `${capitalizeText(verb)} or ${disabler.verb} ${objectPhrase}.` },
  };
}
