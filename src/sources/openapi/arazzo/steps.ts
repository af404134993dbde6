import type { WorkflowStep } from "../../../config/schema.js";
import { BODY_INPUT_KEY } from "../../../http/body.js";
import { parseJsonPointer } from "../../../json/pointer.js";
import { type JsonObject, omitUndefined } from "../../../json/values.js";
import type { Catalog } from "../../../model/catalog.js";
import { formatSuggestion } from "../../../text/suggestion.js";
import type { SpecNode } from "../node.js";
import { validateControlFlow } from "./control-flow.js";
import { convertCriteria } from "./criteria.js";
import {
  convertRequestBody,
  findStepOperation,
  getInputKey,
  readStepParameters,
  type StepParameter,
} from "./request.js";
import { convertStepValue, type ExpressionEvaluator, getNestedValue, type StepValue } from "./values.js";

export interface ConversionContext {
  catalog: Catalog;
  getPayloadPath(operationId: string): string[];
}

/** Outputs are converted lazily, so that an unused output with an unsupported expression is not an error. */
type LazyOutputs = Map<string, () => StepValue>;
type InputResolver = (path: string[], sourceNode: SpecNode) => StepValue;

const MAX_STEP_COUNT = 50;

/** Converts the steps of a workflow. A step that calls another workflow is replaced by that workflow's steps. */
export class StepConverter {
  readonly steps: WorkflowStep[] = [];
  private readonly callStack: string[] = [];
  private sourceName?: string;

  constructor(private readonly context: ConversionContext) {}

  convertSteps(workflow: SpecNode, resolveInput: InputResolver): LazyOutputs {
    const dependencies = workflow.get("dependsOn");
    if (dependencies.exists)
      throw dependencies.createError("Workflow-level dependsOn is unsupported. Call the dependency in the first step.");
    if (this.callStack.includes(workflow.pointer))
      throw workflow.createError("Recursive workflow calls are unsupported.");
    if (this.callStack.length === MAX_STEP_COUNT)
      throw workflow.createError(`Workflow call depth exceeds the limit of ${MAX_STEP_COUNT}.`);
    this.callStack.push(workflow.pointer);
    const outputsByStepId = new Map<string, LazyOutputs>();
    const evaluateExpression = createEvaluator(resolveInput, outputsByStepId);
    for (const step of workflow.get("steps").getItems()) {
      validateControlFlow(step, workflow);
      const parameters = readStepParameters([workflow.get("parameters"), step.get("parameters")]);
      const evaluateResult = step.getString("workflowId")
        ? this.convertWorkflowStep(step, parameters, evaluateExpression)
        : this.convertOperationStep(step, parameters, evaluateExpression);
      const evaluateInStep: ExpressionEvaluator = (expression, sourceNode) =>
        evaluateResult(expression, sourceNode) ?? evaluateExpression(expression, sourceNode);
      outputsByStepId.set(step.getString("stepId") ?? "", createLazyOutputs(step, evaluateInStep));
      this.addCriteria(step, evaluateInStep);
    }
    this.callStack.pop();
    return createLazyOutputs(workflow, evaluateExpression);
  }

  /** If `step` calls a workflow, its criteria apply to the response of that workflow's last step. */
  private addCriteria(step: SpecNode, evaluateExpression: ExpressionEvaluator): void {
    const criteria = convertCriteria(step, evaluateExpression);
    if (criteria.length === 0) return;
    const lastStep = this.steps.at(-1);
    if (!lastStep) throw step.createError("successCriteria requires a step that calls an operation.");
    lastStep.criteria = [...(lastStep.criteria ?? []), ...criteria];
  }

