import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { SAMPLE_TOKEN, startToolshed } from "../../samples/toolshed-api.js";
import { registerCleanup } from "../support/cleanup.ts";
import { getStdout, runMcpgen, runProcess } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { createTempDirectory } from "../support/files.ts";
import { REPOSITORY_ROOT } from "../support/paths.ts";

const INPUT_PATHS = ["toolshed.yaml", "workshop/mcpgen.yaml", "workshop/workshop.sql", "workshop/src/custom"];
const SNAPSHOT_FILE_PATTERN =
  /^(README\.md|TOOLS\.md|\.env\.example|src\/generated\/(server\.ts|(tools|api)\/.*\.ts))$/;

const tempDirectory = createTempDirectory();
for (const input of INPUT_PATHS)
  cpSync(path.join(REPOSITORY_ROOT, "samples", input), path.join(tempDirectory, input), { recursive: true });
const projectDirectory = path.join(tempDirectory, "workshop");
await getStdout(runMcpgen(["generate", "-o", projectDirectory]));

function listSnapshotFiles(directory: string): string[] {
  const files = readdirSync(directory, { recursive: true, encoding: "utf8" }).map((file) =>
    file.replaceAll(path.sep, "/"),
  );
  return files.filter((file) => SNAPSHOT_FILE_PATTERN.test(file)).sort();
}

test("samples/workshop-output matches the generated files", async () => {
  const snapshotDirectory = path.join(REPOSITORY_ROOT, "samples/workshop-output");
  for (const file of listSnapshotFiles(projectDirectory))
    await expect(readFileSync(path.join(projectDirectory, file), "utf8")).toMatchFileSnapshot(
      path.join(snapshotDirectory, file),
    );
  expect(listSnapshotFiles(projectDirectory)).toEqual(expect.arrayContaining(listSnapshotFiles(snapshotDirectory)));
});

test("the workflow writes to both sources, and the custom tool reads from both", async () => {
  const api = await startToolshed();
  registerCleanup(api.stop);
  const server = await startProjectServer(projectDirectory, {
    TOOLSHED_BASE_URL: api.url,
    TOOLSHED_TOKEN: SAMPLE_TOKEN,
  });
  const item = { item_id: "itm_7k2f" };
  expect(await server.callExpectingSuccess("check_item_readiness", item)).toEqual({ data: { ready: true } });
  expect(await server.callExpectingSuccess("send_item_to_repair", { ...item, fault: "Loose chuck" })).toMatchObject({
    data: { job_id: 2 },
  });
  expect(await server.callExpectingSuccess("check_item_readiness", item)).toEqual({
    data: { ready: false, reason: "In repair: Loose chuck" },
  });
  expect((await server.callExpectingSuccess("get_toolshed_item", item)).data.locked).toBe(true);
});

test("the custom tool type-checks against the generated types", async () => {
  symlinkSync(path.join(REPOSITORY_ROOT, "node_modules"), path.join(projectDirectory, "node_modules"), "junction");
  expect(await runProcess("npm", ["run", "--silent", "typecheck"], { cwd: projectDirectory })).toMatchObject({
    status: 0,
    stdout: "",
  });
});
