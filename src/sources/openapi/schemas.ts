import { LIMITS } from "../../errors/limits.js";
import { isObject, omitIfEmpty, omitUndefined } from "../../json/values.js";
import type { Definitions, Schema, SchemaType } from "../../model/schema.js";
import { getSubschemas } from "../../schema/definitions.js";
import { createUnionSchema } from "../../schema/variants.js";
import { DiscriminatorIndex, findDiscriminator, listBranches, type TaggedUnion } from "./discriminators.js";
import type { SpecNode } from "./node.js";
import { readSchemaKeywords } from "./schema-keywords.js";
import { breakUnionCycles, hasOnlyAnnotations, type MergeContext, makeNullable, mergeSchemas } from "./schema-merge.js";
import { findStalePatterns } from "./stale-patterns.js";
import { buildTaggedUnion } from "./tagged-unions.js";

/**
 * `plain` ignores discriminators. `request` converts each to a union of its subtypes, so that a tool exposes their
 * fields. `base` is `request` for a parent schema, whose own discriminator is not applied.
 */
type SchemaView = "plain" | "request" | "base";

export const BROKEN_REFERENCE = { remedy: "Any value is accepted until the $ref is fixed." };
const MAX_SCHEMA_DEPTH = LIMITS.nestingDepth / 2;
const NAME_SUFFIXES: Record<SchemaView, string> = { plain: "", request: "Input", base: "Base" };

/** Converts the Schema Objects of every OpenAPI version, and collects the referenced schemas as `definitions`. */
export class SchemaReader implements MergeContext {
  readonly definitions: Record<string, Schema> = {};
  private readonly namesByView = new Map<SchemaView, Map<unknown, string>>();
  private readonly discriminators = new DiscriminatorIndex();
  private readonly pendingDefinitions = new Map<string, { node: SpecNode; view: SchemaView }>();
  private readonly activeNames = new Set<string>();
  private readonly nodesByName = new Map<string, SpecNode>();
  private currentMergeNode?: SpecNode;
  private stalePatterns?: Map<unknown, string>;

  readPlainSchema(node: SpecNode): Schema {
    return this.readSchema(node, "plain", 0);
  }

  /** Reads the schema of a parameter or a request body. */
  readRequestSchema(node: SpecNode): Schema {
    return this.readSchema(node, this.discriminators.canReachDiscriminator(node) ? "request" : "plain", 0);
  }

  private readSchema(node: SpecNode, view: SchemaView, depth: number, isDefinition = false): Schema {
    if (!isObject(node.value)) return {};
    if (depth > MAX_SCHEMA_DEPTH)
      throw node.createLimitError("schemas are nested too deeply", `${MAX_SCHEMA_DEPTH} levels`);
    node.countNodes(1);
    const canBeUnion = view === "request" && (isDefinition || node.get("discriminator").exists);
    const union = canBeUnion ? this.discriminators.findUnion(node) : undefined;
    const mergedSchema = union
      ? this.readUnion(node, union, depth + 1)
      : this.readComposedSchema(node, view, depth + 1, isDefinition);
    if (depth === 0) assertSchemaSize(mergedSchema, node);
    const schema = depth === 0 ? removeUndeclaredRequired(mergedSchema) : mergedSchema;
    return node.getBoolean("nullable") || node.getBoolean("x-nullable") ? makeNullable(schema) : schema;
  }

  private readUnion(node: SpecNode, union: TaggedUnion, depth: number): Schema {
    const sharedSchema = this.readComposedSchema(node, "base", depth, true);
    const readVariant = ({ node: variant, isInline }: TaggedUnion["variants"][number]): Schema => {
      if (variant.value === node.value) return {};
      return isInline ? this.readSchema(variant, "request", depth) : this.createReference(variant, "base");
    };
    this.currentMergeNode = node;
    return buildTaggedUnion(union, sharedSchema, readVariant, this);
  }

  /** Reads `node` with its `$ref` and `allOf` merged. A named schema inherits from its `allOf` subschemas. */
  private readComposedSchema(node: SpecNode, view: SchemaView, depth: number, shouldInherit: boolean): Schema {
    const localSchema = this.readLocalSchema(node, view, depth);
    const readSubschema = (subschema: SpecNode): Schema => {
      const isInherited = subschema.reference === undefined ? listBranches(subschema).length === 0 : shouldInherit;
      return this.readSchema(subschema, view === "plain" ? view : isInherited ? "base" : "request", depth);
    };
    const subschemaList = [
      ...(node.reference === undefined ? [] : [this.readReference(node, node.reference, view)]),
      ...node.get("allOf").getItems().map(readSubschema),
    ];
    // A `type` next to a `$ref` only repeats the target's type, so it does not require inlining the target.
    if (subschemaList.length === 1 && subschemaList[0]?.$ref && typeof localSchema.type === "string") {
      const { type: _, ...otherKeywords } = localSchema;
      if (hasOnlyAnnotations(otherKeywords)) delete localSchema.type;
    }
    return subschemaList.length === 0 ? localSchema : this.mergeSubschemas([...subschemaList, localSchema], node);
  }

