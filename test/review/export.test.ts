import { expect, test } from "vitest";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { resolveSpecFile } from "../support/files.ts";
import { createObjectSchema, createOpenApiSpec, createRequestBody } from "../support/spec.ts";
import { createLibrarySpec } from "./library-project.ts";

test("exports listed and unlisted tools in each vendor's format", async () => {
  const spec = createLibrarySpec();
  spec.paths["/books"].post = {
    summary: "Create a book",
    ...createRequestBody(createObjectSchema({ extras: { type: "object" } })),
  };
  spec.paths["/heating/restart"] = { post: { summary: "Restart the heating", responses: {} } };
  const sourceArgs = [resolveSpecFile(spec), "--access", "all", "--max-tools", "4"];
  const exportTools = async (format: string) =>
    JSON.parse(await getStdout(runMcpgen(["tools", ...sourceArgs, "--format", format])));
  const [openaiTools, { functionDeclarations }] = await Promise.all(["openai", "gemini"].map(exportTools));

  const expectedNames = ["create_book", "delete_book", "get_book", "list_books", "list_rooms", "restart_heating"];
  expect(openaiTools.map((tool) => tool.function.name).sort()).toEqual(expectedNames);
  const getDeclarationKeys = (toolName: string) =>
    Object.keys(functionDeclarations.find(({ name }) => name === toolName));
  expect(getDeclarationKeys("get_book")).toEqual(["name", "description", "parameters"]);
  expect(getDeclarationKeys("restart_heating")).toEqual(["name", "description"]);
  expect(getDeclarationKeys("create_book")).toEqual(["name", "description", "parametersJsonSchema"]);
});

test("limits an export to the vendor's maximum tool count and reports the truncation", async () => {
  const letters = [..."bcdfghjklmnp"];
  const paths = letters.flatMap((firstLetter) =>
    letters.map((secondLetter) => [`GET /${firstLetter}a${secondLetter}ers`, {}]),
  );
  const command = ["tools", resolveSpecFile(createOpenApiSpec(Object.fromEntries(paths))), "--format", "openai"];
  const [limitedResult, fullResult] = await Promise.all([runMcpgen(command), runMcpgen([...command, "--all"])]);
  expect([limitedResult, fullResult].map(({ stdout }) => JSON.parse(stdout).length)).toEqual([128, 144]);
  expect(limitedResult.stderr).toContain("128 of 144");
});
