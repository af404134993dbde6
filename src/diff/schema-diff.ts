import { getOwnProperty } from "../json/values.js";
import type { Definitions, Schema } from "../model/schema.js";
import { getSchemaVariants, isReadOnlySchema, type SchemaVariant } from "../schema/variants.js";
import { describeVariant, matchVariants } from "./variants.js";

export interface SchemaChange {
  kind: "added" | "removed" | "required" | "optional" | "narrowed" | "widened" | "metadata";
  path: string;
  /** The type, enum value or bound that was added or removed. */
  detail?: string;
  /** `detail` is a JSON type other than null. */
  isType?: boolean;
  /** For a field of a union: the variant that contains the change. */
  variant?: string;
}

interface SchemaComparison {
  changes: SchemaChange[];
  nestedPairs: [pathSegment: string, oldSchema: Schema, newSchema: Schema][];
}

const LOWER_BOUND_KEYWORDS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"] as const;
const UPPER_BOUND_KEYWORDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"] as const;

const ANY_SCHEMA: Schema = {};

/**
 * Compares schemas by the values they accept, ignoring definition names. The traversal only enqueues schemas that occur
 * in the input, never merged schemas, so it terminates on recursive schemas.
 */
export class SchemaDiff {
  private readonly comparisonCache = new Map<Schema, Map<Schema, SchemaComparison>>();

  constructor(
    private readonly oldDefinitions: Definitions,
    private readonly newDefinitions: Definitions,
    /** If true, `readOnly` fields are ignored. Otherwise `writeOnly` fields are. */
    private readonly isInput: boolean,
  ) {}

  /** A definition that is reachable by several paths is reported once, at the shortest path. */
  findChanges(oldSchema: Schema, newSchema: Schema, path = ""): SchemaChange[] {
    const visitedComparisons = new Set<SchemaComparison>();
    const changes: SchemaChange[] = [];
    const queue: SchemaComparison["nestedPairs"] = [[path, oldSchema, newSchema]];
    for (const [currentPath, oldNested, newNested] of queue) {
      const comparison = this.compareSchemas(oldNested, newNested);
      if (visitedComparisons.has(comparison)) continue;
      visitedComparisons.add(comparison);
      for (const change of comparison.changes)
        changes.push({ ...change, path: (currentPath + change.path).replace(/^\./, "") });
      for (const [segment, ...schemas] of comparison.nestedPairs) queue.push([currentPath + segment, ...schemas]);
    }
    return changes;
  }

  private compareSchemas(oldInput: Schema, newInput: Schema): SchemaComparison {
    const oldSchema = resolveRef(oldInput, this.oldDefinitions);
    const newSchema = resolveRef(newInput, this.newDefinitions);
    return this.comparisonCache
      .getOrInsertComputed(oldSchema, () => new Map())
      .getOrInsertComputed(newSchema, () => this.computeComparison(oldSchema, newSchema));
  }

  private computeComparison(oldSchema: Schema, newSchema: Schema): SchemaComparison {
    const oldVariants = getSchemaVariants(oldSchema, this.oldDefinitions);
    const newVariants = getSchemaVariants(newSchema, this.newDefinitions);
    const changes = [
      ...findRejectedValues("narrowed", oldVariants, newVariants),
      ...findRejectedValues("widened", newVariants, oldVariants),
    ];
    for (const keyword of this.isInput ? (["default", "format", "deprecated"] as const) : []) {
      const [oldValue, newValue] = [oldVariants, newVariants].map((variants) =>
        JSON.stringify(variants.find((variant) => variant[keyword] !== undefined)?.[keyword]),
      );
      if (oldValue !== newValue)
        changes.push({ kind: "metadata", path: "", detail: `${keyword} ${newValue ?? "unset"}` });
    }
    const comparison: SchemaComparison = { changes, nestedPairs: [] };
    for (const type of ["array", "object"]) {
      const hasType = (variant: SchemaVariant): boolean => variant.type === type;
      this.compareVariants(oldVariants.filter(hasType), newVariants.filter(hasType), comparison);
    }
    return comparison;
  }

  /** Both lists hold variants of one JSON type. If either is empty, `findRejectedValues` has reported the type. */
  private compareVariants(oldVariants: SchemaVariant[], newVariants: SchemaVariant[], output: SchemaComparison): void {
    if (oldVariants.length === 0 || newVariants.length === 0) return;
    const { oldDefinitions, newDefinitions } = this;
    const { pairs, removedVariants, addedVariants } = matchVariants(
      [oldVariants, oldDefinitions],
      [newVariants, newDefinitions],
    );
    for (const variant of removedVariants)
      output.changes.push({ kind: "narrowed", path: "", detail: describeVariant(variant, oldDefinitions) });
    for (const variant of addedVariants)
      output.changes.push({ kind: "widened", path: "", detail: describeVariant(variant, newDefinitions) });
    if (!this.isInput) {
      // A field that exists only in a removed or added variant is itself removed from or added to the result.
      const oldFields = this.listFields(oldVariants, oldDefinitions);
      const newFields = this.listFields(newVariants, newDefinitions);
      for (const name of this.listFields(removedVariants, oldDefinitions).difference(newFields))
        output.changes.push({ kind: "removed", path: `.${name}` });
      for (const name of this.listFields(addedVariants, newDefinitions).difference(oldFields))
        output.changes.push({ kind: "added", path: `.${name}` });
    }
    const isUnion = oldVariants.length + newVariants.length > 2;
    for (const [oldVariant, newVariant] of pairs) {
      const { changes, nestedPairs } = this.compareMembers(oldVariant, newVariant);
      const label = isUnion && changes.length > 0 && { variant: describeVariant(oldVariant, oldDefinitions) };
      output.changes.push(...changes.map((change) => ({ ...change, ...label })));
      output.nestedPairs.push(...nestedPairs);
    }
  }

