import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { getStdout, runProcess } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";
import { REPOSITORY_ROOT, SAMPLE_SCHEMA_PATH, SAMPLE_SPEC_PATH } from "../support/paths.ts";

const TYPE_CHECK_SCRIPT = `import { curate, read, type Tool } from "mcpgen";
const tools: readonly Tool[] = curate(await read("api.yaml"), { access: "all" }).tools;
// @ts-expect-error: "root" is not a valid access level.
curate(await read("api.yaml"), { access: "root" });
export const names: string[] = tools.map(({ name }) => name);
`;

// `process.env` provides the user's npm registry configuration.
const runNpm = (cwd: string, ...args: string[]) => getStdout(runProcess("npm", args, { cwd, env: process.env }));

const GIT_URL = `git+${pathToFileURL(REPOSITORY_ROOT)}`;
const getLocalCommand = (installDirectory: string) => path.join(installDirectory, "node_modules/.bin/mcpgen");

async function installPackage(packageSpec: string, ...npmArgs: string[]): Promise<string> {
  const installDirectory = createTempDirectory({
    "package.json": "{}",
    "api.yaml": readFileSync(SAMPLE_SPEC_PATH),
    "script.mts": TYPE_CHECK_SCRIPT,
  });
  await runNpm(installDirectory, "install", "--no-audit", "--no-fund", "--prefer-offline", ...npmArgs, packageSpec);
  return installDirectory;
}

async function expectGeneratedTool(command: string, installDirectory: string, source: string, toolName: string) {
  const project = path.join(createTempDirectory(), "a server");
  await getStdout(runProcess(command, [source, "-o", project], { cwd: installDirectory }));
  const client = new Client({ name: "test", version: "1" });
  const args = [path.join(project, "dist/server.js")];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
  const { tools } = await client.listTools().finally(() => client.close());
  expect(tools.map(({ name }) => name)).toContain(toolName);
}

test("the tarball works without install scripts", { timeout: 600_000 }, async () => {
  const packDirectory = createTempDirectory();
  // `--ignore-scripts` prevents a rebuild, which would delete dist/ while other tests use it.
  const [{ filename }] = JSON.parse(
    await runNpm(REPOSITORY_ROOT, "pack", "--json", "--ignore-scripts", "--pack-destination", packDirectory),
  );
  const installDirectory = await installPackage(path.join(packDirectory, filename), "--ignore-scripts");
  await expectGeneratedTool(getLocalCommand(installDirectory), installDirectory, "api.yaml", "get_item");
  await expectGeneratedTool(getLocalCommand(installDirectory), installDirectory, SAMPLE_SCHEMA_PATH, "query_database");
  expect(await runNpm(installDirectory, "exec", "--no", "--", "mcpgen", "tools", "api.yaml")).toContain("get_item(");

  const script = 'import { curate, read } from "mcpgen"; console.log(curate(await read("api.yaml")).tools[0].name);';
  expect(
    await getStdout(runProcess(process.execPath, ["--input-type=module", "-e", script], { cwd: installDirectory })),
  ).toMatch(/^\w+_\w+\n$/);
  const tscArgs = [
    path.join(REPOSITORY_ROOT, "node_modules/typescript/bin/tsc"),
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
  ];
  expect(await runProcess(process.execPath, [...tscArgs, "script.mts"], { cwd: installDirectory })).toMatchObject({
    status: 0,
    stdout: "",
  });
});

test("HEAD installs from a git URL", { timeout: 600_000 }, async () => {
  const installDirectory = await installPackage(GIT_URL);
  await expectGeneratedTool(getLocalCommand(installDirectory), installDirectory, "api.yaml", "get_item");
});

test("HEAD installs globally from a git URL", { timeout: 600_000 }, async () => {
  const prefix = createTempDirectory();
  const installDirectory = await installPackage(GIT_URL, "--global", "--prefix", prefix);
  await expectGeneratedTool(path.join(prefix, "bin/mcpgen"), installDirectory, "api.yaml", "get_item");
});

test("in a fresh clone, npm run build reports missing dependencies and npm pack installs them", {
  timeout: 600_000,
}, async () => {
  const cloneDirectory = createTempDirectory();
  await getStdout(runProcess("git", ["clone", "--quiet", REPOSITORY_ROOT, cloneDirectory]));
  expect(await runProcess("npm", ["run", "--silent", "build"], { cwd: cloneDirectory })).toMatchObject({
    status: 1,
    stderr: "The build dependencies are not installed. Run npm ci.\n",
  });
  const [{ filename, files }] = JSON.parse(await runNpm(cloneDirectory, "pack", "--json", "--prefer-offline"));
  expect(files.map((file) => file.path)).toContain("dist/cli.cjs");
  expect(existsSync(path.join(cloneDirectory, filename))).toBe(true);
});
