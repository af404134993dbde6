import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { launchChromium } from "../support/chromium.ts";
import { CLI_PATH } from "../support/paths.ts";
import { measureInterleaved } from "./measurement.ts";
import { getGithubSpecPath } from "./subjects.ts";
import { CLEAN_ENV, runNode, WORKSPACE_DIRECTORY } from "./workspace.ts";

const ROUND_COUNT = 5;
const TARGET_MS = 1000;
const ACCESS_LEVELS = [{ name: "read" }, { name: "all" }];

export async function runBenchmark() {
  const directory = path.join(WORKSPACE_DIRECTORY, "reviewed");
  runNode(CLI_PATH, "generate", getGithubSpecPath(), "-o", directory);
  const browser = await launchChromium();
  try {
    await measureReview("nothing approved", directory, browser);
    runNode(CLI_PATH, "review", directory, "--approve-all", "--access", "all");
    await measureReview("everything approved", directory, browser);
  } finally {
    await browser.close();
  }
}

async function measureReview(approvalState, directory, browser) {
  const rows = await measureInterleaved(ACCESS_LEVELS, ROUND_COUNT, async ({ name }) => {
    const command = [CLI_PATH, "review", directory, "--access", name];
    const startTime = performance.now();
    runNode(...command);
    return { review: performance.now() - startTime, "page load": await measurePageLoad(command, browser) };
  });
  console.log(`\nGitHub, ${approvalState}: mcpgen review, and the first load of its page (ms)`);
  for (const { name, ...metrics } of rows)
    for (const [metricName, ms] of Object.entries(metrics)) {
      const targetStatus = `target ${TARGET_MS}: ${ms <= TARGET_MS ? "met" : "MISSED"}`;
      console.log(
        `  ${`${metricName}, ${name} access`.padEnd(24)}${Math.round(ms).toLocaleString("en").padStart(9)}, ${targetStatus}`,
      );
    }
}

/** Measures the time from the moment a new server prints its URL until the page renders the tools. */
async function measurePageLoad(command, browser) {
  const page = await browser.newPage();
  const server = spawn(process.execPath, [...command, "--web"], { env: CLEAN_ENV });
  try {
    const [output] = await once(server.stdout, "data");
    const startTime = performance.now();
    await page.goto(/http:\S+/.exec(output)[0]);
    await page.waitForFunction(() => document.querySelector(".row"));
    return performance.now() - startTime;
  } finally {
    server.kill();
    await page.close();
  }
}
