import { expect, test } from "vitest";
import { generateTempProject, getStdout, getToolReport, runMcpgen } from "../support/cli.ts";
import { readDeclaredOperations } from "../support/corpus.ts";
import { getSharedDataPath } from "../support/paths.ts";
import { computeMeanCallCount, SELECTION_DATASETS } from "../support/selection.ts";
import { isPortableTool, measureToolListCost } from "../support/tool-quality.ts";

async function expectWithinBudget(spec: string, source = spec) {
  const { tools } = await getToolReport(source, "--access", "all");
  expect(measureToolListCost(tools).tools).toBeLessThanOrEqual(40);
  expect(measureToolListCost(tools).tokens).toBeLessThanOrEqual(8000);
  expect(new Set(tools.flatMap(({ operations }) => operations))).toEqual(new Set(readDeclaredOperations(spec)));
  expect(tools.filter((tool) => !isPortableTool(tool) || !tool.description.includes("Do not use"))).toEqual([]);
  return tools;
}

test.concurrent.each(SELECTION_DATASETS)(
  "$name fits the budget, and search recall at $k is at least $target",
  async ({ name, spec, cases, k, target }) => {
    const project = await generateTempProject(spec);
    const tools = await expectWithinBudget(spec, project);
    const score = JSON.parse(await getStdout(runMcpgen(["eval", project, cases, "--json"])));
    expect(score[`recallAt${k}`]).toBeGreaterThanOrEqual(target);
    if (name === "TMDB") expect(computeMeanCallCount(cases, tools)).toBeLessThanOrEqual(1.6);
  },
);

test("Gitea lists the most frequently used tools", async () => {
  const tools = await expectWithinBudget(getSharedDataPath("live/gitea.swagger.json"));
  const expectedToolNames =
    "get_current_user list_repositories get_repository list_issues create_issue update_issue add_issue_comment list_pull_requests create_pull_request get_file";
  expect(tools.filter(({ listed: isListed }) => isListed).map(({ name }) => name)).toEqual(
    expect.arrayContaining(expectedToolNames.split(" ")),
  );
});
