import { expect, test } from "vitest";
import { serveSpec } from "../support/client.ts";
import { startMockApi } from "../support/mock-api.ts";
import { createObjectSchema, createOpenApiSpec, createRequestBody, stringSchema } from "../support/spec.ts";

const api = await startMockApi();
const pageSchema = createObjectSchema(
  { content: { ...stringSchema, description: "Must be base64 encoded." } },
  { required: ["content"] },
);
const server = await serveSpec(
  createOpenApiSpec({ "POST /page": createRequestBody(pageSchema), "GET /page": {} }),
  api,
);
const [text, content] = ["Grüße\n", "R3LDvMOfZQo="];

test("accepts plain text for a base64 field", async () => {
  await server.callExpectingSuccess("POST /page", { content_text: text });
  await server.callExpectingSuccess("POST /page", { content });
  expect(api.requests.map((request) => JSON.parse(request.text))).toEqual([{ content }, { content }]);
  expect((await server.callExpectingError("POST /page")).error).toContain("content or content_text is required");
});

test("decodes base64 text in a response, and returns the raw value on request", async () => {
  api.setResponses({ body: { encoding: "base64", content } });
  expect(await server.callExpectingSuccess("GET /page")).toMatchObject({
    data: { content_text: text },
    left_out: ["content", "encoding"],
  });
  expect((await server.callExpectingSuccess("GET /page", { fields: ["content"] })).data).toEqual({ content });
});

test("does not decode binary base64 content", async () => {
  const body = { encoding: "base64", content: "iVBORw0KGgo=" };
  api.setResponses({ body });
  expect((await server.callExpectingSuccess("GET /page")).data).toEqual(body);
});
