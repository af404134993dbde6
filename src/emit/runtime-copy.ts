import { isBuiltin } from "node:module";
import path from "node:path";
import { type ExportDeclarationStructure, StructureKind } from "ts-morph";
import { readPackageFile } from "../installation.js";
import type { Plan } from "../model/plan.js";
import { listRequiredModules } from "./runtime-modules.js";
import { GENERATED_HEADER, printModule } from "./typescript.js";

/** Entry points that are identical in every project. */
const ENTRY_MODULES = ["build.ts", "launcher.ts", "main.ts", "http.ts", "service.ts"];
/** Mirrors src. The name sorts after `tools`, so a diff lists the tools first. */
const VENDOR_DIRECTORY = "vendor/";

/**
 * A regex suffices for mcpgen's uniformly formatted modules. TypeScript's scanner would add 10% to the generation time.
 */
const IMPORT_PATTERN = /(?:^import |^(?:import |export |\})[^"\n]*from |\bimport\()"([^"]+)"/gm;
const NAMESPACE_EXPORT_PATTERN = /^export \* as (\w+) from "([^"]+)"/gm;

export interface RuntimeCopy {
  /** Source text, keyed by path relative to src/generated. */
  modules: Map<string, string>;
  /** The npm packages that `modules` import. */
  packages: Set<string>;
}

/** Copies the entry points, the modules that `plan` requires, and their transitive imports. */
export function copyRuntime(plan: Plan): RuntimeCopy {
  const requiredFiles = new Set(listRequiredModules(plan).map((name) => `${VENDOR_DIRECTORY}${name}.ts`));
  const files = new Set([...ENTRY_MODULES, ...requiredFiles]);
  const modules = new Map<string, string>();
  const packages = new Set<string>();
  for (const file of files) {
    const text = readModule(file, requiredFiles);
    modules.set(file, text);
    for (const [, specifier = ""] of text.matchAll(IMPORT_PATTERN)) {
      if (specifier.startsWith(".")) {
        const importedFile = resolveImport(file, specifier);
        if (importedFile.startsWith(VENDOR_DIRECTORY)) files.add(importedFile);
      } else if (!isBuiltin(specifier)) {
        packages.add(specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/"));
      }
    }
  }
  return { modules, packages };
}

/** An optional-modules.ts keeps only its exports of `requiredFiles`, so the other modules are never copied. */
function readModule(file: string, requiredFiles: Set<string>): string {
  const text = readPackageFile(
    ENTRY_MODULES.includes(file) ? `templates/src/generated/${file}` : file.replace(VENDOR_DIRECTORY, "src/"),
  );
  if (!file.endsWith("/optional-modules.ts")) return `${GENERATED_HEADER}\n${text}`;
  const kind = StructureKind.ExportDeclaration;
  const exports = [...text.matchAll(NAMESPACE_EXPORT_PATTERN)]
    .filter(([, , specifier = ""]) => requiredFiles.has(resolveImport(file, specifier)))
    .map(
      ([, namespaceExport, moduleSpecifier]): ExportDeclarationStructure => ({
        kind,
        namespaceExport,
        moduleSpecifier,
      }),
    );
  return printModule(exports.length > 0 ? exports : [{ kind, namedExports: [] }]);
}

function resolveImport(file: string, specifier: string): string {
  return path.posix.join(path.posix.dirname(file), specifier).replace(/\.js$/, ".ts");
}
