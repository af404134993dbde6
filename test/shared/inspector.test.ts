import { expect, test } from "vitest";
import { generateTempProject, runProcess } from "../support/cli.ts";
import { getServerEntryPath } from "../support/client.ts";
import { createTempDirectory } from "../support/files.ts";
import { getSharedDataPath, SAMPLE_SPEC_PATH } from "../support/paths.ts";

const inspectorPath = process.env.MCP_INSPECTOR;
const SPEC_PATHS = [
  "live/gitea.swagger.json",
  "selection/asana.openapi.yaml",
  "selection/tmdb.openapi.json",
  "formats/fastapi.openapi.json",
  "formats/knife4j.swagger.json",
];

test.for(["the sample", ...SPEC_PATHS])("the MCP Inspector's strict tools/list passes on %s", async (name) => {
  expect(inspectorPath, "Set MCP_INSPECTOR to the path of the mcp-inspector executable, as .ci/run does").toBeTruthy();
  const project = await generateTempProject(
    SPEC_PATHS.includes(name) ? getSharedDataPath(name) : SAMPLE_SPEC_PATH,
    "--access",
    "all",
  );
  const args = ["--cli", process.execPath, getServerEntryPath(project), "--method", "tools/list", "--strict"];
  const { status, stdout, stderr } = await runProcess(inspectorPath, args, { env: { HOME: createTempDirectory() } });
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout).tools.length).toBeGreaterThan(5);
});
