import { isEmpty, omitIfEmpty, omitUndefined } from "../json/values.js";
import { IDEMPOTENCY_KEY_PATTERN } from "../language/input-names.js";
import type { Operation } from "../model/catalog.js";
import type { CallerConfig, InjectedInputs } from "../model/identity.js";
import type { Definitions, Schema } from "../model/schema.js";
import { listArgumentPaths } from "../plan/steps.js";
import { getPrimaryVariant, getSchemaProperties } from "../schema/variants.js";
import type { Action } from "./analysis/action.js";
import type { ToolCandidate } from "./candidate.js";
import { removeArgument } from "./overrides/argument-overrides.js";

type ClaimInput = { path: string[]; claim: string };

const UUID_LENGTH = 36;

/** A parameter or a top-level body field. */
interface InputField {
  path: string[];
  name: string;
  schema: Schema;
}

export function planInjectedInputs(
  action: Action,
  definitions: Definitions,
  caller: CallerConfig = {},
): InjectedInputs {
  const { operation } = action;
  // Filling a body field of a PATCH would transfer another user's record to the caller.
  const claims = findClaimInputs(operation, definitions, caller).filter(
    ({ path }) => path.length === 1 || operation.form !== "patch",
  );
  return omitUndefined({ claims: omitIfEmpty(claims), idempotencyKey: findIdempotencyKeyPath(action, definitions) });
}

/** Removes the arguments that are filled from `caller` claims, and makes the idempotency key optional. */
export function removeInjectedArguments(candidate: ToolCandidate, caller: CallerConfig = {}): ToolCandidate {
  if (candidate.isWorkflow) return candidate;
  const { definitions } = candidate.source.catalog;
  const findArgumentsByPath = (getPaths: (action: Action) => string[][]): string[] =>
    [...candidate.actions, ...candidate.includedActions].flatMap((action) => {
      const paths = getPaths(action).map((path) => path.join("\n"));
      if (paths.length === 0) return [];
      const steps = candidate.steps.filter(({ operation }) => operation === action.operation.id);
      const boundArguments = steps.flatMap(({ input }) => listArgumentPaths({ fields: input }));
      return boundArguments.filter(([, path]) => paths.includes(path.join("\n"))).map(([argument]) => argument);
    });
  const claimArguments = findArgumentsByPath(({ operation }) =>
    findClaimInputs(operation, definitions, caller).map(({ path }) => path),
  );
  const idempotencyArguments = findArgumentsByPath((action) =>
    [findIdempotencyKeyPath(action, definitions)].filter((path) => path !== undefined),
  );
  if (claimArguments.length + idempotencyArguments.length === 0) return candidate;
  const args = candidate.args.map((argument) =>
    idempotencyArguments.includes(argument.name) ? { ...argument, required: false } : argument,
  );
  return claimArguments.reduce(removeArgument, { ...candidate, args });
}

/** Whether a claim in `bind` restricts `operation` to the caller's records. */
export function isScopedToCaller(operation: Operation, definitions: Definitions, bind: CallerConfig["bind"]): boolean {
  // A body field sets the owner of a new record, but does not restrict access to the record identified by the path.
  const isCreation = operation.form === "submit" && operation.inputs.every(({ role }) => role !== "identifier");
  return findClaimInputs(operation, definitions, { bind }).some(({ path }) => path.length === 1 || isCreation);
}

function findClaimInputs(operation: Operation, definitions: Definitions, caller: CallerConfig): ClaimInput[] {
  const { bind = {}, headers } = caller;
  const claimsByName = { ...headers, ...bind };
  if (isEmpty(claimsByName)) return [];
  const isHeader = ([key = ""]: string[]): boolean => operation.binding.parameters?.[key]?.in === "header";
  return listInputFields(operation, definitions).flatMap(({ path, name }) => {
    const claimEntries = Object.entries(isHeader(path) ? claimsByName : bind);
    const [, claim] = claimEntries.find(([inputName]) => inputName.toLowerCase() === name.toLowerCase()) ?? [];
    return claim === undefined ? [] : [{ path, claim }];
  });
}

function findIdempotencyKeyPath({ operation, effect }: Action, definitions: Definitions): string[] | undefined {
  if (effect === "read" || operation.hints) return undefined;
  return listInputFields(operation, definitions).find(({ path, name, schema }) => {
    if (!IDEMPOTENCY_KEY_PATTERN.test(name)) return false;
    const { type = "string", pattern, minLength = 0, maxLength = UUID_LENGTH } = getPrimaryVariant(schema, definitions);
    const isNonIdentifier = operation.inputs.some(({ key, role }) => key === path[0] && role !== "identifier");
    return isNonIdentifier && type === "string" && !pattern && minLength <= UUID_LENGTH && maxLength >= UUID_LENGTH;
  })?.path;
}

function listInputFields({ inputs }: Operation, definitions: Definitions): InputField[] {
  return inputs.flatMap(({ key, name, role, schema }) => {
    if (role !== "payload") return [{ path: [key], name, schema }];
    const fields = Object.entries(getSchemaProperties(schema, definitions));
    return fields.map(([field, fieldSchema]) => ({ path: [key, field], name: field, schema: fieldSchema }));
  });
}
