import { decodeJwt } from "jose";
import { describe, expect, test } from "vitest";
import { startAuthorizationServer } from "../../support/authorization-server.ts";
import { getToolReport } from "../../support/cli.ts";
import { serveSpec, startProjectServer } from "../../support/client.ts";
import {
  connectHttpClient,
  createApiKey,
  formatApiKeys,
  generateProjectFromConfig,
  startHttpServer,
} from "../../support/http-server.ts";
import { startMockApi } from "../../support/mock-api.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  stringSchema,
} from "../../support/spec.ts";

const [api, tokenEndpoint] = await Promise.all([startMockApi(), startMockApi()]);
const security = {
  security: [{ login: [] }],
  components: { securitySchemes: { login: { type: "http", scheme: "bearer" } } },
};
const createProject = (spec, caller, config = {}) =>
  generateProjectFromConfig(
    { access: "all", sources: { mock: { spec: "spec.json", caller } }, ...config },
    { "spec.json": spec },
  );

describe("an input that is bound to a claim", async () => {
  const tenantParameter = createParameter("path", "tenant_id");
  const invoiceSchema = createObjectSchema(
    { tenant_id: stringSchema, title: stringSchema, lines: createArraySchema({ type: "object" }) },
    { required: ["tenant_id"] },
  );
  const spec = createOpenApiSpec({
    "GET /tenants/{tenant_id}/invoices": { parameters: [tenantParameter] },
    "POST /invoices": createRequestBody(invoiceSchema),
    "GET /currencies": { parameters: [createParameter("header", "X-User")] },
  });
  const caller = { bind: { tenant_id: "org.tenant" }, shared: ["GET /currencies"], headers: { "X-User": "sub" } };
  const listOperation = "GET /tenants/{tenant_id}/invoices";
  const workflows = {
    own_invoices: { description: "List.", steps: [{ operation: listOperation }] },
    any_invoices: {
      description: "List.",
      arguments: { of: stringSchema },
      steps: [{ operation: listOperation, with: { tenant_id: "$inputs.of" } }],
    },
  };
  const keys = {
    ann: { claims: { org: { tenant: "north" } } },
    bob: { claims: { org: { tenant: "south" } } },
    eve: { claims: { org: { tenant: ["north"] } } },
  };
  const project = await createProject(spec, caller, { workflows, team: { keys } });
  const { url } = await startHttpServer(project, {
    MOCK_BASE_URL: api.url,
    MCP_API_KEYS: formatApiKeys("ann", "bob", "eve"),
  });
  const [ann, bob, eve] = await Promise.all(
    Object.keys(keys).map((name) => connectHttpClient(url, { token: createApiKey(name) })),
  );
  const { tools } = await getToolReport(project);
  const getToolName = (operation) => tools.findLast(({ operations }) => operations.includes(operation)).name;
  const [listTool, createTool] = [listOperation, "POST /invoices"].map(getToolName);

  test("is omitted from the schema and filled per caller", async () => {
    expect(JSON.stringify(tools.map(({ inputSchema }) => inputSchema))).not.toMatch(/tenant_id|user/i);
    await Promise.all(Array.from({ length: 20 }, (_, index) => (index % 2 ? ann : bob).callTool(listTool)));
    const pairs = new Set(api.requests.map(({ path, headers }) => `${headers["x-user"]} ${path}`));
    expect([...pairs].sort()).toEqual(["ann /tenants/north/invoices", "bob /tenants/south/invoices"]);
  });

  test("is filled in a body and in a workflow's step", async () => {
    await ann.callTool(createTool, { title: "Rent" });
    await bob.callTool("own_invoices");
    expect(JSON.parse(api.requests[0].text)).toEqual({ tenant_id: "north", title: "Rent" });
    expect(api.getRequestLines()[1]).toBe("GET /tenants/south/invoices");
  });

  test.each([
    ["an argument", listTool, { tenant_id: "south" }, /not an argument/],
    ["a workflow", "any_invoices", { of: "south" }, /set from your identity/],
    ["a nested field", createTool, { lines: [{ Tenant_ID: "south" }] }, /set from your identity/],
    ["another spelling", createTool, { lines: [{ tenantId: "south" }] }, /set from your identity/],
    ["a name with brackets", createTool, { lines: [{ "tenant_id[in]": "south" }] }, /set from your identity/],
    ["JSON text", createTool, { lines: '[{"tenant_id": "south"}]' }, /set from your identity/],
  ])("cannot be overridden through %s", async (_, tool, args, expectedError) => {
    expect((await ann.callTool(tool, args)).error).toMatch(expectedError);
    expect(api.requests).toEqual([]);
  });

  test("rejects a caller whose claim is missing or not scalar, including over stdio", async () => {
    expect((await eve.callTool(listTool)).error).toMatch(/Missing or invalid claim org.tenant/);
    expect(
      (await (await startProjectServer(project, { MOCK_BASE_URL: api.url })).callExpectingError(listTool)).error,
    ).toMatch(/MCP_CLAIMS/);
    const MCP_CLAIMS = JSON.stringify({ sub: "me", org: { tenant: 7 } });
    await (await startProjectServer(project, { MOCK_BASE_URL: api.url, MCP_CLAIMS })).callExpectingSuccess(listTool);
    expect(api.getRequestLines()).toEqual(["GET /tenants/7/invoices"]);
  });

  test("rejects an unscoped operation that is not listed under shared", async () => {
    const patchSpec = createOpenApiSpec({
      "PATCH /invoices/{id}": { parameters: [createParameter("path", "id")], ...createRequestBody(invoiceSchema) },
    });
    await expect(createProject({ ...spec, paths: { ...spec.paths, ...patchSpec.paths } }, caller)).rejects.toThrow(
      "sources.mock.caller.bind: No binding restricts PATCH /invoices/{id} to the caller's data.",
    );
    await expect(createProject(spec, { bind: { tenant: "t" }, shared: ["*"] })).rejects.toThrow(
      /bind.tenant: No input/,
    );
  });
});

