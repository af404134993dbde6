import { expect, test } from "vitest";
import { planGeneration } from "../../../src/app/generate/plan-generation.ts";
import { expandInputSchema } from "../../../src/runtime/search/full-schema.ts";
import { getObjectSchema, getSchemaVariants } from "../../../src/schema/variants.ts";
import { createTempDirectory, resolveSpecFile } from "../../support/files.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createRequestBody,
  createResponses,
  createSchemaRef,
  stringSchema,
} from "../../support/spec.ts";

const mapRange = (count, createItem) => Array.from({ length: count }, (_, index) => createItem(index));

test("ten levels of 1,000 references produce a tool that accepts every field", async () => {
  const schemas = Object.fromEntries(
    mapRange(10, (level) => [
      `L${level}`,
      createObjectSchema(
        Object.fromEntries(
          mapRange(1000, (index) => [`p${index}`, level < 9 ? createSchemaRef(`L${level + 1}`) : stringSchema]),
        ),
      ),
    ]),
  );
  const spec = createOpenApiSpec(
    { "POST /things": { ...createRequestBody(createSchemaRef("L0")), ...createResponses(createSchemaRef("L0")) } },
    { components: { schemas } },
  );
  const { plan } = await planGeneration({
    specs: [resolveSpecFile(spec)],
    options: {},
    directory: createTempDirectory(),
  });
  const [tool] = plan.tools;
  expect(new Set([...Object.keys(tool.inputSchema.properties), ...tool.abridged]).size).toBeGreaterThan(1000);
  expect(Object.keys(expandInputSchema(tool, tool.inputSchema, plan.sources[0], 50_000).properties)).toContain("p999");
});

test("a union keeps its variants beyond the 200th", () => {
  const union = { anyOf: mapRange(700, (index) => createObjectSchema({ [`p${index}`]: stringSchema })) };
  expect(Object.keys(getObjectSchema(union, {}).properties)).toHaveLength(700);
});

test("exponentially nested unions retain their last variant", () => {
  const definitions = Object.fromEntries(
    mapRange(40, (level) => [`U${level}`, { anyOf: [{ $ref: `U${level + 1}` }, { $ref: `U${level + 1}` }] }]),
  );
  const variants = getSchemaVariants(
    { anyOf: [{ $ref: "U0" }, { type: "boolean" }] },
    { ...definitions, U40: stringSchema },
  );
  expect(new Set(variants.map(({ type }) => type))).toEqual(new Set(["string", "boolean"]));
});