  /** Reads the pending definitions. Call it once, after all schemas have been read. */
  finalizeDefinitions(): Definitions {
    for (const name of this.pendingDefinitions.keys()) this.getDefinition(name);
    breakUnionCycles(this.definitions, (name) => this.createChainLimitError(name));
    return this.definitions;
  }

  expandReference = (schema: Schema): Schema => {
    const { $ref, ...annotations } = schema;
    this.currentMergeNode?.countNodes(1 + Object.keys(schema.properties ?? {}).length);
    if ($ref === undefined) return schema;
    if (this.activeNames.size > LIMITS.referenceChain) throw this.createChainLimitError($ref);
    const { anyOf: branches, ...target } = this.getDefinition($ref);
    // A subtype does not inherit the `anyOf` in which its parent lists the subtypes.
    const isParent = branches?.some((branch) => branch.$ref !== undefined && this.activeNames.has(branch.$ref));
    const contents = branches && !isParent ? { ...target, anyOf: branches } : target;
    return {
      ...(contents.$ref === $ref || this.activeNames.has($ref) ? {} : this.expandAlias($ref, contents)),
      ...annotations,
    };
  };

  private mergeSubschemas(subschemaList: Schema[], node: SpecNode): Schema {
    this.currentMergeNode = node;
    return subschemaList.reduce((a, b) => mergeSchemas(a, b, this));
  }

  private createChainLimitError(name: string): Error {
    const node = this.nodesByName.get(name) as SpecNode;
    return node.createLimitError("the chain of schema references is too long", LIMITS.referenceChain);
  }

  /** Expands a definition that may be an alias of another, and guards against cycles. */
  private expandAlias(name: string, contents: Schema): Schema {
    this.activeNames.add(name);
    const expandedSchema = this.expandReference(contents);
    this.activeNames.delete(name);
    return expandedSchema;
  }

  private readLocalSchema(node: SpecNode, view: SchemaView, depth: number): Schema {
    const readChild = (childNode: SpecNode): Schema =>
      this.readSchema(childNode, view === "plain" ? view : "request", depth);
    const schema = readSchemaKeywords(node);
    const rawSchema = node.value as Record<string, unknown>;
    if (schema.pattern !== undefined && this.hasStalePattern(node)) delete schema.pattern;
    const requiredNames = new Set(Array.isArray(rawSchema.required) ? node.getStrings("required") : []);
    if (isObject(rawSchema.properties)) {
      const members = this.listProperties(node.get("properties"));
      schema.properties = Object.fromEntries(members.map((member) => [member.key, readChild(member)]));
      for (const member of members) if (member.getBoolean("required")) requiredNames.add(member.key);
    }
    if (requiredNames.size > 0) schema.required = [...requiredNames];

    const isOpen = rawSchema.patternProperties || (rawSchema.discriminator && !rawSchema.oneOf && !rawSchema.anyOf);
    const { additionalProperties } = rawSchema;
    if (isObject(additionalProperties)) schema.additionalProperties = readChild(node.get("additionalProperties"));
    else if (isOpen) schema.additionalProperties = true;
    else if (typeof additionalProperties === "boolean") schema.additionalProperties = additionalProperties;

    if (rawSchema.items || rawSchema.prefixItems) {
      const tupleItems = [...node.get("prefixItems").getItems(), ...node.get("items").getItems()];
      const members = isObject(rawSchema.items) ? [...tupleItems, node.get("items")] : tupleItems;
      if (members.length > 0) schema.items = createUnionSchema(members.map(readChild));
    }
    // `oneOf` becomes `anyOf`: branches overlap in many specs, so requiring exactly one match would reject valid calls.
    const branches =
      (rawSchema.oneOf || rawSchema.anyOf) && !(view === "base" && findDiscriminator(node)) ? listBranches(node) : [];
    if (branches.length > 0) {
      // OpenAPI 3.0 has no null type, so generators emit a null branch as `{ nullable: true }`.
      const isNull = (branch: SpecNode): boolean =>
        branch.getBoolean("nullable") === true && branch.getMembers().length === 1;
      schema.anyOf = branches.map((branch) => (isNull(branch) ? { type: "null" } : readChild(branch)));
      if (schema.additionalProperties === false) delete schema.additionalProperties;
    }

    const type = schema.type ?? inferSchemaType(schema);
    if (type) schema.type = type;
    if (schema.type === "array" && schema.enum) {
      schema.items = { enum: schema.enum, ...schema.items };
      delete schema.enum;
    }
    return schema;
  }