describe("token exchange", async () => {
  const RESOURCE = "https://mcp.example.com/mcp";
  const authServer = await startAuthorizationServer({ ann: { roles: ["user"] }, bob: { roles: ["user"] } });
  const team = { oauth: { issuer: authServer.issuer }, roles: { user: {} }, keys: { robot: { roles: ["user"] } } };
  const project = await createProject(
    createOpenApiSpec({ "GET /weather": {} }, security),
    { exchange: { tokenUrl: `\${TOKEN_URL}`, audience: "sky" } },
    { team },
  );
  const env = {
    TOKEN_URL: tokenEndpoint.url,
    MOCK_BASE_URL: api.url,
    MOCK_TOKEN: "the-servers-own",
    MOCK_EXCHANGE_CLIENT_ID: "mcp",
    MOCK_EXCHANGE_CLIENT_SECRET: "exchange-secret",
    MCP_PUBLIC_URL: RESOURCE,
    MCP_API_KEYS: formatApiKeys("robot"),
  };
  const { url, getStderr } = await startHttpServer(project, env);
  const connectAs = async (name, serverUrl = url) =>
    connectHttpClient(serverUrl, { token: await authServer.requestToken(name, RESOURCE) });
  const parseFormBody = ({ text }) => Object.fromEntries(new URLSearchParams(text));
  const issueToken = (request) => ({
    body: {
      access_token: `upstream-${decodeJwt(parseFormBody(request).subject_token).sub}-${tokenEndpoint.requests.length}`,
      expires_in: 600,
    },
  });

  test("obtains one token per caller, caches it and redacts it", async () => {
    tokenEndpoint.setResponses(issueToken);
    api.setResponses(({ headers }) => ({
      body: { user: headers.authorization.split("-")[1], echo: headers.authorization },
    }));
    const callers = await Promise.all(["ann", "bob"].map((name) => connectAs(name)));
    const results = await Promise.all(
      Array.from({ length: 20 }, (_, index) => callers[index % 2].callTool("get_weather")),
    );
    expect(results).toEqual(
      results.map((_, index) => ({ data: { user: index % 2 ? "bob" : "ann", echo: "Bearer [redacted]" } })),
    );
    expect(tokenEndpoint.requests).toHaveLength(2);
    expect(tokenEndpoint.requests[0].headers.authorization).toBe(`Basic ${btoa("mcp:exchange-secret")}`);
    expect(parseFormBody(tokenEndpoint.requests[0])).toMatchObject({
      grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
      subject_token_type: "urn:ietf:params:oauth:token-type:access_token",
      audience: "sky",
    });
    expect(getStderr()).not.toContain("upstream-");
  });

  test("is repeated when the API rejects the token", async () => {
    tokenEndpoint.setResponses(issueToken);
    api.setResponses({ status: 401 }, { body: {} });
    expect(await (await connectAs("ann")).callTool("get_weather")).toEqual({ data: {} });
    expect(api.requests.map(({ headers }) => headers.authorization)).toEqual([
      "Bearer upstream-ann-1",
      "Bearer upstream-ann-2",
    ]);
  });

  test("rejects a non-HTTPS token URL", async () => {
    // The mock acts as the proxy, so any request would be recorded and would stay on loopback.
    const insecureServer = await startHttpServer(project, {
      ...env,
      TOKEN_URL: "http://login.invalid",
      MOCK_PROXY: tokenEndpoint.url,
    });
    expect((await (await connectAs("ann", insecureServer.url)).callTool("get_weather")).error).toMatch(
      /tokenUrl in mcpgen.yaml must be an https URL/,
    );
    expect(tokenEndpoint.requests).toEqual([]);
  });

  test("never falls back to the server's credentials or the caller's token", async () => {
    tokenEndpoint.setResponses({ status: 400, body: { error: "invalid_target" } });
    expect(await (await connectAs("ann")).callTool("get_weather")).toMatchObject({
      upstream: { error: "invalid_target" },
    });
    tokenEndpoint.setResponses((request) => ({ body: { access_token: parseFormBody(request).subject_token } }));
    expect((await (await connectAs("ann")).callTool("get_weather")).error).toMatch(/token unchanged/);
    expect(
      (await (await connectHttpClient(url, { token: createApiKey("robot") })).callTool("get_weather")).error,
    ).toMatch(/API keys are not supported/);
    expect(api.requests).toEqual([]);
  });
});

