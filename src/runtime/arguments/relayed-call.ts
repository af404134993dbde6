import type { ObjectSchema } from "../../model/schema.js";
import { createArgumentError } from "./argument-error.js";
import { coerceToObject, type ToolArguments } from "./bindings.js";
import { validateArguments } from "./tool-arguments.js";

/** Parses the `{name, arguments}` input of a call tool. The target tool validates `arguments`. */
export function parseRelayedCall(rawArgs: ToolArguments, schema: ObjectSchema): { name: string; args: ToolArguments } {
  const { arguments: targetArguments, ...otherArguments } = rawArgs;
  const { name } = validateArguments(otherArguments, schema);
  const args = coerceToObject(targetArguments || {});
  if (!args) throw createArgumentError("arguments", "must be an object or a JSON-encoded object");
  return { name: String(name), args };
}
