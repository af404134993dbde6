import { describe, expect, test } from "vitest";
import { redactArguments } from "../../src/runtime/middleware/redact-arguments.ts";
import { redactFields } from "../../src/runtime/results/redact.ts";
import { restoreHiddenMembers } from "../../src/runtime/results/restore-hidden.ts";
import { SecretRegistry } from "../../src/runtime/secrets.ts";
import { findSecretConstants } from "../../src/secrets/formats.ts";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { createTempDirectory } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  booleanSchema,
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createResponses,
  createSchemaRef,
  stringSchema,
} from "../support/spec.ts";

const SECRET = "s3cr3t-Value-91";
const HEX_KEY = "9f86d081884c7d659a2feaa0c55ad015";
const idParameterSpec = { parameters: [createParameter("path", "id")] };
const stringMapSchema = { type: "object", additionalProperties: stringSchema };

const api = await startMockApi();
const projectDirectory = createTempDirectory({
  "spec.json": createOpenApiSpec(
    {
      "GET /profile": {},
      "GET /codes": { summary: "List codes" },
      "GET /secrets": createResponses(
        createObjectSchema({
          items: createArraySchema(
            createObjectSchema({ name: stringSchema, type: stringSchema, data: stringMapSchema }),
          ),
        }),
      ),
      "GET /blocks/{id}": {
        parameters: [...idParameterSpec.parameters, createParameter("query", "include_secrets", booleanSchema)],
      },
      "POST /blocks/search": createRequestBody(
        createObjectSchema({ q: stringSchema, options: createObjectSchema({ include_secrets: booleanSchema }) }),
      ),
      "GET /vaults": { parameters: [createParameter("query", "reveal", { ...booleanSchema, default: true })] },
      "GET /flow_runs/{id}": { ...idParameterSpec, ...createResponses(createSchemaRef("FlowRun")) },
      "POST /flow_runs/filter": {
        summary: "Read Flow Runs",
        ...createResponses(createArraySchema(createSchemaRef("FlowRun"))),
      },
      "GET /workers/{id}": {
        ...idParameterSpec,
        ...createResponses(createObjectSchema({ parameters: stringSchema, latest: createSchemaRef("FlowRun") })),
      },
      "GET /weather": { parameters: [createParameter("query", "appid")] },
    },
    {
      components: {
        schemas: { FlowRun: createObjectSchema({ id: stringSchema, name: stringSchema, parameters: stringSchema }) },
      },
    },
  ),
  "mcpgen.yaml": {
    sources: { mock: { spec: "spec.json", baseUrl: api.url } },
    tools: { get_flow_run: { hide: ["parameters"] }, get_weather: { arguments: { appid: { value: HEX_KEY } } } },
  },
});
await getStdout(runMcpgen(["generate", "-o", projectDirectory]));
const server = await startProjectServer(projectDirectory);

