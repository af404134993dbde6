import { expect, test } from "vitest";
import { createWorkspace } from "../../cli/fixtures.ts";
import { startMockApi } from "../../support/mock-api.ts";
import { createObjectSchema, integerSchema, stringSchema } from "../../support/spec.ts";

const api = await startMockApi();

const READ_STEP = {
  stepId: "read",
  operationId: "$sourceDescriptions.notes.getNote",
  parameters: [{ name: "note_id", in: "path", value: "$inputs.note-id" }],
  successCriteria: [{ condition: "$statusCode == 200" }],
  outputs: { text: "$response.body#/text", unused: "$response.header.ETag" },
};
const WRITE_STEP = {
  stepId: "write",
  operationPath: "{$sourceDescriptions.notes.url}#/paths/~1notes/post",
  requestBody: {
    payload: { text: "Copy of {$steps.read.outputs.text}" },
    replacements: [{ target: "/stars", value: 3 }],
  },
  outputs: { id: "$response.body#/id" },
};
const INPUTS_SCHEMA = createObjectSchema(
  { "note-id": integerSchema, note: { $ref: "#/components/inputs/note" } },
  { required: ["note-id"] },
);

function createArazzoDocument(steps: object[], workflowFields = {}, otherWorkflows: object[] = []) {
  return {
    arazzo: "1.0.1",
    info: { title: "Flows", version: "1" },
    sourceDescriptions: [{ name: "notes", url: "spec.json", type: "openapi" }],
    workflows: [
      { workflowId: "copyNote", summary: "Copy a note", inputs: INPUTS_SCHEMA, steps, ...workflowFields },
      ...otherWorkflows,
    ],
    components: {
      inputs: { note: createObjectSchema({ text: stringSchema, stars: integerSchema }) },
      parameters: { first: { name: "note_id", in: "path", value: 1 } },
    },
  };
}

async function callWorkflow(document: object, args: object, sourceConfig = "") {
  const { runOrThrow: runOk, runJson } = createWorkspace({
    "flows.json": document,
    "out/mcpgen.yaml": `sources: {notes: {spec: ../spec.json, ${sourceConfig}}}`,
  });
  await runOk("generate", "-o", "out", "--arazzo", "flows.json", "--base-url", api.url, "--access", "write");
  return runJson("call", "out", "copy_note", JSON.stringify(args));
}

const getSentBodies = () => api.requests.flatMap(({ text }) => (text ? [JSON.parse(text)] : []));

test("converts a workflow to one tool that passes results between steps", async () => {
  api.setResponses({ body: { id: 7, text: "Milk" } }, { body: { id: 8 } });
  const document = createArazzoDocument([READ_STEP, WRITE_STEP], { outputs: { copy: "$steps.write.outputs.id" } });
  expect(await callWorkflow(document, { note_id: 7 })).toEqual({ data: { copy: 8 } });
  expect(api.getRequestLines()).toEqual(["GET /notes/7", "POST /notes"]);
  expect(getSentBodies()).toEqual([{ text: "Copy of Milk", stars: 3 }]);
});

test("resolves a response pointer inside the configured envelope", async () => {
  api.setResponses({ body: { code: 0, data: { text: "Milk" } } });
  const document = createArazzoDocument([{ ...READ_STEP, outputs: { text: "$response.body#/data/text" } }, WRITE_STEP]);
  await callWorkflow(document, { note_id: 7 }, "envelope: {field: code, success: [0], data: data}");
  expect(getSentBodies()).toEqual([{ text: "Copy of Milk", stars: 3 }]);
});

test("supports a nested workflow call and a reusable parameter", async () => {
  api.setResponses({ body: { text: "Milk" } });
  const steps = [{ ...READ_STEP, parameters: [{ reference: "$components.parameters.first", value: "$inputs.which" }] }];
  const calledWorkflow = {
    workflowId: "fetch",
    inputs: createObjectSchema({ which: integerSchema }),
    steps,
    outputs: { note: "$steps.read.outputs.text" },
  };
  const callStep = {
    stepId: "read",
    workflowId: "fetch",
    parameters: [{ name: "which", value: 5 }],
    outputs: { text: "$outputs.note" },
  };
  await callWorkflow(createArazzoDocument([callStep, WRITE_STEP], {}, [calledWorkflow]), {});
  expect(api.getRequestLines()).toEqual(["GET /notes/5", "POST /notes"]);
  expect(getSentBodies()).toEqual([{ text: "Copy of Milk", stars: 3 }]);
});

test("an argument cannot change the structure of a string payload", async () => {
  const payload = '{"text": "Note: {$inputs.note#/text}", "stars": {$inputs.note#/stars}}';
  await callWorkflow(createArazzoDocument([{ ...WRITE_STEP, requestBody: { payload } }]), {
    note_text: '", "id": "1',
    note_stars: 2,
  });
  expect(getSentBodies()).toEqual([{ text: 'Note: ", "id": "1', stars: 2 }]);
});

const createCriteriaFields = (criterion: object) => ({ successCriteria: [criterion] });

test.each([
  [{ onSuccess: [{ name: "jump", type: "goto", stepId: "write" }] }, "steps/0/onSuccess/0: Unsupported success action"],
  [
    createCriteriaFields({ type: "xpath", context: "$response.body", condition: "/a" }),
    "successCriteria/0: Unsupported criterion type xpath",
  ],
  [
    createCriteriaFields({ condition: "$statusCode = 200" }),
    "successCriteria/0: Invalid condition: unexpected token =",
  ],
  [
    createCriteriaFields({ type: "jsonpath", context: "$response.body", condition: "$[" }),
    "successCriteria/0: Invalid condition",
  ],
  [createCriteriaFields({ condition: "$url == 'a'" }), "successCriteria/0: Unsupported expression $url"],
  [{ operationId: "getNot" }, 'steps/0: Unknown operation "getNot". Did you mean getNote?'],
  [{ parameters: [{ name: "noteId", in: "path", value: 1 }] }, "has no path parameter noteId. Did you mean note_id?"],
  [{ parameters: [] }, "Missing required input note_id"],
  [
    { outputs: { text: "$response.header.Location" } },
    "steps/0/outputs/text: Unsupported expression $response.header.Location",
  ],
  [{ workflowId: "copyNote" }, "Recursive workflow calls are unsupported."],
])("skips a workflow with %j and reports the location", async (stepOverrides, expectedReason) => {
  const { runJson } = createWorkspace({
    "flows.json": createArazzoDocument([{ ...READ_STEP, ...stepOverrides }, WRITE_STEP]),
  });
  const { tools, skipped: skippedOperations } = await runJson(
    "tools",
    "spec.json",
    "--arazzo",
    "flows.json",
    "--json",
    "--access",
    "all",
  );
  expect(skippedOperations).toEqual([
    { operation: "workflow copy_note", reason: expect.stringContaining(expectedReason) },
  ]);
  expect(skippedOperations[0].reason).toMatch(/^flows.json#\/workflows\/0/);
  expect(tools).toHaveLength(4);
});

test("warns about an ignored failure action", async () => {
  const { runJson } = createWorkspace({
    "flows.json": createArazzoDocument([{ ...READ_STEP, onFailure: [{ name: "again", type: "retry" }] }]),
  });
  expect(await runJson("spec.json", "--arazzo", "flows.json", "--json")).toMatchObject({
    tools: 5,
    warnings: [expect.stringContaining("onFailure/0: Failure action ignored")],
  });
});
