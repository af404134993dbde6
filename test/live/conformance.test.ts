import path from "node:path";
import { expect, test } from "vitest";
import { createSampleProject } from "../runtime/http-server/sample-project.ts";
import { runProcess } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";
import { LATEST_PROTOCOL_VERSION, startHttpServer } from "../support/http-server.ts";
import { startMockApi } from "../support/mock-api.ts";
import { getInstallPrefix } from "./service.ts";

/** The other scenarios require tools, prompts and resources that exist only in the suite's example server. */
const COMMON_SCENARIOS = [
  "tools-list",
  "resources-list",
  "prompts-list",
  "dns-rebinding-protection",
  "server-sse-multiple-streams",
];
const SCENARIOS_BY_REVISION = {
  "2025-11-25": [...COMMON_SCENARIOS, "server-initialize", "server-session-lifecycle", "ping"],
  [LATEST_PROTOCOL_VERSION]: [
    ...COMMON_SCENARIOS,
    "server-stateless",
    "caching",
    "http-header-validation",
    "sep-2164-resource-not-found",
  ],
};

/** These `server-stateless` checks also require the example server's tools, and are reported as failed. */
const UNTESTABLE_STATELESS_CHECK_COUNT = 4;

const installPrefix = getInstallPrefix("CONFORMANCE_PREFIX");
const api = await startMockApi();
const project = await createSampleProject(
  { documents: "docs", prompts: { greet: { description: "Greet.", text: "Hello." } } },
  {},
  { "docs/rules.md": "Rules." },
);
const { url } = await startHttpServer(project, { SHED_BASE_URL: api.url });

test.each(
  Object.entries(SCENARIOS_BY_REVISION).flatMap(([revision, scenarios]) => scenarios.map((name) => [name, revision])),
)("passes conformance scenario %s at protocol revision %s", async (scenario, revision) => {
  const args = [
    path.join(installPrefix, "node_modules/.bin/conformance"),
    "server",
    "--url",
    url,
    "--scenario",
    scenario,
    "--spec-version",
    revision,
  ];
  const { stdout } = await runProcess(process.execPath, args, { cwd: createTempDirectory() });
  const untestableChecks = stdout.match(/Not testable: server does not list the diagnostic tool/g) ?? [];
  expect(untestableChecks).toHaveLength(scenario === "server-stateless" ? UNTESTABLE_STATELESS_CHECK_COUNT : 0);
  expect(stdout).toMatch(new RegExp(`Passed: [1-9]\\d*/\\d+, ${untestableChecks.length} failed`));
});
