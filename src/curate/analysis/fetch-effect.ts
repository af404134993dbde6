import { ARTICLE_PATTERN } from "../../language/function-words.js";
import { isPlural, singularizeWord, splitNormalizedWords } from "../../language/nouns.js";
import type { Phrase } from "../../language/phrase.js";
import {
  CONNECTION_VERB_PATTERN,
  GET_AUXILIARY_VERB_PATTERN,
  LIGHT_READ_VERB_PATTERN,
  METADATA_NOUN_PATTERN,
  READ_WORD_PATTERN,
  VIEW_TITLE_PATTERN,
} from "../../language/read-words.js";
import { extractSentences } from "../../language/sentences.js";
import { STATEMENT_NOUN_PATTERN } from "../../language/statement-words.js";
import { getBaseVerb, getVerbKind, getVerbKinds, hasNounSense } from "../../language/verbs.js";
import { hasMatch } from "../../language/word-list.js";
import {
  LOGOUT_PATTERN,
  ONE_TIME_SECRET_PATTERN,
  READ_THEN_WRITE_PATTERN,
  SIDE_EFFECT_SENTENCE_PATTERN,
} from "../../language/write-words.js";
import type { Effect } from "../../model/access.js";
import type { Definitions } from "../../model/schema.js";
import { getStrongestEffect } from "../../plan/access.js";
import { type Action, parseDescriptionPhrase } from "./action.js";
import { getDispatchedEffect } from "./dispatch.js";
import { getImperativeEffect } from "./imperative-path.js";
import { listVerbs } from "./route.js";

/** A later word of the summary is too far from the auxiliary verb to be its object. */
const MAX_READ_WORD_DISTANCE = 6;

type ActionWithDetails = Action & { details: Phrase };

/** A GET is a read unless its route, inputs or documentation indicate a write. */
export function inferFetchEffect(baseAction: Action, definitions: Definitions): Effect {
  const action = { ...baseAction, details: parseDescriptionPhrase(baseAction) };
  return getStrongestEffect([
    getDocumentedEffect(action),
    getDispatchedEffect(action, definitions),
    getImperativeEffect(action),
    getSideEffect(action),
  ]);
}

/** Detects a side effect in any description sentence, such as "This also marks the message as read". */
function getSideEffect(action: ActionWithDetails): Effect {
  const statementMatch = SIDE_EFFECT_SENTENCE_PATTERN.exec(extractSentences(action.operation.description).join(" "));
  const match = statementMatch ?? READ_THEN_WRITE_PATTERN.exec(action.operation.description ?? "");
  if (!match) return "read";
  return getVerbKind(getBaseVerb(match.groups?.verb?.toLowerCase() ?? "")) === "destroy" ? "destructive" : "write";
}

function getDocumentedEffect(action: ActionWithDetails): Effect {
  const { summary, label, command, output, resource } = action;
  const hasOnlyGetOrPost = resource.actions.every(({ operation }) => /^(fetch|submit)$/.test(operation.form));
  if (!command && hasOnlyGetOrPost && !output.items && LOGOUT_PATTERN.test(resource.segment.words.join(" ")))
    return "write";
  const generatedObjects = [summary, label].flatMap(({ verb, object }) =>
    verb === "generate" ? object.join(" ") : [],
  );
  if (hasMatch(generatedObjects, ONE_TIME_SECRET_PATTERN)) return "write";
  const hasReadVerb = getVerbKinds(listVerbs(action)).includes("read");
  if (!hasReadVerb && !output.items) {
    if (command?.trailingWords.length === 0 && CONNECTION_VERB_PATTERN.test(command.verb)) return "write";
    if (summary.verb === "connect" && !getVerbKinds(resource.segment.words).includes("read")) return "write";
  }

  const verbKinds = getVerbKinds([
    isVerbInResourceName(action) ? undefined : command?.verb,
    getSummaryActionVerb(action, hasReadVerb),
    getLabelActionVerb(action, hasReadVerb),
    summary.secondaryVerb,
    label.secondaryVerb,
  ]);
  // If the response is a list, a word such as "schedule" or "order" is a noun.
  const isNoun =
    output.items !== undefined &&
    [...listVerbs(action), summary.secondaryVerb, label.secondaryVerb].every(
      (verb) => getVerbKind(verb) !== "change" || hasNounSense(verb ?? ""),
    );
  if (verbKinds.includes("destroy")) return "destructive";
  return verbKinds.includes("change") && !isNoun ? "write" : "read";
}

