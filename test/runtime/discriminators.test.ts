import { expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { createTempDirectory } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  booleanSchema,
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createRequestBody,
  createSchemaRef,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

const createSubtype = (parentName: string, properties: object, requiredNames?: string[]) => ({
  allOf: [createSchemaRef(parentName), createObjectSchema(properties, { required: requiredNames })],
});
const createDiscriminator = (propertyName: string, mapping?: object, defaultMapping?: string) => ({
  discriminator: { propertyName, mapping, defaultMapping },
});
const schemas = {
  Pet: createObjectSchema(
    { petType: stringSchema, name: stringSchema, friend: createSchemaRef("Pet") },
    {
      required: ["petType"],
      ...createDiscriminator("petType", { cat: createSchemaRef("Cat").$ref, kitten: "Cat", dog: "Dog" }),
    },
  ),
  Cat: createSubtype("Pet", { lives: integerSchema }),
  Dog: createSubtype("Pet", { bark: booleanSchema }, ["bark"]),
  Lizard: createSubtype("Pet", { rocks: booleanSchema }),
  Card: createObjectSchema({ number: stringSchema }),
  Bank: createObjectSchema({ method: stringSchema, iban: stringSchema }),
  Payment: {
    oneOf: [createSchemaRef("Card"), createSchemaRef("Bank")],
    ...createDiscriminator("method", { card: "Card", bank: "Bank", cash: "./cash.json" }),
  },
  Order: createSubtype("Payment", { cents: integerSchema }),
  Shape: createObjectSchema({ kind: stringSchema }, createDiscriminator("kind")),
  Circle: createSubtype("Shape", { radius: integerSchema }),
  Node: createObjectSchema(
    { type: stringSchema },
    {
      oneOf: [createSchemaRef("Leaf"), createSchemaRef("Other")],
      ...createDiscriminator("type", { leaf: "Leaf" }, "Other"),
    },
  ),
  Leaf: createSubtype("Node", { value: integerSchema }),
  Other: createSubtype("Node", { payload: stringSchema }),
};
const spec = createOpenApiSpec(
  {
    "POST /pets": createRequestBody(createSchemaRef("Pet")),
    "POST /dogs": createRequestBody(createSchemaRef("Dog")),
    "POST /shelters": createRequestBody(createObjectSchema({ pets: createArraySchema(createSchemaRef("Pet")) })),
    "POST /orders": createRequestBody(createSchemaRef("Order")),
    "POST /shapes": createRequestBody(createSchemaRef("Shape")),
    "POST /nodes": createRequestBody(createSchemaRef("Node")),
  },
  { openapi: "3.2.0", components: { schemas } },
);
const api = await startMockApi();
const server = await serveSpec(
  `${createTempDirectory({ "spec.json": spec, "cash.json": createObjectSchema({ till: integerSchema }) })}/spec.json`,
  api,
);
const getProperties = (operation: string) => server.getTool(operation).inputSchema.properties;

test("a parent's tool has the mapped values and the fields of its subtypes", () => {
  const expectedProperties = {
    petType: { enum: ["cat", "kitten", "dog", "Lizard"] },
    name: stringSchema,
    lives: { type: "integer", description: "Only with petType cat or kitten." },
    bark: { type: "boolean", description: "Required with petType dog." },
    rocks: { type: "boolean" },
  };
  expect(getProperties("POST /pets")).toMatchObject(expectedProperties);
  expect(getProperties("POST /shelters").pets.items).toMatchObject({ properties: expectedProperties });
});

test("a subtype's tool has only its own value and fields", () => {
  expect(getProperties("POST /dogs").petType.enum).toEqual(["dog"]);
  expect(getProperties("POST /dogs")).not.toHaveProperty("lives");
});

test("a oneOf mapping defines the enum values, even if a variant does not declare the property", () => {
  expect(getProperties("POST /orders")).toMatchObject({
    method: { enum: ["card", "bank", "cash"] },
    till: { type: "integer" },
    cents: integerSchema,
  });
});

test("implicit values and values with a defaultMapping are described but not enforced", () => {
  expect(getProperties("POST /shapes").kind).toEqual({ type: "string", description: "One of Circle, Shape." });
  expect(getProperties("POST /nodes").type).toEqual({
    type: "string",
    description: "One of leaf, another value, or none.",
  });
});

test.for([
  ["POST /pets", { petType: "cat", lives: 9, friend: { petType: "dog", bark: true } }],
  ["POST /orders", { method: "card", number: "1", cents: 5 }],
  ["POST /shapes", { kind: "circle", radius: 2 }],
  ["POST /nodes", { type: "leaf", value: 1 }],
  ["POST /nodes", { type: "branch", payload: "p" }],
  ["POST /nodes", { payload: "p" }],
] as const)("%s sends %j", async ([operation, args]) => {
  await server.callExpectingSuccess(operation, args);
  expect(JSON.parse(api.requests[0].text)).toEqual(args);
});

test.for([
  [{ petType: "Cat" }, /petType is not one of the allowed values/],
  [{ petType: "dog" }, /bark is required/],
  [{ petType: "cat", lives: "many" }, /lives must be integer/],
] as const)("the variant of %j is validated", async ([args, expectedMessage]) => {
  expect((await server.callExpectingError("POST /pets", args)).error).toMatch(expectedMessage);
});
