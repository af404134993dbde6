import { request } from "node:http";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import { createLibraryProject, createLibrarySpec, LIBRARY_CONFIG } from "./library-project.ts";
import { startReviewPage } from "./review-page.ts";

const USER_CONFIG = `${LIBRARY_CONFIG}tools:\n  # Members ask for this most.\n  list_rooms:\n    description: List the rooms.\n`;
let project: Awaited<ReturnType<typeof createLibraryProject>>;
let pageUrl: URL;

beforeAll(async () => {
  project = await createLibraryProject({ "mcpgen.yaml": USER_CONFIG });
  pageUrl = await startReviewPage(project.directory);
});

// biome-ignore lint/suspicious/noExplicitAny: tests read arbitrary response properties.
function postAction(action: string, body = {}, headers = {}): Promise<{ status?: number; body: any }> {
  const options = { method: "POST", headers: { authorization: `Bearer ${pageUrl.hash.slice(1)}`, ...headers } };
  return new Promise((resolve, reject) => {
    request(new URL(`/api/${action}`, pageUrl), options, async (response) =>
      resolve({ status: response.statusCode, body: JSON.parse(await text(response)) }),
    )
      .on("error", reject)
      .end(JSON.stringify(body));
  });
}

test.each([
  [{}, 200],
  [{ origin: "https://elsewhere.example" }, 403],
  [{ origin: "http://127.0.0.1:1" }, 403],
  [{ origin: "null" }, 403],
  [{ host: "elsewhere.example" }, 403],
  [{ authorization: "" }, 401],
])("a request with headers %j returns %i", async (headers, status) => {
  expect(pageUrl.hostname).toBe("127.0.0.1");
  expect((await postAction("overview", {}, headers)).status).toBe(status);
});

test("rejects an approval with an outdated fingerprint", async () => {
  const response = await postAction("approve", { tools: [{ key: "list_books", fingerprint: "earlier" }] });
  expect(response).toMatchObject({
    status: 409,
    body: { error: expect.stringContaining("changed after it was displayed") },
  });
  expect(JSON.parse(project.readFile("mcpgen.lock")).approvals).toBeUndefined();
});

test("an error names the flag that resolves it", async () => {
  const file = "src/generated/server.ts";
  const original = project.readFile(file);
  project.writeFiles({ [file]: `${original}// Edited.\n` });
  const response = await postAction("regenerate");
  project.writeFiles({ [file]: original });
  expect(response).toMatchObject({ status: 409, body: { error: expect.stringContaining("--force") } });
});

test("an edit preserves concurrent changes to mcpgen.yaml and rejects conflicts", async () => {
  const { baseConfig } = (await postAction("tool", { key: "list_rooms" })).body.editableFields;
  const saveEdit = (edit: object) => postAction("edit", { key: "list_rooms", baseConfig, edit });
  const edit = { description: { when: "Use it: before a visit." } };

  const conflictingConfig = USER_CONFIG.replace("List the rooms.", "List the halls.");
  project.writeFiles({ "mcpgen.yaml": conflictingConfig });
  expect((await saveEdit(edit)).status).toBe(409);
  expect(project.readFile("mcpgen.yaml")).toBe(conflictingConfig);

  const unrelatedChangeConfig = `${USER_CONFIG}maxTools: 30 # Enough.\n`;
  project.writeFiles({ "mcpgen.yaml": unrelatedChangeConfig });
  expect((await saveEdit({ name: "list_books" })).body.error).toContain("Duplicate tool name list_books");
  expect(project.readFile("mcpgen.yaml")).toBe(unrelatedChangeConfig);

  // Saving must not bring in what the API has changed since.
  project.updateSpec(({ paths }) => delete paths["/books"]);
  expect((await saveEdit(edit)).status).toBe(200);
  expect(project.readFile("mcpgen.yaml")).toBe(
    unrelatedChangeConfig.replace(
      " List the rooms.",
      '\n      does: List the rooms.\n      when: "Use it: before a visit."',
    ),
  );
  expect(project.readFile("TOOLS.md")).toMatch(/List the rooms\. Use it: before a visit\./);
  expect(project.readFile("TOOLS.md")).toContain("### list_books");
});

