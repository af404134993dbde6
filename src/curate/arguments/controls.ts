import type { Schema } from "../../model/schema.js";
import type { Tool } from "../../model/tool.js";
import type { Action } from "../analysis/action.js";
import type { ToolCandidate } from "../candidate.js";
import { type Argument, findUnusedName } from "./argument.js";

/** Creates `limit`, `cursor` and `fields`. Their descriptions are short because the server instructions cover them. */
export function createControlArguments(
  { actions, effect }: ToolCandidate,
  listedArguments: Argument[],
): { names?: Tool["controls"]; properties: Record<string, Schema> } {
  const hasNoFields = ({ operation }: Action): boolean =>
    /^(none|binary)$/.test(operation.output.kind) || operation.form === "probe";
  if (effect !== "read" || actions.every(hasNoFields)) return { properties: {} };
  const getControlName = (name: string): string => findUnusedName({ args: listedArguments }, name, `result_${name}`);
  const names = { limit: getControlName("limit"), cursor: getControlName("cursor"), fields: getControlName("fields") };
  const fieldsSchema: Schema = { type: "array", items: { type: "string" }, description: "Result fields to show." };
  if (!actions.some(({ isList }) => isList))
    return { names: { fields: names.fields }, properties: { [names.fields]: fieldsSchema } };
  const properties: Record<string, Schema> = {
    [names.limit]: { type: "integer", minimum: 1 },
    [names.cursor]: { type: "string", description: "A next_cursor." },
    [names.fields]: fieldsSchema,
  };
  return { names, properties };
}
