import { getOwnProperty } from "../../json/values.js";
import type { PlannedOperation } from "../../model/plan.js";
import type { Merge } from "../../model/tool.js";
import { mergeVisibility } from "../../plan/operations.js";
import { prepareInputs } from "../arguments/step-inputs.js";
import type { OperationCall, OperationInputs, OperationResponse } from "../backend.js";
import { ToolError } from "../errors.js";
import { mergeRecord, PARTIAL_UPDATE_HINT } from "./merge.js";
import type { UpdateContext } from "./module-types.js";
import { assertNoPlaceholder } from "./placeholders.js";

/** Sends a write without overwriting fields that the caller omitted or that were redacted. */
export async function sendUpdate(
  call: OperationCall,
  merge: Merge,
  context: UpdateContext,
): Promise<OperationResponse> {
  const mergedCall = await mergeWithRecord(call, merge, context);
  assertNoPlaceholder(call, mergedCall);
  return context.sendCall(mergedCall).catch((error) => {
    const isRejected = error instanceof ToolError && [400, 422].includes(Number(error.details.status));
    if (isRejected && merge.keeps === "all")
      error.message += ` The request also included the stored values of omitted fields. ${PARTIAL_UPDATE_HINT}`;
    throw error;
  });
}

/** The read result is never returned to the caller, so it requires no separate permission. */
function mergeWithRecord(call: OperationCall, merge: Merge, context: UpdateContext): Promise<OperationCall> {
  const { backend, sourceName, dispatcher, redactText } = context;
  const { definitions } = backend;
  const { signal, caller } = call;
  const operation = getOwnProperty(backend.operations, merge.operation) as PlannedOperation;
  const fetchRecord = (rawInputs: OperationInputs): Promise<OperationResponse> => {
    const inputs = prepareInputs(rawInputs, operation, definitions, caller);
    const operationRef = { source: sourceName, operation: merge.operation };
    return dispatcher.sendOperation(operationRef, { operation, inputs, signal, caller }, backend);
  };
  const redactionOptions = { ...mergeVisibility([backend.visibility, operation.visibility]), redactText };
  return mergeRecord(call, merge, { definitions, redactionOptions, fetchRecord });
}
