import { getOwnProperty, mapValues } from "../../../json/values.js";
import { CURRENT_USER_PATH_PATTERN } from "../../../language/auth-words.js";
import type { Operation } from "../../../model/catalog.js";
import type { HttpBinding, HttpConnection } from "../../../model/http.js";
import type { PlannedOperation } from "../../../model/plan.js";
import type { Definitions, Schema } from "../../../model/schema.js";
import type { Step } from "../../../model/tool.js";
import type { OperationInputs } from "../../../runtime/index.js";
import { evaluateBinding } from "../../../runtime/index.js";
import { collectReachableDefinitions, getSubschemas } from "../../../schema/definitions.js";
import { getPrimaryVariant } from "../../../schema/variants.js";
import { isSecretName } from "../../../secrets/field-names.js";
import type { CheckContext } from "../../plugin.js";
import type { OpenApiConfig } from "../config.js";

const MAX_PROBES = 6;

export type ApiTarget = CheckContext<OpenApiConfig, HttpConnection, HttpBinding>;

/** A read request that checks the API. */
export interface Probe {
  catalogOperation: Operation;
  operation: PlannedOperation<HttpBinding>;
  inputs: OperationInputs;
  /** True if an input value is guessed, so an error response does not prove that the operation is broken. */
  hasGuessedInput: boolean;
}

/** Selects up to `MAX_PROBES` read operations that the server's tools call, most informative first. */
export function selectProbes({ name, catalog, contents, tools }: ApiTarget): Probe[] {
  const operationsById = new Map(catalog.operations.map((operation) => [operation.id, operation]));
  const steps = tools
    .filter(({ effect, isWorkflow, source }) => effect === "read" && !isWorkflow && source === name)
    .flatMap((tool) => tool.steps);
  const candidates = steps.flatMap((step) => {
    const [catalogOperation, operation] = [
      operationsById.get(step.operation),
      getOwnProperty(contents.operations, step.operation),
    ];
    return catalogOperation && operation && isSafeToProbe(catalogOperation, operation)
      ? createProbe(step, catalogOperation, operation, catalog.definitions)
      : [];
  });
  const getPenalty = ({ catalogOperation, operation, hasGuessedInput }: Probe): number =>
    8 * Number(hasGuessedInput) +
    4 * Number(catalogOperation.deprecated ?? false) +
    2 * Number(!CURRENT_USER_PATH_PATTERN.test(operation.binding.path)) +
    Number(!catalogOperation.output.schema);
  const selectedProbes: Probe[] = [];
  // The sort is stable, so tool rank breaks ties.
  for (const probe of candidates.sort((a, b) => getPenalty(a) - getPenalty(b))) {
    if (selectedProbes.length === MAX_PROBES || (probe.hasGuessedInput && selectedProbes.length >= 2)) break;
    const isNew = selectedProbes.every(({ catalogOperation }) => catalogOperation !== probe.catalogOperation);
    if (isNew && !canContainSecret(probe.catalogOperation.output.schema, catalog.definitions))
      selectedProbes.push(probe);
  }
  return selectedProbes;
}

function isSafeToProbe({ output }: Operation, { effect, binding }: PlannedOperation<HttpBinding>): boolean {
  return (
    effect === "read" &&
    (binding.method === "GET" || binding.method === "HEAD") &&
    binding.server === undefined &&
    output.kind !== "binary" &&
    !/stream|ndjson/i.test(binding.accept ?? "")
  );
}

function canContainSecret(schema: Schema | undefined, definitions: Definitions): boolean {
  const isSecretField = ([name, field]: [string, Schema]): boolean =>
    isSecretName(name) && !field.writeOnly && getPrimaryVariant(field, definitions).type === "string";
  const containsSecretField = (subschema: Schema): boolean =>
    Object.entries(subschema.properties ?? {}).some(isSecretField) ||
    getSubschemas(subschema).some(containsSecretField);
  return (
    schema !== undefined &&
    [schema, ...Object.values(collectReachableDefinitions([schema], definitions))].some(containsSecretField)
  );
}

function createProbe(
  step: Step,
  catalogOperation: Operation,
  operation: PlannedOperation<HttpBinding>,
  definitions: Definitions,
): Probe {
  // Binding empty arguments yields only the values fixed in mcpgen.yaml.
  const inputs: OperationInputs = mapValues(step.input, (binding) => evaluateBinding(binding, {}, new Map()));
  const isFromClaims = (key: string): boolean =>
    operation.injectedInputs?.claims?.some(({ path }) => path[0] === key) ?? false;
  let hasGuessedInput = false;
  for (const { key, role, schema } of catalogOperation.inputs) {
    if (!operation.input.required?.includes(key) || inputs[key] !== undefined || isFromClaims(key)) continue;
    const primarySchema = getPrimaryVariant(schema, definitions);
    const declaredValue = primarySchema.default ?? primarySchema.enum?.[0];
    inputs[key] = declaredValue ?? primarySchema.examples?.[0] ?? (primarySchema.type === "boolean" ? false : "1");
    hasGuessedInput ||= declaredValue === undefined || role === "identifier";
  }
  return { catalogOperation, operation, inputs, hasGuessedInput };
}
