import * as fc from "fast-check";
import { expect, test } from "vitest";
import { SchemaDiff } from "../../src/diff/schema-diff.ts";
import {
  createArraySchema,
  createObjectSchema,
  createRequestBody,
  createResponses,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";
import { createShopProject } from "./shop-project.ts";

const createRef = (name) => ({ $ref: name });
const createVariant = (kind, properties, required = []) => ({
  type: "object",
  properties: { kind: { type: "string", enum: [kind] }, ...properties },
  required,
});
const catSchema = createVariant("cat", { name: stringSchema, lives: integerSchema });
const dogSchema = createVariant("dog", { name: stringSchema, tricks: integerSchema });
const compareUnions = (oldVariants, newVariants, isInput = true) =>
  new SchemaDiff({}, {}, isInput).findChanges({ anyOf: oldVariants }, { anyOf: newVariants });

test.each([
  ["reordered variants", [dogSchema, catSchema], []],
  [
    "a field removed from one variant",
    [createVariant("cat", { lives: integerSchema }), dogSchema],
    [{ kind: "removed", path: "name", variant: 'the variant with kind "cat"' }],
  ],
  [
    "a field that one variant requires",
    [{ ...catSchema, required: ["name"] }, dogSchema],
    [{ kind: "required", path: "name", variant: 'the variant with kind "cat"' }],
  ],
  [
    "a bound in one variant",
    [catSchema, createVariant("dog", { name: { ...stringSchema, maxLength: 5 }, tricks: integerSchema })],
    [{ kind: "narrowed", path: "name", detail: "more than its maxLength of 5" }],
  ],
  ["a removed variant", [dogSchema], [{ kind: "narrowed", path: "", detail: 'the variant with kind "cat"' }]],
  [
    "an added variant",
    [catSchema, dogSchema, createVariant("fox", { name: stringSchema })],
    [{ kind: "widened", path: "", detail: 'the variant with kind "fox"' }],
  ],
])("an input union is compared by variant: %s", (_, newVariants, expected) => {
  expect(compareUnions([catSchema, dogSchema], newVariants)).toEqual(expected);
});

test("reports result fields that only a removed variant declared as removed", () => {
  expect(compareUnions([catSchema, dogSchema], [dogSchema], false).filter(({ kind }) => kind === "removed")).toEqual([
    { kind: "removed", path: "lives" },
  ]);
});

test("recursive unions equal their reordered copy, and differ once a reachable field is removed", () => {
  const names = ["A", "B", "C", "D"];
  const unionArbitrary = fc.shuffledSubarray(names, { minLength: 1 });
  const property = fc.property(
    fc.array(fc.tuple(unionArbitrary, unionArbitrary), { minLength: 4, maxLength: 4 }),
    (edges) => {
      const buildDefinitions = (reorderNames) =>
        Object.fromEntries(
          edges.map(([children, parents], index) => [
            names[index],
            createObjectSchema({
              id: stringSchema,
              children: createArraySchema({ anyOf: reorderNames(children).map(createRef) }),
              parent: { anyOf: reorderNames(parents).map(createRef) },
            }),
          ]),
        );
      const [oldDefinitions, newDefinitions] = [
        buildDefinitions((list) => list),
        buildDefinitions((list) => list.toReversed()),
      ];
      const diffDefinitions = () =>
        new SchemaDiff(oldDefinitions, structuredClone(newDefinitions), false).findChanges(
          createRef("A"),
          createRef("A"),
        );
      expect(diffDefinitions()).toEqual([]);
      delete newDefinitions[edges[0][0][0]].properties.id;
      expect(diffDefinitions()).toContainEqual(
        expect.objectContaining({ kind: "removed", path: expect.stringMatching(/id$/) }),
      );
    },
  );
  fc.assert(property, { seed: 5, numRuns: 100 });
});

test("a project with mutually recursive unions regenerates, and its diff shows a change in one variant", async () => {
  const [leafRef, branchRef] = ["Leaf", "Branch"].map((name) => createRef(`#/components/schemas/${name}`));
  const nodeSchema = createObjectSchema({
    label: stringSchema,
    children: createArraySchema({ anyOf: [leafRef, branchRef] }),
  });
  const rulesProject = await createShopProject("", {
    "shop.json": {
      openapi: "3.1.0",
      info: { title: "Rules", version: "1" },
      paths: {
        "/rules": { get: createResponses(leafRef), post: createRequestBody(createObjectSchema({ root: leafRef })) },
      },
      components: { schemas: { Leaf: nodeSchema, Branch: nodeSchema } },
    },
  });
  expect(JSON.parse((await rulesProject.runGenerate("--json")).stdout)).toMatchObject({ written: [], changes: [] });
  rulesProject.updateSpec((spec) => delete spec.components.schemas.Branch.properties.label);
  const { changes } = await rulesProject.runDiff();
  expect(changes.filter(({ severity }) => severity === "breaking").map(({ summary }) => summary)).toEqual([
    expect.stringContaining("Removed arguments: root.children[].label (in the variant Branch)"),
    expect.stringMatching(/^Removed result fields: .*children\[\]\.label \(in the variant Branch\)/),
  ]);
});

test("a body that is a union is compared by variant, although its fields are separate arguments", async () => {
  const petsProject = await createShopProject("", {
    "shop.json": {
      openapi: "3.1.0",
      info: { title: "Pets" },
      paths: { "/pets": { post: createRequestBody({ oneOf: [catSchema, dogSchema] }) } },
    },
  });
  petsProject.updateSpec((spec) => {
    delete spec.paths["/pets"].post.requestBody.content["application/json"].schema.oneOf[0].properties.name;
  });
  expect((await petsProject.runDiff()).changes).toContainEqual({
    tool: "create_pet",
    severity: "breaking",
    summary: expect.stringMatching(/^Removed arguments: (body\.)?name \(in the variant with kind "cat"\)\.$/),
  });
});
