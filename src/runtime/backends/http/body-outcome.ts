import { getValueAtPath, isEmpty, isJsonObject, type Json, type JsonObject } from "../../../json/values.js";
import { FAILED_STATE_PATTERN, RUNNING_STATE_PATTERN, SUCCEEDED_STATE_PATTERN } from "../../../language/job-states.js";
import { HAS_MORE_FIELD_PATTERN, normalizeFieldName } from "../../../language/paging-names.js";
import {
  CODE_FIELD_PATTERN,
  COMMON_SUCCESS_CODES,
  DATA_FIELD_PATTERN,
  ERROR_DETAIL_FIELD_PATTERN,
  ERROR_FIELD_PATTERN,
  FAILURE_MESSAGE_PATTERN,
  FAILURE_STATUS_PATTERN,
  isErrorField,
  isErrorValue,
  MESSAGE_FIELD_PATTERN,
  NEGATED_SUCCESS_PATTERN,
  REQUEST_METADATA_FIELD_PATTERN,
  SUCCESS_FLAG_FIELD_PATTERN,
  SUCCESS_MESSAGE_PATTERN,
} from "../../../language/response-names.js";
import type { Envelope } from "../../../model/http.js";
import type { PlannedOperation } from "../../../model/plan.js";
import { findIdField } from "../../../schema/summary-fields.js";
import type { OperationResponse } from "../../backend.js";
import { formatValue } from "./parameter-styles.js";

export interface DecodedBody extends Pick<OperationResponse, "body" | "file" | "text"> {
  /** If true, `body` is the array of stream events. */
  isStream?: boolean;
}

/** The outcome in a 2xx body. `unknown`: an unrecognized code and no data. `partial`: a possible partial failure. */
export type BodyOutcome = "success" | "failure" | "unknown" | "partial";

/** Matches negative codes and codes derived from a 4xx or 5xx status. */
const FAILURE_CODE_PATTERN = /^(-\d+|[45]\d{2,})$/;
const OUTCOME_FIELD_PATTERNS = [
  SUCCESS_FLAG_FIELD_PATTERN,
  CODE_FIELD_PATTERN,
  MESSAGE_FIELD_PATTERN,
  ERROR_FIELD_PATTERN,
  ERROR_DETAIL_FIELD_PATTERN,
  REQUEST_METADATA_FIELD_PATTERN,
];

export function classifyBody({ body, isStream }: DecodedBody, operation: PlannedOperation): BodyOutcome {
  const { envelope, isBodyData, effect } = operation;
  if (isBodyData) return "success";
  if (Array.isArray(body)) return isStream ? classifyStream(body) : effect === "read" ? "success" : classifyBatch(body);
  if (!isJsonObject(body)) return "success";
  const code = envelope && getValueAtPath(body, envelope.success.path);
  return envelope && code !== undefined
    ? classifyEnvelope(body, code, envelope)
    : classifyUndeclaredBody(body, effect === "read");
}

/** A stream sends its HTTP status before processing ends, so failures are reported as events. */
function classifyStream(events: Json[]): BodyOutcome {
  const isFailure = (event: Json | undefined): boolean =>
    isJsonObject(event) && (event.event === "error" || classifyUndeclaredBody(event, true) === "failure");
  return isFailure(events.at(-1)) ? "failure" : events.some(isFailure) ? "partial" : "success";
}

/** A batch write may return one outcome per record. */
function classifyBatch(results: Json[]): BodyOutcome {
  const outcomes = results.map((result) => (isJsonObject(result) ? classifyUndeclaredBody(result, false) : "success"));
  if (outcomes.every((outcome) => outcome === "success")) return "success";
  return outcomes.every((outcome) => outcome === "failure") ? "failure" : "partial";
}

function classifyEnvelope(body: JsonObject, code: Json, envelope: Envelope): BodyOutcome {
  // Compare as strings, because a spec may declare 0 where the server returns "0".
  const isSuccessCode = envelope.success.values.some(
    (value) => String(value).toLowerCase() === String(code).toLowerCase(),
  );
  if (!envelope.isAssumed) return isSuccessCode ? "success" : "failure";
  const messageValue = envelope.message && getValueAtPath(body, envelope.message);
  const message = isEmpty(messageValue) ? "" : formatValue(messageValue);
  const hasContent = envelope.data ? !isEmpty(getValueAtPath(body, envelope.data)) : hasOtherContent(body);
  if (SUCCESS_MESSAGE_PATTERN.test(message) && !NEGATED_SUCCESS_PATTERN.test(message)) return "success";
  const hasFailureMessage = FAILURE_MESSAGE_PATTERN.test(message) && !hasContent;
  // Code 0 means success in most APIs, but failure in APIs that use 1 for success.
  if (isSuccessCode)
    return String(code) !== "0" || hasContent || !message ? "success" : hasFailureMessage ? "failure" : "partial";
  if (hasFailureMessage || FAILURE_CODE_PATTERN.test(String(code)) || FAILURE_STATUS_PATTERN.test(String(code)))
    return "failure";
  return hasContent ? (message || String(code) !== "1" ? "partial" : "success") : "unknown";
}

