import type { ConventionsConfig, OperationConfig } from "../../config/schema.js";
import { omitUndefined } from "../../json/values.js";
import type { Operation } from "../../model/catalog.js";
import type { Envelope } from "../../model/http.js";
import type { Paging } from "../../model/plan.js";
import type { Definitions } from "../../model/schema.js";
import { getObjectSchema } from "../../schema/variants.js";
import { inferPaging, listRequiredPagingInputs } from "./paging.js";

/** Returns the mcpgen.yaml settings for `operation`, falling back to those of its source. */
export type OperationConfigResolver = (operation: Operation) => OperationConfig;

export function resolveEnvelope({ envelope }: ConventionsConfig, inferredEnvelope?: Envelope): Envelope | undefined {
  if (envelope === undefined) return inferredEnvelope;
  if (envelope === false) return undefined;
  const success = { path: envelope.field.split("."), values: envelope.success };
  return omitUndefined({ success, data: envelope.data?.split(".") });
}

/** The configured `paging` applies only if `operation` has the input named by `paging.position`. */
export function resolvePaging(
  { paging }: ConventionsConfig,
  operation: Operation,
  definitions: Definitions,
): Paging | undefined {
  if (paging === false) return undefined;
  const position = paging && findInputPath(paging.position, operation, definitions);
  if (!paging || !position) return inferPaging(operation, definitions);
  const size = paging.size === undefined ? undefined : findInputPath(paging.size, operation, definitions);
  const isRequired = (path: string[] | undefined): boolean =>
    path?.length === 1 && operation.inputs.some(({ key, required }) => required && key === path[0]);
  const { style, first, maxSize } = paging;
  return omitUndefined({
    style,
    position,
    size,
    first,
    maxSize,
    next: paging.next?.split("."),
    declaresNext: (style === "token" && paging.next !== undefined) || undefined,
    required: listRequiredPagingInputs(isRequired(position), isRequired(size)),
  });
}

function findInputPath(name: string, { inputs }: Operation, definitions: Definitions): string[] | undefined {
  const parameter = inputs.find((input) => input.role === "option" && input.name === name);
  if (parameter) return [parameter.key];
  const bodyInput = inputs.find(({ role }) => role === "payload");
  const path = name.split(".");
  let schema = bodyInput?.schema;
  for (const key of path) schema = getObjectSchema(schema, definitions)?.properties[key];
  return bodyInput && schema ? [bodyInput.key, ...path] : undefined;
}