describe("an idempotency key", async () => {
  const keyParameter = createParameter("header", "Idempotency-Key", stringSchema, { required: true });
  const server = await serveSpec(
    createOpenApiSpec({
      "POST /payments": {
        parameters: [keyParameter],
        ...createRequestBody(createObjectSchema({ note: stringSchema })),
      },
      "POST /refunds": createRequestBody(
        createObjectSchema({ idempotency_key: stringSchema }, { required: ["idempotency_key"] }),
      ),
    }),
    api,
  );
  const getSentKeys = () => api.requests.map(({ headers }) => headers["idempotency-key"]);

  test("is new for each call, and the same when a write is retried", async () => {
    api.setResponses({ status: 503 }, { body: {} });
    await server.callExpectingSuccess("POST /payments");
    await server.callExpectingSuccess("POST /payments");
    expect(getSentKeys()).toEqual([
      expect.stringMatching(/^[\da-f-]{36}$/),
      getSentKeys()[0],
      expect.not.stringMatching(getSentKeys()[0]),
    ]);
  });

  test("can be supplied by the caller, and can be a body field", async () => {
    const name = Object.keys(server.getTool("POST /payments").inputSchema.properties).find((argumentName) =>
      /^idem/i.test(argumentName),
    );
    await server.callExpectingSuccess("POST /payments", { [name]: "mine" });
    await server.callExpectingSuccess("POST /refunds");
    expect(getSentKeys()[0]).toBe("mine");
    expect(JSON.parse(api.requests[1].text)).toEqual({ idempotency_key: expect.stringMatching(/^[\da-f-]{36}$/) });
  });
});
