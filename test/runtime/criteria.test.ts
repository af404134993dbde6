import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseCondition } from "../../src/plan/criteria.ts";
import { evaluateCriterion } from "../../src/runtime/steps/criteria.ts";
import { matchesJsonPath } from "../../src/runtime/steps/jsonpath.ts";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { createTempDirectory, writeFiles } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

describe("evaluateCriterion", () => {
  const body = { state: "Done", count: "12", ok: false, id: "9007199254740993", pets: [{ name: "O'Neil" }], "a/b": 1 };
  const evaluateWithDefaults = (criterion: object, input?: unknown, response = {}) =>
    evaluateCriterion(
      { condition: "", values: { "$inputs.x": "x" }, ...criterion },
      {
        response: { status: 201, headers: { "x-left": "3" }, body, ...response },
        resolveBinding: () => input,
        matchesJsonPath,
      },
    );

  test.for([
    ["$statusCode == 201", true],
    ["$statusCode==202", false],
    ["$statusCode >= 200 && $statusCode < 300", true],
    ["$statusCode == 201 || $statusCode == 200 && false", true],
    ["($statusCode == 201 || $statusCode == 200) && false", false],
    ["!($statusCode == 201)", false],
    ["$response.header.X-Left > 2", true],
    ["$response.body#/state == 'done'", true],
    ["$response.body#/a~1b == 1", true],
    ["$response.body.pets[0].name == 'o''neil'", true],
    ["$response.body.count > '9'", true],
    ["$response.body.id == 9007199254740992", false],
    ["$response.body.id > 9007199254740992", true],
    ["$response.body.ok", false],
    ["$response.body.ok == false", true],
    ["$response.body.state > 5", false],
    ["$response.body.absent == null && $response.body.state != null", true],
    ["$response.body.absent != 'failed'", false],
    ["$response.body.absent < 1", false],
    ["$response.body.count > $inputs.x", true],
  ] as const)("%s evaluates to %s", ([condition, expected]) => {
    expect(evaluateWithDefaults({ condition }, 10)).toBe(expected);
  });

  test.for([
    ["regex", "$statusCode", "^2\\d{2}$", true],
    ["regex", "$response.body#/state", "^Open", false],
    ["regex", "$response.body#/absent", ".*", false],
    ["jsonpath", "$response.body", "$.pets[?@.name]", true],
    ["jsonpath", "$response.body", "$.pets[?@.age > 1]", false],
  ] as const)("%s on %s: %s evaluates to %s", ([type, context, condition, expected]) => {
    expect(evaluateWithDefaults({ type, context, condition })).toBe(expected);
  });

  test("returns an error for a field reference into a non-JSON body", () => {
    const result = evaluateWithDefaults({ condition: "$response.body#/error == null" }, null, { body: "<error/>" });
    expect(result).toEqual({ error: "the body is not a JSON object or array" });
  });

  test.for(["", "$statusCode ==", "($statusCode == 200", "$statusCode == 'a", "status == 200", "1 2"])(
    "%j is a syntax error",
    (text) => {
      expect(() => parseCondition(text)).toThrow(SyntaxError);
    },
  );

  test("escapes embedded values so that they match literally", () => {
    const textArbitrary = fc.string({ unit: fc.constantFrom(..."a.*\\'\"|()[]@ $") });
    const criteria = [
      { type: "regex", context: "$response.body#/0", condition: "^{$inputs.x}$" },
      ...["'{$inputs.x}'", '"{$inputs.x}"', "{$inputs.x}"].map((value) => ({
        type: "jsonpath",
        context: "$response.body",
        condition: `$[?@ == ${value}]`,
      })),
    ];
    const property = fc.property(
      fc.constantFrom(...criteria),
      textArbitrary,
      textArbitrary,
      (criterion, input, otherInput) => {
        expect(evaluateWithDefaults(criterion, input, { body: [input] })).toBe(true);
        expect(evaluateWithDefaults(criterion, input, { body: [otherInput] })).toBe(input === otherInput);
      },
    );
    fc.assert(property, { seed: 1 });
  });
});

