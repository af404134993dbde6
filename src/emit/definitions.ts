import { StructureKind } from "ts-morph";
import { mapValues } from "../json/values.js";
import type { Plan, PlannedSource } from "../model/plan.js";
import type { Tool } from "../model/tool.js";
import { hasJsonPathCriteria } from "../plan/steps.js";
import { formatPropertyName } from "./escape.js";
import type { ProjectLayout } from "./layout.js";
import { RawCode } from "./literal.js";
import { assignUniqueNames, convertToCamelCase, convertToPascalCase } from "./names.js";
import { JSONPATH_MODULE, listBackendModules } from "./runtime-modules.js";
import { createConstant, createImport, createTypeImport, printModule } from "./typescript.js";

export function printServerModule(plan: Plan, layout: ProjectLayout): string {
  const { sources: _sources, tools: _tools, skipped: _skipped, ...profile } = plan;
  const operationTypes = assignUniqueNames(
    layout.sources.map(({ directory }) => directory),
    (directory) => `${convertToPascalCase(directory)}Operations`,
  );
  const sources = layout.sources.map(({ source, directory }) => [
    source.name,
    {
      connection: source.connection,
      loadContents: new RawCode(`async () => (await import("./api/${directory}/operations.js")).contents`),
      loadBackend: createModuleLoader(listBackendModules(source)[0]),
    },
  ]);
  const definition = {
    ...profile,
    sources: Object.fromEntries(sources),
    tools: new RawCode("tools"),
    loadJsonPath: plan.tools.some(hasJsonPathCriteria) ? createModuleLoader(JSONPATH_MODULE) : undefined,
  };
  return printModule(
    [
      createImport("./all-tools.js", "tools"),
      ...[...operationTypes].map(([directory, type]) =>
        createTypeImport(`./api/${directory}/types.js`, "Operations", type),
      ),
      createTypeImport("./vendor/runtime/server-definition.js", "ServerDefinition"),
    ],
    [
      {
        kind: StructureKind.Interface,
        docs: ["The operations that code in src/custom can call, by source."],
        isExported: true,
        name: "Sources",
        properties: layout.sources.map(({ source, directory }) => ({
          name: formatPropertyName(source.name),
          type: operationTypes.get(directory),
        })),
      },
      createConstant("definition", "ServerDefinition", definition, "The server's settings, sources and tools."),
    ],
  );
}

function createModuleLoader(modulePath: string): RawCode {
  return new RawCode(`() => import("./vendor/${modulePath}.js")`);
}

/** Keeps the import path of src/custom independent of the layout of vendor/. */
export function printCustomTypesModule(): string {
  const moduleSpecifier = "../vendor/runtime/definition.js";
  return printModule([{ kind: StructureKind.ExportDeclaration, isTypeOnly: true, moduleSpecifier }]);
}

export function printToolsetModule({ description, tools }: ProjectLayout["toolsets"][number]): string {
  return printModule(
    [createTypeImport("../vendor/model/tool.js", "Tool")],
    [createConstant("tools", "Tool[]", tools.map(reorderToolKeys), description)],
  );
}

/** Puts the most relevant keys first in the generated code. */
function reorderToolKeys({ name, description, inputSchema, steps, ...otherFields }: Tool): Tool {
  return { name, description, inputSchema, steps, ...otherFields };
}

export function printAllToolsModule({ toolsets }: ProjectLayout): string {
  const importAliases = assignUniqueNames(
    toolsets.map(({ file }) => file),
    (file) => `${convertToCamelCase(file)}Tools`,
  );
  const spreadElements = [...importAliases.values()].map((alias) => new RawCode(`...${alias}`));
  return printModule(
    [
      createTypeImport("./vendor/model/tool.js", "Tool"),
      ...[...importAliases].map(([file, alias]) => createImport(`./tools/${file}.js`, "tools", alias)),
    ],
    [createConstant("tools", "Tool[]", spreadElements, "The tools of every toolset.")],
  );
}

export function printOperationsModule({ operations, visibility, metadata }: PlannedSource): string {
  const contents = {
    definitions: new RawCode("definitions"),
    visibility,
    metadata,
    operations: mapValues(operations, ({ summary: _summary, output: _output, ...operation }) => operation),
  };
  return printModule(
    [
      createTypeImport("../../vendor/model/plan.js", "SourceContents"),
      createTypeImport("../../vendor/model/source.js", "GeneratedBinding"),
      createImport("./schemas.js", "definitions"),
    ],
    [
      createConstant(
        "contents",
        "SourceContents<GeneratedBinding>",
        contents,
        "The input schema and binding of each operation.",
      ),
    ],
  );
}

export function printSchemasModule({ definitions }: PlannedSource): string {
  return printModule(
    [createTypeImport("../../vendor/model/schema.js", "Definitions")],
    [createConstant("definitions", "Definitions", definitions, "The schemas that the operations' inputs refer to.")],
  );
}
