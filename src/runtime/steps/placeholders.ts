import { BODY_INPUT_KEY } from "../../http/body.js";
import { isObject } from "../../json/values.js";
import type { OperationCall } from "../backend.js";
import { ToolError } from "../errors.js";
import { REDACTED } from "../secrets.js";

export function hasPlaceholder(value: unknown): boolean {
  if (typeof value === "string") return value.includes(REDACTED);
  return typeof value === "object" && value !== null && Object.values(value).some(hasPlaceholder);
}

/** Rejects an update that would overwrite a secret with its redaction placeholder. */
export function assertNoPlaceholder(originalCall: OperationCall, mergedCall: OperationCall): void {
  if (originalCall.operation.binding.restoresRedactedValues) return;
  const findPlaceholderFields = ({ inputs }: OperationCall): string[] => {
    const body = inputs[BODY_INPUT_KEY];
    const fields = isObject(body) ? body : { body };
    return Object.keys(fields).filter((key) => hasPlaceholder(fields[key]));
  };
  const inputFields = findPlaceholderFields(originalCall);
  if (inputFields.length === 0) return;
  const fields = findPlaceholderFields(mergedCall).filter((key) => inputFields.includes(key));
  if (fields.length === 0) return;
  throw new ToolError(
    `Nothing was written: the inputs listed in fields contain ${REDACTED}, which would overwrite a hidden value. Omit them, or provide the full values.`,
    { fields },
  );
}
