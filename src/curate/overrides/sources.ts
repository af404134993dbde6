import type { CurationConfig, OperationConfig, SourceConfig } from "../../config/schema.js";
import { getOwnProperty } from "../../json/values.js";
import type { Catalog, Operation } from "../../model/catalog.js";
import type { LockState } from "../../model/lock-state.js";
import type { Action } from "../analysis/action.js";
import { type Analysis, analyzeCatalog } from "../analysis/index.js";
import { assignToolsets } from "../budget/toolsets.js";
import { resolveOperation } from "./selection.js";

/** An analyzed source with its mcpgen.yaml overrides. */
export interface ConfiguredSource {
  analysis: Analysis;
  config: SourceConfig;
  getOperationConfig(action: Action): OperationConfig;
  toolsets: Map<Action, string>;
}

export function analyzeConfiguredSource(
  unsortedCatalog: Catalog,
  curationConfig: CurationConfig,
  lockState: LockState,
): ConfiguredSource {
  // Sort the operations so that their order in the spec does not affect the output.
  const operations = unsortedCatalog.operations.toSorted((a, b) => (getSortKey(a) < getSortKey(b) ? -1 : 1));
  const catalog = { ...unsortedCatalog, operations };
  const config = getOwnProperty(curationConfig.sources, catalog.name) ?? {};
  const operationConfigs = new Map<Operation, OperationConfig>();
  for (const [name, overrides] of Object.entries(config.operations ?? {})) {
    const path = ["sources", catalog.name, "operations", name];
    const operation = resolveOperation(catalog, lockState, name, path);
    const { job } = overrides;
    const status = job && resolveOperation(catalog, lockState, job.status, [...path, "job", "status"]).id;
    operationConfigs.set(operation, job && status ? { ...overrides, job: { ...job, status } } : overrides);
  }
  const { envelope, paging, update, validation } = config;
  const conventions = { envelope, paging, update, validation };
  const analysis = analyzeCatalog(catalog, (operation) => ({ ...conventions, ...operationConfigs.get(operation) }));
  const getOperationConfig = ({ operation }: Action): OperationConfig => operationConfigs.get(operation) ?? {};
  return { analysis, config, getOperationConfig, toolsets: assignToolsets(analysis) };
}

function getSortKey({ id }: Operation): string {
  return id.replace(/^(\S+) (.*)/, "$2 $1");
}
