import { splitCompoundWord } from "../../language/compound-words.js";
import { isPlural, singularizeWord, splitNormalizedWords } from "../../language/nouns.js";
import { parseOperationId } from "../../language/operation-id.js";
import { parseSentence } from "../../language/phrase.js";
import {
  BOILERPLATE_SEGMENT_PATTERN,
  CONTROLLER_SUFFIX_PATTERN,
  CURRENT_USER_PATTERN,
} from "../../language/resource-words.js";
import { extractSentences } from "../../language/sentences.js";
import type { Catalog, Operation } from "../../model/catalog.js";
import { getMethodAndPath } from "../../plan/operations.js";
import { extractCommands } from "./command.js";
import type { ParsedRoute, ResourceSegment } from "./route.js";

const MIN_ROUTES_FOR_COMMON_PREFIX = 3;
/** In a non-final segment, a dotted name is a vendor namespace, not a method call. */
const DOTTED_NAME_PATTERN = /^[\w-]+(\.[\w-]+)+$/;
const LONG_NAMESPACE_PATTERN = /^([a-z]+\.){4,}(?=[A-Z])/;

export function parseRoutes({ operations, title }: Catalog): ParsedRoute[] {
  const routes = operations.map((operation) => parseRoute(operation, title));
  removeCommonPrefix(routes);
  markCurrentUserSegments(routes);
  extractCommands(routes);
  return routes;
}

function parseRoute(operation: Operation, title: string): ParsedRoute {
  const { method, path } = getMethodAndPath(operation);
  const label = parseOperationId(operation.label, method, path);
  const sentences = [operation.summary, operation.description].flatMap((text) => extractSentences(text).slice(0, 1));
  // A summary may be only a heading or a copy of the operationId.
  const phrases = sentences.map((sentence) =>
    /^\w+[A-Z]\w+\.$/.test(sentence)
      ? parseOperationId(sentence, method, path)
      : parseSentence(lowercaseBrandNames(sentence, `${title} ${path}`)),
  );
  const summary = phrases.find((phrase) => phrase.verb) ?? phrases[0] ?? parseSentence(undefined);
  return { operation, segments: parseSegments(operation, [summary.words, label.words]), summary, label };
}

function parseSegments({ route }: Operation, phrases: string[][]): ResourceSegment[] {
  const segments: ResourceSegment[] = [];
  for (const routeSegment of route) {
    const isLastSegment = routeSegment === route.at(-1);
    const previousSegment = segments.at(-1);
    if ("input" in routeSegment) {
      if (previousSegment) previousSegment.ids.push(routeSegment.input);
      else segments.push({ words: [], ids: [routeSegment.input] });
    } else if (isLastSegment || !DOTTED_NAME_PATTERN.test(routeSegment.text)) {
      segments.push(...splitLiteralSegment(routeSegment.text, isLastSegment, phrases));
    } else if (previousSegment?.ids.length === 0 && isPlural(previousSegment.words.at(-1))) {
      // The segment before a vendor namespace, such as `providers`, is not a resource.
      segments.pop();
    }
  }
  return segments;
}

function splitLiteralSegment(text: string, isLastSegment: boolean, phrases: string[][]): ResourceSegment[] {
  const tokens = text
    .replace(/\(\)$/, "")
    .replace(LONG_NAMESPACE_PATTERN, "")
    .split(/(?=[.:])/);
  return tokens.flatMap((token, index) => {
    const isBoilerplate =
      BOILERPLATE_SEGMENT_PATTERN.test(token.replace(/^[.:]/, "")) && !(isLastSegment && token === "index");
    const words = isBoilerplate ? [] : splitNormalizedWords(token.replace(CONTROLLER_SUFFIX_PATTERN, ""));
    if (words.length === 0) return [];
    const isCall = token.startsWith(":") || (index > 0 && index === tokens.length - 1);
    return { words: words.flatMap((word) => splitCompoundWord(word, phrases)), ids: [], isCall };
  });
}

/** Lowercases camel-case names that occur in `context` (the API title and path), so they are not split into words. */
function lowercaseBrandNames(sentence: string, context: string): string {
  return sentence.replace(/\b[A-Z][a-z]+[A-Z]\w*/g, (word) =>
    context.includes(`${word} `) || (/[A-Z]{2}$/.test(word) && context.includes(word.toLowerCase()))
      ? word.toLowerCase()
      : word,
  );
}

/** A prefix shared by all routes does not distinguish operations. */
function removeCommonPrefix(routes: ParsedRoute[]): void {
  while (routes.length >= MIN_ROUTES_FOR_COMMON_PREFIX) {
    const prefix = routes[0]?.segments[0]?.words ?? [];
    const hasPrefix = ({ segments }: ParsedRoute): boolean =>
      segments.length > 1 && segments[0]?.ids.length === 0 && segments[0].words.join() === prefix.join();
    const hasNestedResources = routes.some(({ segments }) => segments.length > 2 || segments[1]?.ids.length);
    if (isPlural(prefix.at(-1)) || !hasNestedResources || !routes.every(hasPrefix)) return;
    for (const route of routes) route.segments.shift();
  }
}

function markCurrentUserSegments(routes: ParsedRoute[]): void {
  const hasUsers = routes.some(({ segments: [root] }) => root?.words.join() === "users" && root.ids.length > 0);
  for (const { segments } of routes) {
    const selfIndex = segments.findIndex(({ words, ids }, index) => {
      const text = words.join(" ");
      const isCurrentAfterUsers = text === "current" && /^users?$/.test(segments[index - 1]?.words.join() ?? "");
      const isSingularUser = hasUsers && index === 0 && text === "user";
      return ids.length === 0 && (CURRENT_USER_PATTERN.test(text) || isCurrentAfterUsers || isSingularUser);
    });
    if (selfIndex === 1 && segments[0]?.ids.length === 0)
      segments.splice(0, 2, { words: segments[0].words.map(singularizeWord), ids: [], isSelf: true });
    else if (selfIndex !== -1) segments[selfIndex] = { words: ["user"], ids: [], isSelf: true };
  }
}
