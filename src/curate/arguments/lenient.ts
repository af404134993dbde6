import type { ConventionsConfig } from "../../config/schema.js";
import type { Operation } from "../../model/catalog.js";
import type { Definitions } from "../../model/schema.js";
import { canValidateLeniently } from "../../plan/lenient-inputs.js";
import { getRequestFormat } from "../../plan/operations.js";

/** Returns the keys of the inputs whose schemas are not enforced, or undefined unless `validation` is "lenient". */
export function listLenientInputs(
  { binding, inputs }: Operation,
  { validation }: ConventionsConfig,
  definitions: Definitions,
): string[] | undefined {
  const request = getRequestFormat(binding);
  if (validation !== "lenient" || !request) return undefined;
  return inputs.filter((input) => canValidateLeniently(request, input, definitions)).map(({ key }) => key);
}
