import { expect, test } from "vitest";
import { parseOpenApi } from "../../../src/sources/openapi/index.ts";
import { createTempDirectory } from "../../support/files.ts";
import { startMockApi } from "../../support/mock-api.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createRequestBody,
  integerSchema,
  stringSchema,
} from "../../support/spec.ts";

const specServer = await startMockApi();
const selfUri = `${specServer.url}/api/openapi`;

async function readDefinitions($ref: string, specFields: object, files = {}, allowRefs?: string[]) {
  const spec = createOpenApiSpec(
    { "POST /pets": createRequestBody({ $ref }) },
    { openapi: "3.2.0", $self: selfUri, ...specFields },
  );
  const directory = createTempDirectory({ "spec.json": spec, ...files });
  const { catalog } = await parseOpenApi({ spec: `${directory}/spec.json`, allowRefs });
  expect(catalog.diagnostics).toEqual([]);
  return Object.values(catalog.definitions);
}

test.for([`${selfUri}#/components/schemas/Pet`, "openapi#/components/schemas/Pet"])(
  "resolves a reference to $self within the same document",
  async ($ref) => {
    expect(await readDefinitions($ref, { components: { schemas: { Pet: stringSchema } } })).toEqual([stringSchema]);
    expect(specServer.requests).toEqual([]);
  },
);

test("resolves a schema's $id against $self, and uses it as the base URI of nested references", async () => {
  const petSchema = createObjectSchema(
    { tag: { $ref: "tag" }, age: { $ref: "#/$defs/age" } },
    { $id: "schemas/pet", $defs: { age: integerSchema } },
  );
  const schemas = { Pet: petSchema, Tag: { $id: `${specServer.url}/api/schemas/tag`, ...stringSchema } };
  expect((await readDefinitions("schemas/pet", { components: { schemas } })).slice(1)).toEqual([
    stringSchema,
    integerSchema,
  ]);
});

test.for([`${specServer.url}/api/shared/pets#/$defs/Pet`, "shared/pets#/$defs/Pet"])(
  "resolves a URI under $self to a local sibling file",
  async ($ref) => {
    const petsDocument = {
      $self: `${specServer.url}/api/shared/pets`,
      $defs: { Pet: { $ref: "../openapi#/components/schemas/Name" } },
    };
    const definitions = await readDefinitions(
      $ref,
      { components: { schemas: { Name: stringSchema } } },
      { "shared/pets.yaml": petsDocument },
    );
    expect(definitions).toContainEqual(stringSchema);
    expect(specServer.requests).toEqual([]);
  },
);

test("downloads a reference relative to $self if allowRefs permits it", async () => {
  specServer.setResponses({ body: integerSchema });
  expect(await readDefinitions("pet.json", {}, { "pet.json": stringSchema }, [specServer.url])).toEqual([
    integerSchema,
  ]);
  expect(specServer.getRequestLines()).toEqual(["GET /api/pet.json"]);
});

test("loads a spec that references 300 files", async () => {
  const fileNames = Array.from({ length: 300 }, (_, index) => `part${index}.json`);
  const files = Object.fromEntries(fileNames.map((name) => [name, stringSchema]));
  const rootSchema = createObjectSchema(Object.fromEntries(fileNames.map((name) => [name, { $ref: name }])));
  expect(
    await readDefinitions("whole.json", { $self: undefined }, { ...files, "whole.json": rootSchema }),
  ).toHaveLength(301);
});

test("finishes a chain of downloads although another reference is not a valid URI", async () => {
  specServer.setResponses(({ path }) => ({ body: path === "/first.json" ? { $ref: "last.json" } : integerSchema }));
  const specFields = { $self: undefined, "x-unused": { $ref: "http://[" } };
  const definitions = await readDefinitions(`${specServer.url}/first.json`, specFields, {}, [specServer.url]);
  expect(definitions).toContainEqual(integerSchema);
});

test("ignores an $id that is not a valid URI", async () => {
  const files = { "pet.json": { $id: "http://[", $ref: "name.json" }, "name.json": stringSchema };
  expect(await readDefinitions("pet.json", { $self: undefined }, files)).toContainEqual(stringSchema);
});

test("loads the file that a property named discriminator references", async () => {
  const files = { "pet.json": createObjectSchema({ discriminator: { $ref: "name.json" } }), "name.json": stringSchema };
  expect(await readDefinitions("pet.json", { $self: undefined }, files)).toContainEqual(stringSchema);
});
