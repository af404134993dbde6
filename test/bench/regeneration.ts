import { cpSync, rmSync } from "node:fs";
import path from "node:path";
import { CLI_PATH } from "../support/paths.ts";
import { measureInterleaved } from "./measurement.ts";
import { getGithubSpecPath } from "./subjects.ts";
import { installPackage, runNode, WORKSPACE_DIRECTORY } from "./workspace.ts";

const ROUND_COUNT = 3;

export async function runBenchmark() {
  const previousSpec = path.join(
    installPackage("@octokit/openapi@16.6.0"),
    "@octokit/openapi/generated/api.github.com.json",
  );
  const [baseDirectory, directory] = ["regeneration-base", "regeneration"].map((name) =>
    path.join(WORKSPACE_DIRECTORY, name),
  );
  runNode(CLI_PATH, "generate", previousSpec, "-o", baseDirectory, "--access", "all");
  const generateArgs = ["generate", getGithubSpecPath(), "-o", directory, "--access", "all"];
  const runs = [
    { name: "first generation", args: generateArgs },
    {
      name: "diff",
      args: ["diff", directory, "--against", getGithubSpecPath(), "--fail-on", "never"],
      from: baseDirectory,
    },
    { name: "regeneration", args: generateArgs, from: baseDirectory },
  ];
  const rows = await measureInterleaved(runs, ROUND_COUNT, ({ args, from: sourceDirectory }) => {
    rmSync(directory, { recursive: true, force: true });
    if (sourceDirectory) cpSync(sourceDirectory, directory, { recursive: true });
    const startTime = performance.now();
    runNode(CLI_PATH, ...args);
    return { ms: performance.now() - startTime };
  });
  console.log("\nGitHub, from release 16.6.0 to 22.0.0 (ms; at most 1.5x a first generation)");
  console.table(
    Object.fromEntries(
      rows.map(({ name, ms }) => [name, { ms: Math.round(ms), ratio: Number((ms / rows[0].ms).toFixed(2)) }]),
    ),
  );

  const listTools = (project) => JSON.parse(runNode(CLI_PATH, "tools", project, "--json")).tools;
  rmSync(directory, { recursive: true });
  cpSync(baseDirectory, directory, { recursive: true });
  runNode(CLI_PATH, ...generateArgs);
  const listAssignments = ({ name, operations }) =>
    operations.map((id) => ({ name, shape: id.replace(/\{.*?\}/g, "{}") }));
  const newAssignments = listTools(directory).flatMap(listAssignments);
  const isRetained = ({ shape }) => newAssignments.some((assignment) => assignment.shape === shape);
  // A tool is removed with its primary operation, even if other tools still use its lookup operation.
  const getPrimaryAssignment = (assignments) =>
    assignments.find(({ shape }) => !shape.startsWith("GET ")) ?? assignments[0];
  const retainedAssignments = listTools(baseDirectory)
    .map(listAssignments)
    .filter((assignments) => assignments.length > 0 && isRetained(getPrimaryAssignment(assignments)))
    .flat()
    .filter(isRetained);
  const unchangedAssignments = retainedAssignments.filter(({ name, shape }) =>
    newAssignments.some((assignment) => assignment.shape === shape && assignment.name === name),
  );
  console.log(
    `${unchangedAssignments.length} of ${retainedAssignments.length} tool assignments of retained operations have the same tool name.`,
  );
}
