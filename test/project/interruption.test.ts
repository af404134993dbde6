import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkProject } from "../../src/app/generate/check.ts";
import { generateProject } from "../../src/app/generate/generate-project.ts";
import { runMcpgen, runProcess } from "../support/cli.ts";
import { connectStdioClient, getServerEntryPath } from "../support/client.ts";
import { createTempDirectory, writeFiles } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import { CLI_PATH } from "../support/paths.ts";
import { createOpenApiSpec } from "../support/spec.ts";
import { interceptFileOperations } from "./fault-injection.ts";

const api = await startMockApi();

/** The versions differ in every bundle: the instructions, the tools, and the operation that `list_pets` calls. */
const buildSpec = (version, paths) =>
  createOpenApiSpec(
    Object.fromEntries(paths.map((name) => [`GET /${version}/${name}`, { operationId: `list_${name}` }])),
    {
      info: { title: `Clinic ${version}`, version: "1" },
      servers: [{ url: api.url }],
    },
  );
const OLD_SERVER = { title: "v1", tools: ["list_pets", "list_vets"], request: "/v1/pets" };
const NEW_SERVER = { title: "v2", tools: ["list_owners", "list_pets"], request: "/v2/pets" };

const regenerateProject = (directory) => generateProject({ specs: [], options: {}, directory });
const isUpToDate = async (directory) =>
  (await checkProject({ specs: [], options: {}, directory })).outdatedPaths.length === 0;

function copyDirectory(directory) {
  const copyPath = createTempDirectory();
  cpSync(directory, copyPath, { recursive: true });
  return copyPath;
}

function hashFiles(directory, excludePattern = /\.cache$/) {
  const files = readdirSync(directory, { recursive: true, encoding: "utf8" }).filter(
    (file) => !excludePattern.test(file) && statSync(path.join(directory, file)).isFile(),
  );
  const hashFile = (file) =>
    createHash("md5")
      .update(readFileSync(path.join(directory, file)))
      .digest("hex");
  return Object.fromEntries(files.sort().map((file) => [file, hashFile(file)]));
}

async function describeServer(client) {
  const { tools } = await client.listTools();
  await client.callTool({ name: "list_pets" });
  return {
    title: /Clinic (v\d)/.exec(JSON.stringify([client.getServerVersion(), client.getInstructions()]))?.[1],
    tools: tools.map(({ name }) => name).sort(),
    request: api.requests.at(-1).path,
  };
}

/** Keyed by the hashes of dist/, which many crash states share, so that each distinct server starts once. */
const probeCache = new Map();
async function probeServer(directory) {
  const key = JSON.stringify(hashFiles(path.join(directory, "dist"), /\.(cache|tmp)$/));
  if (!probeCache.has(key)) {
    const { client } = await connectStdioClient([getServerEntryPath(directory)]);
    probeCache.set(key, await describeServer(client));
    await client.close();
  }
  return probeCache.get(key);
}

const CONFIG_TEXT = "sources:\n  clinic:\n    spec: clinic.json\n";
const oldProject = createTempDirectory({
  "clinic.json": buildSpec("v1", ["pets", "vets"]),
  "mcpgen.yaml": CONFIG_TEXT,
});
await regenerateProject(oldProject);
const oldFiles = hashFiles(oldProject);
writeFiles(oldProject, { "clinic.json": buildSpec("v2", ["pets", "owners"]) });

// A kill leaves the files in their state before the next operation, so one run captures every crash state.
const newProject = copyDirectory(oldProject);
const crashStates = [];
{
  using _ = interceptFileOperations(newProject, ({ name, requiresDiskSpace, applyPartialWrite }) => {
    applyPartialWrite();
    crashStates.push({ name, requiresDiskSpace, directory: copyDirectory(newProject) });
  });
  await regenerateProject(newProject);
}
const newFiles = hashFiles(newProject);

/**
 * Asserts that the server is entirely one version, and that `checkProject` passes only if all files match that version.
 */
async function expectConsistent(directory, label) {
  const server = await probeServer(directory);
  expect([OLD_SERVER, NEW_SERVER], label).toContainEqual(server);
  const ignorePattern = /^\.mcpgen|^clinic\.json$|\.(cache|tmp|pending)$/;
  const serializeHashes = (files) =>
    JSON.stringify(Object.entries(files).filter(([file]) => !ignorePattern.test(file)));
  const isComplete =
    serializeHashes(hashFiles(directory)) === serializeHashes(server.title === "v1" ? oldFiles : newFiles);
  const hasJournal = existsSync(path.join(directory, ".mcpgen/stage/journal.json"));
  expect(await isUpToDate(directory), label).toBe(isComplete && !hasJournal);
  return server;
}

async function expectRecovery(directory, label) {
  await regenerateProject(directory);
  expect(hashFiles(directory), label).toEqual(newFiles);
}

test("a kill at any file operation leaves the old server or the new one, and --check reports whether it is current", async () => {
  const versions = [];
  for (const { name, directory } of crashStates) versions.push((await expectConsistent(directory, name)).title);
  expect(versions.join(" ")).toMatch(/^(v1 ){20,}(v2 ?){4,}$/);
});

test("the next generation recovers from a killed generation", async () => {
  const property = fc.asyncProperty(fc.nat(crashStates.length - 1), (index) =>
    expectRecovery(copyDirectory(crashStates[index].directory), crashStates[index].name),
  );
  await fc.assert(property, { seed: 3, numRuns: 6, endOnFailure: true });
});

