import {
  addIndefiniteArticle,
  formatEnumeration,
  isSameNoun,
  pluralizePhrase,
  singularizeLastWord,
} from "../../language/nouns.js";
import { detectOpeningVerb } from "../../language/phrase.js";
import { extractSentences } from "../../language/sentences.js";
import { type Action, describeSingleRecord, findOwnerResource, type Resource } from "../analysis/action.js";
import { hasTrailingWords } from "../analysis/route.js";
import {
  type Argument,
  filterArgumentsByRole,
  findQueryArgument,
  hasArgument,
  rankArgumentNames,
} from "../arguments/argument.js";
import type { ToolCandidate } from "../candidate.js";
import { formatActionPhrase, hasAdditionalWords, isTitleCase } from "./purpose.js";
import { getVerbFamily, hasCommonResource, hasSameVerbFamily } from "./siblings.js";

const MAX_PURPOSE_CHARS = 70;
const MAX_LISTED_ARGUMENTS = { and: 3, or: 2 };
const STEM_LENGTH = 4;

/** Returns a phrase for when to use `sibling` instead of `candidate`, based on their most significant difference. */
export function describeContrast(
  candidate: ToolCandidate,
  sibling: ToolCandidate,
  getToolName: (candidate: ToolCandidate) => string,
): string | undefined {
  const [action, siblingAction] = [candidate.actions[0], sibling.actions[0]];
  const isDuplicateRoute =
    getToolName(sibling).length < getToolName(candidate).length &&
    action.operation.id.split(" ")[1] === siblingAction.operation.id.split(" ")[1];
  return (
    (hasCommonResource(candidate, sibling) ? contrastByVerb(candidate, sibling) : contrastByUser(candidate, sibling)) ??
    contrastByParent(candidate, sibling) ??
    contrastByPurpose(candidate, sibling) ??
    contrastBySummary(action, siblingAction) ??
    contrastByArguments(candidate, sibling) ??
    (isDuplicateRoute ? "as a first choice, since another tool does the same" : undefined)
  );
}

function contrastByUser({ actions: [action], effect }: ToolCandidate, sibling: ToolCandidate): string | undefined {
  const { resource } = sibling.actions[0];
  if (!action.resource.segment.isSelf || effect !== sibling.effect) return undefined;
  return isSameNoun(action.resource.noun, resource.noun) ? `for other ${formatPluralNoun(resource)}` : undefined;
}

/** Applies to two tools on the same resource. */
function contrastByVerb(candidate: ToolCandidate, sibling: ToolCandidate): string | undefined {
  const [action, siblingAction] = [candidate.actions[0], sibling.actions[0]];
  const isOnBaseResource =
    !hasTrailingWords(action) &&
    !hasTrailingWords(siblingAction) &&
    isSameNoun(action.resource.noun, sibling.object.slice(-action.resource.noun.length));
  if (!isSameNoun(candidate.object, sibling.object) && !isOnBaseResource) return undefined;

  const familyPair = `${getVerbFamily(candidate)} ${getVerbFamily(sibling)}`;
  const formPair = `${action.operation.form} ${siblingAction.operation.form}`;
  const noun = siblingAction.resource.noun.slice(-2).join(" ");
  const { definitions } = candidate.source.catalog;
  if (familyPair === "list get" && siblingAction.isItem && sibling.verb === "get")
    return `for one known ${noun} in full`;
  if (familyPair === "get list" && action.isItem && !/\bor (a )?list/i.test(action.operation.summary ?? ""))
    return `to find or list ${formatPluralNoun(siblingAction.resource)}`;
  if (familyPair === "create update" && sibling.verb === "update") return `to change an existing ${noun}`;
  if (familyPair === "update create" && candidate.verb === "update") return `to add a new ${noun}`;
  if (familyPair === "delete update" && sibling.verb === "update")
    return `just to change ${addIndefiniteArticle(noun)}`;
  if (familyPair === "delete delete" && action.isItem !== siblingAction.isItem)
    return siblingAction.isItem ? `for just one ${noun}` : "for several at once";
  if (familyPair === "update update" && formPair === "replace patch") return "to change only some fields";
  if (familyPair === "update update" && formPair === "patch replace") return `to replace the whole ${noun}`;
  const isTextSearch = (tool: ToolCandidate): boolean => findQueryArgument(tool, definitions) !== undefined;
  return familyPair === "list list" && isTextSearch(sibling) && !isTextSearch(candidate)
    ? "to search by text"
    : undefined;
}

/** Applies to two tools with the same action kind and resource type under different parents. */
function contrastByParent(candidate: ToolCandidate, sibling: ToolCandidate): string | undefined {
  const [action, siblingAction] = [candidate.actions[0], sibling.actions[0]];
  const isSameKind =
    isSameNoun(action.resource.noun, siblingAction.resource.noun) &&
    singularizeLastWord(candidate.object) === singularizeLastWord(sibling.object);
  const isSameActionKind =
    hasSameVerbFamily(candidate, sibling) ||
    (candidate.verb === sibling.verb && getVerbFamily(candidate) === getVerbFamily(sibling));
  if (!isSameKind || !isSameActionKind || siblingAction.resource.isView || hasTrailingWords(siblingAction))
    return undefined;

  const [parentLabels, siblingParentLabels] = [listParentLabels(candidate), listParentLabels(sibling)];
  const siblingOnlyParents = siblingParentLabels.filter((parentLabel) => !parentLabels.includes(parentLabel));
  if (siblingOnlyParents.length > 0 && !hasCommonResource(candidate, sibling))
    return `for the ${formatPluralNoun(siblingAction.resource)} of ${formatEnumeration(siblingOnlyParents, "or")}`;
  const parentResource = parentLabels.length === 1 ? findOwnerResource(action) : undefined;
  const isGlobalList =
    siblingAction.isList &&
    siblingParentLabels.length === 0 &&
    siblingAction.resourcePath.every(({ segment }) => !segment.words.includes("admin"));
  return parentResource && !parentResource.segment.isSelf && isGlobalList
    ? `to look across ${formatPluralNoun(parentResource)}`
    : undefined;
}

