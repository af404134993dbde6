import type { Step, Tool } from "../model/tool.js";
import { isMainStep, listStepDependencies } from "../plan/steps.js";
import type { OperationRef } from "./backend.js";

interface OperationUsage {
  tool: Tool;
  step: Step;
}

/** Maps each operation to the tools that run it as a main step. Built lazily, because building it parses every tool. */
export class OperationToolIndex {
  private usagesByOperation?: Map<string, OperationUsage[]>;

  constructor(private readonly tools: Tool[]) {}

  getTools(operationRef: OperationRef): Tool[] | undefined {
    return this.getUsages(operationRef)?.map(({ tool }) => tool);
  }

  /**
   * Returns the tools whose permission authorizes `operationRef` inside `callingToolName`. Prefers tools that call the
   * operation directly: a tool that only polls the job it started must not authorize access to arbitrary jobs.
   */
  getGrantingTools(operationRef: OperationRef, callingToolName: string): Tool[] | undefined {
    const directUsages = this.getUsages(operationRef)?.filter(
      (usage) => usage.tool.name === callingToolName || !hasMainStepDependency(usage),
    );
    return directUsages?.length ? directUsages.map(({ tool }) => tool) : this.getTools(operationRef);
  }

  private getUsages({ source, operation }: OperationRef): OperationUsage[] | undefined {
    this.usagesByOperation ??= Map.groupBy(
      this.tools.flatMap((tool) =>
        tool.isWorkflow ? [] : tool.steps.filter(isMainStep).map((step) => ({ tool, step })),
      ),
      ({ tool, step }) => `${tool.source} ${step.operation}`,
    );
    return this.usagesByOperation.get(`${source} ${operation}`);
  }
}

function hasMainStepDependency({ tool, step }: OperationUsage): boolean {
  return listStepDependencies(step).some((id) =>
    tool.steps.some((otherStep) => otherStep.id === id && isMainStep(otherStep)),
  );
}