  private hasStalePattern(node: SpecNode): boolean {
    this.stalePatterns ??= findStalePatterns(node.listDocumentRoots());
    const example = this.stalePatterns.get(node.value);
    if (example === undefined) return false;
    const quotedExample = JSON.stringify(example.slice(0, 60));
    node.reportDiagnostic(
      `The pattern does not match the example or default value ${quotedExample} and is not enforced.`,
    );
    return true;
  }

  /** Hand-written specs sometimes put a `$ref` inside `properties` to include another schema's properties. */
  private listProperties(properties: SpecNode): SpecNode[] {
    const { reference } = properties;
    if (reference === undefined) return properties.getMembers();
    const target = properties.tryFollowReference(reference, BROKEN_REFERENCE);
    const includedProperties =
      target?.key !== "properties" && target?.get("properties").exists ? target.get("properties") : target;
    return [...(includedProperties?.getMembers() ?? []), ...properties.getMembers()].filter(
      ({ key }) => key !== "$ref",
    );
  }

  private readReference(node: SpecNode, reference: string, view: SchemaView): Schema {
    const target = node.tryFollowReference(reference, BROKEN_REFERENCE);
    return target ? this.createReference(target, view) : {};
  }

  private createReference(node: SpecNode, requestedView: SchemaView): Schema {
    if (!isObject(node.value)) return {};
    let view = requestedView;
    if (view !== "plain" && !this.discriminators.canReachDiscriminator(node)) view = "plain";
    else if (view === "base" && this.discriminators.isStandaloneUnion(node)) view = "request";
    const namesByValue = this.namesByView.getOrInsertComputed(view, () => new Map());
    let name = namesByValue.get(node.value);
    if (name === undefined) {
      name = this.createUniqueName(node, NAME_SUFFIXES[view]);
      namesByValue.set(node.value, name);
      this.nodesByName.set(name, node);
      this.pendingDefinitions.set(name, { node, view });
    }
    return { $ref: name };
  }

  private getDefinition(name: string): Schema {
    const pendingDefinition = this.pendingDefinitions.get(name);
    if (pendingDefinition) {
      this.pendingDefinitions.delete(name);
      this.activeNames.add(name);
      this.definitions[name] = this.readSchema(pendingDefinition.node, pendingDefinition.view, 0, true);
      this.activeNames.delete(name);
    }
    return this.definitions[name] ?? {};
  }

  /** Returns a unique definition name that is also a valid TypeScript type name. */
  private createUniqueName(target: SpecNode, suffix: string): string {
    const rawName = target.key || (target.document.file.split("/").at(-1) ?? "").replace(/\.\w+$/, "");
    const words = rawName.match(/[\p{L}\p{Nd}]+/gu) ?? [];
    const pascalCaseName = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
    const baseName = /^\p{L}/u.test(pascalCaseName) ? pascalCaseName + suffix : `Schema${pascalCaseName}${suffix}`;
    let name = baseName;
    for (let counter = 2; this.nodesByName.has(name); counter++) name = `${baseName}_${counter}`;
    return name;
  }
}

/** Merged schemas share subschemas, which later stages traverse once per occurrence. */
function assertSchemaSize(schema: Schema, node: SpecNode): void {
  const childSchemas = getSubschemas(schema);
  if (childSchemas.length > LIMITS.properties)
    throw node.createLimitError("a schema has too many properties or union branches", LIMITS.properties);
  node.countNodes(childSchemas.length + (schema.enum?.length ?? 0));
  for (const subschema of childSchemas) assertSchemaSize(subschema, node);
}

/** Body properties become tool arguments, so a caller could never supply a required but undeclared property. */
function removeUndeclaredRequired(schema: Schema): Schema {
  const { properties, required: requiredNames, anyOf, additionalProperties } = schema;
  if (!properties || !requiredNames || anyOf || additionalProperties) return schema;
  const declaredNames = requiredNames.filter((name) => Object.hasOwn(properties, name));
  return omitUndefined({ ...schema, required: omitIfEmpty(declaredNames) });
}

function inferSchemaType(schema: Schema): SchemaType | undefined {
  if (schema.anyOf) return undefined;
  if (schema.properties || schema.additionalProperties) return "object";
  if (schema.items) return "array";
  const scalarTypes = ["string", "boolean", "number"] as const;
  return scalarTypes.find((type) => schema.enum?.every((value) => typeof value === type));
}