describe("a read-only server", () => {
  test.each([
    ["application/x-ndjson", `{"id":1,"password":"${SECRET}"}\n{"id":2}\n`],
    ["text/event-stream", `data: {"id":1,"password":"${SECRET}"}\n\n`],
    ["application/xml", `<user><password>${SECRET}</password></user>`],
    ["application/yaml", `user:\n  password: ${SECRET}\n`],
    ["text/csv", `id,password\n1,${SECRET}\n`],
    ["application/x-www-form-urlencoded", `id=1&password=${SECRET}`],
    ["text/plain", `DB_PASSWORD=${SECRET}`],
  ])("redacts a password in %s success and error responses", async (mediaType, body) => {
    for (const status of [200, 400]) {
      api.setResponses({ status, headers: { "content-type": mediaType }, body });
      const result = await server.callTool("GET /profile");
      expect(JSON.stringify(result)).not.toContain(SECRET);
      expect(result.structuredContent.hidden).toHaveLength(1);
    }
  });

  test("redacts text in a file response", async () => {
    api.setResponses({ headers: { "content-type": "application/octet-stream" }, body: `A=1\nAPI_KEY=${SECRET}\n` });
    const { content, structuredContent } = await server.callTool("GET /profile");
    expect(Buffer.from(content[1].resource.blob, "base64").toString()).toBe("A=1\nAPI_KEY=[redacted]\n");
    expect(structuredContent).toMatchObject({ file: { bytes: 23 }, hidden: ["API_KEY"] });
  });

  test("classifies list items and wrapped content by the parent key", async () => {
    api.setResponses({ body: { recovery_codes: ["aaaa", "bbbb"] } });
    const codesResult = await server.callExpectingSuccess("GET /codes");
    expect(JSON.stringify(codesResult)).not.toContain("aaaa");
    expect(codesResult.hidden).toEqual(["recovery_codes"]);
    api.setResponses({ body: { secret: { value: SECRET } } });
    expect(await server.callExpectingSuccess("GET /profile", { fields: ["value"] })).toMatchObject({
      data: {},
      hidden: ["secret.value"],
    });
  });

  test("redacts the data map of a secret regardless of its keys", async () => {
    api.setResponses({ body: { items: [{ name: "pull", type: "registry/config", data: { config: "eA==" } }] } });
    expect(await server.callExpectingSuccess("GET /secrets")).toMatchObject({
      items: [{ name: "pull", data: expect.not.objectContaining({ config: "eA==" }) }],
      hidden: ["data.config"],
    });
  });

  test("never enables a parameter that reveals secrets", async () => {
    api.setResponses({ body: {} });
    await server.callExpectingError("GET /blocks/{id}", { id: "1", include_secrets: true });
    const { error } = await server.callExpectingError("POST /blocks/search", { options: { include_secrets: true } });
    expect(error).toContain("effect: credential");
    expect(api.requests).toEqual([]);
    await server.callExpectingSuccess("GET /vaults");
    expect(api.requests[0].url).toBe("/vaults?reveal=false");
  });

  test("hides a field wherever its resource is returned", async () => {
    const flowRun = { id: "1", name: "a", parameters: "private" };
    api.setResponses({ body: [flowRun] });
    expect(await server.callExpectingSuccess("list_flow_runs", { fields: ["*"] })).toMatchObject({
      items: [expect.not.objectContaining({ parameters: "private" })],
      hidden: ["parameters"],
    });
    api.setResponses({ body: { parameters: "public", latest: flowRun } });
    expect((await server.callExpectingSuccess("get_worker", { id: "1" })).data).toEqual({
      parameters: "public",
      latest: { id: "1", name: "a" },
    });
  });
});

test("lint reports a fixed API key under a non-secret argument name", async () => {
  const { stdout } = await runMcpgen(["review", projectDirectory, "--check"]);
  expect(stdout).toContain("fixed value of appid");
  expect(stdout).not.toContain(HEX_KEY);
});

test.each([
  ["appid", HEX_KEY, true],
  ["k", "Zk3pQ7vN1xTb8LmW2cRy5AhD", true],
  ["key", "7c9e6679-7425-40de-944b-e07fc1f90ae7", true],
  ["options", { auth: [{ password: "x" }] }, true],
  ["account_id", HEX_KEY, false],
  ["commit", `${HEX_KEY}12345678`, false],
  ["tenant", "7c9e6679-7425-40de-944b-e07fc1f90ae7", false],
  ["model", "text-embedding-large-2024-01-25", false],
  ["token", "USDC", false],
])("the constant %s = %j is a credential: %s", (name, value, isCredential) => {
  expect(findSecretConstants(name, value).length > 0).toBe(isCredential);
});

test("arguments are logged without their secrets", () => {
  const args = { key: "SMTP_PASSWORD", value: SECRET, url: `amqp://a:${SECRET}@mq`, note: "n" };
  expect(redactArguments(args, new SecretRegistry(), ["note"])).toEqual({
    key: "SMTP_PASSWORD",
    value: "[redacted]",
    url: "amqp://a:[redacted]@mq",
    note: "[redacted]",
  });
});

describe("redacted text that is edited and written back", () => {
  const editAndRestore = (storedText, editText) => {
    const redactedText = redactFields(storedText, { redactText: (text) => text }, new Set());
    return restoreHiddenMembers(editText(redactedText), storedText, redactedText);
  };

  test.each([
    "postgres://app:secret@old/db",
    "HOST=old\nDB_PASSWORD=a1\nAPI_KEY=b2\n",
    '{"host":"old","id":12345678901234567890,"password":"a1"}',
  ])("preserves its secrets: %j", (storedText) => {
    expect(editAndRestore(storedText, (text) => text.replace("old", "new"))).toBe(storedText.replace("old", "new"));
  });

  test.each([
    ["DB_PASSWORD=a1\n", (text) => text.replace("DB_PASSWORD", "NOTE")],
    ['{"password":"a1"}', (text) => text.replace("password", "note")],
  ])("is rejected if the placeholder moves: %j", (storedText, editText) => {
    expect(() => editAndRestore(storedText, editText)).toThrow("Nothing was written");
  });
});