test("ENOSPC at any write leaves a consistent server, and the next generation completes", async () => {
  const writes = crashStates.filter(({ requiresDiskSpace }) => requiresDiskSpace);
  const buildWriteIndexes = writes.flatMap(({ name }, index) => (name.includes(" dist") ? [[index]] : []));
  const property = fc.asyncProperty(fc.nat(writes.length - 1), async (failingIndex) => {
    const directory = copyDirectory(oldProject);
    let writeCount = 0;
    {
      using _ = interceptFileOperations(directory, ({ requiresDiskSpace, applyPartialWrite }) => {
        if (!requiresDiskSpace || writeCount++ < failingIndex) return;
        applyPartialWrite();
        throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC", syscall: "write" });
      });
      await expect(regenerateProject(directory)).rejects.toThrow("ENOSPC");
    }
    await expectConsistent(directory, writes[failingIndex].name);
    await expectRecovery(directory, writes[failingIndex].name);
  });
  const examples = [buildWriteIndexes[1], buildWriteIndexes.at(-2), buildWriteIndexes.at(-1)];
  await fc.assert(property, { seed: 3, numRuns: 6, examples, endOnFailure: true });
});

test("the next generation preserves an edit that was made after a kill", async () => {
  const directory = copyDirectory(
    crashStates.find(({ name }) => name.endsWith(path.join("stage", "0")) && /^rename/.test(name)).directory,
  );
  writeFileSync(path.join(directory, "README.md"), "## Support\n", { flag: "a" });
  await regenerateProject(directory);
  expect(readFileSync(path.join(directory, "README.md"), "utf8")).toContain("## Support");
  expect(await probeServer(directory)).toEqual(NEW_SERVER);
});

test("--check fails after a first generation was killed before its build, and the next generation recovers", async () => {
  const directory = createTempDirectory({
    "clinic.json": buildSpec("v2", ["pets", "owners"]),
    "mcpgen.yaml": CONFIG_TEXT,
  });
  const preloadDirectory = createTempDirectory({
    "kill.cjs": `const fs = require("node:fs");
      const { mkdirSync } = fs;
      fs.mkdirSync = (name, options) => /dist$/.test(name) ? process.kill(process.pid, "SIGKILL") : mkdirSync(name, options);`,
  });
  const args = ["--require", path.join(preloadDirectory, "kill.cjs"), CLI_PATH, "generate", directory];
  await runProcess(process.execPath, args).catch(() => {});
  expect(existsSync(getServerEntryPath(directory))).toBe(false);
  expect(await runMcpgen(["generate", directory, "--check"])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("out of date:\n  dist/\n"),
  });
  await regenerateProject(directory);
  expect([await isUpToDate(directory), existsSync(path.join(directory, ".mcpgen"))]).toEqual([true, false]);
});

test.each([
  ["a deleted bundle", (directory) => rmSync(path.join(directory, "dist/http.js"))],
  ["a corrupt bundle", (directory) => writeFiles(directory, { "dist/tools.jsonl": "{" })],
  ["an edit in src/custom", (directory) => writeFiles(directory, { "src/custom/index.ts": "export default {};\n" })],
])("--check reports %s, and the next generation rebuilds", async (_, modifyProject) => {
  const directory = copyDirectory(newProject);
  modifyProject(directory);
  expect(await isUpToDate(directory)).toBe(false);
  await regenerateProject(directory);
  expect(await isUpToDate(directory)).toBe(true);
});

test("a running server keeps its version during a generation", async () => {
  const directory = copyDirectory(oldProject);
  const { client } = await connectStdioClient([getServerEntryPath(directory)]);
  await regenerateProject(directory);
  expect(await describeServer(client)).toEqual(OLD_SERVER);
});

test("a server that starts while dist/ is replaced loads only the new version", async () => {
  const directory = copyDirectory(oldProject);
  // Replaces dist/ after the old launcher is loaded, but before it opens the first bundle.
  const preloadDirectory = createTempDirectory({
    "replace.cjs": `const fs = require("node:fs");
      const { openSync } = fs;
      fs.openSync = (file, ...rest) => {
        if (String(file).endsWith(".pending")) {
          fs.openSync = openSync;
          fs.cpSync(${JSON.stringify(path.join(newProject, "dist"))}, ${JSON.stringify(path.join(directory, "dist"))}, { recursive: true });
        }
        return openSync(file, ...rest);
      };`,
  });
  const { client } = await connectStdioClient([
    "--require",
    path.join(preloadDirectory, "replace.cjs"),
    getServerEntryPath(directory),
  ]);
  expect(await describeServer(client)).toEqual(NEW_SERVER);
});

test("a running SQLite server starts its own version of the child process", async () => {
  const file = path.join(createTempDirectory(), "notes.sqlite");
  {
    using database = new DatabaseSync(file);
    database.exec("CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT); INSERT INTO notes VALUES (1, 'Buy milk')");
  }
  const directory = createTempDirectory();
  expect(await runMcpgen(["generate", file, "-o", directory])).toMatchObject({ status: 0 });
  const { client } = await connectStdioClient([getServerEntryPath(directory)], { NOTES_DATABASE_URL: `file:${file}` });
  rmSync(path.join(directory, "dist"), { recursive: true });
  expect(JSON.stringify(await client.callTool({ name: "get_note", arguments: { id: 1 } }))).toContain("Buy milk");
});
