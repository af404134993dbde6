import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { generateTempProject, type ReportedTool } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { resolveSpecFile } from "../support/files.ts";
import { type RecordedRequest, startMockApi } from "../support/mock-api.ts";
import { getSharedDataPath } from "../support/paths.ts";
import { findToolsByOperation } from "../support/tool-lookup.ts";

type ValueMap = Record<string, unknown>;
interface GoldRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  params?: ValueMap;
  data?: ValueMap;
}

/**
 * Gold requests that conflict with Asana's spec, with the schema and fields responsible. Without an overlay each is
 * rejected or coerced to the spec's type. With an overlay that relaxes the fields, it is sent unchanged.
 */
const SPEC_CONFLICTS: Record<string, [schema: string, fields: string, reason: string]> = {
  "PUT /custom_fields/{custom_field_gid}": ["CustomFieldRequest", "workspace", "required, and not sent"],
  "PUT /goal_relationships/{goal_relationship_gid}": [
    "GoalRelationshipCompact",
    "contribution_weight",
    "a number as text",
  ],
  "POST /goals/{goal_gid}/addSupportingRelationship": [
    "GoalAddSupportingRelationshipRequest",
    "contribution_weight",
    "a number as text",
  ],
  "POST /goals/{goal_gid}/setMetric": ["GoalMetricBase", "initial_number_value target_number_value", "numbers as text"],
  "POST /goals/{goal_gid}/setMetricCurrentValue": [
    "GoalMetricCurrentValueRequest",
    "current_number_value",
    "a number as text",
  ],
  "POST /projects": ["ProjectBase", "workspace", "readOnly"],
  "POST /projects/{project_gid}/addFollowers": ["AddFollowersRequest", "followers", "an array for a string"],
  "POST /projects/{project_gid}/duplicate": ["ProjectDuplicateRequest", "include", "an array for a string"],
  "POST /tasks/{task_gid}/duplicate": ["TaskDuplicateRequest", "include", "an array for a string"],
  "PUT /teams": ["AsanaResource", "gid", "readOnly"],
  "POST /workspaces/{workspace_gid}/tags": ["TagResponse", "workspace", "text for an object"],
};

const api = await startMockApi();

describe("Google Calendar", async () => {
  const cases = loadCases("google_calendar_v3");
  const sendRequest = await createRequestSender("google_calendar_v3", "/calendar/v3");

  test("loads all cases", () => expect(cases).toHaveLength(37));

  test.for(cases)("%s", async ([operation, goldRequest]) => {
    expect(await sendRequest(operation, goldRequest)).toEqual(normalizeGoldRequest(goldRequest));
  });
});

describe("Asana", async () => {
  const cases = loadCases("asana");
  const sendRequest = await createRequestSender("asana", "/api/1.0");
  const sendWithOverlay = await createRequestSender(
    "asana",
    "/api/1.0",
    "--overlay",
    resolveSpecFile(createCorrectionOverlay()),
  );

  test("loads all cases", () => expect(cases).toHaveLength(167));

  test.for(cases.filter(([operation]) => !SPEC_CONFLICTS[operation]))("%s", async ([operation, goldRequest]) => {
    expect(await sendRequest(operation, goldRequest)).toEqual(normalizeGoldRequest(goldRequest));
  });

  test.for(cases.filter(([operation]) => SPEC_CONFLICTS[operation]))(
    "%s, with an overlay",
    async ([operation, goldRequest]) => {
      expect(await sendRequest(operation, goldRequest)).not.toEqual(normalizeGoldRequest(goldRequest));
      expect(await sendWithOverlay(operation, goldRequest)).toEqual(normalizeGoldRequest(goldRequest));
    },
  );
});

function loadCases(name: string): [string, GoldRequest][] {
  const lines = readFileSync(getSharedDataPath(`selection/${name}.cases.jsonl`), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line)).map(({ operations, http }) => [operations[0], http]);
}

function createCorrectionOverlay() {
  const actions = Object.values(SPEC_CONFLICTS).flatMap(([schema, fields, reason]) => {
    const target = `$.components.schemas.${schema}`;
    if (reason.startsWith("required")) return [{ target: `${target}..required`, remove: true }];
    return fields.split(" ").flatMap((field) => [
      { target: `${target}..properties.${field}`, remove: true },
      { target, update: { properties: { [field]: {} } } },
    ]);
  });
  return { overlay: "1.0.0", info: { title: "Corrections", version: "1" }, actions };
}

