import type { Plan, PlannedSource } from "../model/plan.js";
import { hasJsonPathCriteria } from "../plan/steps.js";
import { getPlugin } from "../sources/registry.js";

export const JSONPATH_MODULE = "runtime/steps/jsonpath";

export function listBackendModules(source: PlannedSource): [string, ...string[]] {
  return getPlugin(source.connection).listBackendModules(source);
}

/**
 * Returns the optional modules that `plan` can reach, relative to src. The conditions cover every tool and operation,
 * because the access level and the transport are selected at run time.
 */
export function listRequiredModules({ tools, sources, resources, documents, prompts, team = {} }: Plan): string[] {
  const steps = tools.flatMap((tool) => tool.steps);
  const conditions = {
    [JSONPATH_MODULE]: tools.some(hasJsonPathCriteria),
    "runtime/steps/criteria": steps.some((step) => step.criteria),
    "runtime/steps/lookup": steps.some((step) => step.match),
    "runtime/steps/poll": steps.some((step) => step.poll),
    "runtime/steps/update": steps.some((step) => step.merge),
    "runtime/prompts": prompts?.length,
    "runtime/resources": resources?.length || documents,
    "runtime/http-server/metrics": team.metrics,
    "runtime/http-server/redis": team.redis,
    "runtime/http-server/sse": team.sse,
    "runtime/http-server/tokens": team.oauth ?? team.gateway,
    "runtime/http-server/tracing": team.tracing,
  };
  const modules = Object.entries(conditions).flatMap(([modulePath, isRequired]) => (isRequired ? modulePath : []));
  return [...modules, ...sources.flatMap(listBackendModules)];
}
