import { cpSync, readFileSync } from "node:fs";
import path from "node:path";
import { getStdout, runMcpgen } from "../support/cli.ts";
import { createTempDirectory, type FileContents, writeFiles } from "../support/files.ts";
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

const bookIdParameter = createParameter("path", "book_id");

export function createLibrarySpec() {
  const operations = {
    "GET /books": {
      summary: "List books",
      tags: ["books"],
      parameters: [createParameter("query", "genre", stringSchema, { description: "Only novels or poems." })],
      ...createResponses(createArraySchema(createSchemaRef("Book"))),
    },
    "GET /books/{book_id}": {
      summary: "Get a book",
      tags: ["books"],
      parameters: [bookIdParameter],
      ...createResponses(createSchemaRef("Book")),
    },
    "POST /books": {
      summary: "Create a book",
      tags: ["books"],
      ...createRequestBody(createObjectSchema({ title: stringSchema })),
    },
    "DELETE /books/{book_id}": { summary: "Delete a book", tags: ["books"], parameters: [bookIdParameter] },
    "GET /rooms": {
      summary: "List rooms",
      description: "Lists the reading rooms that are open today.",
      tags: ["rooms"],
      ...createResponses(createArraySchema(createSchemaRef("Room"))),
    },
  };
  const schemas = {
    Book: createObjectSchema({ id: stringSchema, pages: integerSchema }),
    Room: createObjectSchema({
      id: stringSchema,
      keeper: createObjectSchema({ desk: createObjectSchema({ floor: integerSchema }) }),
    }),
  };
  const components = { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } };
  // biome-ignore lint/suspicious/noExplicitAny: tests mutate arbitrary spec properties.
  return createOpenApiSpec(operations, { components, security: [{ token: [] }] }) as any;
}

export const LIBRARY_CONFIG = "# The owner's note.\nsources:\n  library:\n    spec: library.json\n";

export const CUSTOM_TOOL_SOURCE = `export default { tools: [{
  name: "count_shelves", effect: "read", description: "Count the shelves. Do not use for books: use list_books.",
  inputSchema: { type: "object", properties: {} }, run: async () => ({ shelves: 3 }),
}] };`;

/** Generates a project that contains its own spec. */
export async function createLibraryProject(files: FileContents = {}) {
  const project = createProjectFixture(
    createTempDirectory({ "library.json": createLibrarySpec(), "mcpgen.yaml": LIBRARY_CONFIG, ...files }),
  );
  await project.runGenerate();
  return project;
}

function createProjectFixture(directory: string) {
  const readFile = (file: string) => readFileSync(path.join(directory, file), "utf8");
  const runReview = (...args: string[]) => runMcpgen(["review", directory, ...args]);
  return {
    directory,
    readFile,
    runReview,
    writeFiles: (files: FileContents) => writeFiles(directory, files),
    runGenerate: () => getStdout(runMcpgen(["generate", "-o", directory])),
    getReport: async (...args: string[]) => JSON.parse((await runReview("--json", ...args)).stdout),
    updateSpec(mutateSpec: (spec: ReturnType<typeof createLibrarySpec>) => unknown) {
      const spec = JSON.parse(readFile("library.json"));
      mutateSpec(spec);
      writeFiles(directory, { "library.json": spec });
    },
    copyProject() {
      const copyDirectory = createTempDirectory();
      cpSync(directory, copyDirectory, { recursive: true });
      return createProjectFixture(copyDirectory);
    },
  };
}
