import * as fc from "fast-check";
import { expect, test } from "vitest";
import { curateTools } from "../../src/curate/index.ts";
import { createToolListing } from "../../src/plan/listing.ts";
import { listToolOperations } from "../../src/plan/steps.ts";
import { parseOpenApi } from "../../src/sources/openapi/index.ts";
import { resolveSpecFile } from "../support/files.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createResponses,
  stringSchema,
} from "../support/spec.ts";

const segmentArbitrary = fc.constantFrom(
  ..."users user orders items search latest me lock unlock v1 {id} {name} a.list x:cancel 订单 settings constructor __proto__".split(
    " ",
  ),
  "a_very_long_collection_name_that_goes_on_and_on_for_ever_and_ever",
);
const fieldArbitrary = fc.constantFrom(
  "id",
  "name",
  "q",
  "limit",
  "page",
  "fields",
  "include",
  "a[b]",
  "<",
  "名",
  "__proto__",
  "body",
);
const recordSchema = createObjectSchema({ id: stringSchema, name: stringSchema });
const operationArbitrary = fc.record({
  method: fc.constantFrom("GET", "POST", "PUT", "PATCH", "DELETE"),
  segments: fc.array(segmentArbitrary, { maxLength: 5 }),
  options: fc.uniqueArray(fieldArbitrary, { maxLength: 3 }),
  fields: fc.uniqueArray(fieldArbitrary, { maxLength: 3 }),
  output: fc.constantFrom({}, createResponses(recordSchema), createResponses(createArraySchema(recordSchema))),
  summary: fc.constantFrom(undefined, "List things", "Delete it", "删除订单", "<b></b>"),
  deprecated: fc.boolean(),
});

test("any spec yields portable, uniquely named tools that cover every operation and do not mix write effects", async () => {
  const property = fc.asyncProperty(
    fc.array(operationArbitrary, { minLength: 1, maxLength: 25 }),
    async (operations) => {
      const entries = operations.map(({ method, segments, options: queryNames, fields, output, ...definition }) => [
        `${method} /${segments.join("/")}`,
        {
          ...definition,
          ...output,
          parameters: queryNames.map((name) => createParameter("query", name)),
          ...(method !== "GET" &&
            createRequestBody(createObjectSchema(Object.fromEntries(fields.map((name) => [name, stringSchema]))))),
        },
      ]);
      const { catalog } = await parseOpenApi({ spec: resolveSpecFile(createOpenApiSpec(Object.fromEntries(entries))) });
      const { plan, lockState } = curateTools([catalog], { sources: {} });
      const plannedOperations = plan.sources[0]?.operations ?? {};

      expect(curateTools([catalog], { sources: {} }, structuredClone(lockState))).toMatchObject({ plan, lockState });
      expect(new Set(plan.tools.flatMap(listToolOperations))).toEqual(new Set(catalog.operations.map(({ id }) => id)));
      expect(new Set(plan.tools.map(({ name }) => name)).size).toBe(plan.tools.length);
      for (const tool of plan.tools) {
        const { name, description, inputSchema } = createToolListing(tool, () => true);
        expect(name).toMatch(/^[a-z][a-z0-9]*(_[a-z0-9]+)+$/);
        expect(name.length + plan.name.length).toBeLessThanOrEqual(57);
        expect(description).toMatch(/Do not use/);
        expect(description).not.toMatch(/undefined| {2}/);
        for (const key of Object.keys(inputSchema.properties)) expect(key).toMatch(/^[A-Za-z_]\w{0,63}$/);
        for (const id of listToolOperations(tool))
          expect([tool.effect, "read"]).toContain(plannedOperations[id]?.effect);
      }
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 150 });
});
