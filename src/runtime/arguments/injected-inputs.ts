import { copyWithValueAtPath, getValueAtPath, isObject, type JsonObject } from "../../json/values.js";
import type { PlannedOperation } from "../../model/plan.js";
import type { OperationInputs } from "../backend.js";
import { type Caller, requireClaim } from "../caller.js";
import { CallRejectedError } from "../errors.js";
import { coerceToObject, isProvided } from "./bindings.js";

/** Adds the claims of `caller` and an idempotency key to `rawInputs`, where those inputs are missing. */
export function injectInputs(
  rawInputs: OperationInputs,
  operation: PlannedOperation,
  caller: Caller | undefined,
): OperationInputs {
  if (!operation.injectedInputs) return rawInputs;
  const { claims = [], idempotencyKey } = operation.injectedInputs;
  let inputs = rawInputs;
  const setIfMissing = (path: string[], value: string): void => {
    const [key = ""] = path;
    if (path.length > 1 && isProvided(inputs, key)) {
      // Validation rejects a non-object body later.
      const body = coerceToObject(inputs[key]);
      if (!body) return;
      inputs = { ...inputs, [key]: body };
    }
    if ((getValueAtPath(inputs as JsonObject, path) ?? null) === null)
      inputs = copyWithValueAtPath(inputs, path, value);
  };
  for (const { path, claim } of claims) setIfMissing(path, requireClaim(caller, claim));
  if (idempotencyKey) setIfMissing(idempotencyKey, crypto.randomUUID());
  return inputs;
}

/** Throws if a field of the validated `inputs` is bound to a claim and has a different value. */
export function assertClaimValues(
  inputs: OperationInputs,
  operation: PlannedOperation,
  caller: Caller | undefined,
): void {
  if (!operation.injectedInputs) return;
  const { claims = [], bound: boundClaims } = operation.injectedInputs;
  const assertMatchesClaim = (name: string, value: unknown, claim: string): void => {
    if (value !== undefined && (value === null || String(value) !== requireClaim(caller, claim)))
      throw createClaimMismatchError(name);
  };
  for (const { path, claim } of claims)
    assertMatchesClaim(path.at(-1) as string, getValueAtPath(inputs as JsonObject, path), claim);
  if (!boundClaims) return;
  const claimsByName = new Map(Object.entries(boundClaims).map(([name, claim]) => [normalizeFieldName(name), claim]));
  const queue: unknown[] = [inputs];
  for (const value of queue) {
    if (Array.isArray(value)) for (const item of value) queue.push(item);
    if (!isObject(value)) continue;
    for (const [name, member] of Object.entries(value)) {
      const claim = claimsByName.get(normalizeFieldName(name));
      if (claim === undefined) queue.push(member);
      else assertMatchesClaim(name, member, claim);
    }
  }
}

/** Many servers treat `tenantId`, `Tenant.ID` and `tenant_id[]` as `tenant_id`. */
function normalizeFieldName(name: string): string {
  return name.toLowerCase().replace(/(?<=.)\[.*|[^\p{L}\p{N}]/gsu, "");
}

export function createClaimMismatchError(name: string): CallRejectedError {
  return new CallRejectedError("denied", `${name} is set from your identity and cannot be overridden. Omit it.`);
}
