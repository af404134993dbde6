import path from "node:path";
import { describe, expect, test } from "vitest";
import { createNotesSpec } from "../cli/fixtures.ts";
import { generateTempProject, runMcpgen } from "../support/cli.ts";
import { createTempDirectory, writeFiles } from "../support/files.ts";
import { type MockResponse, type RecordedRequest, startMockApi } from "../support/mock-api.ts";
import {
  createArraySchema,
  createObjectSchema,
  createResponses,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";
import { createDoctorFixture } from "./doctor-fixture.ts";

const TOKEN = "tok-5f2c81d09e";
const createSpec = (userProperties: object) =>
  createNotesSpec(
    {
      "GET /me": createResponses(createObjectSchema(userProperties, { required: Object.keys(userProperties) })),
      "GET /tags": createResponses(createArraySchema(stringSchema)),
      "GET /logout": { summary: "Log out" },
      "GET /signing-key": createResponses(createObjectSchema({ private_key: stringSchema })),
      "POST /notes/search": { summary: "Search notes", ...createResponses(createArraySchema(stringSchema)) },
    },
    { servers: [{ url: "/api/v1" }] },
  );
const RESPONSE_BODIES = { "/me": { id: 1, name: "Ann" }, "/notes": [{ id: 1, text: null }], "/tags": ["home"] };

const [api, otherOriginApi] = [await startMockApi(), await startMockApi()];
const specDirectory = createTempDirectory({ "spec.json": createSpec({ id: integerSchema, name: stringSchema }) });
const directory = await generateTempProject(path.join(specDirectory, "spec.json"));
const { runDoctor, applyFixes, fixAndVerify, setEnv, readFile } = createDoctorFixture(directory, [TOKEN]);
const originalConfig = readFile("mcpgen.yaml");
const VALID_ENV_LINES = [`NOTES_BASE_URL=${api.url}`, `NOTES_TOKEN=${TOKEN}`];

interface MockApiOptions {
  basePath?: string;
  header?: [string, string];
  unauthorizedResponse?: MockResponse;
  bodies?: Record<string, unknown>;
}

/** Like many real APIs, the handler echoes the rejected Authorization header in its 401 response. */
function createHandler({
  basePath = "/api/v1",
  header = ["authorization", `Bearer ${TOKEN}`],
  unauthorizedResponse,
  bodies = RESPONSE_BODIES,
}: MockApiOptions) {
  return ({ path, headers }: RecordedRequest): MockResponse => {
    const body = path.startsWith(`${basePath}/`) ? bodies[path.slice(basePath.length)] : undefined;
    if (body === undefined) return { status: 404 };
    if (headers[header[0]] === header[1]) return { body };
    return { status: 401, body: { message: `No login in ${headers.authorization}` }, ...unauthorizedResponse };
  };
}

describe("fixes for .env", () => {
  test("reports a missing base URL, then credentials that the spec does not declare", async () => {
    api.setResponses(createHandler({}));
    const { findings } = await runDoctor();
    expect(findings).toMatchObject([{ kind: "variable", mends: [{ text: "NOTES_BASE_URL=<origin>/api/v1" }] }]);
    await applyFixes(findings, { origin: api.url });
    expect(await fixAndVerify({ token: TOKEN })).toMatchObject([
      { source: "notes", message: "NOTES_TOKEN is not set, and the API requires authentication." },
    ]);
    expect(new Set(api.requests.map(({ method, path }) => `${method} ${path}`))).toEqual(
      new Set(["GET /api/v1/me", "GET /api/v1/notes", "GET /api/v1/tags"]),
    );
  });

  test("reports the line of an invalid token in a file with a BOM and CRLF", async () => {
    api.setResponses(createHandler({}));
    writeFiles(directory, {
      ".env": `\uFEFF${VALID_ENV_LINES[0]}\r\n\r\n# Mine\r\nexport NOTES_TOKEN="old-${TOKEN}"\r\n`,
    });
    const { status, stdout } = await runMcpgen(["doctor"], { cwd: directory });
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /rejected the credentials in NOTES_TOKEN.*At \.env:4, replace the line with:\s+NOTES_TOKEN=<token>/s,
    );
    expect(stdout).not.toContain(TOKEN);
  });

  test("does not suggest a token format that the API ignores", async () => {
    api.setResponses(({ path, headers }) =>
      /^Bearer/.test(headers.authorization ?? "")
        ? { status: 401 }
        : { body: RESPONSE_BODIES[path.slice("/api/v1".length)] },
    );
    setEnv(VALID_ENV_LINES[0]);
    expect((await runDoctor({ NOTES_TOKEN: TOKEN })).findings).toMatchObject([
      {
        details: ["GET /me: 401", expect.stringContaining("NOTES_TOKEN is set in the environment")],
        mends: [{ text: "NOTES_TOKEN=<token>" }],
      },
    ]);
  });

  test("replaces a wrong token prefix", async () => {
    api.setResponses(createHandler({ header: ["authorization", `token ${TOKEN}`] }));
    setEnv(VALID_ENV_LINES[0], `NOTES_TOKEN=Key ${TOKEN}`);
    expect((await runDoctor()).findings).toMatchObject([{ message: expect.stringContaining('prefix "token "') }]);
  });

  test("detects Basic authentication that the spec does not declare", async () => {
    const unauthorizedResponse = { headers: { "www-authenticate": 'Basic realm="a, b"' } };
    api.setResponses(createHandler({ header: ["authorization", "Basic YW5uOnNlc2FtZQ=="], unauthorizedResponse }));
    setEnv(VALID_ENV_LINES[0]);
    expect(await fixAndVerify({ "base64 of user:password": "YW5uOnNlc2FtZQ==" })).toMatchObject([
      { kind: "credentials" },
    ]);
  });

  test.each([
    ["/notes-app", "/notes-app/api/v1", "/notes-app/api/v1"],
    ["", "", "/."],
  ])("corrects the base path %j when the API is at %j", async (configuredPath, basePath, expectedPath) => {
    api.setResponses(createHandler({ basePath }));
    setEnv(`NOTES_BASE_URL=${api.url}${configuredPath}`, VALID_ENV_LINES[1]);
    expect(await fixAndVerify()).toMatchObject([
      {
        kind: "address",
        message: expect.stringContaining(`It responds at ${api.url}${basePath}.`),
        mends: [{ line: 1, text: `NOTES_BASE_URL=${api.url}${expectedPath}` }],
      },
    ]);
  });

  test("sends no credentials to a redirect's origin until the user configures it", async () => {
    api.setResponses(({ url }) => ({ status: 301, headers: { location: otherOriginApi.url + url } }));
    otherOriginApi.setResponses(createHandler({}));
    setEnv(...VALID_ENV_LINES);
    const { findings } = await runDoctor();
    expect(findings).toMatchObject([{ kind: "address", message: expect.stringContaining("different host") }]);
    expect(otherOriginApi.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
    await applyFixes(findings);
    expect((await runDoctor()).sources[0].passed).toContain("The API accepts NOTES_TOKEN.");
  });

  test.each(["MCP_ACCESS=rw", "MCP_TOOLSETS=absent"])("reports %s, which prevents server startup", async (line) => {
    api.setResponses(createHandler({}));
    setEnv(...VALID_ENV_LINES, line);
    expect(await fixAndVerify()).toMatchObject([{ kind: "variable", mends: [{ line: 3 }] }]);
  });
});

describe("fixes for mcpgen.yaml", () => {
  test("reports a token prefix, a removed operation and an envelope in one run", async () => {
    const { "/tags": _, ...remainingBodies } = RESPONSE_BODIES;
    const bodies = Object.fromEntries(Object.entries(remainingBodies).map(([key, data]) => [key, { code: 0, data }]));
    api.setResponses(createHandler({ header: ["authorization", `token ${TOKEN}`], bodies }));
    setEnv(...VALID_ENV_LINES);
    expect((await fixAndVerify()).map(({ mends: fixes }) => fixes[0].text.trim())).toEqual([
      expect.stringMatching(/^headers:\s+Authorization: token \$\{NOTES_TOKEN\}$/),
      "exclude: [GET /tags]",
      expect.stringMatching(/^envelope:\s+field: code\s+success: \[0\]\s+data: data$/),
    ]);
    expect(readFile("mcpgen.yaml")).toContain(originalConfig);
  });

  test("detects a header named only in the error body, and changed response fields", async () => {
    const unauthorizedResponse = { body: { message: "The Notes-Access-Key header is missing." } };
    const bodies = { ...RESPONSE_BODIES, "/me": { id: "u1", login: TOKEN } };
    api.setResponses(createHandler({ header: ["notes-access-key", TOKEN], unauthorizedResponse, bodies }));
    writeFiles(specDirectory, { "next.json": createSpec({ id: stringSchema, login: stringSchema }) });
    writeFiles(directory, { "mcpgen.yaml": originalConfig });
    const staleFindings = (await runDoctor()).findings;
    expect(staleFindings).toMatchObject([{ kind: "project" }]);
    await applyFixes(staleFindings);
    expect(await fixAndVerify({ spec: path.join(specDirectory, "next.json") })).toMatchObject([
      { kind: "credentials", message: expect.stringContaining("in the header Notes-Access-Key") },
      { kind: "response", details: ["GET /me: name is missing", "GET /me: id has type string, expected integer"] },
    ]);
  });
});

describe("with OAuth2 and only read operations that require an ID", async () => {
  const flows = { clientCredentials: { tokenUrl: "/token", scopes: {} } };
  const spec = createNotesSpec({}, { security: [{ login: [] }] });
  Object.assign(spec.components, { securitySchemes: { login: { type: "oauth2", flows } } });
  const doctorFixture = createDoctorFixture(
    await generateTempProject(spec, "--base-url", api.url, "--exclude", "GET /notes"),
    [TOKEN],
  );

  test("does not use a refresh token", async () => {
    expect(await doctorFixture.runDoctor({ NOTES_REFRESH_TOKEN: TOKEN })).toMatchObject({
      findings: [],
      sources: [{ notes: [expect.stringContaining("NOTES_REFRESH_TOKEN may be single-use")] }],
    });
    expect(api.requests).toEqual([]);
  });

  test("reports rejected client credentials with their variables", async () => {
    api.setResponses({ status: 401, body: { error: "invalid_client" } });
    const { findings } = await doctorFixture.runDoctor({ NOTES_CLIENT_ID: "notes", NOTES_CLIENT_SECRET: TOKEN });
    expect(findings).toMatchObject([
      { kind: "credentials", mends: [{ text: "NOTES_CLIENT_ID=<id>" }, { text: "NOTES_CLIENT_SECRET=<secret>" }] },
    ]);
  });

  test("fetches one access token and does not report a 404 for a guessed ID", async () => {
    api.setResponses({ body: { access_token: TOKEN } }, ({ headers }) => ({
      status: headers.authorization ? 404 : 401,
    }));
    expect(
      await doctorFixture.runDoctor({ NOTES_CLIENT_ID: "notes", NOTES_CLIENT_SECRET: `secret-${TOKEN}` }),
    ).toMatchObject({
      findings: [],
      sources: [{ passed: ["The API accepts NOTES_CLIENT_ID and NOTES_CLIENT_SECRET."] }],
    });
    expect(api.getRequestLines().filter((line) => !line.startsWith("GET"))).toEqual(["POST /token"]);
  });
});
