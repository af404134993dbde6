import { rmSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { runMcpgen } from "../support/cli.ts";
import { connectStdioClient, getServerEntryPath } from "../support/client.ts";
import { createParameter, stringSchema } from "../support/spec.ts";
import { CUSTOM_TOOL_SOURCE, createLibraryProject, LIBRARY_CONFIG } from "./library-project.ts";

const USER_CONFIG = `${LIBRARY_CONFIG}resources:
  rooms: { uri: "library://rooms", tool: list_rooms }
workflows:
  survey_rooms: { description: Look at every room., steps: [{ operation: GET /rooms }] }
tools:
  delete_book: { description: { does: Pulp a book. } }
`;

let unapprovedProject: Awaited<ReturnType<typeof createLibraryProject>>;
let approvedProject: typeof unapprovedProject;

beforeAll(async () => {
  unapprovedProject = await createLibraryProject({
    "mcpgen.yaml": USER_CONFIG,
    "src/custom/index.ts": CUSTOM_TOOL_SOURCE,
  });
  approvedProject = unapprovedProject.copyProject();
  await approvedProject.runReview("--approve-all", "--access", "all");
});

const getUnapprovedChanges = async (project: typeof unapprovedProject) =>
  Object.fromEntries(
    (await project.getReport("--access", "all")).tools
      .filter(({ status }) => status !== "approved")
      .map(({ name, changes }) => [name, changes]),
  );

test("--check lists exposed tools until they are approved by tool or toolset name", async () => {
  const project = unapprovedProject.copyProject();
  const checkResult = await project.runReview("--check");
  expect(checkResult.status).toBe(1);
  for (const name of ["list_books", "get_book", "list_rooms", "count_shelves"])
    expect(checkResult.stdout).toContain(name);
  expect(checkResult.stdout).not.toContain("delete_book");

  const approveResult = await runMcpgen(["review", "--approve", "books", "count_shelves"], { cwd: project.directory });
  expect(approveResult.stdout).toBe("Approved 3 tools.\n");
  const approveAllResult = await project.runReview("--approve-all", "--check");
  expect(approveAllResult).toMatchObject({ status: 0, stdout: expect.stringContaining("2 tools above read access") });
  const revokeResult = await project.runReview("--revoke", "get_book", "--check");
  expect(revokeResult).toMatchObject({ status: 1, stdout: expect.stringContaining("books: get_book") });
  expect(await project.runReview("--approve", "get_bok")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Did you mean get_book?"),
  });
});

test("approving keeps the project up to date, and reordering the spec keeps approvals valid", async () => {
  const project = approvedProject.copyProject();
  expect((await runMcpgen(["generate", "-o", project.directory, "--check"])).status).toBe(0);
  project.updateSpec((spec) => {
    spec.paths = Object.fromEntries(Object.entries(spec.paths).reverse());
    spec.components.schemas.Hall = spec.components.schemas.Room;
    delete spec.components.schemas.Room;
    spec.paths["/rooms"].get.responses[200].content["application/json"].schema.items.$ref = "#/components/schemas/Hall";
  });
  await project.runGenerate();
  expect(await getUnapprovedChanges(project)).toEqual({});
});

