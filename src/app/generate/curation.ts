import type { CurationConfig } from "../../config/schema.js";
import { type CurationResult, curateTools } from "../../curate/index.js";
import { formatDiagnostic } from "../../errors/diagnostics.js";
import { ConfigError } from "../../errors/input-error.js";
import { getOwnProperty, mapValues } from "../../json/values.js";
import type { Diagnostic } from "../../model/diagnostic.js";
import type { LockState } from "../../model/lock-state.js";
import type { ImportedWorkflows } from "../../sources/plugin.js";
import type { LoadedSource } from "./sources.js";

/** Curates `sources` with both imported and configured workflows. `warnings` has the diagnostics that skip nothing. */
export function curateSources(
  sources: LoadedSource[],
  config: CurationConfig,
  lockState: LockState,
): CurationResult & { warnings: Diagnostic[] } {
  const catalogs = sources.map(({ catalog }) => catalog);
  const conversions = sources.map((source) => convertWorkflows(source, config, lockState));
  const diagnostics = conversions.flatMap((conversion) => conversion.diagnostics);
  const importedWorkflows = new Map<string, ImportedWorkflows["workflows"][number]>();
  const skipWorkflow = (name: string, location: Diagnostic["location"], cause: string): void => {
    diagnostics.push({ location, cause, skipped: `workflow ${name}` });
  };
  for (const entry of conversions.flatMap(({ workflows }) => workflows)) {
    const isDuplicate = importedWorkflows.has(entry.name) || getOwnProperty(config.workflows, entry.name);
    if (isDuplicate)
      skipWorkflow(
        entry.name,
        entry.location,
        "mcpgen.yaml or another source already defines a workflow with this name.",
      );
    else importedWorkflows.set(entry.name, entry);
  }

  for (;;) {
    const workflows = Object.fromEntries([...importedWorkflows].map(([name, { workflow }]) => [name, workflow]));
    try {
      const { plan, ...curation } = curateTools(
        catalogs,
        { ...config, workflows: { ...config.workflows, ...workflows } },
        lockState,
      );
      const skippedWorkflows = diagnostics.flatMap((diagnostic) =>
        diagnostic.skipped ? { operation: diagnostic.skipped, reason: formatDiagnostic(diagnostic) } : [],
      );
      const allDiagnostics = [...catalogs.flatMap((catalog) => catalog.diagnostics), ...diagnostics];
      return {
        ...curation,
        plan: { ...plan, skipped: [...plan.skipped, ...skippedWorkflows] },
        warnings: allDiagnostics.filter((diagnostic) => !diagnostic.skipped),
      };
    } catch (error) {
      // An error in an imported workflow skips that workflow instead of failing the generation.
      const invalidWorkflow =
        error instanceof ConfigError && error.path[0] === "workflows" && importedWorkflows.get(`${error.path[1]}`);
      if (!invalidWorkflow) throw error;
      importedWorkflows.delete(invalidWorkflow.name);
      skipWorkflow(invalidWorkflow.name, invalidWorkflow.location, error.message);
    }
  }
}

function convertWorkflows(
  { catalog, importWorkflows }: LoadedSource,
  config: CurationConfig,
  lockState: LockState,
): ImportedWorkflows {
  if (!importWorkflows) return { workflows: [], diagnostics: [] };
  // Imported workflows refer to the full response, but steps receive the payload inside the envelope.
  const sourceConfigs = mapValues(config.sources, ({ envelope, operations }) => ({ envelope, operations }));
  const [plannedSource] = curateTools([catalog], { sources: sourceConfigs }, lockState).plan.sources;
  return importWorkflows((id) => getOwnProperty(plannedSource?.operations, id)?.envelope?.data ?? []);
}
