import { BODY_INPUT_KEY } from "../../http/body.js";
import {
  deduplicate,
  getOwnProperty,
  isJsonObject,
  type Json,
  type JsonObject,
  omitIfEmpty,
} from "../../json/values.js";
import type { PlannedOperation } from "../../model/plan.js";
import type { Binding, Step, Tool } from "../../model/tool.js";
import { isMainStep, listBoundSteps, listStepDependencies } from "../../plan/steps.js";
import { isIdField } from "../../schema/summary-fields.js";
import { createArgumentError, createValidationError } from "../arguments/argument-error.js";
import { coerceToObject, evaluateBinding, type ToolArguments } from "../arguments/bindings.js";
import { parseJsonText } from "../arguments/coerce.js";
import { assertClaimValues } from "../arguments/injected-inputs.js";
import { assertCompleteTemplates, listOmissionNotes } from "../arguments/omissions.js";
import { buildStepInputs, findPagingControl, validateInputs } from "../arguments/step-inputs.js";
import {
  type Backend,
  getOperationRef,
  type OperationCall,
  type OperationDispatcher,
  type OperationResponse,
  type ResponseSummary,
} from "../backend.js";
import { ToolError } from "../errors.js";
import { requireModule } from "../require-module.js";
import { buildPageCall, fetchPage, type PageRequest } from "../results/page.js";
import type { OperationSender } from "../results/page-reader.js";
import type { CriteriaContext, PollOptions, StepModules } from "./module-types.js";
import * as optionalModules from "./optional-modules.js";
import type { StepOutcome } from "./outcome.js";
import { assertNoPlaceholder } from "./placeholders.js";
import { signPageCursors, verifyCursor } from "./signed-cursors.js";

const MAX_EACH_ELEMENTS = 100;

const modules: StepModules = optionalModules;

/** Runs the steps of one tool call. Each step starts as soon as its dependencies complete. */
export class StepRunner {
  private readonly results = new Map<string, StepOutcome>();
  private readonly pendingStepIds: Set<string>;
  private readonly appliedOperations: JsonObject[] = [];
  private hasFailed = false;

  constructor(
    private readonly tool: Tool,
    private readonly steps: Step[],
    private readonly args: ToolArguments,
    private readonly backends: ReadonlyMap<string, Backend>,
    private readonly options: PollOptions &
      Pick<CriteriaContext, "matchesJsonPath"> & { dispatcher: OperationDispatcher; redactText(text: string): string },
  ) {
    this.pendingStepIds = new Set(steps.flatMap((step) => step.id ?? []));
  }

  async executeSteps(): Promise<StepOutcome[]> {
    // Validate all steps before sending the first request.
    const validatedCalls = this.steps.map((step) => this.buildCalls(step));
    const outcomePromises = new Map<string, Promise<StepOutcome | undefined>>();
    const settledResults = await Promise.allSettled(
      this.steps.map((step, index) => {
        const dependencies =
          this.steps.length > 1 ? listStepDependencies(step).flatMap((id) => outcomePromises.get(id) ?? []) : [];
        const outcome =
          dependencies.length === 0
            ? this.runStep(step, validatedCalls[index])
            : this.runAfterDependencies(dependencies, step);
        if (step.id !== undefined) outcomePromises.set(step.id, outcome);
        return outcome;
      }),
    );
    for (const [index, result] of settledResults.entries())
      if (result.status === "rejected") throw this.addAppliedOperations(result.reason, this.steps[index] as Step);
    return settledResults.flatMap((result) => (result.status === "fulfilled" && result.value) || []);
  }

  /** Returns the requests without sending them. A step that needs other steps' results lists only their IDs. */
  previewRequests(): Promise<JsonObject[]> {
    const previews = this.steps.flatMap((step) =>
      this.buildCalls(step).map(async (call): Promise<JsonObject> => {
        const { operation } = step;
        const pendingIds = listBoundSteps({ fields: step.input }).filter((id) => this.pendingStepIds.has(id));
        if (pendingIds.length > 0) return { operation, needs: deduplicate(pendingIds) };
        const { list } = call.operation;
        const firstCall = list
          ? this.validatePageCall(buildPageCall(call, list, this.getPageRequest(step)), step)
          : call;
        const request = await this.getBackend(step).previewRequest(firstCall);
        return { operation, ...(step.merge?.keeps === "all" && { merged_with: step.merge.operation }), ...request };
      }),
    );
    return Promise.all(previews);
  }

