import { expect, test } from "vitest";
import { generateTempProject, getStdout, getToolReport, runMcpgen } from "../support/cli.ts";
import { getSharedDataPath } from "../support/paths.ts";

/**
 * Regenerates `project` from `release` and asserts that every retained operation stays in its tool. Returns one line
 * per change.
 */
async function upgradeProject(project: string, release: string): Promise<string[]> {
  const { tools: previousTools } = await getToolReport(project);
  const { changes } = JSON.parse(
    await getStdout(runMcpgen(["generate", getSharedDataPath("versions", release), "-o", project, "--json"])),
  );
  const { tools: currentTools } = await getToolReport(project);
  const retainedOperations = new Set(currentTools.flatMap(({ operations }) => operations));
  for (const { name, operations } of previousTools) {
    expect(currentTools.find((tool) => tool.name === name)?.operations ?? [], name).toEqual(
      expect.arrayContaining(operations.filter((id) => retainedOperations.has(id))),
    );
  }
  return changes.map(({ severity, summary }) => `${severity}: ${summary}`);
}

const filterLines = (lines: string[], pattern: RegExp) => lines.filter((line) => pattern.test(line));

test("reports changes and keeps tool names across three Qdrant releases", async () => {
  const project = await generateTempProject(
    getSharedDataPath("versions/qdrant/v1.7.4.openapi.json"),
    "--access",
    "all",
  );
  const firstChanges = await upgradeProject(project, "qdrant/v1.12.0.openapi.json");
  expect(filterLines(firstChanges, /^review: New \w+ tool:/)).toHaveLength(10);
  expect(filterLines(firstChanges, /^breaking/)).toEqual(["breaking: Removed arguments: abort_transfer.method."]);
  const secondChanges = await upgradeProject(project, "qdrant/v1.16.0.openapi.json");
  expect(filterLines(secondChanges, /^breaking: Removed:/)).toHaveLength(2);
  expect(filterLines(secondChanges, /^review: Deprecated:/)).toHaveLength(8);
});

test("reports no breaking changes between two Alertmanager releases", async () => {
  const project = await generateTempProject(
    getSharedDataPath("versions/alertmanager/v0.25.0.swagger.yaml"),
    "--access",
    "all",
  );
  const changes = await upgradeProject(project, "alertmanager/v0.34.0.swagger.yaml");
  expect(filterLines(changes, /^breaking/)).toEqual([]);
  expect(changes).toEqual(
    expect.arrayContaining([
      "safe: New optional arguments: active, expired, pending.",
      "review: New result fields: status.mutedBy.",
    ]),
  );
});