describe("workflow success criteria", async () => {
  const spec = createOpenApiSpec({
    "POST /copies": {
      operationId: "copy",
      ...createRequestBody(createObjectSchema({ label: stringSchema, count: integerSchema })),
    },
    "DELETE /originals": { operationId: "remove", parameters: [createParameter("query", "batch")] },
  });
  const createWorkflow = (workflowId: string, successCriteria: object[], payload = {}) => ({
    workflowId,
    inputs: createObjectSchema({
      state: stringSchema,
      first: stringSchema,
      last: stringSchema,
      count: { ...integerSchema, default: 2 },
    }),
    steps: [
      {
        stepId: "copy",
        operationId: "copy",
        requestBody: { payload },
        successCriteria,
        outputs: { batch: "$response.body#/batch" },
      },
      {
        stepId: "remove",
        operationId: "remove",
        parameters: [{ name: "batch", in: "query", value: "$steps.copy.outputs.batch" }],
      },
    ],
  });
  const workflows = [
    createWorkflow("moveCreated", [{ condition: "$statusCode == 201" }], {
      count: "$inputs.count",
      label: "{$inputs.first} {$inputs.last}",
    }),
    createWorkflow("moveExisting", [
      { condition: "$statusCode == 409 || $statusCode == 303" },
      { condition: "$response.header.X-Copy == 'same'" },
    ]),
    createWorkflow("moveInState", [
      { type: "jsonpath", context: "$response.body", condition: "$.copies[?@.state == '{$inputs.state}']" },
      { condition: "$steps.copy.outputs.batch != 'none'" },
    ]),
  ];
  const projectDirectory = createTempDirectory({
    "spec.json": spec,
    "flows.json": { arazzo: "1.0.1", workflows },
    "mcpgen.yaml": { access: "all", sources: { mock: { spec: "spec.json", arazzo: ["flows.json"] } } },
  });
  await getStdout(runMcpgen(["generate", "-o", projectDirectory]));
  const api = await startMockApi();
  const server = await startProjectServer(projectDirectory, { MOCK_BASE_URL: api.url, MCP_ACCESS: "all" });
  const body = { batch: "b1", copies: [{ state: "ready" }] };
  const sameCopyHeaders = { "x-copy": "same" };

  test.for([
    ["move_created", {}, { status: 201, body }],
    ["move_existing", {}, { status: 409, headers: sameCopyHeaders, body }],
    ["move_existing", {}, { status: 303, headers: { ...sameCopyHeaders, location: "/copies/1" }, body }],
    ["move_in_state", { state: "ready" }, { body }],
  ] as const)("%s %j continues after %j", async ([name, args, response]) => {
    api.setResponses(response, { body: {} });
    await server.callExpectingSuccess(name, args);
    expect(api.getRequestLines()).toEqual(["POST /copies", "DELETE /originals?batch=b1"]);
  });

  test.for([
    [
      "move_created",
      {},
      { status: 202, body },
      /\(status 202\) does not meet its success criterion `\$statusCode == 201`/,
    ],
    ["move_existing", {}, { status: 409, body }, /The API returned HTTP 409/],
    ["move_in_state", { state: "lost" }, { body }, /does not meet/],
    ["move_in_state", { state: "ready" }, { body: { ...body, batch: "none" } }, /does not meet/],
    ["move_in_state", { state: "ready" }, { status: 500, body }, /The API returned HTTP 500/],
    [
      "move_created",
      {},
      { status: 201, body: {} },
      /"copy" returned no value for batch\. DELETE \/originals was not sent/,
    ],
  ] as const)("%s %j stops after %j", async ([name, args, response, expectedMessage]) => {
    api.setResponses(response);
    expect((await server.callExpectingError(name, args)).error).toMatch(expectedMessage);
    expect(api.getRequestLines()).toEqual(["POST /copies"]);
  });

  test("lists a write with a failed criterion in took_effect", async () => {
    api.setResponses({ status: 202, body });
    const expectedError = {
      status: 202,
      upstream: body,
      failed_step: "POST /copies",
      took_effect: [{ operation: "POST /copies" }],
    };
    expect(await server.callExpectingError("move_created")).toMatchObject(expectedError);
  });

  test("adds a note for an error status that the criteria accept", async () => {
    api.setResponses({ status: 409, headers: sameCopyHeaders, body }, { body: {} });
    expect((await server.callExpectingSuccess("move_existing")).notes).toContain(
      'Step "copy" returned status 409, which its success criteria accept.',
    );
  });

  test("applies input defaults and rejects a partially filled template", async () => {
    expect((await server.callExpectingError("move_created", { first: "Ann" })).error).toMatch(
      /last is required with first/,
    );
    api.setResponses({ status: 201, body });
    await server.callExpectingSuccess("move_created", { first: "Ann", last: "Lee" });
    expect(JSON.parse(api.requests[0].text)).toEqual({ count: 2, label: "Ann Lee" });
  });

  test("invalidates approval when criteria change, and depends on json-p3 only for JSONPath", async () => {
    const readDependencies = () => JSON.parse(readFileSync(`${projectDirectory}/package.json`, "utf8")).dependencies;
    expect(readDependencies()).toHaveProperty("json-p3");
    await getStdout(runMcpgen(["review", projectDirectory, "--approve-all"]));
    await getStdout(runMcpgen(["review", projectDirectory, "--check"]));
    const modifiedWorkflows = [
      createWorkflow("moveCreated", [{ condition: "$statusCode == 202" }], workflows[0].steps[0].requestBody.payload),
    ];
    writeFiles(projectDirectory, { "flows.json": { arazzo: "1.0.1", workflows: modifiedWorkflows } });
    await getStdout(runMcpgen(["generate", "-o", projectDirectory]));
    expect(await runMcpgen(["review", projectDirectory, "--check"])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("move_created"),
    });
    expect(readDependencies()).not.toHaveProperty("json-p3");
  });
});
