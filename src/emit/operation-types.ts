import { StructureKind } from "ts-morph";
import type { PlannedSource } from "../model/plan.js";
import { formatPropertyName } from "./escape.js";
import { SchemaTypeBuilder } from "./schema-types.js";
import { createDocs, createObjectType, createTypeImport, printModule } from "./typescript.js";

/** Prints each operation's input and output types for custom code. They are not part of the bundle. */
export function printTypesModule(source: PlannedSource): string {
  const usedNames = new Set(["Operations", "FileInput"]);
  const outputBuilder = new SchemaTypeBuilder(source.outputDefinitions, "output", usedNames);
  const inputBuilder = new SchemaTypeBuilder(source.definitions, "input", usedNames);
  const operations = Object.entries(source.operations).map(([id, { summary, input, output }]) => {
    const properties = [
      { name: "input", type: inputBuilder.createType(input) },
      { name: "output", type: outputBuilder.createType(output) },
    ];
    return { docs: createDocs(summary), name: formatPropertyName(id), type: createObjectType({ properties }) };
  });
  const aliases = [...inputBuilder.createAliases(), ...outputBuilder.createAliases()];
  return printModule(
    inputBuilder.hasFileInputs ? [createTypeImport("../../vendor/runtime/backend.js", "FileInput")] : [],
    [
      {
        kind: StructureKind.Interface,
        docs: ["The input and output types of each operation."],
        isExported: true,
        name: "Operations",
        properties: operations,
      },
      ...aliases,
    ],
  );
}
