import { expect, test } from "vitest";
import { registerCleanup } from "../support/cleanup.ts";
import { generateTempProject, getStdout, runMcpgen } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { listItems, listPages } from "../support/list-pages.ts";
import { getSharedDataPath } from "../support/paths.ts";
import { startPrefect } from "./prefect.ts";

const [prefect, project] = await Promise.all([
  startPrefect(),
  generateTempProject(getSharedDataPath("live/prefect.openapi.json"), "--name", "prefect"),
]);
registerCleanup(prefect.stop);
const server = await startProjectServer(project, { PREFECT_BASE_URL: prefect.url });

async function createResource(path: string, body: object): Promise<string> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(prefect.url + path, { method: "POST", headers, body: JSON.stringify(body) });
  return (await response.json()).id;
}

const flowId = await createResource("/flows/", { name: "nightly" });
const deploymentId = await createResource("/deployments/", { name: "production", flow_id: flowId });
const runIds = [];
for (let index = 0; index < 200; index++) runIds.push(await createResource("/flow_runs/", { flow_id: flowId }));

test.for([
  ["POST /flow_runs/filter", undefined],
  ["POST /flow_runs/filter", 12],
  ["POST /flow_runs/paginate", undefined],
  ["POST /flow_runs/paginate", 40],
])("a read-only server paginates all 200 flow runs through %s with limit %s", async ([operation, limit]) => {
  const pages = await listPages(server, operation, { limit });
  expect(pages.flatMap(({ items }) => items.map(({ id }) => id)).sort()).toEqual(runIds.toSorted());
  expect(pages.flatMap(({ notes = [] }) => notes).join()).not.toContain("incomplete");
});

test("a read-only server lists deployments, counts runs and rejects writes", async () => {
  expect(await listItems(server, "POST /deployments/filter")).toMatchObject([{ id: deploymentId }]);
  expect(await server.callExpectingSuccess("POST /flow_runs/count")).toEqual({ data: 200 });
  expect((await server.callExpectingError("POST /flows/", { name: "other" })).error).toContain("MCP_ACCESS");
});

test("the project regenerates unchanged within a 512 MB heap", async () => {
  const options = { env: { NODE_OPTIONS: "--max-old-space-size=512" } };
  expect(JSON.parse(await getStdout(runMcpgen(["diff", project, "--json"], options))).changes).toEqual([]);
  await getStdout(runMcpgen(["generate", "-o", project], options));
  await getStdout(runMcpgen(["generate", "-o", project, "--check"], options));
});
