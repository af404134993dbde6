import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { unzipSync } from "fflate";
import { beforeAll, expect, test } from "vitest";
import { findLeaks } from "../../src/pack/leaks.ts";
import { CUSTOM_TOOL_SOURCE, createLibraryProject, LIBRARY_CONFIG } from "../review/library-project.ts";
import { runMcpgen } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";

const TOKEN = "t0ken-of-the-0wner";
let approvedProject: Awaited<ReturnType<typeof createLibraryProject>>;

beforeAll(async () => {
  approvedProject = await createLibraryProject({
    "mcpgen.yaml": `${LIBRARY_CONFIG}documents: guides\n`,
    "guides/loans.md": "# Loans",
    "guides/.env": `LIBRARY_TOKEN=${TOKEN}`,
    ".env": `LIBRARY_TOKEN=${TOKEN}`,
    LICENSE: "All may use it.",
  });
  await approvedProject.runReview("--approve-all");
});

test("builds reproducible packages that contain the server files and no unapproved tools", async () => {
  const [firstArtifacts, secondArtifacts] = await Promise.all(
    [approvedProject.copyProject(), approvedProject.copyProject()].map(
      async ({ directory, readFile, writeFiles: writeProjectFiles }) => {
        writeProjectFiles({
          "package.json": {
            ...JSON.parse(readFile("package.json")),
            repository: "github:example/library",
            homepage: "https://example.com/bücher",
          },
        });
        const { files } = JSON.parse((await runMcpgen(["pack", directory, "--json"])).stdout);
        return [files.mcpb, files.npm, files.registry].map((file) => readFileSync(file));
      },
    ),
  );
  expect(firstArtifacts.map((bytes, index) => bytes.equals(secondArtifacts[index]))).toEqual([true, true, true]);
  const bundle = unzipSync(firstArtifacts[0]);
  expect(
    Object.keys(bundle)
      .filter((file) => !file.startsWith("dist/"))
      .sort(),
  ).toEqual([
    "LICENSE",
    "README.md",
    "THIRD-PARTY-NOTICES.txt",
    "TOOLS.md",
    "guides/loans.md",
    "manifest.json",
    "package.json",
  ]);
  const notices = Buffer.from(bundle["THIRD-PARTY-NOTICES.txt"]).toString();
  expect(notices).toMatch(/^@modelcontextprotocol\/server [\d.]+ /m);
  expect(notices).toMatch(/^dotenv [\d.]+ \(BSD-2-Clause\)\s+Copyright/m);
  expect(notices).not.toMatch(/^ts-morph /m);
  const bundleText = Buffer.concat(Object.values(bundle)).toString().replaceAll("\\\n", "");
  expect([TOKEN, "delete_book", "list_rooms"].filter((text) => bundleText.includes(text))).toEqual(["list_rooms"]);
  const serverJson = JSON.parse(String(firstArtifacts[2]));
  expect(serverJson).toMatchObject({
    name: "io.github.example/library-mcp",
    packages: [{ identifier: "library-mcp" }],
  });
  expect(serverJson.websiteUrl).toBe("https://example.com/b%C3%BCcher");
  expect(serverJson.packages[0].environmentVariables).toContainEqual(
    expect.objectContaining({ name: "LIBRARY_TOKEN", isSecret: true }),
  );
});

test("does not pack a project that would publish a secret", async () => {
  const project = approvedProject.copyProject();
  project.writeFiles({
    "mcpgen.yaml": `${LIBRARY_CONFIG}    headers: { X-Api-Key: fixed }\ndocuments: guides\n`,
    "guides/loans.md": `Log in at https://clerk:Tr0ub4dor@loans.test`,
    "src/custom/index.ts": CUSTOM_TOOL_SOURCE.replace("shelves: 3", `token: "${TOKEN}"`),
  });
  await project.runGenerate();
  await project.runReview("--approve-all");
  const { status, stdout } = await runMcpgen(["pack", project.directory]);
  expect(status).toBe(1);
  for (const expectedMessage of [
    "headers.X-Api-Key",
    "dist/main.js would contain the value of LIBRARY_TOKEN",
    "guides/loans.md would contain a password",
  ])
    expect(stdout).toContain(expectedMessage);
  expect(stdout).not.toContain(TOKEN);
  expect(existsSync(path.join(project.directory, "release"))).toBe(false);
});

test("does not pack generated code that was edited after review", async () => {
  const { directory, readFile, writeFiles: writeProjectFiles } = approvedProject.copyProject();
  const file = "src/generated/tools/rooms.ts";
  writeProjectFiles({ [file]: readFile(file).replace("reading rooms", "secret rooms") });
  expect(await runMcpgen(["pack", directory])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("rooms.ts"),
  });
});

test("reports a hardcoded key argument as a leak, unless its tool accepts the finding", () => {
  const apiKey = "9f86d081884c7d659a2feaa0c55ad015";
  const files = new Map([["dist/tools.jsonl", Buffer.from(`{"appid":{"value":"${apiKey}"}}`)]]);
  const toolConfig = { arguments: { appid: { value: apiKey } } };
  const findLeaksWithConfig = (config) => findLeaks(createTempDirectory(), files, [], { sources: {}, ...config });
  expect(findLeaksWithConfig({ sources: { weather: toolConfig } })).toEqual([
    expect.stringContaining("sources.weather.arguments"),
  ]);
  expect(findLeaksWithConfig({ tools: { get_weather: toolConfig } })).toEqual([expect.stringContaining("sets appid")]);
  expect(findLeaksWithConfig({ tools: { get_weather: { ...toolConfig, accept: ["secret"] } } })).toEqual([]);
});
