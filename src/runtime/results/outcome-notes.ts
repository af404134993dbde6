import type { JsonObject } from "../../json/values.js";
import { getRequestFormat } from "../../plan/operations.js";
import type { OperationDispatcher } from "../backend.js";
import type { StepOutcome } from "../steps/outcome.js";
import { hasNextMarker } from "./continuation.js";
import { readPagingMarkers } from "./paging-markers.js";

/** Status 202 means that the request was accepted but processing is incomplete. */
export function isAcceptedOnly({ response, step }: StepOutcome): boolean {
  return response?.status === 202 && !step.poll;
}

/** Lists the warnings for one step. `view` is the step's content in the result, if it has any. */
export function listOutcomeNotes(
  outcome: StepOutcome,
  view: JsonObject | undefined,
  outcomes: StepOutcome[],
  dispatcher: OperationDispatcher,
): string[] {
  const { step } = outcome;
  const prefix = step.include === undefined ? "" : `${step.include}: `;
  const notes = listCompletenessNotes(outcome, view).map((note) => prefix + note);
  if (isAcceptedOnly(outcome) && !outcomes.some((otherOutcome) => otherOutcome.step.poll)) {
    const statusToolName = step.continueWith && dispatcher.findPermittedTool(step.continueWith)?.name;
    const hint = statusToolName ? `Check its status with ${statusToolName}.` : "Read the affected data to verify.";
    notes.push(`The request was accepted (202) but may be incomplete and can still fail. ${hint}`);
  }
  return [...outcome.notes, ...notes];
}

function listCompletenessNotes({ step, operation, response, page }: StepOutcome, view?: JsonObject): string[] {
  if (page && view?.items === undefined) {
    const isPartial = page.incompleteReason ?? page.getNextCursor(page.items.length);
    return isPartial ? [`Only the first page of ${step.operation} was read, and its list may have more items.`] : [];
  }
  if (page) {
    return [
      ...(page.incompleteReason && !view?.next_cursor ? [page.incompleteReason] : []),
      ...(page.hasShifted ? ["The list order changed between pages, so items may be missing or duplicated."] : []),
      ...(page.hasTotalMismatch ? ["The total reported by the API does not match the item count."] : []),
    ];
  }
  if (!view || !response || response.isInterrupted) return [];
  if (!getRequestFormat(operation.binding) || typeof response.payload !== "object") return [];
  const isPaged = operation.isPaged || operation.list?.paging !== undefined;
  // Without declared paging, only headers are reliable: a body field such as `next` may be ordinary data.
  const markers = readPagingMarkers(isPaged || operation.list ? response : { ...response, body: undefined }, undefined);
  return hasNextMarker(markers) || (isPaged && markers.hasMore !== false && markers.token !== null)
    ? ["This result may be only one page of the list. Use the API's paging arguments to request more pages."]
    : [];
}
