import { execFileSync } from "node:child_process";
import path from "node:path";
import { startGitea } from "../live/gitea.ts";
import { seedGitea } from "../live/gitea-seed.ts";
import { measureListTokens } from "../live/list-sizes.ts";
import { CLI_PATH, getSharedDataPath } from "../support/paths.ts";
import { computeMeanCallCount, SELECTION_DATASETS } from "../support/selection.ts";
import { getSiblingToolName, isPortableTool, measureToolListCost } from "../support/tool-quality.ts";
import { openSession } from "./session.ts";
import { getGithubSpecPath } from "./subjects.ts";
import { runNode, WORKSPACE_DIRECTORY } from "./workspace.ts";

const formatPercent = (count, total) => `${Math.round((100 * count) / total)}%`;
const listToolsByAccess = (directory, access) =>
  JSON.parse(runNode(CLI_PATH, "tools", directory, "--json", "--access", access)).tools;

function generateProject(name, spec) {
  const directory = path.join(WORKSPACE_DIRECTORY, `curation-${name}`);
  return { directory: directory, ...JSON.parse(runNode(CLI_PATH, "generate", spec, "-o", directory, "--json")) };
}

export async function runBenchmark() {
  execFileSync("tar", ["-xzf", getSharedDataPath("formats/digitalocean.tar.gz"), "-C", WORKSPACE_DIRECTORY]);
  const specs = {
    Gitea: getSharedDataPath("live/gitea.swagger.json"),
    ...Object.fromEntries(SELECTION_DATASETS.map(({ name, spec }) => [name, spec])),
    DigitalOcean: path.join(WORKSPACE_DIRECTORY, "specification/DigitalOcean-public.v2.yaml"),
    GitHub: getGithubSpecPath(),
  };
  const projects = Object.fromEntries(Object.entries(specs).map(([name, spec]) => [name, generateProject(name, spec)]));
  console.log("\nTools, with no configuration (at most 40 listed, in 8,000 tokens)");
  console.table(
    Object.fromEntries(Object.entries(projects).map(([name, project]) => [name, createBudgetRow(project)])),
  );
  console.log("\nSearch");
  console.table(
    Object.fromEntries(
      SELECTION_DATASETS.map((dataset) => [dataset.name, createSearchRow(dataset, projects[dataset.name])]),
    ),
  );
  if (process.env.GITEA_PREFIX) await measureResults();
  else console.log("\nSet GITEA_PREFIX, as .ci/run does, to measure results on a real Gitea too.");
}

function createBudgetRow({ directory, operations }) {
  const allTools = listToolsByAccess(directory, "all");
  const tools = allTools.filter((tool) => tool.operations.length > 0);
  const formatCost = (toolList) => Object.values(measureToolListCost(toolList)).join(" in ");
  // Tools share a resource if their paths differ only in a trailing identifier.
  const getResourcePaths = (tool) =>
    tool.operations.map((id) => id.replace(/^\S+|\/\{[^/]*$/g, "").replace(/\{.*?\}/g, "*"));
  const primaryResources = tools.map((tool) => getResourcePaths(tool).at(tool.operations.length > 1 ? -1 : 0));
  const toolsWithSharedResource = tools.filter(
    (_, index) =>
      primaryResources.indexOf(primaryResources[index]) !== primaryResources.lastIndexOf(primaryResources[index]),
  );
  return {
    reached: `${new Set(tools.flatMap((tool) => tool.operations)).size} of ${operations}`,
    tools: tools.length,
    "listed, read": formatCost(listToolsByAccess(directory, "read")),
    "listed, all": formatCost(allTools),
    portable: formatPercent(tools.filter(isPortableTool).length, tools.length),
    "Do not use": formatPercent(
      tools.filter(({ description }) => description.includes("Do not use")).length,
      tools.length,
    ),
    "names a sibling": formatPercent(tools.filter(getSiblingToolName).length, tools.length),
    "where a path is shared": formatPercent(
      toolsWithSharedResource.filter(getSiblingToolName).length,
      toolsWithSharedResource.length,
    ),
  };
}

function createSearchRow({ cases, k, target }, { directory }) {
  const score = JSON.parse(runNode(CLI_PATH, "eval", directory, cases, "--json"));
  return {
    recall: `${score[`recallAt${k}`].toFixed(2)} at ${k}`,
    target,
    "operations per tool found": Number(score.operationsPerTool.toFixed(2)),
    "calls per request": Number(computeMeanCallCount(cases, listToolsByAccess(directory, "all")).toFixed(2)),
  };
}

async function measureResults() {
  const gitea = await startGitea();
  try {
    const fixture = await seedGitea(gitea);
    const { directory } = generateProject("live", gitea.specUrl);
    const session = await openSession({
      args: [path.join(directory, "dist/server.js")],
      env: { GITEA_TOKEN: gitea.token },
    });
    // The session supports only one pending request.
    let pendingRequest = Promise.resolve();
    const callTool = (name, args) => {
      pendingRequest = pendingRequest.then(() => session.request("tools/call", { name, arguments: args }));
      return pendingRequest.then(({ structuredContent }) => structuredContent);
    };
    const listMeasurements = await measureListTokens(gitea, fixture, callTool);
    await session.close();
    console.log("\nTokens of default results on a real Gitea (at most 25%)");
    console.table(
      Object.fromEntries(
        listMeasurements.map(({ tool, count, tokens, rawTokens }) => [
          tool,
          { items: count, tokens, raw: rawTokens, share: formatPercent(tokens, rawTokens) },
        ]),
      ),
    );
  } finally {
    await gitea.stop();
  }
}
