import { type ChildProcess, fork } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { writeReport } from "./report.ts";
import { CORPUS_DIRECTORY, listSpecNames } from "./specs.ts";

/** Every Nth spec is type-checked. The offset rotates daily. */
const TYPE_CHECK_INTERVAL = 50;

const { values: flags, positionals: patterns } = parseArgs({
  allowPositionals: true,
  options: {
    resume: { type: "boolean" },
    // Skips request validation and type checks.
    quick: { type: "boolean" },
    // Per-spec limits: heap in megabytes, timeout in seconds.
    "max-heap": { type: "string", default: "4096" },
    timeout: { type: "string", default: "1800" },
    jobs: { type: "string", default: `${availableParallelism()}` },
    output: { type: "string", default: path.join(CORPUS_DIRECTORY, "results") },
  },
});

const journalPath = path.join(flags.output, "results.jsonl");
mkdirSync(flags.output, { recursive: true });
if (!flags.resume) rmSync(journalPath, { force: true });
const results = existsSync(journalPath)
  ? readFileSync(journalPath, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line))
  : [];

const epochDay = Math.floor(Date.now() / 86_400_000);
const completedNames = new Set(results.map(({ name }) => name));
const queue = listSpecNames()
  .map((name, index) => ({
    name,
    options: {
      shouldCheckTypes: !flags.quick && (index + epochDay) % TYPE_CHECK_INTERVAL === 0,
      shouldCheckRequests: !flags.quick,
    },
  }))
  .filter(
    ({ name }) =>
      !completedNames.has(name) &&
      (patterns.length === 0 || patterns.some((pattern) => new RegExp(pattern).test(name))),
  );

/** Runs checks in a child process, so that a hang or crash fails only one spec. */
async function runWorkerLoop() {
  let worker: ChildProcess | undefined;
  for (let job = queue.shift(); job; job = queue.shift()) {
    if (!worker?.connected || worker.killed)
      worker = fork(new URL("worker.ts", import.meta.url), {
        execArgv: [`--max-old-space-size=${flags["max-heap"]}`],
      });
    const timer = setTimeout(() => worker.kill("SIGKILL"), Number(flags.timeout) * 1000);
    const { result, shouldRestart } = await new Promise((resolve) => {
      worker.once("message", resolve).once("exit", (code, signal) => {
        const cause = worker.killed
          ? `the check timed out after ${flags.timeout} s`
          : `the worker exited with ${signal ?? code}, under a heap limit of ${flags["max-heap"]} MB`;
        resolve({ result: { name: job.name, failures: [cause] } });
      });
      worker.send(job);
    });
    clearTimeout(timer);
    worker.removeAllListeners();
    if (shouldRestart) worker.kill();
    results.push(result);
    appendFileSync(journalPath, `${JSON.stringify(result)}\n`);
    if (result.failures.length > 0) console.error(`${job.name}: ${result.failures[0]}`);
    if (results.length % 100 === 0) console.error(`${results.length} checked, ${queue.length} remaining`);
  }
  worker?.kill();
}

await Promise.all(Array.from({ length: Number(flags.jobs) }, runWorkerLoop));
results.sort((a, b) => (a.name < b.name ? -1 : 1));
process.exitCode = writeReport(results, flags.output) ? 0 : 1;
