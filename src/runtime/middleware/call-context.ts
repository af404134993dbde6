import type { Effect } from "../../model/access.js";
import type { Tool } from "../../model/tool.js";
import type { Backend, OperationCall, OperationDispatcher, OperationRef, OperationResponse } from "../backend.js";
import type { Caller } from "../caller.js";
import { CallRejectedError, ToolError } from "../errors.js";
import { isCustomTool } from "../registered-tool.js";
import type { ToolRegistry } from "../tool-registry.js";
import type { CallRecord, OperationRecord } from "./call-record.js";
import type { HmacSigner } from "./hmac-signer.js";

export type BackendSender = OperationDispatcher["sendOperation"];

/** Authorizes and records each operation of one tool call. */
export class CallContext implements OperationDispatcher {
  /** True if the user confirms the entire call before any operation is sent. */
  isConfirmationRequired = false;

  constructor(
    readonly registry: ToolRegistry,
    readonly record: CallRecord,
    readonly signer?: HmacSigner,
    private readonly sender?: BackendSender,
  ) {}

  get caller(): Caller | undefined {
    return this.record.caller;
  }

  authorizeOperation(operationRef: OperationRef, effect: Effect): void {
    const denialReason = this.registry.getStepDenialReason(this.record.tool, operationRef, effect);
    if (denialReason) throw new CallRejectedError("denied", denialReason);
    const tool = !this.isConfirmationRequired && this.registry.findConfirmableTool(this.record.tool, operationRef);
    if (!tool) return;
    const message = `This call uses ${tool.name}, which requires user confirmation. Call that tool directly.`;
    throw new CallRejectedError("unconfirmed", message);
  }

  findPermittedTool(name: string): Tool | undefined {
    const tool = this.registry.findTool(name);
    return tool && !isCustomTool(tool) && this.registry.isPermitted(name) ? tool : undefined;
  }

  async sendOperation(operationRef: OperationRef, call: OperationCall, backend: Backend): Promise<OperationResponse> {
    const { source, operation } = operationRef;
    const isWrite = call.operation.effect !== "read";
    const operationRecord: OperationRecord = { source, operation, isWrite, state: "unknown" };
    // Check for cancellation first, so that an unsent write is not recorded with state `unknown`.
    call.signal.throwIfAborted();
    this.record.operations.push(operationRecord);
    try {
      const response = await (this.sender ? this.sender(operationRef, call, backend) : backend.executeCall(call));
      operationRecord.state = "succeeded";
      return response;
    } catch (error) {
      const status = error instanceof ToolError ? Number(error.details.status) : Number.NaN;
      if (error instanceof CallRejectedError || (status >= 400 && status < 500)) operationRecord.state = "rejected";
      throw error;
    }
  }
}
