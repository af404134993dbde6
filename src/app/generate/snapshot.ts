import type { OperationConfig } from "../../config/schema.js";
import { resolveOperation } from "../../curate/overrides/selection.js";
import { listSourceVariables } from "../../emit/variables.js";
import { ConfigError } from "../../errors/input-error.js";
import { getOwnProperty } from "../../json/values.js";
import type { BehaviorContext } from "../../snapshot/behavior.js";
import { buildSnapshot } from "../../snapshot/build.js";
import type { ServerSnapshot } from "../../snapshot/types.js";
import type { PlannedServer } from "./plan-server.js";
import type { LoadedSource } from "./sources.js";

export function snapshotServer(server: PlannedServer, sources: LoadedSource[]): ServerSnapshot {
  const { plan, config, keysByToolName } = server;
  const variables = listSourceVariables(plan);
  return buildSnapshot(plan, { ...createBehaviorContext(server, sources), config, keysByToolName, variables });
}

export function createBehaviorContext(
  { plan, config, lockState }: PlannedServer,
  sources: LoadedSource[],
): BehaviorContext {
  const configByOperation = new Map<string, OperationConfig>();
  for (const { catalog } of sources) {
    const { operations = {} } = getOwnProperty(config.sources, catalog.name) ?? {};
    for (const [name, operationConfig] of Object.entries(operations)) {
      try {
        configByOperation.set(`${catalog.name} ${resolveOperation(catalog, lockState, name, []).id}`, operationConfig);
      } catch (error) {
        // `planServer` has already reported entries whose operation no longer exists.
        if (!(error instanceof ConfigError)) throw error;
      }
    }
  }
  return {
    sources: Object.fromEntries(plan.sources.map((source) => [source.name, source])),
    getConventions: (source, operation) => ({
      ...getOwnProperty(config.sources, source),
      ...configByOperation.get(`${source} ${operation}`),
    }),
    getCatalog: (name) => sources.find(({ catalog }) => catalog.name === name)?.catalog,
  };
}
