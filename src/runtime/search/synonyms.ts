import { SYNONYM_GROUPS, VERBS_BY_ACTION_KIND } from "../../language/synonyms.js";
import { extractTerms } from "./terms.js";

export type ActionKind = keyof typeof VERBS_BY_ACTION_KIND;

const synonymsByTerm = new Map<string, string[]>();
for (const group of SYNONYM_GROUPS) {
  const terms = group.flatMap(extractTerms);
  for (const term of terms)
    synonymsByTerm.set(term, [...(synonymsByTerm.get(term) ?? []), ...terms.filter((synonym) => synonym !== term)]);
}
const actionVerbStems = Object.entries(VERBS_BY_ACTION_KIND).map(
  ([actionKind, verbs]) => [actionKind as ActionKind, extractTerms(verbs)] as const,
);

export function getSynonyms(term: string): string[] {
  return synonymsByTerm.get(term) ?? [];
}

/** Returns the action kinds that the verb stem `term` can denote, most likely first. */
export function getActionKinds(term: string): ActionKind[] {
  const matches = actionVerbStems.filter(([, verbs]) => verbs.includes(term));
  return matches.sort((a, b) => a[1].indexOf(term) - b[1].indexOf(term)).map(([actionKind]) => actionKind);
}