function contrastByPurpose(candidate: ToolCandidate, sibling: ToolCandidate): string | undefined {
  const [candidatePurpose, siblingPurpose] = [getPurposePhrase(candidate), getPurposePhrase(sibling)];
  const hasExtraArguments = candidate.args.some(({ name, required }) => required && !hasArgument(sibling, name));
  const hasDistinctWords =
    hasAdditionalWords(siblingPurpose, candidatePurpose) ||
    (hasAdditionalWords(candidatePurpose, siblingPurpose) && !hasExtraArguments);
  const isSynonym = hasSameVerbFamily(candidate, sibling) && isSameNoun(candidate.object, sibling.object);
  const isDifferentTask =
    (candidate.verb !== sibling.verb && !isSynonym) ||
    singularizeLastWord(candidate.object) !== singularizeLastWord(sibling.object);
  if (hasDistinctWords || (isDifferentTask && siblingPurpose !== candidatePurpose)) return `to ${siblingPurpose}`;
  const siblingPhrase = formatActionPhrase(sibling);
  return hasAdditionalWords(siblingPhrase, formatActionPhrase(candidate)) ? `to ${siblingPhrase}` : undefined;
}

function contrastBySummary(action: Action, { operation, summary: { verb } }: Action): string | undefined {
  const [firstSentence] = extractSentences(operation.summary);
  if (!firstSentence || !verb || verb === action.summary.verb) return undefined;
  const isQuotable =
    firstSentence.length <= MAX_PURPOSE_CHARS &&
    !isTitleCase(firstSentence) &&
    firstSentence.toLowerCase().startsWith(`${verb} `);
  return isQuotable ? `to ${verb}${firstSentence.slice(verb.length, -1)}` : undefined;
}

function contrastByArguments(candidate: ToolCandidate, sibling: ToolCandidate): string | undefined {
  const formatNames = (args: Argument[], conjunction: "and" | "or"): string => {
    const names = rankArgumentNames(args, candidate.source.catalog.definitions);
    return formatEnumeration(names.slice(0, MAX_LISTED_ARGUMENTS[conjunction]), conjunction);
  };
  const siblingOnlyArgs = sibling.args.filter(({ name }) => !hasArgument(candidate, name));
  const requiredArgs = siblingOnlyArgs.filter(({ required }) => required);
  if (requiredArgs.length > 0) return `when you have ${formatNames(requiredArgs, "and")}`;
  const options = filterArgumentsByRole({ args: siblingOnlyArgs }, "option", "field");
  if (options.length > 0) return `when you need an argument for ${formatNames(options, "or")}`;
  const siblingInputPaths = sibling.args.map(({ inputPath, name }) => inputPath ?? name);
  const extraArgs = candidate.args.filter(
    ({ inputPath, name, required }) => required && !siblingInputPaths.includes(inputPath ?? name),
  );
  return extraArgs.length > 0 ? `without ${formatNames(extraArgs, "and")}` : undefined;
}

function formatPluralNoun({ noun }: Resource): string {
  return pluralizePhrase(noun).join(" ");
}

function listParentLabels({ actions }: ToolCandidate): string[] {
  return actions.flatMap((action) => findOwnerResource(action) ?? []).map(describeSingleRecord);
}

/** Returns the tool's purpose as an infinitive phrase without "to". */
function getPurposePhrase(candidate: ToolCandidate): string {
  const [{ operation, summary }] = candidate.actions;
  const configuredPurpose = candidate.descriptionOverrides?.does;
  const [sentence = ""] = extractSentences(configuredPurpose ?? operation.summary ?? operation.description);
  const clause = sentence.replace(/ ?\([^)]*\)/g, "").split(/[;:.](?: |$)/)[0] ?? "";
  const [firstWord = "", ...remainingWords] = clause.split(" ");
  const leadingVerb = detectOpeningVerb(firstWord.toLowerCase(), remainingWords[0] ?? "");
  const objectPhrase = remainingWords
    .map((word) => (isTitleCase(clause) && /^[A-Z][a-z]*$/.test(word) ? word.toLowerCase() : word))
    .join(" ");
  const isUsable =
    (summary.verb === leadingVerb || configuredPurpose) &&
    objectPhrase.length <= MAX_PURPOSE_CHARS &&
    !/^(or|and) \w+s\b/.test(objectPhrase);
  const containsHeadNoun = objectPhrase
    .toLowerCase()
    .includes(singularizeLastWord(candidate.object).slice(0, STEM_LENGTH));
  return leadingVerb && isUsable && containsHeadNoun
    ? `${leadingVerb === "return" && candidate.effect === "read" ? "get" : leadingVerb} ${objectPhrase}`
    : formatActionPhrase(candidate);
}
