import { omitIfEmpty } from "../../json/values.js";
import type { ToolArguments } from "../arguments/bindings.js";
import type { Caller } from "../caller.js";
import type { CallRejectedError } from "../errors.js";

export interface OperationRecord {
  source: string;
  operation: string;
  isWrite: boolean;
  /** `unknown` while the operation is running, and after any failure other than an explicit rejection. */
  state: "succeeded" | "rejected" | "unknown";
}

/** The record of one tool call, used by the audit log and metrics. */
export interface CallRecord {
  caller?: Caller;
  /** The target tool, even if the call was routed through a gateway call tool. */
  tool: string;
  args: ToolArguments;
  /** The operations that were sent, in order. */
  operations: OperationRecord[];
  outcome: "ok" | "failed" | "cancelled" | "unknown_tool" | "asked" | CallRejectedError["outcome"];
  isConfirmed?: boolean;
  durationMs: number;
}

export function formatOperation({ source, operation }: OperationRecord): string {
  return `${source}: ${operation}`;
}

/** Lists the writes that succeeded and the writes whose outcome is unknown. An empty list is undefined. */
export function listWriteEffects(record: CallRecord): { took_effect?: string[]; may_have_taken_effect?: string[] } {
  const writes = record.operations.filter(({ isWrite }) => isWrite);
  const listWrites = (state: OperationRecord["state"]): string[] | undefined =>
    omitIfEmpty(writes.filter((write) => write.state === state).map(formatOperation));
  return { took_effect: listWrites("succeeded"), may_have_taken_effect: listWrites("unknown") };
}
