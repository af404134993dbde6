import { StructureKind, type TypeAliasDeclarationStructure } from "ts-morph";
import { deduplicate, getOwnProperty } from "../json/values.js";
import type { Definitions, Schema, SchemaType } from "../model/schema.js";
import { formatPropertyName, stringifySafeJson } from "./escape.js";
import { assignUniqueNames, convertToPascalCase } from "./names.js";
import { type Code, createDocs, createObjectType, printCode } from "./typescript.js";

const MAX_DOC_LENGTH = 100;

/** Converts schemas to TypeScript types for requests (`input`) or responses (`output`). */
export class SchemaTypeBuilder {
  /** Whether a created type requires the import of the file input type. */
  hasFileInputs = false;
  private readonly typeNames: Map<string, string>;

  constructor(
    private readonly definitions: Definitions,
    private readonly direction: "input" | "output",
    usedNames: Set<string>,
  ) {
    const suffix = direction === "input" ? "Input" : "";
    const formatTypeName = (key: string): string => convertToPascalCase(key.slice(key.lastIndexOf("/") + 1)) + suffix;
    this.typeNames = assignUniqueNames(Object.keys(definitions), formatTypeName, usedNames);
  }

  createAliases(): TypeAliasDeclarationStructure[] {
    return Object.entries(this.definitions).map(([key, schema]) => ({
      kind: StructureKind.TypeAlias,
      docs: createDocs(getShortDescription(schema.description)),
      isExported: true,
      name: this.typeNames.get(key) as string,
      type: this.isCircularAlias(key) ? "unknown" : this.createType(schema),
    }));
  }

  createType(schema: Schema = {}): Code {
    const members = this.createUnionMembers(schema);
    return members.length === 1 ? (members[0] as Code) : members.join(" | ");
  }

  /** Multiple members are returned as text, so that duplicates can be removed. */
  private createUnionMembers(schema: Schema): Code[] {
    if (schema.$ref !== undefined) return [this.typeNames.get(schema.$ref) ?? "unknown"];
    if (schema.enum?.length) return deduplicate(schema.enum.map(stringifySafeJson));
    const unionMembers =
      schema.anyOf?.length && !schema.properties
        ? schema.anyOf.flatMap((branch) => this.createUnionMembers({ type: schema.type, ...branch }))
        : [schema.type ?? (schema.properties && "object")]
            .flat()
            .flatMap((type) => this.createSingleType(type, schema));
    if (unionMembers.length === 0 || unionMembers.includes("unknown")) return ["unknown"];
    return unionMembers.length === 1 ? unionMembers : deduplicate(unionMembers.map(printCode));
  }

  private createSingleType(type: SchemaType | undefined, schema: Schema): Code[] {
    switch (type) {
      case undefined:
        return ["unknown"];
      case "integer":
        // An int64 outside the safe integer range is represented as a string of digits.
        return /int64/.test(schema.format ?? "") ? ["number", "string"] : ["number"];
      case "string":
        if (schema.format !== "binary" || this.direction === "output") return ["string"];
        this.hasFileInputs = true;
        return ["FileInput"];
      case "array": {
        const itemTypes = this.createUnionMembers(schema.items ?? {}).map(printCode);
        return [itemTypes.length > 1 ? `(${itemTypes.join(" | ")})[]` : `${itemTypes[0]}[]`];
      }
      case "object":
        return [this.createRecordType(schema)];
      default:
        return [type];
    }
  }

  private createRecordType({ properties = {}, required, additionalProperties, anyOf }: Schema): Code {
    const isInput = this.direction === "input";
    const members = Object.entries(properties)
      .filter(([, property]) => !(isInput ? property.readOnly : property.writeOnly))
      .map(([name, property]) => ({
        docs: isInput ? createDocs(getShortDescription(property.description)) : [],
        name: formatPropertyName(name),
        hasQuestionToken: !required?.includes(name),
        type: this.createType(property),
      }));
    if (members.length > 0) {
      const indexSignatures = additionalProperties || anyOf ? [{ returnType: "unknown" }] : [];
      return createObjectType({ properties: members, indexSignatures });
    }
    const valueSchema = typeof additionalProperties === "object" ? additionalProperties : {};
    return `{ [key: string]: ${additionalProperties === false ? "never" : printCode(this.createType(valueSchema))} }`;
  }

  /** TypeScript allows a type alias to reference itself only inside an object or array type. */
  private isCircularAlias(key: string): boolean {
    const reachableSchemas = new Set([getOwnProperty(this.definitions, key)]);
    for (const schema of reachableSchemas) {
      if (schema?.$ref === key) return true;
      if (schema?.$ref !== undefined) reachableSchemas.add(getOwnProperty(this.definitions, schema.$ref));
      for (const branch of schema?.anyOf ?? []) reachableSchemas.add(branch);
    }
    return false;
  }
}

/** Returns the first sentence of `description`, or undefined if it exceeds `MAX_DOC_LENGTH`. */
function getShortDescription(description: string | undefined): string | undefined {
  const sentence = description?.split(/(?<=\.)\s+(?=\p{Lu})|\n\n/u, 1)[0];
  return sentence && sentence.length <= MAX_DOC_LENGTH ? sentence : undefined;
}
