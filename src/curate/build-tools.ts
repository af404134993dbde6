import { deduplicate, omitIfEmpty, omitUndefined } from "../json/values.js";
import { SERIAL_ID_FIELD_PATTERN } from "../language/input-names.js";
import { ADDITIVE_VERB_PATTERN, REPLACEMENT_SUMMARY_PATTERN } from "../language/write-words.js";
import type { Operation } from "../model/catalog.js";
import type { LockState } from "../model/lock-state.js";
import type { Description, Step, Tool } from "../model/tool.js";
import { createToolListing } from "../plan/listing.js";
import { countJsonTokens } from "../text/token-count.js";
import type { Action } from "./analysis/action.js";
import { hasUpdateVerb } from "./analysis/update-style.js";
import { buildInputSchema } from "./arguments/input-schema.js";
import { indexToolNamesByAction, isDeprecated, type NamedCandidate, type ToolCandidate } from "./candidate.js";
import { buildCrossSourceGuidance } from "./descriptions/cross-source-guidance.js";
import { buildDescription } from "./descriptions/description.js";
import { extractKeywords } from "./descriptions/keywords.js";
import { resolveSiblings } from "./lock/siblings.js";

type Suppliers = NonNullable<Tool["suppliers"]>;
type ListedFields = Omit<Tool, "rank" | "tokens" | "source" | "steps">;

/** A source with more operations gets shorter descriptions and schemas, regardless of the configured budget. */
const LARGE_SOURCE_OPERATION_COUNT = 30;

/** Adds descriptions and input schemas to `rankedCandidates`, and records each tool's sibling in `lockState`. */
export function buildTools(rankedCandidates: NamedCandidate[], lockState: LockState): Tool[] {
  const names = new Map(rankedCandidates.map(({ candidate, name }) => [candidate, name]));
  const getToolName = (candidate: ToolCandidate): string => names.get(candidate) as string;
  const nonWorkflowNames = new Map([...names].filter(([{ isWorkflow }]) => !isWorkflow));
  const toolNames = indexToolNamesByAction([...nonWorkflowNames].reverse());
  const actionsBySource = new Map(
    deduplicate(rankedCandidates.map(({ candidate }) => candidate.source)).map((source) => [
      source.catalog.name,
      new Map(source.actions.map((action) => [action.operation.id, action])),
    ]),
  );
  const siblings = resolveSiblings(rankedCandidates, lockState);
  const crossSourceGuidance = buildCrossSourceGuidance([...nonWorkflowNames.keys()], getToolName);
  const suppliers = new Map(
    [...names].map(([candidate, name]) => [candidate, findSuppliers(candidate, name, toolNames)]),
  );
  const suppliedArguments = new Map<string, string>();
  for (const [argument, { tool }] of suppliers.values().flatMap((record) => Object.entries(record)))
    suppliedArguments.getOrInsert(tool, argument);

  return rankedCandidates.map((entry) => {
    const { candidate, name, rank } = entry;
    const source = candidate.source.catalog.name;
    const isLargeSource = candidate.source.actions.length > LARGE_SOURCE_OPERATION_COUNT;
    const getAction = (operation: string, sourceName = source): Action =>
      actionsBySource.get(sourceName)?.get(operation) as Action;
    const getToolNameByOperation = (operation: string): string | undefined => toolNames.get(getAction(operation));
    const description = buildDescription(entry, {
      getToolName,
      getToolNameByAction: (action) => toolNames.get(action),
      getToolNameByOperation,
      siblings: siblings.get(candidate) ?? [],
      crossSourceGuidance: crossSourceGuidance.get(candidate) ?? [],
      suppliedArgument: suppliedArguments.get(name),
      isLargeSource,
    });
    const listedFields = buildListedFields(entry, description, suppliers.get(candidate), isLargeSource);
    return omitUndefined({
      ...listedFields,
      rank,
      tokens: countMaxTokens(listedFields),
      source,
      steps: candidate.steps.map((step) =>
        omitUndefined({ ...step, continueWith: step.continueWith && getToolNameByOperation(step.continueWith) }),
      ),
      operationLabels: listOperationLabels(candidate, (step) => getAction(step.operation, step.source).operation),
      output: candidate.output,
    });
  });
}

