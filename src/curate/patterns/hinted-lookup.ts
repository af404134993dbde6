import { splitWords } from "../../language/words.js";
import type { Link } from "../analysis/links.js";
import { type Argument, findUnusedName } from "../arguments/argument.js";
import type { ToolCandidate } from "../candidate.js";
import { addLookup, type Lookup } from "./lookup.js";
import type { Pattern, PatternContext } from "./pattern.js";

const MAX_LOOKUPS = 4;

/** Lets an ID argument be replaced by a name if the source's hints declare a lookup for the referenced resource. */
export const hintedLookupPattern: Pattern = {
  kind: "addition",
  order: 40,
  requiresHints: true,
  transformCandidates: addHintedLookups,
};

function addHintedLookups(candidates: ToolCandidate[], { getSingleCandidate }: PatternContext): ToolCandidate[] {
  return candidates.map((candidate) => {
    if (candidate.effect !== "read" && candidate.effect !== "write") return candidate;
    // In an update, null clears a field. The ID-or-name binding would drop that null.
    const canLookUp = ({ link, role, hints }: Argument): boolean =>
      link?.lists[0]?.operation.hints?.lookup !== undefined &&
      getSingleCandidate(link.lists[0]) !== undefined &&
      !hints?.isMinor &&
      (role !== "field" || candidate.actions[0].operation.form === "submit");
    const idArguments = candidate.args.filter(canLookUp).sort((a, b) => Number(b.required) - Number(a.required));
    let result = candidate;
    for (const idArgument of idArguments.slice(0, MAX_LOOKUPS))
      result = addLookup(result, idArgument, createLookup(result, idArgument));
    return result;
  });
}

function createLookup(candidate: ToolCandidate, idArgument: Argument): Lookup {
  const { lists, field = "", resource } = idArgument.link as Link;
  const { id: operation = "", hints } = lists[0]?.operation ?? {};
  const { input = "", field: nameField = "", label = "" } = hints?.lookup ?? {};
  const words = splitWords(idArgument.name);
  const stemWords = /^(uu)?id$/.test(words.at(-1) ?? "") ? words.slice(0, -1) : words;
  const resourceWords = stemWords.length > 0 ? stemWords : resource.noun;
  const lastLabelWord = label.split(" ").at(-1) as string;
  const preferredName = [...resourceWords, resourceWords.includes(lastLabelWord) ? "name" : lastLabelWord].join("_");
  const fallbackName = idArgument.role === "identifier" ? `current_${preferredName}` : `${preferredName}_lookup`;
  const name = findUnusedName(candidate, preferredName, fallbackName);
  const step = { operation, input: { [input]: name }, id: `find_${idArgument.name}` };
  const note = [idArgument.note, `Needed unless ${name} is given.`].filter(Boolean).join(" ");
  return { argument: name, label, step, nameField, idField: field, idNote: idArgument.required ? note : undefined };
}
