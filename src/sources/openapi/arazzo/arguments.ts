import type { Workflow } from "../../../config/schema.js";
import { getOwnProperty, mapValues, omitUndefined } from "../../../json/values.js";
import type { Definitions, Schema } from "../../../model/schema.js";
import { getObjectSchema } from "../../../schema/variants.js";
import { formatSuggestion } from "../../../text/suggestion.js";
import type { SpecNode } from "../node.js";
import { SchemaReader } from "../schemas.js";

type ArgumentSchemas = NonNullable<Workflow["arguments"]>;

/** A recursive schema is inlined to this depth. Deeper levels accept any value. */
const MAX_REFERENCE_DEPTH = 3;

/** Collects the inputs that a workflow's steps use, as tool arguments. A nested field is a separate argument. */
export class WorkflowArguments {
  private readonly inputsSchema: Schema;
  private readonly definitions: Definitions;
  private readonly argumentsByPath = new Map<string, [name: string, argument: ArgumentSchemas[string]]>();

  constructor(private readonly node: SpecNode) {
    const schemaReader = new SchemaReader();
    this.inputsSchema = node.exists ? schemaReader.readPlainSchema(node) : {};
    this.definitions = schemaReader.finalizeDefinitions();
  }

  getInputExpression(path: string[], sourceNode: SpecNode): string {
    const key = JSON.stringify(path);
    const entry = this.argumentsByPath.get(key) ?? [this.createUniqueName(path), this.createArgument(path, sourceNode)];
    this.argumentsByPath.set(key, entry);
    return `$inputs.${entry[0]}`;
  }

  getUsedArguments(): ArgumentSchemas {
    return Object.fromEntries(this.argumentsByPath.values());
  }

  private createUniqueName(path: string[]): string {
    let name = path
      .join("_")
      .replace(/\W+/g, "_")
      .replace(/^(?=\d)/, "_");
    while (getOwnProperty(this.getUsedArguments(), name)) name += "_";
    return name;
  }

  private createArgument(path: string[], sourceNode: SpecNode): ArgumentSchemas[string] {
    let schema = this.inputsSchema;
    let isRequired = true;
    for (const key of path) {
      const objectSchema = getObjectSchema(schema, this.definitions);
      const propertySchema = getOwnProperty(objectSchema?.properties, key);
      if (!propertySchema) {
        const hint = formatSuggestion(key, Object.keys(objectSchema?.properties ?? {}));
        throw sourceNode.createError(`Unknown workflow input ${path.join(".")}.${hint}`);
      }
      isRequired &&= objectSchema?.required?.includes(key) ?? false;
      schema = propertySchema;
    }
    return { ...this.inlineReferences(schema, 0), required: isRequired };
  }

  private inlineReferences({ $ref, ...schema }: Schema, depth: number): Schema {
    this.node.countNodes(1);
    if ($ref !== undefined) {
      const target = depth < MAX_REFERENCE_DEPTH ? getOwnProperty(this.definitions, $ref) : undefined;
      return this.inlineReferences({ ...target, ...schema }, depth + 1);
    }
    const inlineChild = (child: Schema): Schema => this.inlineReferences(child, depth);
    const { properties, items, anyOf, additionalProperties } = schema;
    return omitUndefined({
      ...schema,
      properties: properties && mapValues(properties, inlineChild),
      items: items && inlineChild(items),
      anyOf: anyOf?.map(inlineChild),
      additionalProperties:
        typeof additionalProperties === "object" ? inlineChild(additionalProperties) : additionalProperties,
    });
  }
}