function buildListedFields(
  { candidate, name, toolset, config }: NamedCandidate,
  description: Description,
  suppliers: Tool["suppliers"],
  isLargeSource: boolean,
): ListedFields {
  const { effect, actions, isWorkflow } = candidate;
  const canBeAdditive = effect !== "read" && effect !== "destructive" && !isWorkflow;
  const isIdempotent = (action: Action): boolean =>
    action.effect === "read" || /^(replace|remove)$/.test(action.operation.form);
  return omitUndefined({
    name,
    toolset,
    effect,
    idempotent: (effect !== "read" && actions.every(isIdempotent)) || undefined,
    isAdditive: (canBeAdditive && actions.every(isAdditive)) || undefined,
    description,
    ...buildInputSchema(candidate, name, isLargeSource, suppliers),
    suppliers: omitIfEmpty(suppliers),
    keywords: extractKeywords(candidate, `${name} ${description.does}`) || undefined,
    aliases: config.aliases,
    isGuarded: actions.some(({ operation }) => operation.hints?.isGuarded) || undefined,
    confirm: config.confirm,
    isWorkflow,
    deprecated: (candidate.name === undefined && !config.pin && isDeprecated(candidate)) || undefined,
  });
}

function isAdditive(action: Action): boolean {
  const { operation, verb, label } = action;
  if (operation.form !== "submit" || hasUpdateVerb(action) || REPLACEMENT_SUMMARY_PATTERN.test(operation.summary ?? ""))
    return false;
  if (operation.output.outcome === "created") return true;
  return [verb, label.verb ?? ""].some((word) => ADDITIVE_VERB_PATTERN.test(word));
}

/** Returns undefined if the operation IDs are sufficient as labels. */
function listOperationLabels(
  { actions, steps, args }: ToolCandidate,
  getOperation: (step: Step) => Operation,
): string[] | undefined {
  const { hints } = actions[0].operation;
  if (!hints && !steps.some(({ source }) => source)) return undefined;
  // The primary operation is listed before lookups and included operations.
  return deduplicate([
    ...(hints?.displayLabels ?? []),
    ...steps.flatMap((step) => getOperation(step).hints?.displayLabels ?? step.operation),
    ...args.flatMap((argument) => argument.hints?.displayLabels ?? []),
  ]);
}

function findSuppliers(candidate: ToolCandidate, name: string, toolNames: Map<Action, string>): Suppliers {
  const entries = candidate.args.flatMap(({ name: argument, link, isDescriptionOverridden }) => {
    if (!link || isDescriptionOverridden) return [];
    const { field = "", isOpaque, lists: listActions } = link;
    // Only opaque IDs and numbers need a lookup. The caller can supply names directly.
    if (!isOpaque && !SERIAL_ID_FIELD_PATTERN.test(field)) return [];
    const listAction = listActions.find((action) => (toolNames.get(action) ?? name) !== name);
    if (!listAction) return [];
    const shouldNameField = Object.hasOwn(listAction.output.fields, field) && !argument.endsWith(field);
    const tool = toolNames.get(listAction) as string;
    return [[argument, shouldNameField ? { tool, field } : { tool }] as const];
  });
  return Object.fromEntries(entries);
}

/** Returns the worst-case token count, with every supplier and the longest `avoid` sentence. */
function countMaxTokens(listedFields: ListedFields): number {
  const { description } = listedFields;
  const warnings = description.avoid.toSorted((a, b) => b.text.length - a.text.length);
  const listing = createToolListing({ ...listedFields, description: { ...description, avoid: warnings } }, () => true);
  return countJsonTokens(listing) + 2;
}
