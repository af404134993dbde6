import { METHOD_GROUP_VERB_PATTERN, VERB_IN_OPERATION_ID_PATTERN } from "./action-verbs.js";
import { CONJUNCTION_PATTERN } from "./function-words.js";
import { splitNormalizedWords } from "./nouns.js";
import { extractObjectWords, type Phrase } from "./phrase.js";
import { getVerbKind, hasNounSense } from "./verbs.js";

const HTTP_METHOD_PATTERN = /^(get|post|put|patch|delete|head|options)$/;

/** Parses `operationId`, ignoring framework-generated prefixes and suffixes. */
export function parseOperationId(operationId: string | undefined, method: string, path: string): Phrase {
  const strippedId = removeFrameworkAffixes(operationId ?? "", method, path);
  // In `pets.photos.list` and `Pets_ListPhotos`, the last group has the verb and the previous group has the resource.
  const wordGroups = strippedId
    .split(/[./:]|_(?=[A-Z])/)
    .filter(Boolean)
    .map(splitNormalizedWords);
  const previousGroup = wordGroups.at(-2) ?? [];
  const leadingVerbs = previousGroup.slice(-1).filter((word) => METHOD_GROUP_VERB_PATTERN.test(word));
  const actionWords = [...leadingVerbs, ...(wordGroups.at(-1) ?? [])];
  const words = wordGroups.flat();
  const { word: verb, index = 0 } = findMainVerb(actionWords, method) ?? {};
  if (!verb || (verb === "post" && method !== "GET"))
    return { object: extractResourceWords(actionWords), isCertain: false, words };
  const [conjunction = "", nextWord] = actionWords.slice(index + 1);
  const secondaryVerb = CONJUNCTION_PATTERN.test(conjunction) && getVerbKind(nextWord) ? nextWord : undefined;
  const trailingObject = extractObjectWords(actionWords.slice(index + (secondaryVerb ? 3 : 1)));
  const leadingWords = index > 0 ? actionWords.slice(0, index) : previousGroup;
  const object = trailingObject.length > 0 ? trailingObject : extractResourceWords(leadingWords);
  return { verb, secondaryVerb, object, isCertain: !hasNounSense(verb), words };
}

function extractResourceWords(words: string[]): string[] {
  return extractObjectWords(words.filter((word) => !HTTP_METHOD_PATTERN.test(word)));
}

/** Returns the most likely verb in `words`. In `postSearch`, the first word is only the HTTP method. */
function findMainVerb(words: string[], method: string): { word: string; index: number } | undefined {
  const [firstWord, secondWord = ""] = words;
  const hasMethodPrefix =
    firstWord === method.toLowerCase() && getVerbKind(secondWord) !== undefined && !hasNounSense(secondWord);
  const candidates = words
    .map((word, index) => ({ word, index }))
    .filter(({ word, index }) => getVerbKind(word) && !(hasMethodPrefix && index === 0));
  const canBeLeadingVerb = (word: string): boolean =>
    !hasNounSense(word) || getVerbKind(word) === "read" || candidates.length === 1;
  return (
    candidates.find(({ word, index }) => index === 0 && canBeLeadingVerb(word)) ??
    candidates.find(({ word }) => !hasNounSense(word)) ??
    candidates.find(({ word }) => VERB_IN_OPERATION_ID_PATTERN.test(word))
  );
}

function removeFrameworkAffixes(operationId: string, method: string, path: string): string {
  const pathSuffix = `${path.replace(/\W/g, "_")}_${method.toLowerCase()}`;
  const strippedId = (operationId.endsWith(pathSuffix) ? operationId.slice(0, -pathSuffix.length) : operationId)
    .replace(/Using(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)(_\d+)?$/, "")
    .replace(/Controller(?=[_.])|\[\d+\]|_v?\d+$/g, "")
    .replace(new RegExp(`^${method}_(?=[A-Z])`), "");
  // An id derived from `method` and `path` adds no information.
  const extractLetters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, "");
  const lettersWithoutMethod = extractLetters(strippedId).replace(new RegExp(`^${method.toLowerCase()}`), "");
  const isDerivedFromPath =
    lettersWithoutMethod !== extractLetters(strippedId) &&
    /^(post|put|patch|get)$/i.test(method) &&
    lettersWithoutMethod !== "" &&
    extractLetters(path).endsWith(lettersWithoutMethod) &&
    !/^[a-z]+[A-Z][a-z]+$/.test(strippedId);
  return isDerivedFromPath ? "" : strippedId;
}
