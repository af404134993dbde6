import { getOwnProperty, type Json } from "../json/values.js";
import type { Visibility } from "../model/plan.js";
import type { Tool } from "../model/tool.js";
import { getRequiredAccess, isEffectAllowed } from "../plan/access.js";
import { mergeVisibility } from "../plan/operations.js";
import { hasJsonPathCriteria } from "../plan/steps.js";
import type { ToolArguments } from "./arguments/bindings.js";
import { prepareInputs } from "./arguments/step-inputs.js";
import { selectSteps, validateArguments } from "./arguments/tool-arguments.js";
import type { Backend, OperationDispatcher, OperationInputs } from "./backend.js";
import type { Api, Customisation, CustomTool } from "./definition.js";
import { ToolError } from "./errors.js";
import { buildToolResult } from "./results/build-result.js";
import { validateFieldPaths } from "./results/field-selector.js";
import { createToolResult, type ToolResult } from "./results/result.js";
import { buildDataView } from "./results/view.js";
import type { SecretRegistry } from "./secrets.js";
import type { ServerDefinition, SourceDefinition } from "./server-definition.js";
import type { ServerSettings } from "./settings.js";
import { StepRunner } from "./steps/step-runner.js";

export interface CallOptions {
  signal: AbortSignal;
  onProgress?(pollCount: number): void;
  /** Return the requests instead of sending them. */
  dryRun?: boolean;
  dispatcher: OperationDispatcher;
}

/** Runs authorized tool calls. The module is imported on the first call to reduce startup time. */
export class ToolExecutor {
  private readonly backends = new Map<string, Promise<Backend>>();

  constructor(
    private readonly definition: ServerDefinition,
    private readonly hooks: Customisation["hooks"],
    private readonly settings: ServerSettings,
    private readonly secrets: SecretRegistry,
  ) {}

  async runSteps(tool: Tool, rawArgs: ToolArguments, { dryRun, ...options }: CallOptions): Promise<ToolResult> {
    const { args, steps } = selectSteps(tool, rawArgs);
    if (tool.controls?.fields) validateFieldPaths(tool.controls.fields, args[tool.controls.fields]);
    const backend = await this.getBackend(tool.source);
    const backends = new Map([[tool.source, backend]]);
    for (const step of steps) if (step.source) backends.set(step.source, await this.getBackend(step.source));
    const listVisibilityRules = (): (Visibility | undefined)[] =>
      steps.flatMap((step) => {
        const stepBackend = backends.get(step.source ?? tool.source);
        return [stepBackend?.visibility, getOwnProperty(stepBackend?.operations, step.operation)?.visibility];
      });
    const runner = new StepRunner(tool, steps, args, backends, {
      ...options,
      ...(hasJsonPathCriteria(tool) && (await this.definition.loadJsonPath?.())),
      waitMs: this.settings.waitMs,
      redactText: (text) => this.secrets.redactText(text),
    });
    if (dryRun) return createToolResult({ requests: await runner.previewRequests() });
    const outcomes = await runner.executeSteps().catch((error) => {
      throw attachVisibility(listVisibilityRules(), error);
    });
    // A workflow's output can include data from any step, so the `hide` lists of all steps apply.
    const resultBackend = tool.isWorkflow
      ? { ...backend, visibility: { ...backend.visibility, hide: mergeVisibility(listVisibilityRules())?.hide } }
      : backend;
    return buildToolResult(outcomes, {
      tool,
      args,
      backend: resultBackend,
      secrets: this.secrets,
      dispatcher: options.dispatcher,
      maxChars: this.settings.maxResultChars,
    });
  }

  async runCustom(tool: CustomTool, rawArgs: ToolArguments, options: CallOptions): Promise<ToolResult> {
    const { signal, dryRun, dispatcher } = options;
    const args = validateArguments(rawArgs, tool.inputSchema);
    if (dryRun)
      throw new ToolError(`Dry run is unsupported for the custom tool ${tool.name}: it builds requests at runtime.`);
    const visibilityRules = new Set<Visibility | undefined>();
    const callOperation: Api["call"] = (sourceName, operationId, input) =>
      this.callOperation(tool, sourceName, operationId, input as OperationInputs, options, visibilityRules).catch(
        (error) => {
          throw attachVisibility(visibilityRules, error);
        },
      );
    const caller = dispatcher.caller && { ...dispatcher.caller, token: undefined };
    const returnValue = JSON.parse(
      JSON.stringify((await tool.run(args, { call: callOperation, signal, caller })) ?? null),
    ) as Json;
    const redactionOptions = {
      ...mergeVisibility(visibilityRules),
      shouldShowSecrets: tool.effect === "credential",
      redactText: (text: string) => this.secrets.redactText(text),
    };
    return createToolResult(
      buildDataView(returnValue, { maxChars: this.settings.maxResultChars, fields: ["*"], redactionOptions }),
    );
  }

  /** Returns undefined if the backend allows the guarded `tool` to be exposed. */
  async getDisabledReason(tool: Tool, signal: AbortSignal): Promise<string | undefined> {
    return (await this.getBackend(tool.source)).getDisabledReason?.(signal);
  }

  private async callOperation(
    tool: CustomTool,
    sourceName: string,
    operationId: string,
    input: OperationInputs,
    { signal, dispatcher }: CallOptions,
    visibilityRules: Set<Visibility | undefined>,
  ): Promise<unknown> {
    const backend = getOwnProperty(this.definition.sources, sourceName) && (await this.getBackend(sourceName));
    const operation = getOwnProperty(backend?.operations, operationId);
    if (!backend || !operation)
      throw new ToolError(`${tool.name} called an unknown operation: ${operationId} of source ${sourceName}.`);
    if (!isEffectAllowed(getRequiredAccess(tool.effect), operation.effect)) {
      throw new ToolError(
        `${tool.name} has the effect "${tool.effect}", so it cannot call ${operationId}, which has the effect "${operation.effect}".`,
      );
    }
    const operationRef = { source: sourceName, operation: operationId };
    dispatcher.authorizeOperation(operationRef, operation.effect);
    const { caller } = dispatcher;
    const inputs = prepareInputs(input ?? {}, operation, backend.definitions, caller);
    visibilityRules.add(backend.visibility).add(operation.visibility);
    const response = await dispatcher.sendOperation(operationRef, { operation, inputs, signal, caller }, backend);
    return response.file?.bytes ?? response.payload;
  }

  private getBackend(sourceName: string): Promise<Backend> {
    let backend = this.backends.get(sourceName);
    if (!backend) {
      const { connection, loadContents, loadBackend } = this.definition.sources[sourceName] as SourceDefinition;
      const { settings, secrets } = this;
      backend = Promise.all([loadContents(), loadBackend()]).then(([contents, { createBackend }]) =>
        createBackend({ connection, contents, hooks: getOwnProperty(this.hooks, sourceName), settings, secrets }),
      );
      this.backends.set(sourceName, backend);
    }
    return backend;
  }
}

/** Error details can contain a record with hidden fields, so they need the same visibility rules as a result. */
function attachVisibility(visibilityRules: Iterable<Visibility | undefined>, error: unknown): unknown {
  if (error instanceof ToolError) error.visibility = mergeVisibility(visibilityRules);
  return error;
}
