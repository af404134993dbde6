import type { Plan } from "../model/plan.js";
import { getPlugin } from "../sources/registry.js";
import {
  printAllToolsModule,
  printCustomTypesModule,
  printOperationsModule,
  printSchemasModule,
  printServerModule,
  printToolsetModule,
} from "./definitions.js";
import { planLayout } from "./layout.js";
import { printTypesModule } from "./operation-types.js";
import { copyRuntime } from "./runtime-copy.js";
import { buildTemplateContext } from "./template-context.js";
import { renderTemplate, renderTemplateFile } from "./templates.js";
import { renderToolReference, TOOL_REFERENCE_FILE } from "./tool-reference.js";

/** File contents, keyed by project-relative path. */
export interface EmittedFiles {
  generatedFiles: Map<string, string>;
  /** Written only once, so the user can edit them. */
  starterFiles: Map<string, string>;
}

const TEMPLATED_FILES = [
  "README.md",
  ".env.example",
  ".gitattributes",
  ".gitignore",
  "Dockerfile",
  ".dockerignore",
  "package.json",
  "tsconfig.json",
  "test/smoke.test.mjs",
];
const STARTER_FILES = ["src/custom/index.ts"];

/** Generates a server project in memory. The output is byte-identical for the same `plan`. */
export function emitProject(plan: Plan): EmittedFiles {
  const layout = planLayout(plan);
  const { modules, packages } = copyRuntime(plan);
  modules.set("server.ts", printServerModule(plan, layout));
  modules.set("runtime/definition.ts", printCustomTypesModule());
  modules.set("all-tools.ts", printAllToolsModule(layout));
  for (const toolset of layout.toolsets) modules.set(`tools/${toolset.file}.ts`, printToolsetModule(toolset));
  for (const { source, directory } of layout.sources) {
    modules.set(`api/${directory}/operations.ts`, printOperationsModule(source));
    modules.set(`api/${directory}/schemas.ts`, printSchemasModule(source));
    modules.set(`api/${directory}/types.ts`, printTypesModule(source));
  }

  const setups = plan.sources.map((source) => getPlugin(source.connection).describeSetup(source, plan));
  const context = buildTemplateContext(plan, layout, setups, packages);
  // Template names omit the leading dot, so that npm and git do not treat them as config files.
  const renderFile = (file: string): [string, string] => [file, renderTemplate(file.replace(/^\./, ""), context)];
  return {
    generatedFiles: new Map([
      ...TEMPLATED_FILES.map(renderFile),
      ...setups
        .flatMap(({ files = [] }) => files)
        .map((file): [string, string] => [file.path, renderTemplateFile(file.template, file.context)]),
      [TOOL_REFERENCE_FILE, renderToolReference(plan, plan.tools)],
      ...[...modules].map(([file, text]): [string, string] => [`src/generated/${file}`, text]),
    ]),
    starterFiles: new Map(STARTER_FILES.map(renderFile)),
  };
}
