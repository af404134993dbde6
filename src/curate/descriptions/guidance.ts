import { MULTI_VALUE_TEXT_PATTERN } from "../../language/documentation-text.js";
import { NON_IDENTIFYING_INPUT_PATTERN } from "../../language/input-names.js";
import { formatEnumeration } from "../../language/nouns.js";
import type { Definitions } from "../../model/schema.js";
import type { Description } from "../../model/tool.js";
import { getPrimaryVariant } from "../../schema/variants.js";
import { findOwnerResource } from "../analysis/action.js";
import { type Argument, filterArgumentsByRole, findQueryArgument } from "../arguments/argument.js";
import { isDeprecated, type ToolCandidate } from "../candidate.js";
import { describeContrast } from "./contrast.js";
import { getVerbFamily, isSuccessor } from "./siblings.js";

const MAX_LISTED_FILTERS = 3;

/** Builds the "Do not use" sentences: one per sibling, then a limitation that is independent of the caller's access. */
export function buildGuidance(
  candidate: ToolCandidate,
  siblings: ToolCandidate[],
  getToolName: (candidate: ToolCandidate) => string,
): Description["avoid"] {
  const isToolDeprecated = isDeprecated(candidate);
  const siblingGuidance = siblings.flatMap((sibling) => {
    const condition = isToolDeprecated
      ? isSuccessor(sibling, candidate) && "for new work, as it is deprecated"
      : describeContrast(candidate, sibling, getToolName);
    return condition ? createGuidance(condition, getToolName(sibling)) : [];
  });
  const limitation = isToolDeprecated ? "for new work: it is deprecated" : describeLimitation(candidate);
  return [...siblingGuidance, createGuidance(limitation)];
}

export function createGuidance(condition: string, instead?: string): Description["avoid"][number] {
  return instead ? { text: `Do not use ${condition}: use ${instead}.`, instead } : { text: `Do not use ${condition}.` };
}

function describeLimitation(candidate: ToolCandidate): string {
  const [action] = candidate.actions;
  const family = getVerbFamily(candidate);
  const noun = action.resource.noun.join(" ");
  const scopeResource = action.isItem ? action.resource : findOwnerResource(action);
  const { definitions } = candidate.source.catalog;
  const identifiers = filterArgumentsByRole(candidate, "identifier").filter(({ required }) => required);
  const opaqueIdentifier = identifiers.findLast(({ link }) => link?.isOpaque);
  const filters = filterArgumentsByRole(candidate, "option", "field");
  if (candidate.effect === "destructive") return "on a guess: what it removes or overwrites may not come back";
  if (candidate.effect === "credential") return "unless the secret itself is needed: it enters the conversation";
  if (family === "list" && filters.length === 0) return "to search: it has no filters";
  if (family === "create" && action.operation.form === "submit")
    return `again after a timeout without checking: it may add a second ${noun}`;
  if (opaqueIdentifier) return `with a name: it takes the ${opaqueIdentifier.link?.resource.noun.at(-1)}'s id`;
  if (scopeResource?.segment.isSelf || action.resource.segment.isSelf)
    return "for other users: it acts as the current one";
  const keyArgument = identifiers.findLast(({ name }) => !NON_IDENTIFYING_INPUT_PATTERN.test(name));
  if (keyArgument) return `for several at once: it takes one ${keyArgument.name}`;
  if (family === "list" && !findQueryArgument(candidate, definitions) && filters.length <= MAX_LISTED_FILTERS)
    return `to filter by anything but ${formatEnumeration(filters.map(({ name }) => name).sort(), "or")}`;
  if (action.paging?.position) return "for a complete count from one call: results come in pages";
  const scalarArgument = candidate.args
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .find((argument) => argument.required && isSingleValued(argument, definitions));
  if (scalarArgument) return `for several at once: it takes one ${scalarArgument.name}`;
  if (candidate.effect !== "read") return "just to look: it changes things at once";
  return filters.length === 0 ? "to pick or filter: it takes no input" : "to change anything: it only reads";
}

function isSingleValued({ name, schema }: Argument, definitions: Definitions): boolean {
  const isScalar = /^(string|number|integer)$/.test(getPrimaryVariant(schema, definitions).type ?? "");
  return isScalar && !MULTI_VALUE_TEXT_PATTERN.test(`${name}\n${schema.description ?? ""}`);
}
