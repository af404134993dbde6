import path from "node:path";
import { expect, test } from "vitest";
import { SAMPLE_TOKEN, startToolshed } from "../../samples/toolshed-api.js";
import { registerCleanup } from "../support/cleanup.ts";
import { getStdout, runProcess } from "../support/cli.ts";
import { serveSpec } from "../support/client.ts";
import { createTempDirectory } from "../support/files.ts";
import { REPOSITORY_ROOT, SAMPLE_SPEC_PATH } from "../support/paths.ts";

const api = await startToolshed();
registerCleanup(api.stop);
const server = await serveSpec(SAMPLE_SPEC_PATH, api, { MOCK_TOKEN: SAMPLE_TOKEN });

test("the demo prints the expected result of each call", async () => {
  const output = await getStdout(
    runProcess(process.execPath, [path.join(REPOSITORY_ROOT, "samples/demo.js"), createTempDirectory()]),
  );
  const text = output.replace(/\s+/g, "");
  for (const expectedText of [
    '"next_cursor"',
    '"summary":"Newchuck."',
    '"candidates"',
    '"hidden":["door_password"]',
    '"status":"succeeded"',
    "Invalidarguments:category",
    "requiresMCP_ACCESS=all",
  ]) {
    expect(text).toContain(expectedText);
  }
});

test("creates, lends, returns and deletes an item", async () => {
  const [{ id: branch_id }] = (await server.callExpectingSuccess("GET /branches")).items;
  const { id: item_id } = (
    await server.callExpectingSuccess("POST /items", { name: "Spade", category: "garden", branch_id })
  ).data;
  const loan = await server.callExpectingSuccess("POST /loans", {
    card_number: "1001",
    branch_id,
    due_date: "2030-01-01",
  });
  const loan_id = loan.data.id;
  await server.callExpectingSuccess("POST /loans/{loan_id}/lines", { loan_id, item_id });
  expect(
    (await server.callExpectingSuccess("GET /members/{card_number}/loans", { card_number: "1001" })).items,
  ).toEqual([loan.data]);
  expect(await server.callExpectingError("DELETE /items/{item_id}", { item_id })).toMatchObject({ status: 409 });

  await server.callExpectingSuccess("POST /loans/{loan_id}/close", { loan_id });
  await server.callExpectingSuccess("DELETE /items/{item_id}", { item_id });
  expect(await server.callExpectingError("GET /items/{item_id}", { item_id })).toMatchObject({ status: 404 });
});

test("a write resolves a name only on an exact match", async () => {
  const createReview = (item_name: string) =>
    server.callTool("POST /items/{item_id}/reviews", { item_name, rating: 4 });
  expect((await createReview("jigsaw")).structuredContent.candidates).toMatchObject([{ id: "itm_8w1n" }]);
  await createReview("Jigsaw");
  expect(
    (await server.callExpectingSuccess("GET /items/{item_id}/reviews", { item_id: "itm_8w1n" })).items,
  ).toMatchObject([{ rating: 4 }]);
});

test("a job that exceeds MCP_WAIT_SECONDS returns a handle for polling", async () => {
  const shortTimeoutServer = await serveSpec(SAMPLE_SPEC_PATH, api, {
    MOCK_TOKEN: SAMPLE_TOKEN,
    MCP_WAIT_SECONDS: "0",
  });
  const { pending: isPending, data } = await shortTimeoutServer.callExpectingSuccess("POST /reports");
  expect(isPending).toBe(true);
  expect((await shortTimeoutServer.callExpectingSuccess("GET /reports/{report_id}", data.handle)).data.status).toBe(
    "succeeded",
  );
});
