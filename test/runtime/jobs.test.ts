import { describe, expect, test } from "vitest";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { serveSpec, startProjectServer } from "../support/client.ts";
import { createTempDirectory } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createResponses,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

const jobSchema = createObjectSchema({
  id: stringSchema,
  status: { ...stringSchema, enum: ["running", "succeeded", "failed"] },
});
const api = await startMockApi();
const server = await serveSpec(
  createOpenApiSpec({
    "POST /exports": createResponses(jobSchema, "application/json", 202),
    "GET /exports/{id}": { parameters: [createParameter("path", "id")], ...createResponses(jobSchema) },
    "GET /tasks/{taskUid}": {
      parameters: [createParameter("path", "taskUid", integerSchema)],
      ...createResponses(
        createObjectSchema({
          uid: integerSchema,
          status: { ...stringSchema, enum: ["enqueued", "succeeded", "failed"] },
        }),
      ),
    },
    "PATCH /indexes/{name}": {
      parameters: [createParameter("path", "name")],
      ...createResponses(createObjectSchema({ taskUid: integerSchema }), "application/json", 202),
    },
    "POST /indexes/{name}/documents": { parameters: [createParameter("path", "name")], responses: { 202: {} } },
    "POST /snapshots": {},
  }),
  api,
);
const createJobResponse = (status: string) => ({ body: { id: "7", status } });
const acceptedResponse = { ...createJobResponse("running"), status: 202 };

test("polls a job to completion and reports progress", async () => {
  api.setResponses(acceptedResponse, createJobResponse("running"), createJobResponse("succeeded"));
  const notifications = [];
  const { structuredContent } = await server.callTool(
    "POST /exports",
    {},
    { onprogress: (notification) => notifications.push(notification) },
  );
  expect(structuredContent).toEqual({ data: createJobResponse("succeeded").body });
  expect(api.getRequestLines()).toEqual(["POST /exports", "GET /exports/7", "GET /exports/7"]);
  expect(notifications).toMatchObject([{ progress: 1 }]);
});

test("reports a failed job as an error with took_effect", async () => {
  api.setResponses(acceptedResponse, createJobResponse("failed"));
  expect(await server.callExpectingError("POST /exports")).toMatchObject({
    took_effect: [{ operation: "POST /exports", id: "7" }],
    upstream: createJobResponse("failed").body,
  });
});

test("marks a job without an ID as pending and names the status tool", async () => {
  api.setResponses({ status: 202 });
  expect(await server.callExpectingSuccess("POST /exports")).toEqual({
    status: 202,
    pending: true,
    notes: [expect.stringMatching(/may be incomplete.*Check its status with get_export/)],
  });
});

test("preserves fields of the start response and adds a note for job errors", async () => {
  const completedJob = { id: "7", status: "succeeded", errors: ["row 2"] };
  api.setResponses({ status: 202, body: { id: "7", server_id: "s1" } }, { body: completedJob });
  expect(await server.callExpectingSuccess("POST /exports")).toEqual({
    data: completedJob,
    job: { server_id: "s1" },
    notes: [expect.stringContaining("reports errors")],
  });
});

test("recognizes a failure state that the spec does not declare", async () => {
  api.setResponses(acceptedResponse, createJobResponse("canceled"));
  expect((await server.callExpectingError("POST /exports")).error).toMatch(/failed or was cancelled/);
});

test("marks a job as pending if the status request fails", async () => {
  api.setResponses(acceptedResponse, { status: 403 });
  expect(await server.callExpectingSuccess("POST /exports")).toMatchObject({
    pending: true,
    data: { handle: { id: "7" }, job: { status: 403 } },
    notes: [expect.stringContaining("status is unknown")],
  });
});

describe("a 202 response with a separate job resource", () => {
  const failedJobResponse = { body: { uid: 4, status: "failed", error: { message: "No primary key" } } };

  test.for([
    ["PATCH /indexes/{name}", { body: { taskUid: 4 } }],
    ["POST /indexes/{name}/documents", { body: { taskUid: 4 } }],
    ["POST /indexes/{name}/documents", { headers: { location: "/v1/tasks/4" } }],
  ])("polls the job after %s returns %j", async ([operation, response]) => {
    api.setResponses({ status: 202, ...response }, failedJobResponse);
    expect(await server.callExpectingError(operation, { name: "books" })).toMatchObject({
      upstream: failedJobResponse.body,
    });
    expect(api.getRequestLines()[1]).toBe("GET /tasks/4");
  });

  test("does not poll with the ID of an unrelated resource", async () => {
    api.setResponses({ status: 202, headers: { location: "/documents/4" } });
    expect(await server.callExpectingSuccess("POST /indexes/{name}/documents", { name: "books" })).toMatchObject({
      pending: true,
    });
    expect(api.requests).toHaveLength(1);
  });

  test("is pending even if the spec declares only status 200", async () => {
    api.setResponses({ status: 202, body: { ticket: 4 } });
    expect(await server.callExpectingSuccess("POST /snapshots")).toMatchObject({
      pending: true,
      data: { ticket: 4 },
      notes: [expect.stringContaining("Check its status with get_task")],
    });
  });
});

test("polls a job that is configured in mcpgen.yaml", async () => {
  const spec = createOpenApiSpec({
    "POST /prints": {},
    "GET /tickets/{number}": { parameters: [createParameter("path", "number")] },
  });
  const jobConfig = {
    status: "GET /tickets/{number}",
    id: "ticket",
    state: "phase",
    succeeded: ["out"],
    failed: ["jam"],
  };
  const config = {
    access: "write",
    sources: { mock: { spec: "spec", operations: { "POST /prints": { job: jobConfig } } } },
  };
  const projectDirectory = createTempDirectory({ spec, "mcpgen.yaml": config });
  await getStdout(runMcpgen(["generate", "-o", projectDirectory]));
  const printServer = await startProjectServer(projectDirectory, { MOCK_BASE_URL: api.url });
  api.setResponses({ body: { ticket: "t1" } }, { body: { phase: "warming" } }, { body: { phase: "jam" } });
  expect(await printServer.callExpectingError("POST /prints")).toMatchObject({ upstream: { phase: "jam" } });
  expect(api.getRequestLines()).toEqual(["POST /prints", "GET /tickets/t1", "GET /tickets/t1"]);
});
