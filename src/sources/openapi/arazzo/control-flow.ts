import type { SpecNode } from "../node.js";
import { resolveReusableObject } from "./request.js";

/** A tool runs its steps in order and stops at the first failure, so other control flow is an error or a warning. */
export function validateControlFlow(step: SpecNode, workflow: SpecNode): void {
  const listActions = (stepKey: string, workflowKey: string): SpecNode[] =>
    [...step.get(stepKey).getItems(), ...workflow.get(workflowKey).getItems()].map(resolveReusableObject);
  const steps = workflow.get("steps").getItems();
  const isLastStep = Number(step.key) === steps.length - 1;

  const branchAction = listActions("onSuccess", "successActions").find(
    (action) => !isLastStep || action.getString("type") !== "end",
  );
  if (branchAction)
    throw branchAction.createError("Unsupported success action: steps run sequentially and cannot branch.");
  const precedingStepIds = steps.slice(0, Number(step.key)).map((precedingStep) => precedingStep.getString("stepId"));
  if (step.getStrings("dependsOn").some((id) => !precedingStepIds.includes(id))) {
    throw step.get("dependsOn").createError("dependsOn must reference only preceding steps of the same workflow.");
  }
  for (const action of listActions("onFailure", "failureActions"))
    if (action.getString("type") !== "end")
      action.reportDiagnostic("Failure action ignored: the tool stops at the first failed step.");
  if (step.get("timeout").exists)
    step.get("timeout").reportDiagnostic("Step timeout ignored: MCP_TIMEOUT_SECONDS applies to every step.");
}
