import { describe, expect, test } from "vitest";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { connectStdioClient } from "../support/client.ts";
import { writeFiles } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import { CLI_PATH } from "../support/paths.ts";
import { createWorkspace, expectInputError } from "./fixtures.ts";

const CUSTOM_CODE = `
console.log("Loading.");
export default {
  tools: [{
    name: "count_notes", description: "Counts the notes.", effect: "read", inputSchema: { type: "object", properties: {} },
    run: async (args, api) => ({ count: (await api.call("notes", "GET /notes", {})).length }),
  }],
  hooks: { notes: { beforeRequest(request) { request.headers["x-signed"] = "yes"; } } },
};`;

const api = await startMockApi();
const { cwd, runCli, runOrThrow, runJson, readAllFiles } = createWorkspace();
await runOrThrow("spec.json", "-o", "out", "--base-url", api.url);
await runOrThrow("spec.json", "-o", "custom", "--base-url", api.url);
writeFiles(cwd, { "custom/src/custom/index.ts": CUSTOM_CODE });

const getSortedNames = (tools: { name: string }[]) => tools.map(({ name }) => name).sort();

describe("tools", () => {
  test("reports the same tools for a spec and its generated project", async () => {
    const report = await runJson("tools", "out", "--json", "--access", "all");
    expect(await runJson("tools", "spec.json", "--json", "--access", "all")).toEqual(report);
    expect(getSortedNames(report.tools)).toEqual(["create_note", "delete_note", "get_note", "list_notes"]);
    expect(report.tools).toContainEqual(
      expect.objectContaining({
        name: "get_note",
        toolset: "notes",
        listed: true,
        operations: ["GET /notes/{note_id}"],
      }),
    );
  });

  test("reports only the tools that the access level permits", async () => {
    expect(getSortedNames((await runJson("tools", "out", "--json")).tools)).toEqual(["get_note", "list_notes"]);
    const output = await getStdout(runMcpgen(["tools", "out"], { cwd, env: { MCP_ACCESS: "write" } }));
    expect(output).toContain("create_note(text?, stars?) [writes]");
    expect(output).not.toContain("delete_note");
  });

  test("marks the tools in serve's tools/list as listed, and writes no files", async () => {
    const options = [`${cwd}/spec.json`, "--access", "write", "--max-tools", "2"];
    const filesBefore = readAllFiles();
    const { client } = await connectStdioClient([CLI_PATH, "serve", ...options]);
    const { tools } = await runJson("tools", ...options, "--json");
    const listedTools = tools.filter((tool: { listed: boolean }) => tool.listed);
    expect(listedTools).toMatchObject((await client.listTools()).tools);
    expect(getSortedNames(listedTools)).toContain("search_tools");
    expect(tools.length).toBeGreaterThan(listedTools.length);
    expect(readAllFiles()).toEqual(filesBefore);
  });

  test("exports each vendor's format", async () => {
    const [{ name, description, inputSchema }] = (await runJson("tools", "out", "--json")).tools;
    const declaration = { name, description, parameters: inputSchema };
    const exportTools = (format: string) => runJson("tools", "out", "--format", format);
    expect((await exportTools("openai"))[0]).toEqual({ type: "function", function: declaration });
    expect((await exportTools("anthropic"))[0]).toEqual({ name, description, input_schema: inputSchema });
    expect((await exportTools("gemini")).functionDeclarations[0]).toEqual(declaration);
  });

  test("rejects an option that would modify the project", async () => {
    expect(await expectInputError(runCli("tools", "out", "--include", "notes"))).toContain(
      "Pass it to mcpgen generate",
    );
  });

  test("warns if mcpgen.yaml changed after the last generation", async () => {
    await runOrThrow("spec.json", "-o", "behind");
    writeFiles(cwd, { "behind/mcpgen.yaml": "sources: {notes: {spec: ../spec.json}}\naccess: all" });
    expect((await runCli("tools", "behind")).stderr).toContain("Run: mcpgen generate -o behind");
    expect((await runCli("tools", "out")).stderr).toBe("");
  });
});

describe("call", () => {
  test("prints the result, and keeps a 64-bit id exact", async () => {
    api.setResponses({ body: { id: 1, text: "Milk" } });
    expect(await runJson("call", "out", "get_note", '{"note_id": 9007199254740993}')).toEqual({
      data: { id: 1, text: "Milk" },
    });
    expect(api.getRequestLines()).toEqual(["GET /notes/9007199254740993"]);
  });

  test("sends no request in a dry run", async () => {
    const { requests } = await runJson(
      "call",
      "out",
      "create_note",
      '{"text":"Milk"}',
      "--dry-run",
      "--access",
      "write",
    );
    expect(requests).toMatchObject([{ method: "POST", url: `${api.url}/notes`, body: '{"text":"Milk"}' }]);
    expect(api.requests).toEqual([]);
  });

  test("enforces the access policy, and exits with status 1 on a tool error", async () => {
    const { status, stdout } = await runCli("call", "out", "delete_note", '{"note_id":1}');
    expect([status, JSON.parse(stdout).error]).toEqual([1, expect.stringContaining("MCP_ACCESS=all")]);
    expect(api.requests).toEqual([]);
  });

  test("runs custom tools and hooks", async () => {
    api.setResponses({ body: [{ id: 1 }, { id: 2 }] });
    expect(await runJson("call", "custom", "count_notes")).toEqual({ data: { count: 2 } });
    expect(api.requests).toMatchObject([{ path: "/notes", headers: { "x-signed": "yes" } }]);
    expect(getSortedNames((await runJson("tools", "custom", "--json")).tools)).toContain("count_notes");
  });

  test.each([
    [["out", "get_nte"], "Did you mean get_note?"],
    [["out", "get_note", "{note_id:1}"], "The arguments are not valid JSON"],
    [["out", "get_note", "[1]"], "The arguments must be a JSON object"],
    [["absent", "get_note"], "absent is not an mcpgen project"],
  ])("rejects %j", async (args, expectedMessage) => {
    expect(await expectInputError(runCli("call", ...args))).toContain(expectedMessage);
  });
});

describe("eval", () => {
  const cases = [
    { request: "delete_note", operations: ["DELETE /notes/{note_id}"] },
    { request: "get_note", tools: ["get_note", "get_nte"] },
  ];
  writeFiles(cwd, {
    "cases.jsonl": `\uFEFF${cases.map((evaluationCase) => JSON.stringify(evaluationCase)).join("\r\n\r\n")}`,
    "bad.jsonl": `${JSON.stringify(cases[0])}\n{"request": "nothing expected"}`,
  });

  test("scores tools of every access level, and reports each failed case", async () => {
    expect(await runJson("eval", "out", "cases.jsonl", "--json")).toMatchObject({
      cases: 2,
      recallAt1: 0.75,
      recallAt5: 0.75,
      operationsPerTool: 1,
      misses: [
        {
          line: 3,
          missing: ["get_nte"],
          found: expect.arrayContaining(["get_note"]),
          notes: [expect.stringContaining("Did you mean get_note?")],
        },
      ],
    });
  });

  test("exits with status 1 if recall is below --min", async () => {
    expect((await runCli("eval", "out", "cases.jsonl", "--min", "0.75")).status).toBe(0);
    expect(await runCli("eval", "out", "cases.jsonl", "--min", "0.8")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("recall@5 0.750"),
    });
  });

  test("reports the line number of an invalid case", async () => {
    expect(await expectInputError(runCli("eval", "out", "bad.jsonl"))).toContain(
      'bad.jsonl:2: a case requires "request"',
    );
  });
});
