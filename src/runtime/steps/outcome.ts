import type { Json } from "../../json/values.js";
import type { PlannedOperation } from "../../model/plan.js";
import type { Step } from "../../model/tool.js";
import type { OperationResponse } from "../backend.js";
import type { ToolError } from "../errors.js";
import type { ListPage } from "../results/page.js";

export interface StepOutcome {
  step: Step;
  operation: PlannedOperation;
  response?: OperationResponse;
  /** The value that the bindings of later steps read. */
  value?: Json;
  /** The response envelope around `value`, or an array of envelopes for an `each` step. */
  envelope?: Json;
  page?: ListPage;
  limit?: number;
  /** Set if an optional include step failed. */
  error?: ToolError;
  /** True if the job had not completed when polling stopped. */
  isPending?: boolean;
  notes: string[];
}