  private async runAfterDependencies(
    dependencies: Promise<StepOutcome | undefined>[],
    step: Step,
  ): Promise<StepOutcome | undefined> {
    const results = await Promise.allSettled(dependencies);
    if (!results.every((result) => result.status === "fulfilled" && result.value && !result.value.isPending)) return;
    const bindings = Object.values(step.input).filter((binding) => typeof binding === "object");
    const getValue = (binding: Binding): unknown => evaluateBinding(binding, this.args, this.results);
    const isNull = (binding: (typeof bindings)[number]): boolean => "path" in binding && getValue(binding) === null;
    // An include is null if the response field that references it is null.
    if (step.include !== undefined && !step.each && bindings.some(isNull))
      return { step, operation: this.getOperation(step), value: null, notes: [] };
    // An API can complete the request synchronously, in which case there is no job to poll.
    const isJobMissing = step.poll && bindings.some((binding) => getValue(binding) === undefined);
    return this.hasFailed || isJobMissing ? undefined : this.runStep(step);
  }

  private async runStep(step: Step, validatedCalls?: OperationCall[]): Promise<StepOutcome> {
    const operation = this.getOperation(step);
    try {
      const calls = validatedCalls ?? this.buildCalls(step);
      const omissions = this.listArgumentSets(step).flatMap((args, index) =>
        listOmissionNotes(step, operation, (calls[index] as OperationCall).inputs, args, this.results),
      );
      const { notes = [], ...partialOutcome } = await this.executeCalls(step, calls);
      const outcome = { step, operation, ...partialOutcome, notes: [...notes, ...omissions] };
      if (step.id !== undefined) {
        this.results.set(step.id, outcome);
        this.pendingStepIds.delete(step.id);
      }
      return outcome;
    } catch (error) {
      const isOptional = step.include !== undefined && operation.effect === "read";
      if (isOptional && error instanceof ToolError) return { step, operation, error, notes: [] };
      this.hasFailed = true;
      throw error;
    }
  }

  private async executeCalls(step: Step, calls: OperationCall[]): Promise<Partial<StepOutcome>> {
    const [call] = calls;
    if (step.each !== undefined || !call) {
      const responses: OperationResponse[] = [];
      for (const elementCall of calls) responses.push(await this.sendCall(step, elementCall));
      const notes = responses.flatMap((response) => response.notes ?? []);
      const envelopes = responses.flatMap(({ envelope }) => envelope ?? []);
      return { value: responses.map(({ payload }) => payload ?? null), envelope: omitIfEmpty(envelopes), notes };
    }
    const { list } = call.operation;
    const sendPage: OperationSender = (pageCall) => this.sendCall(step, this.validatePageCall(pageCall, step));
    if (step.match) {
      const name = String(this.args[step.match.argument]);
      const lookupOptions = { ...step.match, name, isStrict: this.tool.effect !== "read" };
      const { findItemByName } = requireModule(modules, "lookup");
      const { item, notes } = await findItemByName(sendPage, call, list ?? { items: [] }, lookupOptions);
      return { value: item, notes };
    }
    if (step.poll) {
      const { pollJob, listJobErrorNotes, buildPendingJobResult } = requireModule(modules, "poll");
      const result = await pollJob(() => this.sendCall(step, call), step.poll, this.options);
      const { response, state, job } = result;
      if (state === "succeeded")
        return { response, value: job, envelope: response?.envelope, notes: listJobErrorNotes(job) };
      const statusTool = this.options.dispatcher.findPermittedTool(step.continueWith ?? "");
      return { response, isPending: true, ...buildPendingJobResult(step, call, result, statusTool) };
    }
    const request = this.getPageRequest(step);
    const { response, page } = list
      ? await fetchPage(sendPage, call, list, request)
      : { response: await this.sendWithMerge(step, call), page: undefined };
    const signedPage = page && signPageCursors(page, this.tool, step, this.options.dispatcher);
    const { payload: value, envelope, notes = [] } = response;
    return { response, page: signedPage, limit: request.limit, value, envelope, notes };
  }

  private sendWithMerge(step: Step, call: OperationCall): Promise<OperationResponse> {
    const sendCall: OperationSender = (preparedCall) => this.sendCall(step, preparedCall);
    if (call.operation.effect === "read" || this.tool.isAdditive) return sendCall(call);
    if (!step.merge) {
      assertNoPlaceholder(call, call);
      return sendCall(call);
    }
    const { sendUpdate } = requireModule(modules, "update");
    const sourceName = step.source ?? this.tool.source;
    return sendUpdate(call, step.merge, { ...this.options, backend: this.getBackend(step), sourceName, sendCall });
  }