test("resetting a description removes its mcpgen.yaml entry", async () => {
  const { baseConfig } = (await postAction("tool", { key: "get_book" })).body.editableFields;
  const originalConfig = project.readFile("mcpgen.yaml");
  await postAction("edit", { key: "get_book", baseConfig, edit: { description: { does: "Fetch a book." } } });
  const { editableFields } = (await postAction("tool", { key: "get_book" })).body;
  expect(editableFields.sections.does).toBe("Fetch a book.");
  await postAction("edit", {
    key: "get_book",
    baseConfig: editableFields.baseConfig,
    edit: { description: { does: null } },
  });
  expect(project.readFile("mcpgen.yaml")).toBe(originalConfig);
});

describe("after an external change to the project", () => {
  let baseProject: typeof project;

  beforeAll(async () => {
    baseProject = await createLibraryProject();
    await baseProject.runReview("--approve", "list_books");
  });

  /** Serves the page for a copy of the project. Returns the key and fingerprint of each tool. */
  async function serveProjectCopy() {
    project = baseProject.copyProject();
    pageUrl = await startReviewPage(project.directory);
    return (await postAction("overview")).body.rows.map(({ key, fingerprint }) => ({ key, fingerprint }));
  }

  test("rejects approvals and revocations with the same error as the CLI", async () => {
    const tools = await serveProjectCopy();
    const lock = project.readFile("mcpgen.lock");
    const serverCode = project.readFile("src/generated/server.ts");
    for (const files of [
      { "mcpgen.yaml": `${LIBRARY_CONFIG}    exclude: [list_rooms]\n` },
      { "mcpgen.yaml": `${LIBRARY_CONFIG}tools: { get_book: { description: Pulp a book. } }\n` },
      { "mcpgen.yaml": `${LIBRARY_CONFIG}tools: [` },
      { "mcpgen.yaml": LIBRARY_CONFIG, "src/generated/server.ts": `${serverCode}// An edit.\n` },
    ]) {
      project.writeFiles(files);
      const { status, stderr } = await project.runReview("--approve-all");
      expect(status).toBe(2);
      for (const response of [
        await postAction("approve", { tools }),
        await postAction("revoke", { key: "list_books" }),
      ]) {
        expect(response.status).toBe(409);
        expect(stderr).toContain(response.body.error);
      }
      expect(stderr).toContain((await postAction("overview")).body.staleReason);
      expect(project.readFile("mcpgen.lock")).toBe(lock);
    }
  });

  test.each([
    ["regenerate", {}],
    ["edit", { key: "get_book", edit: { description: { when: "Use it before a loan." } } }],
    ["exclude", { key: "list_rooms" }],
  ])("%s reads a spec whose location changed", async (action, input) => {
    await serveProjectCopy();
    const spec = createLibrarySpec();
    spec.paths["/books"].get.parameters[0].description = "Only plays.";
    project.writeFiles({ "v2/library.json": spec, "mcpgen.yaml": LIBRARY_CONFIG.replace("spec: ", "spec: v2/") });
    expect((await postAction(action, input)).status).toBe(200);
    const { rows, staleReason } = (await postAction("overview")).body;
    expect([rows.find(({ key }) => key === "list_books").status, staleReason]).toEqual(["changed", undefined]);
    expect(await project.runReview("--check")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("Only plays."),
    });
  });

  test("regenerating reports a setting whose target was removed, as the CLI does", async () => {
    await serveProjectCopy();
    await postAction("edit", { key: "list_rooms", edit: { description: { when: "Use it before a visit." } } });
    const spec = createLibrarySpec();
    delete spec.paths["/rooms"];
    project.writeFiles({
      "v2.json": spec,
      "mcpgen.yaml": project.readFile("mcpgen.yaml").replace("library.json", "v2.json"),
    });
    expect((await postAction("regenerate")).body.warnings).toEqual([
      expect.stringMatching(/tools\.list_rooms.*entry is ignored/),
    ]);
  });
});
