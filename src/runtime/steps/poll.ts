import { setTimeout as sleep } from "node:timers/promises";
import {
  getValueAtPath,
  isJsonObject,
  type Json,
  type JsonObject,
  omitUndefined,
  type Scalar,
} from "../../json/values.js";
import { FAILED_STATE_PATTERN, RUNNING_STATE_PATTERN, SUCCEEDED_STATE_PATTERN } from "../../language/job-states.js";
import { normalizeFieldName } from "../../language/paging-names.js";
import { isErrorField } from "../../language/response-names.js";
import type { Step, Tool } from "../../model/tool.js";
import { isMainStep, listArgumentPaths } from "../../plan/steps.js";
import type { OperationCall, OperationResponse } from "../backend.js";
import { CallRejectedError, ToolError } from "../errors.js";
import type { PollOptions, PollResult } from "./module-types.js";

const INITIAL_DELAY_MS = 200;
const MAX_DELAY_MS = 3000;

/** Polls until the job state is final, unrecognized or unavailable, or until `waitMs` elapses. */
export async function pollJob(
  fetchJob: () => Promise<OperationResponse>,
  { path, succeeded: successStates, failed: failureStates }: NonNullable<Step["poll"]>,
  { waitMs, signal, onProgress }: PollOptions,
): Promise<PollResult> {
  const deadline = Date.now() + waitMs;
  for (let pollCount = 1; ; pollCount++) {
    const response = await fetchJob().catch((error) => {
      if (!(error instanceof ToolError) || error instanceof CallRejectedError) throw error;
      return error;
    });
    if (response instanceof ToolError)
      return { state: "unknown", job: { error: response.message, ...response.details } };
    const job = response.payload ?? null;
    const state = getValueAtPath(job, path);
    const matchesState = (values: Scalar[]): boolean =>
      values.some((value) => String(value).toLowerCase() === String(state).toLowerCase());
    // Declared states take precedence, but specs often omit states such as "cancelled".
    if (matchesState(successStates) || (successStates.length === 0 && SUCCEEDED_STATE_PATTERN.test(String(state))))
      return { state: "succeeded", job, response };
    if (matchesState(failureStates) || FAILED_STATE_PATTERN.test(String(state)))
      throw new ToolError("The job failed or was cancelled. See upstream for the reason.", { upstream: job });
    const isRunning = RUNNING_STATE_PATTERN.test(String(state)) || state === false;
    const delayMs = Math.min(INITIAL_DELAY_MS * 1.6 ** (pollCount - 1), MAX_DELAY_MS);
    if (Date.now() + delayMs > deadline || (!isRunning && successStates.length === 0))
      return { state: isRunning ? "running" : "unknown", job, response };
    onProgress?.(pollCount);
    await sleep(delayMs, undefined, { signal });
  }
}

export function listJobErrorNotes(job: Json): string[] {
  const hasErrors =
    isJsonObject(job) && Object.entries(job).some(([key, value]) => isErrorField(normalizeFieldName(key), value));
  return hasErrors ? ["The job completed but reports errors, so it may have failed fully or partially."] : [];
}

/**
 * Builds the result for a job that did not complete in time. The handle contains only arguments for `statusTool`, which
 * is authorized like any other call, so a forged handle grants no extra access.
 */
export function buildPendingJobResult(
  { operation }: Step,
  { inputs }: OperationCall,
  { state, job }: PollResult,
  statusTool: Tool | undefined,
): { value: JsonObject; notes: string[] } {
  const status = state === "running" ? "The job is still running" : "The job was started, but its status is unknown";
  const statusNote = `${status}; do not start it again.`;
  const statusStep = statusTool?.steps.find((step) => isMainStep(step) && step.operation === operation);
  if (!statusTool || !statusStep)
    return { value: { job }, notes: [`${statusNote} No permitted tool returns its status.`] };
  // `statusTool` has its own argument names and no arguments for fixed or claim-bound inputs.
  const inputEntries = listArgumentPaths({ fields: statusStep.input }).map(([name, path]) => [
    name,
    getValueAtPath(inputs as JsonObject, path),
  ]);
  const selector = statusStep.when?.chosen;
  if (selector) inputEntries.push([selector.argument, selector.value]);
  return {
    value: { handle: omitUndefined(Object.fromEntries(inputEntries)), job },
    notes: [`${statusNote} Poll it with ${statusTool.name} and the arguments in handle.`],
  };
}