  /** Returns an evaluator for `$response.body` expressions, which yields undefined for any other expression. */
  private convertOperationStep(
    step: SpecNode,
    parameters: StepParameter[],
    evaluateExpression: ExpressionEvaluator,
  ): ExpressionEvaluator {
    const { operation, source = this.sourceName } = findStepOperation(step, this.context.catalog);
    if (source !== (this.sourceName ?? source))
      throw step.createError(`All steps must call the same API: expected ${this.sourceName}, got ${source}.`);
    this.sourceName = source;
    if (this.steps.length === MAX_STEP_COUNT)
      throw step.createError(`The step count exceeds the limit of ${MAX_STEP_COUNT}.`);

    const inputEntries = parameters.map((parameter) => [
      getInputKey(operation, parameter),
      convertStepValue(parameter.value.value, evaluateExpression, parameter.value),
    ]);
    const body = step.get("requestBody");
    if (body.exists) inputEntries.push([BODY_INPUT_KEY, convertRequestBody(body, operation, evaluateExpression)]);
    let id = (step.getString("stepId") ?? "step").replace(/[^\w-]/g, "_");
    while (this.steps.some((existingStep) => existingStep.id === id)) id += "_again";
    const inputs = omitUndefined(Object.fromEntries(inputEntries)) as JsonObject;
    this.steps.push({ id, operation: operation.id, with: inputs });

    const payloadPath = this.context.getPayloadPath(operation.id);
    return (expression, sourceNode) => {
      const [, pointer] = /^\$response\.body(?:#|$)(.*)/.exec(expression) ?? [];
      if (pointer === undefined) return undefined;
      const path = parseJsonPointer(pointer);
      if (payloadPath.some((key, index) => key !== (path[index] ?? key))) {
        throw sourceNode.createError(`${expression} is outside the response payload at ${payloadPath.join(".")}.`);
      }
      return getNestedValue(`$steps.${id}`, path.slice(payloadPath.length), sourceNode);
    };
  }

  private convertWorkflowStep(
    step: SpecNode,
    parameters: StepParameter[],
    evaluateExpression: ExpressionEvaluator,
  ): ExpressionEvaluator {
    const id = step.getString("workflowId");
    const workflows = step.getRoot().get("workflows").getItems();
    const calledWorkflow = workflows.find((workflow) => workflow.getString("workflowId") === id);
    if (!calledWorkflow) throw step.createError(`Unknown workflowId ${id} in this document.`);
    const outputs = this.convertSteps(calledWorkflow, ([name, ...path], sourceNode) => {
      const valueNode = parameters.find((parameter) => parameter.name === name)?.value;
      // If the caller passes an `$inputs` expression, `path` is appended to it as a JSON Pointer.
      const isExpression =
        typeof valueNode?.value === "string" && /^\$inputs\.[^#]+$/.test(valueNode.value) && path.length > 0;
      if (isExpression) return evaluateExpression(`${valueNode.value}#/${path.join("/")}`, sourceNode);
      return (
        valueNode && getNestedValue(convertStepValue(valueNode.value, evaluateExpression, valueNode), path, sourceNode)
      );
    });
    return (expression, sourceNode) => {
      const [, name, pointer = ""] = /^\$outputs\.([^#]+)#?(.*)/.exec(expression) ?? [];
      return name === undefined ? undefined : resolveOutput(outputs, name, pointer, sourceNode);
    };
  }
}

function createEvaluator(resolveInput: InputResolver, outputsByStepId: Map<string, LazyOutputs>): ExpressionEvaluator {
  return (expression, sourceNode) => {
    const [reference = "", pointer = ""] = expression.split(/#(.*)/);
    const [, inputName] = /^\$inputs\.(.+)/.exec(reference) ?? [];
    if (inputName !== undefined) return resolveInput([inputName, ...parseJsonPointer(pointer)], sourceNode);
    const [, stepId, name = ""] = /^\$steps\.([^.]+)\.outputs\.(.+)/.exec(reference) ?? [];
    if (stepId === undefined)
      throw sourceNode.createError(`Unsupported expression ${reference}. Use inputs, step outputs or $response.body.`);
    const outputs = outputsByStepId.get(stepId);
    if (!outputs)
      throw sourceNode.createError(
        `No preceding step has the stepId ${stepId}.${formatSuggestion(stepId, outputsByStepId.keys())}`,
      );
    return resolveOutput(outputs, name, pointer, sourceNode);
  };
}

function createLazyOutputs(parentNode: SpecNode, evaluateExpression: ExpressionEvaluator): LazyOutputs {
  const pendingOutputs = new Set<SpecNode>();
  const evaluateOutput = (output: SpecNode): StepValue => {
    if (pendingOutputs.has(output)) throw output.createError(`Circular reference in output ${output.key}.`);
    pendingOutputs.add(output);
    const value = convertStepValue(output.value, evaluateExpression, output);
    pendingOutputs.delete(output);
    return value;
  };
  const outputs = parentNode.get("outputs").getMembers();
  return new Map(outputs.map((output) => [output.key, () => evaluateOutput(output)]));
}

function resolveOutput(outputs: LazyOutputs, name: string, pointer: string, sourceNode: SpecNode): StepValue {
  const evaluateOutput = outputs.get(name);
  if (!evaluateOutput) throw sourceNode.createError(`Unknown output ${name}.${formatSuggestion(name, outputs.keys())}`);
  return getNestedValue(evaluateOutput(), parseJsonPointer(pointer), sourceNode);
}
