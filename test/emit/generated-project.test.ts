import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { createNotesSpec } from "../cli/fixtures.ts";
import { generateTempProject, getStdout, runProcess } from "../support/cli.ts";
import { connectStdioClient, getServerEntryPath, startProjectServer } from "../support/client.ts";
import { createTempDirectory, writeFiles } from "../support/files.ts";
import { startMockApi } from "../support/mock-api.ts";
import { CLI_PATH, REPOSITORY_ROOT, SAMPLE_SPEC_PATH } from "../support/paths.ts";
import {
  createObjectSchema,
  createOpenApiSpec,
  createRequestBody,
  createResponses,
  createSchemaRef,
  stringSchema,
} from "../support/spec.ts";

const api = await startMockApi();

/** A generated project's dependencies are a subset of mcpgen's, so a symlink replaces `npm install`. */
function linkDependencies(project: string): string {
  symlinkSync(path.join(REPOSITORY_ROOT, "node_modules"), path.join(project, "node_modules"), "junction");
  return project;
}

function runTypeCheck(project: string) {
  return runProcess("npm", ["run", "--silent", "typecheck"], { cwd: project });
}

test("the project's build script produces an equivalent server and its tests pass", async () => {
  const project = await generateTempProject(SAMPLE_SPEC_PATH);
  const listTools = async () => (await connectStdioClient([getServerEntryPath(project)])).client.listTools();
  const originalListing = await listTools();
  rmSync(path.join(project, "dist/main.js"));
  expect(await getStdout(runProcess("npm", ["test"], { cwd: linkDependencies(project) }))).toMatch(/pass 3\b/);
  expect(await listTools()).toEqual(originalListing);
});

test("the project depends only on public packages, at the versions that mcpgen is tested with", async () => {
  const readDependencies = (directory: string) => {
    const { dependencies, devDependencies } = JSON.parse(readFileSync(path.join(directory, "package.json"), "utf8"));
    return { ...dependencies, ...devDependencies };
  };
  const packages = readDependencies(await generateTempProject(createNotesSpec()));
  expect(readDependencies(REPOSITORY_ROOT)).toMatchObject(packages);
  expect(packages).toHaveProperty("@modelcontextprotocol/server");
  expect(packages).not.toHaveProperty("ts-morph");
});

test("custom code is checked against the operations' types", async () => {
  const project = linkDependencies(await generateTempProject(createNotesSpec()));
  const typeCheckCustomCall = (body: string) => {
    const starterImports = readFileSync(path.join(project, "src/custom/index.ts"), "utf8").split("\nconst custom")[0];
    const tool = `{ name: "t", description: "T.", effect: "write", inputSchema: { type: "object", properties: {} },
      run: async (_, api) => (await api.call("notes", "POST /notes", { body: ${body} })).text?.toUpperCase() }`;
    writeFiles(project, {
      "src/custom/index.ts": `${starterImports}\nconst custom: Customisation<Sources> = { tools: [${tool}] };\nexport default custom;`,
    });
    return runTypeCheck(project);
  };
  expect(await typeCheckCustomCall('{ text: "Milk" }')).toMatchObject({ status: 0, stdout: "" });
  expect((await typeCheckCustomCall("{ text: 5 }")).stdout).toContain(
    "Type 'number' is not assignable to type 'string'",
  );
});

test("ignores a different package version in a parent node_modules", async () => {
  const parentDirectory = createTempDirectory({
    "node_modules/dotenv/index.js": 'throw new Error("The wrong one.")',
    "spec.json": createNotesSpec(),
  });
  await getStdout(runProcess(process.execPath, [CLI_PATH, "spec.json", "-o", "out"], { cwd: parentDirectory }));
  expect(readFileSync(path.join(parentDirectory, "out/dist/main.js"), "utf8")).not.toContain("The wrong one.");
});

test("escapes spec text in generated code, docs and .env.example", async () => {
  const text = 'a */ process.exit(7) /* `b` \u2028 "c" \\ </script> {{title}} | [d](e) \n MCP_ACCESS=all';
  const reservedProperties = JSON.parse('{"__proto__": {"type": "string"}, "constructor": {"type": "string"}}');
  const schemas = {
    Operations: createObjectSchema({
      ...reservedProperties,
      [text]: { ...stringSchema, description: text, enum: [text] },
      next: createSchemaRef("Operations"),
    }),
    "1 class": { anyOf: [createSchemaRef("Operations"), { ...stringSchema, format: "binary" }] },
  };
  const createTaggedOperation = (tag: string) => ({
    tags: [tag],
    summary: text,
    ...createResponses(createSchemaRef("1 class")),
  });
  const spec = createOpenApiSpec(
    {
      "PUT /things": { ...createTaggedOperation("../../up"), ...createRequestBody(createSchemaRef("Operations")) },
      "GET /cons": createTaggedOperation("CON"),
      "GET /protos": createTaggedOperation("__proto__"),
      "GET /users": createTaggedOperation("用户"),
    },
    { info: { title: text, description: text, version: text }, components: { schemas } },
  );
  const project = await generateTempProject(spec, "--name", "odd", "--access", "write", "--base-url", api.url);
  expect(await runTypeCheck(linkDependencies(project))).toMatchObject({ status: 0, stdout: "" });
  expect(readFileSync(path.join(project, ".env.example"), "utf8")).not.toMatch(/^ ?MCP_ACCESS/m);
  expect(readFileSync(path.join(project, "README.md"), "utf8")).not.toMatch(/(?<!\\)<\/script/);

  const server = await startProjectServer(project);
  const [argument = ""] =
    Object.entries(server.getTool("PUT /things").inputSchema.properties).find(([, schema]) => schema.enum) ?? [];
  await server.callExpectingSuccess("PUT /things", { [argument]: text });
  expect(JSON.parse(api.requests[0]?.text ?? "")).toEqual({ [text]: text });
});

test("the code cache is not used for a changed bundle of the same size, or when it is damaged", async () => {
  const project = await generateTempProject(createNotesSpec());
  const bundle = path.join(project, "dist/main.js");
  const runServer = () => getStdout(runProcess(process.execPath, [getServerEntryPath(project)]));
  writeFileSync(bundle, 'process.stdout.write("first")');
  expect(await runServer()).toBe("first");
  expect(existsSync(`${bundle}.cache`)).toBe(true);
  writeFileSync(bundle, 'process.stdout.write("other")');
  expect(await runServer()).toBe("other");
  writeFileSync(`${bundle}.cache`, readFileSync(`${bundle}.cache`).subarray(0, -100));
  expect(await runServer()).toBe("other");
});