test("an upstream change invalidates only the affected approvals and reports the old and new values", async () => {
  const project = approvedProject.copyProject();
  project.updateSpec(({ paths, components }) => {
    paths["/books"].get.parameters[0].description = "Only novels or plays.";
    components.schemas.Room.properties.keeper.properties.desk.properties.floor = stringSchema;
    paths["/books/{book_id}"].delete.description = "Its loans go too.";
    paths["/books"].post.parameters = [createParameter("query", "notify")];
  });
  await project.runGenerate();
  const floorChange = {
    what: "result of GET /rooms › items[] › keeper › desk › floor",
    before: "integer",
    after: "string",
  };
  expect(await getUnapprovedChanges(project)).toEqual({
    list_books: [
      { what: "argument genre", before: "string: Only novels or poems.", after: "string: Only novels or plays." },
    ],
    list_rooms: [floorChange],
    survey_rooms: [floorChange],
    delete_book: [
      {
        what: "upstream prose of DELETE /books/{book_id}",
        before: "Delete a book",
        after: "Delete a book Its loans go too.",
      },
    ],
    create_book: expect.arrayContaining([{ what: "argument notify", after: "string" }]),
  });
  expect((await project.runReview("--markdown")).stdout).toContain("Only novels or <del>poems</del><ins>plays</ins>.");
  const [{ results }] = JSON.parse((await project.runReview("--sarif")).stdout).runs;
  const { ruleId, locations } = results.find(({ message }) => message.text.startsWith("list_books"));
  expect(ruleId).toBe("unapproved");
  expect(project.readFile("TOOLS.md").split("\n")[locations[0].physicalLocation.region.startLine - 1]).toBe(
    "### list_books",
  );
});

test("a config change invalidates the tool's approval but not those of tools that refer to it", async () => {
  const project = approvedProject.copyProject();
  project.writeFiles({
    "mcpgen.yaml": `${USER_CONFIG}  get_book: { name: read_book }\n  create_book: { effect: destructive }\n`,
    "src/custom/index.ts": CUSTOM_TOOL_SOURCE.replace("the shelves", "all shelves"),
  });
  expect(await project.runReview("--check")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("mcpgen generate"),
  });
  await project.runGenerate();
  expect(project.readFile("TOOLS.md")).toContain("use read_book");
  const changes = await getUnapprovedChanges(project);
  expect(Object.keys(changes).sort()).toEqual(["count_shelves", "create_book", "read_book"]);
  expect(changes.read_book).toEqual([{ what: "name", before: "get_book", after: "read_book" }]);
  expect(changes.create_book).toContainEqual({ what: "effect", before: "write", after: "destructive" });
});

test("a server exposes unapproved tools unless MCP_APPROVED_ONLY is set", async () => {
  const project = unapprovedProject.copyProject();
  const startServer = async (env = {}) =>
    (await connectStdioClient([getServerEntryPath(project.directory)], { MCP_ACCESS: "all", ...env })).client;
  const listToolNames = async (client) => (await client.listTools()).tools.map(({ name }) => name).sort();
  const defaultClient = await startServer();
  expect(await listToolNames(defaultClient)).toHaveLength(7);
  expect((await defaultClient.listPrompts()).prompts).toHaveLength(1);

  await project.runReview("--approve", "list_books");
  const approvedOnlyClient = await startServer({ MCP_APPROVED_ONLY: "true" });
  expect(await listToolNames(approvedOnlyClient)).toEqual(["list_books"]);
  expect(JSON.stringify(await approvedOnlyClient.listTools())).not.toContain("get_book");
  expect((await approvedOnlyClient.listResources()).resources).toEqual([]);
  expect((await approvedOnlyClient.listPrompts()).prompts).toEqual([]);
  const callTool = async (name, args = {}) =>
    JSON.stringify(await approvedOnlyClient.callTool({ name, arguments: args }));
  expect(await callTool("count_shelves")).toContain("not approved");
  expect(await callTool("call_read_tool", { name: "list_rooms" })).toContain("not approved");
  expect(await callTool("search_tools", { query: "list rooms" })).not.toContain("list_rooms");

  await project.runReview("--approve", "count_shelves");
  project.updateSpec(({ paths }) => paths["/books"].get.parameters.push(createParameter("query", "year")));
  await project.runGenerate();
  expect(await listToolNames(await startServer({ MCP_APPROVED_ONLY: "true" }))).toEqual(["count_shelves"]);
  rmSync(path.join(project.directory, "mcpgen.lock"));
  await expect(startServer({ MCP_APPROVED_ONLY: "true" })).rejects.toThrow("mcpgen.lock");
});