  private compareMembers(oldVariant: SchemaVariant, newVariant: SchemaVariant): SchemaComparison {
    if (oldVariant.type === "array")
      return { changes: [], nestedPairs: [["[]", oldVariant.items ?? ANY_SCHEMA, newVariant.items ?? ANY_SCHEMA]] };
    const { changes, nestedPairs }: SchemaComparison = { changes: [], nestedPairs: [] };
    const [oldValues, newValues] = [oldVariant.additionalProperties, newVariant.additionalProperties];
    if (typeof oldValues === "object" && typeof newValues === "object") nestedPairs.push([".*", oldValues, newValues]);
    for (const name of Object.keys({ ...oldVariant.properties, ...newVariant.properties }).sort()) {
      const oldField = this.getField(oldVariant, name, this.oldDefinitions);
      const newField = this.getField(newVariant, name, this.newDefinitions);
      const wasRequired = oldField && oldVariant.required?.includes(name);
      const isRequired = newField && newVariant.required?.includes(name);
      const path = `.${name}`;
      if (oldField && newField) nestedPairs.push([path, oldField, newField]);
      if (isRequired && !wasRequired && this.isInput) changes.push({ kind: "required", path });
      else if (Boolean(oldField) !== Boolean(newField)) changes.push({ kind: oldField ? "removed" : "added", path });
      else if (wasRequired && !isRequired && this.isInput) changes.push({ kind: "optional", path });
    }
    return { changes, nestedPairs };
  }

  /** Returns undefined for a `readOnly` field in an input and for a `writeOnly` field in an output. */
  private getField(variant: SchemaVariant, name: string, definitions: Definitions): Schema | undefined {
    const field = getOwnProperty(variant.properties, name);
    return field && !(this.isInput ? isReadOnlySchema(field, definitions) : field.writeOnly) ? field : undefined;
  }

  private listFields(variants: SchemaVariant[], definitions: Definitions): Set<string> {
    return new Set(
      variants.flatMap((variant) =>
        Object.keys(variant.properties ?? {}).filter((name) => this.getField(variant, name, definitions)),
      ),
    );
  }
}

function resolveRef(schema: Schema, definitions: Definitions): Schema {
  if (schema.$ref === undefined || Object.keys(schema).length > 1) return schema;
  return getOwnProperty(definitions, schema.$ref) ?? schema;
}

/** Returns a change of `kind` for each set of values that `sourceVariants` accept and `targetVariants` reject. */
function findRejectedValues(
  kind: "narrowed" | "widened",
  sourceVariants: readonly SchemaVariant[],
  targetVariants: readonly SchemaVariant[],
): SchemaChange[] {
  const changes = sourceVariants.flatMap((variant): SchemaChange[] => {
    const targets = targetVariants.filter(
      ({ type }) => type === undefined || type === variant.type || (type === "number" && variant.type === "integer"),
    );
    if (targets.length > 0) {
      const details = [...describeRemovedValues(variant, targets), ...describeTightenedLimits(variant, targets)];
      return details.map((detail) => ({ kind, path: "", detail }));
    }
    const hasIntegerTarget = variant.type === "number" && targetVariants.some(({ type }) => type === "integer");
    const detail = hasIntegerTarget ? "fractions" : (variant.type ?? "any type");
    return [{ kind, path: "", detail, isType: variant.type !== undefined && variant.type !== "null" }];
  });
  return [...new Map(changes.map((change) => [change.detail, change])).values()];
}

function describeRemovedValues(variant: SchemaVariant, targets: SchemaVariant[]): string[] {
  if (variant.type === "null" || targets.some((target) => !target.enum)) return [];
  if (!variant.enum) return ["values outside its enum"];
  const allowedValues = [null, ...targets.flatMap((target) => target.enum ?? [])];
  return variant.enum.filter((value) => !allowedValues.includes(value)).map((value) => JSON.stringify(value));
}

function describeTightenedLimits(variant: SchemaVariant, targets: SchemaVariant[]): string[] {
  const raisedKeywords = LOWER_BOUND_KEYWORDS.filter((keyword) => {
    const lowerBound = variant[keyword] ?? (/Length|Items|Properties/.test(keyword) ? 0 : -Infinity);
    return targets.every((target) => (target[keyword] ?? -Infinity) > lowerBound);
  });
  const loweredKeywords = UPPER_BOUND_KEYWORDS.filter((keyword) =>
    targets.every((target) => (target[keyword] ?? Infinity) < (variant[keyword] ?? Infinity)),
  );
  const hasNewPattern = targets.every(({ pattern }) => pattern !== undefined && pattern !== variant.pattern);
  return [
    ...raisedKeywords.map((keyword) => `less than its ${keyword} of ${targets[0]?.[keyword]}`),
    ...loweredKeywords.map((keyword) => `more than its ${keyword} of ${targets[0]?.[keyword]}`),
    ...(hasNewPattern ? [`strings that do not match the pattern ${targets[0]?.pattern}`] : []),
  ];
}
