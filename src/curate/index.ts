import type { CurationConfig } from "../config/schema.js";
import { formatDiagnostic } from "../errors/diagnostics.js";
import { getOwnProperty, omitIfEmpty, omitUndefined } from "../json/values.js";
import { DOCUMENTATION_BOILERPLATE_PATTERN } from "../language/documentation-text.js";
import { extractSentences, joinSentencesToLimit, stripMarkup } from "../language/sentences.js";
import type { Catalog } from "../model/catalog.js";
import type { LockConflict, LockState } from "../model/lock-state.js";
import type { Plan, PlannedSource } from "../model/plan.js";
import { EMPTY_LOCK_STATE } from "../plan/lock-state.js";
import { describeToolset } from "./budget/toolsets.js";
import { buildTools } from "./build-tools.js";
import { filterStepsBySource, type NamedCandidate } from "./candidate.js";
import { applyOverrides } from "./overrides/apply-overrides.js";
import { createVisibilityResolver } from "./overrides/hidden-fields.js";
import { sanitizeConfigText } from "./overrides/sanitize-text.js";
import { analyzeConfiguredSource, type ConfiguredSource } from "./overrides/sources.js";
import { getSourceAccess, validateTeamConfig } from "./overrides/team.js";
import { planPrompts } from "./plan-prompts.js";
import { planResources } from "./plan-resources.js";
import { planSource } from "./plan-source.js";

const DEFAULT_BUDGET = { tools: 40, tokens: 8000 };

export interface CurationResult {
  plan: Plan;
  /** The lock state to pass to the next curation. */
  lockState: LockState;
  lockConflicts: LockConflict[];
  /** Maps each tool's final name to its generated name. They differ if mcpgen.yaml renames the tool. */
  keysByToolName: Map<string, string>;
}

/** Builds the server plan. Deterministic: the same arguments always produce the same plan. */
export function curateTools(
  catalogs: Catalog[],
  rawConfig: CurationConfig,
  previousLockState: LockState = EMPTY_LOCK_STATE,
): CurationResult {
  const config = sanitizeConfigText(rawConfig);
  const sourceNames = catalogs.map((catalog) => catalog.name);
  const name = config.name ?? sourceNames.slice(0, 2).join("-");
  const sources = catalogs.map((catalog) => analyzeConfiguredSource(catalog, config, previousLockState));
  const overrides = applyOverrides(sources, config, previousLockState, name);
  const { tools: rankedCandidates, lockState, lockConflicts, skippedOperations } = overrides;
  const tools = buildTools(rankedCandidates, lockState);

  const toolsets = [...Map.groupBy(rankedCandidates, ({ toolset }) => toolset)].map(([toolset, members]) => {
    const { description, instructions } = getOwnProperty(config.toolsets, toolset) ?? {};
    const summary = description ?? describeToolset(members.map(({ candidate }) => candidate));
    return [toolset, omitUndefined({ description: summary, instructions })];
  });
  const plannedSources = sources.map((source) => planConfiguredSource(source, rankedCandidates));
  const plan = omitUndefined({
    name,
    title: catalogs.map(({ title }) => stripMarkup(title).slice(0, 80) || name).join(", "),
    version: config.version ?? "0.1.0",
    description: config.instructions ?? describeSources(catalogs),
    access: config.access ?? "read",
    sourceAccess: getSourceAccess(config),
    budget: { tools: config.maxTools ?? DEFAULT_BUDGET.tools, tokens: config.maxTokens ?? DEFAULT_BUDGET.tokens },
    toolsets: Object.fromEntries(toolsets),
    glossary: omitIfEmpty(config.glossary),
    resources: omitIfEmpty(planResources(rankedCandidates, tools, config)),
    documents: config.documents,
    prompts: omitIfEmpty(planPrompts(tools, config)),
    team: validateTeamConfig(config.team),
    sources: plannedSources,
    tools,
    skipped: [...catalogs.flatMap(listSkippedOperations), ...skippedOperations],
  });
  const keysByToolName = new Map(rankedCandidates.map((tool) => [tool.name, tool.key]));
  return { plan, lockState, lockConflicts, keysByToolName };
}

function planConfiguredSource(source: ConfiguredSource, tools: NamedCandidate[]): PlannedSource {
  const { analysis, config } = source;
  const candidates = tools
    .map(({ candidate }) => filterStepsBySource(candidate, analysis))
    .filter(({ steps }) => steps.length > 0);
  return planSource(analysis, candidates, config, createVisibilityResolver(source, tools));
}

function listSkippedOperations({ diagnostics }: Catalog): Plan["skipped"] {
  return diagnostics.flatMap((diagnostic) =>
    diagnostic.skipped ? [{ operation: diagnostic.skipped, reason: formatDiagnostic(diagnostic) }] : [],
  );
}

/** Multiple sources are described separately, because a caller's roles may grant access to only some of them. */
function describeSources(catalogs: Catalog[]): Plan["description"] {
  if (catalogs.length === 1) return describeSource(catalogs[0] as Catalog);
  return Object.fromEntries(catalogs.map((catalog) => [catalog.name, describeSource(catalog)]));
}

function describeSource({ title, description }: Catalog): string {
  const sentences = extractSentences(description).slice(0, 2);
  const apiSentences = sentences.filter((sentence) => !DOCUMENTATION_BOILERPLATE_PATTERN.test(sentence));
  const summary = joinSentencesToLimit(apiSentences, 240);
  return `Tools for ${stripMarkup(title).slice(0, 80).replace(/\.$/, "")}. ${summary}`.trim();
}
