import { expect, test } from "vitest";
import { createDoctorFixture } from "../doctor/doctor-fixture.ts";
import { registerCleanup } from "../support/cleanup.ts";
import { generateTempProject } from "../support/cli.ts";
import { startProjectServer } from "../support/client.ts";
import { getSharedDataPath } from "../support/paths.ts";
import { startAlertmanager } from "./alertmanager.ts";

const alertmanager = await startAlertmanager();
registerCleanup(alertmanager.stop);
const project = await generateTempProject(
  getSharedDataPath("versions/alertmanager/v0.25.0.swagger.yaml"),
  "--name",
  "alerts",
);
const server = await startProjectServer(project, { ALERTS_BASE_URL: `${alertmanager.url}/api/v2`, MCP_ACCESS: "all" });

test("posts alerts as an array, and filters them by several matchers", async () => {
  const { properties } = server.getTool("POST /alerts").inputSchema;
  const argumentName = Object.keys(properties).find((name) => properties[name].type === "array");
  const alerts = ["disk", "memory"].map((component) => ({ labels: { alertname: "Full", part: component } }));
  await server.callExpectingSuccess("POST /alerts", { [argumentName]: alerts });
  const { items } = await server.callExpectingSuccess("GET /alerts", { filter: ['alertname="Full"', 'part="disk"'] });
  expect(items).toMatchObject([alerts[0]]);
});

test("creates, reads and expires a silence", async () => {
  const silence = {
    matchers: [{ name: "alertname", value: "Full", isRegex: false }],
    startsAt: new Date().toISOString(),
    endsAt: new Date(Date.now() + 3_600_000).toISOString(),
    createdBy: "operator",
    comment: "Planned work.",
  };
  const { silenceID } = (await server.callExpectingSuccess("POST /silences", silence)).data;
  const getSilence = async () => (await server.callExpectingSuccess("GET /silence/{silenceID}", { silenceID })).data;
  expect(await getSilence()).toMatchObject({ comment: "Planned work.", status: { state: "active" } });
  await server.callExpectingSuccess("DELETE /silence/{silenceID}", { silenceID });
  expect(await getSilence()).toMatchObject({ status: { state: "expired" } });
});

test("doctor corrects a v1 base URL to the API version of the spec", async () => {
  const { setEnv, fixAndVerify: applyAllFixes } = createDoctorFixture(project, []);
  setEnv(`ALERTS_BASE_URL=${alertmanager.url}/api/v1`);
  expect(await applyAllFixes()).toMatchObject([{ mends: [{ text: `ALERTS_BASE_URL=${alertmanager.url}/api/v2` }] }]);
});
