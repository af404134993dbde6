import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { createBaseSpec, type MutableSpec } from "../diff/mutations.ts";
import { createShopProject, readProjectFiles } from "../diff/shop-project.ts";
import { registerCleanup } from "../support/cleanup.ts";
import { generateTempProject, getStdout, runMcpgen, spawnMcpgen } from "../support/cli.ts";
import { connectStdioClient, getServerEntryPath } from "../support/client.ts";
import { createTempDirectory, resolveSpecFile, writeFiles } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import { CLI_PATH } from "../support/paths.ts";
import { createOpenApiSpec, createResponses } from "../support/spec.ts";

const api = await startMockApi();
const addNotesPath = (spec: MutableSpec) => Object.assign(spec.paths, { "/notes": { get: { tags: ["notes"] } } });
const WAIT_OPTIONS = { timeout: 60_000, interval: 100 };

test("merges user edits to package.json and README.md with generated changes", async () => {
  const shopProject = await createShopProject();
  const manifest = JSON.parse(shopProject.readFile("package.json"));
  shopProject.writeFiles({
    "package.json": JSON.stringify(
      { ...manifest, license: "MIT", scripts: { ...manifest.scripts, ship: "true" } },
      null,
      4,
    ),
    "README.md": `${shopProject.readFile("README.md").replace("\n", "\nBy the tools team.\n")}\n## Support\n`,
    "mcpgen.yaml": `${shopProject.readFile("mcpgen.yaml")}version: 2.0.0\n`,
  });
  shopProject.updateSpec(addNotesPath);
  await getStdout(shopProject.runGenerate());
  expect(JSON.parse(shopProject.readFile("package.json"))).toMatchObject({
    version: "2.0.0",
    license: "MIT",
    scripts: { ship: "true" },
  });
  expect(shopProject.readFile("README.md")).toMatch(/By the tools team\..*\[notes\].*## Support\n$/s);
  expect((await shopProject.runGenerate("--check")).status).toBe(0);
});

test("an edit under src/generated fails the generation, and --force creates a backup", async () => {
  const shopProject = await createShopProject();
  const [file, editedText] = [
    "src/generated/server.ts",
    `${shopProject.readFile("src/generated/server.ts")}// Mine.\n`,
  ];
  shopProject.writeFiles({ [file]: editedText });
  expect((await shopProject.runGenerate("--check")).status).toBe(1);
  expect(await shopProject.runGenerate()).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/server\.ts: .*mcpgen\.yaml or src\/custom/),
  });
  await getStdout(shopProject.runGenerate("--force"));
  expect([shopProject.readFile(`${file}.edited`), shopProject.readFile(file).includes("Mine")]).toEqual([
    editedText,
    false,
  ]);
});

test.each(["files", "a URL"])(
  "a clone of a project from %s is checked and rebuilt without its source",
  async (kind) => {
    const spec = createOpenApiSpec(
      {
        "GET /a": createResponses({ $ref: "parts/a.json" }),
        "GET /b": createResponses({ $ref: "../out of reach.json" }),
      },
      { servers: [{ url: "/v1" }] },
    );
    const sourceDirectory = createTempDirectory({ "api/spec.json": spec, "api/parts/a.json": { type: "string" } });
    api.setResponses(({ path }) => ({ body: path.endsWith("spec.json") ? spec : { type: "string" } }));
    const directory = await generateTempProject(
      kind === "files" ? path.join(sourceDirectory, "api/spec.json") : `${api.url}/api/spec.json`,
    );
    const cloneDirectory = createTempDirectory();
    writeFiles(
      cloneDirectory,
      Object.fromEntries(
        Object.entries(readProjectFiles(directory)).map(([file, text]) => [file, text.replaceAll("\n", "\r\n")]),
      ),
    );
    rmSync(sourceDirectory, { recursive: true });
    api.setResponses({ status: 500 });

    expect(await runMcpgen(["generate", "--check"], { cwd: cloneDirectory })).toMatchObject({ status: 0 });
    expect(existsSync(path.join(cloneDirectory, "dist"))).toBe(false);
    expect(
      JSON.parse(await getStdout(runMcpgen(["generate", "--offline", "--json"], { cwd: cloneDirectory }))).written,
    ).toEqual([]);
    expect([existsSync(getServerEntryPath(cloneDirectory)), api.getRequestLines()]).toEqual([true, []]);
    writeFiles(cloneDirectory, { "mcpgen.yaml": `${readProjectFiles(cloneDirectory)["mcpgen.yaml"]}access: all\n` });
    expect(await runMcpgen(["generate", "--check"], { cwd: cloneDirectory })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("server.ts"),
    });
  },
);

test("an invalid spec leaves the project unchanged", async () => {
  const shopProject = await createShopProject();
  shopProject.writeFiles({ "shop.json": '{"openapi": "3.1.0", "paths": {' });
  const filesBefore = readProjectFiles(shopProject.directory);
  expect([(await shopProject.runGenerate()).status, readProjectFiles(shopProject.directory)]).toEqual([2, filesBefore]);
});

test("concurrent generations leave a consistent project", async () => {
  const shopProject = await createShopProject();
  const specs = ["a", "b", "c"].map((name) =>
    resolveSpecFile({ ...createBaseSpec(), paths: { [`/${name}s`]: { get: { tags: [name] } } } }),
  );
  await Promise.all(specs.map((spec) => getStdout(spawnMcpgen(["generate", "-o", shopProject.directory, spec]))));
  expect((await shopProject.runGenerate("--check")).stdout).toContain("up to date");
});

test("generate --watch regenerates on spec changes, and recovers from an invalid spec", async () => {
  const shopProject = await createShopProject();
  const child = spawn(process.execPath, [CLI_PATH, "generate", shopProject.directory, "--watch"]);
  registerCleanup(() => child.kill() && once(child, "exit"));
  let stderrText = "";
  child.stderr.on("data", (chunk) => {
    stderrText += chunk;
  });
  await vi.waitFor(() => expect(stderrText).toContain("Watching"), WAIT_OPTIONS);
  shopProject.writeFiles({ "shop.json": "{" });
  await vi.waitFor(() => expect(stderrText).toContain("shop.json"), WAIT_OPTIONS);
  shopProject.writeFiles({ "shop.json": { ...createBaseSpec(), paths: { "/notes": { get: {} } } } });
  await vi.waitFor(() => expect(shopProject.readFile("mcpgen.lock")).toContain("list_notes"), WAIT_OPTIONS);
}, 120_000);

test("serve --watch sends a list-changed notification, and keeps the tool names", async () => {
  const file = resolveSpecFile(createOpenApiSpec({ "GET /pets": {} }));
  const onListChanged = vi.fn();
  const { client, getStderr: getLog } = await connectStdioClient(
    [CLI_PATH, "serve", file, "--watch"],
    {},
    { listChanged: { tools: { onChanged: onListChanged } } },
  );
  await vi.waitFor(() => expect(getLog()).toContain("Watching"), WAIT_OPTIONS);
  writeFiles(path.dirname(file), {
    "spec.json": createOpenApiSpec({ "GET /pets": { summary: "Search pets" }, "GET /vets": {} }),
  });
  await vi.waitFor(() => expect(onListChanged).toHaveBeenCalled(), WAIT_OPTIONS);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["list_pets", "list_vets"]);
}, 120_000);
