import type { ToolChange } from "../../diff/change.js";
import type { OperationIdMap } from "../../diff/operation-matching.js";
import { getOwnProperty } from "../../json/values.js";
import type { Plan } from "../../model/plan.js";
import { flattenBindings } from "../../plan/steps.js";
import { findCustomCodeWarnings, type OperationChanges, readCustomCode } from "../../project/custom-code.js";
import { findUnknownRoleReferences } from "../../runtime/index.js";
import type { ServerSnapshot } from "../../snapshot/types.js";

interface NextVersion {
  plan: Plan;
  snapshot: ServerSnapshot;
  operationIdMap: OperationIdMap;
  changes: ToolChange[];
}

/** Reports the workflows, custom code and roles that are incompatible with `nextVersion`. */
export function findCompatibilityWarnings(directory: string, nextVersion: NextVersion): string[] {
  const { plan, changes } = nextVersion;
  return [
    ...findBrokenSteps(plan, changes),
    ...findCustomCodeWarnings(directory, plan, createOperationChanges(nextVersion)),
    ...findRoleErrors(directory, plan),
  ];
}

function createOperationChanges({ snapshot, operationIdMap, changes }: NextVersion): OperationChanges {
  const toolsByName = new Map(Object.values(snapshot.tools).map((record) => [record.tool.name, record]));
  const isPrimaryOperation = (toolName: string, source: string, operationId: string): boolean => {
    const { tool, results = {} } = toolsByName.get(toolName) ?? {};
    return tool?.source === source && Object.keys(results)[0] === operationId;
  };
  return {
    getRenamedId: (source, operationId) => getOwnProperty(operationIdMap, source)?.get(operationId),
    getBreakingChanges: (source, operationId) =>
      changes
        .filter(
          ({ tool: toolName, severity }) =>
            severity === "breaking" && isPrimaryOperation(toolName, source, operationId),
        )
        .map(({ summary }) => summary),
  };
}

/** Reports steps that read a field that an earlier step no longer returns. */
function findBrokenSteps({ tools }: Plan, changes: ToolChange[]): string[] {
  return changes.flatMap(({ tool: toolName, kind, causes }) => {
    const steps = kind === "resultFieldRemoved" ? (tools.find(({ name }) => name === toolName)?.steps ?? []) : [];
    const brokenExpressions = steps
      .flatMap(({ input }) => flattenBindings({ fields: input }))
      .flatMap((binding) =>
        typeof binding === "object" && "path" in binding && binding.path.some((key) => causes.includes(key))
          ? [`$steps.${[binding.step, ...binding.path].join(".")}`]
          : [],
      );
    return brokenExpressions.map(
      (expression) => `${toolName} uses ${expression}, which that step may no longer return.`,
    );
  });
}

/**
 * Reports role references that would fail HTTP server startup. Ignores names in src/custom, which may be custom tools.
 */
function findRoleErrors(directory: string, plan: Plan): string[] {
  const sourceNames = plan.sources.map(({ name }) => name);
  const unknownReferences = findUnknownRoleReferences(plan, sourceNames, plan.tools).filter(
    ({ name }) => name !== "custom",
  );
  const customFiles = unknownReferences.length > 0 ? readCustomCode(directory) : [];
  return unknownReferences
    .filter(({ name }) => !customFiles.some(({ code }) => code.split(/[^\w-]+/).includes(name)))
    .map(({ message }) => `${message} The HTTP server cannot start until this is fixed.`);
}
