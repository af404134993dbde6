import { BODY_INPUT_KEY } from "../../http/body.js";
import { isObject } from "../../json/values.js";
import { FALSE_VALUE_PATTERN } from "../../language/flag-values.js";
import type { PlannedOperation } from "../../model/plan.js";
import { getRequestFormat } from "../../plan/operations.js";
import { isRevealSecretsFlag } from "../../secrets/field-names.js";
import type { OperationInputs } from "../backend.js";
import type { ValidationIssue } from "./coerce.js";

const SECRET_FLAG_MESSAGE =
  "requests secrets, which this tool does not return. The user can set `effect: credential` for it in mcpgen.yaml";
const MAX_SEARCH_DEPTH = 3;

/** Reports inputs such as `include_secrets: true`, which would expose secrets in arbitrarily named fields. */
export function findSecretFlags(inputs: OperationInputs, { effect, binding }: PlannedOperation): ValidationIssue[] {
  if (effect === "credential" || !getRequestFormat(binding)) return [];
  const findFlags = (value: unknown, path: string[]): ValidationIssue[] => {
    if (!isObject(value) || path.length >= MAX_SEARCH_DEPTH) return [];
    return Object.entries(value).flatMap(([key, member]) => {
      if (typeof member !== "object") {
        const isEnabled = isRevealSecretsFlag(key) && !FALSE_VALUE_PATTERN.test(String(member));
        return isEnabled ? [{ path: [...path, key], message: SECRET_FLAG_MESSAGE }] : [];
      }
      // The body of a write is data to store, and may contain a setting with such a name.
      return effect === "read" || key !== BODY_INPUT_KEY ? findFlags(member, [...path, key]) : [];
    });
  };
  return findFlags(inputs, []);
}