/** Returns a function that reproduces a gold request and resolves to the request sent, or to the failed attempts. */
async function createRequestSender(name: string, basePath: string, ...options: string[]) {
  const spec = getSharedDataPath(`selection/${name}.openapi.yaml`);
  const project = await generateTempProject(spec, "--name", "mock", "--base-url", api.url + basePath, ...options);
  const server = await startProjectServer(project, { MCP_ACCESS: "all", MOCK_TOKEN: "<token>" });
  return async (operation: string, goldRequest: GoldRequest) => {
    const toolCalls = findToolsByOperation(server.tools, operation).flatMap((tool) =>
      enumerateToolCalls(tool, listRequestValues(goldRequest, basePath + operation.split(" ")[1])),
    );
    const failedAttempts = [];
    for (const toolCall of toolCalls) {
      api.setResponses();
      const { structuredContent } = await server.callTool(toolCall.name, toolCall.args);
      const sentRequests = await Promise.all(api.requests.map(normalizeReceivedRequest));
      // An update first reads the record to preserve the omitted fields.
      if (
        sentRequests.length === 2 &&
        sentRequests[0].line.startsWith(sentRequests[1].line.replace(/^(PUT|PATCH)/, "GET"))
      )
        sentRequests.shift();
      if (sentRequests.length === 1 && sentRequests[0].line === normalizeGoldRequest(goldRequest).line)
        return sentRequests[0];
      failedAttempts.push({ ...toolCall, sent: api.getRequestLines(), error: structuredContent.error });
    }
    return failedAttempts;
  };
}

/** Lists the path, query and body values of a request by their names in the spec. */
function listRequestValues({ url, params, data }: GoldRequest, template: string): [string, unknown][] {
  const segments = decodeURI(new URL(url).pathname).split("/");
  const pathValues = template
    .split("/")
    .flatMap((segment, index): [string, unknown][] =>
      segment[0] === "{" ? [[segment.slice(1, -1), segments[index]]] : [],
    );
  return [...pathValues, ...Object.entries(params ?? {}), ...Object.entries(data?.data ?? data ?? {})];
}

/** Maps `values` to tool arguments, alone and combined with each value of each unused boolean or enum argument. */
function enumerateToolCalls({ name, inputSchema: { properties } }: ReportedTool, values: [string, unknown][]) {
  const args: ValueMap = {};
  for (const [key, value] of values) {
    const unusedNames = [key, `new_${key}`, `body_${key}`].filter((candidate) => !(candidate in args));
    args[unusedNames.find((candidate) => candidate in properties) ?? unusedNames[0]] = value;
  }
  const dispatchOptions = Object.entries(properties)
    .filter(([key]) => !(key in args))
    .flatMap(([key, schema]) =>
      (schema.type === "boolean" ? [true, false] : (schema.enum ?? [])).map((value) => ({ [key]: value })),
    );
  return [{}, ...dispatchOptions].map((dispatchArgument) => ({ name, args: { ...args, ...dispatchArgument } }));
}

function normalizeGoldRequest({ url, method, headers, params = {}, data }: GoldRequest) {
  return {
    line: `${method.toUpperCase()} ${decodeURI(new URL(url).pathname)}`,
    query: Object.entries(params)
      .map(([key, value]) => `${key}=${value}`)
      .sort(),
    authorization: headers.Authorization,
    mediaType: headers["Content-Type"],
    body: data,
  };
}

async function normalizeReceivedRequest({ method, path, query, headers, bytes, text }: RecordedRequest) {
  const contentType = headers["content-type"];
  const formData =
    contentType?.startsWith("multipart") &&
    (await new Response(bytes, { headers: { "content-type": contentType } }).formData());
  const formEntries = [...(formData || [])].map(async ([key, formValue]) => [
    key,
    typeof formValue === "string" ? formValue : await formValue.text(),
  ]);
  return {
    line: `${method} ${decodeURIComponent(path)}`,
    query: [...query].map(([key, value]) => `${key}=${value}`).sort(),
    authorization: headers.authorization,
    mediaType: contentType?.split(";")[0],
    body: formData ? Object.fromEntries(await Promise.all(formEntries)) : text ? JSON.parse(text) : undefined,
  };
}