/** In `/deny-rules`, "deny" is not a verb if the documentation reads "the deny rules" or the response is a list. */
function isVerbInResourceName(action: ActionWithDetails): boolean {
  const { operation, command, summary, details, label, output, isItem } = action;
  if (getVerbKind(command?.verb) !== "change" || !command) return false;
  const isReadLabel = getVerbKind(label.verb) === "read" || label.words.includes("get");
  if ((label.words[0] === command.verb && !isReadLabel) || (summary.verb === command.verb && summary.isCertain))
    return false;
  const segmentWords = splitNormalizedWords(operation.route.findLast((segment) => "text" in segment)?.text ?? "");
  const trailingWords =
    segmentWords[0] === command.verb && segmentWords.length > 1 ? segmentWords.slice(1) : command.trailingWords;
  const [nextWord] = trailingWords;
  if (summary.verb !== command.verb && METADATA_NOUN_PATTERN.test(trailingWords.at(-1) ?? "")) return true;
  const readPhrases = [summary, details].filter(({ verb }) => getVerbKind(verb) === "read");
  const isNounModifier = (word: string, index: number, words: string[]): boolean =>
    index > 0 &&
    word === command.verb &&
    words[index - 1] !== "to" &&
    singularizeWord(words[index + 1] ?? "") === singularizeWord(nextWord ?? "");
  const isMentioned = nextWord && readPhrases.some(({ words }) => words.some(isNounModifier));
  const hasPluralName = isPlural(trailingWords.at(-1));
  if (isMentioned || (hasPluralName && isReadLabel && (isItem || output.items !== undefined))) return true;
  const isCollection = hasPluralName || (nextWord !== undefined && output.items !== undefined);
  return isCollection && readPhrases.some(({ verb }) => isReadLabel || verb !== "return");
}

function getSummaryActionVerb(action: ActionWithDetails, hasReadVerb: boolean): string | undefined {
  const { operation, summary, details, label, command, segments } = action;
  const { verb = "", words } = summary;
  // OData writes a function as `name()` and forbids side effects in it.
  if (verb === "invoke" && operation.id.endsWith(")")) return undefined;
  if (GET_AUXILIARY_VERB_PATTERN.test(verb) && !segments.some((segment) => segment.words.includes(verb))) {
    const hasReadWord = hasMatch(words.slice(1, 1 + MAX_READ_WORD_DISTANCE), READ_WORD_PATTERN);
    const isConfirmedRead = hasReadVerb || getVerbKind(details.verb) === "read";
    if (hasReadWord && isConfirmedRead && !hasMatch(words, STATEMENT_NOUN_PATTERN)) return undefined;
    if (getVerbKind(command?.verb) === "read" && LIGHT_READ_VERB_PATTERN.test(verb)) return undefined;
  }
  // For a heading such as "Link statistics" or "Following by user", the description determines the verb.
  const isHeading =
    hasNounSense(verb) || VIEW_TITLE_PATTERN.test(words.join(" ")) || (words[0]?.endsWith("ing") ?? false);
  const isReadHeading = isHeading && getVerbKind(details.verb) === "read" && !ARTICLE_PATTERN.test(words[1] ?? "");
  // "Order" is a noun in "Order details" and `orderHistory`. An explicit read verb overrides an ambiguous word.
  return !isReadHeading && (summary.isCertain || (verb === label.verb && !hasReadVerb)) ? verb : undefined;
}

function getLabelActionVerb(action: ActionWithDetails, hasReadVerb: boolean): string | undefined {
  const { summary, details, label, command, segments } = action;
  const { verb, words } = label;
  // A verb shared by the route, the operationId and the description overrides the summary.
  const isConsistent = [details.verb, details.words[0], segments.at(-1)?.words[0]].every((word) => word === words[0]);
  if (isConsistent && ARTICLE_PATTERN.test(details.words[1] ?? "")) return words[0];
  // In `getDeploy`, "deploy" is a noun. An actual verb would also be detected in the route or the documentation.
  const isInRoute = segments.some((segment) => segment.words.some((word) => singularizeWord(word) === verb));
  if (words[0] === "get" && getVerbKind(verb) === "change" && (command || isInRoute)) return undefined;
  // Likewise, "resize" is a noun in `readPodResize`.
  if (words[0] === "read" && summary.verb === "read" && isInRoute) return undefined;
  const hasReadSummary = getVerbKind(summary.verb) === "read" || summary.verb === "check";
  return label.isCertain && (!hasReadVerb || words[0] === verb) && !hasReadSummary ? verb : undefined;
}