  private async sendCall(step: Step, call: OperationCall): Promise<OperationResponse> {
    const { criteria } = step;
    const isExpectedResponse =
      criteria &&
      ((response: ResponseSummary) =>
        requireModule(modules, "criteria").isAcceptedFailure(criteria, this.getCriteriaContext(step, response)));
    const response = await this.options.dispatcher.sendOperation(
      getOperationRef(this.tool, step),
      isExpectedResponse ? { ...call, isExpectedResponse } : call,
      this.getBackend(step),
    );
    if (call.operation.effect !== "read" && response.status < 400) {
      const fields = Object.entries(isJsonObject(response.payload) ? response.payload : {});
      const idFields = fields.filter(([key]) => isIdField(key) || /_?id$/i.test(key));
      this.appliedOperations.push({ operation: step.operation, ...Object.fromEntries(idFields) });
    }
    if (!criteria) return response;
    requireModule(modules, "criteria").assertCriteria(step, this.getCriteriaContext(step, response));
    const note = `Step "${step.id}" returned status ${response.status}, which its success criteria accept.`;
    return response.status < 300 ? response : { ...response, notes: [...(response.notes ?? []), note] };
  }

  private getCriteriaContext({ id = "" }: Step, response: ResponseSummary & { payload?: Json }): CriteriaContext {
    const value = response.payload ?? response.body;
    const results = new Map<string, { value?: Json }>(this.results).set(id, { value });
    const resolveBinding = (binding: Binding): unknown => evaluateBinding(binding, this.args, results);
    return { response, resolveBinding, matchesJsonPath: this.options.matchesJsonPath };
  }

  private buildCalls(step: Step): OperationCall[] {
    const operation = this.getOperation(step);
    const { signal, dispatcher } = this.options;
    dispatcher.authorizeOperation(getOperationRef(this.tool, step), operation.effect);
    if (this.tool.isWorkflow) assertCompleteTemplates(step, this.args);
    const { definitions } = this.getBackend(step);
    const { caller } = dispatcher;
    const scope = { operation, definitions, caller, results: this.results, pendingStepIds: this.pendingStepIds };
    // The API's paging inputs can have the same names, but only `fetchPage` sets them.
    const { limit: limitArgument = "", cursor: cursorArgument = "" } = (operation.list && this.tool.controls) || {};
    return this.listArgumentSets(step).map(({ [limitArgument]: _limit, [cursorArgument]: _cursor, ...args }) => {
      const inputs = buildStepInputs(step, { ...scope, args });
      assertClaimValues(inputs, operation, caller);
      return { operation, inputs, signal, caller };
    });
  }

  /** Returns the arguments of each call of a step: one set per element for an `each` step. */
  private listArgumentSets({ each: argumentName }: Step): ToolArguments[] {
    if (argumentName === undefined) return [this.args];
    const rawValue = this.args[argumentName] ?? [];
    const elements = typeof rawValue === "string" ? parseJsonText(rawValue) : rawValue;
    if (!Array.isArray(elements) || elements.length > MAX_EACH_ELEMENTS) {
      throw createArgumentError(argumentName, `must be an array of at most ${MAX_EACH_ELEMENTS} items`);
    }
    return elements.map((element) => ({ ...this.args, [argumentName]: coerceToObject(element) ?? element }));
  }

  /** A position decoded from a cursor is untrusted input, so it must be validated and coerced to the declared type. */
  private validatePageCall(call: OperationCall, step: Step): OperationCall {
    const { value, issues } = validateInputs(call.inputs, call.operation, this.getBackend(step).definitions);
    if (issues.length === 0) return { ...call, inputs: value };
    const argumentErrors = issues.map(({ path, message }) => {
      const control = findPagingControl(call.operation, path);
      const field = path.slice(path.length > 1 && path[0] === BODY_INPUT_KEY ? 1 : 0).join(".");
      return { argument: (control && this.tool.controls?.[control]) ?? field, message };
    });
    throw createValidationError(argumentErrors);
  }

  private getPageRequest(step: Step): PageRequest {
    const { limit: limitArgument = "", cursor: cursorArgument = "" } = (isMainStep(step) && this.tool.controls) || {};
    const limit = (getOwnProperty(this.args, limitArgument) ?? undefined) as number | undefined;
    const cursor = getOwnProperty(this.args, cursorArgument) as string | undefined;
    return { limit, cursor: verifyCursor(cursor, this.tool, step, this.options.dispatcher) };
  }

  private getBackend({ source = this.tool.source }: Step): Backend {
    return this.backends.get(source) as Backend;
  }

  private getOperation(step: Step): PlannedOperation {
    return getOwnProperty(this.getBackend(step).operations, step.operation) as PlannedOperation;
  }

  private addAppliedOperations(error: unknown, step: Step): unknown {
    if (!(error instanceof ToolError) || this.appliedOperations.length === 0) return error;
    const note = `The steps in took_effect ${step.poll ? "started the job" : "completed and were not rolled back"}.`;
    const details = { failed_step: step.operation, took_effect: this.appliedOperations, ...error.details };
    return new ToolError(`${error.message} ${note}`, details);
  }
}
