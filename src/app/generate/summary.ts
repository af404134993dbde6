import { convertToPublicChange, type PublicChange } from "../../diff/change.js";
import { listSourceVariables } from "../../emit/variables.js";
import { formatDiagnostic } from "../../errors/diagnostics.js";
import { deduplicate } from "../../json/values.js";
import type { Access } from "../../model/access.js";
import type { Plan } from "../../model/plan.js";
import { getRequiredAccess } from "../../plan/access.js";
import { ToolRegistry } from "../../runtime/index.js";
import { getPlugin } from "../../sources/registry.js";
import { countJsonTokens } from "../../text/token-count.js";
import type { GenerationResult } from "./generate-project.js";

export interface GenerationSummary {
  folder: string;
  written: string[];
  removed: string[];
  operations: number;
  tools: number;
  access: Access;
  /** The number of tools that the access level permits. */
  permitted: number;
  /** The number of tools in tools/list, including the search and call tools. */
  listed: number;
  tokens: number;
  /** The number of additional tools at each higher access level. */
  locked: Partial<Record<Access, number>>;
  skipped: Plan["skipped"];
  warnings: string[];
  /** The tool changes since the last generation. */
  changes?: PublicChange[];
  /** Compatibility warnings, and notes on merge conflicts and backed-up files. */
  attention: string[];
  /** The environment variables that the server requires. */
  variables: string[];
  /** The sources' setup hints. */
  databases: string[];
  /** The environment variables that the next generation requires, with their descriptions. */
  specVariables: Record<string, string>;
}

export function createGenerationSummary(generation: GenerationResult): GenerationSummary {
  const { directory, sources, plan, update, warnings, secretVariables, changes, compatibilityWarnings } = generation;
  const registry = new ToolRegistry(plan, [], { access: plan.access });
  const listings = registry.getListings();
  const disabledToolCounts: GenerationSummary["locked"] = {};
  const fullAccessRegistry = new ToolRegistry(plan, [], { access: "all" });
  for (const { name, effect } of plan.tools) {
    if (fullAccessRegistry.isPermitted(name) && !registry.isPermitted(name))
      disabledToolCounts[getRequiredAccess(effect)] = (disabledToolCounts[getRequiredAccess(effect)] ?? 0) + 1;
  }
  const operationIds = sources.flatMap(({ catalog: { operations, diagnostics } }) =>
    deduplicate([...operations.map(({ id }) => id), ...diagnostics.flatMap(({ skipped }) => skipped ?? [])]),
  );
  return {
    folder: directory,
    written: [...update.writes.keys()],
    removed: update.removals,
    operations: operationIds.length,
    tools: plan.tools.length,
    access: plan.access,
    permitted: registry.permittedTools.length,
    listed: listings.length,
    tokens: countJsonTokens(listings),
    locked: disabledToolCounts,
    skipped: plan.skipped,
    warnings: warnings.map(formatDiagnostic),
    changes: changes?.map(convertToPublicChange),
    attention: [...compatibilityWarnings, ...update.notes],
    variables: listSourceVariables(plan).flatMap(({ name, isRequired }) => (isRequired ? name : [])),
    databases: plan.sources.flatMap((source) => getPlugin(source.connection).describeSetup(source, plan).hints ?? []),
    specVariables: Object.fromEntries(secretVariables),
  };
}
