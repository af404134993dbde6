import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { getStdout, type ProcessResult, runMcpgen } from "../support/cli.ts";
import { createTempDirectory, type FileContents } from "../support/files.ts";
import { copyGeneratedDirectory } from "../support/project-cache.ts";
import {
  createArraySchema,
  createObjectSchema,
  createOpenApiSpec,
  createParameter,
  createRequestBody,
  createResponses,
  createSchemaRef,
  integerSchema,
  stringSchema,
} from "../support/spec.ts";

const noteIdParameters = { parameters: [createParameter("path", "note_id", { ...integerSchema, format: "int64" })] };

export const NOTE_OPERATIONS = {
  "GET /notes": {
    operationId: "listNotes",
    tags: ["notes"],
    ...createResponses(createArraySchema(createSchemaRef("Note"))),
  },
  "POST /notes": {
    operationId: "createNote",
    tags: ["notes"],
    ...createRequestBody(createSchemaRef("Note")),
    ...createResponses(createSchemaRef("Note")),
  },
  "GET /notes/{note_id}": {
    operationId: "getNote",
    tags: ["notes"],
    ...noteIdParameters,
    ...createResponses(createSchemaRef("Note")),
  },
  "DELETE /notes/{note_id}": { operationId: "deleteNote", tags: ["notes"], ...noteIdParameters },
};

export function createNotesSpec(operations: Record<string, object> = {}, overrides = {}) {
  return createOpenApiSpec(
    { ...NOTE_OPERATIONS, ...operations },
    {
      info: { title: "Notes", version: "1" },
      components: {
        schemas: {
          Note: createObjectSchema({
            id: { ...integerSchema, readOnly: true },
            text: stringSchema,
            stars: integerSchema,
          }),
        },
      },
      ...overrides,
    },
  );
}

/** Creates a temporary working directory that contains spec.json, with helpers that run mcpgen in it. */
export function createWorkspace(files: FileContents = {}) {
  return createWorkspaceFixture(createTempDirectory({ "spec.json": createNotesSpec(), ...files }));
}

/** Creates a workspace in which out/ is the project that spec.json generates with `options`. */
export async function createGeneratedWorkspace(...options: string[]) {
  const files = { "spec.json": createNotesSpec() };
  return createWorkspaceFixture(await copyGeneratedDirectory(files, "spec.json", "-o", "out", ...options));
}

function createWorkspaceFixture(cwd: string) {
  const runCli = (...args: string[]) => runMcpgen(args, { cwd });
  const runOrThrow = (...args: string[]) => getStdout(runCli(...args));
  return {
    cwd,
    runCli,
    runOrThrow,
    runJson: async (...args: string[]) => JSON.parse(await runOrThrow(...args)),
    readFile: (file: string) => readFileSync(path.join(cwd, file), "utf8"),
    readAllFiles: (directory = ".") => readDirectoryFiles(path.join(cwd, directory)),
  };
}

/** Returns the text of every file under `directory`, by relative path. */
function readDirectoryFiles(directory: string): Record<string, string> {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(
    files
      .map((entry) => path.join(entry.parentPath, entry.name))
      .map((file) => [path.relative(directory, file).replaceAll(path.sep, "/"), readFileSync(file, "utf8")]),
  );
}

/** Asserts exit status 2 with a single line on stderr, and returns the error message. */
export async function expectInputError(resultPromise: Promise<ProcessResult>): Promise<string> {
  const { status, stdout, stderr } = await resultPromise;
  expect({ status, stdout }, stderr).toEqual({ status: 2, stdout: "" });
  expect(stderr).toMatch(/^mcpgen: .*\n$/);
  return stderr.slice("mcpgen: ".length).trim();
}
