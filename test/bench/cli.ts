import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { CLI_PATH } from "../support/paths.ts";
import { findToolsByOperation } from "../support/tool-lookup.ts";
import { measureInterleaved } from "./measurement.ts";
import { SUBJECTS } from "./subjects.ts";
import { CLEAN_ENV, runNode, WORKSPACE_DIRECTORY } from "./workspace.ts";

const START_ROUND_COUNT = 21;
const COMMAND_ROUND_COUNT = 3;
const MAX_START_RATIO = 2;

export async function runBenchmark() {
  const startCommands = [
    { name: "node -e 0", args: ["-e", "0"] },
    { name: "mcpgen --help", args: [CLI_PATH, "--help"] },
    { name: "mcpgen --version", args: [CLI_PATH, "--version"] },
  ];
  const [baseline, ...mcpgenResults] = await measureInterleaved(startCommands, START_ROUND_COUNT, timeCommand);
  console.log(`\nFrom spawn to exit (ms)\n${formatRow(baseline)}`);
  for (const result of mcpgenResults) {
    const ratio = result.ms / baseline.ms;
    console.log(
      `${formatRow(result)}, ${ratio.toFixed(2)}x, target ${MAX_START_RATIO}x: ${ratio <= MAX_START_RATIO ? "met" : "MISSED"}`,
    );
  }

  // Rejects unauthenticated requests, so that doctor runs all its checks.
  const api = createServer(({ headers }, response) => response.writeHead(headers.authorization ? 204 : 401).end());
  await once(api.listen(0, "127.0.0.1"), "listening");
  try {
    for (const subject of SUBJECTS) await measureProjectCommands(subject, `http://127.0.0.1:${api.address().port}`);
  } finally {
    api.close();
  }
}

async function measureProjectCommands({ name, getSpecPath, operation, args }, url) {
  const directory = path.join(WORKSPACE_DIRECTORY, `cli-${name}`);
  runNode(CLI_PATH, "generate", getSpecPath(), "-o", directory, "--name", "bench", "--base-url", url);
  const { tools } = JSON.parse(runNode(CLI_PATH, "tools", directory, "--json"));
  const [{ name: tool }] = findToolsByOperation(tools, operation);
  const commands = [
    { name: "tools", args: [CLI_PATH, "tools", directory] },
    { name: "call --dry-run", args: [CLI_PATH, "call", directory, tool, JSON.stringify(args), "--dry-run"] },
    { name: "doctor", args: [CLI_PATH, "doctor", directory] },
  ];
  console.log(`\n${name}: commands on its project (ms)`);
  for (const result of await measureInterleaved(commands, COMMAND_ROUND_COUNT, timeCommand))
    console.log(formatRow(result));
}

function timeCommand({ args }) {
  const options = { env: { ...CLEAN_ENV, BENCH_TOKEN: "bench-token" }, maxBuffer: 2 ** 28 };
  const startTime = performance.now();
  return new Promise((resolve, reject) =>
    execFile(process.execPath, args, options, (error) =>
      error ? reject(error) : resolve({ ms: performance.now() - startTime }),
    ),
  );
}

function formatRow({ name, ms }) {
  return `  ${name.padEnd(24)}${Math.round(ms).toLocaleString("en").padStart(9)}`;
}
