import type { Json, JsonObject } from "../../json/values.js";
import type { ListShape } from "../../model/plan.js";
import type { Binding, Criterion, Merge, Step, Tool } from "../../model/tool.js";
import type { Backend, OperationCall, OperationDispatcher, OperationResponse, ResponseSummary } from "../backend.js";
import type { OperationSender } from "../results/page-reader.js";

/** The exports of optional-modules.ts. */
export interface StepModules {
  criteria?: {
    assertCriteria(step: Step, context: CriteriaContext): void;
    isAcceptedFailure(criteria: Criterion<Binding>[], context: CriteriaContext): boolean;
  };
  lookup?: {
    findItemByName(
      sendCall: OperationSender,
      call: OperationCall,
      listShape: ListShape,
      options: LookupOptions,
    ): Promise<{ item: JsonObject; notes: string[] }>;
  };
  poll?: {
    pollJob(
      fetchJob: () => Promise<OperationResponse>,
      poll: NonNullable<Step["poll"]>,
      options: PollOptions,
    ): Promise<PollResult>;
    listJobErrorNotes(job: Json): string[];
    buildPendingJobResult(
      step: Step,
      call: OperationCall,
      result: PollResult,
      statusTool?: Tool,
    ): { value: JsonObject; notes: string[] };
  };
  update?: { sendUpdate(call: OperationCall, merge: Merge, context: UpdateContext): Promise<OperationResponse> };
}

export interface PollOptions {
  waitMs: number;
  signal: AbortSignal;
  onProgress?(pollCount: number): void;
}

export interface PollResult {
  state: "succeeded" | "running" | "unknown";
  job: Json;
  response?: OperationResponse;
}

export interface LookupOptions {
  argument: string;
  name: string;
  fields: string[];
  /** Writes require an exact match that is unique in the complete list. */
  isStrict: boolean;
}

export interface CriteriaContext {
  response: ResponseSummary;
  resolveBinding(binding: Binding): unknown;
  matchesJsonPath?(query: string, value: Json): boolean;
}

export interface UpdateContext {
  backend: Backend;
  sourceName: string;
  dispatcher: OperationDispatcher;
  redactText(text: string): string;
  sendCall: OperationSender;
}
