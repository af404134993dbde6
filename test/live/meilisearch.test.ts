import { expect, test } from "vitest";
import { registerCleanup } from "../support/cleanup.ts";
import { generateTempProject } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { listItems } from "../support/list-pages.ts";
import { getSharedDataPath } from "../support/paths.ts";
import { startMeilisearch } from "./meilisearch.ts";

const meilisearch = await startMeilisearch();
registerCleanup(meilisearch.stop);
const project = await generateTempProject(getSharedDataPath("live/meilisearch.openapi.yaml"), "--name", "search");
const server = await startProjectServer(project, {
  SEARCH_BASE_URL: meilisearch.url,
  SEARCH_TOKEN: meilisearch.key,
  MCP_ACCESS: "write",
});

const ADD_DOCUMENTS_OPERATION = "POST /indexes/{indexUid}/documents";
const books = Array.from({ length: 130 }, (_, id) => ({ id, title: `${id < 66 ? "Harbour" : "Valley"} ${id}` }));
const addResult = await server.callExpectingSuccess(ADD_DOCUMENTS_OPERATION, { indexUid: "books", body: books });
const sortById = (items) => items.toSorted((a, b) => a.id - b.id);

test("a document write waits for its task", () => {
  expect(addResult.data).toMatchObject({ status: "succeeded", details: { indexedDocuments: 130 } });
});

test.for([undefined, 7, 25, 50])("a search paginates all 66 hits with limit %s", async (limit) => {
  for (const operation of ["POST /indexes/{indexUid}/search", "GET /indexes/{indexUid}/search"]) {
    const hits = await listItems(server, operation, { indexUid: "books", q: "harbour", limit });
    expect(sortById(hits)).toEqual(books.slice(0, 66));
  }
});

test("a document write whose task fails is reported as failed", async () => {
  const result = await server.callExpectingError(ADD_DOCUMENTS_OPERATION, {
    indexUid: "books",
    body: [{ title: "No id" }],
  });
  expect(result.upstream).toMatchObject({ status: "failed", error: { code: "missing_document_id" } });
});

test("lists all documents and tasks", async () => {
  expect(sortById(await listItems(server, "GET /indexes/{indexUid}/documents", { indexUid: "books" }))).toEqual(books);
  const tasks = await listItems(server, "GET /tasks", { limit: 1 });
  expect(tasks.map(({ uid }) => uid)).toEqual([1, 0]);
});
