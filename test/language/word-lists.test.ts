import { existsSync, readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  groupWords,
  matchAnyWord,
  matchLastSegment,
  matchLastWord,
  matchSubstring,
  matchSuffix,
  matchWholeText,
  parseWordMap,
} from "../../src/language/word-list.ts";

const sourceDirectory = new URL("../../src/language/", import.meta.url);

const isWordList = (value) => [RegExp, Set, Map, Array].some((type) => value instanceof type);

function matchesInput(list, input) {
  if (list instanceof RegExp) return input.search(list) >= 0;
  return [...list].flat().some((entry) => (entry instanceof RegExp ? matchesInput(entry, input) : entry === input));
}

/** Returns the entries of `list` that are repeated. For a pattern, each group of alternatives is checked. */
function findDuplicates(list) {
  if (!(list instanceof RegExp)) return [...list].filter((entry, index, entries) => entries.indexOf(entry) !== index);
  const duplicates = [];
  const openGroups = [[""]];
  for (const [token] of `${list.source})`.matchAll(/\\.|\[(?:\\.|[^\]])*\]|\(\?(?::|<?[=!]|<\w+>)|./g)) {
    if (token.startsWith("(")) openGroups.push([""]);
    else if (token === "|") openGroups.at(-1).push("");
    else {
      const closedGroup = token === ")" ? openGroups.pop() : undefined;
      if (closedGroup) duplicates.push(...findDuplicates(closedGroup));
      const alternatives = openGroups.at(-1);
      alternatives?.push(alternatives.pop() + (closedGroup ? `(${closedGroup.join("|")})` : token));
    }
  }
  return duplicates;
}

for (const file of readdirSync(sourceDirectory)) {
  const exports = await import(new URL(file, sourceDirectory).href);
  const lists = Object.entries(exports).filter(([, value]) => isWordList(value));
  // An examples file maps each export to its comma-separated matching and non-matching inputs.
  const examplesUrl = new URL(`examples/${file}`, import.meta.url);
  const examples = existsSync(examplesUrl) ? (await import(examplesUrl.href)).default : {};
  if (lists.length + Object.keys(examples).length === 0) continue;

  describe(file, () => {
    test("has examples for exactly its exported lists", () => {
      expect(Object.keys(examples).sort()).toEqual(lists.map(([name]) => name).sort());
    });

    test.each(lists)("%s matches its examples and has no duplicates", (name, list) => {
      const [matchingInputs, otherInputs] = examples[name].map((inputs) => inputs.split(", "));
      expect([...matchingInputs, ...otherInputs]).not.toContain("");
      expect(matchingInputs.filter((input) => !matchesInput(list, input))).toEqual([]);
      expect(otherInputs.filter((input) => matchesInput(list, input))).toEqual([]);
      expect(findDuplicates(list)).toEqual([]);
    });
  });
}

test("detects duplicates in arrays and nested groups", () => {
  expect(findDuplicates(["get", "list", "get"])).toEqual(["get"]);
  expect(findDuplicates(/^(get|(api|app|api) key|[|(]|get)$/)).toEqual(["api", "get"]);
});

test.each([
  [matchWholeText, "api key", "an api key"],
  [matchSuffix, "authtoken", "token id"],
  [matchSubstring, "tokenizer", "apikey"],
  [matchAnyWord, "the token expired", "tokenizer"],
  [matchLastWord, "auth tokens", "authtoken"],
  [matchLastSegment, "auth_token", "auth token"],
])("compiles a word list to a pattern with the right anchors (%#)", (compileList, matchingInput, otherInput) => {
  const pattern = compileList("tokens?\n  api~key");
  expect([pattern.test(matchingInput), pattern.test(otherInput)]).toEqual([true, false]);
});

test("embeds a group with a phrase in another list", () => {
  const pattern = matchWholeText(`${groupWords("api service~account")}~keys? token`);
  expect(["service account keys", "token", "api", "key"].filter((text) => pattern.test(text))).toEqual([
    "service account keys",
    "token",
  ]);
});

test("parses a word map", () => {
  expect(Object.fromEntries(parseWordMap("repo:repository\n  pr:pull~request"))).toEqual({
    repo: "repository",
    pr: "pull request",
  });
});