function classifyUndeclaredBody(body: JsonObject, isRead: boolean): BodyOutcome {
  const fields = Object.entries(body).map(([key, value]) => ({ key, name: normalizeFieldName(key), value }));
  const [firstField] = fields;
  if (
    firstField &&
    fields.length === 1 &&
    DATA_FIELD_PATTERN.test(firstField.name) &&
    firstField.name !== "data" &&
    isJsonObject(firstField.value)
  )
    return classifyUndeclaredBody(firstField.value, isRead);
  const messageField = fields.find(({ name, value }) => MESSAGE_FIELD_PATTERN.test(name) && isErrorValue(value));
  const isFlag = (name: string): boolean =>
    SUCCESS_FLAG_FIELD_PATTERN.test(name) || (name === "status" && messageField !== undefined);
  const hasFailureFlag = fields.some(
    ({ name, value }) => isFlag(name) && (value === false || value === "false" || (value === 0 && name !== "status")),
  );
  const hasError = fields.some(({ name, value }) => isErrorField(name, value));
  const hasFailureCode = fields.some(({ name, value }) => isFailureCode(name, value, messageField !== undefined));
  const hasSuccessFlag = fields.some(({ name, value }) => isFlag(name) && value === true);
  // In a resource such as a build or a delivery, status and error fields describe the resource rather than the call.
  const idField = findIdField(fields.flatMap(({ key, name }) => (name === "code" ? [] : key)));
  const isRecord = idField !== undefined || fields.some(({ name, value }) => isStateField(name, value));
  if (!hasFailureFlag && !hasError && !hasFailureCode) {
    const codeField = fields.find(
      ({ name, value }) => CODE_FIELD_PATTERN.test(name) && /^[A-Z]?\d+$/.test(String(value)),
    );
    const dataField = fields.find(({ name }) => DATA_FIELD_PATTERN.test(name));
    if (!codeField || !messageField || isRecord || hasSuccessFlag || (!dataField && hasOtherContent(body)))
      return "success";
    const successCondition = { path: [codeField.key], values: COMMON_SUCCESS_CODES };
    return classifyEnvelope(body, codeField.value, {
      success: successCondition,
      isAssumed: true,
      message: [messageField.key],
      data: dataField && [dataField.key],
    });
  }
  if (hasSuccessFlag) return "partial";
  if (!hasOtherContent(body)) return "failure";
  if (isRecord) return isRead ? "success" : "partial";
  return hasFailureFlag && messageField ? "failure" : "partial";
}

function isFailureCode(name: string, value: Json, hasMessage: boolean): boolean {
  if (typeof value === "object") return false;
  if (name === "result") return FAILURE_STATUS_PATTERN.test(String(value));
  if (!CODE_FIELD_PATTERN.test(name)) return false;
  if (name.startsWith("err")) return isErrorValue(value);
  return FAILURE_STATUS_PATTERN.test(String(value)) || (hasMessage && FAILURE_CODE_PATTERN.test(String(value)));
}

function isStateField(name: string, value: Json): boolean {
  const isJobState = [SUCCEEDED_STATE_PATTERN, FAILED_STATE_PATTERN, RUNNING_STATE_PATTERN].some((statePattern) =>
    statePattern.test(String(value)),
  );
  return (
    name === "state" ||
    (name === "status" && typeof value === "string" && isJobState && !FAILURE_STATUS_PATTERN.test(value))
  );
}

function hasOtherContent(body: JsonObject): boolean {
  return Object.entries(body).some(([key, value]) => {
    const name = normalizeFieldName(key);
    if (name === "status") return isStateField(name, value);
    const isOutcome =
      OUTCOME_FIELD_PATTERNS.some((fieldPattern) => fieldPattern.test(name)) || isFailureCode(name, value, false);
    return value !== 0 && !isEmpty(value) && !isOutcome && !HAS_MORE_FIELD_PATTERN.test(name);
  });
}
