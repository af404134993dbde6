import { getOwnProperty } from "../json/values.js";
import type { PlannedSource } from "../model/plan.js";
import type { Schema } from "../model/schema.js";
import type { Tool } from "../model/tool.js";
import { getObjectSchema } from "../schema/variants.js";
import { getRequestFormat } from "./operations.js";
import { listArgumentPaths } from "./steps.js";

/** Returns one entry for each operation input that an argument is bound to, with that input's exact schema. */
export function listArgumentUsages(
  { steps }: Tool,
  { operations, definitions }: PlannedSource,
): { name: string; schema?: Schema; isRequired: boolean; sentIn?: string }[] {
  return steps.flatMap((step) =>
    listArgumentPaths({ fields: step.input }).map(([name, path]) => {
      const { input, binding } = (step.source ? undefined : getOwnProperty(operations, step.operation)) ?? {};
      const request = binding && getRequestFormat(binding);
      let schema: Schema | undefined = input;
      let isRequired = false;
      for (const key of path) {
        const objectSchema = getObjectSchema(schema, definitions);
        isRequired = objectSchema?.required?.includes(key) ?? false;
        schema = getOwnProperty(objectSchema?.properties, key);
      }
      const isMainInput = step.include === undefined && !step.match;
      return {
        name,
        schema: step.each === name ? { type: "array" as const, items: schema } : isMainInput ? schema : undefined,
        isRequired: isRequired && isMainInput,
        sentIn: request && isMainInput ? (getOwnProperty(request.parameters, path[0] ?? "")?.in ?? "body") : undefined,
      };
    }),
  );
}
