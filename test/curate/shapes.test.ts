import { expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createResponses,
  createSchemaRef,
} from "../support/spec.ts";

const api = await startMockApi();
const idParameter = { parameters: [createParameter("path", "id")] };
const spec = createOpenApiSpec(
  {
    "GET /nodes": createResponses(createArraySchema(createSchemaRef("Node"))),
    "GET /nodes/{id}": idParameter,
    "GET /nodes/purge": {},
    "GET /nodes/latest": {},
  },
  { components: { schemas: { Node: createObjectSchema({ next: createSchemaRef("Node") }) } } },
);
const server = await serveSpec(spec, api, { MCP_ACCESS: "read" });

test("lists records whose only field is a self-reference", async () => {
  api.setResponses({ body: [{ next: { next: {} } }] });
  expect((await server.callExpectingSuccess("GET /nodes")).items).toEqual([{ next: { next: {} } }]);
});

test("rejects an id that collides with the path of an operation with a stronger effect", async () => {
  await server.callExpectingError("GET /nodes/{id}", { id: "purge" });
  await server.callExpectingSuccess("GET /nodes/{id}", { id: "latest" });
  expect(api.getRequestLines()).toEqual(["GET /nodes/latest"]);
});
