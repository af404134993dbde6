import { deduplicate, isEmpty } from "../json/values.js";
import type { Definitions, Schema } from "../model/schema.js";
import {
  createUnionSchema,
  getObjectSchema,
  getSchemaVariants,
  isReadOnlySchema,
  type SchemaVariant,
} from "../schema/variants.js";
import { hashEntries } from "./entries.js";
import { StructuralIds } from "./structural-ids.js";
import type { Entry, SchemaTable } from "./types.js";

/** `result` records names and types, `input` adds `required` and constraints, and `documented` adds descriptions. */
export type DetailLevel = "result" | "input" | "documented";

/** The maximum schema depth that a model can see. It also terminates recursive schemas. */
const MAX_DEPTH = 7;
const CONSTRAINT_KEYWORDS = ["format", "default", "pattern", "minimum", "maximum", "minLength", "maxLength"] as const;

/** Converts schemas to snapshot entries that are independent of definition names and key order. */
export class SchemaEntryWriter {
  private readonly entryCache = new Map<string, Entry>();
  private readonly memberHashCache = new Map<string, string>();
  private readonly ids = new StructuralIds();

  constructor(
    private readonly schemaTable: SchemaTable,
    private readonly definitions: Definitions,
    private readonly detailLevel: DetailLevel,
  ) {}

  createEntry(schema: Schema, isRequired = false, depth = 0): Entry {
    const entry = this.writeSchema(schema, depth);
    if (!isRequired || this.detailLevel === "result") return entry;
    return Array.isArray(entry) ? [`required ${entry[0]}`, entry[1]] : `required ${entry}`;
  }

  /** Union variants repeat their parent's members, so structurally equal schemas are cached. */
  private writeSchema(inputSchema: Schema, depth: number): Entry {
    const options = inputSchema.anyOf && new Map(inputSchema.anyOf.map((option) => [this.ids.getId(option), option]));
    const schema = options ? { ...inputSchema, anyOf: [...options.values()] } : inputSchema;
    return this.entryCache.getOrInsertComputed(`${depth} ${this.ids.getId(schema)}`, () => {
      const variants = getSchemaVariants(schema, this.definitions);
      const text = this.describeVariants(variants);
      const hasMembers = depth < MAX_DEPTH && variants.some(({ type }) => type === "object" || type === "array");
      const hash = hasMembers && this.writeMembers(schema, variants, depth + 1);
      return hash ? [text, hash] : text;
    });
  }

  private describeVariants(variants: readonly SchemaVariant[]): string {
    const typeLabels = deduplicate(variants.map((variant) => this.formatType(variant))).sort();
    const descriptions =
      this.detailLevel === "documented" ? deduplicate(variants.flatMap(({ description }) => description ?? [])) : [];
    return typeLabels.join(" or ") + (descriptions.length > 0 ? `: ${descriptions.sort().join(" ")}` : "");
  }

  /** Stores the members of `schema` in `schemaTable`. Returns their hash, or "" if there are no members. */
  private writeMembers(schema: Schema, variants: readonly SchemaVariant[], depth: number): string {
    const variantIds = variants.map(({ type, properties, required, items, additionalProperties }) =>
      this.ids.getId([type, properties, required, items, additionalProperties]),
    );
    return this.memberHashCache.getOrInsertComputed(`${depth} ${deduplicate(variantIds).join()}`, () => {
      const members = Object.fromEntries(this.listMemberEntries(schema, variants, depth));
      if (isEmpty(members)) return "";
      const hash = hashEntries(members);
      this.schemaTable[hash] = members;
      return hash;
    });
  }

  private listMemberEntries(schema: Schema, variants: readonly SchemaVariant[], depth: number): [string, Entry][] {
    const { properties = {}, required = [], additionalProperties } = getObjectSchema(schema, this.definitions) ?? {};
    const items = variants.flatMap((variant) => variant.items ?? []);
    const members = Object.entries(properties).filter(([, field]) =>
      this.detailLevel === "result" ? !field.writeOnly : !isReadOnlySchema(field, this.definitions),
    );
    if (items.length > 0) members.push(["[]", createUnionSchema(items)]);
    if (typeof additionalProperties === "object") members.push(["*", additionalProperties]);
    return members.map(([name, member]) => [name, this.createEntry(member, required.includes(name), depth)]);
  }

  private formatType(variant: SchemaVariant): string {
    const type = variant.type ?? "any";
    if (this.detailLevel === "result") return type;
    const constraints = CONSTRAINT_KEYWORDS.filter((key) => variant[key] !== undefined).map(
      (key) => `${key} ${JSON.stringify(variant[key])}`,
    );
    if (variant.enum) constraints.unshift(`one of ${variant.enum.map(String).sort().join(" | ")}`);
    return constraints.length > 0 ? `${type} (${constraints.join(", ")})` : type;
  }
}
