import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { getCorpusSpecPath, listSpecNames } from "../corpus/specs.ts";
import { CLI_PATH, SAMPLE_SPEC_PATH } from "../support/paths.ts";
import { PLACEHOLDER_BASE_URL } from "./contenders.ts";
import { measureInterleaved } from "./measurement.ts";
import { openSession } from "./session.ts";
import { CLEAN_ENV, compilePreload, WORKSPACE_DIRECTORY } from "./workspace.ts";

const START_ROUND_COUNT = 9;

/** Microsoft Graph beta is the largest public spec. A 10% sample of its paths shows how generation scales. */
export async function runBenchmark() {
  const graphSpec = getCorpusSpecPath(listSpecNames().find((name) => name.endsWith("/graph-beta")));
  const projects = [
    generateProject("sample", SAMPLE_SPEC_PATH),
    generateProject("a tenth of Graph", writeTenPercentSample(graphSpec)),
    generateProject("Graph", graphSpec),
  ];
  const startTimes = await measureInterleaved(projects, START_ROUND_COUNT, async ({ directory }) => {
    const session = await openSession({ args: [path.join(directory, "dist/server.js")], env: { MCP_ACCESS: "all" } });
    await session.close();
    return { ms: session.startMs };
  });
  console.log("\nGeneration within Node's default heap, and start to tools/list");
  console.table(
    Object.fromEntries(
      projects.map(({ name, metrics }, index) => [name, { ...metrics, "start ms": Math.round(startTimes[index].ms) }]),
    ),
  );
}

function generateProject(name, spec) {
  const directory = path.join(WORKSPACE_DIRECTORY, `scale-${name}`);
  const env = { ...CLEAN_ENV, PEAK_FILE: path.join(WORKSPACE_DIRECTORY, "peak") };
  const preloadPath = compilePreload("peak-memory");
  const args = [
    "-r",
    preloadPath,
    CLI_PATH,
    "generate",
    spec,
    "-o",
    directory,
    "--base-url",
    PLACEHOLDER_BASE_URL,
    "--json",
  ];
  const startTime = performance.now();
  const { operations } = JSON.parse(execFileSync(process.execPath, args, { env, maxBuffer: 2 ** 28 }));
  const seconds = Number(((performance.now() - startTime) / 1000).toFixed(1));
  const megabytes = Math.round(Number(readFileSync(env.PEAK_FILE, "utf8")) / 1024);
  return { name, directory, metrics: { operations, seconds, "peak MB": megabytes } };
}

/** Samples runs of 20 adjacent paths, so that related paths stay together. */
function writeTenPercentSample(file) {
  const spec = JSON.parse(readFileSync(file, "utf8"));
  const paths = Object.entries(spec.paths).filter((_, index) => Math.floor(index / 20) % 10 === 0);
  const samplePath = path.join(WORKSPACE_DIRECTORY, "tenth.json");
  writeFileSync(samplePath, JSON.stringify({ ...spec, paths: Object.fromEntries(paths) }));
  return samplePath;
}
