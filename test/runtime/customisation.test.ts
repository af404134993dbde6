import { createHmac } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { createTempDirectory, writeFiles } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  stringSchema,
} from "../support/spec.ts";

const CUSTOM_MODULE_SOURCE = `
import { createHmac } from "node:crypto";

console.log("a stray line");
const inputSchema = { type: "object", properties: { id: { type: "string" } }, required: ["id"] };
const createTool = (name, effect, run) => ({ name, description: "By hand.", effect, inputSchema, run });
let loginCount = 0;

export default {
  tools: [
    createTool("peek", "read", (args, api) => api.call("mock", "GET /notes/{id}", args)),
    createTool("sneak", "read", (args, api) => api.call("mock", "DELETE /notes/{id}", args)),
    createTool("purge", "destructive", (args, api) => api.call("mock", "DELETE /notes/{id}", args)),
    createTool("crash", "read", () => Promise.reject(new Error("Broken with " + process.env.SIGNING_KEY))),
  ],
  hooks: {
    mock: {
      login: async () => ({ "X-Session": "SECRET-session-" + ++loginCount }),
      beforeRequest(request, context) {
        const payload = request.method + request.url.pathname + (request.body ?? "");
        request.headers["x-signature"] = createHmac("sha256", context.secret("SIGNING_KEY")).update(payload).digest("hex");
      },
    },
  },
};`;

const operationWithId = { parameters: [createParameter("path", "id")] };
const api = await startMockApi();
const sourceConfig = {
  spec: "spec.json",
  baseUrl: api.url,
  // biome-ignore lint/suspicious/noTemplateCurlyInString: mcpgen.yaml uses this syntax for environment variables.
  headers: { "X-Tenant": "north", "X-Partner": "${PARTNER_KEY}" },
  hide: ["salary"],
  show: ["invite_token"],
  operations: { "GET /stock": { envelope: { field: "head.state", success: ["fine"], data: "load.value" } } },
};
const projectDirectory = createTempDirectory({
  "spec.json": createOpenApiSpec({
    "GET /notes/{id}": operationWithId,
    "DELETE /notes/{id}": operationWithId,
    "POST /memos": createRequestBody(createObjectSchema({ text: stringSchema })),
    "GET /stock": {},
  }),
  "mcpgen.yaml": { sources: { mock: sourceConfig } },
});
await getStdout(runMcpgen(["generate", "-o", projectDirectory]));
writeFiles(projectDirectory, { "src/custom/index.ts": CUSTOM_MODULE_SOURCE });
await getStdout(runMcpgen(["generate", "-o", projectDirectory]));
const server = await startProjectServer(projectDirectory, {
  MCP_ACCESS: "write",
  SIGNING_KEY: "SECRET-signing",
  PARTNER_KEY: "SECRET-key",
});

describe("mcpgen.yaml", () => {
  test("adds headers, and redacts a value from the environment", async () => {
    api.setResponses(({ headers }) => ({ body: [headers["x-tenant"], headers["x-partner"]] }));
    expect(await server.callExpectingSuccess("GET /notes/{id}", { id: "1" })).toEqual({
      data: ["north", "[redacted]"],
      hidden: ["data"],
    });
    expect(api.requests[0].headers["x-partner"]).toBe("SECRET-key");
  });

  test("configures the envelope's success condition and data path", async () => {
    api.setResponses(
      { body: { head: { state: "fine" }, load: { value: { left: 3 } } } },
      { body: { head: { state: "bad" } } },
    );
    expect(await server.callExpectingSuccess("GET /stock")).toEqual({
      data: { left: 3 },
      envelope: { head: { state: "fine" } },
    });
    expect((await server.callExpectingError("GET /stock")).upstream).toEqual({ head: { state: "bad" } });
  });

  test.for(["GET /notes/{id}", "peek"])("hides and shows fields in %s", async (toolName) => {
    api.setResponses({ body: { salary: 1, invite_token: "t", password: "p" } });
    expect(await server.callExpectingSuccess(toolName, { id: "1" })).toEqual({
      data: { invite_token: "t" },
      hidden: ["salary", "password"],
    });
  });

  test("hides fields in an error response", async () => {
    api.setResponses({ status: 409, body: { current: { id: 1, salary: 1 } } });
    expect((await server.callExpectingError("POST /memos", { text: "t" })).upstream).toEqual({ current: { id: 1 } });
  });
});

describe("hooks", () => {
  test("sign the request that is sent", async () => {
    await server.callExpectingSuccess("POST /memos", { text: "t" });
    const signature = createHmac("sha256", "SECRET-signing").update('POST/memos{"text":"t"}').digest("hex");
    expect(api.requests[0].headers["x-signature"]).toBe(signature);
  });

  test("log in once, and again after a 401", async () => {
    api.setResponses({ body: {} }, { status: 401 }, ({ headers }) => ({ body: { seen: headers["x-session"] } }));
    await server.callExpectingSuccess("GET /stock");
    expect(await server.callExpectingSuccess("GET /stock")).toEqual({ data: { seen: "[redacted]" }, hidden: ["seen"] });
    expect(api.requests.map(({ headers }) => headers["x-session"].at(-1))).toEqual(["1", "1", "2"]);
  });
});

describe("custom tools", () => {
  test("are listed under the same access policy", async () => {
    const toolNames = (await server.client.listTools()).tools.map(({ name }) => name);
    expect(toolNames).toContain("peek");
    expect(toolNames).not.toContain("purge");
  });

  test.for([
    ["purge", { id: "1" }, /requires MCP_ACCESS=all/],
    ["sneak", { id: "1" }, /cannot call DELETE/],
    ["peek", {}, /id is required/],
    ["peek", { id: ".." }, /change the request URL/],
  ] as const)("%s rejects %j", async ([name, args, expectedMessage]) => {
    expect((await server.callExpectingError(name, args)).error).toMatch(expectedMessage);
    expect(api.requests).toEqual([]);
  });

  test("have bounded results", async () => {
    api.setResponses({ body: { text: "long ".repeat(20_000) } });
    const result = await server.callExpectingSuccess("peek", { id: "1" });
    expect(JSON.stringify(result).length).toBeLessThanOrEqual(24_000);
    expect(result.cut).toHaveLength(1);
  });

  test("cannot corrupt the protocol stream, or leak a secret when they throw", async () => {
    await server.callExpectingSuccess("GET /stock");
    expect((await server.callExpectingError("crash", { id: "1" })).error).toMatch(/Broken with \[redacted\]/);
    await vi.waitFor(() => expect(server.getStderr()).toContain("Broken with"), 20_000);
    expect(server.getStderr()).toContain("a stray line");
    expect(server.getStderr()).not.toContain("SECRET");
  });
});
