import type { DescriptionConfig, ToolConfig } from "../config/schema.js";
import { getOwnProperty } from "../json/values.js";
import type { Effect } from "../model/access.js";
import type { LockedMember } from "../model/lock-state.js";
import type { Binding } from "../model/tool.js";
import { getMethodAndPath } from "../plan/operations.js";
import { type Action, getIdentifierKeys } from "./analysis/action.js";
import type { Analysis } from "./analysis/index.js";
import { filterArgumentsByRole, type InputMapping } from "./arguments/argument.js";
import { mapActionInputs } from "./arguments/input-mapping.js";

/** A tool before it is named, described and ranked. A step's `continueWith` is still an operation ID. */
export interface ToolCandidate extends InputMapping {
  source: Analysis;
  /** The operations that the tool exposes. The description is derived from the first. */
  actions: [Action, ...Action[]];
  /** Operations that the tool can call in addition, such as `include` targets. */
  includedActions: Action[];
  verb: string;
  object: string[];
  effect: Effect;
  wrapperNames: string[];
  /** Set by a pattern, a group or a workflow. */
  descriptionOverrides?: DescriptionConfig;
  /** Sentences that patterns append to the description. */
  descriptionNotes: string[];
  /** Data-loss warnings, which are appended even to a configured description. */
  caveats?: string[];
  output?: Binding;
  isWorkflow?: boolean;
  /** For a workflow step: the keys of the inputs that the server fills in. */
  filledInputKeys?: string[];
  /** The operations and their dispatch conditions, as stored in the lockfile. */
  members?: LockedMember[];
  /** The configured name of a group or workflow. */
  name?: string;
}

export interface NamedCandidate {
  candidate: ToolCandidate;
  /** The generated name, which is the tool's key in mcpgen.lock and mcpgen.yaml. */
  key: string;
  name: string;
  toolset: string;
  rank: number;
  config: ToolConfig;
}

export function createSingleCandidate(action: Action, source: Analysis): ToolCandidate {
  const mapping = mapActionInputs(action, source.catalog.definitions);
  const identifiers = filterArgumentsByRole(mapping, "identifier");
  const identifierKeys = getIdentifierKeys(action);
  const operationHints = action.operation.hints;
  for (const argument of mapping.args) {
    if (operationHints) {
      const { inputPath = "", role, schema } = argument;
      const key = role === "field" ? inputPath.slice(inputPath.indexOf(".") + 1) : inputPath;
      const hints = getOwnProperty(operationHints.inputs, key);
      if (hints) Object.assign(argument, { hints, link: source.links.resolveHint(hints, schema) });
      if (hints?.isVerbatim) Object.assign(argument, { note: schema.description, isDescriptionOverridden: true });
      continue;
    }
    const key = identifierKeys[identifiers.indexOf(argument)];
    argument.link =
      key === undefined
        ? source.links.resolveName(action, argument.name, argument.schema)
        : source.links.resolveIdentifier(action, key, argument.schema);
  }
  const { verb, object, effect } = action;
  return { ...mapping, source, actions: [action], includedActions: [], verb, object, effect, descriptionNotes: [] };
}

/** If several tools expose the same operation, the last entry of `names` takes precedence. */
export function indexToolNamesByAction(names: Iterable<readonly [ToolCandidate, string]>): Map<Action, string> {
  return new Map([...names].flatMap(([{ actions }, name]) => actions.map((action) => [action, name] as const)));
}

export function hasSingleStep(candidate: ToolCandidate): boolean {
  return candidate.steps.length === 1;
}

export interface Merge {
  members: ToolCandidate[];
  mergedCandidate: ToolCandidate;
}

/** Replaces the first member of each merge with its `mergedCandidate` and removes the other members. */
export function applyMerges(candidates: ToolCandidate[], merges: Merge[]): ToolCandidate[] {
  const replacements = new Map(
    merges.flatMap(({ members, mergedCandidate }) =>
      members.map((member, index) => [member, index === 0 ? [mergedCandidate] : []] as const),
    ),
  );
  return candidates.flatMap((candidate) => replacements.get(candidate) ?? [candidate]);
}

/** Returns the name of the argument that accepts a record name instead of an ID. */
export function getLookupArgument({ steps }: ToolCandidate): string | undefined {
  return steps.find(({ match }) => match)?.match?.argument;
}

export function isDeprecated({ actions }: ToolCandidate): boolean {
  return actions.every(({ operation }) => operation.deprecated);
}

export function filterStepsBySource(candidate: ToolCandidate, { catalog }: Analysis): ToolCandidate {
  const steps = candidate.steps.filter(({ source = candidate.source.catalog.name }) => source === catalog.name);
  return steps.length === candidate.steps.length ? candidate : { ...candidate, steps };
}

/** True for duplicate routes and OPTIONS operations, which rank low and are never suggested as siblings. */
export function isAuxiliary({ actions }: ToolCandidate): boolean {
  return actions.every(({ operation, isDuplicate }) => isDuplicate || getMethodAndPath(operation).method === "OPTIONS");
}
