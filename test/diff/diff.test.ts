import path from "node:path";
import { expect, test } from "vitest";
import { runMcpgen } from "../support/cli.ts";
import { resolveSpecFile } from "../support/files.ts";
import { createBaseSpec, SPEC_MUTATIONS } from "./mutations.ts";
import { createShopProject, readProjectFiles } from "./shop-project.ts";

const shopProject = await createShopProject();
const writeMutatedSpec = (...names: string[]) => {
  const spec = createBaseSpec();
  for (const name of names) SPEC_MUTATIONS.find((mutation) => mutation.name === name)?.mutateSpec(spec);
  return resolveSpecFile(spec);
};

test.concurrent.each(SPEC_MUTATIONS)("classifies $name as $severity", async ({ name, severity, tool }) => {
  const { status, changes } = await shopProject.runDiff("--against", writeMutatedSpec(name));
  expect([changes[0]?.severity, status], JSON.stringify(changes)).toEqual([severity, Number(severity === "breaking")]);
  if (tool) expect(changes).toContainEqual(expect.objectContaining({ tool, severity }));
});

test("writes no files, suggests a version bump and exits according to --fail-on", async () => {
  const originalFiles = readProjectFiles(shopProject.directory);
  const againstArgs = ["--against", writeMutatedSpec("an added result field")];
  expect(await shopProject.runDiff(...againstArgs, "--fail-on", "review")).toMatchObject({ status: 1, bump: "minor" });
  expect(
    await shopProject.runDiff("--against", writeMutatedSpec("a removed operation"), "--fail-on", "never"),
  ).toMatchObject({
    status: 0,
    bump: "major",
  });
  expect(readProjectFiles(shopProject.directory)).toEqual(originalFiles);
});

test("reports a lockfile conflict when an operation's effect becomes stronger", async () => {
  const { changes } = await shopProject.runDiff("--against", writeMutatedSpec("a stronger effect in a merged tool"));
  expect(changes.map(({ summary }) => summary).join()).toMatch(/moved to unpin_product despite the lock/);
});

test("reports a locked tool that --max-tools removes from tools/list", async () => {
  const { changes } = await shopProject.runDiff("--max-tools", "6");
  expect(changes.map(({ summary }) => summary).join()).toMatch(/Removed from tools\/list to stay within maxTools/);
});

test("names the alternative of a removed deprecated tool as its replacement", async () => {
  const project = await createShopProject();
  project.updateSpec(({ paths }) => {
    const { operationId: _id, ...operation } = paths["/coupons"].get;
    paths["/legacy-coupons"] = { get: { ...operation, summary: "List legacy coupons", deprecated: true } };
  });
  await project.runGenerate();
  const { changes } = await project.runDiff("--against", writeMutatedSpec());
  expect(changes).toContainEqual({
    tool: "list_legacy_coupons",
    severity: "breaking",
    summary: "Removed: GET /legacy-coupons is no longer in the source. Likely replacement: list_coupons.",
  });
});

test.each([
  [{ type: "number" }, "safe", "Result fields have new possible values: worth may be fractions."],
  [{ type: "string" }, "breaking", "Changed result field types: worth is now string."],
])("classifies an integer result field that becomes %j as %s", async (schema, severity, summary) => {
  const spec = createBaseSpec();
  spec.paths["/coupons"].get.responses[200].content["application/json"].schema.items.properties.worth = schema;
  const { changes } = await shopProject.runDiff("--against", resolveSpecFile(spec));
  expect(changes).toEqual([{ tool: "list_coupons", severity, summary }]);
});

test("escapes upstream text in the Markdown report", async () => {
  const spec = createBaseSpec();
  spec.paths["/clock"].get.summary = "Get the time of @everyone | now ~~or~~ never";
  const { stdout } = await runMcpgen([
    "diff",
    shopProject.directory,
    "--format",
    "markdown",
    "--against",
    resolveSpecFile(spec),
  ]);
  expect(stdout).toMatch(/^## Tool changes\n.*### To review/s);
  expect(stdout).toContain("@\u200beveryone \\| now \\~\\~or");
});

test("rejects a directory that is not a project", async () => {
  expect(await runMcpgen(["diff", path.join(shopProject.directory, "src")])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("not an mcpgen project"),
  });
});
