import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseOpenApi } from "../../../src/sources/openapi/index.ts";
import { createNotesSpec, createWorkspace, expectInputError } from "../../cli/fixtures.ts";
import type { ReportedTool } from "../../support/cli.ts";
import { createTempDirectory } from "../../support/files.ts";
import { createOpenApiSpec, createParameter } from "../../support/spec.ts";

const LIST_OPERATION_PATH = "$.paths['/notes'].get";
const FILTER_PARAMETERS = ["tag", "author", "colour"].map((name) => createParameter("query", name));

function createOverlayWorkspace(actions: object[], overlayFields = {}) {
  const overlay = { overlay: "1.2.0", info: { title: "Fixes", version: "1" }, actions, ...overlayFields };
  return createWorkspace({
    "spec.json": createNotesSpec({ "GET /notes": { parameters: FILTER_PARAMETERS } }),
    "fix.json": overlay,
  });
}

async function listToolsWithOverlay(actions: object[], overlayFields = {}): Promise<ReportedTool[]> {
  return (
    await createOverlayWorkspace(actions, overlayFields).runJson(
      "tools",
      "spec.json",
      "--overlay",
      "fix.json",
      "--json",
      "--access",
      "all",
    )
  ).tools;
}

const getFilterNames = (tools: ReportedTool[]) =>
  Object.keys(tools.find(({ name }) => name === "list_notes")?.inputSchema.properties ?? {}).filter(
    (name) => !["limit", "cursor", "fields"].includes(name),
  );

test.each([
  ["removes several array items", [{ target: `${LIST_OPERATION_PATH}.parameters[0,2,0]`, remove: true }], ["author"]],
  ["removes by a filter", [{ target: "$..parameters[?@.name == 'tag']", remove: true }], ["author", "colour"]],
  [
    "appends to an array",
    [{ target: `${LIST_OPERATION_PATH}.parameters`, update: createParameter("query", "since") }],
    ["tag", "author", "colour", "since"],
  ],
  [
    "merges into an object",
    [{ target: LIST_OPERATION_PATH, update: { parameters: [createParameter("query", "since")] } }],
    ["tag", "author", "colour", "since"],
  ],
  [
    "replaces a scalar",
    [{ target: `${LIST_OPERATION_PATH}.parameters[0].name`, update: "label" }],
    ["label", "author", "colour"],
  ],
  [
    "copies a node and then updates the copy",
    [
      { target: `${LIST_OPERATION_PATH}.parameters`, copy: `${LIST_OPERATION_PATH}.parameters[0]` },
      { target: `${LIST_OPERATION_PATH}.parameters[-1]`, update: { name: "topic" } },
    ],
    ["tag", "author", "colour", "topic"],
  ],
])("an overlay %s", async (_, actions, expectedNames) => {
  expect(getFilterNames(await listToolsWithOverlay(actions))).toEqual(expectedNames);
});

test("applies a reusable action", async () => {
  const components = { actions: { drop: { fields: { remove: true } } } };
  const tools = await listToolsWithOverlay([{ $ref: "#/components/actions/drop", target: "$.paths.*.delete" }], {
    components,
  });
  expect(tools.map(({ name }) => name).sort()).toEqual(["create_note", "get_note", "list_notes"]);
});

test("records and copies an overlay, and reports an action without matches", async () => {
  const { runJson, readFile } = createOverlayWorkspace([{ target: "$.paths['/gone']", remove: true }]);
  await runJson("spec.json", "--overlay", "fix.json", "-o", "out", "--json");
  expect(parse(readFile("out/mcpgen.yaml")).sources.notes.overlays).toEqual(["../fix.json"]);
  expect(readFile("out/sources/notes/fix.json")).toBe(readFile("fix.json"));
  const { warnings } = await runJson("generate", "-o", "out", "--json");
  expect(warnings).toEqual(["fix.json#/actions/0: The action's target matches no node in the spec."]);
});

test.each([
  [{ target: "$.paths[?(process.exit(7))]", remove: true }, "fix.json#/actions/0/target: Invalid JSONPath"],
  [{ target: "$.info" }, "fix.json#/actions/0: Invalid action: expected exactly one of update, copy or remove."],
  [{ target: "$", update: { paths: [] } }, 'Cannot merge an array into "paths", which is an object.'],
  [
    { target: "$.info", copy: "$.paths.*" },
    "fix.json#/actions/0/copy: The copy expression must match exactly one node",
  ],
  [{ target: "$", remove: true }, "the document root cannot be removed."],
])("rejects the action %j", async (action, expectedMessage) => {
  expect(
    await expectInputError(createOverlayWorkspace([action]).runCli("tools", "spec.json", "--overlay", "fix.json")),
  ).toContain(expectedMessage);
});

test("rejects a file that is not an overlay", async () => {
  expect(await expectInputError(createWorkspace().runCli("spec.json", "--overlay", "spec.json"))).toContain(
    "not an OpenAPI Overlay",
  );
});

test("updates only the targeted use of a local $ref, and warns about an external $ref", async () => {
  const tagReference = { $ref: "#/components/parameters/tag" };
  const spec = createOpenApiSpec(
    {
      "GET /notes": { parameters: [tagReference, { $ref: "more.json" }] },
      "GET /drafts": { parameters: [tagReference] },
    },
    { components: { parameters: { tag: createParameter("query", "tag") } } },
  );
  const overlay = {
    overlay: "1.1.0",
    actions: [{ target: `${LIST_OPERATION_PATH}.parameters[*]`, update: { required: true } }],
  };
  const directory = createTempDirectory({
    "spec.json": spec,
    "more.json": createParameter("query", "author"),
    "fix.json": overlay,
  });
  const { catalog } = await parseOpenApi({ spec: `${directory}/spec.json`, overlays: [`${directory}/fix.json`] });
  expect(catalog.operations.map(({ inputs }) => inputs.map(({ required: isRequired }) => isRequired))).toEqual([
    [true, false],
    [false],
  ]);
  expect(catalog.diagnostics).toMatchObject([{ cause: expect.stringContaining('a $ref to "more.json"') }]);
});
